"""Text statistics of the examples in a user's files, or of those that a run holds."""

from collections.abc import Mapping

from genrecrawl.errors import UserError
from genrecrawl.judge.examples.reading import read_examples
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.analysis.statistics import TextStatistics, text_statistics
from genrecrawl.published.analysis.switches import build_analyzer
from genrecrawl.published.evidence import page_text
from genrecrawl.store.run import Run
from genrecrawl.terminal import warn
from genrecrawl.text.language import detect_language, language_code


def analyse_examples(source: str, switches: Mapping[str, str]) -> TextStatistics:
    """Without switches, a classic run's examples are analysed as its crawl did it."""
    texts, analyzer = _from_run(source) if Run.exists(source) else (_from_files(source), None)
    if switches or analyzer is None:
        language = switches.get("language") or detect_language("\n".join(texts)) or "en"
        analyzer = build_analyzer(language_code(language), switches)
    found = text_statistics(texts, analyzer.without("collection"))
    if not found.terms:
        raise UserError("The examples hold nothing but stopwords. Give documents with more text.")
    return found


def _from_run(folder: str) -> tuple[list[str], Analyzer | None]:
    with Run.open(folder) as run:
        stored = run.spec and run.spec.examples
    if not stored:
        raise UserError(f"{folder} was not crawled from examples. `cluster` counts a run's terms.")
    texts = ["\n".join([page["title"], *page["blocks"]]) for page in stored["pages"]]
    return texts, Analyzer.from_dict(stored["analyzer"]) if "analyzer" in stored else None


def _from_files(source: str) -> list[str]:
    examples = read_examples(source)
    for problem in examples.problems:
        warn(problem)
    if examples.urls:
        raise UserError("analyse fetches no URL. Crawl from these examples, then name that run.")
    if not examples.pages:
        raise UserError("No example is left. Give text, HTML or PDF files, or a folder of them.")
    return [page_text(page) for page in examples.pages]
