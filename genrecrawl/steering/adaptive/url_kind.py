"""A page's kind from its URL alone: logistic regression over hashed character n-grams.

A whole batch of URLs is one array of bytes, so that no Python code runs for an n-gram.
"""

import io
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

MODEL_FILE = "urls.npz"
_HASH_BITS = 16
COLUMNS = 1 << _HASH_BITS
_MAX_CHARACTERS = 200
_TEXT_NGRAMS, _SHAPE_NGRAMS = (3, 5, 7), (4, 8)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_PADDING = "\0" * 7  # keeps an n-gram from reaching into the next URL
_FOLDED = bytes.maketrans(b"123456789_+ ", b"000000000---").lower()
_SHAPES = np.frombuffer(bytes.maketrans(string.ascii_lowercase.encode(), b"A" * 26), np.uint8)
_STORED_SCALE = 16  # weights are stored as bytes, in sixteenths

Floats = NDArray[np.floating]


class Ngrams(NamedTuple):
    columns: list[NDArray[np.intp]]  # for each n, of the n-gram that begins at each character
    starts: NDArray[np.intp]  # of each URL among the characters


def url_ngrams(urls: Sequence[str]) -> tuple[list[Ngrams], Floats]:
    """Those of the URLs' text and of their shape, such as `A.A/0/A-A-A`; and a scale for each."""
    joined = f"{_PADDING}\n".join([url[:_MAX_CHARACTERS].replace("\n", "") for url in urls])
    folded = f"\n{joined}{_PADDING}".encode(errors="replace").translate(_FOLDED)
    for beginning in b"\nhttps://", b"\nhttp://", b"\nwww.":
        folded = folded.replace(beginning, b"\n")
    text = np.frombuffer(folded, np.uint8)
    shape = _SHAPES.take(text)
    shape = shape[np.append(True, (shape[1:] != shape[:-1]) | (shape[1:] == 0))]
    of_text = _ngrams(text, _TEXT_NGRAMS)
    lengths = np.append(of_text.starts[1:], len(of_text.columns[0])) - of_text.starts
    return [of_text, _ngrams(shape, _SHAPE_NGRAMS)], lengths**-0.5


def _ngrams(text: NDArray[np.uint8], sizes: Sequence[int]) -> Ngrams:
    kept = np.flatnonzero(text)
    windows = np.ndarray(len(text) - len(_PADDING), "<u8", text, strides=1)[kept]
    hashes = [((windows & np.uint64(256**n - 1)) + np.uint64(n)) * _MULTIPLIER for n in sizes]
    columns = [(each >> np.uint64(64 - _HASH_BITS)).view(np.intp) for each in hashes]
    return Ngrams(columns, np.flatnonzero(text[kept] == ord("\n")))


@dataclass(frozen=True)
class UrlModel:
    """One kind against the rest, so that a crawl pays only for the kinds that it asks about."""

    kinds: Sequence[str]
    weights: Floats  # a row for each kind
    intercepts: Floats

    def probabilities(self, urls: Sequence[str], kinds: Sequence[str]) -> Floats:
        """A row for each of the kinds, and a column for each URL."""
        odds = np.zeros((len(kinds), len(urls)))
        if not urls:
            return odds
        views, scales = url_ngrams(urls)
        for row, kind in zip(odds, map(self.kinds.index, kinds), strict=True):
            weights = self.weights[kind]
            for columns, starts in views:
                row += np.add.reduceat(sum(map(weights.take, columns)), starts) * scales
            row += self.intercepts[kind]
        return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))))

    def to_bytes(self) -> bytes:
        weights = (self.weights * _STORED_SCALE).round().clip(-127, 127).astype(np.int8)
        file = io.BytesIO()
        np.savez_compressed(file, kinds=self.kinds, weights=weights, intercepts=self.intercepts)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = np.load(io.BytesIO(data), allow_pickle=False)
        weights = arrays["weights"].astype(np.float32) / _STORED_SCALE
        return cls(arrays["kinds"].tolist(), weights, arrays["intercepts"])


@cache
def shipped_model() -> UrlModel:
    return UrlModel.from_bytes(
        files("genrecrawl").joinpath("data", "models", MODEL_FILE).read_bytes()
    )


def url_kind_probabilities(urls: Sequence[str], kinds: Sequence[str]) -> Floats:
    """Benchmarks replace this, to judge each URL by a model that never saw its site."""
    return shipped_model().probabilities(urls, kinds)
