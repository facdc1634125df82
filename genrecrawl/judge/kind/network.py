"""The learnt weighing of a page's evidence: see `training/kind_judge.py`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genrecrawl.judge.kind.evidence import Columns
from genrecrawl.judge.kind.genres import Stored
from genrecrawl.text.vectors import Vectors

# A page is judged alone, then in its run.
MODEL_FILES = {"alone": "weigh_alone.npz", "pooled": "weigh_pooled.npz"}


@dataclass(frozen=True)
class Network(Stored):
    """One hidden layer of rectified units. The last row of each array holds the intercepts."""

    hidden: Vectors
    output: Vectors

    def log_odds(self, rows: Vectors) -> Vectors:
        units = (rows @ self.hidden[:-1] + self.hidden[-1]).clip(0)
        return units @ self.output[:-1] + self.output[-1]  # type: ignore[no-any-return]


def log_odds(stage: str, evidence: Columns, urls: Sequence[str]) -> Vectors:
    """Benchmarks replace this, to judge each page by a network that never saw its site."""
    return Network.shipped(MODEL_FILES[stage]).log_odds(as_rows(evidence))


def as_rows(evidence: Columns) -> Vectors:
    return np.column_stack(list(evidence.values()))
