"""The learnt weighing of a page's evidence: see `training/kind_judge.py`."""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.kind.evidence import Columns
from genrecrawl.text.vectors import Vectors

MODEL_FILE = "kind_judge.npz"
# A learnt kind and any other have different evidence. A page is judged alone, then in its run.
STAGES = ("known alone", "known pooled", "other alone", "other pooled")


class Network(NamedTuple):
    """One hidden layer of rectified units. The last row of each array holds the intercepts."""

    hidden: Vectors
    output: Vectors

    def log_odds(self, rows: Vectors) -> Vectors:
        units = (rows @ self.hidden[:-1] + self.hidden[-1]).clip(0)
        return units @ self.output[:-1] + self.output[-1]  # type: ignore[no-any-return]


def log_odds(stage: str, evidence: Columns, urls: Sequence[str]) -> Vectors:
    """Benchmarks replace this, to judge each page by a network that never saw its site."""
    return _shipped()[stage].log_odds(as_rows(evidence))


def as_rows(evidence: Columns) -> Vectors:
    return np.column_stack(list(evidence.values()))


def to_bytes(networks: Mapping[str, Network]) -> bytes:
    arrays = {
        f"{stage}.{name}": array
        for stage, network in networks.items()
        for name, array in network._asdict().items()
    }
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
    return file.getvalue()


def from_bytes(data: bytes) -> dict[str, Network]:
    arrays = np.load(io.BytesIO(data))
    return {stage: Network(*(arrays[f"{stage}.{n}"] for n in Network._fields)) for stage in STAGES}


@cache
def _shipped() -> dict[str, Network]:
    return from_bytes(files("genrecrawl").joinpath("data", "models", MODEL_FILE).read_bytes())
