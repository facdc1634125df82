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
from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.priority_floor import RECHECK_SECONDS
from genrecrawl.text.urls import normalise


class FrontierScheduler(Component, BaseScheduler):
    """Keeps at most CONCURRENT_REQUESTS leases open, each until its pipelines are done.

    The engine would otherwise take the next URL before a page's boost has landed. With one
    lease, the order of visits is exactly the published one.
    """

    def __init__(self, crawler: Crawler, crawl: CrawlState) -> None:
        super().__init__(crawler, crawl)
        self._max_fetches = crawler.settings.getint("CONCURRENT_REQUESTS") or 10_000
        self._wake_request = Request("data:,wake")
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = 0.0

    def open(self, spider: Spider) -> None:
        assert isinstance(spider, FrontierSpider)
        self._request_for = spider.request_for
        self.crawl.wake = self._wake
        connect = self.crawler.signals.connect
        connect(self._idle, signals.spider_idle)
        connect(self._item_lost, signals.item_dropped)
        connect(self._item_lost, signals.item_error)
        connect(self._response_lost, signals.spider_error)

    def close(self, reason: str) -> None:
        self.crawl.wake = lambda: None
        for task in self.crawl.tasks:
            task.cancel()
        if self._timer:
            self._timer.cancel()

    def enqueue_request(self, request: Request) -> bool:
        """Others' Requests become URLs in the frontier, so that they too are counted."""
        if request is self._wake_request:
            return True
        url = normalise(request.url)
        if fetch := fetch_of(request):  # a middleware wants another try
            self.crawl.requeue(fetch, retry_at=time.time() + 1)
        elif url is not None:
            with self.crawl.transaction():
                self.crawl.frontier.add([Candidate(url, 0.0)])
        return url is not None

    def next_request(self) -> Request | None:
        crawl = self.crawl
        if len(crawl.fetches) >= self._max_fetches or crawl.failure:
            return None
        now, lease = time.time(), None
        with crawl.transaction():  # a request is counted before it is sent
            if not crawl.may_lease():
                return None
            crawl.pacer.revive(now)
            strict = self._max_fetches == 1
            floor = -math.inf if strict else crawl.priority_floor.at(now, idle=not crawl.fetches)
            lease = crawl.frontier.lease(now, floor=floor, strict=strict)
            if lease is None:
                self._wake_at(crawl.frontier.next_ready(now), now)
                if floor > -math.inf:  # the hosts that it waits for may turn out slow
                    self._wake_at(now + RECHECK_SECONDS, now)
            else:
                crawl.pacer.leased(lease, now)
        if lease is None or crawl.failure:
            return None
        crawl.fetches.add(fetch := Fetch(lease))
        return self._request_for(fetch)

    def has_pending_requests(self) -> bool:
        """The engine asks only when nothing is under way, so any open lease has been lost."""
        crawl, frontier = self.crawl, self.crawl.frontier
        if crawl.fetches:
            for fetch in list(crawl.fetches):
                crawl.abandon(fetch, "lost in a middleware or pipeline")
            self._wake()
            return True
        now, pending = time.time(), False
        if not crawl.failure:
            with crawl.transaction():
                if crawl.may_lease() and frontier.remaining():
                    ready = frontier.next_ready(now)
                    pending = ready is not None and ready - now <= self.crawl.settings.max_wait
                    # A wait may have ended since the last lease was asked for.
                    pending |= self._timer is not None and self._timer_due <= now
                    self._wake_at(ready, now)
        return pending

    def _idle(self) -> None:
        crawl = self.crawl
        if crawl.failure:
            return
        with crawl.transaction():
            crawl.on_idle()
        if not crawl.tasks:
            crawl.before_end()
        if crawl.tasks:
            raise DontCloseSpider

    def _item_lost(self, item: Any) -> None:
        if isinstance(item, FetchResult):
            self.crawl.abandon(item.fetch, "dropped or broken by a pipeline")

    def _response_lost(self, response: Any) -> None:
        if fetch := fetch_of(response.request):  # a failed download has its request too
            self.crawl.abandon(fetch, "error in the spider")

    def _wake(self) -> None:
        """The engine polls every five seconds, unless it is handed a request."""
        if self.crawler.engine.running:
            self.crawler.engine.crawl(self._wake_request)

    def _wake_at(self, due: float | None, now: float) -> None:
        if due is None or due - now > self.crawl.settings.max_wait:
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
