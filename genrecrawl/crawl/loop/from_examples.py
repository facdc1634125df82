"""The crawl from pages of the kind that is wanted."""

from collections.abc import Sequence
from typing import ClassVar

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.prefetch import MAX_SEED_WAIT
from genrecrawl.crawl.loop.spec import chosen_spec, mismatch
from genrecrawl.errors import UserError
from genrecrawl.example_methods import learn
from genrecrawl.files import replacing
from genrecrawl.judge.evidence import page_text
from genrecrawl.judge.examples.reading import Examples, read_examples
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.analysis.switches import ANALYSIS_ARGUMENTS, build_analyzer
from genrecrawl.steering.frontier import Candidate
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted, program, tell, warn
from genrecrawl.text.language import detect_language, language_code
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import topic_to_toml

LANGUAGE_SAMPLE = 50_000  # characters, shared among the examples


class ExamplesCrawl(FocusedCrawl):
    argument_names: ClassVar[tuple[str, ...]] = (
        *FocusedCrawl.argument_names,
        *("examples", "language", *ANALYSIS_ARGUMENTS),
    )

    _fetching_examples = False

    def check(self, resumed: Run | None) -> str:
        arguments = self.arguments
        if resumed and resumed.spec:
            _refuse_other_examples(resumed, arguments)
            self.language = resumed.spec.topic.language
            return resumed.spec.topic.name
        if resumed:  # it was stopped while it learnt
            arguments.values = resumed.get("example_arguments", {}) | arguments.values
        self._base = chosen_spec(Topic(self.name, (), ()), arguments, self.settings)
        self.language = language_code(arguments.text("language", "en"))
        build_analyzer(self.language, arguments.values)  # refuses bad switches and lists
        if self._base.method != "classic":
            for name in ANALYSIS_ARGUMENTS:
                if name in arguments and name != "stopwords":
                    warn(f"{name}= sets the analysis of method=classic, and is not used here.")
        self._examples = read_examples(arguments.text("examples"))
        _report(self._examples)
        return self.name

    def refusal(self, lease: Candidate) -> str | None:
        """An example may lie outside the sites that the crawl is to stay within."""
        return None if self._fetching_examples else super().refusal(lease)

    async def prepare(self) -> Spec:
        arguments = self.arguments
        kept = ("examples", "language", "method", "threshold", "seeds", *ANALYSIS_ARGUMENTS)
        self.run.put("example_arguments", {k: arguments.text(k) for k in kept if k in arguments})
        if not (self.searcher or self.seeds or self._examples.urls):
            raise UserError(
                "Example files do not say where to start. "
                "Give -a seeds=URL, or a search service with -a search=."
            )
        examples = await self._fetch_examples()
        if "language" not in arguments:
            each = LANGUAGE_SAMPLE // len(examples)
            sample = "\n".join(page_text(page)[:each] for page in examples)
            self.set_language(detect_language(sample) or "en")
        analyzer = build_analyzer(self.language, arguments.values)
        spec, report = await learn(
            self._base, examples, analyzer, self.survey(examples), self.seeds
        )
        if self.searcher and self.searcher.failure:
            if not (self.seeds or self.run.page_count()):
                raise self.searcher.failure
            warn(f"Search failed, so the crawl goes on by links. {self.searcher.failure}")
        path = self.run.path / "topic.toml"
        comment = f"Edit these terms at will, then: {program()} crawl genre -a topic=THIS_FILE"
        with replacing(path) as draft:
            draft.write_text(topic_to_toml(spec.topic, comment), encoding="utf-8")
        count = counted(len(examples), "example")
        tell(f"Learnt from {count} (language: {self.language}), and saved as {path}\n{report}")
        return spec

    async def _fetch_examples(self) -> Sequence[Page]:
        examples = self._examples
        urls, examples.urls = examples.urls, []
        if urls:
            self.name_hosts(urls)
            self._fetching_examples = True
            pages = await self.prefetcher.fetch(urls, Source.SEED, max_wait=MAX_SEED_WAIT)
            self._fetching_examples = False
            for url, page in zip(urls, pages, strict=True):
                if page:
                    examples.add(url, page)
                else:
                    examples.reject(url, self._why_not(url))
            _report(examples)
        return examples.pages

    def _why_not(self, url: str) -> str:
        visit, seen = self.run.visit(url), {url}
        while visit and visit.location:
            if visit.location in seen:
                return "it redirects in a loop"
            seen.add(visit.location)
            visit = self.run.visit(visit.location)
        if visit:
            return visit.detail or f"status {visit.status}"
        return "its host does not answer" if self.frontier.remaining() else "max_pages is spent"


def _report(examples: Examples) -> None:
    """Name the examples that were left out, and refuse to go on without any."""
    problems, examples.problems = examples.problems, []
    for problem in problems:
        warn(problem)
    if not (examples.pages or examples.urls):
        raise UserError(
            "No example is left to learn from. Give text, HTML or PDF files, a folder of them, "
            "or URLs that can be fetched: -a examples=page.html,https://host/page"
        )


def _refuse_other_examples(run: Run, arguments: Arguments) -> None:
    """The run holds its examples, so their files are not read again, and may be gone."""
    first = run.get("example_arguments", {})
    for name in "examples", "language", *ANALYSIS_ARGUMENTS:
        given = arguments.text(name)
        if (
            name == "language"
            and given
            and run.spec
            and language_code(given) == run.spec.topic.language
        ):
            continue
        if given and given != first.get(name):
            raise mismatch(run, f"{name}={first.get(name, '(the default)')}")
