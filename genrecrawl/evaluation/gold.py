"""Lists of URLs, matched to the pages of a log."""

from collections.abc import Iterable
from typing import NamedTuple

from genrecrawl.core.urls import from_user
from genrecrawl.core.visit import Log


class Gold(NamedTuple):
    pages: frozenset[str]  # as the log spells them, after redirects
    unmatched: list[str]  # the listed URLs that lead to no page of the log


def match_gold(urls: Iterable[str], log: Log) -> Gold:
    found = {url: find_page(url, log) for url in urls}
    return Gold(
        frozenset(filter(None, found.values())), [url for url, page in found.items() if not page]
    )


def find_page(url: str, log: Log) -> str | None:
    """The page to which a user's spelling of a URL leads, if the log has it."""
    address = from_user(url)
    return log.resolve(address) if address else None
