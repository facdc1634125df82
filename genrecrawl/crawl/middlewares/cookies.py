"""Cookies, in a jar for each site. Scrapy's middleware would download the public suffix list."""

from http.cookiejar import DefaultCookiePolicy

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.datatypes import LocalCache

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.items import fetch_of
from genrecrawl.text.urls import site_of

_MAX_SITES = 10_000
_MAX_COOKIES = 180  # a site, as in browsers
# A cookie that names no domain goes back to its own host alone.
_POLICY = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)


class CookiesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._jars: LocalCache[str, CookieJar] = LocalCache(_MAX_SITES)

    def process_request(self, request: Request) -> None:
        if self._jars and (jar := self._jars.get(site_of(request.url))) is not None:
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" not in response.headers:
            return response
        site = site_of(request.url)
        jar = self._jars.get(site)
        if jar is None or len(jar) > _MAX_COOKIES:
            jar = self._jars[site] = CookieJar(_POLICY)
        before = _contents(jar)
        jar.extract_cookies(response, request)
        if fetch := fetch_of(request):
            # Another request may have brought the same cookie since this one was sent.
            jar.add_cookie_header(again := Request(request.url))
            lacked = again.headers.get(b"Cookie") != request.headers.get(b"Cookie")
            fetch.cookie_set = lacked or _contents(jar) != before
        return response


def _contents(jar: CookieJar) -> set[tuple[str | None, ...]]:
    return {(cookie.domain, cookie.path, cookie.name, cookie.value) for cookie in jar}
