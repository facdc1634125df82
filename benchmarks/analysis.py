"""The cost of analysing a page and counting a topic's terms, beside a plain regular expression.

python -m benchmarks.analysis
"""

import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from itertools import islice

from benchmarks.common import ingested, print_table, topic_path
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.analysis.matching import TermMatcher
from genrecrawl.published.analysis.switches import build_analyzer
from genrecrawl.store.run import Run
from genrecrawl.want.topics.files import load_topic

WORDS_A_PAGE = 1_500
PAGES = 150
CASES = (("webkb", "database-courses", ""), ("manuals", "guias-de-planilha", "libreoffice"))


def sample_pages(web: str, site: str) -> list[str]:
    """Real text, cut into pages of equal length."""
    with Run.open(ingested(web)) as run:
        urls = [page.url for page in run.scored_pages() if site in page.url]
        words = (word for page in map(run.page, urls) if page for word in page.text.split())
        return [" ".join(islice(words, WORDS_A_PAGE)) for _ in range(PAGES)]


def baseline(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    return re.findall("[a-z]+|[0-9]+", folded)


def milliseconds(work: Callable[[str], object], pages: Sequence[str]) -> float:
    started = time.process_time()
    for page in pages:
        work(page)
    return 1000 * (time.process_time() - started) / len(pages)


def measure_language(web: str, name: str, site: str) -> list[str]:
    topic, pages = load_topic(topic_path(web, name)), sample_pages(web, site)
    plain, whole = Analyzer.of(topic), build_analyzer(topic.language, {})
    matcher = TermMatcher(topic.terms, plain)
    whole.tokens("loading the dictionaries")
    first = milliseconds(whole.tokens, pages)
    works = baseline, lambda page: matcher.count(plain.tokens(page)), whole.tokens
    # In turns, so that a busy moment slows all alike.
    rounds = [[milliseconds(work, pages) for work in works] for _ in range(7)]
    times = [*map(min, zip(*rounds, strict=True)), first]
    return [topic.language, *(f"{ms:.2f} ms ({ms / times[0]:.1f}×)" for ms in times)]


if __name__ == "__main__":
    print_table(
        ["Language", "Baseline", "Default and terms", "Whole chain", "Its first pages"],
        [measure_language(*case) for case in CASES],
    )
