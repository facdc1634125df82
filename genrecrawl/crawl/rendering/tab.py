"""One page in the browser: it gets the document that was already fetched, and runs its scripts."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import Error, Page, Route
from scrapy import Request
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from genrecrawl.crawl.items import header
from genrecrawl.crawl.rendering.browser import run_in_loop
from genrecrawl.crawl.rendering.resources import Resources
from genrecrawl.page.charsets import to_utf8

HTML = "text/html; charset=utf-8"
MAX_RESOURCES = 60
QUIET_SECONDS = 0.4
EMPTY_PAGE_SECONDS = 2.0  # how long a page that has shown nothing yet is given
MAX_WAITING_SECONDS = 5.0  # for a page that never stops changing
_LITTLE_TEXT = 200
_SIZES = "[document.body?.innerText.length ?? 0, document.links.length]"


class Tab:
    def __init__(self, document: Response, resources: Resources) -> None:
        self.redirect_url: str | None = None  # by a script
        self._document = document
        self._resources = resources
        self._page: Page | None = None
        self._served = False
        self._requested = 0
        self._loading = 0
        self._crawl_loop = asyncio.get_running_loop()

    async def render(self, browser: ScrapyPlaywrightDownloadHandler, route: str) -> str:
        """The markup once it has settled. The load event may never come, so it is not awaited."""
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
            "playwright_page_init_callback": self._attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_include_page": True,
        }
        await browser._download_request(Request(self._document.url + route, meta=meta))
        assert self._page is not None
        await self._wait_until_stable(self._page)
        return "" if self.redirect_url else await self._page.content()

    async def close(self) -> None:
        if self._page:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._page.close(), MAX_WAITING_SECONDS)

    async def _attach(self, page: Page, _: Request) -> None:
        self._page, self._served = page, False
        page.on("popup", lambda popup: popup.close())
        await page.route("**", self._route)

    async def _route(self, route: Route) -> None:
        self._loading += 1
        try:
            with suppress(Error):  # the page may be gone by now
                if route.request.is_navigation_request():
                    await self._navigate(route)
                else:
                    await self._load(route)
        finally:
            self._loading -= 1

    async def _navigate(self, route: Route) -> None:
        """The crawl follows frames and redirects itself. Status 204 makes the browser stay."""
        request = route.request
        if not self._served:
            self._served = True
            body, _ = to_utf8(self._document.body, header(self._document.headers, "Content-Type"))
            await route.fulfill(body=body, content_type=HTML)
            return
        elsewhere = request.method == "GET" and request.url != self._document.url
        if elsewhere and request.frame.parent_frame is None:
            self.redirect_url = request.url
        await route.fulfill(status=204)

    async def _load(self, route: Route) -> None:
        request, page_url, loading = route.request, self._document.url, None
        if request.resource_type in ("script", "xhr", "fetch") and self._requested < MAX_RESOURCES:
            self._requested += 1
            if request.resource_type == "script":
                loading = self._resources.script(request.url, page_url)
            elif request.method in ("GET", "POST"):  # data is often read by POST
                sent = request.method, request.headers, request.post_data_buffer
                loading = self._resources.fetch(request.url, page_url, *sent)
        response = await run_in_loop(loading, self._crawl_loop) if loading else None
        if response is None:
            await route.abort()
            return
        content_type = header(response.headers, "Content-Type")
        await route.fulfill(status=response.status, body=response.body, content_type=content_type)

    async def _wait_until_stable(self, page: Page) -> None:
        """Wait until nothing is loading, and text and links have stopped changing."""
        last, quiet_since = None, time.monotonic()
        waited, step = 0.0, QUIET_SECONDS / 4
        while waited < MAX_WAITING_SECONDS and not self.redirect_url:
            await asyncio.sleep(step)
            sizes = await page.evaluate(_SIZES)
            waited += step / 8 if self._loading else step  # a polite load takes its time
            if self._loading or sizes != last:
                last, quiet_since = sizes, time.monotonic()
            needed = (
                EMPTY_PAGE_SECONDS if sizes[0] < _LITTLE_TEXT and not sizes[1] else QUIET_SECONDS
            )
            if time.monotonic() - quiet_since >= needed:
                break
