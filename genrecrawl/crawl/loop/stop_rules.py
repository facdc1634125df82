"""Reasons to stop before the budget is spent. All are off unless asked for."""

import math
import time

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.terminal import counted
from genrecrawl.want.arguments import Arguments

# Scrapy's own rules would wait for items, which come only at the end.
ITEM_LIMITS = (
    "CLOSESPIDER_ITEMCOUNT",
    "CLOSESPIDER_PAGECOUNT_NO_ITEM",
    "CLOSESPIDER_TIMEOUT_NO_ITEM",
)


class StopRules:
    def __init__(self, arguments: Arguments, settings: CrawlSettings) -> None:
        items, requests, seconds = (settings.item_limits[name] or math.inf for name in ITEM_LIMITS)
        self._most_relevant = arguments.count("max_relevant") or math.inf
        self._most_new, self._dry_seconds = items, seconds
        self._dry_after = arguments.count("dry_after") or requests
        self._last_found = time.monotonic()
        self._deadline = time.monotonic() + arguments.seconds("max_time")
        self._earlier = self._fruitless = self.relevant = 0
        self.met: str | None = None

    def resume(self, relevant: int) -> None:
        self._earlier = self.relevant = relevant

    def count(self, *, requests: int = 0, relevant: int = 0) -> None:
        self.relevant += relevant
        self._fruitless += requests
        if relevant:
            self._fruitless, self._last_found = 0, time.monotonic()

    def stop(self) -> bool:
        """True from the moment that a rule is met; `met` then says which."""
        if self.met:
            return True
        now = time.monotonic()
        if self.relevant >= min(self._most_relevant, self._earlier + self._most_new):
            self.met = (
                f"it has {counted(self.relevant, 'relevant page')}, as many as were asked for"
            )
        elif self._fruitless >= self._dry_after or now >= self._last_found + self._dry_seconds:
            self.met = f"the last {counted(self._fruitless, 'request')} found nothing"
        elif now >= self._deadline:
            self.met = "its time is up"
        return self.met is not None
