"""The base of all spiders: it turns leases into Requests, and each answer into one item."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from genrecrawl.crawl.batching import ResponseBatcher
from genrecrawl.crawl.failures import describe
from genrecrawl.crawl.items import FETCH, Postponed, as_text
from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.errors import UserError
from genrecrawl.page.visit import Visit
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.text.urls import without_route


class FrontierSpider(Spider):
    crawl_class: ClassVar[type[CrawlState]]
    crawl: CrawlState  # set by the Lifecycle extension, once the settings are final
    failure: UserError | None = None  # why the crawl ended, for the program that ran it

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        super().__init__(name)
        self.arguments = arguments
        self._batcher = ResponseBatcher()

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler makes every Request."""
        self.crawl.start()
        return
        yield

    def request_for(self, fetch: Fetch) -> Request:
        lease = fetch.lease
        return Request(
            without_route(lease.hop.address if lease.hop else lease.url),
            headers=self.crawl.request_headers(lease),
            callback=self.parse,
            errback=self.failed,
            meta={FETCH: fetch, **self.crawl.request_meta(lease.url)},
            dont_filter=True,
        )

    async def parse(self, response: Response, **_: Any) -> FetchResult:
        headers = as_text(response.headers)
        answer = response.meta[FETCH], response.url, response.status, headers, response.body
        if self.crawl.has_workers:
            return await self.crawl.read_in_worker(*answer)
        if b"%PDF-" in response.body[:1024]:  # it may take seconds, during which other hosts go on
            return await asyncio.to_thread(self.crawl.read, *answer)
        await self._batcher.wait(len(self.crawl.fetches))
        return self.crawl.read(*answer)

    def failed(self, failure: Failure) -> FetchResult | None:
        fetch: Fetch = failure.request.meta[FETCH]  # type: ignore[attr-defined]
        if isinstance(failure.value, Postponed):
            self.crawl.requeue(fetch)
            return None
        assert failure.value is not None
        outcome, cause = describe(failure.value)
        return FetchResult(fetch, Visit(fetch.lease.url, outcome, time.time(), detail=cause))
