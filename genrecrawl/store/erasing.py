"""Erasing pages from a run's database, so that none of their bytes stay in its files."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.steering.scope import Purged
from genrecrawl.store.answers import TABLES as ANSWERS
from genrecrawl.store.packing import compress, decompress
from genrecrawl.store.run import Run
from genrecrawl.store.schema import has_table
from genrecrawl.store.scrubbing import Scrubber
from genrecrawl.store.searches import encode_hits

_ERASED_VISITS = "IN (SELECT id FROM temp.erased)"
_BY_VISIT = {"revisits": "page", "versions": "page", "watch": "id", "bodies": "id", "pages": "id"}


def erase(run: Run, purged: Purged) -> None:
    """Delete the rows of these URLs, and those that lead to them. Call it in a transaction."""
    db = run.db
    db.execute("PRAGMA secure_delete = ON")
    db.create_function("is_purged", 1, lambda url: "://" in (url or "") and purged.covers(url))
    db.execute(
        "CREATE TEMP TABLE erased AS "
        "SELECT id FROM visits WHERE is_purged(url) OR is_purged(location)"
    )
    for table, column in (
        _BY_VISIT | {"readings": "id", "listings": "visit", "visits": "id"}
    ).items():
        if has_table(db, table):
            db.execute(f"DELETE FROM {table} WHERE {column} {_ERASED_VISITS}")
    db.execute("DROP TABLE temp.erased")
    db.execute("DELETE FROM parents WHERE child IN (SELECT id FROM frontier WHERE is_purged(url))")
    for table in "frontier", "labels", "site_files", "listings", *ANSWERS:
        if has_table(db, table):
            db.execute(f"DELETE FROM {table} WHERE is_purged(url)")
    for table in "visits", "frontier":
        db.execute(f"UPDATE {table} SET found_on = NULL WHERE is_purged(found_on)")
    db.execute("DELETE FROM verdicts")
    db.execute("DELETE FROM meta WHERE key = 'judgement'")
    db.execute(
        "DELETE FROM hosts WHERE is_purged('http://' || name || '/') "
        "AND name NOT IN (SELECT host FROM frontier)"
    )


def erase_mentions(run: Run, purged: Purged) -> None:
    """Take these URLs out of the rows that stay. Call it in a transaction."""
    in_pages, in_state = Scrubber(purged), Scrubber(purged, bare_hosts=True)

    def body(stored: bytes, url: str) -> bytes | None:
        plain = decompress(stored)
        if b"%PDF-" in plain[:1024]:  # it would no longer open
            return None
        return None if (new := in_pages.body(plain, url)) == plain else compress(new)

    def reading(stored: bytes, url: str) -> bytes | None:
        if (new := in_pages.json(decompress(stored))) is None:
            return None
        return compress(json.dumps(json.loads(new) | {"url": url}).encode())

    def cell(stored: str) -> str | None:
        return in_pages.json(stored) and "null"  # its evidence is no longer in the page

    def hits(stored: str) -> str | None:
        new = in_pages.json(stored)
        return new and encode_hits(json.loads(new))

    def state(stored: str, key: str) -> str | None:
        # In `allow` and `deny` a page's URL also stands for all below it.
        scrubber = (
            Scrubber(Purged(purged.rules), bare_hosts=True) if key == "arguments" else in_state
        )
        return scrubber.json(stored)

    of_visit = "(SELECT url FROM visits WHERE visits.id = {})".format
    for table, visit in ("bodies", "bodies.id"), ("versions", "page"):
        _rewrite(run, table, "body", body, of_visit(visit))
        _rewrite(run, table, "headers", in_pages.json)
    _rewrite(run, "readings", "page", reading, of_visit("readings.id"))
    _rewrite(run, "site_files", "body", body, "url")
    _rewrite(run, "pages", "fingerprint", in_pages.body)  # it ends with the canonical URL
    _rewrite(run, "pages", "title", in_pages.text)
    _rewrite(run, "revisits", "detail", in_pages.text)
    _rewrite(run, "opinions", "reason", in_state.text)
    _rewrite(run, "model_cells", "cell", cell)
    _rewrite(run, "searches", "hits", hits)
    _rewrite(run, "meta", "value", state, "key", key="key")
    vars(run).pop("spec", None)


def _rewrite(
    run: Run, table: str, column: str, change: Callable[..., Any], *more: str, key: str = "rowid"
) -> None:
    """`change` is given the column's value and `more`. It gives None for one that stays."""
    if not has_table(run.db, table):
        return
    query = f"SELECT {', '.join([column, *more])} FROM {table} WHERE {key} = ?"
    for row in run.db.execute(f"SELECT {key} FROM {table}").fetchall():
        values = run.db.execute(query, row).fetchone()
        if values[0] and (new := change(*values)) not in (None, values[0]):
            run.db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", (new, *row))


def erase_queries(run: Run, queries: Iterable[str]) -> None:
    listed, texts = "IN (SELECT value FROM json_each(?))", (json.dumps(list(queries)),)
    run.db.execute(f"DELETE FROM searches WHERE query {listed}", texts)
    for table in "visits", "frontier":
        run.db.execute(f"UPDATE {table} SET found_on = NULL WHERE found_on {listed}", texts)


def compact(run: Run) -> None:
    """Deleted text lingers in free pages and in the write-ahead log, until both are rewritten."""
    run.db.execute("VACUUM")
    is_busy, _, _ = run.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise UserError(
            f"The pages are out of {run.path}, but another process is reading it, so their bytes "
            "may still be in its files. End that process, and purge again."
        )
