"""Opens a spider's crawl, shows one line of progress, and closes with a summary."""

import logging
import sqlite3
import sys
import time
from collections import deque
from functools import partial
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from genrecrawl.crawl.credentials import read_credentials
from genrecrawl.crawl.loop.fetches import Fetches
from genrecrawl.crawl.loop.secrets import Secrets
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.supervisor import logger
from genrecrawl.crawl.rendering.browser import configure_browser
from genrecrawl.crawl.settings import read_settings
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.errors import UserError
from genrecrawl.store.signals import clear_stop_request, is_asked_to_stop
from genrecrawl.terminal import ERASE_LINE, tell
from genrecrawl.text.urls import without_secrets
from genrecrawl.want.arguments import Arguments

TERMINAL_SECONDS = 0.5
RATE_SAMPLES = 20
WATCH_SECONDS = 0.5


class Lifecycle:
    """An extension, because those are built once settings are final and before any feed opens."""

    def __init__(self, crawler: Crawler) -> None:
        spider, settings = crawler.spider, crawler.settings
        assert isinstance(spider, FrontierSpider)
        self._crawler, self._spider, self._settings = crawler, spider, settings
        try:
            setup = _setup(crawler, spider)
            with setup.cleanup:
                self._job = spider.job = spider.open_job(setup)
                self._parts, spider.fetches = self._job.parts, Fetches(self._job)
                if self._parts.access.render != "never":
                    configure_browser(settings)
                self._cleanup = setup.cleanup.pop_all()
        except (UserError, OSError, sqlite3.DatabaseError) as error:
            spider.failure = UserError(without_secrets(str(error)))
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
        logger.info("Run: %s", self._parts.run.path)
        for handler in logging.root.handlers:
            handler.addFilter(_strip_secrets)
        self._samples.append((time.monotonic(), self._parts.frontier.spent()))
        self._parts.access.scope.dropped_hosts = self._parts.run.dropped_hosts()
        self._watcher.start(WATCH_SECONDS, now=False)
        plain = self._settings.getfloat("GENRECRAWL_PROGRESS_SECONDS")
        if plain > 0:
            self._ticker.start(TERMINAL_SECONDS if self._on_terminal else plain, now=False)

    def _watch_the_app(self) -> None:
        """Its user may drop a host, or stop the crawl as Ctrl-C would."""
        run = self._parts.run
        self._parts.access.scope.dropped_hosts = run.dropped_hosts()
        if is_asked_to_stop(run.path):
            self._watcher.stop()
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="shutdown"))

    def _show_progress(self) -> None:
        if self._parts.supervisor.failure:
            return
        text = self._job.progress()
        now, requests = time.monotonic(), self._parts.frontier.spent()
        since, earlier = self._samples[0]
        self._samples.append((now, requests))
        line = f"{text}, {max(0, requests - earlier) / (now - since):.1f} requests/s"
        if self._on_terminal:
            print(f"{ERASE_LINE}{line}", end="", file=sys.stderr, flush=True)
        else:
            self._say(line)

    def _closed(self, reason: str) -> None:
        supervisor = self._parts.supervisor
        for loop in self._ticker, self._watcher:
            if loop.running:
                loop.stop()
        clear_stop_request(self._parts.run.path)
        with self._cleanup, supervisor.catching_errors():
            if not supervisor.failure:
                summary = self._job.conclude(reason)
                self._show_progress()
                self._say(summary)
        if supervisor.failure:
            self._spider.failure = UserError(without_secrets(str(supervisor.failure)))
            self._say(f"Error: {self._spider.failure}")

    def _say(self, text: str) -> None:
        if self._settings.get("LOG_FILE"):
            logger.info("%s", text)
        tell(text)


def _setup(crawler: Crawler, spider: FrontierSpider) -> Setup:
    if type(spider).parse is not FrontierSpider.parse:
        raise UserError(
            f"{type(spider).__name__} overrides parse, which the crawl needs for itself. To add "
            "to a page's row, define own_fields(self, response) instead, and return a dictionary."
        )
    settings = read_settings(crawler.settings)
    arguments = Arguments(spider.arguments, spider.argument_names())
    with_urls = map(arguments.text, ("seeds", "examples", "topic"))
    secrets = Secrets(with_urls, read_credentials(crawler.settings))
    total = crawler.settings.getint("CONCURRENT_REQUESTS") or sys.maxsize
    usual = settings.delay, crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
    widest = max(1, total - max(1, total // 4))  # a slow host must leave room
    pace = partial(_host_pace, crawler, usual, widest)
    return Setup(spider.name, arguments, settings, secrets, pace, crawler.stats.inc_value)


def _host_pace(
    crawler: Crawler, usual: tuple[float, int], widest: int, host: str
) -> tuple[float, int]:
    # The downloader's slot has what DOWNLOAD_SLOTS and AutoThrottle made of the settings.
    slot = crawler.engine.downloader.slots.get(host)
    delay, width = (slot.delay, slot.concurrency) if slot else usual
    return delay, min(width, widest)


def _strip_secrets(record: logging.LogRecord) -> bool:
    """Scrapy's own warnings may quote the address that was really requested."""
    record.msg, record.args = without_secrets(record.getMessage()), None
    return True
