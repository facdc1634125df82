"""The tables of a run's database, and the opening of one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from genrecrawl.errors import UserError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"GNRE")
BUSY_SECONDS = 60

# `request` is a digest of what was asked for. See `store.answers`.
ANSWER_TABLES = (
    """CREATE TABLE opinions (
    request TEXT NOT NULL,
    url TEXT NOT NULL,
    relevant INTEGER NOT NULL,
    model TEXT NOT NULL,
    reason TEXT NOT NULL,
    teaches INTEGER NOT NULL,
    answered_at REAL NOT NULL,
    PRIMARY KEY (request, url)
)""",
    "CREATE TABLE model_cells (url TEXT, name TEXT, cell TEXT, PRIMARY KEY (url, name))",
    """CREATE TABLE audit_sample (
    request TEXT NOT NULL,
    url TEXT NOT NULL,
    stratum INTEGER NOT NULL,
    chance REAL NOT NULL,
    drawn_at REAL NOT NULL,
    pages INTEGER NOT NULL,
    PRIMARY KEY (request, url)
)""",
)
_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row a URL; a later visit replaces an earlier one.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    outcome TEXT NOT NULL,
    fetched_at REAL NOT NULL,
    status INTEGER,
    location TEXT,
    detail TEXT NOT NULL,
    source TEXT NOT NULL,
    found_on TEXT,
    depth INTEGER NOT NULL
);
-- The visits that gave a page, with what was thought of it on arrival.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY REFERENCES visits,
    title TEXT NOT NULL,
    media_type TEXT NOT NULL,
    noindex INTEGER NOT NULL,
    fingerprint BLOB NOT NULL,
    relevant INTEGER NOT NULL,
    score REAL NOT NULL,
    genre_score REAL NOT NULL,
    content_score REAL NOT NULL,
    url_score REAL NOT NULL,
    features BLOB NOT NULL
);
-- Headers as JSON, bodies under Zstandard.
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY REFERENCES visits,
    headers TEXT NOT NULL,
    body BLOB NOT NULL
);
-- What was read from each body, as JSON under Zstandard. A missing one is read when first needed.
CREATE TABLE readings (id INTEGER PRIMARY KEY REFERENCES visits, page BLOB NOT NULL);
CREATE TABLE labels (url TEXT PRIMARY KEY, relevant INTEGER NOT NULL, labelled_at REAL NOT NULL);
CREATE TABLE searches (
    service TEXT NOT NULL,
    query TEXT NOT NULL,
    page INTEGER NOT NULL,
    hits TEXT NOT NULL,
    PRIMARY KEY (service, query, page)
);
-- The last final judgement; it is made again whenever pages or labels have changed.
CREATE TABLE verdicts (
    url TEXT NOT NULL,
    score REAL NOT NULL,
    genre_score REAL NOT NULL,
    content_score REAL NOT NULL,
    relevant INTEGER NOT NULL,
    band TEXT,
    part_of TEXT
);

-- State 0 is queued, 1 leased, 2 waiting for a retry, 3 settled, 4 settled by a redirect,
-- 5 by a redirect with a cookie.
CREATE TABLE frontier (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    state INTEGER NOT NULL,
    url TEXT NOT NULL UNIQUE,
    priority REAL NOT NULL,
    source TEXT NOT NULL,
    found_on TEXT,
    depth INTEGER NOT NULL,
    hint BLOB NOT NULL,
    hop TEXT,
    failures INTEGER NOT NULL
);
CREATE INDEX frontier_order ON frontier (priority DESC, id) WHERE state = 0;
CREATE INDEX frontier_host_order ON frontier (host, priority DESC, id) WHERE state = 0;
CREATE INDEX frontier_open ON frontier (state) WHERE state IN (1, 2);
CREATE INDEX frontier_seeds ON frontier (host) WHERE source = 'seed' AND state < 3;
CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    not_before REAL NOT NULL DEFAULT 0,
    backoff INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE budget (spent INTEGER NOT NULL);
INSERT INTO budget VALUES (0);
-- A page's links, as a JSON list of frontier ids, and the highest boost that they have had.
CREATE TABLE families (id INTEGER PRIMARY KEY, boost REAL NOT NULL, children TEXT NOT NULL);
CREATE TABLE parents (child INTEGER, family INTEGER, PRIMARY KEY (child, family)) WITHOUT ROWID;
"""


def connect(location: str) -> sqlite3.Connection:
    """Open an SQLite URI. Transactions are explicit."""
    db = sqlite3.connect(
        location, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    db.execute("PRAGMA synchronous = NORMAL")  # safe under WAL, with no wait for the disk
    db.execute("PRAGMA cache_size = -16000")
    db.execute("PRAGMA wal_autocheckpoint = 8000")  # pages; most are written many times between
    return db


def create_tables(db: sqlite3.Connection) -> None:
    """Begin the transaction that makes a database a run; the caller commits it."""
    db.execute("PRAGMA journal_mode = WAL")
    db.executescript(
        f"BEGIN IMMEDIATE; {_TABLES} {';'.join(ANSWER_TABLES)};"
        f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
    )


def is_blank(db: sqlite3.Connection) -> bool:
    """True if the process that was making this database died before its first commit."""
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def has_table(db: sqlite3.Connection, name: str) -> bool:
    """Some tables appear only when they are first needed."""
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def check_format(db: sqlite3.Connection, folder: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise UserError(f"{folder} holds a database that is no run. Name another folder.")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UserError(
            f"{folder} has format version {version}, newer than this genrecrawl reads "
            f"({FORMAT_VERSION}). Upgrade genrecrawl."
        )


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """All or nothing, on one snapshot. Inside another transaction it joins that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise
