"""One request for the tdmrep.json of each site that gave a result."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator

from scrapy.http import Response

from genrecrawl.crawl.items import header
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.middlewares.politeness import retry_after_of
from genrecrawl.page.robots import MAX_ROBOTS_BYTES, Robots
from genrecrawl.page.site_rights import ROBOTS_PATH, TDMREP_PATH
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import host_of, normalise, origin_of

MAX_REDIRECTS = 2
SHARED_FOR = 86400.0  # seconds
MAX_WAIT_FOR_WORKERS = 10.0


# Takes a URL and the first of its chain of redirects. Gives None if no answer came.
Download = Callable[[str, str], Awaitable[Response | None]]


class TdmrepFetcher:
    """Like robots.txt this is no page, so it bypasses the frontier and the budget."""

    def __init__(self, job: Job, agent: str, download: Download, at_once: int) -> None:
        self._job, self._parts = job, job.parts
        self._agent = agent
        self._download = download
        self._at_once = at_once
        self._files = SiteFiles(job.parts.run)
        self._asked: set[str] = set()

    async def fetch_if_due(self, origin: str) -> bool:
        """On the lease of a site's next page, lest the crawl be cut short before it asks."""
        is_due = origin in self._parts.access.result_origins and origin not in self._asked
        return is_due and await self._fetch_once(origin, 0.0)

    async def fetch_all(self) -> None:
        """When the crawl has run out: the sites with no next page, or with late results."""
        parts, began = self._parts, time.time()
        while parts.frontier.leased():  # by other workers, whose requests also start a delay
            if time.time() > began + MAX_WAIT_FOR_WORKERS:
                return
            await asyncio.sleep(0.1)
        idle_since = time.time()
        barred = self._files.hosts_to_leave_alone(idle_since)
        origins = {host_of(url): origin_of(url) for url in reversed(self._job.result_urls())}
        wanted = [origin for host, origin in origins.items() if host not in barred]
        queue = iter(wanted)
        await asyncio.gather(
            *(self._fetch_each(queue, idle_since) for _ in wanted[: self._at_once])
        )

    async def _fetch_each(self, origins: Iterator[str], idle_since: float) -> None:
        for origin in origins:
            await self._fetch_once(origin, idle_since)

    async def _fetch_once(self, origin: str, idle_since: float) -> bool:
        """True if it may have sent a request."""
        url, shared = origin + TDMREP_PATH, self._parts.shared
        self._asked.add(origin)
        if self._parts.supervisor.failure or self._files.get(url) is not None:
            return False
        body = shared.recall(url)
        if asks := body is None and shared.claim(url, SHARED_FOR):
            body = await self._fetch(url, idle_since)
            if body is not None:
                shared.share(url, body, SHARED_FOR)
        if body is not None:
            with self._parts.supervisor.transaction():
                self._files.put(url, body)
        return asks

    async def _fetch(self, first: str, not_before: float) -> bytes | None:
        """Empty if the site has no such file for us; None if it may be asked another time."""
        parts, url = self._parts, first
        for _ in range(MAX_REDIRECTS + 1):
            host, robots_txt = host_of(url), self._files.get(origin_of(url) + ROBOTS_PATH)
            if robots_txt is None or parts.pacer.is_held(host, time.time()):
                return None if url == first else b""
            robots = Robots(robots_txt, self._agent)
            if not (robots.allows(url) and parts.access.scope.admits(url, any_path=True)):
                break
            if (
                delay := max(parts.pacer.delay(host), robots.delay)
            ) > parts.setup.settings.max_wait:
                return None
            await asyncio.sleep(not_before + delay - time.time())
            response = await self._download(url, first)
            not_before = time.time()
            with parts.supervisor.transaction():
                if response and (wait := retry_after_of(response)):
                    parts.pacer.hold(host, not_before + wait, "tdmrep.json with Retry-After")
                parts.pacer.set_crawl_delay(host, robots.delay)
                parts.pacer.pause(host, not_before)
            if response is None or response.status == 429 or response.status >= 500:
                return None
            if response.status == 200:  # many sites answer any path with a page
                body = response.body[:MAX_ROBOTS_BYTES]
                return b"" if body.lstrip().startswith(b"<") else body
            url = normalise(header(response.headers, "Location"), url) or ""
            if not (300 <= response.status < 400 and url.partition("?")[0].endswith(".json")):
                break
        return b""
