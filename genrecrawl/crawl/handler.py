"""Scrapy's HTTP handler, with credentials for single hosts and a pool fit for a broad crawl."""

from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response
from service_identity import CertificateError, VerificationError
from twisted.internet import _sslverify
from twisted.web.client import HTTPConnectionPool

from genrecrawl.crawl.credentials import ANONYMOUS, read_credentials, with_credentials
from genrecrawl.limits import MAX_HEADER_LINE_BYTES
from genrecrawl.text.urls import host_of, origin_of

# Twisted rejects a wrong name by catching this. For a certificate with no host name it would log
# a traceback and, in 26.10, accept it for any host.
vars(_sslverify)["VerificationError"] = VerificationError, CertificateError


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

    async def download_request(self, request: Request) -> Response:
        credentials = self._credentials.get(origin_of(request.url))
        if not credentials or request.meta.get(ANONYMOUS):
            return await self._download(request)
        # Added here and taken off again, so that no middleware, cache or log sees them.
        public, request.headers = request.headers, with_credentials(request.headers, credentials)
        try:
            return await self._verifying._download(request)
        finally:
            request.headers = public

    @cached_property
    def _verifying(self) -> "PageDownloadHandler":
        """Checks certificates whatever the settings say, and shares no connection."""
        handler = PageDownloadHandler(self._crawler)
        tls: Any = _ScrapyClientContextFactory.from_crawler(self._crawler)
        tls._verify_certificates = True
        handler._contextFactory = tls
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
