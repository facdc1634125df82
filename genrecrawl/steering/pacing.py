"""Per-host delays, backoff and retries."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from genrecrawl.page.visit import Visit
from genrecrawl.page.walls import BOT_CHECK, CONSENT_WALL
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.text.urls import host_of

TIME_OUT = "time-out"
BACKOFF_AFTER = 3  # failures in a row
GIVE_UP_AFTER = 10
MAX_BACKOFF = 8.0  # seconds, like the others below
GIVEN_UP_FOR = 300.0
BLOCKED_FOR = 3600.0
MAX_RETRY_AFTER = 7 * 86400.0
SLOW_SECONDS = 2.0
OUTAGE_RETRIES = 6
TIME_OUT_RETRY_SECONDS = 60
PAGE_RETRIES = 3  # when nothing suggests that the fault is the host's and not the page's
# A process may be killed just after it sends; the next one must still keep the delay.
SENDING_MARGIN = 0.5


@dataclass(slots=True)
class _Host:
    crawl_delay: float = 0.0
    streak: float = 0.0  # failures in a row, weighted by their status
    backoff_until: float = 0.0
    pending_since: float = math.inf  # the oldest request without an answer
    latency: float = 0.0
    # Failures by URL since the host last answered.
    outage_failures: dict[str, int] = field(default_factory=dict)
    has_answered: bool = False
    flaky: bool = False  # a retry has succeeded here


class Pacer:
    """A delay runs from an answer to the next request, so the server never sees a shorter one."""

    def __init__(
        self,
        frontier: Frontier,
        configured_pace: Callable[[str], tuple[float, int]],
        *,
        retries: int,
        timeout: float,
        max_wait: float,
    ) -> None:
        """`configured_pace` gives a host's delay and concurrency by the user's settings."""
        self._frontier = frontier
        self._configured_pace = configured_pace
        self._retries = retries
        self._time_out_retries = math.ceil(TIME_OUT_RETRY_SECONDS / (timeout or 1))
        self._max_wait = max_wait
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._given_up: list[tuple[float, str]] = []  # a heap
        self.causes: dict[str, str] = {}  # why a host was last made to wait

    def delay(self, host: str) -> float:
        return max(self._configured_pace(host)[0], self._hosts[host].crawl_delay)

    def set_crawl_delay(self, host: str, seconds: float) -> None:
        self._hosts[host].crawl_delay = seconds
        if seconds > self._max_wait:
            self.causes[host] = f"robots.txt asks for {seconds:,.0f} s between requests"

    def is_held(self, host: str, now: float) -> bool:
        return self._hosts[host].backoff_until > now

    def is_slow(self, host: str, now: float) -> bool:
        state = self._hosts.get(host)
        if state is None:
            return False
        waits = state.crawl_delay, state.latency, now - state.pending_since
        return state.backoff_until > now or max(waits) >= SLOW_SECONDS

    def leased(self, lease: Candidate, now: float) -> None:
        state = self._hosts[host := host_of(lease.url)]
        state.pending_since = min(state.pending_since, now)
        if self.delay(host):
            self.pause(host, now + SENDING_MARGIN)

    def unused(self, host: str, now: float) -> None:
        """A lease ended without a request, so its host is owed no delay."""
        self._hosts[host].pending_since = math.inf
        if (delay := self.delay(host)) and self._hosts[host].backoff_until <= now:
            self.pause(host, now - delay)

    def answered(self, lease: Candidate, now: float) -> None:
        state = self._note_response(host := host_of(lease.url), now)
        state.streak, state.has_answered = 0, True
        state.outage_failures.clear()
        state.flaky |= lease.failures > 0
        self.pause(host, now)

    def failed(
        self, lease: Candidate, now: float, cause: str, status: int | None, wait: float | None
    ) -> float | None:
        """Back off if need be. Gives the time of the next try, or None if there is none.

        A URL that may only have met an outage is kept for when the crawl is resumed.
        """
        state = self._note_response(host := host_of(lease.url), now)
        if wait is not None:
            self.hold(host, now + wait, f"{cause} with Retry-After")
        elif now >= state.backoff_until and (status == 429 or not lease.failures):
            # A retry that fails again, like a 500, says more about the page than the host.
            self._back_off(host, now, cause, {429: BACKOFF_AFTER, 500: 0.5}.get(status or 0, 1))
        self.pause(host, now)
        if status != 500 and (
            lease.url in state.outage_failures or not (lease.failures and state.has_answered)
        ):
            state.outage_failures[lease.url] = state.outage_failures.get(lease.url, 0) + 1
        outage = lease.url in state.outage_failures
        retries = OUTAGE_RETRIES if outage and cause != TIME_OUT else PAGE_RETRIES
        if state.flaky or state.streak >= BACKOFF_AFTER or wait is not None:
            retries = self._retries
        if cause == TIME_OUT:
            retries = min(retries, self._time_out_retries)
        tries = state.outage_failures[lease.url] - 1 if outage else lease.failures
        if tries < min(retries, self._retries):
            return now + _backoff(tries - 1)
        return math.inf if outage and self._retries else None

    def refused(self, lease: Candidate, now: float, cause: str) -> None:
        """A 403 or the like. On a host that has served pages, it may be one closed folder."""
        state = self._note_response(host := host_of(lease.url), now)
        self._back_off(host, now, cause, 0.5 if state.has_answered else 1)
        self.pause(host, now)

    def stop_at_wall(self, visit: Visit) -> bool:
        """Leave a host alone that sent a bot check or consent wall. True if it did."""
        cause, host = visit.detail, host_of(visit.url)
        if visit.location and self.causes.get(host_of(visit.location)) == CONSENT_WALL:
            cause = CONSENT_WALL  # the wall has a host of its own
        if cause not in (BOT_CHECK, CONSENT_WALL):
            return False
        self.give_up(host, visit.fetched_at, cause, BLOCKED_FOR)
        self.pause(host, visit.fetched_at)
        return True

    def _back_off(self, host: str, now: float, cause: str, weight: float) -> None:
        state = self._hosts[host]
        state.streak += weight
        if state.streak >= GIVE_UP_AFTER * max(weight, 1):
            self.give_up(host, now, cause)
        elif state.streak >= BACKOFF_AFTER:
            self.hold(host, now + _backoff(state.streak - BACKOFF_AFTER - 1), cause)

    def was_asked_to_wait(self, now: float) -> bool:
        return any(now < state.backoff_until < math.inf for state in self._hosts.values())

    def _note_response(self, host: str, now: float) -> _Host:
        state = self._hosts[host]
        state.latency, state.pending_since = max(0.0, now - state.pending_since), math.inf
        return state

    def hold(self, host: str, until: float, cause: str) -> None:
        state = self._hosts[host]
        if until >= state.backoff_until:
            state.backoff_until, self.causes[host] = until, cause

    def give_up(self, host: str, now: float, cause: str, seconds: float = GIVEN_UP_FOR) -> None:
        """The crawl will not wait for this host, but tries it again later if it still runs."""
        self.hold(host, math.inf, cause)
        heapq.heappush(self._given_up, (now + seconds, host))

    def revive(self, now: float) -> None:
        while self._given_up and self._given_up[0][0] <= now:
            host = heapq.heappop(self._given_up)[1]
            self._hosts[host].backoff_until = 0.0
            self.pause(host, now)

    def pause(self, host: str, now: float) -> None:
        """Tell the frontier how long the host waits from now."""
        state, delay = self._hosts[host], self.delay(host)
        held = state.backoff_until > now
        not_before = max(state.backoff_until, now + delay) if held or delay else 0.0
        width = (
            1 if delay or held or state.streak >= BACKOFF_AFTER else self._configured_pace(host)[1]
        )
        self._frontier.pace(host, not_before, width=width, backoff=held or delay > self._max_wait)


def retry_after(value: str, now: float, server_date: str = "") -> float | None:
    """The seconds that a Retry-After header asks for. A date is read by the server's clock."""
    try:
        seconds = float(value)
    except ValueError:
        seconds = _timestamp(value, math.nan) - _timestamp(server_date, now)
    return min(max(seconds, 0.0), MAX_RETRY_AFTER) if not math.isnan(seconds) else None


def _timestamp(text: str, default: float) -> float:
    try:
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return default


def _backoff(doublings: float) -> float:
    return min(MAX_BACKOFF, math.pow(2, min(doublings, 16)))
