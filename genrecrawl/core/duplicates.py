"""One page at many URLs, exactly or but for a date, a counter or an advert.

Similarity alone would join short pages that share a long template. So near copies must have the
same title and first headings, and differ by few words in absolute terms. An odd sketch
(Mitzenmacher, Pagh and Pham 2014) measures just that: each feature flips one bit, so shared
features cancel when two sketches are compared.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from genrecrawl.core.page import Page

_VERSION = 1
_WORD_BITS, _NUMBER_BITS = 1024, 256
_PROBES = 8  # least hashes, by which likely copies find one another
_LAYOUT = struct.Struct(f"<B8s8sI{4 * _PROBES}s{_WORD_BITS // 8}s{_NUMBER_BITS // 8}s")
_ONLY_DIGITS = bytes(byte if chr(byte) in "0123456789" else 32 for byte in range(256))
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)

_FEWEST_WORDS = 25  # in a shorter page, every word and number matters
_MOST_RIVALS = 8  # compared for each probe, which keeps grouping linear

_latest: tuple[Page, bytes] | None = None


class _Sketch(NamedTuple):
    url: str
    own_words: int  # outside links
    probes: bytes
    words: int
    numbers: int


def fingerprint(page: Page) -> bytes:
    """About 200 bytes to store with a page. Exact copies have equal fingerprints."""
    global _latest  # the log and the trap guard each ask for the page that has just arrived
    latest = _latest
    if latest is None or latest[0] is not page:
        _latest = latest = page, _fingerprint(page)
    return latest[1]


def _fingerprint(page: Page) -> bytes:
    text = page.text.encode(errors="replace")
    # Without text there is nothing to call a copy, as with frames or a page of pictures.
    identity = text or " ".join([link.url for link in page.links] or [page.url]).encode()
    outline = "\n".join([page.title, *page.headings[:3]]).encode(errors="replace")
    shingles = _shingles(text.translate(None, b"0123456789"))
    numbers = set(map(crc32, text.translate(_ONLY_DIGITS).split()))
    linked = sum(len(link.anchor) + 1 for link in page.links)
    return _LAYOUT.pack(
        _VERSION,
        xxh3_64_digest(identity),
        xxh3_64_digest(outline),
        int(len(shingles) * max(0.0, 1 - linked / (len(page.text) + 1))),
        shingles[:_PROBES].astype("<u4").tobytes(),
        _odd_sketch(shingles, _WORD_BITS),
        _odd_sketch(np.fromiter(numbers, np.uint32, len(numbers)), _NUMBER_BITS),
    )


def group_duplicates(pairs: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """Map each copy's URL to that of the first page given which it copies."""
    first_with: dict[bytes, str] = {}
    exact: dict[str, str] = {}
    by_outline: dict[bytes, list[_Sketch]] = defaultdict(list)
    for url, mark in pairs:
        if len(mark) != _LAYOUT.size or mark[0] != _VERSION:
            continue
        _, identity, outline, own_words, probes, words, numbers = _LAYOUT.unpack(mark)
        first = first_with.setdefault(identity + outline, url)
        if first != url:
            exact[url] = first
        elif own_words >= _FEWEST_WORDS:
            sketch = _Sketch(url, own_words, probes, int.from_bytes(words), int.from_bytes(numbers))
            by_outline[outline].append(sketch)
    near = {copy: first for group in by_outline.values() for copy, first in _near_copies(group)}
    return near | {copy: near.get(first, first) for copy, first in exact.items()}


def _near_copies(sketches: list[_Sketch]) -> Iterator[tuple[str, str]]:
    originals: dict[bytes, list[_Sketch]] = defaultdict(list)
    for sketch in sketches:
        shelves = [originals[sketch.probes[at : at + 4]] for at in range(0, 4 * _PROBES, 4)]
        rivals = (rival for shelf in shelves for rival in shelf)
        original = next((rival for rival in rivals if _are_near(sketch, rival)), None)
        if original is None:
            for shelf in shelves:
                if len(shelf) < _MOST_RIVALS:
                    shelf.append(sketch)
        elif original.url != sketch.url:
            yield sketch.url, original.url


def _are_near(one: _Sketch, other: _Sketch) -> bool:
    """A replaced word or number counts twice: once for each side."""
    size = min(one.own_words, other.own_words)
    if (one.words ^ other.words).bit_count() > min(0.25 * size, 32 + 0.02 * size, 150):
        return False
    return (one.numbers ^ other.numbers).bit_count() <= 16


def _shingles(text: bytes) -> NDArray[np.uint32]:
    """Sorted, distinct hashes of the 16 bytes that follow each gap between words."""
    padded = b" " + text + bytes(16)
    windows = np.ndarray((len(padded) - 7,), "<u8", padded, strides=(1,))
    starts = np.flatnonzero(np.frombuffer(padded, np.uint8, len(text)) <= 32) + 1
    mixed = windows[starts] * _MIXERS[0]
    mixed = (mixed ^ (mixed >> np.uint64(32)) ^ windows[starts + 8]) * _MIXERS[1]
    hashes = np.sort((mixed >> np.uint64(32)).astype(np.uint32))
    return np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]))


def _odd_sketch(hashes: NDArray[np.uint32], bits: int) -> bytes:
    counts = np.bincount((hashes % bits).astype(np.intp), minlength=bits)
    return np.packbits(counts.astype(np.uint8) & 1).tobytes()
