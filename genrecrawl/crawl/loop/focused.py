"""The crawl that builds a collection: it scores pages, follows links and searches."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from functools import cached_property, partial
from typing import Any, ClassVar

from genrecrawl.crawl.loop import run_folder, sitemaps, summary
from genrecrawl.crawl.loop.page_readers import PageReaders, worker_count
from genrecrawl.crawl.loop.prefetch import Prefetcher
from genrecrawl.crawl.loop.searching import Searcher
from genrecrawl.crawl.loop.spec import resumed_spec
from genrecrawl.crawl.loop.state import CrawlState, fetch_result
from genrecrawl.crawl.loop.stop_rules import StopRules
from genrecrawl.crawl.loop.workers import open_frontier
from genrecrawl.dataset.rows import page_row
from genrecrawl.judge.contract import Score, Verdict
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.methods import build_policy, build_scorer, build_search_plan, default_policy
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Outcome, Response, Source, Visit
from genrecrawl.reading import NeedsReading, read_document
from genrecrawl.results.collection import Collection
from genrecrawl.results.stored_features import scored_pages
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate
from genrecrawl.steering.leases import end_if_unanswered
from genrecrawl.steering.policy import Hit, Query, SearchPlan
from genrecrawl.steering.search.services.base import Refusal, SearchService
from genrecrawl.steering.search.services.registry import open_service
from genrecrawl.steering.steering import Steering
from genrecrawl.store.listings import Listings
from genrecrawl.store.run import Run
from genrecrawl.terminal import warn
from genrecrawl.text.urls import host_of, hostname_of, normalise
from genrecrawl.want.lists import read_seeds
from genrecrawl.want.spec import Spec

SURVEY_SHARE = 0.5  # at most, of the requests and of the search calls
CHECKPOINT_EVERY = 500  # visits; a crash loses no page, but what was learnt from this many


class FocusedCrawl(CrawlState):
    """A subclass says what to look for, through `check` and `prepare`."""

    argument_names: ClassVar[tuple[str, ...]] = (
        *("run", "seeds", "search", "allow", "deny", "render", "sitemaps", "crawl", "workers"),
        *("method", "threshold", "policy"),
        *("max_pages", "max_searches", "max_relevant", "max_depth", "max_time", "dry_after"),
    )

    seeds: Sequence[str] = ()
    known_spec: Spec | None = None  # set by `check` if `prepare` needs no pages
    seeded = False  # set by `prepare` if no plan is to search for seeds again
    steering: Steering | None = None  # None while `prepare` runs
    searcher: Searcher | None = None
    _plan: SearchPlan | None = None
    _readers: PageReaders | None = None
    _searching = False
    _search_has_failed = False
    _is_new = False
    _visits = 0

    @cached_property
    def prefetcher(self) -> Prefetcher:
        return Prefetcher(self)

    def check(self, resumed: Run | None) -> str:
        """Check the subclass's own arguments before anything is made; gives a name for the run."""
        raise NotImplementedError

    async def prepare(self) -> Spec:
        """Decide what to look for, with `search` and `fetch`. Not run on resuming."""
        raise NotImplementedError

    async def search(self, query: Query) -> list[Hit]:
        """Nothing if there is no service, no call left, or no answer in time."""
        hits = await self.searcher.search_patiently(query) if self.searcher else None
        return self._admit(hits or [])

    def _admit(self, hits: list[Hit]) -> list[Hit]:
        # A search service that the user named on their own machine may index that machine.
        if service := normalise(self.arguments.text("search").partition(":")[2]):
            machine = hostname_of(service)
            self.name_hosts([hit.url for hit in hits if hostname_of(hit.url) == machine])
        return hits

    async def fetch(
        self, urls: Sequence[str], source: Source, found_on: str | None
    ) -> list[Page | None]:
        """Pages to learn a topic from. They are scored once `prepare` returns."""
        return await self.prefetcher.fetch(urls, source, found_on)

    def survey(self, examples: Sequence[Page] = ()) -> Survey:
        calls = self.searcher.calls_left() if self.searcher else 0
        pages = self.frontier.remaining()
        return Survey(
            self, examples, pages=int(SURVEY_SHARE * pages), calls=int(SURVEY_SHARE * calls)
        )

    def name_hosts(self, urls: Sequence[str]) -> None:
        """The user gave these URLs, so their hosts may be private."""
        if not self.named_hosts.issuperset(hosts := {host_of(url) for url in urls}):
            self.named_hosts |= hosts
            self.run.put("named_hosts", sorted(self.named_hosts))

    def set_language(self, language: str) -> None:
        """Search and ask for pages in this language."""
        self.language = language
        if self.searcher and (service := self._open_service()):
            self.searcher.service = service

    # Opening and closing.

    def open(self) -> None:
        arguments, settings = self.arguments, self.settings
        folder = run_folder.named_folder(arguments, settings)
        resumed = Run.lock(folder) if folder and Run.exists(folder) else None
        if resumed:
            self.run = resumed
            run_folder.recall_arguments(resumed, arguments, self.name)
        name = self.check(resumed)
        spec = resumed_spec(resumed, resumed.spec, arguments) if resumed and resumed.spec else None
        self.language = spec.topic.language if spec else self.language
        self._read_scope_and_render()
        if "seeds" in arguments:
            self.seeds = self.as_pages(read_seeds(arguments.text("seeds")))
        self.rules = StopRules(arguments, settings.depth_limit)
        sitemaps.chosen_mode(arguments)  # refuses an unknown one
        workers = worker_count(arguments)
        self._early_listings: list[FetchResult] = []  # came before the topic
        service = self._open_service()
        if not resumed:
            self.run = Run.create(folder or run_folder.new_folder(name, settings), None)
            self._is_new = True
        with self.run.transaction():
            self.frontier, self.shared = open_frontier(
                self.run, spec or self.known_spec, arguments, settings
            )
            run_folder.remember_arguments(self.run, arguments, self.name)
            self.named_hosts = set(self.run.get("named_hosts", ()))
            self.name_hosts([*self.seeds, *map(_with_any_port, arguments.words("allow"))])
            if service:
                calls, delay = arguments.count("max_searches", 0), settings.delay
                self.searcher = Searcher(service, self.run, self.shared, self.scope, calls, delay)
            if spec:
                self._resume(self._start_steering(spec))
        if workers > 1:
            self._readers = PageReaders(workers)

    def start(self) -> None:
        if self.steering is None:
            self.spawn(self._begin())

    def progress(self) -> str:
        return summary.progress_line(self)

    def conclude(self, reason: str) -> str:
        with self.transaction():
            self._checkpoint()
        return summary.conclusion(self, reason)

    def close(self) -> None:
        unused = self._is_new and self.failure and not self.run.page_count()
        # A run that holds a host's Retry-After must stay, or the next try would not wait.
        waits = hasattr(self, "frontier") and self.pacer.was_asked_to_wait(time.time())
        if self._readers:
            self._readers.close()
        super().close()
        if unused and not waits:
            run_folder.discard(self.run.path)

    def _open_service(self) -> SearchService | None:
        choice = self.arguments.values.setdefault("search", "none" if self.seeds else "ddgs")
        return open_service(choice, language=self.language, user_agent=self.settings.user_agent)

    def _start_steering(self, spec: Spec) -> Steering:
        self.run.set_spec(spec)
        scorer = build_scorer(spec)
        policy = build_policy(default_policy(spec), spec, scorer)
        self.steering = Steering(
            *(self.frontier, scorer, policy),
            scope=self.scope,
            max_depth=self.rules.max_depth,
            routes=self.render != "never",
            sitemaps=sitemaps.build_finder(self.run, self.frontier, spec, self.arguments),
            pool=self.shared.seed_scores,
            on_dropped_links=partial(self.stats.count_drop, "link"),
        )
        if self.searcher:
            self._plan = build_search_plan(spec, policy, seeded=self.run.get("seeded", False))
        self.priority_floor.ratio = policy.min_priority_ratio
        self.steering.seed(self.seeds)
        return self.steering

    def _resume(self, steering: Steering) -> None:
        run = self.run
        steering.restore(run.get("steering", {}))
        if self._plan and self.searcher:
            self._plan.restore(run.get("search_plan", {}))
            self._plan.reopen(self.searcher.answered())
        steering.labels = run.labels()
        learnt = run.get("steering", {}).get("scorer", {})
        if steering.labels or learnt.get("version") != steering.scorer.state().get("version"):
            # It learns from the labels, and learns again what an earlier version had.
            steering.scorer.judge(scored_pages(run, steering.scorer), steering.labels)
        if steering.scorer.threshold is None:
            for page in run.scored_pages():
                steering.await_threshold(page.url, page.score, page.source)
        self.rules.relevant = run.relevant_count()

    async def _begin(self) -> None:
        """Settle on a topic, then score and follow the pages that came before it."""
        spec, run = self.known_spec or await self.prepare(), self.run
        with self.transaction():
            run.put("seeded", self.seeded)
            steering, relevant = self._start_steering(spec), {}
            for url in run.page_urls():
                if (visit := run.visit(url)) and (page := run.page(url)):
                    score = steering.scorer.score(page)
                    if steering.is_relevant(page, score):
                        relevant[url] = score
                    run.add_visit(visit, page, score, url in relevant)
                    lease = Candidate(url, SEED_PRIORITY, visit.source, visit.found_on, visit.depth)
                    steering.arrive(lease, page, score)
            for listing in self._early_listings:
                steering.settle(listing)
            self._checkpoint()
            self._emit_late(relevant)

    def _checkpoint(self) -> None:
        if self.steering:
            self.run.put("steering", self.steering.state())
        if self._plan:
            self.run.put("search_plan", self._plan.state())

    # Between requests.

    def may_lease(self) -> bool:
        if self.steering is None:
            return self.prefetcher.may_lease()
        self._calibrate(self.steering)
        if self._searching or self.rules.stop():
            return False
        if self.searcher and self._plan and self.frontier.remaining():
            if not (calls_left := self.searcher.calls_left()):
                self._checkpoint()
                self._plan = None
            elif self._may_search(self.searcher) and (
                query := self._plan.next_query(self.frontier, calls_left)
            ):
                self._searching = True
                self.shared.set_busy(True)
                self.spawn(self._search_for(self._plan, self.searcher, query))
        return not self._searching

    def on_idle(self) -> None:
        self.prefetcher.on_idle()
        if self.steering and not self._searching:
            self._calibrate(self.steering, now=True)

    def result_urls(self) -> list[str]:
        return [entry.url for entry in Collection(self.run).results] if self.steering else []

    def on_robots(self, origin: str, robots: Robots) -> None:
        if self.steering and self.steering.sitemaps:
            self.steering.sitemaps.on_site(origin)

    def _may_search(self, searcher: Searcher) -> bool:
        return not searcher.failure or searcher.ready(
            idle=not (self.frontier.queued() or self.frontier.leased())
        )

    async def _search_for(self, plan: SearchPlan, searcher: Searcher, query: Query) -> None:
        hits = await searcher.search(query)
        self._searching = False
        if hits is not None:
            with self.transaction():
                plan.take(query, self._admit(hits), self.frontier)
                self.run.put("search_plan", plan.state())
        elif searcher.failure and not self._search_has_failed:
            self._search_has_failed = True
            if self.frontier.queued() or self.frontier.spent():
                warn(f"Search failed, so the crawl goes on by links. {searcher.failure}")
            elif isinstance(searcher.failure, Refusal) and searcher.ready(idle=True):
                warn(f"Search was refused, so the crawl waits for it. {searcher.failure}")
        self.shared.set_busy(False)

    def _calibrate(self, steering: Steering, *, now: bool = False) -> None:
        """Set a threshold that waits for the seeds, if they are in."""
        if steering.scorer.threshold is not None:
            return
        relevant = steering.calibrate(now=now)
        for url in relevant:
            self.run.mark_relevant(url)
        steering.queue_sitemaps_of(relevant, self.run)
        if steering.scorer.threshold is not None:
            self._checkpoint()
        self._emit_late(relevant)

    def _emit_late(self, relevant: Mapping[str, Score]) -> None:
        """Pass on pages that proved relevant after their items had gone through."""
        self.stats.count("relevant", len(relevant))
        for url, score in relevant.items():
            self.rules.count(relevant=1)
            if (visit := self.run.visit(url)) and (page := self.run.page(url)):
                self.spawn(self.engine.emit(self._row(visit, page, score)))

    # A fetch, from its request to its end.

    def refusal(self, lease: Candidate) -> str | None:
        return self.steering.refusal(lease) if self.steering else super().refusal(lease)

    def read(
        self, fetch: Fetch, address: str, status: int, headers: Mapping[str, str], body: bytes
    ) -> FetchResult:
        if sitemaps.is_listing(fetch.lease, status, body):
            return sitemaps.read(fetch, address, body)
        return super().read(fetch, address, status, headers, body)

    @property
    def needs_reading(self) -> NeedsReading | None:
        return self.steering.scorer.first_look() if self.steering else None

    @property
    def has_workers(self) -> bool:
        return self._readers is not None

    async def read_in_worker(
        self, fetch: Fetch, address: str, status: int, headers: Mapping[str, str], body: bytes
    ) -> FetchResult:
        lease, steering = fetch.lease, self.steering
        if self._readers and steering and not sitemaps.is_listing(lease, status, body):
            response = Response(lease.url, status, headers, body, time.time(), address)
            try:
                found = await self._readers.read(response, self.needs_reading)
                return fetch_result(fetch, response, found)
            except BrokenExecutor:
                if self._readers:
                    warn("A worker process died, perhaps for lack of memory. Going on with none.")
                    self._readers.close()
                    self._readers = None
        return await asyncio.to_thread(self.read, fetch, address, status, headers, body)

    def score(self, result: FetchResult) -> None:
        if self.steering and result.page:
            result.score = self.steering.scorer.score(result.page)

    def judge(self, result: FetchResult) -> None:
        if self.steering and result.page and result.score:
            result.relevant = self.steering.is_relevant(result.page, result.score)
            if result.relevant:
                self.stats.count("relevant")
            elif result.page.noindex:
                self.stats.count_drop("page", "noindex")
            elif self.steering.scorer.threshold is not None:
                self.stats.count_drop("page", "not relevant")

    def _store(self, result: FetchResult) -> None:
        lease = result.fetch.lease
        self.run.add_visit(result.visit, result.page, result.score, result.relevant)
        self.rules.count(requests=result.fetch.sent, relevant=result.relevant)
        if result.visit.outcome is Outcome.SITEMAP:
            Listings(self.run).put(lease.url, result.listed_pages, result.listed_sitemaps)
        if self.steering is None:
            if result.visit.outcome is Outcome.SITEMAP:
                self._early_listings.append(result)
            if not end_if_unanswered(self.frontier, result):
                self.frontier.settle(lease)
        elif self.steering.settle(result):
            self.priority_floor.harvest.add(lease.url, result.relevant)
            self._visits += 1
            if self._visits % CHECKPOINT_EVERY == 0:
                self._checkpoint()

    def row(self, result: FetchResult) -> dict[str, Any]:
        assert result.page and result.score
        return self._row(result.visit, result.page, result.score)

    def _row(self, visit: Visit, page: Page, score: Score) -> dict[str, Any]:
        """A relevant page as feeds and later pipelines get it."""
        if not (self.steering and self.settings.full_items):
            return {"url": page.url, "title": page.title, "score": score.total}
        if page.glanced:
            page = read_document(parse_page(page.url, visit.body, visit.headers))
        verdict = Verdict(page.url, score.total, score.genre, score.content, True)
        return dict(page_row(visit, page, verdict, self.steering.scorer.evidence(page)))


def _with_any_port(rule: str) -> str:
    """A host in `allow` may be private, but its subdomains may not: `allow=edu` names no host."""
    host = host_of(normalise(f"http://{rule.split('://')[-1]}") or "")
    return f"http://{host}/" if host != hostname_of(f"http://{host}/") else f"http://{host}:*/"
