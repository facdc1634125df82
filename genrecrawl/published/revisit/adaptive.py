"""The default revisit policy, which keeps learning from what its own visits see.

A page changes as a Poisson process at its base rate, or faster during a burst (a hidden state).
The base rate has a gamma posterior with exponential forgetting, and a hierarchical prior: the
server's pages, then all pages. A change also raises the expected changes of the server's other
pages, by a coupling that is learnt for each server.
"""

import math

import numpy as np

from genrecrawl.published.revisit.changelog import Flags, Floats, Ints
from genrecrawl.published.revisit.policies import Importance

MEMORY_DAYS = 365 / math.log(2)  # a half-life of a year
PRIOR_RATE = 0.1  # changes a day, before anything is seen
PAGE_PRIOR = 0.4  # what the server's rate weighs in a page's, in changes
SERVER_PRIOR = 5.0  # what the overall rate weighs in a server's
BURST_RATE = 0.4  # changes a day, on top of the base rate
BURST_STARTS = 0.001  # a day
BURST_ENDS = 0.03
BURST_DISCOUNT = 0.9  # how little a burst tells of the base rate
INITIAL_COUPLING = 0.3  # how far a server's pages change together, before anything is seen
COUPLING_PRIOR = 2.0
# Priorities are multiplied by the rate to this power, since visits to fast pages teach the most.
EXPLORATION = 0.1

_SHORTEST_INTERVAL = 1e-6
_BLOCK = 1 << 15  # pages at a time, so that the temporaries stay in the processor's cache


class AdaptiveRevisits:
    def __init__(self, servers: Ints, seen_at: Floats | float, importance: Importance = 1.0):
        count = len(servers)
        self._servers = servers
        self._importance = np.broadcast_to(np.asarray(importance, np.float32), count)
        self._seen_at = np.full(count, seen_at, float)
        # The signal is the unexpected change seen on its server since a page's last visit.
        self._changes, self._days, self._burst, self._signal = np.zeros((4, count), np.float32)
        self._siblings = np.maximum(np.bincount(servers) - 1, 1)
        totals = np.zeros((4, len(self._siblings)))
        self._server_changes, self._server_days, self._covariance, self._variance = totals
        self._pool()

    def assume(self, rates: Floats, days: float) -> None:
        """Start from known rates, trusted as if each page had been watched for so many days."""
        self._days[:] = MEMORY_DAYS * -math.expm1(-days / MEMORY_DAYS)
        self._changes[:] = rates * self._days
        self._server_changes[:] = np.bincount(self._servers, self._changes)
        self._server_days[:] = np.bincount(self._servers, self._days)
        self._pool()

    def priorities(self, now: float) -> Floats:
        """The freshness that a visit buys now: (1 − e^(−λa))/λ − a·e^(−λa) at age a."""
        priorities = np.empty(len(self._servers), np.float32)
        for block in self._blocks():
            rate, base, bursting = self._expected_changes(block, now)
            burst = self._burst[block]
            gain = (1 - burst) * _gain(base) / rate + burst * _gain(bursting) / (rate + BURST_RATE)
            priorities[block] = gain * np.exp(EXPLORATION * np.log(rate)) * self._importance[block]
        return priorities

    def chance_of_change(self, now: float) -> Floats:
        _, base, bursting = self._expected_changes(slice(None), now)
        return 1 - (1 - self._burst) * np.exp(-base) - self._burst * np.exp(-bursting)

    def observe(self, pages: Ints, at: Floats | float, changed: Flags) -> None:
        if not len(pages):
            return
        age = np.maximum(at - self._seen_at[pages], _SHORTEST_INTERVAL)
        rate = self._base_rate(pages, age)
        chance = -np.expm1(-rate * age)
        burst = self._update_burst(pages, age, chance, changed)
        # A visit that finds a change may hide several; count as many as are to be expected.
        self._update_counts(pages, age, changed * rate * age / chance, 1 - BURST_DISCOUNT * burst)
        self._propagate(pages, float(np.max(at)), age, changed, chance, burst)
        self._seen_at[pages] = at
        self._pool()

    def _base_rate(self, pages: Ints | slice, age: Floats) -> Floats:
        # Evidence also fades between visits, so that a page given up as too fast gets a new try.
        kept = 1 / (1 + age / MEMORY_DAYS)
        prior_days = self._prior_days.take(self._servers[pages])
        changes: Floats = self._changes[pages] * kept + PAGE_PRIOR
        days: Floats = self._days[pages] * kept + prior_days
        return changes / days

    def _expected_changes(self, pages: slice, now: float) -> tuple[Floats, Floats, Floats]:
        """The base rate, and the changes since the last visit outside a burst and in one."""
        age = self._ages(pages, now)
        rate = self._base_rate(pages, age)
        from_siblings = self._coupling.take(self._servers[pages]) * self._signal[pages]
        return rate, rate * age + from_siblings, (rate + BURST_RATE) * age

    def _update_burst(self, pages: Ints, age: Floats, chance: Floats, changed: Flags) -> Floats:
        base = (1 - self._burst[pages]) * np.exp(-BURST_STARTS * age)
        quiet_burst = np.exp(-BURST_RATE * age)
        for_burst = (1 - base) * np.where(changed, 1 - (1 - chance) * quiet_burst, quiet_burst)
        for_base = base * np.where(changed, chance, 1)
        burst: Floats = for_burst / (for_burst + for_base + 1e-300)
        self._burst[pages] = burst * np.exp(-BURST_ENDS * age)
        return burst

    def _update_counts(self, pages: Ints, age: Floats, changes: Floats, share: Floats) -> None:
        forgotten = -np.expm1(-age / MEMORY_DAYS)
        weight = share * forgotten * MEMORY_DAYS / age  # the interval's start has faded already
        for of_page, of_server, amount in (
            (self._changes, self._server_changes, changes),
            (self._days, self._server_days, age),
        ):
            step = weight * amount - forgotten * of_page[pages]
            of_page[pages] += step
            of_server += self._by_server(pages, step)

    def _propagate(
        self, pages: Ints, now: float, age: Floats, changed: Flags, chance: Floats, burst: Floats
    ) -> None:
        """Pass unexpected changes on to the server's other pages, and update its coupling."""
        surprise = changed * (1 - chance) * (1 - burst) / self._siblings[self._servers[pages]]
        total = self._by_server(pages, surprise).astype(np.float32)
        daily = self._by_server(pages, surprise / age).astype(np.float32)
        for block in self._blocks():
            servers = self._servers[block]
            # A sibling seen within the interval can have missed only a part of it.
            missed = daily.take(servers) * self._ages(block, now)
            self._signal[block] += np.minimum(total.take(servers), missed)
        signal = np.clip(self._signal[pages] - surprise, 0, 1)
        self._covariance += self._by_server(pages, signal * (changed - chance))
        self._variance += self._by_server(pages, signal**2 * (1 - chance))
        self._signal[pages] = 0

    def _pool(self) -> None:
        overall = (self._server_changes.sum() + 1) / (self._server_days.sum() + 1 / PRIOR_RATE)
        rates = (self._server_changes + SERVER_PRIOR) / (self._server_days + SERVER_PRIOR / overall)
        self._prior_days = (PAGE_PRIOR / rates).astype(np.float32)
        covariance = self._covariance + COUPLING_PRIOR * INITIAL_COUPLING
        coupling = covariance / (self._variance + COUPLING_PRIOR)
        self._coupling = np.clip(coupling, 0, 1).astype(np.float32)

    def _ages(self, pages: slice, now: float) -> Floats:
        ages: Floats = (now - self._seen_at[pages]).astype(np.float32)
        return np.maximum(ages, 0, out=ages)

    def _by_server(self, pages: Ints, amounts: Floats) -> Floats:
        return np.bincount(self._servers[pages], amounts, len(self._siblings)).astype(float)

    def _blocks(self) -> list[slice]:
        return [slice(first, first + _BLOCK) for first in range(0, len(self._servers), _BLOCK)]


def _gain(expected: Floats) -> Floats:
    """1 − e^(−x)(1 + x), with its series where single precision would cancel it to nothing."""
    exact = 1 - np.exp(-expected) * (1 + expected)
    small = expected < 0.02
    gain: Floats = small * expected * expected * (0.5 - expected / 3) + ~small * exact
    return gain
