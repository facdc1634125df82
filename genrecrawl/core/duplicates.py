"""One page at many URLs."""

from collections.abc import Iterable

from xxhash import xxh3_64_digest

from genrecrawl.core.page import Page


def fingerprint(page: Page) -> bytes:
    return xxh3_64_digest(f"{page.title}\n{page.text}".encode())


def group_duplicates(pairs: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    first: dict[bytes, str] = {}
    return {url: first[mark] for url, mark in pairs if first.setdefault(mark, url) != url}
