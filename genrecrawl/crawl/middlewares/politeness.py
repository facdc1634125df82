"""Tells the pacer how each request went."""

import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.failures import describe
from genrecrawl.crawl.items import Postponed, fetch_of, header
from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.page.visit import Outcome
from genrecrawl.steering.pacing import retry_after
from genrecrawl.text.urls import host_of


class PolitenessMiddleware(Component):
    def __init__(self, crawler: Crawler, crawl: CrawlState) -> None:
        super().__init__(crawler, crawl)
        self._retry_codes = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}

    def process_response(self, request: Request, response: Response) -> Response:
        if fetch := fetch_of(request):
            pacer, now, status = self.crawl.pacer, time.time(), response.status
            cause, wait = f"HTTP {status}", retry_after_of(response)
            with self.crawl.transaction():
                if status in self._retry_codes or (status == 403 and wait is not None):
                    fetch.retry_at = pacer.failed(fetch.lease, now, cause, status, wait)
                elif status in (401, 403, 451):
                    pacer.refused(fetch.lease, now, cause)
                else:
                    pacer.answered(fetch.lease, now)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        fetch = fetch_of(request)
        if fetch is None or isinstance(exception, Postponed):
            return
        pacer, now, (outcome, cause) = self.crawl.pacer, time.time(), describe(exception)
        with self.crawl.transaction():
            if outcome is Outcome.FAILED:
                fetch.retry_at = pacer.failed(fetch.lease, now, cause, None, None)
            elif fetch.sent:
                pacer.answered(fetch.lease, now)
            else:
                pacer.unused(host_of(fetch.lease.url), now)


def retry_after_of(response: Response) -> float | None:
    value = header(response.headers, "Retry-After")
    return retry_after(value, time.time(), header(response.headers, "Date")) if value else None
