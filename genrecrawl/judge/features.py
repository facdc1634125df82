"""What is stored of a page for judging it. No request has a part in it, so it serves them all."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, filterfalse
from typing import Any
from urllib.parse import unquote
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind.features import RECORD as KIND_RECORD
from genrecrawl.judge.kind.features import kind_features
from genrecrawl.judge.subpages import folder_of, is_front_page
from genrecrawl.judge.words import encode
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import DIMENSIONS, table


class Zone(IntEnum):
    HEADLINE = 0
    URL = 1
    HEADINGS = 2  # the title and the first headings
    SITE = 3  # its host, and the title with the site's name
    TAGS = 4  # what the page says that it is about
    INGREDIENTS = 5
    LEAD = 6  # the main text's first words
    BODY = 7
    OTHER = 8  # outside the main text


KEYWORDS, HEADLINE_WORDS, LISTED_WORDS = 64, 12, 40
OPENING_WORDS, SHAPES = 96, 32
HEAD = np.dtype(
    [
        ("version", "<u4"),
        ("kind", "u1"),  # its place among KINDS, counted from 1; 0 for none
        ("language", "S2"),
        ("glanced", "?"),
        ("front_page", "?"),
        ("length", "<u4"),  # of the main text, in characters
        ("bounds", "<u2", len(Zone) + 1),  # of the zones among the stems, in bytes
        ("meanings", "i1", (2, DIMENSIONS)),  # of the main text, and of the headline
        ("rows", "<u4", KEYWORDS + HEADLINE_WORDS + LISTED_WORDS),  # each group's weightiest first
        ("shares", "<f2", KEYWORDS),  # of the main text's weight
        ("columns", "<u2", KEYWORDS + OPENING_WORDS + SHAPES),  # hashed, to learn from; 0 is none
    ]
)
# The first number must rise whenever the same page would get other features.
VERSION = crc32(repr((1, HEAD, KIND_RECORD, KINDS)).encode())
STEMS_START = HEAD.itemsize + KIND_RECORD.itemsize
_GLANCED_AT = HEAD.fields["glanced"][1]  # type: ignore[index]

# In characters. Many a genre shows at the end of a text: "See also".
_LEAD, _BODY_ENDS, _OTHER_ENDS, _SHORT_ZONE = 400, (4000, 800), (600, 600), 1200
_HEADINGS = 3
_MEANING_WORDS = 128
_TITLE_SEPARATOR = re.compile(r"\s[-|–—·•»:]+\s")
_SHORTEST_SITE_NAME = 4
_DIGITS_ALIKE = str.maketrans("123456789", "000000000")


def page_features(page: Page) -> bytes:
    """A `HEAD`, the features of its kind, and the stems of its zones in order."""
    head, stems = subject_features(page)
    return head + kind_features(page) + stems


def are_current(features: bytes) -> bool:
    return features[:4] == VERSION.to_bytes(4, "little")


def is_glanced(features: bytes) -> bool:
    return features[_GLANCED_AT : _GLANCED_AT + 1] == b"\1"


def read_heads(features: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(b"".join(data[: HEAD.itemsize] for data in features), HEAD)


def kind_and_language(features: bytes) -> tuple[str | None, str | None]:
    if not are_current(features):  # of a page that a crawl has only just added
        return None, None
    [head] = read_heads([features])
    return (None, *KINDS)[head["kind"]], head["language"].decode() or None


def subject_features(page: Page) -> tuple[bytes, bytes]:
    """A `HEAD`, and the stems."""
    stems, rows = zip(*(encode(text, page.language) for text in zone_texts(page)), strict=True)
    keywords, weights = _weightiest(rows[Zone.LEAD] + rows[Zone.BODY], _MEANING_WORDS)
    headline, headline_weights = _weightiest(rows[Zone.HEADLINE], HEADLINE_WORDS)
    listed, _ = _weightiest(rows[Zone.INGREDIENTS] + rows[Zone.TAGS], LISTED_WORDS)
    opening = np.frombuffer((stems[Zone.LEAD] + stems[Zone.BODY])[: 4 * OPENING_WORDS], "<u4")
    front_page = _heads_its_folder(page)
    shapes = _shapes(page, front_page)

    record = np.zeros(1, HEAD)
    head, vectors, kind = record[0], table().vectors, page.kind
    head["version"], head["kind"] = VERSION, KINDS.index(kind) + 1 if kind in KINDS else 0
    head["language"], head["glanced"] = page.language or "", page.glanced
    head["front_page"], head["length"] = front_page, len(page.main_text)
    head["bounds"][1:] = list(accumulate(map(len, stems)))
    meanings = np.array([weights @ vectors[keywords], headline_weights @ vectors[headline]])
    head["meanings"] = np.rint(meanings * 127 / (abs(meanings).max(axis=1, keepdims=True) + 1e-9))
    keywords, weights = keywords[:KEYWORDS], weights[:KEYWORDS] / (weights.sum() + 1)
    head["shares"][: len(weights)] = weights
    _fill(head["rows"], {0: keywords, KEYWORDS: headline, KEYWORDS + HEADLINE_WORDS: listed})
    # Each group has columns of its own, or the many words would drown the few shapes.
    groups = {
        0: keywords % 0x8000,
        KEYWORDS: opening % 0x4000 + 0x8000,
        KEYWORDS + OPENING_WORDS: shapes % 0x4000 + 0xC000,
    }
    _fill(head["columns"], groups)
    return record.tobytes(), b"".join(stems)


def zone_texts(page: Page) -> list[str]:
    title, text, fields = _own_title(page), page.main_text, page.fields
    lines = set(text.split("\n"))
    headings = [heading for heading in page.headings if heading in lines][:_HEADINGS]
    other = "" if page.glanced else "\n".join(filterfalse(lines.__contains__, page.blocks))
    host, _, path = page.url.partition("//")[2].partition("/")
    short = [
        fields.get("headline") or title,
        unquote(path),
        "\n".join([title, *headings]),
        f"{host}\n{page.title}",
        "\n".join(fields.get("tags") or ()),
        "\n".join((fields.get("data") or {}).get("ingredients") or ()),
    ]
    lead = len(text) if len(text) <= _LEAD else text.rfind(" ", 0, _LEAD) + 1 or _LEAD
    long = [text[:lead], _ends(text[lead:], *_BODY_ENDS), _ends(other, *_OTHER_ENDS)]
    return [*(zone[:_SHORT_ZONE] for zone in short), *long]


def _ends(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}\n{text[-tail:]}"


def _weightiest(rows: bytes, count: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    distinct, counts = np.unique(np.frombuffer(rows, "<u4"), return_counts=True)
    weights = table().weights[distinct] * counts.astype(np.float32) ** 0.8
    best = np.argsort(-weights, kind="stable")[:count]
    return distinct[best], weights[best]


def _fill(slots: NDArray[Any], groups: dict[int, NDArray[Any]]) -> None:
    for start, values in groups.items():
        slots[start : start + len(values)] = values


def _own_title(page: Page) -> str:
    """Without a part that spells the host's name, as in "Meatballs | Cake Lovers"."""
    parts = _TITLE_SEPARATOR.split(page.title[:_SHORT_ZONE])
    host = "".join(words(page.url.partition("//")[2].partition("/")[0]))
    names = ("".join(words(part)) for part in parts)
    own = [
        part
        for part, name in zip(parts, names, strict=True)
        if len(name) < _SHORTEST_SITE_NAME or name not in host
    ]
    return "\n".join(own or parts)


def _shapes(page: Page, front_page: bool) -> NDArray[np.uint32]:
    """What pages of one template share. All numbers of one length are alike: "week 3", "week 4"."""
    *folders, name = page.url.translate(_DIGITS_ALIKE).split("/")[3:] or [""]
    title = words(page.title[:200].translate(_DIGITS_ALIKE))
    found = [
        *(folder_of(page.url), f"front {front_page}", f"kind {page.kind}"),
        *(f"depth {min(len(folders), 5)}", f"title {min(len(title) // 2, 5)}"),
        f"length {len(page.main_text).bit_length()}",
        *(f"{word}/" for word in words("".join(folders[-1:]))[:4]),
        *(f"/{word}" for word in words(name.partition(".")[0])[:8]),
        *title,
    ]
    hashes = [crc32(shape.encode(errors="replace")) for shape in dict.fromkeys(found)]
    return np.array(hashes[:SHAPES], np.uint32)


def _heads_its_folder(page: Page) -> bool:
    """Many sites end every URL in a slash, so such a page must also link to a page inside."""
    if not page.url.endswith("/"):
        return is_front_page(page.url)
    inside = (link.url[len(page.url) :] for link in page.links if link.url.startswith(page.url))
    return any("." in path.partition("?")[0] for path in inside)
