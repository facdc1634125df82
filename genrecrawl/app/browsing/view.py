"""Searching, filtering, sorting and paging a listing."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple, Self

from genrecrawl.app.browsing.listing import BANDS, Item, Listing
from genrecrawl.app.browsing.phrases import phrases
from genrecrawl.errors import UserError, unknown_name

PAGE_SIZE = 50
FACETS = ("kind", "language", "host", "group")
# The key and whether it descends. A listing is best first, and ties stay so.
ORDERS: dict[str, tuple[Callable[[Item], Any], bool] | None] = {
    "rank": None,
    "score": None,
    "worst": (lambda item: item.entry.verdict.score, False),
    "title": (attrgetter("words"), False),
    "title-last": (attrgetter("words"), True),
    "host": (attrgetter("host"), False),
    "newest": (lambda item: item.published or "", True),
    "oldest": (lambda item: item.published or "unknown", False),
    "kind": (lambda item: (not item.kind, item.kind or ""), False),
    "language": (lambda item: (not item.language, item.language or ""), False),
    "group": (lambda item: (not item.group, item.group or 0), False),
}


@dataclass(frozen=True)
class View:
    """What a person asks to see. The names are those in the URL."""

    q: str = ""
    band: str = "results"
    kind: str = ""
    language: str = ""
    host: str = ""
    group: str = ""
    since: str = ""
    until: str = ""
    sort: str = "rank"  # one of ORDERS, or "up:" or "down:" and a column
    cells: tuple[tuple[str, str], ...] = ()  # columns with their filters, from "is:COLUMN=..."

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Self:
        given: dict[str, Any] = {f.name: query[f.name] for f in fields(cls) if query.get(f.name)}
        typed = ((key[3:], query[key].strip()) for key in query if key.startswith("is:"))
        given["cells"] = tuple((column, text) for column, text in typed if text)
        for name in given.keys() & {"since", "until"}:
            try:
                given[name] = date.fromisoformat(given[name]).isoformat()
            except ValueError:
                raise UserError(f"{given[name]!r} is no date. Write it as 2024-03-31.") from None
        view = cls(**given)
        orders = [view.sort] if view.sort.startswith(("up:", "down:")) else [*ORDERS]
        for name, known in ("band", [*BANDS]), ("sort", orders):
            if getattr(view, name) not in known:
                raise unknown_name(name, getattr(view, name), known)
        return view

    @property
    def filters(self) -> list[str]:
        """The names of those that are set, beside the search and the band."""
        return [name for name in (*FACETS, "since", "until", "cells") if getattr(self, name)]

    @property
    def needs_index(self) -> bool:
        """Whether it goes by facts that only a parsed page tells."""
        by_facts = self.sort in ("newest", "oldest", "kind", "language")
        return by_facts or bool(self.q or self.since or self.until or self.kind or self.language)


class Paging(NamedTuple):
    number: int  # from 1
    last: int
    start: int
    stop: int
    total: int


class Choices(NamedTuple):
    """How many rows each choice would give, with the rest of the view as it is."""

    bands: dict[str, int]
    facets: dict[str, list[tuple[Any, int]]]  # the commonest value first


def in_band(listing: Listing, band: str, labels: Mapping[str, bool]) -> list[Item]:
    """A page that was just rejected goes at once, though the listing is not yet judged again."""
    rejected = {url for url, label in labels.items() if not label and url in listing.items}
    if band in ("out", "all") or not any(listing.items[url].rank for url in rejected):
        return listing.bands[band]
    return [item for item in listing.bands[band] if item.url not in rejected]


def select(listing: Listing, items: Sequence[Item], view: View) -> Sequence[Item]:
    """Those of these items that match, in the view's order."""
    for name in FACETS:
        if wanted := getattr(view, name):
            items = [item for item in items if str(getattr(item, name)) == wanted]
    if view.since or view.until:
        until = view.until or date.max.isoformat()
        items = [i for i in items if i.published and view.since <= i.published[:10] <= until]
    for phrase in phrases(view.q):
        in_text = listing.index.holding(phrase)
        items = [item for item in items if item.index_id in in_text or phrase in item.words]
    for column, typed in view.cells:
        items = listing.columns.matching(column, typed, items)
    direction, _, column = view.sort.partition(":")
    if column:
        return listing.columns.ordered(column, items, descending=direction == "down")
    if order := ORDERS.get(view.sort):
        return sorted(items, key=order[0], reverse=order[1])
    return items


def choices(listing: Listing, view: View) -> Choices:
    if not (view.q or view.filters):
        bands = {band: len(items) for band, items in listing.bands.items()}
        return Choices(bands, {name: listing.facet_counts(view.band, name) for name in FACETS})
    searched = View(view.q, since=view.since, until=view.until, cells=view.cells)
    found = select(listing, listing.bands["all"], searched)
    chosen = View(**{name: getattr(view, name) for name in FACETS})
    narrowed, banded = select(listing, found, chosen), list(filter(BANDS[view.band], found))
    facets = {}
    for name in FACETS:
        items = select(listing, banded, View(**{n: getattr(view, n) for n in FACETS if n != name}))
        facets[name] = Counter(filter(None, map(attrgetter(name), items))).most_common()
    return Choices({band: len([*filter(holds, narrowed)]) for band, holds in BANDS.items()}, facets)


def neighbours(listing: Listing, item: Item, view: View) -> tuple[Item | None, Item | None]:
    """The rows before and after a page, which an answer may just have taken out of the band."""
    items = listing.bands["all"]
    found = select(listing, [i for i in items if i is item or BANDS[view.band](i)], view)
    for place, other in enumerate(found):
        if other is item:
            return found[place - 1] if place else None, next(iter(found[place + 1 :]), None)
    return None, None


def paging(total: int, number: int, size: int = PAGE_SIZE) -> Paging:
    """A page past the end, as after rejecting its last row, is the last."""
    last = max(1, -(-total // size))
    number = min(max(number, 1), last)
    return Paging(number, last, (number - 1) * size, min(number * size, total), total)
