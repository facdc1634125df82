"""Automatic thresholds from the scores of the seed pages (Siqueira 2016).

Scores lie on a line, so every two-group clustering is a cut in their sorted order. Each strategy
finds its cut without random starts, and the threshold lies midway between the two groups.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from genrecrawl.errors import UserError, unknown_name

Scores = NDArray[np.float64]  # in ascending order

AUTO = "auto"  # whichever strategy the method prefers
DEFAULT_STRATEGY = "kmeans"
BIRCH_RADIUS = 0.1  # around a subcluster's centre, as a share of the scores' range
SILHOUETTE_CUTS = 256  # each costs a pass over the scores; among more, evenly spaced ones are tried


def _mean(scores: Scores) -> float:
    return float(scores.mean())


def _weighted_mean(scores: Scores) -> float:
    """Each score weighs as much as it is worth: Σs²/Σs."""
    return float(scores @ scores / scores.sum())


def _kmeans(scores: Scores) -> float:
    """The exact optimum for k=2: the cut with the most variance between the groups."""
    cuts = _cuts(scores)
    sums = scores.cumsum()
    below, above = cuts, len(scores) - cuts
    gaps = (sums[-1] - sums[cuts - 1]) / above - sums[cuts - 1] / below
    return _midway(scores, cuts[np.argmax(below * above * gaps**2)])


def _birch(scores: Scores) -> float:
    """Sum the scores up in tight subclusters, then merge those by Ward's rule until two remain."""
    radius = BIRCH_RADIUS * (scores[-1] - scores[0])
    features: list[Scores] = []  # a subcluster's count and sum
    for value, count in zip(*np.unique(scores, return_counts=True), strict=True):
        if not features or value - features[-1][1] / features[-1][0] > radius:
            features.append(np.zeros(2))
        features[-1] += count, count * value
    while len(features) > 2:
        sizes, totals = np.transpose(features)
        costs = np.diff(totals / sizes) ** 2 / (1 / sizes[:-1] + 1 / sizes[1:])
        left = int(np.argmin(costs))
        features[left : left + 2] = [features[left] + features[left + 1]]
    return _midway(scores, int(features[0][0]))


def _silhouette(scores: Scores) -> float:
    cuts = _cuts(scores)
    cuts = cuts[:: math.ceil(len(cuts) / SILHOUETTE_CUTS)]
    return _midway(scores, max(cuts, key=lambda cut: _widths(scores[:cut], scores[cut:])))


def _widths(low: Scores, high: Scores) -> float:
    """The sum of the silhouette widths of two groups. A lone point's width is 0."""
    total = 0.0
    for own, other in (low, high), (high, low):
        if len(own) > 1:
            sums, ranks = own.cumsum(), np.arange(1, len(own) + 1)
            within = ((2 * ranks - len(own)) * own + sums[-1] - 2 * sums) / (len(own) - 1)
            between = np.abs(own - other.mean())
            widest = np.maximum(within, between).clip(min=np.finfo(float).tiny)
            total += float(((between - within) / widest).sum())
    return total


def _cuts(scores: Scores) -> NDArray[np.intp]:
    """The sizes that the lower group can have without parting equal scores."""
    return np.flatnonzero(np.diff(scores)) + 1


def _midway(scores: Scores, cut: int) -> float:
    return float(scores[cut - 1] + scores[cut]) / 2


STRATEGIES: dict[str, Callable[[Scores], float]] = {
    "mean": _mean,
    "weighted-mean": _weighted_mean,
    "kmeans": _kmeans,
    "birch": _birch,
    "silhouette": _silhouette,
}


def automatic_threshold(name: str, scores: Iterable[float]) -> float:
    """The named strategy's threshold. Under three distinct scores it is their mean; of none, 0."""
    strategy = STRATEGIES[DEFAULT_STRATEGY if name == AUTO else name]
    ordered = np.sort(np.fromiter(scores, dtype=np.float64))
    if not len(ordered):
        return 0.0
    threshold = strategy(ordered) if len(_cuts(ordered)) >= 2 else _mean(ordered)
    # Rounding can lift the mean of equal scores above them all, and then no seed would pass.
    return float(np.clip(threshold, ordered[0], ordered[-1]))


def as_rule(threshold: float | str | None) -> float | Callable[[Iterable[float]], float] | None:
    """For the default method, whose own cut is AUTO: a strategy's name becomes its function."""
    if isinstance(threshold, str):
        return None if threshold == AUTO else partial(automatic_threshold, threshold)
    return threshold


def parse_threshold(text: str) -> float | str:
    """A user's threshold: a number from 0 to 1, a strategy's name, or "auto"."""
    spelt = text.strip().lower()
    try:
        number = float(spelt.replace(",", "."))
    except ValueError:
        names = {name.replace("-", ""): name for name in (*STRATEGIES, AUTO)}
        if name := names.get("".join(filter(str.isalpha, spelt))):
            return name
        raise unknown_name("threshold", text, names.values()) from None
    if not 0 <= number <= 1:
        raise UserError(
            f"The threshold {text!r} is outside the range of scores. "
            f"Give a number from 0 to 1, or one of: {', '.join(STRATEGIES)}."
        )
    return number
