"""The base of all spiders: it turns leases into Requests, and has each answer read and stored."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Mapping
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure

from genrecrawl.crawl.failures import describe
from genrecrawl.crawl.items import CUT, FETCH, Postponed, as_text
from genrecrawl.crawl.loop.fetches import Fetches
from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.opening import ARGUMENT_NAMES
from genrecrawl.crawl.loop.scout import Goal
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.supervisor import logger
from genrecrawl.errors import UserError
from genrecrawl.page import visit
from genrecrawl.page.record import Page
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.text.urls import route_of, without_route

MOST_TRACEBACKS = 3  # of `own_fields`


class FrontierSpider(Spider):
    job: Job  # both are set by the Lifecycle extension, once the settings are final
    fetches: Fetches
    failure: UserError | None = None  # why the crawl ended, for the program that ran it

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        super().__init__(name)
        self.arguments = arguments
        self._hook_errors = 0

    def argument_names(self) -> tuple[str, ...]:
        raise NotImplementedError

    def open_job(self, setup: Setup) -> Job:
        raise NotImplementedError

    def own_fields(self, response: HtmlResponse) -> Mapping[str, Any] | None:
        """Override this to add fields to a page's row. They are stored in the run, as JSON."""
        return None

    async def start(self) -> AsyncIterator[Any]:
        """The scheduler makes every Request."""
        self.job.start()
        return
        yield

    def request_for(self, fetch: Fetch) -> Request:
        lease = fetch.lease
        return Request(
            without_route(lease.hop.address if lease.hop else lease.url),
            headers=self.job.headers(lease),
            callback=self.parse,
            errback=self.failed,
            meta={FETCH: fetch, **self.job.parts.access.meta(lease.url)},
            dont_filter=True,
        )

    async def parse(self, response: Response, **_: Any) -> None:
        fetch, parts = response.meta[FETCH], self.job.parts
        url, secrets = fetch.lease.url, parts.access.secrets
        answer = visit.Response(
            without_route(url) + route_of(url),  # a monitor numbers its hops in a fragment
            response.status,
            as_text(response.headers),
            secrets.conceal(url, response.body),
            time.time(),
            response.url,
            truncated=CUT in response.flags or "dataloss" in response.flags,
        )
        result = await parts.reader.read(fetch, answer, len(self.fetches.open))
        if result.visit.location:
            secrets.pass_on(url, result.visit.location)
        if result.page and type(self).own_fields is not FrontierSpider.own_fields:
            result.page = self._with_own_fields(result.page, response.replace(body=answer.body))
        if result.page:
            self.job.score(result)
            await asyncio.sleep(0)  # the rest of its batch is scored before any is stored
        self.fetches.store(result)

    def failed(self, failure: Failure) -> None:
        fetch: Fetch = failure.request.meta[FETCH]  # type: ignore[attr-defined]
        if isinstance(failure.value, Postponed):
            self.fetches.requeue(fetch)
            return
        assert failure.value is not None
        outcome, cause = describe(failure.value)
        failed = visit.Visit(fetch.lease.url, outcome, time.time(), detail=cause)
        self.fetches.store(FetchResult(fetch, failed))

    def _with_own_fields(self, page: Page, response: Response) -> Page:
        if "html" not in page.media_type:
            return page
        try:
            own = dict(self.own_fields(response.replace(cls=HtmlResponse)) or {})
            own = json.loads(json.dumps(own, default=str))
        except Exception:  # noqa: BLE001 (the user's mistake must not cost the page)
            self.job.parts.stats.count("own_fields_errors")
            self._hook_errors += 1
            if self._hook_errors <= MOST_TRACEBACKS:
                logger.exception("own_fields failed on %s, which is kept without them", page.url)
            return page
        return page.replace(fields={**page.fields, "own": own}) if own else page


class FocusedSpider(FrontierSpider):
    """A spider that builds a collection. A new one needs only a name and a `Goal`."""

    goal: ClassVar[type[Goal]]

    def argument_names(self) -> tuple[str, ...]:
        return *ARGUMENT_NAMES, *self.goal.argument_names

    def open_job(self, setup: Setup) -> Job:
        return FocusedCrawl(setup, self.goal)
