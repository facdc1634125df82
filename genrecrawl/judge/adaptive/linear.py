"""Ridge regression over hashed features, in bounded memory."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats, Integers
from genrecrawl.judge.adaptive.hashing import COLUMNS, GROUPS

_STEPS = 6  # the penalty is high, so few are needed
_GROUP_WEIGHT = 0.7
_MAX_INTERCEPT = 0.1  # so that a page gains little merely because most pages match


class Chunk(NamedTuple):
    """The hashed features of some pages, at two bytes each; a CSR matrix would take eight."""

    columns: Integers
    group_sizes: Integers


class Linear(NamedTuple):
    weights: Floats  # one a column
    bias: float = 0.0


class FeatureMatrix:
    """A row a page. Each group of features is L2-normalised by itself."""

    def __init__(self, chunks: Sequence[Chunk], word_weights: Sequence[float]) -> None:
        self._chunks = chunks
        self._word_weights = word_weights
        sizes = [chunk.group_sizes.astype(np.intp) for chunk in chunks]
        self._starts = [size.cumsum() - size for size in sizes]
        weights = _GROUP_WEIGHT * np.array([*word_weights, *[1.0] * (GROUPS - len(word_weights))])
        self._scales = [weights / np.sqrt(size.reshape(-1, GROUPS)) for size in sizes]

    def predict(self, model: Linear) -> Floats:
        parts = []
        for chunk, starts, scales in zip(self._chunks, self._starts, self._scales, strict=True):
            group_sums = np.add.reduceat(model.weights.take(chunk.columns), starts)
            parts.append(np.vecdot(group_sums.reshape(-1, GROUPS), scales))
        return np.asarray(np.concatenate(parts) + model.bias)

    def column_sums(self, values: Floats) -> Floats:
        """The transposed product: each column's sum of its pages' values."""
        sums = np.zeros(COLUMNS)
        for chunk, scales, some in zip(
            self._chunks, self._scales, self._split(values), strict=True
        ):
            scaled = scales * some[:, np.newaxis]
            sums += np.bincount(chunk.columns, scaled.ravel().repeat(chunk.group_sizes), COLUMNS)
        return sums

    def column_totals(self, values: Floats) -> Floats:
        """Each column's sum of its pages' values, as if no group were normalised."""
        return self._reduce(np.add, values)

    def column_maxima(self, values: Floats) -> Floats:
        return self._reduce(np.maximum, values)

    def rows(self, pages: Integers) -> "FeatureMatrix":
        """The matrix of some pages, which must be in order."""
        chosen = np.zeros(sum(map(len, self._scales)), bool)
        chosen[pages] = True
        chunks = [
            Chunk(
                chunk.columns[kept.repeat(_widths(chunk))], chunk.group_sizes[kept.repeat(GROUPS)]
            )
            for chunk, kept in zip(self._chunks, self._split(chosen), strict=True)
            if kept.any()
        ]
        return FeatureMatrix(chunks, self._word_weights)

    @cached_property
    def prior_variances(self) -> Floats:
        """For each column's weight: squared IDF, and 0 for a feature of one page alone."""
        frequency = sum(np.bincount(chunk.columns, minlength=COLUMNS) for chunk in self._chunks)
        rarity = np.log1p(sum(map(len, self._scales)) / np.maximum(frequency, 1)) ** 2
        typical = np.average(rarity, weights=frequency)
        return np.asarray((frequency > 1) * rarity / typical)

    def _reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        results = np.zeros(COLUMNS)
        for chunk, some in zip(self._chunks, self._split(values), strict=True):
            operation.at(results, chunk.columns, some.repeat(_widths(chunk)))
        return results

    def _split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, np.cumsum([len(scales) for scales in self._scales[:-1]], dtype=int))


def _widths(chunk: Chunk) -> Integers:
    return np.asarray(chunk.group_sizes.reshape(-1, GROUPS).sum(axis=1, dtype=np.intp))


def fit_ridge(
    matrix: FeatureMatrix, target: Floats, variances: Floats, l2_penalty: float
) -> Linear:
    """Ridge regression of a target between 0 and 1."""
    scale = np.sqrt(variances)

    def normal(weights: Floats) -> Floats:
        return scale * matrix.column_sums(matrix.predict(Linear(scale * weights)))

    goal = scale * matrix.column_sums(target - target.mean())
    return Linear(
        scale * solve(normal, goal, l2_penalty), min(float(target.mean()), _MAX_INTERCEPT)
    )


def solve(
    product: Callable[[Floats], Floats], goal: Floats, l2_penalty: float, steps: int = _STEPS
) -> Floats:
    """Conjugate gradients for product(x) + l2_penalty·x = goal.

    SciPy's `cg` does the same, but its import would add 0.5 s and 38 MB to every crawl.
    """
    solution, residual, direction = np.zeros_like(goal), goal, goal
    error = residual @ residual
    for _ in range(steps):
        if error < 1e-12:
            break
        image = product(direction) + l2_penalty * direction
        step = error / (direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        error, previous = residual @ residual, error
        direction = residual + error / previous * direction
    return solution
