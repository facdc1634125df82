"""The crawl from a topic: a kind, terms, or both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.prefetch import MAX_SEED_WAIT
from genrecrawl.crawl.loop.spec import chosen_spec, mismatch
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.methods import build_scorer, seed_plan
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.genre.seed_plan import SeedPlan
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.terminal import tell, warn
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.sentences.topic import (
    has_only_its_own_words,
    topic_from_sentence,
    understood,
)
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic, topic_from_terms, topic_to_toml

REFINEMENTS = ("none", "matrix", "pln", "auto")
_REFINEMENT_ARGUMENTS = {**dict.fromkeys(("metric", "p", "m", "k"), "matrix"), "steps": "pln"}


class TermsCrawl(FocusedCrawl):
    argument_names: ClassVar[tuple[str, ...]] = (
        *FocusedCrawl.argument_names,
        *("want", "topic", "kind", "genre", "content", "language", "heuristic", "refine"),
        *_REFINEMENT_ARGUMENTS,
    )

    def check(self, resumed: Run | None) -> str:
        arguments = self.arguments
        topic = _given_topic(arguments)
        if resumed and resumed.spec:
            original = Topic.from_dict(
                resumed.get("original_topic") or resumed.spec.topic.to_dict()
            )
            if topic and _essence(topic) not in (_essence(original), _essence(resumed.spec.topic)):
                raise mismatch(resumed, f"the topic {original.name!r}")
            topic = topic or original
        if topic is None:
            raise UserError(
                'Say what to look for: -a want="Recipes for bread", or -a topic=FILE.toml. '
                "To see a crawl first: -a topic=demo"
            )
        self._spec = chosen_spec(topic, arguments, self.settings)
        build_scorer(self._spec)  # refuses bad weights
        self._refinement = arguments.choice("refine", REFINEMENTS, "none")
        self._refinement_options = _refinement_options(topic, self._refinement, arguments)
        # Workers of a shared crawl must agree on the topic, so they do not learn terms.
        alone = self._spec.method == "adaptive" and not self.settings.redis_url
        self._learns_terms = alone and has_only_its_own_words(topic)
        self.known_spec = None if self._learns_terms or self._refinement != "none" else self._spec
        self.seeds, self.language = list(topic.seeds), topic.language
        return topic.name

    async def prepare(self) -> Spec:
        self.run.put("original_topic", self._spec.topic.to_dict())
        if self._learns_terms:
            await self._learn_terms()
        return self._spec if self._refinement == "none" else await self._refined()

    async def _learn_terms(self) -> None:
        from genrecrawl.results.sentences import learn_from_search

        model = self.settings.semantic_model
        topic = await learn_from_search(self._spec.topic, self.survey(), self.seeds, model)
        self._spec = replace(self._spec, topic=topic)
        with replacing(self.run.path / "topic.toml") as draft:
            draft.write_text(topic_to_toml(topic, "Learnt from the first pages."), encoding="utf-8")

    async def _refined(self) -> Spec:
        """The published loop: fetch seeds, refine, and crawl with the new terms."""
        from genrecrawl.lab.refine import refine

        pages = await (
            self._varied_pages() if self._refinement == "auto" else self._seed_pages(self._spec)
        )
        if not pages:
            warn("No seed page could be fetched, so the topic is not refined.")
            return self._spec
        options = self._refinement_options
        if len(pages) < options.get("p", 0):
            warn(f"p is {options['p']}, but the number of seed pages is {len(pages)}.")
        topic, changes, note = refine(self._spec.topic, pages, self._refinement, **options)
        path = self.run.path / "topic.toml"
        path.write_text(topic_to_toml(topic, f"Refined by {self._refinement}."), encoding="utf-8")
        tell("\n".join([f"Refined the topic into {path}", *map(str, changes), note]).strip())
        spec = replace(self._spec, topic=topic)
        if self._refinement == "matrix" and self.searcher:
            kept = [page.url for page in await self._seed_pages(spec) or pages]
            self.run.demote_seeds(keep=kept)
        self.seeded = not (self.searcher and self.searcher.failure)
        return spec

    async def _seed_pages(self, spec: Spec) -> list[Page]:
        given = await self.prefetcher.fetch(self.seeds, max_wait=MAX_SEED_WAIT)
        return _distinct([*given, *await self._hits(seed_plan(spec), Source.SEED)])

    async def _varied_pages(self) -> list[Page]:
        """Genre words are told from content words by pages that have one list and not the other."""
        from genrecrawl.lab.auto_refine import SEEDS_A_QUERY

        topic, pages = with_genre_terms(self._spec.topic), await self._seed_pages(self._spec)
        count = min(SEEDS_A_QUERY, (self.frontier.spent() + self.frontier.remaining()) // 10)
        both = bool(topic.genre and topic.content)
        for heuristic in ("unionFirst", "justGenre", "justContent")[: 3 if both else 1]:
            pages += await self._hits(SeedPlan(topic, heuristic, count), Source.SEARCH)
        return _distinct(pages)

    async def _hits(self, plan: SeedPlan, source: Source) -> list[Page]:
        found = SqliteFrontier.in_memory()
        while self.searcher and (query := plan.next_query(found, self.searcher.calls_left())):
            answer = await self.search(query)
            if self.searcher.failure:
                break
            plan.take(query, answer, found)
        hits = found.best(found.queued())
        if not hits:
            return []
        urls = [hit.url for hit in hits]
        return _distinct(await self.fetch(urls, source, hits[0].found_on))


def _refinement_options(topic: Topic, strategy: str, arguments: Arguments) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, owner in _REFINEMENT_ARGUMENTS.items():
        if name in arguments:
            if owner != strategy:
                raise UserError(f"{name}= belongs to a refinement. Add -a refine={owner}.")
            readers: dict[str, Any] = {"metric": arguments.text, "steps": arguments.words}
            options[name] = readers.get(name, arguments.count)(name)
    if options:
        from genrecrawl.lab.refine import refine

        refine(topic, [], strategy, **options)  # refuses a wrong value before anything is fetched
    return options


def _distinct(pages: Sequence[Page | None]) -> list[Page]:
    return list({page.url: page for page in pages if page}.values())


def _given_topic(arguments: Arguments) -> Topic | None:
    if "want" in arguments:
        if any(name in arguments for name in ("topic", "genre", "content")):
            raise UserError("Give either -a want=, or topic=, genre= and content=, not both.")
        topic = topic_from_sentence(*map(arguments.text, ("want", "kind", "language")))
        tell(f"Understood:\n{understood(topic)}")
        return topic
    if "topic" in arguments:
        if any(name in arguments for name in ("genre", "content", "language")):
            raise UserError("Give either -a topic=, or genre=, content= and language=, not both.")
        return load_topic(arguments.text("topic"), arguments.text("kind"))
    if {"kind", "genre", "content"} & arguments.values.keys():
        return topic_from_terms(*map(arguments.text, ("genre", "content", "language", "kind")))
    return None


def _essence(topic: Topic) -> tuple[object, ...]:
    """What scores depend on."""
    terms = topic.genre, topic.content, topic.language, topic.analysis
    return *terms, topic.kind, topic.result_languages
