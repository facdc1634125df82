"""A cache beside a run: facts about its pages, their columns' values, and an index of their words.

It holds nothing of its own, so it is made anew if it is damaged or was made for other terms.
"""

import json
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from sys import intern
from typing import Any

from genrecrawl.store import schema
from genrecrawl.store.database import sqlite_uri

FILE = "index.sqlite"
FORMAT_VERSION = 2

# A contentless FTS5 table cannot forget a row, so a page that is read again gets a new id.
_TABLES = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
DROP TABLE IF EXISTS basis; DROP TABLE IF EXISTS pages; DROP TABLE IF EXISTS words;
DROP TABLE IF EXISTS cells;
CREATE TABLE basis (digest TEXT NOT NULL);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    fingerprint BLOB NOT NULL,
    kind TEXT,
    language TEXT,
    published TEXT,
    details TEXT NOT NULL
);
CREATE TABLE cells (
    key TEXT, url TEXT, fetched_at REAL, value TEXT, passage TEXT, means TEXT,
    PRIMARY KEY (key, url)
);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', tokenize = "ascii tokenchars '+#'");
PRAGMA user_version = {FORMAT_VERSION};
"""


class PageIndex:
    """Safe to share among threads. `basis` is a digest of all else that the facts depend on."""

    def __init__(self, folder: Path, basis: str) -> None:
        self.basis = basis
        self._lock = threading.Lock()
        try:
            self._db = _open(sqlite_uri((folder / FILE).resolve()), basis)
        except sqlite3.OperationalError:  # a read-only run
            self._db = _open("file::memory:", basis)
        except sqlite3.DatabaseError:
            remove_index(folder)
            self._db = _open(sqlite_uri((folder / FILE).resolve()), basis)

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    def add(self, url: str, fingerprint: bytes, details: Mapping[str, Any], words: str) -> int:
        """Gives the page's id."""
        facets = (details[name] for name in ("kind", "language", "published"))
        with self._lock, schema.transaction(self._db):
            row_id = self._db.execute(
                "REPLACE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (url, fingerprint, *facets, json.dumps(details)),
            ).lastrowid
            self._db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (row_id, words))
        return row_id or 0

    def facets(self) -> list[tuple[int, str, bytes, str | None, str | None, str | None]]:
        """Each page's id, URL, fingerprint, kind, language and date of publication."""
        with self._lock:
            query = "SELECT id, url, fingerprint, kind, language, published FROM pages"
            return self._db.execute(query).fetchall()

    def details(self, urls: Iterable[str]) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = self._as_json(
            "SELECT json_group_object(url, json(details)) FROM pages "
            "WHERE url IN (SELECT value FROM json_each(?))",
            json.dumps(list(urls)),
        )
        return found

    def holding(self, phrase: str) -> list[int]:
        """The ids of the pages with these words in a row. The last may be a word's beginning."""
        query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
        return list(self._as_json(query, '"{}" *'.format(phrase.replace('"', '""'))))

    def add_cells(self, rows: Iterable[tuple[Any, ...]]) -> None:
        with self._lock, schema.transaction(self._db):
            self._db.executemany("REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?)", rows)

    def keep_columns(self, keys: Iterable[str]) -> None:
        with self._lock, schema.transaction(self._db):
            query = "DELETE FROM cells WHERE key NOT IN (SELECT value FROM json_each(?))"
            self._db.execute(query, (json.dumps(list(keys)),))

    def column(self, key: str, fetch_times: Mapping[str, float]) -> dict[str, str]:
        """The values, by URL, of the pages that have not been fetched again since."""
        with self._lock:
            rows = self._db.execute("SELECT url, fetched_at, value FROM cells WHERE key = ?", [key])
            return {url: intern(value) for url, at, value in rows if fetch_times.get(url) == at}

    def evidence(self, key: str, url: str) -> tuple[str, str]:
        """A cell's passage, and the means by which it was read."""
        query = "SELECT passage, means FROM cells WHERE key = ? AND url = ?"
        with self._lock:
            passage, means = self._db.execute(query, (key, url)).fetchone() or ("", "")
        return passage or "", means or ""

    def _as_json(self, query: str, value: str) -> Any:
        # One row, because fetching each would wait for the GIL while another thread judges.
        with self._lock:
            return json.loads(self._db.execute(query, (value,)).fetchone()[0])


def remove_index(folder: Path) -> None:
    for suffix in "", "-wal", "-shm":
        (folder / f"{FILE}{suffix}").unlink(missing_ok=True)


def _open(uri: str, basis: str) -> sqlite3.Connection:
    db = schema.connect(uri)
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version != FORMAT_VERSION or db.execute("SELECT * FROM basis").fetchone() != (basis,):
        db.executescript(_TABLES)
        db.execute("INSERT INTO basis VALUES (?)", (basis,))
    db.execute("UPDATE basis SET digest = digest")  # fails now if it cannot be written
    db.commit()
    return db
