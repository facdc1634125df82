"""What the monitor saw: every revisit, and every version of the pages that changed.

The tables appear in a run's database with its first revisit. The run's own `pages` always holds
the newest version, so nothing else needs to know of them.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.published.revisit.changelog import DAY, ChangeLog, Observations
from genrecrawl.published.revisit.planning import Watched
from genrecrawl.store.packing import decompress
from genrecrawl.store.run import Run
from genrecrawl.store.schema import has_table

_TABLES = (
    """CREATE TABLE watch (
        id INTEGER PRIMARY KEY REFERENCES visits,
        first_seen REAL NOT NULL,
        last_seen REAL NOT NULL,
        last_tried REAL,
        failures INTEGER NOT NULL DEFAULT 0,
        etag TEXT,
        modified TEXT
    )""",
    # `elapsed` is the time since the page was last seen, and NULL if it was not seen now.
    """CREATE TABLE revisits (
        id INTEGER PRIMARY KEY,
        page INTEGER NOT NULL REFERENCES visits,
        round INTEGER NOT NULL,
        at REAL NOT NULL,
        elapsed REAL,
        event TEXT NOT NULL,
        detail TEXT NOT NULL,
        old INTEGER REFERENCES versions,
        new INTEGER REFERENCES versions
    )""",
    "CREATE INDEX revisits_of_page ON revisits (page)",
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY,
        page INTEGER NOT NULL REFERENCES visits,
        fetched_at REAL NOT NULL,
        headers TEXT NOT NULL,
        body BLOB NOT NULL
    )""",
    "CREATE INDEX versions_of_page ON versions (page)",
)
_ID = "(SELECT id FROM visits WHERE url = ?)"
_IS_CHANGE = "event IN ('changed', 'gone', 'back', 'moved', 'new')"
_COLUMNS = np.dtype([("page", int), ("round", int), ("at", float), ("span", float), ("new", bool)])


class Event(StrEnum):
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    ERROR = "error"  # a missing observation
    MISSING = "missing"  # not found, and not yet confirmed or confirmed earlier
    GONE = "gone"
    BACK = "back"
    MOVED = "moved"  # the detail is the new URL
    NEW = "new"  # found by the monitor; the detail says if it is a result


class Revisit(NamedTuple):
    """`old` and `new` number the versions of the page, if this revisit stored one."""

    url: str
    at: float
    event: Event
    detail: str
    old: int | None
    new: int | None


class History:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._db = run.db

    def exists(self) -> bool:
        return has_table(self._db, "watch")

    def watched(self) -> Watched:
        """The run's pages and those that are gone, but not those that moved."""
        rows = self._rows()
        times = np.array([row[2:5] for row in rows], float).reshape(-1, 3).T / DAY
        failures = np.array([row[5] for row in rows], int)
        return Watched([row[1] for row in rows], times[0], times[1], times[2], failures)

    def rounds(self) -> Iterator[Observations]:
        """What each call of the monitor saw. Pages are positions in `watched()`."""
        seen, rounds = self._observations([row[0] for row in self._rows()])
        for first, last in pairwise([0, *np.flatnonzero(np.diff(rounds)) + 1, len(rounds)]):
            yield seen.where(slice(first, last))

    def change_log(self, first_day: int | None = None, last_day: int | None = None) -> ChangeLog:
        with self._run.transaction(write=False):
            rows = self._rows()
            seen, _ = self._observations([row[0] for row in rows])
        wanted = seen.interval > 0
        if first_day is not None:
            wanted &= seen.at >= first_day
        if last_day is not None:
            wanted &= seen.at < last_day + 1
        log = ChangeLog.from_observations([row[1] for row in rows], seen.where(wanted))
        return replace(log, always_failed=self._always_failed(first_day, last_day))

    def _always_failed(self, first_day: int | None, last_day: int | None) -> int:
        """The pages that gave an error, or were not found, at every revisit of those days."""
        query = (
            "SELECT count(*) FROM (SELECT 1 FROM revisits WHERE at >= ? AND at < ? "
            "GROUP BY page HAVING min(event IN ('error', 'missing', 'gone')))"
        )
        since = -math.inf if first_day is None else first_day * DAY
        until = math.inf if last_day is None else (last_day + 1) * DAY
        return int(self._value(query, since, until)) if self.exists() else 0

    def changes(self, since: float | None = None) -> list[Revisit]:
        if not self.exists():
            return []
        rows = self._db.execute(
            "SELECT url, at, event, revisits.detail, old, new "
            f"FROM revisits JOIN visits ON visits.id = page WHERE {_IS_CHANGE} "
            "AND at >= coalesce(?, at) ORDER BY revisits.id",
            (since,),
        )
        return [Revisit(url, at, Event(event), *rest) for url, at, event, *rest in rows]

    def versions_at(self, time: float) -> dict[str, int | None]:
        """For each page that came, changed or went since then: the version that it had, if any."""
        found: dict[str, int | None] = {}
        for change in reversed(self.changes(time)):  # so that the first one counts
            had_none = change.event in (Event.NEW, Event.BACK)
            found[change.url] = None if had_none else change.old or self._before(change)
        return found | {url: None for _, url, first_seen, *_ in self._rows() if first_seen >= time}

    def _before(self, change: Revisit) -> int | None:
        query = f"SELECT max(id) FROM versions WHERE page = {_ID} AND fetched_at < ?"
        number: int | None = self._value(query, change.url, change.at)
        return number

    def version(self, number: int) -> Visit:
        url, at, headers, body = self._db.execute(
            "SELECT url, versions.fetched_at, headers, body "
            "FROM versions JOIN visits ON visits.id = page WHERE versions.id = ?",
            (number,),
        ).fetchone()
        return Visit(url, Outcome.PAGE, at, 200, json.loads(headers), decompress(body))

    def latest(self, url: str) -> Visit | None:
        """The page's newest version, even if it is gone."""
        visit = self._run.visit(url)
        if visit is None or visit.outcome is Outcome.PAGE:
            return visit
        number = self._value(f"SELECT max(id) FROM versions WHERE page = {_ID}", url)
        return self.version(number) if number else None

    def last_event(self, url: str) -> Event | None:
        query = f"SELECT event FROM revisits WHERE page = {_ID} ORDER BY id DESC LIMIT 1"
        event = self._value(query, url)
        return Event(event) if event else None

    def validators(self, url: str) -> tuple[str | None, str | None]:
        """The ETag and Last-Modified of the last answer, if the run still holds that page."""
        row = self._db.execute(
            "SELECT watch.id IS NULL, etag, modified, headers FROM bodies "
            f"LEFT JOIN watch USING (id) WHERE bodies.id = {_ID}",
            (url,),
        ).fetchone()
        unwatched, etag, modified, headers = row or (False, None, None, "{}")
        if unwatched:
            etag, modified = map(json.loads(headers).get, ("etag", "last-modified"))
        return etag, modified

    def start_round(self) -> int:
        with self._run.transaction():
            for statement in () if self.exists() else _TABLES:
                self._db.execute(statement)
        return int(self._value("SELECT round FROM revisits ORDER BY id DESC LIMIT 1") or 0) + 1

    def watch(self, url: str) -> None:
        """Note when a stored page was fetched, before a revisit can replace it."""
        self._db.execute(
            "INSERT OR IGNORE INTO watch (id, first_seen, last_seen, etag, modified) "
            "SELECT id, fetched_at, fetched_at, ?, ? FROM visits WHERE url = ?",
            (*self.validators(url), url),
        )

    def keep_version(self, url: str) -> int | None:
        """Copy the page as the run holds it now, unless that is done; give the newest's number."""
        self._db.execute(
            "INSERT INTO versions SELECT NULL, id, fetched_at, headers, body "
            "FROM visits JOIN bodies USING (id) WHERE url = ? AND body IS NOT "
            "(SELECT body FROM versions WHERE page = visits.id ORDER BY id DESC LIMIT 1)",
            (url,),
        )
        number: int | None = self._value(f"SELECT max(id) FROM versions WHERE page = {_ID}", url)
        return number

    def add(self, round_number: int, revisit: Revisit, answer: Visit | None = None) -> None:
        """Log a revisit of a watched page. With an `answer`, it is an observation of the page."""
        page, last_seen = self._db.execute(
            f"SELECT id, last_seen FROM watch WHERE id = {_ID}", (revisit.url,)
        ).fetchone()
        elapsed = revisit.at - last_seen if answer else None
        self._db.execute(
            "INSERT INTO revisits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (page, round_number, revisit.at, elapsed, revisit.event.value, *revisit[3:]),
        )
        if answer is None:
            update = "UPDATE watch SET last_tried = ?, failures = failures + 1 WHERE id = ?"
            self._db.execute(update, (revisit.at, page))
            return
        earlier = self.validators(revisit.url) if answer.status == 304 else (None, None)
        etag, modified = map(answer.headers.get, ("etag", "last-modified"), earlier)
        self._db.execute(
            "UPDATE watch SET last_seen = ?, last_tried = ?, failures = 0, etag = ?, modified = ? "
            "WHERE id = ?",
            (revisit.at, revisit.at, etag, modified, page),
        )

    def add_new(self, round_number: int, visit: Visit, detail: str) -> None:
        """Log a page that the run did not have. It is no observation of a change."""
        self._db.execute(
            f"INSERT INTO revisits VALUES (NULL, {_ID}, ?, ?, NULL, 'new', ?, NULL, NULL)",
            (visit.url, round_number, visit.fetched_at, detail),
        )

    def _rows(self) -> list[tuple[Any, ...]]:
        if not self.exists():
            query = (
                "SELECT id, url, fetched_at, fetched_at, NULL, 0 FROM visits JOIN pages USING (id)"
            )
            return self._db.execute(f"{query} ORDER BY id").fetchall()
        return self._db.execute(
            "SELECT id, url, coalesce(first_seen, fetched_at), coalesce(last_seen, fetched_at), "
            "last_tried, coalesce(failures, 0) FROM visits LEFT JOIN watch USING (id) "
            "WHERE outcome = 'page' OR (watch.id AND outcome != 'redirect') ORDER BY id"
        ).fetchall()

    def _observations(self, ids: list[int]) -> tuple[Observations, np.ndarray]:
        query = (
            "SELECT page, round, at, elapsed, new IS NOT NULL FROM revisits "
            "WHERE elapsed IS NOT NULL ORDER BY id"
        )
        rows = np.fromiter(self._db.execute(query) if self.exists() else (), _COLUMNS)
        rows = rows[np.isin(rows["page"], ids)]
        pages = np.searchsorted(ids, rows["page"])
        return Observations(pages, rows["at"] / DAY, rows["span"] / DAY, rows["new"]), rows["round"]

    def _value(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None


def summary(run: Run) -> dict[str, Any] | None:
    """The monitor's work in a few figures, for the report; None if the run was never monitored."""
    history = History(run)
    counts = {
        "watched": "count(DISTINCT page)",
        "visits": "count(*)",
        "changes": "count(new)",
        "changed_pages": "count(DISTINCT iif(new, page, NULL))",
        "gone": "sum(event = 'gone') - sum(event = 'back')",
        "moved": "sum(event = 'moved')",
        "errors": "sum(event = 'error')",
        "first_visit": "min(at)",
        "last_visit": "max(at)",
    }
    if not history.exists():
        return None
    row = run.db.execute(f"SELECT {', '.join(counts.values())} FROM revisits").fetchone()
    recent = [{"url": c.url, "at": c.at, "event": str(c.event)} for c in history.changes()]
    return dict(zip(counts, row, strict=True), recent=recent[:-21:-1]) if row[0] else None
