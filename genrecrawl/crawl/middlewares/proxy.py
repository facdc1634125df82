"""Scrapy's proxy middleware, which would search the whole environment for every request."""

import sys
from typing import Any
from urllib.request import getproxies

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.utils.datatypes import LocalCache

from genrecrawl.text.urls import origin_of

_MAX_SITES = 20_000


class ProxyMiddleware(HttpProxyMiddleware):
    def __init__(self, auth_encoding: str | None = "latin-1") -> None:
        super().__init__(auth_encoding)
        self._chosen: LocalCache[str, tuple[Any, bytes | None]] = LocalCache(_MAX_SITES)
        # Elsewhere, the system's settings may exempt hosts too.
        self._has_exceptions = "no" in getproxies() or sys.platform != "linux"

    def process_request(self, request: Request, spider: Any = None) -> None:
        if "proxy" in request.meta:
            super().process_request(request)
        elif self.proxies:
            origin = origin_of(request.url)
            key = origin if self._has_exceptions else origin.partition(":")[0]
            if key not in self._chosen:
                super().process_request(probe := Request(f"{origin}/"))
                self._chosen[key] = (
                    probe.meta.get("proxy"),
                    probe.headers.get(b"Proxy-Authorization"),
                )
            request.meta["proxy"], credentials = self._chosen[key]
            if credentials:
                request.headers[b"Proxy-Authorization"] = credentials
