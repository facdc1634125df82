"""Search throughout the crawl: which query next, and whether links would yield more."""

from base64 import b64decode, b64encode
from collections.abc import Container, Mapping, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple
from zlib import crc32

from genrecrawl.page.record import Link
from genrecrawl.page.visit import Source
from genrecrawl.steering.adaptive.hints import Origin, pack, unpack
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate, Frontier
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.queries import learnt_query, topic_queries
from genrecrawl.want.topic import Topic

FIRST_CALLS = 3  # before any page is fetched, so that the best of several queries' hits go first
OPENING_CALLS = 6  # that all go to new queries; after them, every other one does
SHALLOW_PAGES = 2  # deeper ones, which engines refuse sooner, wait until no query is new
MAX_EMPTY_CALLS = 10  # calls in a row that bring no new URL, after which the search is over
TOP_LINKS = 8  # a deeper page of results must be expected to beat the last of these
MAX_WAIT = 32  # requests between two such comparisons
REQUESTS_A_CALL = 3  # at least, while there is anything else to fetch
LEARN_EVERY = 4  # calls, of which one takes its words from the best pages
DEEPEST_PAGE = 30
_HALF_SCORE_RANK = 20  # the rank at which a hit's rank score has halved
_PAGE_WEIGHTS = (4, 2, 1)  # of a query's last pages of results, the latest first
_MAX_HITS_REMEMBERED = 20_000


class _Progress(NamedTuple):
    """A query that has been asked."""

    next_page: int
    hits: int  # so far
    recent: list[list[bytes]]  # the hints of the new hits on its last pages; none once it has ended


class AdaptiveSearchPlan:
    """Hits join the frontier, scored like links. Calls go to the query with the best yield."""

    def __init__(self, topic: Topic, policy: AdaptivePolicy) -> None:
        self._topic = topic
        self._policy = policy
        self._from_topic = topic_queries(topic)
        self._asked: dict[str, _Progress] = {}
        self._rank_scores: dict[int, float] = {}  # by a hash of the hit's URL
        self._reopened: list[Query] = []
        self._calls = 0
        self._empty_calls = 0
        self._wait = 1
        self._not_before = 0  # in requests spent

    def next_query(self, frontier: Frontier, calls_left: int) -> Query | None:
        if calls_left < 1 or self._empty_calls >= MAX_EMPTY_CALLS:
            return None
        spent, busy = frontier.spent(), frontier.queued() or frontier.leased()
        paced = (self._calls - FIRST_CALLS + 1) * REQUESTS_A_CALL
        if busy and spent < max(paced, self._not_before):
            return None
        if self._reopened:
            return self._reopened[0]
        untried = next((text for text in self._from_topic if text not in self._asked), None)
        if untried and (self._calls < OPENING_CALLS or self._calls % 2 == 0):
            return Query(untried)
        if (learnt := self._learnt()) and learnt not in self._asked:
            return Query(learnt)
        expected, best = max(self._expected_yields(), default=(0.0, None))
        head = frontier.best(TOP_LINKS)
        link_priority = head[-1].priority if len(head) == TOP_LINKS else 0.0
        if best and expected >= link_priority and link_priority < SEED_PRIORITY:
            page = self._asked[best].next_page
            if page <= SHALLOW_PAGES or not untried:
                return Query(best, page)
        if untried:
            return Query(untried)
        self._wait = min(2 * self._wait, MAX_WAIT)
        self._not_before = spent + self._wait
        return None

    def _learnt(self) -> str | None:
        if self._calls % LEARN_EVERY != LEARN_EVERY - 1:
            return None
        titles = [title for _, title in self._policy.best_titles]
        return learnt_query(self._topic, titles, self._calls // LEARN_EVERY)

    def _expected_yields(self) -> list[tuple[float, str]]:
        """For each query's next page: the weighted mean priority of its last pages' new hits."""
        queries = {
            text: progress.recent for text, progress in self._asked.items() if progress.recent
        }
        hints = [hint for pages in queries.values() for page in pages for hint in page]
        priorities = iter(self._priorities(hints))
        yields = []
        for text, pages in queries.items():
            weights = _PAGE_WEIGHTS[: len(pages)]
            values = [sum(islice(priorities, len(page))) for page in pages]
            total = sum(weight * value for weight, value in zip(weights, values, strict=True))
            yields.append((total / sum(weights), text))
        return yields

    def take(self, query: Query, hits: Sequence[Hit], frontier: Frontier) -> None:
        progress = self._asked.get(query.text, _Progress(1, 0, []))
        self._reopened = [other for other in self._reopened if other != query]
        offers, is_new = [], []
        for rank, hit in enumerate(hits, progress.hits):
            key = crc32(hit.url.encode(errors="replace"))
            earlier = self._rank_scores.get(key)
            # Each query that gives a URL is one more chance that it is good.
            rank_score = 1 - (1 - 0.7 / (1 + rank / _HALF_SCORE_RANK)) * (1 - (earlier or 0))
            self._rank_scores[key] = round(rank_score, 3)
            origin = Origin(query.text, hit=1, rank_score=rank_score)
            offers.append((origin, [Link(hit.url, hit.title, teaser=hit.snippet)]))
            is_new.append(earlier is None)
        hints = pack(self._policy.reader.hints(offers)) if hits else []
        new = list(compress(hints, is_new))
        frontier.add(
            Candidate(hit.url, priority, Source.SEARCH, query.text, hint=hint)
            for hit, hint, priority in zip(hits, hints, self._priorities(hints), strict=True)
        )
        recent = [new, *progress.recent][: len(_PAGE_WEIGHTS)]
        repeats = len(recent) > 1 and not any(recent[:2])
        if not hits or repeats or query.page >= DEEPEST_PAGE:
            recent = []
        self._asked[query.text] = _Progress(query.page + 1, progress.hits + len(hits), recent)
        self._calls += 1
        self._empty_calls = 0 if new else self._empty_calls + 1
        self._wait = 1
        for key in list(self._rank_scores)[:-_MAX_HITS_REMEMBERED]:
            del self._rank_scores[key]

    def _priorities(self, hints: Sequence[bytes]) -> list[float]:
        return list(self._policy.priorities(unpack(hints)).tolist()) if hints else []

    def reopen(self, answered: Container[Query]) -> None:
        last_pages = (
            Query(text, progress.next_page - 1)
            for text, progress in self._asked.items()
            if not progress.recent
        )
        self._reopened = [query for query in last_pages if query not in answered]
        if self._reopened:
            self._calls, self._empty_calls = max(0, self._calls - len(self._reopened)), 0

    def state(self) -> dict[str, Any]:
        queries = {
            text: [page, hits, [[b64encode(hint).decode() for hint in new] for new in recent]]
            for text, (page, hits, recent) in self._asked.items()
        }
        return {
            "leads": queries,
            "standings": list(self._rank_scores.items()),
            "calls": self._calls,
            "fruitless": self._empty_calls,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        if "leads" not in state:
            return
        self._asked = {
            text: _Progress(page, hits, [[b64decode(hint) for hint in new] for new in recent])
            for text, (page, hits, recent) in state["leads"].items()
        }
        self._rank_scores = dict(state["standings"])
        self._calls = state["calls"]
        # A resumed crawl may have another service, or a wider scope, so it gets one more try.
        self._empty_calls = min(state["fruitless"], MAX_EMPTY_CALLS - 1)
