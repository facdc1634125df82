"""The crawl from a topic: a kind, terms, or both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from genrecrawl.crawl.loop.model_driver import as_a_model_reads
from genrecrawl.crawl.loop.scout import MAX_SEED_WAIT, Goal, Scout
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.spec import chosen_spec, mismatch
from genrecrawl.errors import UserError
from genrecrawl.methods import build_scorer, seed_plan
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.genre.seed_plan import SeedPlan
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.terminal import tell, warn
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.request import TOPIC_OPTIONS, requested_topic, understood
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

REFINEMENTS = ("none", "matrix", "pln", "auto")
_REFINEMENT_ARGUMENTS = {**dict.fromkeys(("metric", "p", "m", "k"), "matrix"), "steps": "pln"}
_MAY_CHANGE = ("exclude", "where", "columns", "selectors", "since", "until")


class TermsGoal(Goal):
    argument_names: ClassVar[tuple[str, ...]] = (
        *("want", "topic", "kind", "genre", "content", "language", "heuristic", "refine"),
        *_REFINEMENT_ARGUMENTS,
    )

    def __init__(self, setup: Setup, resumed: Run | None) -> None:
        arguments = setup.arguments
        stored = resumed.get("original_topic") if resumed else None
        original = Topic.from_dict(stored) if stored else None
        spec = resumed.spec if resumed else None
        topic = _given_topic(setup, spec.topic if spec else original)
        self.topic = topic = replace(topic, seeds=tuple(map(setup.secrets.hide, topic.seeds)))
        self._spec = chosen_spec(topic, arguments, setup.settings)
        self._refinement = arguments.choice("refine", REFINEMENTS, "none")
        self._refinement_options = _refinement_options(topic, self._refinement, arguments)
        if resumed and spec:
            if _essence(topic) not in (_essence(original or spec.topic), _essence(spec.topic)):
                raise mismatch(resumed, f"the topic {(original or spec.topic).name!r}")
            table = {name: given for name in _MAY_CHANGE if (given := getattr(topic, name))}
            self.spec = replace(spec, topic=replace(spec.topic, **table))
            return
        build_scorer(self._spec)  # refuses bad weights
        self.spec = self._spec if self._refinement == "none" else None

    async def prepare(self, scout: Scout) -> Spec:
        self._scout = scout
        scout.run.put("original_topic", self._spec.topic.to_dict())
        return await self._refined()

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
        path = self._scout.save_topic(topic, f"Refined by {self._refinement}.")
        tell("\n".join([f"Refined the topic into {path}", *map(str, changes), note]).strip())
        spec = replace(self._spec, topic=topic)
        if self._refinement == "matrix" and self._scout.searcher:
            kept = [page.url for page in await self._seed_pages(spec) or pages]
            self._scout.run.demote_seeds(keep=kept)
        self._scout.run.put("seeded", not (self._scout.searcher and self._scout.searcher.failure))
        return spec

    async def _seed_pages(self, spec: Spec) -> list[Page]:
        given = await self._scout.fetch(self._scout.seeds, max_wait=MAX_SEED_WAIT)
        return _distinct([*given, *await self._hits(seed_plan(spec), Source.SEED)])

    async def _varied_pages(self) -> list[Page]:
        """Genre words are told from content words by pages that have one list and not the other."""
        from genrecrawl.lab.auto_refine import SEEDS_A_QUERY

        topic, pages = with_genre_terms(self._spec.topic), await self._seed_pages(self._spec)
        count = min(
            SEEDS_A_QUERY, (self._scout.frontier.spent() + self._scout.frontier.remaining()) // 10
        )
        both = bool(topic.genre and topic.content)
        for heuristic in ("unionFirst", "justGenre", "justContent")[: 3 if both else 1]:
            pages += await self._hits(SeedPlan(topic, heuristic, count), Source.SEARCH)
        return _distinct(pages)

    async def _hits(self, plan: SeedPlan, source: Source) -> list[Page]:
        found = SqliteFrontier.in_memory()
        while self._scout.searcher and (
            query := plan.next_query(found, self._scout.searcher.calls_left())
        ):
            answer = await self._scout.search(query)
            if self._scout.searcher.failure:
                break
            plan.take(query, answer, found)
        hits = found.best(found.queued())
        if not hits:
            return []
        urls = [hit.url for hit in hits]
        return _distinct(await self._scout.fetch(urls, source, hits[0].found_on))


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


def _given_topic(setup: Setup, own: Topic | None) -> Topic:
    arguments = setup.arguments
    given = {name: arguments.text(name) for name in (*TOPIC_OPTIONS, "genre") if name in arguments}
    if (topic := requested_topic(own, **given)) is None:
        other_way = (
            "For every page of a site, use `crawl site` in place of `crawl genre`."
            if "seeds" in arguments
            else "To see a crawl first: -a topic=demo"
        )
        raise UserError(
            f'Say what to look for: -a want="Recipes for bread", or -a topic=FILE.toml. {other_way}'
        )
    if "want" in arguments:
        if setup.language_model and not (own or "crawl" in arguments):  # workers must agree
            topic = as_a_model_reads(topic, setup.language_model, arguments)
        tell(f"Understood:\n{understood(topic)}")
    return topic


def _essence(topic: Topic) -> tuple[object, ...]:
    """What scores depend on."""
    terms = topic.genre, topic.content, topic.language, topic.analysis
    return *terms, topic.kind, topic.subject, topic.result_languages
