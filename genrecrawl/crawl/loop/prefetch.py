"""Fetching pages on demand, while a crawl still works out what to look for."""

import asyncio
import time
from collections.abc import Sequence

from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate
from genrecrawl.text.urls import host_of

MAX_SEED_WAIT = 5.0  # seconds: the longest backoff to sit out for a URL that the user gave


class Prefetcher:
    """Its requests go through the frontier, so they are paced and counted like all others."""

    def __init__(self, crawl: CrawlState) -> None:
        self._crawl = crawl
        self._done: asyncio.Future[None] | None = None
        self._max_wait = 0.0

    async def fetch(
        self,
        urls: Sequence[str],
        source: Source = Source.SEED,
        found_on: str | None = None,
        *,
        max_wait: float = 0.0,
    ) -> list[Page | None]:
        """The page behind each URL, if any.

        A failing host is waited for `max_wait` seconds; then its URLs stay queued for the crawl.
        """
        crawl, self._max_wait = self._crawl, max_wait
        urls = crawl.as_pages(urls)
        with crawl.transaction():
            crawl.frontier.add(Candidate(url, SEED_PRIORITY, source, found_on) for url in urls)
        self._done = asyncio.get_running_loop().create_future()
        crawl.wake()
        await self._done
        return [crawl.run.page(crawl.run.resolve(url) or url) for url in urls]

    def may_lease(self) -> bool:
        if self._done is None or self._done.done():
            return False
        now, frontier = time.time(), self._crawl.frontier
        if self._crawl.fetches or (frontier.next_ready(now) or now) <= now + self._max_wait:
            return True
        failing = set(frontier.waiting_hosts(now))
        return any(host_of(link.url) not in failing for link in frontier.best(frontier.queued()))

    def on_idle(self) -> None:
        if self._done and not self._done.done():
            self._done.set_result(None)
