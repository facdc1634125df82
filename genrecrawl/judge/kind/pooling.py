"""What a run's other pages say about a page: those of its template, and those that read alike."""

import re
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass

import numpy as np

from genrecrawl.judge.kind.evidence import Columns, Pages, sigmoid
from genrecrawl.text.vectors import Vectors

_NUMBER = re.compile(r"\d+")
_INDEX = re.compile(r"/(?:index\.\w+)?$")
_PAGER = re.compile(r"/(?:page|p[aá]gina|seite)/$")
_LEAST_ODDS = -8.0
_FEW = 3  # a run's best pages, whose mean stands for the best
_RIDGE = 5.0
_PART = 4096  # pages


class Places:
    """Where pages stand in their sites. A folder stands for a template, whatever its numbers."""

    def __init__(self, urls: Sequence[str]) -> None:
        self.own, self.folders, self.hosts = [], [], []
        for url in urls:
            address, mark, _ = url.partition("://")[2].partition("?")
            host, slash, path = _INDEX.sub("", address).partition("/")
            own = host + slash + _NUMBER.sub("0", path)
            self.own.append("" if mark else own + "/")
            self.folders.append(own + mark if mark else own[: own.rfind("/") + 1] or host)
            self.hosts.append(host)


@dataclass(frozen=True)
class Pool:
    """A run, summed up for one name. It is plain data."""

    folders: dict[str, list[float]]  # of several pages: their number, then `_summary`'s means
    hosts: dict[str, list[float]]
    best: list[float]  # the log odds of the best pages and folder; the likely pages' resemblance
    weights: list[float]  # of `_traits`, for a page's resemblance to the likely pages

    @classmethod
    def of(cls, places: Places, features: Sequence[bytes], odds: Vectors) -> "Pool":
        shares = sigmoid(odds)
        rows = (np.column_stack([_traits(features[part]), shares[part]]) for part in parts(shares))
        products = np.sum([some.T @ some for some in rows], axis=0)
        gram = products[:-1, :-1] + _RIDGE * np.eye(len(products) - 1)
        weights = np.linalg.solve(gram, products[:-1, -1]).astype(np.float32)
        resemblance = np.hstack([_traits(features[part]) @ weights for part in parts(features)])
        summary = _summary(odds, resemblance)
        folders = _means(places.folders, summary)
        best = [
            float(np.sort(summary[:, 1])[-_FEW:].mean()),
            max((means[1] for means in folders.values()), default=_LEAST_ODDS),
            float(shares**2 @ resemblance / (shares @ shares + 1e-9)),
        ]
        return cls(folders, _means(places.hosts, summary), best, weights.tolist())

    def evidence(self, places: Places, features: Sequence[bytes], odds: Vectors) -> Columns:
        own = _summary(odds, _traits(features) @ np.array(self.weights, np.float32))
        _, odds, _, share, resemblance = own.T
        size, mean, square, folder_share, folder_resemblance = _look_up(
            self.folders, places.folders, own
        )
        best_page, best_folder, usual = self.best
        usual = max(usual, 0.0) + 0.05
        spread = np.sqrt((square - mean**2).clip(0))
        children, child_odds, *_ = _look_up(self.folders, places.own, own)
        return {
            "odds": odds,
            "share": share,
            "below the best": (odds - best_page).clip(max=0),
            "resemblance": (resemblance / usual).clip(0, 1.5),
            "folder size": np.log(size).clip(max=4),
            "above its folder": mean - odds,
            "pulled to its folder": (mean - odds) / (1 + spread**2),
            "folder spread": spread,
            "folder share": folder_share,
            "folder below the best": (mean - best_folder).clip(max=0) * (size > 1),
            "folder resemblance": (folder_resemblance / usual).clip(0, 1.5),
            "host share": _look_up(self.hosts, places.hosts, own)[3],
            "paginated": np.array([bool(_PAGER.search(own)) for own in places.folders], np.float32),
            "children": np.log(children).clip(max=3),
            "children share": sigmoid(child_odds) * (children > 1),
        }


def parts(pages: Sized) -> Iterator[slice]:
    """A large run is unpacked a part at a time."""
    return (slice(first, first + _PART) for first in range(0, len(pages), _PART))


def _traits(features: Sequence[bytes]) -> Vectors:
    pages, constant = Pages(features), np.ones((len(features), 1), np.float32)
    return np.hstack([pages.meanings, sigmoid(pages.kinds), pages.genres / 20, constant])


def _summary(odds: Vectors, resemblance: Vectors) -> Vectors:
    odds = odds.clip(_LEAST_ODDS, -_LEAST_ODDS)
    return np.column_stack([np.ones_like(odds), odds, odds**2, sigmoid(odds), resemblance])


def _means(keys: Sequence[str], summary: Vectors) -> dict[str, list[float]]:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    groups = np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))
    sums = np.column_stack([np.bincount(groups, column) for column in summary.T]).astype(float)
    sums[:, 1:] /= sums[:, :1]
    return {
        key: row for key, row in zip(numbers, sums.round(4).tolist(), strict=True) if row[0] > 1
    }


def _look_up(means: dict[str, list[float]], keys: Sequence[str], own: Vectors) -> Vectors:
    """A row for each of the means. A page with no others in its group stands for the group."""
    found = own.copy()
    if rows := [row for row, key in enumerate(keys) if key in means]:
        found[rows] = [means[keys[row]] for row in rows]
    return found.T
