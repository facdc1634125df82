import math
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.published.revisit.adaptive import AdaptiveRevisits
from genrecrawl.published.revisit.changelog import ChangeLog, day_of
from genrecrawl.published.revisit.policies import ALLOCATIONS, azar, kolobov
from genrecrawl.published.revisit.scenarios import PoissonScenario, TraceScenario
from genrecrawl.published.revisit.selection import Capacity, highest
from genrecrawl.published.revisit.simulator import TraceChanges, simulate
from genrecrawl.want.lists import read_changes

REFERENCE = {
    5: [0.778, 0.722, 0.781, 0.791],
    15: [0.886, 0.837, 0.894, 0.894],
    50: [0.951, 0.952, 0.960, 0.959],
}


@pytest.fixture(scope="module")
def real_log(shared):
    return ChangeLog.from_dates(read_changes(shared / "changes" / "changes.csv"))


def trace(log, date):
    return TraceScenario(log, day_of(datetime.fromisoformat(date).replace(tzinfo=UTC)))


@pytest.mark.parametrize(("rate", "interval"), [(0.1, 10), (1, 1), (0.02, 25), (0.5, 7), (3, 2)])
def test_the_closed_form(rate, interval):
    pages = 3500
    scenario = PoissonScenario(np.zeros(pages, int), np.full(pages, rate), days=1500)
    expected = (1 - math.exp(-rate * interval)) / (rate * interval)
    assert scenario.mean_freshness("uniform", pages // interval) == pytest.approx(
        expected, rel=0.01
    )


def test_the_reference_table_and_the_default_policys_floor(real_log):
    scenario = trace(real_log, "2024-01-01")
    for budget, expected in REFERENCE.items():
        others = [scenario.mean_freshness(name, budget) for name in ALLOCATIONS]
        assert others == pytest.approx(expected, abs=0.01)
        assert scenario.mean_freshness("default", budget) > max(others)
    assert scenario.mean_freshness("default", 15) >= 0.902


@pytest.mark.parametrize("date", ["2023-07-01", "2025-01-01"])
def test_the_default_also_wins_from_other_dates(real_log, date):
    scenario = trace(real_log, date)
    for budget in 10, 30:
        best = max(scenario.mean_freshness(name, budget) for name in ALLOCATIONS)
        assert scenario.mean_freshness("default", budget) > best


def test_a_trace_by_hand_and_what_a_policy_is_told():
    class FirstPageOnly:
        told = ()

        def priorities(self, now):
            return np.array([1.0, 0.0])

        def observe(self, pages, at, changed):
            self.told += ((pages.tolist(), at, changed.tolist()),)

    dates = [("http://a.example/1", 2), ("http://a.example/1", 2), ("http://a.example/2", 3)]
    log = ChangeLog.from_dates(
        (url, datetime(1970, 1, 1 + day, 9, tzinfo=UTC)) for url, day in dates
    )
    policy = FirstPageOnly()
    result = simulate(TraceChanges(2, log.changes), policy, Capacity(log.servers, 1), range(1, 5))
    assert result.after_visits.tolist() == [1, 1, 0.5, 0.5]
    assert result.over_the_day.tolist() == [1, 0.75, 0.75, 0.5]
    assert policy.told == tuple(([0], day, [day == 2]) for day in range(1, 5))


def test_a_least_gap_limits_each_server():
    scenario = PoissonScenario(np.repeat([0, 1], [97, 3]), np.full(100, 0.1), days=20)
    assert scenario.run("default", 50, least_gap=8640).requests == 20 * (10 + 3)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1, max_size=40),
    st.integers(1, 20),
    st.integers(1, 6),
)
def test_capacity_chooses_as_a_greedy_walk_would(pages, budget, per_server):
    servers, priorities = np.array(pages).T
    capacity = Capacity(servers, budget, per_server)
    for values in priorities * 1.0, -priorities * 1.0:
        taken = []
        for page in np.argsort(-values, kind="stable"):
            if len(taken) < budget and sum(servers[taken] == servers[page]) < per_server:
                taken.append(page)
        assert sorted(capacity.choose(values.copy())) == sorted(taken)


@pytest.mark.parametrize("period", [3, 5, 1000, 100_000])
def test_sampling_does_not_change_the_choice(period):
    priorities = np.resize(np.random.default_rng(0).random(period), 100_000)
    expected = np.argsort(-priorities, kind="stable")[:2000]
    assert np.array_equal(np.sort(highest(priorities, 2000)), np.sort(expected))


@pytest.mark.parametrize("name", ALLOCATIONS)
@pytest.mark.parametrize("budget", [1, 40, 500])
def test_visit_rates_fill_the_budget(name, budget):
    assert ALLOCATIONS[name](np.geomspace(1e-4, 6, 500), budget).sum() == pytest.approx(budget)


def test_azar_and_kolobov_equalise_their_prices():
    rates, importance = np.array([0.01, 0.1, 0.1, 5]), np.array([1, 1, 2, 1])
    visits = azar(rates, 0.5, importance)
    prices = importance * rates / (rates + visits) ** 2
    assert (visits[3], prices[:3]) == (0, pytest.approx([prices[0]] * 3))
    visits = kolobov(rates, 0.5, importance)
    prices = importance * rates / (visits * (rates + visits))
    assert prices == pytest.approx([prices[0]] * 4)


def test_a_change_raises_suspicion_on_the_same_server_alone():
    policy = AdaptiveRevisits(np.array([0, 0, 1, 1]), 0)
    policy.assume(np.full(4, 0.01), days=365)
    policy.observe(np.array([0, 2]), 10, np.array([True, False]))
    chance = policy.chance_of_change(11)
    assert chance[1] > 2 * chance[3]


def test_extreme_histories_keep_priorities_finite():
    policy = AdaptiveRevisits(np.array([0, 0, 1]), 0)
    for at in [*np.arange(3000) * 1e-5, 0, 30_000, 30_000]:
        policy.observe(np.arange(3), at, np.array([True, False, at > 1]))
    assert (np.isfinite(policy.priorities(30_001)) & (policy.priorities(30_001) > 0)).all()
