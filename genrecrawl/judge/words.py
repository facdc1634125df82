"""A text's words as numbers: a hash of each one's stem, and its rows in the table of vectors."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple
from zlib import crc32

import numpy as np

from genrecrawl.memory import WordCache
from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.inflection import word_stem
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import WORD_START, pieces, table, word_pieces

_UNSPACED = ("zh", "ja", "th")  # languages in which `words` gives single characters
_BREAK, _END = "zqxbreakxqz", b"\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8"  # after each of several texts
_ENTRY, _STEM, _ROW = struct.Struct("<2I").pack, 0, 1
_LONGEST_WORD = 40
_LEAST_WEIGHT = 0.15  # function words have less
_SHORTEST_PART = 4  # of a compound; shorter words lie inside others by chance
_JOINTS = ("", "s", "n", "e", "en", "er", "es")


class Encoded(NamedTuple):
    """An entry a text. A number has four bytes, so that `bytes.count` finds words and phrases."""

    stems: list[bytes]  # a compound has its own, and then those of its parts
    rows: list[bytes]  # of the words that have a meaning of their own


def encode(texts: Sequence[str], language: str | None) -> Encoded:
    """All at once, which is quicker."""
    joined = " ".join(f"{text.replace(_BREAK, ' ')} {_BREAK}" for text in texts)
    encoded = b"".join(map(_word_cache(language).__getitem__, words(joined, accents=False)))
    numbers, sorts = np.frombuffer(encoded, "<u4").reshape(-1, 2).T
    stems, rows = (numbers[sorts == sort].tobytes().split(_END)[:-1] for sort in (_STEM, _ROW))
    if language in _UNSPACED:
        rows = [pieces(text).astype("<u4").tobytes() for text in texts]
    return Encoded(stems, rows)


def search_keys(terms: Sequence[str], language: str | None) -> list[bytes]:
    """What the stems of a text in this language hold if it has each term."""
    both = zip(terms, encode(terms, language).stems, strict=True)
    return [stems[:4] if len(words(term)) == 1 else stems for term, stems in both]


def is_known(word: str) -> bool:
    return WORD_START + word.casefold() in table().rows


@lru_cache(maxsize=8)  # each holds many words
def _word_cache(language: str | None) -> WordCache[str]:
    """A word's stems and rows, each followed by which of the two it is."""
    stem, rows_of = word_stem.__wrapped__, word_pieces.__wrapped__  # one cache is enough
    weights = table().weights

    def encoded(word: str) -> bytes:
        if word == _BREAK:
            return b"".join(starmap(_ENTRY, product(struct.unpack("<2I", _END), (_STEM, _ROW))))
        parts = _compound_parts(word) if language in COMPOUNDING else ()
        stems = [_ENTRY(crc32(stem(each, language).encode()), _STEM) for each in (word, *parts)]
        rows = rows_of(word) if len(word) <= _LONGEST_WORD and not word.isdigit() else ()
        return b"".join(stems + [_ENTRY(r, _ROW) for r in rows if weights.item(r) >= _LEAST_WEIGHT])

    return WordCache(encoded, 1 << 16, _LONGEST_WORD)


def _compound_parts(word: str) -> tuple[str, ...]:
    """The two words that it joins, if they are commoner than itself (Koehn and Knight 2003)."""
    if not 2 * _SHORTEST_PART <= len(word) <= _LONGEST_WORD:
        return ()
    rows = table().rows
    best = rows.get(WORD_START + word, len(rows))
    parts: tuple[str, ...] = ()
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        if (last := rows.get(WORD_START + word[cut:], best)) < best:
            for first in (word[:cut].removesuffix(joint) for joint in _JOINTS):
                rank = max(last, rows.get(WORD_START + first, best))
                if rank < best and len(first) >= _SHORTEST_PART:
                    best, parts = rank, (first, word[cut:])
    return parts
