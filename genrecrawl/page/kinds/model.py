"""The learnt part of telling a page's kind: linear models, stored as plain arrays."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.kinds.features import Features

MODEL_FILE = "kinds.npz"
# There is one model for each way in which a page can be read: with its markup and its English
# words, with its markup and only the cues of another language's words, as plain text, at a glance.
VIEWS = ("english_markup", "markup", "text", "glance")
# Words of other languages are not learnt: nearly all their labelled pages are articles or recipes.
WORD_GROUPS = ("label words", "prose words")
_STEP = 1 / 32  # to which weights are rounded, so that they pack well
_FEW_NAMES = 8  # keeps one name on a nearly empty page from deciding alone
_MOST_DEVIATIONS = 3

Floats = NDArray[np.floating]


def view_of(features: Features) -> str:
    if not features.has_markup:
        return "text"
    return "english_markup" if features.is_english else "markup"


@dataclass(frozen=True)
class Encoder:
    """Turns features into a sparse vector: the measurements first, then the known names."""

    vocabulary: Mapping[str, Mapping[str, int]]  # each group's names, and their columns
    means: Floats
    deviations: Floats

    def encode(self, features: Features) -> tuple[list[int], Floats]:
        numbers = (np.fromiter(features.numbers.values(), float) - self.means) / self.deviations
        columns = list(range(len(numbers)))
        values = numbers.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS).tolist()
        for group, known in self.vocabulary.items():
            if group in WORD_GROUPS and not features.is_english:
                continue
            # No name has the column 0.
            found = sorted(filter(None, map(known.get, features.names.get(group, ()))))
            columns += found
            values += [(len(found) + _FEW_NAMES) ** -0.5] * len(found)
        return columns, np.array(values, np.float32)

    @classmethod
    def of(cls, groups: Mapping[str, Sequence[str]], means: Floats, deviations: Floats) -> Self:
        vocabulary, column = {}, len(means)
        for group, names in groups.items():
            vocabulary[group] = dict(zip(names, range(column, column + len(names)), strict=True))
            column += len(names)
        return cls(vocabulary, means, deviations)


@dataclass(frozen=True)
class LinearModel:
    encoder: Encoder
    weights: Floats  # a row for each column of the encoder, and a last one for the intercepts

    def probabilities(self, features: Features) -> Floats:
        columns, values = self.encoder.encode(features)
        scores = values @ self.weights.take(columns, axis=0) + self.weights[-1]
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())


@dataclass(frozen=True)
class KindModel:
    kinds: Sequence[str]
    views: Mapping[str, LinearModel]

    def probabilities(self, features: Features, view: str = "") -> dict[str, float]:
        found = self.views[view or view_of(features)].probabilities(features)
        return dict(zip(self.kinds, found.tolist(), strict=True))

    def to_bytes(self) -> bytes:
        arrays = {"kinds": _pack(self.kinds)}
        for view, model in self.views.items():
            encoder = model.encoder
            weights = model.weights.copy()
            weights[len(encoder.means) :] = (weights[len(encoder.means) :] / _STEP).round() * _STEP
            arrays[f"{view}.weights"] = weights.astype(np.float16)
            arrays[f"{view}.scales"] = np.array([encoder.means, encoder.deviations])
            arrays[f"{view}.groups"] = _pack(list(encoder.vocabulary))
            for group, names in encoder.vocabulary.items():
                arrays[f"{view}.{group}"] = _pack(list(names))
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        views = {}
        for view in VIEWS:
            groups = {g: _unpack(arrays[f"{view}.{g}"]) for g in _unpack(arrays[f"{view}.groups"])}
            encoder = Encoder.of(groups, *arrays[f"{view}.scales"])
            views[view] = LinearModel(encoder, arrays[f"{view}.weights"].astype(np.float32))
        return cls(_unpack(arrays["kinds"]), views)


@cache
def shipped_model() -> KindModel:
    return KindModel.from_bytes(
        files("genrecrawl").joinpath("data", "models", MODEL_FILE).read_bytes()
    )


def _pack(names: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join(names).encode(), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\0") if packed.size else []
