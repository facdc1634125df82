"""Replaces a response with its rendered HTML. The page itself is not requested again."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.items import as_text, fetch_of
from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.stats import CrawlStats
from genrecrawl.crawl.loop.supervisor import Supervisor, logger
from genrecrawl.crawl.rendering.browser import INSTALL, run_in_loop
from genrecrawl.crawl.rendering.resources import Resources
from genrecrawl.errors import UserError
from genrecrawl.limits import Unreadable
from genrecrawl.page.parsing import media_type_of, parse_page
from genrecrawl.page.walls import wall_in_headers, wall_in_page
from genrecrawl.steering.pacing import Pacer
from genrecrawl.text.urls import route_of

MAX_TABS = 4
TRIES = 3  # a browser that crashes is started again


class RenderingMiddleware(Component):
    def __init__(
        self,
        crawler: Crawler,
        access: Access,
        pacer: Pacer,
        supervisor: Supervisor,
        stats: CrawlStats,
    ) -> None:
        self._mode, self._supervisor, self._stats = access.render, supervisor, stats
        if self._mode == "never":
            raise NotConfigured
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        self._browser: Any = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._resources = Resources(crawler, access, pacer, supervisor)
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if (fetch := fetch_of(request)) is None:
            return response
        self._resources.note_response(request.url)
        route = route_of(fetch.lease.url)
        if not self._should_render(response, route):
            return response
        async with self._tabs:
            return await self._render(response, route)

    def _should_render(self, response: Response, route: str) -> bool:
        headers = as_text(response.headers)
        content_type = headers.get("content-type", "")
        try:
            if response.status != 200 or "html" not in media_type_of(response.body, content_type):
                return False
            page = parse_page(response.url, response.body, {"content-type": content_type})
        except Unreadable:
            return False
        if wall_in_headers(headers) or wall_in_page(page, response.body):
            return False  # its script would pass the check
        is_wanted = bool(route) or page.needs_scripts or self._mode == "always"
        return is_wanted and page.refresh is None

    async def _render(self, plain: Response, route: str) -> Response:
        """Falls back to the page as it was downloaded."""
        from playwright.async_api import Error

        from genrecrawl.crawl.rendering.tab import HTML, Tab

        for attempt in range(1, TRIES + 1):
            tab = Tab(plain, self._resources)
            try:
                async with asyncio.timeout(self._timeout):
                    markup = await self._in_browser(tab.render(self._browser, route))
            except TimeoutError:
                break
            except Error as error:
                logger.info("Rendering %s: %s", plain.url, error.message)
                if attempt == TRIES and "BrowserType.launch" in error.message:
                    self._supervisor.fail(UserError(f"The browser does not start. {INSTALL}"))
                await asyncio.sleep(0.2)
                continue
            finally:
                await self._in_browser(tab.close())
            self._stats.count("rendered")
            headers = plain.headers.copy()
            headers.pop(b"Content-Length", None)
            if tab.redirect_url:
                headers[b"Location"] = tab.redirect_url
                return Response(plain.url, 302, headers)
            headers[b"Content-Type"] = HTML
            return Response(plain.url, 200, headers, markup.encode(errors="replace"), plain.flags)
        logger.warning("Could not render %s; it is kept as it came.", plain.url)
        return plain

    async def _in_browser(self, work: Coroutine[Any, Any, Any]) -> Any:
        """On Windows, Playwright has an event loop of its own in another thread."""
        if not self._browser.config.use_threaded_loop:
            return await work
        from scrapy_playwright._loop import _ThreadedLoopAdapter

        return await run_in_loop(work, _ThreadedLoopAdapter._loop)

    async def _close(self) -> None:
        await self._browser.close()
