"""The features stored for each page, so that it can be scored again without being parsed."""

import math
import struct
from bisect import bisect_right
from itertools import accumulate, compress, islice
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import numpy as np

from genrecrawl.errors import UserError
from genrecrawl.judge import page_kind
from genrecrawl.judge.adaptive.excerpt import PATH, TITLE, Excerpt
from genrecrawl.judge.adaptive.hashing import GROUPS, UNSPACED
from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.judge.adaptive.urls import host_of
from genrecrawl.judge.contract import Score, ScoredPage

OPENING_BLOCKS = 48  # of the main text, kept for the lead; others only if they hold a term
MAX_HITS = 600

BLOCK = np.dtype([("key", "<u4"), ("words", "<u2"), ("role", "u1"), ("main", "?")])
HIT = np.dtype([("block", "<u2"), ("term", "<u2"), ("offset", "u1")])
PAGE = np.dtype(
    [
        *page_kind.RECORD.descr,
        ("terms_digest", "<u4"),
        ("length", "<u4"),  # in words
        ("main_length", "<u4"),
        ("front_page", "?"),
        ("opinion", "<f2"),  # a second opinion on the subject, in log-odds; NaN for none
        ("group_sizes", "u1", GROUPS),  # of the groups of hashed features
    ]
)
_AFTER_KIND = struct.Struct(f"<III?e{GROUPS}s")
_SIZES = struct.Struct("<HH")  # of the blocks and the hits, in bytes
_BREAK = "\n" * 4  # between blocks; wider than the gaps that a phrase may span


class PageFeatures(NamedTuple):
    page: bytes  # one PAGE record
    blocks: bytes  # BLOCK records: the title's parts, the text, and last the URL's path
    hits: bytes  # HIT records
    hashed: bytes  # COLUMN values

    def pack(self) -> bytes:
        sizes = _SIZES.pack(len(self.blocks), len(self.hits))
        return self.page + sizes + self.blocks + self.hits + self.hashed

    def replace(self, **fields: object) -> "PageFeatures":
        """A copy with other values in its PAGE record."""
        record = np.frombuffer(self.page, PAGE).copy()
        for name, value in fields.items():
            record[name] = value
        return self._replace(page=record.tobytes())


def are_current(data: bytes, terms: Terms) -> bool:
    """Whether stored features were made by this version, and for these terms."""
    return _is_whole(data) and np.frombuffer(data, PAGE, 1)["terms_digest"][0] == terms.digest


def unpack(data: bytes) -> PageFeatures:
    if not _is_whole(data):
        raise UserError(
            "This run's pages were scored by another version of genrecrawl. "
            "Judge them afresh with `simulate`, or crawl into a new folder."
        )
    blocks, hits = _SIZES.unpack_from(data, PAGE.itemsize)
    start, middle, end = accumulate([PAGE.itemsize + _SIZES.size, blocks, hits])
    return PageFeatures(data[: PAGE.itemsize], data[start:middle], data[middle:end], data[end:])


def extract_features(excerpt: Excerpt, terms: Terms) -> PageFeatures:
    url, texts, roles, is_main = excerpt.url, excerpt.texts, excerpt.roles, excerpt.is_main
    if excerpt.language in UNSPACED:  # at about two characters a word
        lengths = [len(text) // 2 + 1 for text in texts]
    else:
        lengths = [text.count(" ") + 1 for text in texts]
    starts = [0, *accumulate(len(text) + len(_BREAK) for text in texts)]
    found = terms.find(_BREAK.join(texts), excerpt.language)[:MAX_HITS]
    homes = [bisect_right(starts, match.start) - 1 for match in found]
    opening = islice(compress(range(len(texts)), is_main), OPENING_BLOCKS)
    kept = sorted({*range(roles.count(TITLE)), *opening, *homes})
    place = {block: number for number, block in enumerate(kept)}

    site = site_key(url)
    blocks = [
        (block_key(texts[at], site ^ (roles[at] == TITLE)), lengths[at], roles[at], is_main[at])
        for at in kept
    ]
    hits = [
        (place[at], term, min((start - starts[at]) * lengths[at] // len(texts[at]), 0xFF))
        for at, (term, start, _) in zip(homes, found, strict=True)
    ]
    path = unquote(url.partition("//")[2].partition("/")[2])
    hits += [(len(blocks), term, 0) for term in terms.in_path(path)[:MAX_HITS]]
    blocks.append((block_key(url, site), 0, PATH, True))

    sizes = sum(lengths), sum(compress(lengths, is_main))
    rest = _AFTER_KIND.pack(terms.digest, *sizes, excerpt.front_page, math.nan, excerpt.group_sizes)
    return PageFeatures(
        excerpt.packed_kind + rest,
        np.array(blocks, BLOCK).tobytes(),
        np.array(hits, HIT).tobytes(),
        excerpt.hashed,
    )


def unscored(excerpt: Excerpt, terms: Terms) -> ScoredPage:
    """A page with its features, ready to be judged."""
    features = extract_features(excerpt, terms).pack()
    return ScoredPage(excerpt.url, excerpt.title, Score(0.0, features=features))


def site_key(url: str) -> int:
    return crc32(host_of(url).encode(errors="replace"))


def block_key(text: str, site: int) -> int:
    return crc32(text.encode(errors="replace"), site)


def _is_whole(data: bytes) -> bool:
    return data[:1] == bytes([page_kind.VERSION]) and len(data) > PAGE.itemsize
