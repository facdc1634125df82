"""Precision and recall from a stratified random sample. docs/explanations/audit.md has the reasons.

A stratum is a band of scores. Its share of wanted pages is unknown, but much like its neighbours':
in log-odds it departs from the usual share by an amount that drifts from band to band. On a grid
that is a hidden Markov chain, whose posterior is sampled exactly (Carter and Kohn 1994).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.learning import Floats, logistic, logit

LEVEL = 0.9

# The bands' bounds, in log-odds above the threshold. Stratum 0 is the best.
_BOUNDS = np.array([3.5, 2, 1, 0, -1, -2, -3, -4, -5, -6, -7])
_LAST_RESULT = 3
_SET_ASIDE = len(_BOUNDS) + 1  # scored as a result but is none, as by a condition
# The usual log-odds that a page of each stratum is wanted, as in training/requests.jsonl.
_USUAL = np.array([3, 1.4, 0.3, -0.7, -1.6, -2.8, -3.9, -4.9, -5.9, -6.8, -7.7, -10, -2])
_SPREAD, _LIKENESS = 1.7, 0.9  # of the departures: their deviation, and neighbours' correlation
_DEPARTURES = np.linspace(-12, 12, 81)
_FOCUS = 0.65  # 0.5 is Neyman's allocation, which spends too much on pages that are all unwanted
_SURPRISES = 5e-6  # a large sample can afford to look where none is expected
_MODEL_ERRORS = np.array([0.002, 0.005, 0.015, 0.04, 0.1])  # equally likely until answers tell
_DRAWS = 4000
_LEAST_SCORE = 1e-5

Counts = NDArray[np.int64]


class Interval(NamedTuple):
    estimate: float | None  # None for the precision of no results
    low: float
    high: float


class Tally:
    """What is known of a run's pages. A page counts as `known`, or else within its stratum."""

    def __init__(self) -> None:
        self.results = 0
        self.found = self.missed = 0  # pages known to be wanted, among the results and not
        self.unanswered = np.zeros(len(_USUAL), int)
        self.by_user = np.zeros((len(_USUAL), 2), int)  # the sample's noes and yeses
        self.by_model = np.zeros((len(_USUAL), 2), int)
        self.model_checks = [0, 0]  # the model's answers that the user's contradict, and bear out


def stratum(score: float, threshold: float, is_result: bool) -> int:
    band = int((logit(score, _LEAST_SCORE) - logit(threshold, _LEAST_SCORE) < _BOUNDS).sum())
    if is_result:
        return min(band, _LAST_RESULT)
    return band if band > _LAST_RESULT else _SET_ASIDE


def allocate(strata: Sequence[int], count: int) -> Counts:
    """How many to draw from each stratum: most where verdicts are least sure, and some from all."""
    sizes = np.bincount(strata, minlength=len(_USUAL))
    shares = logistic(_USUAL / np.sqrt(1 + _SPREAD**2 / 4)) + _SURPRISES * count
    shares = shares.clip(max=0.99)  # a huge sample would take them past 1
    weights, drawn = sizes * (shares * (1 - shares)) ** _FOCUS, np.zeros(len(sizes), int)
    # However many the hopeless pages are, the results need half of the sample.
    results, others = weights[: _LAST_RESULT + 1], weights[_LAST_RESULT + 1 :]
    results *= max(1, others.sum() / (results.sum() or 1))
    for _ in range(min(count, len(strata))):
        drawn[np.argmax(np.where(drawn < sizes, weights / (drawn + 1e-6), -1))] += 1
    return drawn


def estimate(tally: Tally) -> tuple[Interval, Interval]:
    """Precision and recall. The same tally always gives the same figures."""
    random = np.random.default_rng(0)
    shares, errors = _posterior(tally, random)
    wanted = random.binomial(tally.unanswered, shares)
    for answer, (if_wanted, if_not) in enumerate([(errors, 1 - errors), (1 - errors, errors)]):
        chances = shares * if_wanted / (shares * if_wanted + (1 - shares) * if_not)
        wanted += random.binomial(tally.by_model[:, answer], chances)
    found = tally.found + wanted[:, : _LAST_RESULT + 1].sum(axis=1)
    missed = tally.missed + wanted[:, _LAST_RESULT + 1 :].sum(axis=1)
    some = found + missed > 0  # recall means nothing where no page is wanted
    return _interval(found / tally.results if tally.results else found[:0]), _interval(
        found[some] / (found + missed)[some]
    )


def _posterior(tally: Tally, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Draws of each stratum's share of wanted pages, and of how often the model errs."""
    grid = logistic(_USUAL[:, None] + _DEPARTURES)
    start = _heavy_tailed(_DEPARTURES / _SPREAD)
    surprise = _DEPARTURES - _LIKENESS * _DEPARTURES[:, None]
    drift = _heavy_tailed(surprise / (_SPREAD * np.sqrt(1 - _LIKENESS**2)))
    fresh = np.tile(start, (len(start), 1))
    steps = [fresh, *[drift] * (_SET_ASIDE - 1), fresh]  # into each stratum

    # Forwards, for each rate of errors at once.
    rates = _MODEL_ERRORS[:, None]
    wrong, right = tally.model_checks
    evidence = wrong * np.log(_MODEL_ERRORS) + right * np.log1p(-_MODEL_ERRORS)
    beliefs = [np.tile(start, (len(rates), 1))]
    for shares, step, user, model in zip(grid, steps, tally.by_user, tally.by_model, strict=True):
        fits = _log_likelihood(shares, user)
        fits = fits + _log_likelihood(rates + shares * (1 - 2 * rates), model)
        best = fits.max(axis=1, keepdims=True)
        belief = beliefs[-1] @ step * np.exp(fits - best)
        evidence += best[:, 0] + np.log(belief.sum(axis=1))
        beliefs.append(belief / belief.sum(axis=1, keepdims=True))

    # Backwards, a path for each draw.
    rate = _choose(np.exp(evidence - evidence.max())[None], np.zeros(_DRAWS, int), random)
    places = [_choose(beliefs[-1], rate, random)]
    for belief, step in zip(beliefs[-2:0:-1], steps[:0:-1], strict=True):
        joint = (belief[:, None, :] * step.T).reshape(-1, len(start))
        places.append(_choose(joint, rate * len(start) + places[-1], random))
    return grid[np.arange(len(grid)), np.array(places[::-1]).T], rates[rate]


def _choose(weights: Floats, rows: Counts, random: np.random.Generator) -> Counts:
    """For each of `rows`, a column drawn by that row's weights."""
    sums = weights.cumsum(axis=1)
    rising = (sums / sums[:, -1:] + np.arange(len(sums))[:, None]).ravel()
    places = np.searchsorted(rising, rows + random.random(len(rows)))
    return np.asarray(places - rows * sums.shape[1])


def _log_likelihood(yes: Floats, answers: Counts) -> Floats:
    return np.asarray(answers[0] * np.log1p(-yes) + answers[1] * np.log(yes))


def _heavy_tailed(deviations: Floats) -> Floats:
    """Student's t with 5 degrees of freedom, so that answers can overrule any expectation."""
    density = (1 + deviations**2 / 5) ** -3
    return np.asarray(density / density.sum(axis=-1, keepdims=True))


def _interval(draws: Floats) -> Interval:
    if not len(draws):
        return Interval(None, 0.0, 1.0)
    middle, low, high = np.quantile(draws, [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2]) * 1000
    return Interval(round(middle) / 1000, int(low) / 1000, float(np.ceil(high)) / 1000)
