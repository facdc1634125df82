"""What the scorer keeps of a page, so that it can be judged again without being parsed."""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from genrecrawl.core.page import Page
from genrecrawl.errors import UserError
from genrecrawl.learning.relevance.terms import Terms

VERSION = 1
PROSE, LINK, HEADING, TITLE, PATH = range(5)  # the kinds of block

# Only so much of a page is read and kept, which bounds both time and memory.
MAX_CHARACTERS = 60_000
OPENING_BLOCKS = 96  # kept for the lead; later blocks are kept only if they hold a term
MAX_HITS = 600
MAX_WORDS = 200
MAX_LINKS = 200

BLOCK = np.dtype([("key", "<u4"), ("words", "<u2"), ("kind", "u1")])
HIT = np.dtype([("block", "<u2"), ("term", "<u2"), ("offset", "u1")])
_HEADER = struct.Struct("<BIHHHH")  # version, length in words, and the sizes of four arrays
_BREAK = "zqxbreakxqz"  # a word that marks the end of a block, so that one call splits them all
_TITLE_PARTS = re.compile(r"\s[-|–—·»:]+\s")  # a site's name is often one of them


class Notes(NamedTuple):
    length: int
    blocks: NDArray[np.void]
    hits: NDArray[np.void]  # in the order of the text
    words: NDArray[np.uint16]  # hashes of the first different words
    links: NDArray[np.uint32]  # keys of the links that stay in the page's folder

    def pack(self) -> bytes:
        arrays = self[1:]
        header = _HEADER.pack(VERSION, self.length, *map(len, arrays))
        return header + b"".join(array.tobytes() for array in arrays)


def unpack(data: bytes) -> Notes:
    if data[:1] != bytes([VERSION]):
        raise UserError(
            "This run's pages were scored by another method or version. "
            "Judge them afresh with `simulate`, or crawl into a new folder."
        )
    _, length, blocks, hits, words, links = _HEADER.unpack_from(data)
    hits_at = _HEADER.size + blocks * BLOCK.itemsize
    words_at = hits_at + hits * HIT.itemsize
    return Notes(
        length,
        np.frombuffer(data, BLOCK, blocks, _HEADER.size),
        np.frombuffer(data, HIT, hits, hits_at),
        np.frombuffer(data, "<u2", words, words_at),
        np.frombuffer(data, "<u4", links, words_at + 2 * words),
    )


def key(text: str, seed: int = 0) -> int:
    return crc32(text.encode(errors="replace"), seed)


def word_hashes(words: Iterable[str], seed: int = 0) -> list[int]:
    return [crc32(word, seed) & 0xFFFF for word in " ".join(words).encode(errors="replace").split()]


def take_notes(page: Page, terms: Terms) -> Notes:
    title = _TITLE_PARTS.split(page.title)[:8]
    texts = [*title, *page.blocks]
    [mark] = terms.analyzer.tokens(_BREAK)
    text = f" {_BREAK} ".join(texts)[:MAX_CHARACTERS]
    tokens = [*terms.analyzer.tokens(text), mark]
    ends = _positions(tokens, mark)[: len(texts)]
    del tokens[ends[-1] + 1 :]  # only a page that itself holds the mark has any more
    starts = [0, *(end + 1 for end in ends)]

    found = [(bisect_left(ends, at), at, term) for at, term in islice(terms.find(tokens), MAX_HITS)]
    kept = sorted({*range(min(len(ends), OPENING_BLOCKS)), *(block for block, _, _ in found)})
    place = {block: index for index, block in enumerate(kept)}

    address = urlsplit(page.url)
    site = key(address.netloc)
    kinds = {link.anchor: LINK for link in page.links} | dict.fromkeys(page.headings, HEADING)
    blocks = [
        (
            key(texts[at], site + (at < len(title))),
            min(ends[at] - starts[at], 0xFFFF),
            TITLE if at < len(title) else kinds.get(texts[at], PROSE),
        )
        for at in kept
    ]
    hits = [(place[block], term, min(at - starts[block], 255)) for block, at, term in found]
    hits += [(len(blocks), term, 0) for term in terms.in_path(unquote(address.path))]
    blocks.append((key(page.url), 0, PATH))

    folder = page.url.partition("?")[0].rpartition("/")[0]
    inward = (key(link.url) for link in page.links if link.url.startswith(folder))
    return Notes(
        len(tokens) - len(ends),
        np.array(blocks, BLOCK),
        np.array(hits, HIT),
        np.array(word_hashes(islice(dict.fromkeys(tokens), MAX_WORDS)), "<u2"),
        np.fromiter(islice(inward, MAX_LINKS), "<u4"),
    )


def _positions(tokens: list[str], word: str) -> list[int]:
    positions = [-1]
    for _ in range(tokens.count(word)):
        positions.append(tokens.index(word, positions[-1] + 1))
    return positions[1:]
