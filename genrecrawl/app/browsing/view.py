"""Searching, filtering, sorting and paging a listing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import date
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.app.browsing.item import Item, Mask, Places
from genrecrawl.app.browsing.listing import BANDS, Listing
from genrecrawl.app.browsing.phrases import phrases
from genrecrawl.errors import UserError, unknown_name

PAGE_SIZE = 50
FACETS = ("kind", "language", "host", "group")
# The fact to sort by, and whether it descends. A listing is best first, and ties stay so.
ORDERS = {
    **dict.fromkeys(("rank", "score", "worst"), ("", False)),
    **{name: (name, False) for name in FACETS},
    "title": ("words", False),
    "title-last": ("words", True),
    "newest": ("published", True),
    "oldest": ("published", False),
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


def in_band(listing: Listing, band: str, labels: Mapping[str, bool]) -> Mask:
    """A page that was just rejected goes at once, though the listing is not yet judged again."""
    mask = listing.bands[band].copy()
    if band not in ("out", "all"):
        rejected = (listing.items.get(url) for url, label in labels.items() if not label)
        mask[[item.place for item in rejected if item]] = False
    return mask


class Search:
    """Each filter goes over the listing once, for both the rows and the counts beside them."""

    def __init__(self, listing: Listing, view: View, band: Mask) -> None:
        self._listing, self._view, self._band = listing, view, band
        facts, found = listing.facts, listing.bands["all"].copy()
        if view.since or view.until:
            days = facts["published"]
            found &= (days >= (view.since or "0")) & (days <= f"{view.until or date.max}~")
        for phrase in phrases(view.q):
            in_text = np.isin(listing.index_ids, listing.index.holding(phrase))
            rest = found & ~in_text
            found[rest] = [phrase in words for words in facts["words"][rest]]
        for column, typed in view.cells:
            found &= listing.columns.matching(column, typed)
        self._found, self._by_facet = found, {}
        for name in FACETS:
            if wanted := getattr(view, name):
                value = int(wanted[:9]) if name == "group" and wanted.isdecimal() else wanted
                self._by_facet[name] = facts[name] == value

    def places(self) -> Places:
        """Of the rows, in the view's order. Those without a value come last, either way."""
        places, sort = np.flatnonzero(self._band & self._passing(FACETS)), self._view.sort
        direction, _, column = sort.partition(":")
        fact, descending = ORDERS.get(sort, ("", direction == "down"))
        keys = self._listing.columns.order(column) if column else self._listing.facts.get(fact)
        if keys is None:
            return places[::-1] if sort == "worst" else places
        is_known = keys[places].astype(bool)
        known = sorted(places[is_known].tolist(), key=keys.tolist().__getitem__, reverse=descending)
        return np.concatenate([np.array(known, int), places[~is_known]])

    def bands(self) -> dict[str, int]:
        """How many rows each band would give, with the rest of the view as it is."""
        passing = self._passing(FACETS)
        return {name: int((band & passing).sum()) for name, band in self._listing.bands.items()}

    def choices(self, facet: str) -> Counter[Any]:
        """Likewise for each value of a facet."""
        values = self._listing.facts[facet][self._band & self._passing({*FACETS} - {facet})]
        return Counter(filter(None, values.tolist()))

    def _passing(self, facets: Iterable[str]) -> Mask:
        masks = (self._by_facet[name] for name in facets if name in self._by_facet)
        return reduce(np.logical_and, masks, self._found)


def neighbours(listing: Listing, item: Item, view: View) -> tuple[Item | None, Item | None]:
    """The rows before and after a page, which an answer may just have taken out of the band."""
    band = listing.bands[view.band].copy()
    band[item.place] = True
    places = Search(listing, view, band).places()
    for at in np.flatnonzero(places == item.place):
        before, after = listing.at(places[:at][-1:]), listing.at(places[at + 1 :][:1])
        return next(iter(before), None), next(iter(after), None)
    return None, None


def paging(total: int, number: int, size: int = PAGE_SIZE) -> Paging:
    """A page past the end, as after rejecting its last row, is the last."""
    last = max(1, -(-total // size))
    number = min(max(number, 1), last)
    return Paging(number, last, (number - 1) * size, min(number * size, total), total)
