"""The kinds that a text's wording tells, such as news, reviews and interviews.

A linear model for each, learnt from texts that people labelled: see `training/kind_genres.py`.
"""

import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.text.vectors import Vectors, embed

MODEL_FILE = "genres.npz"
DIMENSIONS = 192
GENRES = (
    *("news", "news report", "sports report", "opinionated news", "magazine article"),
    *("historical article", "opinion", "opinion blog", "editorial", "review", "advice", "sermon"),
    *("how-to", "interview", "speech", "biography", "description", "informational description"),
    *("encyclopedia article", "information blog", "personal blog", "narrative blog"),
    *("community blog", "travel blog", "legal", "promotion", "sales description"),
    *("product promotion", "questions and answers", "lyrics", "poem", "fiction"),
    *("official report", "recipe", "forum", "listing", "service", "job", "event", "course", "faq"),
    "paper",
)
# In other languages, only a text's meaning is read.
LANGUAGES = frozenset({"en", "fr", "sv", "sl"})

_TOKEN = re.compile(r"\w{1,40}|\S")
_LONGEST_TEXT, _LONGEST_MEANING = 3000, 2000  # characters
_STEM, _OPENING = 5, 25  # letters; tokens
MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
# The groups: stems, their pairs, the opening's stems, triples of tokens' shapes.
_SCALES = np.array([1.0, 0.8, 0.3, 0.5], np.float32)


class Wording(NamedTuple):
    keys: NDArray[np.uint32]  # hashes, each once; the two lowest bits are its group
    counts: NDArray[np.intp]
    meaning: Vectors
    scales: Vectors  # how much each group counts

    @classmethod
    def of(cls, groups: Iterable[NDArray[np.uint32]], scales: Vectors, text: str = "") -> Self:
        keys = np.concatenate([hashes << 2 | group for group, hashes in enumerate(groups)])
        keys, counts = np.unique(keys.astype(np.uint32), return_counts=True)
        return cls(keys, counts, embed([text], DIMENSIONS)[0], scales)


def wording_of(text: str) -> Wording:
    tokens = _TOKEN.findall(text[:_LONGEST_TEXT])
    stems, shapes = np.frombuffer(b"".join(map(_hashes, tokens)), "<u4").reshape(-1, 2).T
    groups = (
        stems,
        stems[:-1] * MIXERS[0] + stems[1:],
        stems[:_OPENING],
        shapes[:-2] * MIXERS[1] + shapes[1:-1] * MIXERS[2] + shapes[2:],
    )
    return Wording.of(groups, _SCALES, text[:_LONGEST_MEANING])


@lru_cache(maxsize=1 << 16)
def _hashes(token: str) -> bytes:
    """Of its stem and of its shape."""
    if token.isdigit():
        stem = shape = "0" * min(len(token), _STEM)
    elif token.isalnum():
        stem, shape = token[:_STEM].lower(), "A" if token.isupper() else "Xx"[token[0].islower()]
    else:
        stem = shape = "'" if token in "’‘" else '"' if token in "“”„«»" else token
    hashes = (zlib.crc32(part.encode(errors="replace")) for part in (stem, shape))
    return b"".join(value.to_bytes(4, "little") for value in hashes)


def tf_idf(
    wording: Wording, known: NDArray[np.uint32], idf: Vectors
) -> tuple[NDArray[np.intp], Vectors]:
    """The rows of the known keys, and their values. Each group has the length of its scale."""
    rows = known.searchsorted(wording.keys).clip(max=len(known) - 1)
    found = known[rows] == wording.keys
    rows, groups = rows[found], wording.keys[found] & 3
    values = (1 + np.log(wording.counts[found], dtype=np.float32)) * idf[rows]
    lengths = np.sqrt(np.bincount(groups, values**2, len(wording.scales)) + 1)
    return rows, values * (wording.scales / lengths).astype(np.float32)[groups]


@dataclass(frozen=True)
class Stored:
    """A model whose fields are arrays."""

    def to_bytes(self) -> bytes:
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data))
        return cls(*(arrays[field.name] for field in fields(cls)))

    @classmethod
    @cache
    def shipped(cls, name: str) -> Self:
        return cls.from_bytes(files("genrecrawl").joinpath("data", "models", name).read_bytes())


@dataclass(frozen=True)
class GenreModel(Stored):
    """Each array of weights has a column for each of `GENRES`."""

    keys: NDArray[np.uint32]  # sorted
    idf: Vectors
    key_weights: NDArray[np.int8]
    key_steps: Vectors  # what one unit of `key_weights` is worth
    meaning_weights: Vectors  # beside the keys', with the intercepts last
    meaning_alone: Vectors

    def log_odds(self, wording: Wording, language: str | None) -> Vectors:
        weights = self.meaning_weights if language in LANGUAGES else self.meaning_alone
        found: Vectors = wording.meaning @ weights[:-1] + weights[-1]
        if language in LANGUAGES:
            rows, values = tf_idf(wording, self.keys, self.idf)
            found += values @ self.key_weights.take(rows, axis=0) * self.key_steps
        return found


def model_for(url: str) -> GenreModel:
    """Benchmarks replace this, to judge each text by a model that never saw it."""
    return GenreModel.shipped(MODEL_FILE)
