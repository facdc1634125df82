"""Search during a crawl: it asks the plan's next query, and hands the hits back to the plan."""

from genrecrawl.crawl.loop.job import Parts
from genrecrawl.crawl.loop.searching import Searcher
from genrecrawl.steering.policy import Hit, Query, SearchPlan
from genrecrawl.steering.search.services.base import Refusal, SearchService
from genrecrawl.terminal import warn
from genrecrawl.text.urls import hostname_of


class SearchDriver:
    def __init__(self, parts: Parts, service: SearchService) -> None:
        self._parts = parts
        self._has_warned = False
        calls, delay = parts.setup.arguments.count("max_searches", 0), parts.setup.settings.delay
        self.searcher = Searcher(service, parts.run, parts.shared, parts.access.scope, calls, delay)
        self.plan: SearchPlan | None = None
        self.is_busy = False  # no URL is leased meanwhile, as the hits may be better

    async def ask(self, query: Query) -> list[Hit]:
        """For a crawl that cannot start without the answer."""
        return self._admit(await self.searcher.search_patiently(query) or [])

    def step(self) -> None:
        """Start the next search, if it is time for one."""
        parts, searcher, frontier = self._parts, self.searcher, self._parts.frontier
        if self.is_busy or not (self.plan and frontier.remaining()):
            return
        if not (calls_left := searcher.calls_left()):
            self.save()
            self.plan = None
        elif (
            not searcher.failure
            or searcher.ready(idle=not (frontier.queued() or frontier.leased()))
        ) and (query := self.plan.next_query(frontier, calls_left)):
            self.is_busy = True
            parts.shared.set_busy(True)
            parts.supervisor.spawn(self._search_for(self.plan, query))

    def save(self) -> None:
        if self.plan:
            self._parts.run.put("search_plan", self.plan.state())

    async def _search_for(self, plan: SearchPlan, query: Query) -> None:
        searcher, frontier = self.searcher, self._parts.frontier
        hits = await searcher.search(query)
        self.is_busy = False
        if hits is not None:
            with self._parts.supervisor.transaction():
                plan.take(query, self._admit(hits), frontier)
                self.save()
        elif searcher.failure and not self._has_warned:
            self._has_warned = True
            if frontier.queued() or frontier.spent():
                warn(f"Search failed, so the crawl goes on by links. {searcher.failure}")
            elif isinstance(searcher.failure, Refusal) and searcher.ready(idle=True):
                warn(f"Search was refused, so the crawl waits for it. {searcher.failure}")
        self._parts.shared.set_busy(False)

    def _admit(self, hits: list[Hit]) -> list[Hit]:
        """A search service that the user runs on their own machine may index that machine."""
        machine = self.searcher.service.hostname
        self._parts.access.name_hosts(hit.url for hit in hits if hostname_of(hit.url) == machine)
        return hits
