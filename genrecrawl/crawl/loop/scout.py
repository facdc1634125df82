"""What a crawl looks for, and the means to fetch and search while it still works that out."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from genrecrawl.crawl.loop import run_folder
from genrecrawl.crawl.loop.job import Parts
from genrecrawl.crawl.loop.search_driver import SearchDriver
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

if TYPE_CHECKING:
    from genrecrawl.judge.examples.survey import Survey

MAX_SEED_WAIT = 5.0  # seconds: the longest backoff to sit out for a URL that the user gave
SURVEY_SHARE = 0.5  # at most, of the requests and of the search calls


class Goal:
    """One way to say what is wanted. Each spider that builds a collection has its own."""

    argument_names: ClassVar[tuple[str, ...]] = ()

    topic: Topic  # as far as it is known: the run takes its name, seeds, hosts and language
    urls: Sequence[str] = ()  # that the user gave, beside seeds
    spec: Spec | None = None  # None if it takes pages to work out, and so `prepare`

    def __init__(self, setup: Setup, resumed: Run | None) -> None:
        """Check the goal's own arguments, before anything is made."""

    async def prepare(self, scout: "Scout") -> Spec:
        raise NotImplementedError


class Scout:
    """Its requests go through the frontier, so they are paced and counted like all others."""

    def __init__(self, parts: Parts, search: SearchDriver | None) -> None:
        self._parts, self._search = parts, search
        self._done: asyncio.Future[None] | None = None
        self._max_wait = 0.0
        self.run, self.frontier, self.seeds = parts.run, parts.frontier, parts.access.seeds
        self.searcher = search.searcher if search else None
        self.ignores_scope = False

    async def search(self, query: Query) -> list[Hit]:
        """Nothing if there is no service, no call left, or no answer in time."""
        return await self._search.ask(query) if self._search else []

    async def fetch(
        self,
        urls: Sequence[str],
        source: Source = Source.SEED,
        found_on: str | None = None,
        *,
        max_wait: float = 0.0,
    ) -> list[Page | None]:
        """The page behind each URL, if any. They are scored once `prepare` returns.

        A failing host is waited for `max_wait` seconds; then its URLs stay queued for the crawl.
        """
        self._max_wait, urls = max_wait, self._parts.access.as_pages(urls)
        with self._parts.supervisor.transaction():
            self.frontier.add(Candidate(url, SEED_PRIORITY, source, found_on) for url in urls)
        self._done = asyncio.get_running_loop().create_future()
        self._parts.supervisor.wake()
        await self._done
        return [self.run.page(self.run.resolve(url) or url) for url in urls]

    async def fetch_given(self, urls: Sequence[str]) -> dict[str, Page | None]:
        """The user's examples, by their public URLs. They may lie outside the crawl's scope."""
        public, self.ignores_scope = self._parts.access.admit(urls), True
        pages = await self.fetch(public, max_wait=MAX_SEED_WAIT)
        self.ignores_scope = False
        return dict(zip(public, pages, strict=True))

    def survey(self, examples: Sequence[Page] = ()) -> "Survey":
        from genrecrawl.judge.examples.survey import Survey

        calls = self.searcher.calls_left() if self.searcher else 0
        pages = int(SURVEY_SHARE * self.frontier.remaining())
        return Survey(self, examples, pages=pages, calls=int(SURVEY_SHARE * calls))

    def set_language(self, language: str) -> None:
        """Search and ask for pages in this language."""
        self._parts.access.language = language
        if self.searcher:
            self.searcher.service.language = language

    def save_topic(self, topic: Topic, comment: str) -> Path:
        return run_folder.save_topic(self.run, topic, comment)

    def may_lease(self) -> bool:
        if self._done is None or self._done.done():
            return False
        now, frontier = time.time(), self.frontier
        if frontier.leased() or (frontier.next_ready(now) or now) <= now + self._max_wait:
            return True
        failing = set(frontier.waiting_hosts(now))
        return any(host_of(link.url) not in failing for link in frontier.best(frontier.queued()))

    def on_idle(self) -> None:
        if self._done and not self._done.done():
            self._done.set_result(None)
