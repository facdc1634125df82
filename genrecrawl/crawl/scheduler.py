"""Scrapy's scheduler, over a frontier whose priorities change while URLs wait."""

import asyncio
import math
import time
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.items import fetch_of
from genrecrawl.crawl.loop.fetches import Fetches
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.supervisor import Supervisor
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.steering.fetch import Fetch
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.pacing import Pacer
from genrecrawl.steering.priority_floor import RECHECK_SECONDS, PriorityFloor
from genrecrawl.text.urls import normalise


class FrontierScheduler(Component, BaseScheduler):
    """Keeps at most CONCURRENT_REQUESTS leases open, each until its visit is stored.

    The engine would otherwise take the next URL before a page's boost has landed. With one
    lease, the order of visits is exactly the published one.
    """

    def __init__(
        self,
        crawler: Crawler,
        job: Job,
        fetches: Fetches,
        frontier: Frontier,
        pacer: Pacer,
        priority_floor: PriorityFloor,
        supervisor: Supervisor,
    ) -> None:
        self._crawler, self._job, self._fetches, self._frontier = crawler, job, fetches, frontier
        self._pacer, self._floor, self._supervisor = pacer, priority_floor, supervisor
        self._max_fetches = crawler.settings.getint("CONCURRENT_REQUESTS") or 10_000
        self._max_wait = crawler.settings.getfloat("GENRECRAWL_MAX_WAIT")
        self._wake_request = Request("data:,wake")
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = 0.0
        self._is_ending = False  # the results are being given, so no page may be added

    def open(self, spider: Spider) -> None:
        assert isinstance(spider, FrontierSpider)
        self._request_for = spider.request_for
        self._supervisor.wake = self._wake
        connect = self._crawler.signals.connect
        connect(self._idle, signals.spider_idle)
        connect(self._response_lost, signals.spider_error)

    def close(self, reason: str) -> None:
        self._supervisor.wake = lambda: None
        for task in self._supervisor.tasks:
            task.cancel()
        if self._timer:
            self._timer.cancel()

    def enqueue_request(self, request: Request) -> bool:
        """Others' Requests become URLs in the frontier, so that they too are counted."""
        if request is self._wake_request:
            return True
        url = normalise(request.url)
        if fetch := fetch_of(request):  # a middleware wants another try
            self._fetches.requeue(fetch, retry_at=time.time() + 1)
        elif url is not None:
            with self._supervisor.transaction():
                self._frontier.add([Candidate(url, 0.0)])
        return url is not None

    def next_request(self) -> Request | None:
        under_way, frontier, supervisor = self._fetches.open, self._frontier, self._supervisor
        if len(under_way) >= self._max_fetches or supervisor.failure or self._is_ending:
            return None
        now, lease = time.time(), None
        with supervisor.transaction():  # a request is counted before it is sent
            if not self._job.may_lease():
                return None
            self._pacer.revive(now)
            strict = self._max_fetches == 1
            floor = -math.inf if strict else self._floor.at(now, idle=not under_way)
            lease = frontier.lease(now, floor=floor, strict=strict)
            if lease is None:
                self._wake_at(frontier.next_ready(now), now)
                if floor > -math.inf:  # the hosts that it waits for may turn out slow
                    self._wake_at(now + RECHECK_SECONDS, now)
            else:
                self._pacer.leased(lease, now)
        if lease is None or supervisor.failure:
            return None
        under_way.add(fetch := Fetch(lease))
        return self._request_for(fetch)

    def has_pending_requests(self) -> bool:
        """The engine asks only when nothing is under way, so any open lease has been lost."""
        if self._fetches.open:
            for fetch in list(self._fetches.open):
                self._fetches.abandon(fetch, "lost in a middleware")
            self._wake()
            return True
        now, pending = time.time(), False
        if not (self._supervisor.failure or self._is_ending):
            with self._supervisor.transaction():
                if self._job.may_lease() and self._frontier.remaining():
                    ready = self._frontier.next_ready(now)
                    pending = ready is not None and ready - now <= self._max_wait
                    # A wait may have ended since the last lease was asked for.
                    pending |= self._timer is not None and self._timer_due <= now
                    self._wake_at(ready, now)
        return pending

    def _idle(self) -> None:
        supervisor, queued = self._supervisor, self._frontier.queued()
        if supervisor.failure:
            return
        if not self._is_ending:
            with supervisor.transaction():
                self._job.on_idle()
            if self._frontier.queued() > queued:
                self._wake()
                raise DontCloseSpider
        if not supervisor.tasks and supervisor.last_steps:
            self._is_ending = True
            supervisor.spawn(supervisor.last_steps.pop(0)())
        if supervisor.tasks:
            raise DontCloseSpider

    def _response_lost(self, response: Any) -> None:
        if fetch := fetch_of(response.request):  # a failed download has its request too
            self._fetches.abandon(fetch, "error in the spider")

    def _wake(self) -> None:
        """The engine polls every five seconds, unless it is handed a request."""
        if self._crawler.engine.running:
            self._crawler.engine.crawl(self._wake_request)

    def _wake_at(self, due: float | None, now: float) -> None:
        if due is None or due - now > self._max_wait:
            return
        if self._timer:
            if self._timer_due <= due:
                return
            self._timer.cancel()
        self._timer_due = due
        self._timer = asyncio.get_running_loop().call_later(due - now + 0.001, self._timer_fired)

    def _timer_fired(self) -> None:
        self._timer = None
        self._wake()
