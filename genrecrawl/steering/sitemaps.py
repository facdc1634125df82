"""Sitemaps and feeds as a source of links. Each file costs a request."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime

from genrecrawl.page.record import Entry, Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import Candidate, Frontier, Hop
from genrecrawl.text.urls import normalise, origin_of
from genrecrawl.want.topic import Topic

PRIORITY = 0.99  # right after the seeds
SPARE_PRIORITY = 0.01  # one result may be chance, so better links go first
MAX_FILES = 20  # from one robots.txt or one index
MAX_FEEDS = 3  # of one site
RESULTS_TO_GUESS = 3  # before /sitemap.xml is tried where robots.txt names none

_DAY = 86_400


def candidates(
    addresses: Iterable[str], found_on: str, priority: float = PRIORITY, depth: int = 0
) -> list[Candidate]:
    urls = [url for address in addresses if (url := normalise(address, found_on))][:MAX_FILES]
    # With a hop, a URL keeps its priority whatever the policy learns.
    return [
        Candidate(url, priority, Source.SITEMAP, found_on, depth, hop=Hop(0, url)) for url in urls
    ]


def newest_first(entries: Mapping[str, Entry]) -> list[str]:
    return sorted(entries, key=lambda url: -(entries[url].modified or 0))


def in_date_range(entries: Mapping[str, Entry], topic: Topic) -> dict[str, Entry]:
    """Those that may have been published in the topic's range, give or take a time zone."""
    since = _seconds(topic.since) - _DAY if topic.since else -math.inf
    until = _seconds(topic.until) + 2 * _DAY if topic.until else math.inf
    return {
        url: entry
        for url, entry in entries.items()
        if since <= (entry.published or entry.modified or since) and (entry.published or 0) < until
    }


def _seconds(day: str) -> float:
    return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()


class SitemapFinder:
    """`yes` reads every site's sitemaps; `auto` those and the feeds of sites that gave results.

    `named_by` gives the sitemaps that an origin's robots.txt names.
    """

    def __init__(
        self,
        frontier: Frontier,
        topic: Topic,
        mode: str,
        named_by: Callable[[str], Sequence[str]],
        budget: int,
    ) -> None:
        self._frontier, self._topic, self._mode = frontier, topic, mode
        self._named_by, self._budget = named_by, budget
        self._results: Counter[str] = Counter()
        self._feeds: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._sites: set[str] = set()

    def on_site(self, origin: str) -> bool:
        """Its robots.txt is known. True if that queued anything."""
        if self._mode != "yes" or origin in self._sites:
            return False
        self._sites.add(origin)
        named = self._named_by(origin) or ["/sitemap.xml"]
        self._frontier.add(candidates(named, f"{origin}/robots.txt"))
        return True

    def on_result(self, page: Page, depth: int) -> None:
        if self._mode == "no":
            return
        origin = origin_of(page.url)
        self._results[origin] += 1
        results, feeds = self._results[origin], self._feeds[origin]
        if results > RESULTS_TO_GUESS:
            return
        priority = PRIORITY if results > 1 else SPARE_PRIORITY
        named = self._named_by(origin) or ["/sitemap.xml"] * (results == RESULTS_TO_GUESS)
        feeds |= dict.fromkeys(page.feeds)
        self._frontier.add(
            candidates(named[: self._max_files()], f"{origin}/robots.txt", priority, depth)
            + candidates(list(feeds)[:MAX_FEEDS], page.url, priority, depth)
        )

    def on_listing(self, result: FetchResult) -> dict[str, Entry]:
        """Queue an index's files. Gives the pages that the topic's dates do not rule out."""
        lease = result.fetch.lease
        files = newest_first(in_date_range(result.listed_sitemaps, self._topic))
        count = MAX_FILES if lease.source is Source.SEED else self._max_files()
        self._frontier.add(candidates(files[:count], lease.url, depth=lease.depth))
        return in_date_range(result.listed_pages, self._topic)

    def _max_files(self) -> int:
        """Sitemaps that nobody asked for must not use up a small budget."""
        left = max(0, self._budget - self._frontier.spent())
        return MAX_FILES if self._mode == "yes" else 3 + left // 20
