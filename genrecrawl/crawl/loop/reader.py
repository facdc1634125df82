"""Reads each response, as a page or as a sitemap: here, in a thread, or in worker processes."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial

from genrecrawl.crawl.loop.batching import ResponseBatcher
from genrecrawl.errors import UserError
from genrecrawl.limits import Unreadable
from genrecrawl.page.record import Page
from genrecrawl.page.sitemaps import is_sitemap, read_sitemap
from genrecrawl.page.visit import Drop, Outcome, Response, Source, Visit
from genrecrawl.reading import NeedsReading, read
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.terminal import warn

MAX_WORKERS = 16  # the crawl's own process cannot keep even this many busy
_MARKUP = re.compile(rb"[\s\0\xef\xbb\xbf\xff\xfe]{0,4096}<")


class Reader:
    def __init__(self, workers: int) -> None:
        if workers > MAX_WORKERS:
            raise UserError(f"workers={workers} is too many. Give {MAX_WORKERS} or fewer.")
        self.needs_reading: NeedsReading | None = None  # which pages to read in full; None for all
        self.max_depth: int | None = None
        self._batcher = ResponseBatcher()
        self._pool = None
        if workers > 1:
            from genrecrawl.process_pool import ProcessPool

            self._pool = ProcessPool(workers, _import_reading)

    async def read(self, fetch: Fetch, response: Response, under_way: int) -> FetchResult:
        if _is_listing(fetch.lease, response):
            return await asyncio.to_thread(_read_listing, fetch, response)
        is_leaf = self.max_depth is not None and fetch.lease.depth >= self.max_depth
        work = partial(read, response, self.needs_reading, is_leaf=is_leaf)
        found = await self._read_page(work, response.body, under_way)
        if isinstance(found, Drop):
            return FetchResult(fetch, Visit.of(response, found), target=found.address)
        return FetchResult(fetch, Visit.of(response, found), found)

    async def _read_page(
        self, work: Callable[[], Page | Drop], body: bytes, under_way: int
    ) -> Page | Drop:
        if self._pool:
            try:
                return await asyncio.wrap_future(self._pool.submit(work))
            except BrokenExecutor:
                if self._pool:
                    warn("A worker process died, perhaps for lack of memory. Going on with none.")
                    self.close()
        if b"%PDF-" in body[:1024]:  # it may take seconds, during which other hosts go on
            return await asyncio.to_thread(work)
        await self._batcher.wait(under_way)
        return work()

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()


def _import_reading() -> None:
    """A worker that calls this has imported this module, and so all that reading needs."""


def _is_listing(lease: Candidate, response: Response) -> bool:
    if response.status != 200:
        return False
    if lease.source is Source.SITEMAP:  # it may be plain text, or have led to a page
        return is_sitemap(response.body) or not _MARKUP.match(response.body)
    return lease.source is Source.SEED and (
        is_sitemap(response.body) or response.url.endswith("/llms.txt")
    )


def _read_listing(fetch: Fetch, response: Response) -> FetchResult:
    visit = Visit(response.url, Outcome.SITEMAP, response.fetched_at, 200)
    try:
        pages, sitemaps = read_sitemap(response.body, response.address or response.url)
    except Unreadable as cause:
        visit.outcome, visit.detail = Outcome.UNREADABLE, str(cause)
        return FetchResult(fetch, visit)
    if (parent := fetch.lease.found_on) and not parent.endswith("/robots.txt"):
        sitemaps = {}  # the protocol allows no index within an index
    return FetchResult(fetch, visit, listed_pages=pages, listed_sitemaps=sitemaps)
