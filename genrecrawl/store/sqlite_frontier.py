"""The frontier in a run's own database. The caller's transactions make its changes atomic."""

import heapq
import json
import math
import sqlite3
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import Candidate, Hop, Waiting
from genrecrawl.store import schema
from genrecrawl.store.database import RunDatabase
from genrecrawl.store.host_queue import Head, HostQueue
from genrecrawl.text.urls import host_of

_QUEUED, _LEASED, _RETRYING, _SETTLED, _REDIRECTED, _SET_COOKIE = range(6)
_COLUMNS = "url, priority, source, found_on, depth, hint, hop, failures"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_CACHE_SIZE = 50_000
_SOURCES = {source.value: source for source in Source}

# Most links on a page were on the last one too, so each URL's id and priority are cached.
# An unknown URL ranks below any priority, and one that left the queue above any.
_Entry = tuple[int, float]
_UNKNOWN: _Entry = (0, -math.inf)
_DEQUEUED = math.inf


class SqliteFrontier:
    def __init__(self, db: sqlite3.Connection, budget: int = sys.maxsize) -> None:
        """Take over the frontier in `db`; the leases of a process that died are queued again."""
        self._db = db
        self._budget = budget
        self._sweep_from = 0
        self._retries: list[tuple[float, str]] = []
        db.execute("UPDATE frontier SET state = 0 WHERE state IN (1, 2)")
        db.execute("UPDATE hosts SET not_before = 0, backoff = 0 WHERE not_before = ?", (math.inf,))
        self._host_queue = HostQueue(self._head)
        for name, not_before, backoff in db.execute("SELECT * FROM hosts"):
            host = self._host_queue.touch(name)
            host.not_before, host.backoff = not_before, bool(backoff)
        self.reload()

    @classmethod
    def of(cls, run: RunDatabase, budget: int = sys.maxsize) -> Self:
        return cls(run.db, budget)

    @classmethod
    def in_memory(cls, budget: int = sys.maxsize) -> Self:
        return cls(_memory_database(), budget)

    def flush(self) -> None:
        """The run's commit has done it."""

    def reload(self) -> None:
        """Drop the caches, after a rollback."""
        self._entries: dict[str, _Entry] = {}
        self._stored_hosts = set(self._column("SELECT name FROM hosts"))
        self._last_id: int = self._column("SELECT coalesce(max(id), 0) FROM frontier")[0]
        self._queued: int = self._column("SELECT count(*) FROM frontier WHERE state = 0")[0]
        self._queued += len(self._retries)
        self._spent: int = self._column("SELECT spent FROM budget")[0]
        for name in self._host_queue.hosts:
            self._host_queue.touch(name).leases = 0
        leased = self._column("SELECT host FROM frontier WHERE state IN (1, 2) AND state = 1")
        self._leased = len(leased)
        for name in leased:
            self._host_queue.touch(name).leases += 1

    def add(self, candidates: Iterable[Candidate]) -> None:
        candidates = list(candidates)
        entries = self._cached_entries([candidate.url for candidate in candidates])
        new, raised = [], []
        for url, priority, source, found_on, depth, hint, hop, failures in candidates:
            row_id, earlier = entries[url]
            if priority <= earlier:
                continue
            host = self._touch(host_of(url))
            if row_id:
                raised.append((priority, hint, row_id))
            else:
                row_id = self._last_id = self._last_id + 1
                origin = (source.value, found_on, depth)
                new.append((row_id, host, url, priority, *origin, hint, _dump(hop), failures))
            entries[url] = (row_id, priority)
        if new:
            self._db.executemany("INSERT INTO frontier VALUES (?,?,0,?,?,?,?,?,?,?,?)", new)
            self._queued += len(new)
        if raised:
            self._db.executemany("UPDATE frontier SET priority = ?, hint = ? WHERE id = ?", raised)

    def unvisited(self, urls: Sequence[str]) -> list[str]:
        entries = self._cached_entries(urls)
        return [url for url in urls if entries[url][1] != _DEQUEUED]

    def best(self, count: int) -> list[Candidate]:
        query = f"SELECT {_COLUMNS} FROM frontier WHERE state = 0 ORDER BY priority DESC, id"
        return [_candidate(row) for row in self._db.execute(f"{query} LIMIT ?", (count,))]

    def sweep(self, count: int) -> list[Waiting]:
        query = "SELECT url, priority, hint FROM frontier WHERE id > ? AND +state = 0 ORDER BY id"
        rows = self._db.execute(f"{query} LIMIT ?", (self._sweep_from, count)).fetchall()
        if not rows and self._sweep_from:
            self._sweep_from = 0
            return self.sweep(count)
        self._sweep_from = self._id(rows[-1][0]) if len(rows) == count else 0
        return rows

    def reprioritise(self, priorities: Mapping[str, float]) -> None:
        rows = self._movable(f"url {_IN_LIST}", json.dumps(list(priorities)))
        self._move([(row, priorities[row[1]]) for row in rows if row[3] != priorities[row[1]]])

    def add_family(self, parent: str, children: Sequence[str]) -> None:
        if len(children) < 2:
            return
        entries = self._cached_entries(children)
        ids = [entries[url][0] for url in children if entries[url] is not _UNKNOWN]
        members = json.dumps(ids)
        family = self._db.execute("INSERT INTO families VALUES (NULL, 0, ?)", (members,)).lastrowid
        query = "INSERT OR IGNORE INTO parents SELECT value, ? FROM json_each(?)"
        self._db.execute(query, (family, members))

    def boost_siblings(self, url: str, priority: float, *, replace: bool = False) -> None:
        # A family that has had as high a boost has nothing to gain from this one.
        families = self._db.execute(
            "SELECT id, children FROM parents JOIN families ON id = family "
            "WHERE child = ? AND (? OR boost < ?)",
            (self._id(url), replace, priority),
        ).fetchall()
        if not families:
            return
        boosts = [(priority, family) for family, _ in families]
        self._db.executemany("UPDATE families SET boost = ? WHERE id = ?", boosts)
        siblings = {child for _, children in families for child in json.loads(children)}
        rows = self._movable(f"id {_IN_LIST}", json.dumps(list(siblings)))
        self._move([(row, priority) for row in rows if replace or row[3] < priority])

    def lease(
        self, now: float, *, floor: float = -math.inf, strict: bool = False
    ) -> Candidate | None:
        while self._retries and self._retries[0][0] <= now:
            self._requeue(heapq.heappop(self._retries)[1], _RETRYING)
        first = self._host_queue.first(now, strict) if self.remaining() else None
        if first is None or first.head is None or -first.head[0] < floor:
            return None
        row_id = first.head[1]
        query = f"SELECT {_COLUMNS} FROM frontier WHERE id = ?"
        lease = _candidate(self._db.execute(query, (row_id,)).fetchone())
        self._db.execute("UPDATE frontier SET state = ? WHERE id = ?", (_LEASED, row_id))
        self._entries[lease.url] = (row_id, _DEQUEUED)
        self._host_queue.touch(first.name).leases += 1
        self._queued -= 1
        self._leased += 1
        self._spend(1)
        return lease

    def settle(self, lease: Candidate, *, sent: bool = True) -> None:
        self._end(lease, _SETTLED, sent)

    def release(self, lease: Candidate, *, sent: bool, retry_at: float | None = None) -> None:
        if not self._end(lease, _QUEUED if retry_at is None else _RETRYING, sent):
            return
        self._entries.pop(lease.url, None)
        self._queued += 1
        if retry_at is not None:
            heapq.heappush(self._retries, (retry_at, lease.url))

    def redirect(self, lease: Candidate, target: Candidate, *, again: bool = False) -> None:
        state = _SET_COOKIE if target.hop and target.hop.cookie_set else _REDIRECTED
        self._end(lease, state, sent=True)
        self._queued += self._requeue(target.url, _SET_COOKIE)
        if again:
            self._queued += self._requeue(target.url, _REDIRECTED)
        self.add([target])
        ids = {"target": self._id(target.url), "source": self._id(lease.url)}
        self._db.execute(
            "UPDATE frontier SET hop = :hop, source = CASE :origin WHEN 'seed' THEN 'seed' "
            "ELSE source END WHERE id = :target AND state = 0",
            {"hop": _dump(target.hop), "origin": target.source.value, **ids},
        )
        self._db.execute(
            "INSERT OR IGNORE INTO parents SELECT :target, family FROM parents "
            "WHERE child = :source",
            ids,
        )

    def pace(self, host: str, not_before: float, *, width: int, backoff: bool = False) -> None:
        paced = self._host_queue.hosts[self._touch(host)]
        paced.width = width
        if (paced.not_before, paced.backoff) != (not_before, backoff):
            paced.not_before, paced.backoff = not_before, backoff
            self._db.execute("REPLACE INTO hosts VALUES (?, ?, ?)", (host, not_before, backoff))

    def next_ready(self, now: float) -> float | None:
        times = [self._host_queue.next_ready(now), self._retries[0][0] if self._retries else None]
        return min((end for end in times if end is not None), default=None)

    def waiting_hosts(self, now: float) -> list[str]:
        return [
            host.name
            for host in self._host_queue.hosts.values()
            if host.backoff and host.not_before > now and self._head(host.name)
        ]

    def queued(self) -> int:
        return self._queued

    def leased(self) -> int:
        return self._leased

    def open_seeds(self) -> int:
        query = "SELECT host FROM frontier WHERE source = 'seed' AND state < 3 AND NOT failures"
        return sum(not self._host_queue.hosts[name].backoff for name in self._column(query))

    def spent(self) -> int:
        return self._spent

    def remaining(self) -> int:
        return max(0, self._budget - self._spent)

    def _cached_entries(self, urls: Sequence[str]) -> dict[str, _Entry]:
        """The cache, after loading these URLs into it."""
        entries = self._entries
        if len(entries) > _CACHE_SIZE:
            entries.clear()
        if missing := [url for url in urls if url not in entries]:
            entries.update(dict.fromkeys(missing, _UNKNOWN))
            query = f"SELECT url, id, priority, state FROM frontier WHERE url {_IN_LIST}"
            for url, row_id, priority, state in self._db.execute(query, (json.dumps(missing),)):
                entries[url] = (row_id, _DEQUEUED if state else priority)
        return entries

    def _id(self, url: str) -> int:
        return self._cached_entries([url])[url][0]

    def _touch(self, host: str) -> str:
        self._host_queue.touch(host)
        if host not in self._stored_hosts:
            self._stored_hosts.add(host)
            self._db.execute("INSERT INTO hosts (name) VALUES (?)", (host,))
        return host

    def _head(self, host: str) -> Head | None:
        query = "SELECT -priority, id FROM frontier WHERE state = 0 AND host = ?"
        row = self._db.execute(f"{query} ORDER BY priority DESC, id LIMIT 1", (host,)).fetchone()
        return (row[0], row[1]) if row else None

    def _movable(self, condition: str, value: str) -> list[Any]:
        return self._db.execute(
            f"SELECT id, url, host, priority FROM frontier WHERE {condition} "
            "AND +state = 0 AND hop IS NULL AND source != 'seed'",
            (value,),
        ).fetchall()

    def _move(self, moves: Sequence[tuple[Any, float]]) -> None:
        for (row_id, url, host, _), priority in moves:
            self._entries[url] = (row_id, priority)
            self._host_queue.touch(host)
        changes = [(priority, row[0]) for row, priority in moves]
        self._db.executemany("UPDATE frontier SET priority = ? WHERE id = ?", changes)

    def _end(self, lease: Candidate, state: int, sent: bool) -> bool:
        """False if the lease had already ended."""
        query = "UPDATE frontier SET state = ?, failures = failures + ? WHERE url = ? AND state = 1"
        if not self._db.execute(query, (state, state == _RETRYING, lease.url)).rowcount:
            return False
        self._host_queue.touch(host_of(lease.url)).leases -= 1
        self._leased -= 1
        if not sent:
            self._spend(-1)
        return True

    def _requeue(self, url: str, state: int) -> int:
        self._entries.pop(url, None)
        self._host_queue.touch(host_of(url))
        query = "UPDATE frontier SET state = 0 WHERE url = ? AND state = ?"
        return self._db.execute(query, (url, state)).rowcount

    def _spend(self, requests: int) -> None:
        self._spent += requests
        self._db.execute("UPDATE budget SET spent = ?", (self._spent,))

    def _column(self, query: str) -> list[Any]:
        return [value for (value,) in self._db.execute(query)]


class MonitorFrontier(SqliteFrontier):
    """A queue for one call of the monitor. Only the hosts' waits outlive it, in the run."""

    def __init__(self, run: RunDatabase, budget: int) -> None:
        super().__init__(_memory_database(), budget)
        self._run = run
        query = "SELECT * FROM hosts WHERE not_before > ? AND not_before < ?"
        for host, until, backoff in run.db.execute(query, (time.time(), math.inf)).fetchall():
            super().pace(host, until, width=1, backoff=bool(backoff))

    def pace(self, host: str, not_before: float, *, width: int, backoff: bool = False) -> None:
        super().pace(host, not_before, width=width, backoff=backoff)
        self._run.db.execute("REPLACE INTO hosts VALUES (?, ?, ?)", (host, not_before, backoff))


class FrontierEntry(NamedTuple):
    candidate: Candidate
    ahead: int | None  # queued URLs of a higher priority; None once this one is settled


def is_in_frontier(run: RunDatabase, url: str) -> bool:
    return bool(run.db.execute("SELECT 1 FROM frontier WHERE url = ?", (url,)).fetchone())


def find_in_frontier(run: RunDatabase, url: str) -> FrontierEntry | None:
    """Look a URL up without taking the frontier over, so a crawl may be running."""
    row = run.db.execute(
        f"SELECT {_COLUMNS}, iif(state < 3, (SELECT count(*) FROM frontier "
        "WHERE state = 0 AND priority > found.priority), NULL) FROM frontier found WHERE url = ?",
        (url,),
    ).fetchone()
    return FrontierEntry(_candidate(row[:-1]), row[-1]) if row else None


def _memory_database() -> sqlite3.Connection:
    db = schema.connect("file::memory:")
    schema.create_tables(db)  # its transaction stays open, which is faster
    return db


def _dump(hop: Hop | None) -> str | None:
    return json.dumps(hop) if hop else None


def _candidate(row: Sequence[Any]) -> Candidate:
    url, priority, source, found_on, depth, hint, hop, failures = row
    hop = Hop(*json.loads(hop)) if hop else None
    return Candidate(url, priority, _SOURCES[source], found_on, depth, hint, hop, failures)
