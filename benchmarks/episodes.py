"""Crawls of the shared webs, replayed offline: for measuring link policies, and training one."""

import random
import runpy
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

from benchmarks.cases import archive, listed, own_cases
from benchmarks.common import WEBS
from genrecrawl.judge.contract import Scorer
from genrecrawl.lab.replay import Arrival, Searches, replay
from genrecrawl.methods import build_policy, build_scorer
from genrecrawl.page.record import Link, Page
from genrecrawl.page.visit import Log, Outcome, Visit
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Frontier
from genrecrawl.steering.policy import Hit, Policy, Query
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.search.adaptive_plan import AdaptiveSearchPlan
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.text.urls import host_of
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.request import requested_topic
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

SEARCH_CALLS = 150
LINK_PAGES, FEW_WANTED = 18, 100


class Web:
    """As much of a `Log` as a replay reads, in memory."""

    def __init__(self, pages: dict[str, Page], visits: dict[str, Visit]) -> None:
        self.pages, self.visits = pages, visits
        self.page = pages.get

    def visit(self, url: str) -> Visit:
        """What the archive lacks, its server answers with 404."""
        return self.visits.get(url) or Visit(url, Outcome.HTTP_ERROR, 0, 404)

    def resolve(self, url: str) -> str | None:
        for _ in range(5):
            if url in self.pages:
                return url
            url = self.visit(url).location or ""
        return None


@dataclass(frozen=True)
class Episode:
    name: str
    web: str
    topic: Topic
    gold: frozenset[str]
    ignored: frozenset[str] = frozenset()
    seeds: tuple[str, ...] = ()  # with none, it searches
    is_confined: bool = False  # to the seeds' hosts
    searches_blindly: bool = False  # beside its seeds, it has a search that gives random pages

    def steering(
        self, policy: str | Policy = "adaptive", budget: int = 10**9, scorer: Scorer | None = None
    ) -> Steering:
        spec = Spec(self.topic)
        scorer = scorer or build_scorer(spec)
        policy = build_policy(policy, spec, scorer) if isinstance(policy, str) else policy
        scope = Scope(map(host_of, self.seeds) if self.is_confined else ())
        # The links of modern's pages lead out of the archive.
        depth = len(self.seeds[:1]) if self.web == "modern" else None
        return Steering(
            SqliteFrontier.in_memory(budget), scorer, policy, scope=scope, max_depth=depth
        )

    def crawl(self, steering: Steering) -> Iterator[Arrival]:
        searches = None
        if self.searches_blindly or not self.seeds:
            plan = AdaptiveSearchPlan(
                with_genre_terms(self.topic), cast(AdaptivePolicy, steering.policy)
            )
            answer = self._random_hits if self.searches_blindly else engine(self.web)
            searches = Searches(plan, answer, SEARCH_CALLS)
        steering.seed(self.seeds)
        return replay(cast(Log, web(self.web)), steering, searches)

    def _random_hits(self, query: Query) -> list[Hit]:
        pages = random.Random(str(query)).sample(list(web(self.web).pages.values()), 10)
        return [Hit(page.url, page.title) for page in pages]


def harvest(arrivals: Sequence[Arrival]) -> list[bool]:
    """For each request, whether it gave a result."""
    results = {arrival.requests for arrival in arrivals if arrival.relevant}
    return [request + 1 in results for request in range(arrivals[-1].requests)]


def queued_worth(frontier: Frontier) -> float:
    """As a run gives it."""
    return sum(link.priority for link in frontier.best(10**6) if link.hint and link.priority < 1)


@cache
def web(name: str) -> Web:
    pages, visits = stored_web(name)
    return Web(pages | _link_pages(pages) if name == "modern" else pages, visits)


def stored_web(name: str) -> tuple[dict[str, Page], dict[str, Visit]]:
    with Run.open(archive(name)) as run:
        return {page.url: page for page in run.pages()}, {
            visit.url: visit for visit in run.visits()
        }


def _link_pages(urls: Collection[str]) -> dict[str, Page]:
    return {
        url: Page(url, "Links", ["more"], links=[Link(target, "more") for target in targets])
        for url, targets in link_pages(urls).items()
    }


def link_pages(urls: Collection[str], seed: int = 0) -> dict[str, list[str]]:
    """The URLs in random order, dealt out to the URLs of pages of bare links."""
    order = random.Random(seed).sample(sorted(urls), len(urls))
    return {url: order[number::LINK_PAGES] for number, url in enumerate(seeds_of("modern"))}


def seeds_of(name: str) -> tuple[str, ...]:
    if name == "modern":
        return tuple(f"http://links.example/{number}.html" for number in range(LINK_PAGES))
    return tuple((WEBS / name / "seeds.txt").read_text("utf-8").split())


def sentences() -> dict[str, str]:
    lines = (WEBS / "sites" / "topics.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def topic_of(sentence: str) -> Topic:
    return cast(Topic, requested_topic(want=sentence))


@cache
def episodes(name: str) -> Sequence[Episode]:
    """A web's own requests, from its seeds. Of modern's, those with few wanted pages."""
    if name == "sites":
        asked = [(key, topic_of(text), *listed(name, key)) for key, text in sentences().items()]
    else:
        asked = [(case.topic.name, case.topic, case.gold, case.ignored) for case in own_cases(name)]
    resolve = web(name).resolve
    found = (
        Episode(
            *(key, name, topic, frozenset(filter(None, map(resolve, gold - ignored))), ignored),
            seeds=seeds_of(name),
            is_confined=name in ("sites", "manuals"),
        )
        for key, topic, gold, ignored in asked
    )
    return [each for each in found if name != "modern" or len(each.gold) < FEW_WANTED]


@cache
def engine(name: str) -> Callable[[Query], list[Hit]]:
    """The test server's ranking, without the server."""
    server, pages = runpy.run_path(str(WEBS / "serve.py")), web(name).pages
    bodies = {url: f"HTTP/1.1 200\r\n\r\n{p.title} {p.text}".encode() for url, p in pages.items()}
    rank, size = cache(server["SearchIndex"](bodies).rank), server["PAGE_SIZE"]

    def answer(query: Query) -> list[Hit]:
        urls = rank(query.text)[(query.page - 1) * size : query.page * size]
        return [Hit(url, pages[url].title) for url in urls]

    return answer
