"""A collection's freshness under a revisit policy, a day at a time.

Day d runs from time d − 1 to time d: its changes come first, and its visits at its end.
"""

from typing import NamedTuple, Protocol

import numpy as np

from genrecrawl.published.revisit.changelog import Floats, Ints, Observations
from genrecrawl.published.revisit.policies import RevisitPolicy
from genrecrawl.published.revisit.selection import Capacity


class Changes(Protocol):
    pages: int

    def next_after(self, pages: Ints, day: int) -> Floats:
        """When each page first changes after that day's visits; infinity if never."""


class PoissonChanges:
    def __init__(self, rates: Floats, rng: np.random.Generator) -> None:
        self.pages = len(rates)
        self._rates = rates
        self._rng = rng

    def next_after(self, pages: Ints, day: int) -> Floats:
        with np.errstate(divide="ignore"):
            return day + self._rng.standard_exponential(len(pages)) / self._rates[pages]


class TraceChanges:
    """Recorded changes, each in the middle of its day."""

    _STRIDE = 1 << 32  # a key is a page and a day in one sortable number

    def __init__(self, pages: int, changes: Observations) -> None:
        self.pages = pages
        keys = changes.page.astype(np.int64) * self._STRIDE + np.floor(changes.at).astype(np.int64)
        self._keys = np.append(np.unique(keys), (pages + 1) * self._STRIDE)

    def next_after(self, pages: Ints, day: int) -> Floats:
        base = pages.astype(np.int64) * self._STRIDE
        days = self._keys[np.searchsorted(self._keys, base + day, side="right")] - base
        return np.where(days < self._STRIDE // 2, days - 0.5, np.inf)


class Freshness(NamedTuple):
    """The share of pages whose copy is current, for each day."""

    after_visits: Floats
    over_the_day: Floats
    requests: int


def simulate(changes: Changes, policy: RevisitPolicy, capacity: Capacity, days: range) -> Freshness:
    """All pages start fresh. The policy is told only whether each page it visits has changed."""
    stale_from = changes.next_after(np.arange(changes.pages), days.start - 1)
    after_visits, over_the_day, requests = [], [], 0
    for day in days:
        fresh = np.count_nonzero(stale_from > day)
        stale_today = stale_from[(stale_from > day - 1) & (stale_from <= day)]
        over_the_day.append(fresh + (stale_today - (day - 1)).sum())

        visited = np.sort(capacity.choose(policy.priorities(day)))
        changed = stale_from[visited] <= day
        policy.observe(visited, day, changed)
        stale_from[visited[changed]] = changes.next_after(visited[changed], day)
        after_visits.append(fresh + np.count_nonzero(changed))
        requests += len(visited)
    return Freshness(
        np.array(after_visits) / changes.pages, np.array(over_the_day) / changes.pages, requests
    )
