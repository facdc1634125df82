"""Counts of what a crawl keeps and drops, under `genrecrawl/` in Scrapy's stats."""

import re
from collections import defaultdict
from collections.abc import Callable

from genrecrawl.steering.fetch import FetchResult

MAX_CAUSES = 20  # of one kind; later ones count as `other`


class CrawlStats:
    def __init__(self, count: Callable[[str, int], None]) -> None:
        self._count = count
        self._causes: defaultdict[str, set[str]] = defaultdict(set)

    def count(self, key: str, amount: int = 1) -> None:
        if amount:
            self._count(f"genrecrawl/{key}", amount)

    def count_fetch(self, result: FetchResult) -> None:
        visit = result.visit
        if result.fetch.retry_at is not None:
            self.count("retries")
            return
        self.count(f"visits/{_slug(visit.outcome)}")
        if visit.detail:
            self.count_drop(visit.outcome, visit.detail)

    def count_drop(self, kind: str, cause: str, amount: int = 1) -> None:
        # A server may call a type anything, so its name is no part of a key.
        kind, cause = _slug(kind), _slug(re.sub("(?<=unsupported type).*", "", cause))
        if len(known := self._causes[kind]) < MAX_CAUSES:
            known.add(cause)
        self.count(f"dropped/{kind}/{cause if cause in known else 'other'}", amount)


def _slug(words: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", words.lower()))
