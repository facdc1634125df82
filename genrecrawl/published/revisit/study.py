"""Statistics of a change log: pages per server, a Poisson test and a power law of rates."""

import math
from typing import NamedTuple

import numpy as np

from genrecrawl.published.revisit.changelog import ChangeLog, Floats, Ints

DEFAULT_TEST_RATE = 0.1
RATE_BAND = 1.25  # "near a rate" is within this factor of it
MIN_INTERVALS = 30
MIN_TAIL_PAGES = 10
_MAX_CUTS = 200


class Concentration:
    def __init__(self, servers: Ints) -> None:
        self.sizes = np.sort(np.bincount(servers))[::-1]

    def on_largest(self, percent: float) -> float:
        """The share of pages on the largest `percent` of servers, rounded up to a whole server."""
        count = math.ceil(len(self.sizes) * percent / 100)
        return float(self.sizes[:count].sum() / self.sizes.sum())

    def on_servers_up_to(self, pages: int) -> float:
        return float(self.sizes[self.sizes <= pages].sum() / self.sizes.sum())


class PoissonTest(NamedTuple):
    rate: float
    pages: int
    intervals: Floats  # days from one noticed change to the next
    statistic: float  # Kolmogorov and Smirnov's distance from the exponential
    p_value: float

    @property
    def rejected(self) -> bool:
        # Rates are estimates and a log cuts long intervals short, so small distances say nothing.
        return self.p_value < 0.01 and self.statistic > 0.05


class PowerLaw(NamedTuple):
    """From `least_rate` up, the density of rates falls as rate^−exponent."""

    exponent: float
    least_rate: float
    pages: int
    distance: float


def poisson_test(log: ChangeLog, rates: Floats, near: float | None = None) -> PoissonTest | None:
    """Test the intervals of the pages near one rate; None if there are too few."""
    near = near or _testable_rate(log, rates)
    changes = log.changes.where(_near(rates, near)[log.changes.page])
    order = np.lexsort((changes.at, changes.page))
    pages, unseen = changes.page[order][1:], changes.interval[order][1:]
    same_page = np.diff(changes.page[order]) == 0
    intervals = np.diff(changes.at[order])[same_page]
    if len(intervals) < MIN_INTERVALS:
        return None
    # A change lies anywhere between two visits. Placing it there by the page's own exponential
    # makes the quantiles uniform under the hypothesis, however coarse the visits.
    rate = rates[pages[same_page]]
    earliest = -np.expm1(-rate * np.maximum(intervals - unseen[same_page], 0))
    latest = -np.expm1(-rate * intervals)
    quantiles = earliest + np.random.default_rng(0).random(len(rate)) * (latest - earliest)
    count = len(np.unique(pages[same_page]))
    return PoissonTest(near, count, intervals, *kolmogorov_smirnov(quantiles))


def kolmogorov_smirnov(quantiles: Floats) -> tuple[float, float]:
    """The distance from a uniform distribution, and its p-value by Stephens's approximation."""
    count = len(quantiles)
    excess = np.sort(quantiles) - np.arange(count) / count
    distance = float(max(excess.max(), 1 / count - excess.min()))
    scaled, k = distance * (count**0.5 + 0.12 + 0.11 / count**0.5), np.arange(1, 101)
    series = 2 * ((-1) ** (k - 1) * np.exp(-2 * (k * max(scaled, 0.1)) ** 2)).sum()
    return distance, float(series.clip(0, 1))


def fit_power_law(rates: Floats) -> PowerLaw | None:
    """The most likely exponent, above the cut at which it fits best; None for too few rates."""
    positive = np.sort(rates[rates > 0])
    # A short tail fits anything, so it must hold a tenth of the pages.
    shortest = max(MIN_TAIL_PAGES, len(positive) // 10)
    cuts = np.unique(positive[: max(len(positive) - shortest + 1, 0)])
    fits = []
    for cut in cuts[:: len(cuts) // _MAX_CUTS + 1]:
        tail = positive[positive >= cut]
        if tail[-1] > cut * RATE_BAND:
            slope = 1 / np.log(tail / cut).mean()
            distance, _ = kolmogorov_smirnov(1 - (tail / cut) ** -slope)
            fits.append(PowerLaw(float(1 + slope), float(cut), len(tail), distance))
    return min(fits, key=lambda fit: fit.distance, default=None)


def _near(rates: Floats, rate: float) -> np.ndarray:
    return (rates >= rate / RATE_BAND) & (rates <= rate * RATE_BAND)


def _testable_rate(log: ChangeLog, rates: Floats) -> float:
    """A change in ten days, or failing that the well measured rate with the most intervals."""
    intervals = np.maximum(log.change_counts - 1, 0)
    if intervals[_near(rates, DEFAULT_TEST_RATE)].sum() >= MIN_INTERVALS:
        return DEFAULT_TEST_RATE
    intervals[log.change_counts > 0.8 * log.visits] = 0
    others = [float(f"{rate:.2g}") for rate in np.geomspace(0.001, 100, 101)]
    return max(others, key=lambda rate: intervals[_near(rates, rate)].sum())
