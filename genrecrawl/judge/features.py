"""What is stored of a page for judging it. No request has a part in it, so it serves them all."""

import re
import struct
from collections import Counter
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
        (
            "rows",
            "<u4",
            KEYWORDS + HEADLINE_WORDS + LISTED_WORDS,
        ),  # in the table of vectors; 0 is none
        ("shares", "<f2", KEYWORDS),  # of the main text's weight
        ("columns", "<u2", KEYWORDS + OPENING_WORDS + SHAPES),  # hashed, to learn from; 0 is none
    ]
)
# The first number must rise whenever the same page would get other features.
VERSION = crc32(repr((3, HEAD, KIND_RECORD, KINDS)).encode())
_FACTS = struct.Struct(f"<IB2s??I{len(Zone) + 1}H")  # the fields of HEAD before its meanings
STEMS_START = HEAD.itemsize + KIND_RECORD.itemsize
_GLANCED_AT = HEAD.fields["glanced"][1]  # type: ignore[index]

# In characters. Many a genre shows at the end of a text: "See also".
_LEAD, _BODY_ENDS, _OTHER_ENDS, _SHORT_ZONE = 400, (4000, 800), (600, 600), 1200
_HEADINGS = 3
_WORD = re.compile(r"[^\W\d_]+|\d+")
_MEANING_WORDS = 128
_TITLE_SEPARATOR = re.compile(r"\s[-|–—·•»:]+\s")
_SHORTEST_SITE_NAME = 4
DIGITS_ALIKE = str.maketrans("123456789", "000000000")


def page_features(page: Page, of_subject: tuple[bytes, bytes] | None = None) -> bytes:
    """A `HEAD`, the features of its kind, and the stems of its zones in order."""
    head, stems = of_subject or subject_features(page)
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
    """A `HEAD`, and the stems. A glance serves only as a contrast, for which its lead is enough."""
    stems, rows = encode(_zone_texts(page), page.language)
    _, vectors, weights = table()
    counts = Counter(memoryview(rows[Zone.LEAD] + rows[Zone.BODY]).cast("I"))
    keywords = np.fromiter(counts, np.uint32, len(counts))
    shares = weights[keywords] * np.fromiter(counts.values(), np.float32, len(counts)) ** 0.8
    best = (-shares).argsort(kind="stable")[:_MEANING_WORDS]
    keywords, shares = keywords[best], shares[best]
    headline = list(dict.fromkeys(memoryview(rows[Zone.HEADLINE]).cast("I")))[:HEADLINE_WORDS]
    listed = sorted(set(memoryview(rows[Zone.INGREDIENTS] + rows[Zone.TAGS]).cast("I")))
    meanings = np.array([shares @ vectors[keywords], weights[headline] @ vectors[headline]])
    meanings *= 127 / (abs(meanings).max(axis=1, keepdims=True) + 1e-9)
    opening = np.frombuffer((stems[Zone.LEAD] + stems[Zone.BODY])[: 4 * OPENING_WORDS], "<u4")
    front_page, kind = heads_its_folder(page), page.kind
    head = [
        _FACTS.pack(
            *(VERSION, KINDS.index(kind) + 1 if kind in KINDS else 0),
            *((page.language or "").encode(), page.glanced, front_page, len(page.main_text)),
            *accumulate(map(len, stems), initial=0),
        ),
        meanings.round().astype("i1").tobytes(),
        _padded(keywords, "<u4", KEYWORDS),
        _padded(headline, "<u4", HEADLINE_WORDS),
        _padded(listed[::-1], "<u4", LISTED_WORDS),  # the rarest
        _padded(shares / (shares.sum() + 1), "<f2", KEYWORDS),
        # Each group has columns of its own, or the many words would drown the few shapes.
        _padded(keywords & 0x7FFF, "<u2", KEYWORDS),
        _padded(opening & 0x3FFF | 0x8000, "<u2", OPENING_WORDS),
        _padded([shape & 0x3FFF | 0xC000 for shape in _shapes(page, front_page)], "<u2", SHAPES),
    ]
    return b"".join(head), b"".join(stems)


def _zone_texts(page: Page) -> list[str]:
    text, fields = page.main_text, page.fields
    host, _, path = page.url.partition("//")[2].partition("/")
    title, other = _own_title(page.title, host), ""
    headings = [title]
    if not page.glanced:
        lines = set(text.split("\n"))
        headings += [heading for heading in page.headings if heading in lines][:_HEADINGS]
        other = "\n".join(filterfalse(lines.__contains__, page.blocks))
    short = [
        fields.get("headline") or title,
        unquote(path),
        "\n".join(headings),
        f"{host}\n{page.title}",
        "\n".join(fields.get("tags") or ()),
        "\n".join((fields.get("data") or {}).get("ingredients") or ()),
    ]
    lead = len(text) if len(text) <= _LEAD else text.rfind(" ", 0, _LEAD) + 1 or _LEAD
    body = "" if page.glanced else _ends(text[lead:], *_BODY_ENDS)
    return [*(zone[:_SHORT_ZONE] for zone in short), text[:lead], body, _ends(other, *_OTHER_ENDS)]


def _ends(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}\n{text[-tail:]}"


def _padded(values: Any, dtype: str, count: int) -> bytes:
    found = np.asarray(values[:count], dtype)
    return found.tobytes().ljust(count * found.itemsize, b"\0")


def _own_title(title: str, host: str) -> str:
    """Without a part that spells the host's name, as in "Meatballs | Cake Lovers"."""
    parts, host = _TITLE_SEPARATOR.split(title[:_SHORT_ZONE]), "".join(_WORD.findall(host))
    names = ("".join(_WORD.findall(part.lower())) for part in parts)
    own = [
        part
        for part, name in zip(parts, names, strict=True)
        if len(name) < _SHORTEST_SITE_NAME or name not in host
    ]
    return "\n".join(own or parts)


def _shapes(page: Page, front_page: bool) -> list[int]:
    """What pages of one template share. All numbers of one length are alike: "week 3", "week 4"."""
    *folders, name = page.url.lower().translate(DIGITS_ALIKE).split("/")[3:] or [""]
    title = _WORD.findall(page.title[:200].lower().translate(DIGITS_ALIKE))
    found = [
        *(folder_of(page.url), f"front {front_page}", f"kind {page.kind}"),
        *(f"depth {min(len(folders), 5)}", f"title {min(len(title) // 2, 5)}"),
        f"length {len(page.main_text).bit_length()}",
        *(f"{word}/" for word in _WORD.findall("".join(folders[-1:]))[:4]),
        *(f"/{word}" for word in _WORD.findall(name.partition(".")[0])[:8]),
        *title,
    ]
    return [crc32(shape.encode(errors="replace")) for shape in dict.fromkeys(found)]


def heads_its_folder(page: Page) -> bool:
    """Many sites end every URL in a slash, so such a page must also link to a page inside."""
    if not page.url.endswith("/"):
        return is_front_page(page.url)
    links = () if page.glanced else page.links
    inside = (link.url[len(page.url) :] for link in links if link.url.startswith(page.url))
    return any("." in path.partition("?")[0] for path in inside)
