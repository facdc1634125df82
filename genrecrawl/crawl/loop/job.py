"""The parts that every crawl has, and the contract for what each kind of crawl decides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.reader import Reader
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.stats import CrawlStats
from genrecrawl.crawl.loop.supervisor import Supervisor
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Visit
from genrecrawl.steering.bounds import Bounds
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.leases import scope_refusal
from genrecrawl.steering.pacing import Pacer
from genrecrawl.steering.priority_floor import PriorityFloor
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState
from genrecrawl.want.topic import Topic


@dataclass(frozen=True)
class Parts:
    """A Scrapy component is handed those that its constructor names."""

    setup: Setup
    bounds: Bounds
    run: Run
    frontier: Frontier
    shared: SharedCrawlState
    access: Access
    pacer: Pacer
    priority_floor: PriorityFloor
    reader: Reader
    supervisor: Supervisor
    stats: CrawlStats

    @classmethod
    def around(
        cls,
        setup: Setup,
        bounds: Bounds,
        run: Run,
        frontier: Frontier,
        shared: SharedCrawlState,
        topic: Topic | None,
        seeds: Iterable[str] = (),
    ) -> Self:
        settings = setup.settings
        access = Access(run, bounds, setup.secrets, topic, seeds)
        reader = Reader(setup.arguments.count("workers") or 1)
        for part in shared, access, reader:
            setup.cleanup.callback(part.close)
        patience = {"timeout": settings.timeout, "max_wait": settings.max_wait}
        pacer = Pacer(frontier, setup.host_pace, retries=settings.retries, **patience)
        return cls(
            *(setup, bounds, run, frontier, shared, access, pacer, PriorityFloor(frontier, pacer)),
            *(reader, Supervisor(run, frontier), CrawlStats(setup.count)),
        )


class Job(ABC):
    """Its constructor checks the arguments and opens `parts`, or raises UserError."""

    parts: Parts

    # Asked by the scheduler.

    def start(self) -> None:  # noqa: B027
        """The event loop is running."""

    def may_lease(self) -> bool:
        return True

    @abstractmethod
    def on_idle(self) -> None:
        """Nothing is under way or can be leased. Unless this queues or spawns work, it ends."""

    # Asked about each request.

    def refusal(self, lease: Candidate) -> str | None:
        """Why this URL must not be requested, if it must not."""
        return scope_refusal(self.parts.access.scope, lease)

    def headers(self, lease: Candidate) -> dict[str, str | bytes]:
        return self.parts.access.headers()

    @abstractmethod
    def on_robots(self, origin: str, robots: Robots) -> None:
        """A site's robots.txt was fetched."""

    # Told of each answer.

    def score(self, result: FetchResult) -> None:  # noqa: B027
        """Set the score of the result's page."""

    @abstractmethod
    def store(self, result: FetchResult) -> None:
        """Write the visit and end its lease, within the caller's transaction."""

    def store_lost(self, visit: Visit) -> None:
        self.parts.run.add_visit(visit)

    # Asked at the end.

    def result_urls(self) -> list[str]:
        """The pages whose sites are to be asked for their tdmrep.json, best first."""
        return []

    @abstractmethod
    def items(self) -> Iterator[dict[str, Any]]:
        """The rows for the user's pipelines and feeds."""

    @abstractmethod
    def progress(self) -> str: ...

    @abstractmethod
    def conclude(self, reason: str) -> str:
        """Save what is left and give the closing summary, or raise UserError."""
