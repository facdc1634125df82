"""The meaning of words and texts, in some fifty languages, as vectors from a shipped table.

It has rows for whole words, and for pieces that spell all others. A text is the sum of its rows,
the rarer ones weighing more (Arora, Liang and Ma 2017). `training/vectors.py` makes the table.
"""

import re
import string
import struct
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from genrecrawl.memory import WordCache

Vectors = NDArray[np.float32]
_Row = TypeVar("_Row")

DIMENSIONS = 192  # the most telling first, so the leading ones make a coarser table
WORD_START = "▁"

_WORD = re.compile(r"[^\s!-/:-@\[-`{-¿\u2000-\u206f\u3000-\u3002，]{1,40}")
_NO_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_EMBEDDED_AT_ONCE = 128
_LONGEST_PIECE = 24
_SHORTEST_INNER_WORD = 4
_HALF_WEIGHT = 2e-4  # the frequency of a piece that counts half as much as the rarest


class Packed:
    """Rows of four bits a number, unpacked as they are taken. All have about one length."""

    def __init__(self, levels: NDArray[np.uint8]) -> None:
        self._levels, self.shape = levels, (len(levels), DIMENSIONS)

    def __getitem__(self, rows: Any) -> Vectors:
        levels = self._levels.take(rows, axis=0)
        vectors = np.concatenate([levels >> 4, levels & 15], axis=-1).astype(np.float32)
        vectors -= np.float32(7.5)
        return vectors


class Table(NamedTuple):
    rows: dict[str, int]  # by piece, the commonest first
    vectors: Packed
    weights: Vectors


@cache
def table() -> Table:
    with files("genrecrawl").joinpath("data", "models", "vectors.npz").open("rb") as file:
        stored = np.load(file)
        pieces, levels = stored["pieces"].tobytes().decode().split("\n"), stored["levels"]
        frequencies = np.exp(-stored["surprise"].astype(np.float32))
    rows = dict(zip(pieces, range(len(pieces)), strict=True))
    return Table(rows, Packed(levels), _HALF_WEIGHT / (_HALF_WEIGHT + frequencies))


def split_word(word: str, rows: Mapping[str, _Row]) -> list[_Row]:
    """By the longest match from its left. A compound's later parts may be whole words too."""
    rest, found = WORD_START + word, []
    while rest:
        shortest = _SHORTEST_INNER_WORD if len(rest) <= len(word) else _LONGEST_PIECE + 1
        for end in range(min(len(rest), _LONGEST_PIECE), 0, -1):
            row = rows.get(WORD_START + rest[:end]) if end >= shortest else None
            if row is not None or (row := rows.get(rest[:end])) is not None:
                found.append(row)
                break
        rest = rest[end:]
    return found


@lru_cache(maxsize=1 << 15)
def word_pieces(word: str) -> tuple[int, ...]:
    """The rows of a word whose case is folded."""
    rows = table().rows
    whole = rows.get(WORD_START + word)
    return tuple(split_word(word, rows)) if whole is None else (whole,)


def _token_rows(token: bytes) -> bytes:
    found = _WORD.findall(token.decode(errors="surrogatepass"))
    rows = [row for word in found for row in word_pieces.__wrapped__(word)]
    return struct.pack(f"{len(rows)}i", *rows)


_TOKEN_ROWS = WordCache(_token_rows, 1 << 17, longest=80)


def _packed_rows(text: str) -> bytes:
    tokens = text.casefold().encode(errors="surrogatepass").translate(_NO_PUNCTUATION).split()
    return b"".join(map(_TOKEN_ROWS.__getitem__, tokens))


def pieces(text: str) -> NDArray[np.int32]:
    return np.frombuffer(_packed_rows(text), np.int32)


def embed(texts: Sequence[str], dimensions: int = DIMENSIONS // 2) -> Vectors:
    """A row for each text, of length 1, or 0 if it has no word. Dot products are cosines."""
    sums = np.zeros((len(texts), dimensions), np.float32)
    for first in range(0, len(texts), _EMBEDDED_AT_ONCE):
        each = list(map(_packed_rows, texts[first : first + _EMBEDDED_AT_ONCE]))
        rows = np.frombuffer(b"".join(each), np.int32)
        weights, vectors = table().weights[rows], table().vectors[rows][:, :dimensions]
        bounds = pairwise(accumulate((len(own) // 4 for own in each), initial=0))
        for number, (start, end) in enumerate(bounds, first):
            sums[number] = weights[start:end] @ vectors[start:end]
    return unit(sums)


def unit(vectors: NDArray[Any]) -> Vectors:
    """Each at length 1, or 0."""
    found = vectors.astype(np.float32)
    found /= np.sqrt(np.einsum("...i,...i", found, found))[..., None] + 1e-9
    return found
