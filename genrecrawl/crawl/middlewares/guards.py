"""Scope, private addresses, the budget and content types."""

import asyncio
import re
from typing import Any, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers
from scrapy.utils.defer import maybe_deferred_to_future

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.items import Refused, fetch_of, header
from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.job import Job
from genrecrawl.limits import MAX_BODY_BYTES, MAX_SITEMAP_BYTES
from genrecrawl.page.parsing import is_readable_type
from genrecrawl.page.visit import Source
from genrecrawl.steering.scope import Scope
from genrecrawl.text.addresses import is_private_address, is_private_host
from genrecrawl.text.urls import hostname_of, normalise

PRIVATE = "private address"
SAME_MACHINE = "genrecrawl_same_machine"  # meta: a named host keeps its robots.txt on another port


class ScopeMiddleware(Component):
    def __init__(self, job: Job) -> None:
        self._job = job

    def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        if fetch and (cause := self._job.refusal(fetch.lease)):
            raise Refused(cause)


class AddressMiddleware(Component):
    """Keeps a site's links and redirects out of the user's own network."""

    def __init__(self, crawler: Crawler, access: Access) -> None:
        self._access = access
        allowed = crawler.settings.getlist("GENRECRAWL_PRIVATE_HOSTS")
        self._allowed = Scope([] if "*" in allowed else allowed) if allowed else None
        self._dns_timeout = crawler.settings.getfloat("DNS_TIMEOUT") or None

    async def process_request(self, request: Request) -> None:
        url = normalise(request.url)
        if url is None:
            raise Refused("not a web address")
        hostname = hostname_of(url)
        named = self._access.is_named(url) or bool(request.meta.get(SAME_MACHINE))
        named |= self._allowed is not None and self._allowed.admits(url, any_path=True)
        if not named and is_private_host(hostname):
            raise Refused(PRIVATE)
        if request.meta.get("proxy") or hostname.startswith("["):
            return  # a proxy resolves names itself, and a look-up here would leak them
        from twisted.internet import reactor

        # Scrapy caches this answer, so the connection goes to the address that was checked.
        lookup = cast(Any, reactor).resolve(hostname)
        # Its resolver is built before add-ons and spiders have set DNS_TIMEOUT.
        async with asyncio.timeout(self._dns_timeout):
            address = await maybe_deferred_to_future(lookup)
        if not named and is_private_address(address):
            raise Refused(PRIVATE)


class BudgetMiddleware(Component):
    """Counts a request against the budget once no other middleware can refuse it."""

    def process_request(self, request: Request) -> None:
        if fetch := fetch_of(request):
            if fetch.sent:
                raise Refused("second request on one lease")
            fetch.sent = True


class ContentTypeMiddleware(Component):
    """Stops the download of an unreadable type, and lets a sitemap be larger."""

    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._headers_received, signals.headers_received)
        self._has_default_size = crawler.settings.getint("DOWNLOAD_MAXSIZE") == MAX_BODY_BYTES

    def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        may_be_sitemap = fetch and fetch.lease.source in (Source.SITEMAP, Source.SEED)
        if may_be_sitemap and self._has_default_size:
            request.meta["download_maxsize"] = MAX_SITEMAP_BYTES

    def _headers_received(self, headers: Headers, request: Request, body_length: int) -> None:
        fetch = fetch_of(request)
        if not fetch or not body_length or fetch.lease.source is Source.SITEMAP:
            return
        content_type = header(headers, "Content-Type")
        may_be_feed = fetch.lease.source is Source.SEED and re.search("xml|zip", content_type)
        if not (may_be_feed or is_readable_type(content_type)):
            raise StopDownload(fail=False)
