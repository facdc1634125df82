"""A page's kind and language, packed as the first bytes of its stored features in any run."""

from typing import NamedTuple

import numpy as np

from genrecrawl.page.kinds.names import KINDS, OTHER
from genrecrawl.page.record import Page

VERSION = 3  # of all stored features; it must rise when KINDS changes
COLUMNS = (*KINDS, OTHER)
RECORD = np.dtype([("version", "u1"), ("kinds", "<f2", len(COLUMNS)), ("language", "S2")])


class PageKind(NamedTuple):
    kind: str | None  # None for none of the known kinds
    language: str | None


def pack_kind(page: Page) -> bytes:
    probabilities = page.kinds
    kinds = [probabilities.get(kind, 0.0) for kind in COLUMNS]
    return np.array((VERSION, kinds, page.language or ""), RECORD).tobytes()


def unpack_kind(features: bytes) -> PageKind | None:
    """None if the features are those of another version, or if there are none."""
    if features[:1] != bytes([VERSION]):
        return None
    _, kinds, language = np.frombuffer(features, RECORD, 1)[0]
    likeliest = COLUMNS[kinds.argmax()]
    return PageKind(None if likeliest == OTHER else likeliest, language.decode() or None)
