"""Scrapy's HTTP handler, with a connection pool fit for a broad and counted crawl."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response
from twisted.web.client import HTTPConnectionPool

from genrecrawl.core.urls import host_of


class _Pool(HTTPConnectionPool):
    # Twisted would send a request again unasked, outside the budget and the delay. Without that,
    # a connection must not be kept if the server may close it.
    retryAutomatically = False
    cachedConnectionTimeout = 4  # seconds; under Apache's five

    def _putConnection(self, key: Any, connection: Any) -> None:
        parser = connection._parser
        sides = parser.connHeaders, parser.request.headers
        said = b",".join(word for side in sides for word in side.getRawHeaders(b"connection", ()))
        lasts = parser.response.version[1:] >= (1, 1) or b"keep-alive" in said.lower()
        if lasts and b"close" not in said.lower():
            super()._putConnection(key, connection)
        else:
            connection.transport.loseConnection()


class PageDownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.__class__ = _Pool
        # A proxy counts as one host.
        self._pool.maxPersistentPerHost = crawler.settings.getint("CONCURRENT_REQUESTS") or 100
        self._fail_on_dataloss_warned = True  # a cut body is logged and retried
        self._hangs_up: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        if host_of(request.url) in self._hangs_up:
            request.headers[b"Connection"] = b"close"
        try:
            return await super().download_request(request)
        except DownloadFailedError:
            self._hangs_up.add(host_of(request.url))
            raise
