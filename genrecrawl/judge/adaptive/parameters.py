"""All that the scorer has learnt, which is enough to score a new page, and its form as JSON."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats, Integers
from genrecrawl.judge.adaptive.corrections import Correction
from genrecrawl.judge.adaptive.hashing import COLUMNS
from genrecrawl.judge.adaptive.linear import Linear

MAX_SAVED_WEIGHTS = 3000
MAX_SAVED_BLOCKS = 8000
_WEIGHT = np.dtype([("column", "<u2"), ("value", "<f2")])


class Scores(NamedTuple):
    total: Floats  # from 0 up, on the scale of the cut
    by_list: Floats  # two rows, the genre and the content scores, from 0 to 1


@dataclass
class Parameters:
    term_weights: Floats
    cut: float
    kinds: tuple[str, ...] = ()  # the topic's, or the one that its best pages have
    languages: tuple[str, ...] = ()  # likewise; empty for any
    has_match: bool = False  # the cut can be trusted; by terms, only once a page clearly matches
    genre_cut: float = 0.0  # with a kind: the evidence of each list that gives even odds
    subject_cut: float = 0.0
    similarity_range: tuple[float, float] = (0.0, 0.0)  # and the log-odds that `topic` may add
    boilerplate: Integers = field(default_factory=lambda: np.zeros(0, np.uint32))
    genre: Linear | None = None  # predicts similarity to the best pages of the genre
    topic: Linear | None = None  # and to the best pages of the whole topic
    correction: Correction | None = None

    def to_dict(self) -> dict[str, Any]:
        hashed, dense = self.correction or (None, np.zeros(0))
        return {
            "term_weights": self.term_weights.tolist(),
            "cut": self.cut,
            "kinds": list(self.kinds),
            "languages": list(self.languages),
            "has_match": self.has_match,
            "genre_cut": self.genre_cut,
            "subject_cut": self.subject_cut,
            "similarity_range": list(self.similarity_range),
            "boilerplate": _encode(self.boilerplate[:MAX_SAVED_BLOCKS].astype("<u4")),
            "genre": _save(self.genre),
            "topic": _save(self.topic),
            "correction": hashed and {"hashed": _save(hashed), "dense": dense.tolist()},
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        correction, (low, high) = data["correction"], data["similarity_range"]
        return cls(
            np.array(data["term_weights"], float),
            float(data["cut"]),
            tuple(data["kinds"]),
            tuple(data["languages"]),
            bool(data["has_match"]),
            float(data["genre_cut"]),
            float(data["subject_cut"]),
            (float(low), float(high)),
            np.frombuffer(b64decode(data["boilerplate"]), "<u4"),
            data["genre"] and _load(data["genre"]),
            data["topic"] and _load(data["topic"]),
            correction and Correction(_load(correction["hashed"]), np.array(correction["dense"])),
        )


def _save(model: Linear | None) -> dict[str, Any] | None:
    if model is None:
        return None
    used = np.flatnonzero(model.weights)
    largest = used[np.argsort(-np.abs(model.weights[used]), kind="stable")[:MAX_SAVED_WEIGHTS]]
    records = np.empty(len(largest), _WEIGHT)
    records["column"], records["value"] = largest, model.weights[largest]
    return {"bias": model.bias, "weights": _encode(records)}


def _load(data: Mapping[str, Any]) -> Linear:
    records = np.frombuffer(b64decode(data["weights"]), _WEIGHT)
    weights = np.zeros(COLUMNS)
    weights[records["column"]] = records["value"]
    return Linear(weights, float(data["bias"]))


def _encode(values: np.ndarray) -> str:
    return b64encode(values.tobytes()).decode()
