"""The hint: what is known of a link, in a few bytes, which the frontier keeps to score it again.

Measures mean the same on any site. Slots name the groups of links that it belongs to, its shapes
and its words, and a crawl has to learn what those are worth.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

SLOTS = 1 << 16  # all that a crawl can remember, however many hosts and words it meets; 0 is none
WORDS = 5  # of the anchor, and as many of the URL
MEANING = 24  # dimensions of their vector


class Origin(NamedTuple):
    """The page, or the query, that gave a URL. Its measures are between 0 and 1."""

    name: str
    parent_score: float = 0.0
    parent_genre: float = 0.0
    parent_content: float = 0.0
    distance: float = 0.0  # from a seed or a hit, in links
    hit: float = 0.0  # 1 for a search hit
    rank_score: float = 0.0  # how high, and how often, the search ranked it


_MATCHES = tuple(
    f"{text} {how} {side}"
    for text in ("anchor", "URL")
    for how in ("letters", "nearest", "whole")
    for side in ("kind", "subject")
)
PLACE = (
    *("in frame", "next page", "front page", "level", "query", "numbered", "name length", "plural"),
    *("other host", "down", "beside", "up", "away", "other language"),
)
MEASURES = (
    *_MATCHES,
    *("neighbours kind", "neighbours subject", "anchor length", "block size", "links on the page"),
    *PLACE,
    *Origin._fields[1:],
)
# A link is no member of the first group, which is the folder that its page may be the index of.
GROUPS = ("below", "host", "section", "folder", "template", "listing", "block")
FEATURES = (*GROUPS, "way", "name", "ending", "anchor", *("word",) * 2 * WORDS)

Hints = NDArray[Any]
RECORD = np.dtype(
    [("measures", "u1", len(MEASURES)), ("meaning", "i1", MEANING), ("slots", "<u2", len(FEATURES))]
)


def is_hint(stored: bytes) -> bool:
    """A seed has none, and another policy or release may have queued the link."""
    return len(stored) == RECORD.itemsize


def pack(hints: Hints) -> list[bytes]:
    return hints.view(f"V{RECORD.itemsize}").tolist()  # type: ignore[no-any-return]


def unpack(hints: Sequence[bytes]) -> Hints:
    return np.frombuffer(b"".join(hints), RECORD)


def slot(name: str) -> int:
    """The same in every process, as Python's own hash is not."""
    return 1 + crc32(name.encode("utf-8", "replace")) % (SLOTS - 1)
