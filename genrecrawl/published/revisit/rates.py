"""Estimating changes a day from visits that tell only whether a page changed since the last one."""

import numpy as np
from numpy.typing import ArrayLike

from genrecrawl.errors import UserError
from genrecrawl.published.revisit.changelog import ChangeLog, Floats, Ints

MIN_VISITS = 5
_BISECTIONS = 50


def regular_rate(visits: ArrayLike, changes: ArrayLike, interval: ArrayLike = 1.0) -> Floats:
    """Cho and Garcia-Molina's bias-corrected estimator, for visits at one interval."""
    return np.asarray(-np.log1p(-np.divide(changes, np.add(visits, 0.5))) / interval)


def estimate_rates(log: ChangeLog) -> Floats:
    """Each page's rate at any spacing of visits; NaN for a page with too few.

    Solves Σ_changed t / (e^(λt) − 1) = Σ_unchanged t. Half a mean interval joins the unchanged
    side: that keeps every rate finite, and gives `regular_rate` when the visits are regular.
    """
    count, pages, spans = len(log.urls), log.changes.page, log.changes.interval
    enough = log.visits >= MIN_VISITS
    changing = np.bincount(pages, spans, count)
    quiet = np.where(enough, log.watched - changing + mean_intervals(log) / 2, 1.0)
    # 1/λ − t/2 < t / (e^(λt) − 1) < 1/λ brackets the root.
    low, high = log.change_counts / (quiet + changing / 2), log.change_counts / quiet
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low * high)
        expected = middle[pages] * spans
        too_low = (
            np.bincount(pages, spans * np.exp(-expected) / -np.expm1(-expected), count) > quiet
        )
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return np.where(enough, high, np.nan)


def require_rates(log: ChangeLog) -> Floats:
    """`estimate_rates`, unless no page has a rate."""
    if not (log.visits >= MIN_VISITS).any():
        raise UserError(
            f"Too few observations for a rate: a page needs {MIN_VISITS}, and none has more than "
            f"{log.visits.max(initial=0)}. Run the monitor on more days, or bring a longer log."
        )
    return estimate_rates(log)


def planning_rates(log: ChangeLog, rng: np.random.Generator) -> Floats:
    """A positive rate for every page, so that no policy takes one for frozen.

    A page that never changed counts half a change; one without a rate draws it.
    """
    rates = require_rates(log)
    frozen = rates == 0
    rates[frozen] = regular_rate(log.visits[frozen], 0.5, mean_intervals(log)[frozen])
    return draw_missing_rates(rates, log.servers, rng)


def draw_missing_rates(rates: Floats, servers: Ints, rng: np.random.Generator) -> Floats:
    """Give each NaN the rate of a random monitored page of its server, or of any if it has none."""
    missing = np.isnan(rates)
    donors = np.flatnonzero(~missing)
    donors = donors[np.argsort(servers[donors], kind="stable")]
    counts = np.bincount(servers[donors], minlength=int(servers.max()) + 1)
    firsts = np.where(counts > 0, np.cumsum(counts) - counts, 0)
    counts[counts == 0] = len(donors)
    missing_servers = servers[missing]
    filled = rates.copy()
    filled[missing] = rates[donors][firsts[missing_servers] + rng.integers(counts[missing_servers])]
    return filled


def mean_intervals(log: ChangeLog) -> Floats:
    return log.watched / np.maximum(log.visits, 1)
