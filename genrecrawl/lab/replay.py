"""Crawling a log again, offline, with the steering of a live crawl."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

from genrecrawl.page.record import Page
from genrecrawl.page.sitemaps import Sitemap
from genrecrawl.page.visit import Log, Outcome, Source, Visit
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Hit, Query, SearchPlan
from genrecrawl.steering.steering import Steering
from genrecrawl.text.urls import origin_of

SHARES = (25, 50, 75, 90, 100)  # per cent of the wanted pages


class Arrival(NamedTuple):
    url: str
    requests: int  # sent so far, redirects and dead links included
    relevant: bool  # as judged on arrival
    score: float = 0.0


class Searches(NamedTuple):
    plan: SearchPlan
    answer: Callable[[Query], Sequence[Hit]]
    most_calls: int


def replay(
    log: Log,
    steering: Steering,
    searches: Searches | None = None,
    listed_by: Callable[[str], Sitemap] = lambda url: Sitemap({}, {}),
    read: Callable[[str], Page | None] | None = None,
) -> Iterator[Arrival]:
    """Each page in the order of visit, one request at a time, until the frontier is empty."""
    frontier = steering.frontier
    asking = _search(searches, steering) if searches else iter(())
    waiting: list[Arrival] = []  # for a threshold that needs all the seeds
    while True:
        next(asking, None)
        lease = frontier.lease(0)
        if lease and steering.sitemaps and steering.sitemaps.on_site(origin_of(lease.url)):
            frontier.release(lease, sent=False)  # as while robots.txt is fetched
            continue
        if lease and (arrival := _visit(lease, log, steering, listed_by, read or log.page)):
            waiting.append(arrival)
        proven = steering.calibrate(now=lease is None)
        steering.queue_sitemaps_of(proven, log)
        if steering.scorer.threshold is not None or lease is None:
            yield from (a._replace(relevant=True) if a.url in proven else a for a in waiting)
            waiting.clear()
        if lease is None and not (proven and frontier.queued()):
            return


def _visit(
    lease: Candidate,
    log: Log,
    steering: Steering,
    listed_by: Callable[[str], Sitemap],
    read: Callable[[str], Page | None],
) -> Arrival | None:
    # Only the log knows whether a seed was refused: an example may lie outside the scope.
    if lease.source is not Source.SEED and steering.refusal(lease):
        visit, page = Visit(lease.url, Outcome.REFUSED, 0), None
    elif page := read(lease.url):
        visit = Visit(lease.url, Outcome.PAGE, 0)
    else:
        visit = log.visit(lease.url) or Visit(lease.url, Outcome.FAILED, 0)
    result = FetchResult(Fetch(lease, sent=visit.outcome is not Outcome.REFUSED), visit, page)
    if page:
        result.score = steering.scorer.score(page)
        result.relevant = steering.is_relevant(page, result.score)
    elif visit.outcome is Outcome.SITEMAP:
        result.listed_pages, result.listed_sitemaps = listed_by(lease.url)
    steering.settle(result)
    if not (page and result.score):
        return None
    return Arrival(page.url, steering.frontier.spent(), result.relevant, result.score.total)


def _search(searches: Searches, steering: Steering) -> Iterator[None]:
    """Each step sends the queries that the plan wants before the next request."""
    plan, frontier = searches.plan, steering.frontier
    for calls_left in range(searches.most_calls, 0, -1):
        while (query := plan.next_query(frontier, calls_left)) is None:
            yield
        plan.take(query, searches.answer(query), frontier)


class Harvest:
    """How soon a crawl found the wanted pages: the gold ones, or else those judged relevant."""

    def __init__(
        self,
        arrivals: Sequence[Arrival],
        gold: Collection[str] | None = None,
        size_of: Callable[[str], int] = lambda url: 0,
    ) -> None:
        self._arrivals = arrivals
        self._gold = gold
        wanted = [a.relevant if gold is None else a.url in gold for a in arrivals]
        self.curve = [0, *accumulate(map(int, wanted))]  # found after 0, 1, 2... visits
        self.found = self.curve[-1]
        sizes = [size_of(arrival.url) / 1e6 for arrival in arrivals]
        self.megabytes = [0.0, *accumulate(sizes)]
        self.wanted_megabytes = [0.0, *accumulate(map(mul, sizes, wanted))]
        totals = accumulate(arrival.score for arrival in arrivals)
        self.mean_scores = [total / visits for visits, total in enumerate(totals, 1)]

    def visits_to(self, per_cent: int) -> int | None:
        """The visits that it took to find this share of all that was found."""
        return self.curve.index(-(-self.found * per_cent // 100)) if self.found else None

    def recall_after(self, visits: int) -> float:
        """The share of all that was found."""
        return self.curve[min(visits, len(self._arrivals))] / max(1, self.found)

    def to_dict(self) -> dict[str, Any]:
        visits = len(self._arrivals)
        marks = [n * 10**power for power in range(1, 9) for n in (1, 2, 5)]
        marks = [mark for mark in marks if mark < visits] + [visits] * bool(visits)
        return {
            "visits": visits,
            "relevant": sum(arrival.relevant for arrival in self._arrivals),
            "gold": None if self._gold is None else len(self._gold),
            "found": self.found,
            "visits_to_per_cent": {str(share): self.visits_to(share) for share in SHARES},
            "curve": [
                {
                    "visits": mark,
                    "requests": self._arrivals[mark - 1].requests,
                    "found": self.curve[mark],
                    "harvest_rate": self.curve[mark] / mark,
                    "recall": self.recall_after(mark),
                    "megabytes": self.megabytes[mark],
                    "wanted_megabytes": self.wanted_megabytes[mark],
                    "mean_score": self.mean_scores[mark - 1],
                }
                for mark in marks
            ],
        }
