"""The crawl from pages of the kind that is wanted."""

from collections.abc import Sequence
from typing import ClassVar

from genrecrawl.crawl.loop.run_folder import public_values
from genrecrawl.crawl.loop.scout import Goal, Scout
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.spec import chosen_spec, mismatch
from genrecrawl.errors import UserError
from genrecrawl.example_methods import learn
from genrecrawl.judge.examples.reading import Examples, read_examples
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.switches import ANALYSIS_ARGUMENTS, build_analyzer
from genrecrawl.published.evidence import page_text
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted, program, tell, warn
from genrecrawl.text.language import detect_language, language_code
from genrecrawl.text.urls import without_secrets
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

LANGUAGE_SAMPLE = 50_000  # characters, shared among the examples


class ExamplesGoal(Goal):
    argument_names: ClassVar[tuple[str, ...]] = ("examples", "language", *ANALYSIS_ARGUMENTS)

    def __init__(self, setup: Setup, resumed: Run | None) -> None:
        arguments = self._arguments = setup.arguments
        if resumed and resumed.spec:
            _refuse_other_examples(resumed, arguments)
            self.topic = resumed.spec.topic
            return
        if resumed:  # it was stopped while it learnt
            arguments.values = resumed.get("example_arguments", {}) | arguments.values
        self._base = chosen_spec(Topic(setup.spider), arguments, setup.settings)
        self.topic = Topic(setup.spider, language=language_code(arguments.text("language", "en")))
        build_analyzer(self.topic.language, arguments.values)  # refuses bad switches and lists
        if self._base.method != "classic":
            for name in ANALYSIS_ARGUMENTS:
                if name in arguments and name != "stopwords":
                    warn(f"{name}= sets the analysis of method=classic, and is not used here.")
        self._examples = read_examples(arguments.text("examples"))
        self.urls = self._examples.urls
        _report(self._examples)

    async def prepare(self, scout: Scout) -> Spec:
        arguments, language = self._arguments, self.topic.language
        scout.run.put("example_arguments", public_values(arguments, self.argument_names))
        if not (scout.searcher or scout.seeds or self._examples.urls):
            raise UserError(
                "Example files do not say where to start. "
                "Give -a seeds=URL, or a search service with -a search=."
            )
        examples = await self._fetch_examples(scout)
        if "language" not in arguments:
            each = LANGUAGE_SAMPLE // len(examples)
            sample = "\n".join(page_text(page)[:each] for page in examples)
            scout.set_language(language := detect_language(sample) or "en")
        analyzer = build_analyzer(language, arguments.values)
        spec, report = await learn(self._base, examples, analyzer, scout.survey(examples))
        if scout.searcher and scout.searcher.failure:
            if not (scout.seeds or scout.run.page_count()):
                raise scout.searcher.failure
            warn(f"Search failed, so the crawl goes on by links. {scout.searcher.failure}")
        comment = f"Edit these terms at will, then: {program()} crawl genre -a topic=THIS_FILE"
        path = scout.save_topic(spec.topic, comment)
        count = counted(len(examples), "example")
        tell(f"Learnt from {count} (language: {language}), and saved as {path}\n{report}")
        return spec

    async def _fetch_examples(self, scout: Scout) -> Sequence[Page]:
        examples = self._examples
        urls, examples.urls = examples.urls, []
        if urls:
            for url, page in (await scout.fetch_given(urls)).items():
                if page:
                    examples.add(url, page)
                else:
                    examples.reject(url, self._why_not(scout, url))
            _report(examples)
        return examples.pages

    def _why_not(self, scout: Scout, url: str) -> str:
        visit, seen = scout.run.visit(url), {url}
        while visit and visit.location:
            if visit.location in seen:
                return "it redirects in a loop"
            seen.add(visit.location)
            visit = scout.run.visit(visit.location)
        if visit:
            return visit.detail or f"status {visit.status}"
        return "its host does not answer" if scout.frontier.remaining() else "the budget is spent"


def _report(examples: Examples) -> None:
    """Name the examples that were left out, and refuse to go on without any."""
    problems, examples.problems = examples.problems, []
    for problem in problems:
        warn(without_secrets(problem))
    if not (examples.pages or examples.urls):
        raise UserError(
            "No example is left to learn from. Give text, HTML or PDF files, a folder of them, "
            "or URLs that can be fetched: -a examples=page.html,https://host/page"
        )


def _refuse_other_examples(run: Run, arguments: Arguments) -> None:
    """The run holds its examples, so their files are not read again, and may be gone."""
    first = run.get("example_arguments", {})
    for name in "examples", "language", *ANALYSIS_ARGUMENTS:
        given = without_secrets(arguments.text(name))
        if (
            name == "language"
            and given
            and run.spec
            and language_code(given) == run.spec.topic.language
        ):
            continue
        if given and given != without_secrets(first.get(name, "")):
            raise mismatch(run, f"{name}={first.get(name, '(the default)')}")
