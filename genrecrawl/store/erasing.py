"""Erasing pages from a run's database, so that none of their bytes stay in its files."""

import json
from collections.abc import Callable, Iterable

from genrecrawl.errors import UserError
from genrecrawl.store.run import Run
from genrecrawl.store.schema import has_table
from genrecrawl.store.searches import decode_hits, encode_hits

_ERASED_VISITS = "IN (SELECT id FROM temp.erased)"
_BY_VISIT = {"revisits": "page", "versions": "page", "watch": "id", "bodies": "id", "pages": "id"}


def erase(run: Run, is_purged: Callable[[str], bool]) -> None:
    """Delete the rows of these URLs, and those that lead to them. Call it in a transaction."""
    db = run.db
    db.execute("PRAGMA secure_delete = ON")
    db.create_function("is_purged", 1, lambda url: "://" in (url or "") and is_purged(url))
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
    for table in "frontier", "labels", "site_files", "listings":
        if has_table(db, table):
            db.execute(f"DELETE FROM {table} WHERE is_purged(url)")
    for table in "visits", "frontier":
        db.execute(f"UPDATE {table} SET found_on = NULL WHERE is_purged(found_on)")
    db.execute("DELETE FROM verdicts")
    db.execute("DELETE FROM meta WHERE key = 'judgement'")
    for row_id, stored in db.execute("SELECT rowid, hits FROM searches").fetchall():
        hits = decode_hits(stored) or []
        if len(kept := [hit for hit in hits if not is_purged(hit.url)]) < len(hits):
            answer = encode_hits(kept)
            db.execute("UPDATE searches SET hits = ? WHERE rowid = ?", (answer, row_id))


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
