"""What every crawl has: a run, a frontier, the open fetches, and transactions over them."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar, Protocol

from genrecrawl.crawl.loop.arguments import Arguments, CrawlSettings
from genrecrawl.crawl.loop.stats import CrawlStats
from genrecrawl.demo import DEMO_HOSTS, DemoWeb
from genrecrawl.errors import UserError
from genrecrawl.page.record import Page
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Drop, Outcome, Response, Visit
from genrecrawl.reading import NeedsReading, read
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.leases import scope_refusal
from genrecrawl.steering.pacing import Pacer
from genrecrawl.steering.priority_floor import PriorityFloor
from genrecrawl.steering.scope import Scope
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState
from genrecrawl.text.urls import host_of, without_route

logger = logging.getLogger("genrecrawl")


class Engine(Protocol):
    """All that a crawl needs from Scrapy."""

    def host_pace(self, host: str) -> tuple[float, int]:
        """The delay and the concurrency that the user's settings give a host."""

    async def emit(self, row: dict[str, Any]) -> None:
        """Hand a result to the user's pipelines and feeds."""

    def count(self, key: str, amount: int) -> None:
        """Add to one of the stats."""


class CrawlState:
    """The spider, the scheduler, the middlewares and the pipelines all work on this one object."""

    argument_names: ClassVar[tuple[str, ...]] = ()

    run: Run
    frontier: Frontier

    def __init__(
        self, name: str, given: Mapping[str, Any], settings: CrawlSettings, engine: Engine
    ) -> None:
        self.name = name  # the spider's
        self.arguments = Arguments(given, self.argument_names)
        self.settings = settings
        self.engine = engine
        self.stats = CrawlStats(engine.count)
        self.scope = Scope()
        self.named_hosts: set[str] = set()  # by the user, so they may be private
        self.render = "never"
        self.language = "en"
        self.fetches: set[Fetch] = set()  # from the lease until the pipelines are done
        self.tasks: set[asyncio.Future[None]] = set()
        self.failure: UserError | None = None
        self.wake: Callable[[], None] = lambda: None  # makes the scheduler look for work
        self.before_end: Callable[[], None] = lambda: None  # may spawn some last work
        self._demo: DemoWeb | None = None

    @cached_property
    def shared(self) -> SharedCrawlState:
        return SharedCrawlState(self.run)

    @cached_property
    def pacer(self) -> Pacer:
        return Pacer(
            self.frontier,
            self.engine.host_pace,
            retries=self.settings.retries,
            timeout=self.settings.timeout,
            max_wait=self.settings.max_wait,
        )

    @cached_property
    def priority_floor(self) -> PriorityFloor:
        return PriorityFloor(self.frontier, self.pacer)

    # What each kind of crawl decides.

    def open(self) -> None:
        """Check the arguments and set `run` and `frontier`, or raise UserError."""
        raise NotImplementedError

    def start(self) -> None:
        """The event loop is running."""

    def may_lease(self) -> bool:
        return True

    def refusal(self, lease: Candidate) -> str | None:
        """Why this URL must not be requested, if it must not."""
        return scope_refusal(self.scope, lease)

    def on_robots(self, origin: str, robots: Robots) -> None:
        """A site's robots.txt was fetched."""

    def score(self, result: FetchResult) -> None:
        """Set the result's score."""

    def judge(self, result: FetchResult) -> None:
        """Set whether the result is relevant. If so, `row` makes an item of it."""

    def row(self, result: FetchResult) -> dict[str, Any]:
        raise NotImplementedError

    def _store(self, result: FetchResult) -> None:
        """Write the visit and end its lease."""
        raise NotImplementedError

    def _store_lost(self, visit: Visit) -> None:
        self.run.add_visit(visit)

    def on_idle(self) -> None:
        """Nothing is under way and nothing can be leased. Unless this spawns work, it ends."""

    def result_urls(self) -> list[str]:
        """The pages whose sites are to be asked for their tdmrep.json, best first."""
        return []

    def progress(self) -> str:
        raise NotImplementedError

    def conclude(self, reason: str) -> str:
        """Save what is left and give the closing summary, or raise UserError."""
        raise NotImplementedError

    def close(self) -> None:
        """Free the run and all else, however the crawl ended."""
        if self._demo:
            self._demo.close()
        if hasattr(self, "run"):
            self.shared.close()
            self.run.close()

    # A fetch, from its request to its end.

    def as_pages(self, urls: Iterable[str]) -> list[str]:
        """A user's URLs. Only a browser can tell one `#/` route from another."""
        return list(map(without_route, urls) if self.render == "never" else urls)

    def request_headers(self, lease: Candidate) -> dict[str, str | bytes]:
        return {} if self.language == "en" else {"Accept-Language": f"{self.language}, en;q=0.5"}

    def request_meta(self, url: str) -> dict[str, Any]:
        """The downloader's slot and proxy for any request to this URL, robots.txt included."""
        host = host_of(url)
        if host not in DEMO_HOSTS:
            return {"download_slot": host}
        self._demo = self._demo or DemoWeb()
        return {"download_slot": host, "proxy": self._demo.address}

    def read(
        self, fetch: Fetch, address: str, status: int, headers: Mapping[str, str], body: bytes
    ) -> FetchResult:
        """Parse a response. This changes no state, so it may run in a thread."""
        response = Response(
            self._page_url(fetch.lease), status, headers, body, time.time(), address
        )
        return fetch_result(fetch, response, read(response, self.needs_reading))

    @property
    def needs_reading(self) -> NeedsReading | None:
        """Which pages are read in full; None for all."""
        return None

    @property
    def has_workers(self) -> bool:
        return False

    async def read_in_worker(
        self, fetch: Fetch, address: str, status: int, headers: Mapping[str, str], body: bytes
    ) -> FetchResult:
        """In place of `read`, if `has_workers`."""
        raise NotImplementedError

    def store(self, result: FetchResult) -> None:
        """One transaction holds the visit, its links and the end of its lease."""
        fetch, visit = result.fetch, result.visit
        if self.failure:  # its lease stays open, and so is queued again on resuming
            return
        _note_origin(visit, fetch.lease)
        with self.transaction(flush=False):
            if visit.outcome is not Outcome.PAGE and self.pacer.stop_at_wall(visit):
                fetch.retry_at = None
            self._store(result)
        fetch.stored = True
        self.stats.count_fetch(result)
        if visit.detail:
            logger.info("%s %s: %s", visit.outcome, visit.url, visit.detail)

    def finish(self, fetch: Fetch) -> None:
        """Show other workers what the fetch queued, and make room for the next."""
        with self.catching_errors():
            self.frontier.flush()
        self.fetches.discard(fetch)

    def requeue(self, fetch: Fetch, retry_at: float | None = None) -> None:
        with self.transaction():
            self.frontier.release(fetch.lease, sent=fetch.sent, retry_at=retry_at)
        self.fetches.discard(fetch)

    def abandon(self, fetch: Fetch, cause: str) -> None:
        """End a fetch whose item was lost, so that the crawl cannot hang on it."""
        if fetch in self.fetches and not fetch.stored:
            visit = Visit(fetch.lease.url, Outcome.FAILED, time.time(), detail=cause)
            _note_origin(visit, fetch.lease)
            self.frontier.reload()  # the error may have rolled back a transaction
            with self.transaction():
                self.frontier.settle(fetch.lease, sent=fetch.sent)
                self._store_lost(visit)
            self.stats.count_drop(visit.outcome, cause)
        self.finish(fetch)

    def _page_url(self, lease: Candidate) -> str:
        return lease.url

    def _read_scope_and_render(self) -> None:
        purged = self.run.purged() if hasattr(self, "run") else None
        self.scope = Scope(self.arguments.words("allow"), self.arguments.words("deny"), purged)
        self.render = self.arguments.choice("render", ("never", "auto", "always"), "never")

    # Errors and background work.

    @contextmanager
    def transaction(self, *, flush: bool = True) -> Iterator[None]:
        """If the disk fails, the crawl ends with the run as it last was."""
        with self.catching_errors():
            with self.run.transaction():
                yield
            if flush:
                self.frontier.flush()

    @contextmanager
    def catching_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.fail(error)
        except sqlite3.OperationalError as error:
            self.run.rollback()
            with suppress(sqlite3.OperationalError):
                self.frontier.reload()
            cure = f"Free some space or mend that, then resume with -a run={self.run.path}"
            self.fail(UserError(f"Cannot write to {self.run.path}: {error}. {cure}"))

    def fail(self, error: UserError) -> None:
        """Lease no more, and end with this message."""
        self.failure = self.failure or error

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run work beside the crawl, which does not end before it does."""
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self._task_done)

    def _task_done(self, task: asyncio.Future[None]) -> None:
        self.tasks.discard(task)
        if task.cancelled():
            return
        try:
            with self.catching_errors():
                task.result()
        except Exception as error:
            logger.exception("Unexpected error")
            self.fail(UserError(f"The crawl broke down with {error!r}. Please report this."))
        self.wake()


def fetch_result(fetch: Fetch, response: Response, found: Page | Drop) -> FetchResult:
    if isinstance(found, Drop):
        return FetchResult(fetch, Visit.of(response, found), target=found.address)
    return FetchResult(fetch, Visit.of(response, found), found)


def _note_origin(visit: Visit, lease: Candidate) -> None:
    visit.source, visit.found_on, visit.depth = lease.source, lease.found_on, lease.depth
