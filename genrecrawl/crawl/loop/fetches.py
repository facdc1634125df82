"""The fetches under way, each from its lease until its visit is stored."""

import time

from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.supervisor import logger
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate


class Fetches:
    def __init__(self, job: Job) -> None:
        self._job, self._parts = job, job.parts
        self.open: set[Fetch] = set()

    def store(self, result: FetchResult) -> None:
        """One transaction holds the visit, its links and the end of its lease."""
        fetch, visit, parts = result.fetch, result.visit, self._parts
        if not parts.supervisor.failure:  # or its lease stays open, and is queued on resuming
            _note_origin(visit, fetch.lease)
            with parts.supervisor.transaction():
                if visit.outcome is not Outcome.PAGE and parts.pacer.stop_at_wall(visit):
                    fetch.retry_at = None
                self._job.store(result)
            parts.stats.count_fetch(result)
            if visit.detail:
                logger.info("%s %s: %s", visit.outcome, visit.url, visit.detail)
        self.open.discard(fetch)

    def requeue(self, fetch: Fetch, retry_at: float | None = None) -> None:
        with self._parts.supervisor.transaction():
            self._parts.frontier.release(fetch.lease, sent=fetch.sent, retry_at=retry_at)
        self.open.discard(fetch)

    def abandon(self, fetch: Fetch, cause: str) -> None:
        """End a fetch whose answer was lost, so that the crawl cannot hang on it."""
        if fetch not in self.open:
            return
        parts = self._parts
        visit = Visit(fetch.lease.url, Outcome.FAILED, time.time(), detail=cause)
        _note_origin(visit, fetch.lease)
        parts.frontier.reload()  # the error may have rolled back a transaction
        with parts.supervisor.transaction():
            parts.frontier.settle(fetch.lease, sent=fetch.sent)
            self._job.store_lost(visit)
        parts.stats.count_drop(visit.outcome, cause)
        self.open.discard(fetch)


def _note_origin(visit: Visit, lease: Candidate) -> None:
    visit.source, visit.found_on, visit.depth = lease.source, lease.found_on, lease.depth
