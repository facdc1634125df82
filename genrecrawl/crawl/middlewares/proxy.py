"""Scrapy's proxy middleware, which would search the whole environment for every request."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.utils.datatypes import LocalCache

from genrecrawl.text.urls import origin_of

_MAX_SITES = 20_000


class ProxyMiddleware(HttpProxyMiddleware):
    def __init__(self, auth_encoding: str | None = "latin-1") -> None:
        super().__init__(auth_encoding)
        self._chosen: LocalCache[str, tuple[Any, bytes | None]] = LocalCache(_MAX_SITES)

    def process_request(self, request: Request, spider: Any = None) -> None:
        if "proxy" in request.meta:
            super().process_request(request)
        elif self.proxies:
            origin = origin_of(request.url)
            if origin not in self._chosen:
                super().process_request(probe := Request(f"{origin}/"))
                self._chosen[origin] = (
                    probe.meta.get("proxy"),
                    probe.headers.get(b"Proxy-Authorization"),
                )
            request.meta["proxy"], credentials = self._chosen[origin]
            if credentials:
                request.headers[b"Proxy-Authorization"] = credentials
