"""Which of any number of rows are copies of others. The rows' heads are sorted on disk.

Rows are compared in batches: first site by site, where a site's template shows, then title by
title across sites. Every order is total, so the result does not depend on how the rows came in.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_digest

from genrecrawl.batch.unmerged import Head
from genrecrawl.page.fingerprints import FINGERPRINT_BYTES, group_duplicates
from genrecrawl.page.twins import group_twins, is_twin
from genrecrawl.text.urls import site_of

BATCH_ROWS = 20_000  # or up to twice as many, to keep a site or a title together
MOST_DUPLICATES = 1000  # URLs in one row

_TABLES = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -32000;
CREATE TABLE rows (
    id INTEGER PRIMARY KEY, file TEXT, line INTEGER, shapes TEXT, site TEXT, title BLOB,
    fingerprint BLOB, url TEXT, score REAL, truncated INTEGER, fetched_at TEXT
);
CREATE INDEX rows_of_file ON rows (file);
CREATE TABLE copies (id INTEGER PRIMARY KEY, original INTEGER);
CREATE INDEX copies_of ON copies (original);
"""
_IS_ORIGINAL = "id NOT IN (SELECT id FROM copies)"


class _Entry(NamedTuple):
    site: str
    title: bytes
    fingerprint: bytes
    url: str
    fetched_at: str
    score: float
    truncated: bool
    id: int


class Copies:
    def __init__(self, scratch: Path) -> None:
        self._db = sqlite3.connect(scratch / "copies.sqlite")
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def add(self, file: str, heads: Iterable[Head]) -> None:
        """The files come in the order of their names."""
        rows = (
            (
                *(file, line, json.dumps(head.shapes), site_of(head.url)),
                xxh3_64_digest(head.title.encode(errors="replace")),
                *(bytes.fromhex(head.fingerprint), head.url, head.score),
                *(head.truncated, head.fetched_at),
            )
            for line, head in enumerate(heads)
        )
        self._db.executemany("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def find(self) -> None:
        batches = 0
        for batch in self._batches("site"):
            self._merge(_pairs(batch))
            batches += 1
        if batches > 1:
            for batch in self._batches("title"):
                self._merge(
                    (copy, first)
                    for copy, first in _pairs(batch)
                    if copy.site != first.site or copy.fingerprint == first.fingerprint
                )

    def lines_of_copies(self, file: str) -> list[int]:
        query = "SELECT line FROM rows JOIN copies USING (id) WHERE file = ? ORDER BY id"
        return [line for (line,) in self._db.execute(query, (file,))]

    def lines_with_copies(self, file: str) -> list[int]:
        query = "SELECT line FROM rows WHERE file = ? AND id IN (SELECT original FROM copies)"
        return sorted(line for (line,) in self._db.execute(query, (file,)))

    def duplicates(self, file: str, line: int) -> list[str]:
        """The other URLs under which this row's page was found."""
        query = "SELECT id, url FROM rows WHERE id = ? + (SELECT min(id) FROM rows WHERE file = ?)"
        row_id, own_url = self._db.execute(query, (line, file)).fetchone()
        urls = self._db.execute(
            "SELECT DISTINCT url FROM copies JOIN rows USING (id) "
            "WHERE original = ? AND url != ? ORDER BY url LIMIT ?",
            (row_id, own_url, MOST_DUPLICATES),
        )
        return [url for (url,) in urls]

    def specimens(self) -> list[tuple[str, int]]:
        """The file and line of each row that is the first to show some type of value."""
        lists_copies = (
            "EXISTS (SELECT 1 FROM copies JOIN rows AS copy USING (id) "
            "WHERE original = rows.id AND copy.url != rows.url)"
        )
        query = f"SELECT file, line, shapes, {lists_copies} FROM rows WHERE {_IS_ORIGINAL}"
        seen: set[int] = set()
        found = []
        for file, line, shapes, has_duplicates in self._db.execute(f"{query} ORDER BY id"):
            if not seen.issuperset(own := json.loads(shapes) + [-1] * has_duplicates):
                seen.update(own)
                found.append((file, line))
        return found

    def _batches(self, key: str) -> Iterator[list[_Entry]]:
        columns = ", ".join(_Entry._fields)
        order = f"{key}, {columns.removeprefix('site, ')}"
        query = f"SELECT {columns} FROM rows WHERE {_IS_ORIGINAL} ORDER BY {order}"
        batch: list[_Entry] = []
        for entry in map(_Entry._make, self._db.execute(query)):
            is_full = len(batch) >= BATCH_ROWS and getattr(entry, key) != getattr(batch[-1], key)
            if is_full or len(batch) >= 2 * BATCH_ROWS:
                yield batch
                batch = []
            batch.append(entry)
        yield batch

    def _merge(self, pairs: Iterable[tuple[_Entry, _Entry]]) -> None:
        ids = [(copy.id, first.id) for copy, first in pairs]
        self._db.executemany("INSERT INTO copies VALUES (?, ?)", ids)
        self._db.executemany("UPDATE copies SET original = ?2 WHERE original = ?1", ids)


def _pairs(batch: list[_Entry]) -> Iterator[tuple[_Entry, _Entry]]:
    """Each copy with its original. One URL may be there several times, so rows go by number."""
    batch.sort(key=lambda entry: entry.fetched_at, reverse=True)
    batch.sort(key=_precedence)
    rows = {str(entry.id): entry for entry in batch}
    copies = group_duplicates((n, row.fingerprint[:FINGERPRINT_BYTES]) for n, row in rows.items())
    by_url: dict[str, str] = {}
    for number, row in rows.items():
        if number not in copies:
            by_url.setdefault(row.url, number)
    marks = {url: rows[number].fingerprint[FINGERPRINT_BYTES:] for url, number in by_url.items()}
    by_twin = group_twins(by_url, marks, lambda url: None)
    twins = {by_url[twin]: by_url[first] for twin, first in by_twin.items()}
    for copy, first in (twins | copies).items():
        yield rows[copy], rows[twins.get(first, first)]


def _precedence(entry: _Entry) -> tuple[bool, bool, float, int, str]:
    """The page that stays is whole, canonical, best scored and shortest in its URL."""
    twin = is_twin(entry.url, entry.fingerprint[FINGERPRINT_BYTES:])
    return entry.truncated, twin, -entry.score, len(entry.url), entry.url
