"""A run's log of visits, with their pages and the user's labels."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, cast

from genrecrawl.judge.contract import Score, ScoredPage
from genrecrawl.limits import MAX_REDIRECTS, Unreadable
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.page.responses import parse_visit
from genrecrawl.page.visit import Outcome, Source, Visit
from genrecrawl.reading import read_document, with_blocks
from genrecrawl.store.database import RunDatabase
from genrecrawl.store.packing import compress, decompress, pack_page, unpack_page
from genrecrawl.text.urls import without_route

_VISIT_COLUMNS = "url, outcome, fetched_at, status, location, detail, source, found_on, depth"


class StoredPage(NamedTuple):
    """What is known of a page without parsing it. The scores are those on arrival."""

    title: str
    noindex: bool
    score: float
    url_score: float


class Run(RunDatabase):
    """A `Log` on disk. Any number of processes may read and label it while one crawls."""

    def add_visit(
        self,
        visit: Visit,
        page: Page | None = None,
        score: Score | None = None,
        relevant: bool = False,
    ) -> None:
        """Store a visit in place of any earlier one to its URL."""
        earlier = self.db.execute("SELECT id FROM visits WHERE url = ?", (visit.url,)).fetchone()
        with self.transaction():
            if earlier:
                for table in "pages", "bodies", "readings":
                    self.db.execute(f"DELETE FROM {table} WHERE id = ?", earlier)
            row_id = self.db.execute(
                f"REPLACE INTO visits (id, {_VISIT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    earlier[0] if earlier else None,
                    *(visit.url, visit.outcome.value, visit.fetched_at, visit.status),
                    *(visit.location, visit.detail, visit.source.value, visit.found_on),
                    visit.depth,
                ),
            ).lastrowid
            if page is None:
                return
            self.db.execute(
                "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(row_id, page.title, page.media_type, page.noindex),
                    page.fingerprint,
                    *(relevant, *(score or Score(0.0))),
                ),
            )
            body = row_id, json.dumps(dict(visit.headers)), compress(visit.body)
            self.db.execute("INSERT INTO bodies VALUES (?, ?, ?)", body)
            self.db.execute("INSERT INTO readings VALUES (?, ?)", (row_id, pack_page(page)))
            if names := page.fields.get("own"):
                self.put("own_fields", list(dict.fromkeys([*self.own_fields(), *names])))

    def own_fields(self) -> list[str]:
        """The names of the fields that the user's spider added to any page."""
        return list(self.get("own_fields", ()))

    def visit(self, url: str, *, body: bool = True) -> Visit | None:
        return next(self._visits("WHERE url = ?", url, bodies=body), None)

    def document(self, visit: Visit) -> Document:
        """Parse a page again. Its body is looked up if the visit came without."""
        return parse_visit(visit if visit.body else self.visit(visit.url) or visit)

    def visits(self, *, bodies: bool = False) -> Iterator[Visit]:
        """Every visit, in order; headers and bodies only if asked for."""
        return self._visits("ORDER BY id", bodies=bodies)

    def page(self, url: str, *, full: bool = True) -> Page | None:
        """What the first look skipped is read now, and kept. Unless `full`, a glance will do."""
        row = self.db.execute(
            "SELECT page, fingerprint FROM visits JOIN pages USING (id) "
            "LEFT JOIN readings USING (id) WHERE url = ?",
            (url,),
        ).fetchone()
        page = unpack_page(*row) if row and row[0] else None
        if row is None or (page and not (full and page.glanced)):
            return page
        return self._read(page or Page(url))

    def pages(self, *, full: bool = True) -> Iterator[Page]:
        for url in self.page_urls():
            page = self.page(url, full=full)
            if page and page.glanced and not page.blocks and (visit := self.visit(url)):
                with suppress(Unreadable):
                    page = with_blocks(page, parse_visit(visit))
            if page:
                yield page

    def _read(self, glance: Page) -> Page | None:
        if (visit := self.visit(url := glance.url)) is None:
            return None
        try:
            document = self.document(visit)
        except Unreadable:  # a document near a time limit may miss it this time
            return None
        page = read_document(document)
        truncated, fields = page.truncated or glance.truncated, {**page.fields, **glance.fields}
        page = page.replace(truncated=truncated, fields=fields)
        # Not if the run is read-only, or a monitor has stored a newer version meanwhile.
        with suppress(sqlite3.OperationalError), self.transaction():
            query = "SELECT id FROM visits WHERE url = ? AND fetched_at = ? AND outcome = 'page'"
            for (row_id,) in self.db.execute(query, (url, visit.fetched_at)).fetchall():
                self.db.execute("REPLACE INTO readings VALUES (?, ?)", (row_id, pack_page(page)))
                query = "UPDATE pages SET fingerprint = ? WHERE id = ?"
                self.db.execute(query, (page.fingerprint, row_id))
        return page

    def body_size(self, url: str) -> int:
        visit = self.visit(url)
        return len(visit.body) if visit else 0

    def page_count(self) -> int:
        query = "SELECT count(*) FROM visits WHERE outcome = 'page'"  # `pages` is far wider
        return int(self.db.execute(query).fetchone()[0])

    def page_urls(self) -> list[str]:
        return self.urls(outcome=Outcome.PAGE)

    def seed_urls(self) -> list[str]:
        return self.urls(outcome=Outcome.PAGE, source=Source.SEED)

    def urls(self, *, outcome: Outcome | None = None, source: Source | None = None) -> list[str]:
        """In the order of visit."""
        rows = self.db.execute(
            "SELECT url FROM visits "
            "WHERE outcome = coalesce(?, outcome) AND source = coalesce(?, source) ORDER BY id",
            (outcome, source),
        )
        return [url for (url,) in rows]

    def lost_seeds(self) -> dict[str, str]:
        """The addresses that the user gave and that led to no page, each with its cause."""
        query = (
            "SELECT url, detail FROM visits WHERE source = 'seed' AND found_on IS NULL "
            "AND outcome NOT IN ('page', 'redirect', 'sitemap') ORDER BY id"
        )
        return dict(self.db.execute(query))

    def queued_worth(self) -> float | None:
        """The sum of the priorities that estimate a link's worth: those that come with a hint."""
        query = (
            "SELECT sum(priority) FROM frontier WHERE state = 0 AND priority < 1 AND hint != x''"
        )
        return cast(float | None, self.db.execute(query).fetchone()[0])

    def requested_urls(self) -> Iterator[str]:
        """The URLs for which a request was sent, in order."""
        rows = self.db.execute("SELECT url FROM visits WHERE outcome != 'refused' ORDER BY id")
        return (url for (url,) in rows)

    def urls_near(self, url: str, count: int) -> list[str]:
        """The visited URLs that sort just after and just before this one."""
        return [
            near
            for side in ("url >= ? ORDER BY url", "url < ? ORDER BY url DESC")
            for (near,) in self.db.execute(
                f"SELECT url FROM visits WHERE {side} LIMIT ?", (url, count)
            )
        ]

    def outcome_counts(self) -> Counter[str]:
        query = "SELECT outcome, count(*) FROM visits GROUP BY outcome"
        return Counter(dict(self.db.execute(query)))

    def common_causes(self, count: int) -> list[tuple[str, int]]:
        """Why visits gave no page, the commonest first. A sitemap that is not there was a guess."""
        return self.db.execute(
            "SELECT detail, count(*) AS visits FROM visits WHERE detail != '' "
            "AND NOT (source = 'sitemap' AND status IS 404) "
            "GROUP BY detail ORDER BY visits DESC, detail LIMIT ?",
            (count,),
        ).fetchall()

    def demote_seeds(self, *, keep: Iterable[str]) -> None:
        """Count all other seeds as search hits, so that they no longer set the threshold."""
        self.db.execute(
            "UPDATE visits SET source = 'search' WHERE source = 'seed' "
            "AND url NOT IN (SELECT value FROM json_each(?))",
            (json.dumps(list(keep)),),
        )

    def fetch_times(self) -> dict[str, float]:
        return dict(self.db.execute("SELECT url, fetched_at FROM pages JOIN visits USING (id)"))

    def titles(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT url, title FROM pages JOIN visits USING (id)"))

    def fingerprints(self) -> dict[str, bytes]:
        rows = self.db.execute("SELECT url, fingerprint FROM pages JOIN visits USING (id)")
        found = {
            url: stored or (self.page(url) or Page(url)).fingerprint
            for url, stored in rows.fetchall()
        }
        return {url: fingerprint for url, fingerprint in found.items() if fingerprint}

    def stored_page(self, url: str) -> StoredPage | None:
        row = self.db.execute(
            "SELECT title, noindex, score, url_score "
            "FROM pages JOIN visits USING (id) WHERE url = ?",
            (url,),
        ).fetchone()
        return StoredPage(row[0], bool(row[1]), *row[2:]) if row else None

    def spent(self) -> int:
        """Page requests sent. A worker's run, or a merged one, knows only of its visits."""
        visits = "SELECT count(*) FROM visits WHERE outcome != 'refused'"
        return int(self.db.execute(f"SELECT max(spent, ({visits})) FROM budget").fetchone()[0])

    def queued(self) -> int:
        query = "SELECT count(*) FROM frontier WHERE state = 0"
        return int(self.db.execute(query).fetchone()[0])

    def relevant_count(self) -> int:
        """Pages that were thought relevant on arrival."""
        return int(self.db.execute("SELECT count(*) FROM pages WHERE relevant").fetchone()[0])

    def mark_relevant(self, url: str) -> None:
        query = "UPDATE pages SET relevant = 1 WHERE id = (SELECT id FROM visits WHERE url = ?)"
        self.db.execute(query, (url,))

    def known_as(self, url: str) -> str:
        """Without its `#/` route, unless that was visited as a page of its own."""
        return without_route(url) if "#" in url and self.visit(url) is None else url

    def resolve(self, url: str) -> str | None:
        url = self.known_as(url)
        for _ in range(MAX_REDIRECTS + 1):
            query = "SELECT outcome, location FROM visits WHERE url = ?"
            outcome, location = self.db.execute(query, (url,)).fetchone() or (None, None)
            if outcome == Outcome.PAGE:
                return url
            if location is None:
                break
            url = location
        return None

    def scored_pages(self) -> Iterable[ScoredPage]:
        """The pages that may be exported, as scored on arrival. It can be iterated many times."""
        return _ScoredPages(self.db)

    def features(self, url: str) -> bytes:
        query = "SELECT features FROM pages JOIN visits USING (id) WHERE url = ?"
        row = self.db.execute(query, (url,)).fetchone()
        return bytes(row[0]) if row else b""

    def set_features(self, features: Mapping[str, bytes]) -> bool:
        """Replace those of some pages, by URL. False if the run cannot be written."""
        query = "UPDATE pages SET features = ?2 WHERE id = (SELECT id FROM visits WHERE url = ?1)"
        try:
            with self.transaction():
                self.db.executemany(query, features.items())
        except sqlite3.OperationalError:
            return False
        return True

    def label(self, url: str) -> tuple[bool | None, float]:
        """The user's answer about one page, and when it was given."""
        query = "SELECT relevant, labelled_at FROM labels WHERE url = ?"
        row = self.db.execute(query, (url,)).fetchone()
        return (bool(row[0]), row[1]) if row else (None, 0.0)

    def labels(self, since: float = 0.0) -> dict[str, bool]:
        """The user's answers, oldest first."""
        query = "SELECT url, relevant FROM labels WHERE labelled_at >= ? ORDER BY rowid"
        rows = self.db.execute(query, (since,))
        return {url: bool(relevant) for url, relevant in rows}

    def set_labels(self, labels: Mapping[str, bool | None]) -> None:
        """Store answers; None takes one back."""
        with self.transaction():
            for url, relevant in labels.items():
                self.db.execute("DELETE FROM labels WHERE url = ?", (url,))
                if relevant is not None:
                    row = (url, relevant, time.time())
                    self.db.execute("INSERT INTO labels VALUES (?, ?, ?)", row)

    def dropped_hosts(self) -> frozenset[str]:
        """Their pages are no results unless labelled so, and no more of them are fetched."""
        return frozenset(self.get("dropped_hosts", ()))

    def set_dropped(self, host: str, dropped: bool) -> None:
        with self.transaction():
            hosts = self.dropped_hosts()
            self.put("dropped_hosts", sorted(hosts | {host} if dropped else hosts - {host}))

    def _visits(self, clause: str, *values: str, bodies: bool = True) -> Iterator[Visit]:
        rest = "headers, body FROM visits LEFT JOIN bodies USING (id)"
        query = f"SELECT {_VISIT_COLUMNS}, {rest if bodies else 'NULL, NULL FROM visits'} {clause}"
        for row in self.db.execute(query, values):
            url, outcome, at, status, location, detail, source, found_on, depth, headers, body = row
            yield Visit(
                url,
                Outcome(outcome),
                at,
                status,
                json.loads(headers) if headers else {},
                decompress(body) if body else b"",
                location,
                detail,
                Source(source),
                found_on,
                depth,
            )


class _ScoredPages:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __iter__(self) -> Iterator[ScoredPage]:
        for url, title, source, *score in self._db.execute(
            "SELECT url, title, source, score, genre_score, content_score, url_score, features "
            "FROM pages JOIN visits USING (id) WHERE NOT noindex ORDER BY id"
        ):
            yield ScoredPage(url, title, Score(*score), Source(source))
