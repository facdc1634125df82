"""The classic search plan: find the seeds before the crawl, then search no more."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from genrecrawl.page.visit import Source
from genrecrawl.published.genre.heuristics import seed_queries
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate, Frontier
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.want.topic import Topic

MAX_RESULT_PAGES = 20
# One page with nothing new may only have been out of scope; two are taken for the end.
MAX_EMPTY_PAGES = 2


@dataclass
class _Results:
    query: str
    urls: list[str] = field(default_factory=list)
    pages: int = 0
    barren_pages: int = 0

    @property
    def ended(self) -> bool:
        return self.pages >= MAX_RESULT_PAGES or self.barren_pages >= MAX_EMPTY_PAGES

    def extend(self, hits: Sequence[Hit]) -> None:
        urls = list(dict.fromkeys([*self.urls, *(hit.url for hit in hits)]))
        self.barren_pages = 0 if len(urls) > len(self.urls) else self.barren_pages + 1
        self.pages += 1
        self.urls = urls


class SeedPlan:
    """Queues as seeds the first `count` results that all of a heuristic's queries share."""

    def __init__(self, topic: Topic, heuristic: str = "unionFirst", count: int = 10) -> None:
        self._results = [_Results(query) for query in seed_queries(topic, heuristic)]
        self._count = count
        self._seeds: list[str] = []

    def next_query(self, frontier: Frontier, calls_left: int) -> Query | None:
        if len(self._seeds) >= self._count or calls_left <= 0:
            return None
        unread = [results for results in self._results if not results.ended]
        if not unread or any(results.ended and not results.urls for results in self._results):
            return None
        behind = min(unread, key=lambda results: results.pages)
        return Query(behind.query, behind.pages + 1)

    def take(self, query: Query, hits: Sequence[Hit], frontier: Frontier) -> None:
        for results in self._results:
            if results.query == query.text:
                results.extend(hits)
        shared = set.intersection(*(set(results.urls) for results in self._results))
        shared.difference_update(self._seeds)
        new = [url for url in self._results[0].urls if url in shared]
        del new[self._count - len(self._seeds) :]
        self._seeds += new
        found_on = " & ".join(results.query for results in self._results)
        frontier.add([Candidate(url, SEED_PRIORITY, Source.SEED, found_on) for url in new])

    def reopen(self, answered: Container[Query]) -> None:
        for results in self._results:
            for page in range(results.pages, 0, -1):
                if Query(results.query, page) not in answered:
                    results.pages, results.barren_pages = page - 1, 0

    def state(self) -> dict[str, Any]:
        return {"seeds": list(self._seeds), "results": [asdict(each) for each in self._results]}

    def restore(self, state: Mapping[str, Any]) -> None:
        saved = [_Results(**each) for each in state.get("results", ())]
        # After a refinement the queries differ, and their search starts anew.
        if [each.query for each in saved] == [each.query for each in self._results]:
            self._results, self._seeds = saved, list(state["seeds"])
