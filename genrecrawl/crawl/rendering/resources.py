"""The scripts and data that a page asks for, fetched under all the rules of the crawl."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from genrecrawl.crawl.credentials import ANONYMOUS
from genrecrawl.crawl.items import header
from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.supervisor import Supervisor, logger
from genrecrawl.crawl.middlewares.politeness import retry_after_of
from genrecrawl.crawl.middlewares.robots import RobotsMiddleware
from genrecrawl.limits import MAX_REDIRECTS, MIB
from genrecrawl.steering.pacing import SENDING_MARGIN, Pacer
from genrecrawl.text.urls import host_of, origin_of, resolve

MAX_RESOURCE_BYTES = 8 * MIB
_MAX_CACHED_SCRIPTS = 24
_SET_BY_SCRAPY = {"host", "cookie", "user-agent", "accept-encoding", "content-length"}


class Resources:
    def __init__(
        self, crawler: Crawler, access: Access, pacer: Pacer, supervisor: Supervisor
    ) -> None:
        self._crawler, self._access = crawler, access
        self._pacer, self._supervisor = pacer, supervisor
        self._scripts: LocalCache[tuple[str, str], Response] = LocalCache(_MAX_CACHED_SCRIPTS)
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_response: LocalCache[str, float] = LocalCache(10_000)

    def note_response(self, url: str) -> None:
        self._last_response[host_of(url)] = time.time()

    async def script(self, url: str, page_url: str) -> Response | None:
        """A site's pages share their scripts, so those are fetched once."""
        key = url, origin_of(page_url)
        if key not in self._scripts and (response := await self.fetch(url, page_url)):
            self._scripts[key] = response
        return self._scripts.get(key)

    async def fetch(
        self,
        url: str,
        page_url: str,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Response | None:
        """None if any hop is refused or fails."""
        kept = {
            name: value for name, value in (headers or {}).items() if name not in _SET_BY_SCRAPY
        }
        address = resolve(url, None)
        for _ in range(MAX_REDIRECTS):
            if address is None:
                break
            if not self._access.scope.allows(address, any_path=True):
                self._access.barred_script_hosts.add(host_of(address))
                break
            meta = {**self._access.meta(address), "download_maxsize": MAX_RESOURCE_BYTES}
            # One site's script must not act or read with another site's credentials.
            meta[ANONYMOUS] = origin_of(address) != origin_of(page_url)
            response = await self._send(Request(address, None, method, kept, body, meta=meta))
            location = header(response.headers, "Location") if response else None
            if not (response and location and 300 <= response.status < 400):
                return response
            address = resolve(location, address)
            method, kept, body = "GET", {}, None
        return None

    async def _send(self, request: Request) -> Response | None:
        host, pacer = host_of(request.url), self._pacer
        if robots := self._crawler.get_downloader_middleware(RobotsMiddleware):
            if await robots.load(request.url):
                self.note_response(request.url)
            if robots.refusal(request.url):
                return None
        if pacer.is_held(host, time.time()):
            return None
        if not (delay := pacer.delay(host)):
            return await self._download(request)
        async with self._locks[host]:
            while (wait := self._last_response.get(host, 0.0) + delay - time.time()) > 0:
                self._pause(host, wait + SENDING_MARGIN)  # holds back the host's pages
                await asyncio.sleep(wait)
            self._pause(host, SENDING_MARGIN)
            return await self._download(request)

    async def _download(self, request: Request) -> Response | None:
        host, response = host_of(request.url), None
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:  # noqa: BLE001 (a download may raise anything)
            logger.info("Rendering goes on without %s: %r", request.url, error)
        if response and response.status in (403, 429, 503) and (wait := retry_after_of(response)):
            self._pacer.hold(host, time.time() + wait, "Retry-After")
        self.note_response(request.url)
        self._pause(host, 0)
        return response

    def _pause(self, host: str, ahead: float) -> None:
        with self._supervisor.transaction():
            self._pacer.pause(host, time.time() + ahead)
