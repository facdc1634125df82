"""A page's kind and language, packed as the first bytes of its stored features in any run."""

from typing import NamedTuple

import numpy as np

from genrecrawl.page.kinds.names import KINDS, OTHER
from genrecrawl.page.kinds.pages import kind_probabilities, page_language, recall_kind
from genrecrawl.page.record import Page

VERSION = 3  # of all stored features; it must rise when KINDS changes
COLUMNS = (*KINDS, OTHER)
RECORD = np.dtype([("version", "u1"), ("kinds", "<f2", len(COLUMNS)), ("language", "S2")])


class PageKind(NamedTuple):
    kind: str | None  # None for none of the known kinds
    language: str | None


def pack_kind(page: Page) -> bytes:
    probabilities = kind_probabilities(page)
    kinds = [probabilities.get(kind, 0.0) for kind in COLUMNS]
    return np.array((VERSION, kinds, page_language(page) or ""), RECORD).tobytes()


def restore_features(page: Page, features: bytes) -> None:
    """Give a page that was parsed again its stored features, and the kind and language in them."""
    keep_features(page, features)
    if stored := unpack_kind(features):
        probabilities = np.frombuffer(features, RECORD, 1)["kinds"][0].tolist()
        recall_kind(page, dict(zip(COLUMNS, probabilities, strict=True)), stored.language)


def keep_features(page: Page, features: bytes) -> None:
    vars(page)["features"] = features


def known_features(page: Page) -> bytes:
    """Those last kept on the page, for whatever topic."""
    return bytes(vars(page).get("features", b""))


def unpack_kind(features: bytes) -> PageKind | None:
    """None if the features are those of another version, or if there are none."""
    if features[:1] != bytes([VERSION]):
        return None
    _, kinds, language = np.frombuffer(features, RECORD, 1)[0]
    likeliest = COLUMNS[kinds.argmax()]
    return PageKind(None if likeliest == OTHER else likeliest, language.decode() or None)
