"""Spherical k-means, on term vectors or their principal components, and the choice of k."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from genrecrawl.published.clustering.sparse import SparseRows

Points = NDArray[np.float32]
Labels = NDArray[np.intp]
_Rows = TypeVar("_Rows", Points, SparseRows)

MAX_AUTOMATIC_K = 12

_DIMENSIONS = 20
_OVERSAMPLES = 15
_POWER_ITERATIONS = 7
_RESTARTS = 30
_MAX_ITERATIONS = 50
_SAMPLE = 4_000  # restarts and trials of k use no more pages than this
_PENALTY_PER_GROUP = 0.02  # in silhouette width
_EPSILON = 1e-5


def reduce_dimensions(vectors: SparseRows, k: int | None, random: Generator) -> Points:
    """The pages on their main principal components, as unit vectors.

    Two pages on one subject share few words, so k-means on the raw vectors stalls at once. This
    is a randomised SVD that centres the matrix on the fly, which keeps it sparse.
    """
    dimensions = max(_DIMENSIONS, k or 0)
    mean = np.ones(len(vectors)) @ vectors / np.float32(len(vectors))
    axes = random.standard_normal((len(mean), dimensions + _OVERSAMPLES), dtype=np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(vectors @ axes - mean @ axes).Q
        axes = (basis.T @ vectors).T - np.outer(mean, basis.sum(axis=0))
    components = np.linalg.svd(axes, full_matrices=False).U[:, :dimensions]
    return l2_normalise(vectors @ components - mean @ components)


def kmeans(points: _Rows, k: int, random: Generator, restarts: int = _RESTARTS) -> Labels:
    """Each point's group, from the best of several starts. Fewer than k if points coincide."""
    sample = _sample(points, random)
    tries = (_lloyd(sample, _kmeans_plus_plus(sample, k, random)) for _ in range(restarts))
    best = max(tries, key=lambda centres: float((sample @ centres.T).max(axis=1).sum()))
    nearest = (points @ _lloyd(points, best).T).argmax(axis=1)
    return np.unique(nearest, return_inverse=True)[1]


def choose_k(points: Points, random: Generator) -> int:
    """The k with the best silhouette, less a penalty per group: on text it creeps up with k."""
    sample = _sample(points, random)
    # More groups than pages in a group would be a list again, and no overview.
    candidates = range(2, min(MAX_AUTOMATIC_K, round(len(sample) ** 0.5)) + 1)
    widths = {k: silhouette(sample, kmeans(sample, k, random, restarts=8)) for k in candidates}
    return max([1, *widths], key=lambda k: widths.get(k, 0) - _PENALTY_PER_GROUP * k)


def silhouette(points: Points, labels: Labels) -> float:
    """Rousseeuw's mean width by cosine distance, from group sums instead of all pairs."""
    sizes = np.bincount(labels)
    if len(sizes) < 2:
        return 0.0
    distances = sizes - points @ _sums(points, labels, len(sizes)).T
    own = np.arange(len(points)), labels
    within = distances[own] / np.maximum(sizes[labels] - 1, 1)
    distances[own] = np.inf
    between = (distances / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), _EPSILON)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def project_2d(points: Points, labels: Labels) -> Points:
    """Two coordinates for each point, on the plane that best shows the groups apart."""
    sizes = np.bincount(labels)
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))
    centres = (_sums(centred, labels, len(sizes)) / sizes[:, None])[labels]
    # Two centres span only a line; a little of the points' own spread supplies the other axis.
    spread = centres.T @ centres + 0.05 * centred.T @ centred
    projected: Points = centred @ np.linalg.eigh(spread).eigenvectors[:, :-3:-1]
    return projected


def l2_normalise(rows: Points) -> Points:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.where(lengths > _EPSILON, rows / np.maximum(lengths, _EPSILON), 0).astype(np.float32)


def _sample(points: _Rows, random: Generator) -> _Rows:
    size = len(points)
    return points[random.choice(size, _SAMPLE, replace=False)] if size > _SAMPLE else points


def _kmeans_plus_plus(points: Points | SparseRows, k: int, random: Generator) -> Points:
    """Each next centre is drawn in proportion to its distance from the others."""
    size = len(points)

    def draw(chances: NDArray[np.float64] | None = None) -> Points:
        row: Points = np.ones(1, np.float32) @ points[[random.choice(size, p=chances)]]
        return row

    centres, distances = [draw()], np.full(size, np.inf)
    if isinstance(points, SparseRows):
        lengths = replace(points, values=points.values**2) @ np.ones(points.width)
    else:
        lengths = (points * points).sum(axis=1)
    while len(centres) < k:
        squares = lengths + centres[-1] @ centres[-1] - 2 * (points @ centres[-1])
        distances = np.clip(squares, 0, distances)
        if distances.max() < _EPSILON:
            break
        centres.append(draw(distances / distances.sum()))
    return np.array(centres)


def _lloyd(points: Points | SparseRows, centres: Points) -> Points:
    for _ in range(_MAX_ITERATIONS):
        moved = l2_normalise(_sums(points, (points @ centres.T).argmax(axis=1), len(centres)))
        moved = np.where(moved.any(axis=1, keepdims=True), moved, centres)  # an empty group stays
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres


def _sums(points: Points | SparseRows, labels: Labels, k: int) -> Points:
    sums: Points = np.eye(k, dtype=np.float32)[labels].T @ points
    return sums
