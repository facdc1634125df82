import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.published.revisit.changelog import ChangeLog, Observations
from genrecrawl.published.revisit.rates import draw_missing_rates, estimate_rates, regular_rate
from genrecrawl.published.revisit.study import Concentration, fit_power_law, poisson_test


def log_of(intervals, changed):
    """A row for each page, a column for each visit."""
    intervals, changed = np.broadcast_arrays(np.atleast_2d(intervals).astype(float), changed)
    pages = np.indices(changed.shape)[0]
    columns = (pages, intervals.cumsum(axis=1), intervals, changed)
    urls = [f"http://a.example/{page}" for page in range(len(pages))]
    return ChangeLog.from_observations(urls, Observations(*(c.T.ravel() for c in columns)))


def poisson_log(rate, intervals, rng):
    return log_of(intervals, rng.random(intervals.shape) < 1 - np.exp(-rate * intervals))


def test_the_published_example():
    assert regular_rate(10, 6, 1) == pytest.approx(0.8473, abs=5e-5)


@given(st.lists(st.booleans(), min_size=5, max_size=60), st.floats(0.001, 1000))
def test_regular_visits_give_the_regular_estimator(changed, interval):
    expected = -math.log((changed.count(False) + 0.5) / (len(changed) + 0.5)) / interval
    assert estimate_rates(log_of(interval, [changed]))[0] == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.02, 0.3, 1.0])
def test_irregular_visits_recover_the_rate(rate):
    rng = np.random.default_rng(0)
    log = poisson_log(rate, rng.exponential(3, (200, 150)), rng)
    assert estimate_rates(log).mean() == pytest.approx(rate, rel=0.04)


def test_too_few_visits_give_no_rate():
    assert np.isnan(estimate_rates(log_of(1, [[True, False, True, False]]))).all()


def test_unmonitored_pages_draw_from_their_own_server():
    rates = np.array([1, 2, *[np.nan] * 40, 7, np.nan, np.nan])
    servers = np.array([0] * 42 + [1, 1, 2])
    drawn = draw_missing_rates(rates, servers, np.random.default_rng(0))
    assert (set(drawn[2:42]), drawn[43]) == ({1, 2}, 7)
    assert drawn[44] in (1, 2, 7)


def test_concentration():
    spread = Concentration(np.repeat(range(5), [1, 90, 2, 3, 4]))
    assert (spread.on_largest(20), spread.on_largest(40)) == (0.9, 0.94)
    assert (spread.on_servers_up_to(3), spread.on_servers_up_to(90)) == (0.06, 1)


@pytest.mark.parametrize("regular", [True, False])
def test_poisson_changes_pass_the_test(regular):
    rng = np.random.default_rng(0)
    intervals = np.ones((300, 275)) if regular else rng.exponential(3, (300, 100))
    log = poisson_log(0.1, intervals, rng)
    test = poisson_test(log, estimate_rates(log))
    assert (test.rate, test.rejected) == (0.1, False)
    assert test.statistic < 0.03


@pytest.mark.parametrize("pattern", [[True] + [False] * 9, [True] * 5 + [False] * 45])
def test_timetables_and_bursts_fail_it(pattern):
    log = log_of(1, np.resize(pattern, (10, 300)))
    assert poisson_test(log, estimate_rates(log)).rejected


def test_a_power_law_is_recovered():
    rates = 0.01 * (1 + np.random.default_rng(0).pareto(1.5, 5000))
    assert fit_power_law(rates).exponent == pytest.approx(2.5, abs=0.1)
    assert fit_power_law(rates[:5]) is None
    assert fit_power_law(np.full(50, 0.1)) is None
