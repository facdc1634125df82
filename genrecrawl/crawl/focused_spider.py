"""The base of the spiders that build a collection, from terms or from examples."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any, ClassVar

from scrapy.http import Response

from genrecrawl.core.frontier import SEED_PRIORITY, Candidate
from genrecrawl.core.page import Page
from genrecrawl.core.policy import Hit, Query, SearchPlan
from genrecrawl.core.redirects import follow_redirect
from genrecrawl.core.robots import Robots
from genrecrawl.core.scope import Scope
from genrecrawl.core.scoring import Score, Verdict
from genrecrawl.core.spec import Spec
from genrecrawl.core.steering import Steering
from genrecrawl.core.urls import host_of, hostname_of, normalise
from genrecrawl.core.userfiles import read_seeds
from genrecrawl.core.visit import Outcome, Source, Visit
from genrecrawl.crawl import run_folder, sitemaps
from genrecrawl.crawl.arguments import Arguments
from genrecrawl.crawl.choices import resumed_spec
from genrecrawl.crawl.items import Ticket, VisitItem
from genrecrawl.crawl.searching import Searcher
from genrecrawl.crawl.spider import PoliteSpider
from genrecrawl.crawl.stop_rules import StopRules
from genrecrawl.crawl.summary import summarise, why_nothing
from genrecrawl.methods import build_policy, build_scorer, build_search_plan, default_policy
from genrecrawl.search.services import SearchService, open_service
from genrecrawl.storage.results import page_row
from genrecrawl.storage.run import Run
from genrecrawl.storage.sqlite_frontier import SqliteFrontier
from genrecrawl.terminal import warn

DEFAULT_MAX_PAGES = 5000
DEFAULT_MAX_SEARCHES = 150
CHECKPOINT_EVERY = 250  # visits; a crash loses no page, but what was learnt from this many


class FocusedSpider(PoliteSpider):
    """A subclass says what to look for, through `check` and `prepare`."""

    argument_names: ClassVar[tuple[str, ...]] = (
        *("run", "seeds", "search", "allow", "deny", "render", "sitemaps"),
        *("method", "threshold", "policy"),
        *("max_pages", "max_searches", "max_relevant", "max_depth", "max_time", "dry_after"),
    )

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self.seeds: list[str] = []
        self.steering: Steering | None = None  # None while `prepare` runs
        self.searcher: Searcher | None = None
        self.seeded = False  # by `prepare`, so that no plan searches for seeds again
        self._plan: SearchPlan | None = None
        self._searching = False
        self._drained: asyncio.Future[None] | None = None
        self._visits = 0
        self._is_new = False

    def check(self, arguments: Arguments, resumed: Run | None) -> str:
        """Check the subclass's own arguments before anything is made; gives a name for the run."""
        raise NotImplementedError

    async def prepare(self) -> Spec:
        """Decide what to look for, with `fetch` and `search` if need be. Not run on resuming."""
        raise NotImplementedError

    async def fetch(
        self, urls: Sequence[str], source: Source = Source.SEED, found_on: str | None = None
    ) -> list[Page | None]:
        """For `prepare`: the page behind each URL, if any. They are scored once it returns."""
        with self.storing():
            self.frontier.add(Candidate(url, SEED_PRIORITY, source, found_on) for url in urls)
        self._drained = asyncio.get_running_loop().create_future()
        self.wake()
        await self._drained
        return [self.run.page(self.run.resolve(url) or url) for url in urls]

    async def search(self, query: Query) -> list[Hit]:
        """Nothing if there is no service, or no call left."""
        hits = await self.searcher.search(query) if self.searcher else None
        # A search service that the user named on their own machine may index that machine.
        service = normalise(self.arguments.text("search").partition(":")[2])
        for hit in hits or ():
            if service and hostname_of(hit.url) == hostname_of(service):
                self.name_hosts([hit.url])
        return hits or []

    def name_hosts(self, urls: Sequence[str]) -> None:
        """The user gave these URLs, so their hosts may be private."""
        if not self.named_hosts.issuperset(hosts := {host_of(url) for url in urls}):
            self.named_hosts |= hosts
            self.run.put("named_hosts", sorted(self.named_hosts))

    def open(self, arguments: Arguments) -> None:
        self.arguments = arguments
        folder = run_folder.named_folder(arguments, self.settings)
        resumed = Run.lock(folder) if folder and Run.exists(folder) else None
        if resumed:
            self.run = resumed
            run_folder.recall_arguments(resumed, arguments, self.name)
        name = self.check(arguments, resumed)
        spec = resumed_spec(resumed, resumed.spec, arguments) if resumed and resumed.spec else None
        self._read(arguments)
        self.language = spec.topic.language if spec else self.language
        service = self._open_service()
        if not resumed:
            self.run = Run.create(folder or run_folder.new_folder(name, self.settings), None)
            self._is_new = True
        with self.run.transaction():
            run_folder.remember_arguments(self.run, arguments, self.name)
            self.frontier = SqliteFrontier(self.run.db, self.max_pages)
            self.named_hosts = set(self.run.get("named_hosts", ()))
            allowed = (
                normalise(f"http://{rule.split('://')[-1]}") for rule in arguments.words("allow")
            )
            self.name_hosts([*self.seeds, *filter(None, allowed)])
            if service:
                delay = self.settings.getfloat("DOWNLOAD_DELAY")
                self.searcher = Searcher(
                    service, self.run, self.scope, most_calls=self._most_searches, delay=delay
                )
            if spec:
                self._resume(spec)

    async def start(self) -> AsyncIterator[Any]:
        if self.steering is None:
            self.spawn(self._begin())
        return
        yield

    def speak(self, language: str) -> None:
        """Search and ask for pages in this language, once `prepare` has found it out."""
        self.language = language
        if self.searcher and (service := self._open_service()):
            self.searcher.service = service

    def _open_service(self) -> SearchService | None:
        choice = self.arguments.values.setdefault("search", "none" if self.seeds else "ddgs")
        return open_service(choice, language=self.language, user_agent=self.settings["USER_AGENT"])

    def _read(self, arguments: Arguments) -> None:
        if "seeds" in arguments:
            self.seeds = read_seeds(arguments.text("seeds"))
        self.scope = Scope(arguments.words("allow"), arguments.words("deny"))
        self.render = arguments.choice("render", ("never", "auto", "always"), "never")
        self.rules = StopRules(arguments)
        self.max_pages = arguments.count("max_pages") or DEFAULT_MAX_PAGES
        searches, depth = arguments.count("max_searches", 0), arguments.count("max_depth", 0)
        self._most_searches = DEFAULT_MAX_SEARCHES if searches is None else searches
        self._max_depth = self.settings.getint("DEPTH_LIMIT") or None if depth is None else depth
        self._sitemaps = arguments.switch("sitemaps")

    async def _begin(self) -> None:
        spec = await self.prepare()
        with self.storing():
            self.run.put("seeded", self.seeded)
            steering = self._steer_by(spec)
            for url in self.run.page_urls():
                visit, page = self.run.visit(url), self.run.page(url)
                if visit and page:
                    score = steering.scorer.score(page)
                    relevant = steering.is_relevant(page, score)
                    self.run.add_visit(visit, page, score, relevant)
                    origin = (visit.source, visit.found_on, visit.depth)
                    steering.arrive(Candidate(url, SEED_PRIORITY, *origin), page, score)
                    if relevant:
                        self._announce(url, score)
            self._checkpoint()

    def _resume(self, spec: Spec) -> None:
        self.seeded = self.run.get("seeded", False)
        steering = self._steer_by(spec)
        steering.restore(self.run.get("steering", {}))
        if self._plan:
            self._plan.restore(self.run.get("search_plan", {}))
        self.rules.relevant = self.run.relevant_count()
        steering.labels = self.run.labels()
        if steering.labels:
            steering.scorer.judge(self.run.scored_pages(), steering.labels)  # it learns from them
        if steering.scorer.threshold is None:
            for page in self.run.scored_pages():
                steering.await_threshold(page.url, page.score, page.source)

    def _steer_by(self, spec: Spec) -> Steering:
        self.run.set_spec(spec)
        scorer = build_scorer(spec)
        policy = build_policy(default_policy(spec), spec, scorer)
        self.steering = Steering(
            self.frontier, scorer, policy, scope=self.scope, max_depth=self._max_depth
        )
        self.steering.seed(self.seeds)
        if self.searcher:
            self._plan = build_search_plan(spec, policy, seeded=self.seeded)
        return self.steering

    def may_lease(self) -> bool:
        if self.steering is None:
            return self._drained is not None and not self._drained.done()
        self._calibrate()
        if self._searching or self.rules.stop():
            return False
        if self._plan and self.searcher and self.frontier.remaining():
            calls_left = self.searcher.calls_left()
            if not calls_left:
                self._plan.finish(self.frontier)
                self._checkpoint()
                self._plan = None
            elif query := self._plan.next_query(self.frontier, calls_left):
                self._searching = True
                self.spawn(self._search_for(self._plan, self.searcher, query))
        return not self._searching

    async def _search_for(self, plan: SearchPlan, searcher: Searcher, query: Query) -> None:
        hits = await self.search(query)
        self._searching = False
        if not searcher.failure:
            with self.storing():
                plan.take(query, hits, self.frontier)
                self.run.put("search_plan", plan.state())
        elif self.frontier.queued() or self.frontier.spent():
            warn(f"Search failed, so the crawl goes on by links. {searcher.failure}")

    @property
    def patience(self) -> float:
        return self.steering.policy.patience if self.steering else 0.0

    def refusal(self, lease: Candidate) -> str | None:
        if cause := super().refusal(lease):
            return cause
        suspect = self.steering and lease.source is Source.LINK and not lease.failures
        if suspect and self.steering and not self.steering.traps.admits(lease.url, lease.found_on):
            return "crawler trap"
        return None

    def heard_robots(self, origin: str, robots: Robots) -> None:
        if self._sitemaps and self.steering:
            sitemaps.queue(
                self.frontier, robots.sitemaps or ["/sitemap.xml"], f"{origin}/robots.txt"
            )

    def read(self, ticket: Ticket, response: Response) -> VisitItem:
        if ticket.lease.source is Source.SITEMAP and response.status == 200:
            return sitemaps.read(ticket, response)
        return super().read(ticket, response)

    def steer(self, item: VisitItem) -> None:
        """End the item's lease by what came of it."""
        ticket, visit, steering = item.ticket, item.visit, self.steering
        lease = ticket.lease
        if ticket.retry_at is not None:
            self.frontier.release(lease, sent=ticket.sent, retry_at=ticket.retry_at)
        elif visit.location and follow_redirect(
            self.frontier, lease, visit.location, item.target, cookie_set=ticket.cookie_set
        ):
            pass
        elif steering is None or not ticket.sent:
            self.frontier.settle(lease, sent=ticket.sent)
        elif item.page and item.score:
            steering.arrive(lease, item.page, item.score)
        elif visit.outcome is Outcome.SITEMAP:
            sitemaps.queue(self.frontier, item.listed[1], lease.url)
            steering.offer(lease, item.listed[0])
        else:
            steering.dead_end(lease)
        self.rules.count(requests=ticket.sent, relevant=item.relevant)
        self._visits += 1
        if self._visits % CHECKPOINT_EVERY == 0:
            self._checkpoint()

    def lost(self, visit: Visit) -> None:
        self.run.add_visit(visit)

    def result(self, visit: Visit, page: Page, score: Score) -> dict[str, Any]:
        """A relevant page as feeds and later pipelines get it."""
        if not (self.steering and self.settings.getbool("GENRECRAWL_FULL_ITEMS")):
            return {"url": page.url, "title": page.title, "score": score.total}
        verdict = Verdict(page.url, score.total, score.genre, score.content, True)
        return page_row(visit, page, verdict, self.steering.scorer.evidence(page))

    def _calibrate(self, *, now: bool = False) -> None:
        if self.steering and self.steering.scorer.threshold is None:
            for url, score in self.steering.calibrate(now=now).items():
                self.run.mark_relevant(url)
                self._announce(url, score)
            if self.steering.scorer.threshold is not None:
                self._checkpoint()

    def _announce(self, url: str, score: Score) -> None:
        """Pass on a page that proved relevant after its item had gone through."""
        self.rules.count(relevant=1)
        if (visit := self.run.visit(url)) and (page := self.run.page(url)):
            scraper = self.crawler.engine.scraper
            self.spawn(scraper.start_itemproc_async(self.result(visit, page, score), response=None))

    def _checkpoint(self) -> None:
        if self.steering:
            self.run.put("steering", self.steering.state())
        if self._plan:
            self.run.put("search_plan", self._plan.state())

    def idle(self) -> None:
        if self._drained and not self._drained.done():
            self._drained.set_result(None)
        elif not self._searching:
            self._calibrate(now=True)

    def progress(self) -> tuple[int, str]:
        spent = self.frontier.spent()
        searches = f", {self.searcher.calls:,} searches" if self.searcher else ""
        return spent, (
            f"{spent:,}/{self.max_pages:,} requests, {self.rules.relevant:,} relevant, "
            f"{self.frontier.queued():,} queued{searches}"
        )

    def conclude(self, reason: str) -> str:
        with self.storing():
            self._checkpoint()
        if reason == "finished" and not self.run.page_count():
            raise why_nothing(self)
        return summarise(self, reason)

    def release(self) -> None:
        unused = self._is_new and self.failure and not self.run.page_count()
        super().release()
        if unused:
            run_folder.discard(self.run.path)
