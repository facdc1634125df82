"""Fetching robots.txt as RFC 9309 says, without holding up other hosts."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.failures import BAD_CERTIFICATE, NO_TUNNEL, UNKNOWN_HOST, describe
from genrecrawl.crawl.items import Postponed, Refused, as_text, fetch_of, header
from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.supervisor import Supervisor
from genrecrawl.crawl.middlewares.guards import SAME_MACHINE
from genrecrawl.crawl.middlewares.politeness import retry_after_of
from genrecrawl.crawl.middlewares.tdmrep import TdmrepFetcher
from genrecrawl.page import visit
from genrecrawl.page.responses import open_response
from genrecrawl.page.robots import MAX_ROBOTS_BYTES, Robots
from genrecrawl.page.site_rights import ROBOTS_PATH
from genrecrawl.page.visit import Outcome
from genrecrawl.page.walls import BOT_CHECK
from genrecrawl.steering.pacing import BLOCKED_FOR, GIVEN_UP_FOR, Pacer
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import host_of, hostname_of, resolve

LIFETIME = 86400.0
MAX_REDIRECTS = 5
MAX_TRIES = 5
TIMEOUT_SECONDS = 15.0
RETRY_SECONDS = 15.0  # after the first failure
_MAX_SITES = 20_000


@dataclass
class _Site:
    robots: Robots | None = None
    expires: float = 0.0
    refusal: str | None = None
    failures: int = 0
    first_failure: float = 0.0
    fetching: asyncio.Future[None] | None = None


class _Unreachable(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class RobotsMiddleware(Component):
    def __init__(
        self,
        crawler: Crawler,
        job: Job,
        run: Run,
        shared: SharedCrawlState,
        access: Access,
        pacer: Pacer,
        supervisor: Supervisor,
    ) -> None:
        self._crawler, self._job, self._files, self._shared = crawler, job, SiteFiles(run), shared
        self._access, self._pacer, self._supervisor = access, pacer, supervisor
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._agent = settings.get("ROBOTSTXT_USER_AGENT") or settings.get("USER_AGENT") or ""
        self._timeout = min(TIMEOUT_SECONDS, settings.getfloat("DOWNLOAD_TIMEOUT"))
        self._sites: LocalCache[str, _Site] = LocalCache(_MAX_SITES)
        at_once = settings.getint("CONCURRENT_REQUESTS") or _MAX_SITES
        self._tdmrep = TdmrepFetcher(job, self._agent, self._try_request, at_once)
        supervisor.last_steps.insert(0, self._tdmrep.fetch_all)

    async def process_request(self, request: Request) -> None:
        if fetch_of(request) is None:
            return
        url = request.url
        has_asked = await self.load(url) or await self._tdmrep.fetch_if_due(_origin(url))
        if has_asked and self._must_wait(url):
            raise Postponed
        if cause := self.refusal(url):
            raise Refused(cause)

    def _must_wait(self, url: str) -> bool:
        """Fetching either file restarts the host's delay, and may have failed."""
        now, host, site = time.time(), host_of(url), self._sites.get(_origin(url)) or _Site()
        return now >= site.expires or self._pacer.is_held(host, now) or self._pacer.delay(host) > 0

    async def load(self, url: str) -> bool:
        """Fetch the rules for this URL's site, unless they are known. True if it sent a request."""
        origin = _origin(url)
        site = self._sites.get(origin)
        if site is None:
            site = self._sites[origin] = _Site()
        if time.time() < site.expires:
            return False
        if (shared := self._shared.recall(f"{origin}/robots.txt")) is not None:
            self._set_rules(origin, site, shared)
            return False
        if site.fetching is None or site.fetching.done():
            site.fetching = asyncio.ensure_future(self._refresh(origin, site))
        await asyncio.shield(site.fetching)
        return True

    def refusal(self, url: str) -> str | None:
        site = self._sites.get(_origin(url)) or _Site()
        if site.refusal or (site.robots and site.robots.allows(url)):
            return site.refusal
        return "robots.txt"

    async def _refresh(self, origin: str, site: _Site) -> None:
        host = host_of(origin)
        try:
            body = await self._download(f"{origin}/robots.txt")
            self._set_rules(origin, site, body)
            self._shared.share(f"{origin}/robots.txt", body[: MAX_ROBOTS_BYTES + 1], LIFETIME)
        except Refused as refusal:
            site.refusal, site.expires = str(refusal), time.time() + LIFETIME
        except _Unreachable as error:
            self._back_off(origin, site, error)
        with self._supervisor.transaction():
            self._pacer.pause(host, time.time())
            if site.robots:
                self._job.on_robots(origin, site.robots)

    def _set_rules(self, origin: str, site: _Site, body: bytes) -> None:
        site.robots = Robots(body, self._agent)
        site.expires, site.failures, site.refusal = time.time() + LIFETIME, 0, None
        self._pacer.set_crawl_delay(host_of(origin), site.robots.delay)
        with self._supervisor.transaction():
            self._files.put(origin + ROBOTS_PATH, body[: MAX_ROBOTS_BYTES + 1])

    def _back_off(self, origin: str, site: _Site, error: _Unreachable) -> None:
        now, host, cause = time.time(), host_of(origin), f"robots.txt: {error}"
        site.failures += 1
        if site.failures == 1:
            site.first_failure = now
        tries = 2 if str(error) in (UNKNOWN_HOST, NO_TUNNEL, BAD_CERTIFICATE) else MAX_TRIES
        schemes = (self._sites.get(f"{scheme}://{host}") for scheme in ("http", "https"))
        if str(error) == BOT_CHECK:
            self._pacer.give_up(host, now, cause, BLOCKED_FOR)
        elif site.failures > 1 and any(
            other and other is not site and other.robots for other in schemes
        ):
            # The host answers by its other scheme, whose pages must not wait for this one.
            site.refusal, site.expires = cause, now + GIVEN_UP_FOR
        elif error.wait is not None and site.failures < tries:
            self._pacer.hold(host, now + max(error.wait, 1), f"{cause} with Retry-After")
        elif site.failures >= tries or now - site.first_failure > RETRY_SECONDS:
            self._pacer.give_up(host, now, cause)
        else:
            self._pacer.hold(host, now + 2.0 ** (site.failures - 2), cause)

    async def _download(self, url: str) -> bytes:
        """The file's body; none if it is unavailable, which allows everything."""
        first = url
        for hop in range(MAX_REDIRECTS + 1):
            try:
                response = await self._request(url, first)
            except Refused as refusal:  # rules that cannot be read allow nothing
                raise Refused(f"robots.txt: {refusal}" if hop else str(refusal)) from None
            status, wait = response.status, retry_after_of(response)
            if status >= 500 or status == 429 or (status == 403 and wait):
                headers = as_text(response.headers)
                drop = open_response(visit.Response(url, status, headers, response.body))
                assert isinstance(drop, visit.Drop)
                raise _Unreachable(drop.detail, wait)  # the status, or a bot check
            if 200 <= status < 300:
                return response.body
            location = header(response.headers, "Location")
            target = resolve(location, url) if location and status < 400 else None
            if target is None:
                break
            if host_of(target) == host_of(url):
                await asyncio.sleep(min(self._pacer.delay(host_of(url)), TIMEOUT_SECONDS))
            url = target
        return b""

    async def _try_request(self, url: str, first: str) -> Response | None:
        with suppress(Refused, _Unreachable):
            return await self._request(url, first)
        return None

    async def _request(self, url: str, first: str) -> Response:
        meta = {**self._access.meta(url), "download_timeout": self._timeout}
        meta[SAME_MACHINE] = (
            url != first and hostname_of(url) == hostname_of(first) and self._access.is_named(first)
        )
        try:
            return await self._crawler.engine.download_async(Request(url, meta=meta))
        except Exception as error:  # a download may raise anything
            outcome, cause = describe(error)
            raise (Refused if outcome is Outcome.REFUSED else _Unreachable)(cause) from error


def _origin(url: str) -> str:
    return f"{url.partition(':')[0]}://{host_of(url).rpartition('@')[2]}"
