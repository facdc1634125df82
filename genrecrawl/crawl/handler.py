"""Scrapy's HTTP handler, with credentials for single hosts and a pool fit for a broad crawl."""

from base64 import b64encode
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Headers, Response
from twisted.web.client import HTTPConnectionPool

from genrecrawl.crawl.credentials import (
    ANONYMOUS,
    FOR_NAMED_HOSTS,
    read_credentials,
    with_credentials,
)
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.crawl.tls import CheckedTls
from genrecrawl.limits import MAX_HEADER_LINE_BYTES
from genrecrawl.text.urls import host_of, origin_of


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        response = super().request(request)
        self._parser.MAX_LENGTH = MAX_HEADER_LINE_BYTES  # type: ignore[union-attr]
        return response


class _Factory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)


class _Pool(HTTPConnectionPool):
    # Twisted would send a request again unasked, outside the budget and the delay. Without that,
    # a connection must not be kept if the server may close it.
    retryAutomatically = False
    cachedConnectionTimeout = 4  # seconds; under Apache's five

    def _putConnection(self, key: Any, connection: Any) -> None:
        parser = connection._parser
        sides = parser.connHeaders, parser.request.headers
        tokens = b",".join(word for side in sides for word in side.getRawHeaders(b"connection", ()))
        persistent = parser.response.version[1:] >= (1, 1) or b"keep-alive" in tokens.lower()
        if persistent and b"close" not in tokens.lower():
            super()._putConnection(key, connection)
        else:
            connection.transport.loseConnection()


class PageDownloadHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.__class__, self._pool._factory = _Pool, _Factory
        # A proxy counts as one host.
        self._pool.maxPersistentPerHost = crawler.settings.getint("CONCURRENT_REQUESTS") or 100
        self._fail_on_dataloss_warned = True  # a cut body is logged and retried
        self._no_keep_alive: set[str] = set()
        self._credentials = read_credentials(crawler.settings)
        self._for_named_hosts = crawler.settings.getdict(FOR_NAMED_HOSTS)
        assert isinstance(crawler.spider, FrontierSpider)
        self._access = crawler.spider.job.parts.access
        checks = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        if checks and type(self._contextFactory) is _ScrapyClientContextFactory:
            self._check_certificates()

    async def download_request(self, request: Request) -> Response:
        """Secrets are added here and taken off again, so no middleware, cache or log sees them."""
        url, secrets = request.url, self._access.secrets
        if request.meta.get(ANONYMOUS):
            return await self._download(request)
        credentials = self._credentials.get(origin_of(url))
        handler = self._verifying if credentials else self
        if typed := self._typed_secrets(url):
            credentials = with_credentials(typed, credentials or Headers())
        address, public = secrets.reveal(url), request.headers
        if credentials:
            request.headers = with_credentials(public, credentials)
        request._url = address  # a copy of the request would not be the one that signals name
        try:
            response = await handler._download(request)
        finally:
            request._url, request.headers = url, public
        if not secrets.has_tokens(url):
            return response
        headers = {k: [secrets.conceal(url, v) for v in vs] for k, vs in response.headers.items()}
        return response.replace(url=url, headers=headers)

    def _typed_secrets(self, url: str) -> Headers | None:
        """A login from one of the user's URLs, and the secrets among the default headers."""
        logins = self._access.secrets.logins
        if not ((logins or self._for_named_hosts) and self._access.is_named(url)):
            return None
        headers = Headers(self._for_named_hosts)
        # What may go over plain HTTP may also go over HTTPS, but not the other way round.
        if login := logins.get(origin_of(url)) or logins.get(f"http://{host_of(url)}"):
            headers["Authorization"] = b"Basic " + b64encode(login)
        return headers

    def _check_certificates(self) -> None:
        tls: Any = CheckedTls.from_crawler(self._crawler)
        self._contextFactory = tls

    @cached_property
    def _verifying(self) -> "PageDownloadHandler":
        """Checks certificates whatever the settings say, and shares no connection."""
        handler = PageDownloadHandler(self._crawler)
        handler._check_certificates()
        return handler

    async def close(self) -> None:
        if "_verifying" in vars(self):
            await self._verifying.close()
        await super().close()

    async def _download(self, request: Request) -> Response:
        if host_of(request.url) in self._no_keep_alive:
            request.headers[b"Connection"] = b"close"
        try:
            return await super().download_request(request)
        except DownloadFailedError:
            self._no_keep_alive.add(host_of(request.url))
            raise
