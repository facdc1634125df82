"""The two settings in which policies are compared: a real trace, and Poisson changes."""

import copy
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from genrecrawl.errors import UserError
from genrecrawl.published.revisit.adaptive import AdaptiveRevisits
from genrecrawl.published.revisit.changelog import DAY, ChangeLog, Floats, Ints, date_of
from genrecrawl.published.revisit.policies import ALLOCATIONS, FixedRates, RevisitPolicy
from genrecrawl.published.revisit.rates import MIN_VISITS, regular_rate, require_rates
from genrecrawl.published.revisit.selection import Capacity
from genrecrawl.published.revisit.simulator import (
    Changes,
    Freshness,
    PoissonChanges,
    TraceChanges,
    simulate,
)


class Scenario(ABC):
    def __init__(self, servers: Ints, rates: Floats, days: range) -> None:
        self.servers = servers
        self.rates = rates  # what the fixed policies plan with
        self.days = days

    def run(self, name: str, budget: int, least_gap: float = 0) -> Freshness:
        """Simulate a policy at `budget` requests a day, `least_gap` seconds apart on a server."""
        policy: RevisitPolicy
        if name in ALLOCATIONS:
            visit_rates = ALLOCATIONS[name](self.rates, min(budget, len(self.rates)))
            policy = FixedRates(visit_rates, self.days.start - 1, self._first_credit())
        else:
            policy = self._default_policy()
        per_server = int(min(DAY / least_gap, budget)) if least_gap else None
        capacity = Capacity(self.servers, budget, per_server)
        return simulate(self._changes(), policy, capacity, self.days)

    def mean_freshness(self, name: str, budget: int, least_gap: float = 0) -> float:
        return float(self.daily(self.run(name, budget, least_gap)).mean())

    @abstractmethod
    def daily(self, freshness: Freshness) -> Floats:
        """The measure of freshness that this kind of scenario is judged by."""

    @abstractmethod
    def _changes(self) -> Changes: ...

    @abstractmethod
    def _first_credit(self) -> Floats: ...

    @abstractmethod
    def _default_policy(self) -> AdaptiveRevisits: ...


class PoissonScenario(Scenario):
    """Pages change at `rates`, which every policy is told at the start."""

    def __init__(self, servers: Ints, rates: Floats, days: int, seed: int = 0) -> None:
        super().__init__(servers, rates, range(1, days + 1))
        self._seed = seed

    def daily(self, freshness: Freshness) -> Floats:
        return freshness.over_the_day

    def _changes(self) -> Changes:
        return PoissonChanges(self.rates, np.random.default_rng([self._seed, 1]))

    def _first_credit(self) -> Floats:
        # Staggered, so that no two pages tie and each is visited at even intervals.
        return np.random.default_rng([self._seed, 2]).random(len(self.rates))

    def _default_policy(self) -> AdaptiveRevisits:
        policy = AdaptiveRevisits(self.servers, 0)
        policy.assume(self.rates, days=365)
        return policy


class TraceScenario(Scenario):
    """Every policy learns from daily visits before `learn_until`, and is measured from then on."""

    def __init__(self, log: ChangeLog, learn_until: int | None = None) -> None:
        if log.end - log.start <= MIN_VISITS:
            raise UserError(
                f"Too few observations: the log covers {log.end - log.start} days, and a trace "
                f"needs {MIN_VISITS} to learn from and one to simulate. Bring a longer log."
            )
        earliest = log.start + MIN_VISITS
        if learn_until is None:
            learn_until = max(earliest, log.start + (log.end - log.start) // 3)
        if not earliest <= learn_until < log.end:
            left = "to learn from" if learn_until < earliest else "to simulate"
            raise UserError(
                f"--learn-until {date_of(learn_until)} leaves too few days {left}. "
                f"Choose a date from {date_of(earliest)} to {date_of(log.end - 1)}."
            )
        monitored = ~np.isnan(require_rates(log))
        changes = log.changes.where(monitored[log.changes.page])
        changes = changes._replace(page=np.cumsum(monitored)[changes.page] - 1)
        servers = np.unique(log.servers[monitored], return_inverse=True)[1]
        self._trace = TraceChanges(len(servers), changes)
        self._learning = range(log.start, learn_until)

        early = changes.where(changes.at < learn_until)
        page_days = np.unique(np.stack([early.page, np.floor(early.at).astype(int)]), axis=1)
        counts = np.bincount(page_days[0], minlength=len(servers))
        rates = regular_rate(len(self._learning), np.maximum(counts, 0.5))
        super().__init__(servers, rates, range(learn_until, log.end))

    def daily(self, freshness: Freshness) -> Floats:
        return freshness.after_visits

    def _changes(self) -> Changes:
        return self._trace

    def _first_credit(self) -> Floats:
        return np.zeros(len(self.rates))

    def _default_policy(self) -> AdaptiveRevisits:
        return copy.deepcopy(self._fitted_policy)

    @cached_property
    def _fitted_policy(self) -> AdaptiveRevisits:
        policy = AdaptiveRevisits(self.servers, self._learning.start - 1)
        everyone = np.arange(len(self.servers))
        for day in self._learning:
            policy.observe(everyone, day, self._trace.next_after(everyone, day - 1) <= day)
        return policy
