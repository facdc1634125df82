"""Tells the pacer how each request went."""

import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.failures import BAD_CERTIFICATE, describe
from genrecrawl.crawl.items import Postponed, fetch_of, header
from genrecrawl.crawl.loop.access import Access
from genrecrawl.crawl.loop.supervisor import Supervisor
from genrecrawl.page.visit import Outcome
from genrecrawl.steering.pacing import Pacer, retry_after
from genrecrawl.text.urls import host_of


class PolitenessMiddleware(Component):
    def __init__(
        self, crawler: Crawler, pacer: Pacer, supervisor: Supervisor, access: Access
    ) -> None:
        self._pacer, self._supervisor, self._untrusted = pacer, supervisor, access.untrusted_hosts
        self._retry_codes = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}

    def process_response(self, request: Request, response: Response) -> Response:
        if fetch := fetch_of(request):
            pacer, now, status = self._pacer, time.time(), response.status
            cause, wait = f"HTTP {status}", retry_after_of(response)
            with self._supervisor.transaction(write=False):  # most answers change no pace
                if status in self._retry_codes or (status == 403 and wait is not None):
                    fetch.retry_at = pacer.failed(fetch.lease, now, cause, status, wait)
                elif status in (401, 403, 451):
                    pacer.refused(fetch.lease, now, cause)
                else:
                    pacer.answered(fetch.lease, now)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        fetch = fetch_of(request)
        pacer, now, (outcome, cause) = self._pacer, time.time(), describe(exception)
        if cause == BAD_CERTIFICATE:
            self._untrusted.add(host_of(request.url))
        if fetch is None or isinstance(exception, Postponed):
            return
        with self._supervisor.transaction():
            if outcome is Outcome.FAILED:
                fetch.retry_at = pacer.failed(fetch.lease, now, cause, None, None)
            elif fetch.sent:
                pacer.answered(fetch.lease, now)
            else:
                pacer.unused(host_of(fetch.lease.url), now)


def retry_after_of(response: Response) -> float | None:
    value = header(response.headers, "Retry-After")
    return retry_after(value, time.time(), header(response.headers, "Date")) if value else None
