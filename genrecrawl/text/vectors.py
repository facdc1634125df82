"""The meaning of words and texts, in some fifty languages, as vectors from a shipped table.

A text is the sum of its word pieces' rows, the rarer ones weighing more (Arora, Liang and Ma 2017).
`training/vectors.py` makes the table.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_WORD = re.compile(r"[^\s!-/:-@\[-`{-¿\u2000-\u206f\u3000-\u3002，]{1,40}")
_WORD_START = "▁"
_LONGEST_PIECE = 16
_HALF_WEIGHT = 1e-4  # the probability of a piece that counts half as much as the rarest


class Table(NamedTuple):
    rows: dict[str, int]  # by piece
    vectors: NDArray[np.int8]
    weights: Vectors


@cache
def table() -> Table:
    with files("genrecrawl").joinpath("data", "models", "vectors.npz").open("rb") as file:
        stored = np.load(file)
        pieces = stored["pieces"].tobytes().decode().split("\n")
        probabilities = np.exp(-stored["surprise"].astype(np.float32))
        rows = dict(zip(pieces, range(len(pieces)), strict=True))
        return Table(rows, stored["vectors"], _HALF_WEIGHT / (_HALF_WEIGHT + probabilities))


@lru_cache(maxsize=1 << 17)
def word_pieces(word: str) -> tuple[int, ...]:
    """The rows of a word in lower case, by the longest match from its left."""
    rows, rest, found = table().rows, _WORD_START + word, []
    while rest:
        end = min(len(rest), _LONGEST_PIECE)
        while end and rest[:end] not in rows:
            end -= 1
        if end:
            found.append(rows[rest[:end]])
        rest = rest[end or 1 :]
    return tuple(found)


def pieces(text: str) -> NDArray[np.int32]:
    found = chain.from_iterable(map(word_pieces, _WORD.findall(text.lower())))
    return np.fromiter(found, np.int32)


def embed(texts: Sequence[str]) -> Vectors:
    """A row for each text, of length 1, or 0 if it has no word. Dot products are cosines."""
    _, vectors, weights = table()
    sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
    for number, text in enumerate(texts):
        rows = pieces(text)
        sums[number] = weights[rows] @ vectors[rows]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)  # type: ignore[no-any-return]
