"""The values of a run's columns: read as `export` reads them, kept in the index, and compared."""

import json
import re
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genrecrawl.app.browsing.item import Item, Mask
from genrecrawl.app.browsing.phrases import searchable
from genrecrawl.dataset.table import Table
from genrecrawl.fields.cells import Cell
from genrecrawl.results.changes import OF_THE_COLLECTION
from genrecrawl.results.collection import Entry
from genrecrawl.results.rows import RowOptions, RowReader
from genrecrawl.results.selection import learn_templates
from genrecrawl.store import verdicts
from genrecrawl.store.answers import Answers
from genrecrawl.store.page_index import PageIndex
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.conditions import PRESENT, Condition
from genrecrawl.want.units import find_unit

ALWAYS_SHOWN = ("rank", "title", "url", "band")
# A site's template is learnt anew with each page of a young run, and then whenever it has doubled.
_YOUNG_RUN, _GROWN_RUN = 100, 4096
_BESIDE = ("unit", "evidence", "means")
_SIGNS = "<>=!≠≤≥"


class Columns:
    """Each value is held as JSON, so that the rows which share one are compared once."""

    def __init__(self, run: Run, items: Mapping[str, Item], index: PageIndex) -> None:
        self._topic, self._items = run.topic, items
        named = run.topic.columns if run.topic else ()
        self.names = [name for name in named if name.lower() not in ALWAYS_SHOWN]
        self._index, self._lock = index, threading.Lock()
        self._keys = {name: column_key(run, name) for name in self.names}
        self._times = run.fetch_times() if self.names else {}
        index.keep_columns(self._keys.values())
        self.is_read = np.ones(len(items), bool)
        self._values: dict[str, list[str | None]] = {}  # by place; None until it is read
        self._sorted: dict[str, _Distinct] = {}
        for name, key in self._keys.items():
            self._values[name] = values = list(map(index.column(key, self._times).get, items))
            self.is_read &= np.array([held is not None for held in values], bool)
            self._distinct(name)  # now, and not in a request
        self._tables: dict[tuple[str, ...], tuple[Table, set[str]]] = {}
        self._sites: dict[str, list[Entry]] = defaultdict(list)
        for item in items.values() if self.names else ():
            self._sites[host_of(item.url)] += [item.entry] if item.rank else []

    def read(self, run: Run, items: Sequence[Item]) -> None:
        """Only the columns that one of these pages lacks."""
        with self._lock:
            places = [item.place for item in items]
            names = tuple(
                n for n in self.names if any(self._values[n][at] is None for at in places)
            )
            if not names:
                return
            if names not in self._tables:
                self._tables[names] = Table.of(self._topic, names, evidence=True), set()
            table, learnt = self._tables[names]
            sites = {host_of(item.url) for item in items} - learnt
            learn_templates(run, table, [entry for site in sites for entry in self._sites[site]])
            learnt |= sites
            explained = any(map(_is_of_the_collection, names))
            row_of, rows = RowReader(RowOptions(table=table, explained=explained), run), []
            for entry, url, place, _ in items:
                row = {} if isinstance(found := row_of((entry, [])), str) else found
                for name, value in table.shown(row, names).items():
                    unit, *evidence = (row.get(f"{name}_{part}") for part in _BESIDE)
                    held = "" if value in (None, "", []) else json.dumps([value, unit])
                    self._values[name][place] = held
                    rows.append((self._keys[name], url, self._times.get(url), held, *evidence))
            self._index.add_cells(rows)
            self.is_read[places], self._sorted = True, {}

    def values(self, url: str) -> dict[str, tuple[Any, str | None]]:
        """With their units. A column that is yet to be read is left out."""
        item = self._items.get(url)
        held = ((name, values[item.place]) for name, values in self._values.items() if item)
        return {name: _decoded(text) for name, text in held if text is not None}

    def has_units(self, name: str) -> bool:
        return any(_decoded(held)[1] for held in self._distinct(name).places)

    def cell(self, name: str, url: str) -> Cell | None:
        value, unit = self.values(url).get(name, (None, None))
        if value is None:
            return None
        return Cell(value, unit, *self._index.evidence(self._keys[name], url))

    def matching(self, name: str, typed: str) -> Mask:
        if name not in self.names or not typed.strip(_SIGNS + " "):
            return np.ones_like(self.is_read)
        passing = self._distinct(name).passing(name, typed)
        return np.fromiter(map(passing.__contains__, self._values[name]), bool)

    def order(self, name: str) -> NDArray[np.intp] | None:
        """The place of each page's value among the column's, from 1; 0 if it has none."""
        if name not in self.names:
            return None
        return np.fromiter(map(self._distinct(name).places.get, self._values[name], repeat(0)), int)

    def _distinct(self, name: str) -> "_Distinct":
        known = self._sorted  # which `read` may replace meanwhile
        if name not in known:
            known[name] = _Distinct(set(filter(None, self._values[name])))
        return known[name]


class _Distinct:
    """A column's values, each once and in order."""

    def __init__(self, values: set[str]) -> None:
        ordered = sorted(values, key=_magnitude)
        self.places: dict[Any, int] = {held: place for place, held in enumerate(ordered, 1)}
        self.amounts: dict[str, list[str]] = defaultdict(list)  # by their unit, as it is spelt
        self.texts: list[str] = []
        for held in ordered:
            is_text = _magnitude(held)[0]
            (self.texts if is_text else self.amounts[held.partition(",")[2]]).append(held)

    def passing(self, name: str, typed: str) -> set[str]:
        """By a condition without its column, such as "< 50 EUR"; or else by words."""
        if typed == PRESENT:
            return set(self.places)
        if typed[0] not in _SIGNS:
            words, digits = (rf"\b{re.escape(text)}(?!\d)" for text in (searchable(typed), typed))
            in_words, in_digits = re.compile(words).search, re.compile(digits, re.I).search
            found = {held for held in self.texts if in_words(_magnitude(held)[1])}
            return found.union(*(filter(in_digits, some) for some in self.amounts.values()))
        condition = Condition.parse(f"{name} {typed}")

        def holds(held: str) -> bool:
            return bool(condition.holds(*_decoded(held)))

        found = set(filter(holds, ["", *self.texts]))
        for rising in self.amounts.values():
            if "<" in condition.operator:
                found.update(rising[: bisect_left(rising, True, key=lambda held: not holds(held))])
            elif ">" in condition.operator:
                found.update(rising[bisect_left(rising, True, key=holds) :])
            else:
                found.update(filter(holds, rising))
        return found


def column_key(run: Run, name: str) -> str:
    """All that a column's values depend on, beside their pages."""
    assert run.topic
    pages = run.page_count()
    growth = pages if pages < _YOUNG_RUN else -min(pages, _GROWN_RUN).bit_length()
    judged = _is_of_the_collection(name) and verdicts.cache_key(run)
    selector = dict(run.topic.selectors).get(name)
    return json.dumps([name, selector, growth, judged, Answers(run).questions()])


def _is_of_the_collection(name: str) -> bool:
    return name.lower().replace(" ", "_") in OF_THE_COLLECTION


def _decoded(held: str) -> tuple[Any, str | None]:
    value, unit = json.loads(held) if held else (None, None)
    return value, unit


@lru_cache(maxsize=2**18)
def _magnitude(held: str) -> tuple[int, str, float]:
    """Amounts by their measure, so that 900 g is less than 1 kg, or their currency; then texts."""
    value, spelt = _decoded(held)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return 1, searchable(str(value)), 0
    unit = find_unit(spelt or "")
    if unit.measure == "money":  # no rate is known
        return 0, unit.symbol, value
    return 0, unit.measure, value * unit.size
