"""`workers=N`: other processes parse pages, and work out all that needs no topic or frontier."""

import asyncio
import time
from collections.abc import Mapping
from typing import NamedTuple

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.errors import UserError
from genrecrawl.judge.adaptive.excerpt import read_page
from genrecrawl.page.fingerprints import fingerprint
from genrecrawl.page.kinds.model import shipped_model
from genrecrawl.page.record import Page
from genrecrawl.page.responses import read_response
from genrecrawl.page.twins import twin_mark
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.process_pool import ProcessPool

MAX_WORKERS = 16  # the crawl's own process cannot keep even this many busy


class Needs(NamedTuple):
    """What else the crawl will ask of a page. If it asks for more, it parses the page again."""

    excerpt: bool
    links: bool
    routes: bool


def worker_count(arguments: Arguments) -> int:
    if (workers := arguments.count("workers") or 1) > MAX_WORKERS:
        raise UserError(f"workers={workers} is too many. Give {MAX_WORKERS} or fewer.")
    return workers


class PageReaders:
    def __init__(self, workers: int) -> None:
        self._pool = ProcessPool(workers, shipped_model)

    async def read(
        self,
        url: str,
        address: str,
        status: int,
        headers: Mapping[str, str],
        body: bytes,
        needs: Needs,
    ) -> tuple[Visit, Page | None]:
        """As `read_response`. Raises BrokenExecutor once a worker has died."""
        future = self._pool.submit(read_ahead, url, address, status, headers, body, needs)
        visit, page = await asyncio.wrap_future(future)
        if visit.outcome is Outcome.PAGE:
            visit.body = body
        return visit, page

    def close(self) -> None:
        self._pool.close()


def read_ahead(
    url: str, address: str, status: int, headers: Mapping[str, str], body: bytes, needs: Needs
) -> tuple[Visit, Page | None]:
    visit, page = read_response(url, status, headers, body, time.time(), address=address)
    if page and visit.outcome is Outcome.PAGE:
        # Each of these stays on the page, and so goes back with it.
        _ = fingerprint(page), twin_mark(page), page.noindex, page.link_text
        _ = page.links if needs.links else page.hrefs
        _ = needs.routes and page.routes
        _ = needs.excerpt and read_page(page)
        visit.body = b""  # the crawl still has it
    return visit, page
