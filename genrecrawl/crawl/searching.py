"""Search calls: cached in the run, counted, spaced, and kept off the event loop."""

import asyncio
import json
import time

from genrecrawl.core.policy import Hit, Query
from genrecrawl.core.scope import Scope
from genrecrawl.core.urls import normalise
from genrecrawl.search.services import SearchError, SearchService
from genrecrawl.storage.run import Run

RETRIES = 2
LONGEST_PAUSE = 30.0


class Searcher:
    """Gives up on the service at its first lasting failure, which stays in `failure`."""

    def __init__(
        self, service: SearchService, run: Run, scope: Scope, *, most_calls: int, delay: float
    ) -> None:
        self.name = service.name
        self.failure: SearchError | None = None
        self.calls: int = run.get("search_calls", 0)
        self.service = service
        self._run = run
        self._scope = scope
        self._most_calls = most_calls
        self._gap = max(service.least_gap, delay)
        self._not_before = 0.0

    def calls_left(self) -> int:
        return 0 if self.failure else max(0, self._most_calls - self.calls)

    async def search(self, query: Query) -> list[Hit] | None:
        """The hits in scope, with normalised URLs; None if the service cannot be asked."""
        hits = self._cached(query)
        if hits is None:
            hits = await self._ask(query)
            if hits is None:
                return None
            row = (self.name, *query, json.dumps(hits))
            self._run.db.execute("REPLACE INTO searches VALUES (?, ?, ?, ?)", row)
        usable: dict[str, Hit] = {}
        for hit in hits:
            if (url := normalise(hit.url)) and self._scope.admits(url):
                usable.setdefault(url, hit._replace(url=url))
        return list(usable.values())

    def _cached(self, query: Query) -> list[Hit] | None:
        select = "SELECT hits FROM searches WHERE service = ? AND query = ? AND page = ?"
        row = self._run.db.execute(select, (self.name, *query)).fetchone()
        return [Hit(*hit) for hit in json.loads(row[0])] if row else None

    async def _ask(self, query: Query) -> list[Hit] | None:
        for retries_left in range(RETRIES, -1, -1):
            if not self.calls_left():
                break
            await asyncio.sleep(self._not_before - time.monotonic())
            self.calls += 1
            self._run.put("search_calls", self.calls)
            pause = 0.0
            try:
                return await asyncio.to_thread(self.service.search, query)
            except SearchError as error:
                pause = error.retry_after or 0.0
                hopeless = error.retry_after is None or pause > LONGEST_PAUSE
                if hopeless or not retries_left or not self.calls_left():
                    self.failure = error
            finally:
                self._not_before = time.monotonic() + max(self._gap, pause)
        return None
