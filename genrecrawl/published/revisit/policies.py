"""The contract of a revisit policy, and the four that fix a visit rate for each page."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from genrecrawl.published.revisit.changelog import Flags, Floats, Ints

Importance = Floats | float


class RevisitPolicy(Protocol):
    def priorities(self, now: float) -> Floats:
        """How much each page deserves a visit; the highest go first."""

    def observe(self, pages: Ints, at: Floats | float, changed: Flags) -> None:
        """Take what a round of visits saw. No page comes twice in a round."""


def uniform(rates: Floats, budget: float, importance: Importance = 1.0) -> Floats:
    return np.full(len(rates), budget / len(rates))


def proportional(rates: Floats, budget: float, importance: Importance = 1.0) -> Floats:
    return rates * (budget / float(rates.sum()))


def azar(rates: Floats, budget: float, importance: Importance = 1.0) -> Floats:
    """ρ = max(0, √(μλ/L) − λ), of Azar and others (2018). It gives up on the fastest pages."""
    root = np.sqrt(importance * rates)
    return _spend_budget(budget, lambda dual: np.maximum(0, root / dual**0.5 - rates))


def kolobov(rates: Floats, budget: float, importance: Importance = 1.0) -> Floats:
    """ρ = (−λ + √(λ² + 4μλ/L)) / 2, of Kolobov and others (2019). It gives up on none."""
    product = 4 * importance * rates
    return _spend_budget(budget, lambda dual: (np.sqrt(rates**2 + product / dual) - rates) / 2)


ALLOCATIONS = {"uniform": uniform, "proportional": proportional, "azar": azar, "kolobov": kolobov}
POLICIES = (*ALLOCATIONS, "default")


class FixedRates:
    """Each page earns its visit rate a day, on top of its `credit` at `start`; a visit costs 1."""

    def __init__(self, visit_rates: Floats, start: float, credit: Floats) -> None:
        self._visit_rates = visit_rates
        self._now = start
        self._credit = credit

    def priorities(self, now: float) -> Floats:
        self._credit += self._visit_rates * (now - self._now)
        self._now = now
        return self._credit.copy()

    def observe(self, pages: Ints, at: Floats | float, changed: Flags) -> None:
        self._credit[pages] -= 1


def _spend_budget(budget: float, visit_rates: Callable[[float], Floats]) -> Floats:
    """The visit rates that add up to the budget. `dual` is its Lagrange multiplier L."""
    low, high = -30.0, 30.0  # its exponent of ten, found by bisection
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if visit_rates(10**middle).sum() > budget else (low, middle)
    return visit_rates(10**high)
