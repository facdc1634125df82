"""One page at many URLs, exactly or but for a date, a counter or an advert.

Similarity alone would join short pages that share a long template. So near copies must have the
same title and first headings, and differ by few words in absolute terms. An odd sketch
(Mitzenmacher, Pagh and Pham 2014) measures just that: each feature flips one bit, so shared
features cancel when two sketches are compared.
"""

import string
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from genrecrawl.page.document import Document

_VERSION = 1
_WORD_BITS, _NUMBER_BITS = 1024, 256
_PROBES = 8  # least hashes, by which likely copies find one another
_LAYOUT = struct.Struct(f"<B8s8sII{4 * _PROBES}s{_WORD_BITS // 8}s{_NUMBER_BITS // 8}s")
FINGERPRINT_BYTES = _LAYOUT.size
_ONLY_DIGITS = bytes(byte if chr(byte) in "0123456789" else 32 for byte in range(256))
_LETTERS = string.ascii_letters.encode()
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)

_TELLING_FIELDS = (
    *("start", "end", "location", "organizer", "employer", "salary_min", "salary_max"),
    *("sku", "gtin", "price", "ingredients"),
)
_FEWEST_WORDS = 25  # in a shorter page, every word and number matters
_TEMPLATE_TITLES = 20
_MOST_RIVALS = 8  # compared for each probe, which keeps grouping linear


class _Sketch(NamedTuple):
    url: str
    all_words: int
    own_words: int  # outside links
    probes: bytes
    words: int
    numbers: int


def facts_of(fields: Mapping[str, Any]) -> str:
    """What tells one event, job or offer from another that is described in the same words."""
    data = fields.get("data") or {}
    return "\n".join(f"{name} {data[name]}" for name in _TELLING_FIELDS if data.get(name))


def fingerprint(page: Document, facts: str = "") -> bytes:
    """About 200 bytes to store with a page. Exact copies have equal fingerprints.

    Pages with different `facts` are no copies, however few words they differ by.
    """
    text = page.text.encode(errors="replace")
    # Without text there is nothing to call a copy, as with frames or a page of pictures.
    identity = text or " ".join([link.url for link in page.links] or [page.url]).encode()
    outline = "\n".join([page.title, *page.headings[:3], facts]).encode(errors="replace")
    hashes = shingles(text.translate(None, b"0123456789"))
    numbers = set(map(crc32, text.translate(_ONLY_DIGITS, _LETTERS).split()))
    return _LAYOUT.pack(
        _VERSION,
        xxh3_64_digest(identity),
        xxh3_64_digest(outline),
        len(hashes),
        int(len(hashes) * max(0.0, 1 - page.linked_length / (len(page.text) + 1))),
        hashes[:_PROBES].astype("<u4").tobytes(),
        _odd_sketch(hashes, _WORD_BITS),
        _odd_sketch(np.fromiter(numbers, np.uint32, len(numbers)), _NUMBER_BITS),
    )


def exact_fingerprint(title: str, text: str) -> bytes:
    """A cheaper one, by which only exact copies are found."""
    identity, outline = (xxh3_64_digest(part.encode(errors="replace")) for part in (text, title))
    return _LAYOUT.pack(_VERSION, identity, outline, 0, 0, b"", b"", b"")


def group_duplicates(pairs: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """Map each copy's URL to that of the first page given which it copies."""
    first_with: dict[bytes, str] = {}
    exact: dict[str, str] = {}
    by_outline: dict[bytes, list[_Sketch]] = defaultdict(list)
    for url, mark in pairs:
        if len(mark) != _LAYOUT.size or mark[0] != _VERSION:
            continue
        _, identity, outline, all_words, own_words, probes, words, numbers = _LAYOUT.unpack(mark)
        first = first_with.setdefault(identity + outline, url)
        if first != url:
            exact[url] = first
        elif own_words >= _FEWEST_WORDS:
            bits = int.from_bytes(words), int.from_bytes(numbers)
            by_outline[outline].append(_Sketch(url, all_words, own_words, probes, *bits))
    template = _template_probes(by_outline.values())
    near: dict[str, str] = {}
    for group in by_outline.values():
        if len(group) > 1:
            near.update(_near_copies([_discount(sketch, template) for sketch in group]))
    return near | {copy: near.get(first, first) for copy, first in exact.items()}


def _template_probes(groups: Iterable[list[_Sketch]]) -> set[int]:
    """The probes found under many different titles: they come from a site's template."""
    probes = np.frombuffer(b"".join(group[0].probes for group in groups), "<u4")
    values, counts = np.unique(probes, return_counts=True)
    return set(values[counts >= _TEMPLATE_TITLES].tolist())


def _discount(sketch: _Sketch, template: set[int]) -> _Sketch:
    """The probes are a random sample of a page's words, so they tell how many are its own."""
    own = sum(probe not in template for probe in struct.unpack(f"<{_PROBES}I", sketch.probes))
    return sketch._replace(own_words=min(sketch.own_words, sketch.all_words * own // _PROBES))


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
    allowed = min(0.25 * size, 32 + 0.02 * size, 150) if size >= _FEWEST_WORDS else 0
    if (one.words ^ other.words).bit_count() > allowed:
        return False
    return (one.numbers ^ other.numbers).bit_count() <= 16


def shingles(text: bytes) -> NDArray[np.uint32]:
    """Sorted, distinct hashes of the 16 bytes that follow each gap between words."""
    padded = b" " + text + bytes(16)
    windows = np.ndarray((len(text),), "V16", padded, offset=1, strides=(1,))
    starts = (np.frombuffer(padded, np.uint8, len(text)) <= 32).nonzero()[0]
    halves = windows[starts].view("<u8")
    mixed = halves[::2] * _MIXERS[0]
    mixed = (mixed ^ (mixed >> 32) ^ halves[1::2]) * _MIXERS[1]
    hashes = (mixed >> 32).astype(np.uint32)
    hashes.sort()
    return np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]))


def _odd_sketch(hashes: NDArray[np.uint32], bits: int) -> bytes:
    counts = np.bincount((hashes & (bits - 1)).astype(np.intp), minlength=bits)
    return np.packbits(counts.astype(np.uint8) & 1).tobytes()
