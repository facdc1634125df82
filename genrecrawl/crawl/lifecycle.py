"""Opens a spider's crawl, shows one line of progress, and closes with a summary."""

import logging
import sqlite3
import sys
import time
from collections import deque
from contextlib import closing
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from genrecrawl.crawl.feeds import warn_of_overwrites
from genrecrawl.crawl.rendering.browser import configure_browser
from genrecrawl.crawl.settings import read_settings
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.errors import UserError
from genrecrawl.store.signals import clear_stop_request, is_asked_to_stop
from genrecrawl.terminal import ERASE_LINE, tell

logger = logging.getLogger("genrecrawl")

TERMINAL_SECONDS = 0.5
RATE_SAMPLES = 20
WATCH_SECONDS = 0.5


class ScrapyEngine:
    """The crawl's `Engine`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        total = crawler.settings.getint("CONCURRENT_REQUESTS") or sys.maxsize
        self._max_concurrency = max(1, total - max(1, total // 4))  # a slow host must leave room

    def host_pace(self, host: str) -> tuple[float, int]:
        # The downloader's slot has what DOWNLOAD_SLOTS and AutoThrottle made of the settings.
        slot = self._crawler.engine.downloader.slots.get(host)
        delay, width = (slot.delay, slot.concurrency) if slot else (self._delay, self._concurrency)
        return delay, min(width, self._max_concurrency)

    async def emit(self, row: dict[str, Any]) -> None:
        await self._crawler.engine.scraper.start_itemproc_async(row, response=None)

    def count(self, key: str, amount: int) -> None:
        self._crawler.stats.inc_value(key, amount)


class Lifecycle:
    """An extension, because those are built once settings are final and before any feed opens."""

    def __init__(self, crawler: Crawler) -> None:
        spider, settings = crawler.spider, crawler.settings
        assert isinstance(spider, FrontierSpider)
        self._crawler, self._spider, self._settings = crawler, spider, settings
        try:
            self._crawl = spider.crawl = spider.crawl_class(
                spider.name, spider.arguments, read_settings(settings), ScrapyEngine(crawler)
            )
            self._crawl.open()
            if self._crawl.render != "never":
                configure_browser(settings)
        except (UserError, OSError, sqlite3.DatabaseError) as error:
            spider.failure = error if isinstance(error, UserError) else UserError(str(error))
            if hasattr(spider, "crawl"):
                self._crawl.fail(spider.failure)
                self._crawl.close()
            raise spider.failure from None
        self._on_terminal = sys.stderr.isatty()
        self._samples: deque[tuple[float, int]] = deque(maxlen=RATE_SAMPLES)
        self._ticker = create_looping_call(self._show_progress)
        self._watcher = create_looping_call(self._watch_the_app)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _opened(self) -> None:
        # Scrapy would build, and then throw away, several debug records for each page.
        logging.getLogger("scrapy.core").setLevel(self._settings["LOG_LEVEL"])
        logger.info("Run: %s", self._crawl.run.path)
        warn_of_overwrites(self._settings, self._crawl)
        self._samples.append((time.monotonic(), self._crawl.frontier.spent()))
        self._crawl.scope.dropped_hosts = self._crawl.run.dropped_hosts()
        self._watcher.start(WATCH_SECONDS, now=False)
        plain = self._settings.getfloat("GENRECRAWL_PROGRESS_SECONDS")
        if plain > 0:
            self._ticker.start(TERMINAL_SECONDS if self._on_terminal else plain, now=False)

    def _watch_the_app(self) -> None:
        """Its user may drop a host, or stop the crawl as Ctrl-C would."""
        run = self._crawl.run
        self._crawl.scope.dropped_hosts = run.dropped_hosts()
        if is_asked_to_stop(run.path):
            self._watcher.stop()
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="shutdown"))

    def _show_progress(self) -> None:
        if self._crawl.failure:
            return
        text = self._crawl.progress()
        now, requests = time.monotonic(), self._crawl.frontier.spent()
        since, earlier = self._samples[0]
        self._samples.append((now, requests))
        line = f"{text}, {max(0, requests - earlier) / (now - since):.1f} requests/s"
        if self._on_terminal:
            print(f"{ERASE_LINE}{line}", end="", file=sys.stderr, flush=True)
        else:
            self._say(line)

    def _closed(self, reason: str) -> None:
        crawl = self._crawl
        for loop in self._ticker, self._watcher:
            if loop.running:
                loop.stop()
        clear_stop_request(crawl.run.path)
        with closing(crawl), crawl.catching_errors():
            if not crawl.failure:
                summary = crawl.conclude(reason)
                self._show_progress()
                self._say(summary)
        if crawl.failure:
            self._spider.failure = crawl.failure
            self._say(f"Error: {crawl.failure}")

    def _say(self, text: str) -> None:
        if self._settings.get("LOG_FILE"):
            logger.info("%s", text)
        tell(text)
