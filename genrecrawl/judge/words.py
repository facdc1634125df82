"""A text's words as numbers: a hash of each one's stem, and its rows in the table of vectors."""

import struct
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.inflection import word_stem
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import WORD_START, pieces, table, word_pieces

_UNSPACED = ("zh", "ja", "th")  # languages in which `words` gives single characters
_LONGEST_WORD = 40
_SHORTEST_PART = 4  # of a compound; shorter words lie inside others by chance
_JOINTS = ("", "s", "n", "e", "en", "er", "es")


class Encoded(NamedTuple):
    """Four bytes a number, so that `bytes.count` finds words and phrases."""

    stems: bytes
    rows: bytes


@lru_cache(maxsize=32)  # a page's first look and its score read the same texts
def encode(text: str, language: str | None) -> Encoded:
    """A compound has its own stem, and then those of its parts."""
    if not (found := words(text, accents=False)):
        return Encoded(b"", b"")
    stems, rows = map(b"".join, zip(*map(_word_encoder(language), found), strict=True))
    return Encoded(stems, pieces(text).astype("<u4").tobytes() if language in _UNSPACED else rows)


def search_key(term: str, language: str | None) -> bytes:
    """What the stems of a text in this language hold if it has the term."""
    stems = encode(term, language).stems
    return stems[:4] if len(words(term)) == 1 else stems


def is_known(word: str) -> bool:
    return WORD_START + word.casefold() in table().rows


@cache
def _word_encoder(language: str | None) -> Callable[[str], tuple[bytes, bytes]]:
    stem = word_stem.__wrapped__  # one cache is enough

    @lru_cache(maxsize=1 << 16)
    def encoded(word: str) -> tuple[bytes, bytes]:
        parts = _compound_parts(word) if language in COMPOUNDING else ()
        stems = [crc32(stem(each, language).encode()) for each in (word, *parts)]
        is_word = len(word) <= _LONGEST_WORD and not word.isdigit()
        rows = word_pieces.__wrapped__(word) if is_word else ()
        return struct.pack(f"<{len(stems)}I", *stems), struct.pack(f"<{len(rows)}I", *rows)

    return encoded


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
