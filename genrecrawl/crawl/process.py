"""Running one crawler to its end, for the `crawl` command and for Python's `crawl`."""

import gc
import os
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler, CrawlerProcessBase
from twisted.internet.defer import Deferred

from genrecrawl.memory import collect_seldom

QUIET_SETTINGS: dict[str, Any] = {"LOG_LEVEL": "WARNING", "LOG_VERSIONS": []}
STANDALONE_SETTINGS: dict[str, Any] = {
    "BOT_NAME": "genrecrawl",
    "COMMANDS_MODULE": "genrecrawl.commands",
    "ADDONS": {"genrecrawl.crawl.addon.Addon": 0},
}


def prepare_process() -> None:
    """Call it before the heavy imports, during which the collector would find nothing."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # matrices are small, and idle threads spin
    gc.disable()
    import_module("scrapy.core.downloader")  # it inspects every module that was imported before it


def run_crawler(
    process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]
) -> None:
    """Raises what kept the crawl from starting, which Scrapy would only log."""
    crawling: Any = process.crawl(crawler, **arguments)
    failures: list[Any] = []
    if isinstance(crawling, Deferred):  # it is a task unless the project has another reactor
        crawling.addErrback(failures.append)
    crawler.signals.connect(_start_collecting, signals.spider_opened)
    process.start()
    if failures:
        raise failures[0].value
    if not isinstance(crawling, Deferred) and crawling.done() and not crawling.cancelled():
        crawling.result()


def _start_collecting() -> None:
    collect_seldom()
    gc.enable()
