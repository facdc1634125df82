"""The contract of the dynamic priority queue of URLs.

The highest priority goes first, and ties go first in, first out. A URL is leased, then settled
or released, so that none is lost if the process dies. The frontier also counts the request
budget and keeps each host's pace, because workers that share it must agree on both.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from genrecrawl.page.visit import Source

SEED_PRIORITY = 1.0
REDIRECT_PRIORITY = 2.0


class Hop(NamedTuple):
    """How far a chain of redirects has come."""

    number: int
    address: str  # the target as the server spelt it, which is what must be requested
    cookie_set: bool = False


class Candidate(NamedTuple):
    url: str  # normalised
    priority: float  # at most SEED_PRIORITY, redirects apart
    source: Source = Source.LINK
    found_on: str | None = None  # the linking page's URL, or the search query
    depth: int = 0
    hint: bytes = b""  # the policy's notes on this link; keep them small
    hop: Hop | None = None
    failures: int = 0


# A URL, its priority and its hint: a plain tuple, as a sweep reads thousands.
Waiting = tuple[str, float, bytes]


class Frontier(Protocol):
    def add(self, candidates: Iterable[Candidate]) -> None:
        """Queue new URLs. A queued URL takes a higher priority, with its hint."""

    def unvisited(self, urls: Sequence[str]) -> list[str]:
        """Those of the URLs that are unknown or still queued, in order."""

    def best(self, count: int) -> list[Candidate]:
        """The first queued URLs, whatever their hosts' pace."""

    def sweep(self, count: int) -> list[Waiting]:
        """The next queued URLs of a round that passes all of them and starts again."""

    def reprioritise(self, priorities: Mapping[str, float]) -> None:
        """Raise or lower queued URLs. Seeds and redirects keep their priority."""

    def add_family(self, parent: str, children: Sequence[str]) -> None:
        """Remember that these unvisited URLs are siblings."""

    def boost_siblings(self, url: str, priority: float, *, replace: bool = False) -> None:
        """Raise the queued URLs that share a parent with `url`; `replace` may also lower them."""

    def lease(
        self, now: float, *, floor: float = -math.inf, strict: bool = False
    ) -> Candidate | None:
        """Take the best URL whose host is free, and spend one request of the budget on it.

        None if its priority is under `floor`, or, when `strict`, if a better one only waits for
        its host's usual delay.
        """

    def settle(self, lease: Candidate, *, sent: bool = True) -> None:
        """End a lease for good. A request that was not sent goes back to the budget."""

    def release(self, lease: Candidate, *, sent: bool, retry_at: float | None = None) -> None:
        """End a lease and queue its URL again: at once, or as a failure, to rest until then."""

    def redirect(self, lease: Candidate, target: Candidate, *, again: bool = False) -> None:
        """Settle a lease and queue its target, which inherits its parents.

        With `again`, a target that itself answered with a redirect is queued once more. One
        that did so with a cookie always is, since the cookie may have been lost.
        """

    def pace(self, host: str, not_before: float, *, width: int, backoff: bool = False) -> None:
        """Let a host have `width` leases at once, from `not_before` on. A new host has one.

        A host or a URL that is to wait for ever does so until the frontier is reopened.
        """

    def next_ready(self, now: float) -> float | None:
        """When the next wait ends, of a resting URL or of a host with queued ones."""

    def waiting_hosts(self, now: float) -> list[str]:
        """Hosts with queued URLs that are backed off from."""

    def queued(self) -> int: ...

    def leased(self) -> int: ...

    def open_seeds(self) -> int:
        """Seeds that are queued or leased, less those that failed once or wait for a backoff."""

    def flush(self) -> None:
        """The run's transaction was committed: let other workers see what it did."""

    def reload(self) -> None:
        """The run's last transaction was rolled back: forget what was remembered of it."""

    def spent(self) -> int:
        """Requests spent over the run's whole life."""

    def remaining(self) -> int:
        """Requests left in the budget."""
