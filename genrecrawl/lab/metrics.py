"""Precision, recall and F1 against a gold list."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Confusion(NamedTuple):
    true_positives: int
    false_positives: int
    false_negatives: int

    @property
    def kept(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def wanted(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def precision(self) -> float:
        return self.true_positives / max(1, self.kept)

    @property
    def recall(self) -> float:
        return self.true_positives / max(1, self.wanted)

    @property
    def f1(self) -> float:
        return 2 * self.true_positives / max(1, self.kept + self.wanted)

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1} | self._asdict()


class Cut(NamedTuple):
    threshold: float
    confusion: Confusion


def compare(kept: Iterable[str], gold: Iterable[str]) -> Confusion:
    found, wanted = set(kept), set(gold)
    return Confusion(len(found & wanted), len(found - wanted), len(wanted - found))


def cut_at(threshold: float, scores: NDArray[np.float64], wanted: NDArray[np.bool_]) -> Cut:
    """What a threshold keeps: the pages that score above 0 and at least as much."""
    kept = (scores > 0) & (scores >= threshold)
    hits = int((kept & wanted).sum())
    return Cut(threshold, Confusion(hits, int(kept.sum()) - hits, int(wanted.sum()) - hits))


def oracle(
    scores: Sequence[float] | NDArray[np.float64], wanted: Sequence[bool] | NDArray[np.bool_]
) -> Cut:
    """The highest of the thresholds that give the best F1. It uses the answers: no crawl has it."""
    values, answers = np.asarray(scores, dtype=np.float64), np.asarray(wanted, dtype=np.bool_)
    order = np.argsort(-values)[: np.count_nonzero(values > 0)]
    if not len(order):
        return cut_at(0.0, values, answers)
    ranked = values[order]
    ends = np.flatnonzero(np.diff(ranked, append=0))  # equal scores are kept or dropped together
    f1 = 2 * answers[order].cumsum()[ends] / (ends + 1 + answers.sum())
    return cut_at(float(ranked[ends[np.argmax(f1)]]), values, answers)
