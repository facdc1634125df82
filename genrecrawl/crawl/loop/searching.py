"""Search calls: cached in the run, counted, spaced, and backed off when they fail."""

import asyncio
import json
import time

from genrecrawl.steering.policy import Hit, Query, usable_hits
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.search.services.base import (
    DoubtfulEmpty,
    Refusal,
    SearchError,
    SearchService,
)
from genrecrawl.store.run import Run
from genrecrawl.store.searches import SearchCache, decode_hits, encode_hits
from genrecrawl.store.shared_state import SharedCrawlState

DEFAULT_MAX_SEARCHES = 150
FIRST_COOL_DOWN = 1.0  # seconds; it doubles with each failure in a row
MAX_COOL_DOWN = 300.0
MAX_WAIT = 60.0  # for one answer, when the crawl has nothing else to do
RETRIES = 2  # that are waited for when the service is broken rather than refusing
CLAIM_SECONDS = 30.0  # how long other workers wait for this one's answer


class Searcher:
    def __init__(
        self,
        service: SearchService,
        run: Run,
        shared: SharedCrawlState,
        scope: Scope,
        max_calls: int | None,
        delay: float,
    ) -> None:
        self.service = service
        self.name = service.name
        self.failure: SearchError | None = None  # of the last call
        self._cache = SearchCache(run)
        self._shared = shared
        self._scope = scope
        self._max_calls = DEFAULT_MAX_SEARCHES if max_calls is None else max_calls
        self._gap = max(service.least_gap, delay)
        self._failures = 0  # in a row
        self._retry_at = 0.0
        self._waited = 0.0  # since the last answer
        self._last_with_hits: Query | None = None

    @property
    def calls(self) -> int:
        return self._shared.search_calls

    def calls_left(self) -> int:
        hopeless = self.failure and self.failure.retry_after is None
        return 0 if hopeless else max(0, self._max_calls - self.calls)

    def answered(self) -> set[Query]:
        return {query for query, hits in self._cache.answers().items() if hits is not None}

    def ready(self, *, idle: bool) -> bool:
        """Whether to search now. Only an idle crawl waits out a cool-down, and not for ever."""
        pause = self._retry_at - time.monotonic()
        worth_waiting = isinstance(self.failure, Refusal) or self._failures <= RETRIES
        return pause <= 0 or (idle and worth_waiting and self._waited + pause <= MAX_WAIT)

    async def search_patiently(self, query: Query) -> list[Hit] | None:
        """For a crawl that cannot start without the answer."""
        while self.ready(idle=True):
            if (hits := await self.search(query)) is not None or not self.calls_left():
                return hits
        return None

    async def search(self, query: Query) -> list[Hit] | None:
        """The hits in scope, or None if there was no answer and the query is still open."""
        hits = self._cache.get(self.name, query)
        # Of the workers that want a query, one asks and the others wait for its answer.
        key = json.dumps([self.name, *query])
        while hits is None:
            if (hits := decode_hits(self._shared.recall(key))) is not None:
                self._cache.put(self.name, query, hits)
            elif not self._shared.claim(key, CLAIM_SECONDS):
                await asyncio.sleep(0.02)
            else:
                hits = await self._attempt(query, key)
                self._shared.release(key)
                break
        return None if hits is None else usable_hits(hits, self._scope)

    async def _attempt(self, query: Query, key: str) -> list[Hit] | None:
        if not self.calls_left():
            return None
        pause = max(0.0, self._retry_at - time.monotonic())
        self._waited += pause
        await asyncio.sleep(pause)
        works = False
        try:
            if isinstance(self.failure, DoubtfulEmpty):
                works = bool(await self._call(self._control_query(query)))
            if (hits := await self._call(query)) is None:
                return None
            self._cache.put(self.name, query, hits)
            self._shared.share(key, encode_hits(hits).encode())
        except SearchError as error:
            if not (works and isinstance(error, DoubtfulEmpty)):
                self._cool_down(error)
                return None
            hits = []  # most likely true, but left uncached for a resumed crawl to ask again
        self.failure, self._failures, self._waited = None, 0, 0.0
        return hits

    def _control_query(self, query: Query) -> Query:
        """One that should have hits, to tell a refusal from a query that has none."""
        if query.page > 1:
            return Query(query.text)
        words = query.text.split()
        return self._last_with_hits or Query(words[(self._failures - 1) % len(words)])

    def _cool_down(self, error: SearchError) -> None:
        backoff = min(FIRST_COOL_DOWN * 2 ** min(self._failures, 20), MAX_COOL_DOWN)
        if error.retry_after is not None:
            self._retry_at = time.monotonic() + max(backoff, error.retry_after)
        self.failure = error
        self._failures += 1

    async def _call(self, query: Query) -> list[Hit] | None:
        """None if no call is left."""
        if (wait := self._shared.spend_search(self._max_calls, self._gap)) is None:
            return None
        await asyncio.sleep(wait)
        try:
            hits = await asyncio.to_thread(self.service.search, query)
        finally:
            self._shared.searched()
        if hits and query.page == 1:
            self._last_with_hits = query
        return hits
