"""Bringing a run of an earlier release to today's format, once."""

import json
import sqlite3

from genrecrawl.steering.scope import Purged
from genrecrawl.store import schema
from genrecrawl.text.urls import without_secrets

# From each format to the next. What can be worked out from the bodies is left until needed.
_STEPS = {
    1: (
        "CREATE TABLE readings (id INTEGER PRIMARY KEY REFERENCES visits, page BLOB NOT NULL)",
        *schema.ANSWER_TABLES,
        "ALTER TABLE bodies DROP COLUMN text",
        "UPDATE pages SET fingerprint = x'', features = x''",
        "DELETE FROM meta WHERE key = 'judgement'",
        # Links have other features now. Those in the queue are known by their URLs alone.
        "UPDATE frontier SET hint = x''",
        "UPDATE meta SET value = json_remove(value, '$.policy') WHERE key = 'steering'",
        "UPDATE meta SET value = json_remove(value, '$.leads') WHERE key = 'search_plan'",
        "UPDATE meta SET value = without_secrets(value) WHERE key = 'example_arguments'",
        "UPDATE meta SET value = as_digests(value) WHERE key = 'purged'",
    ),
}


def migrated(db: sqlite3.Connection) -> sqlite3.Connection:
    """The same database, or a temporary copy of one that cannot be written."""
    if _format(db) == schema.FORMAT_VERSION:
        return db
    try:
        _migrate(db)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_READONLY"):
            raise
        copy = schema.connect("")
        db.backup(copy)
        db.close()
        _migrate(db := copy)
    return db


def _migrate(db: sqlite3.Connection) -> None:
    """In one transaction, so that a kill leaves the run as it was."""
    db.create_function("as_digests", 1, _as_digests)
    db.create_function("without_secrets", 1, _without_secrets)
    db.execute("PRAGMA secure_delete = FAST")
    with schema.transaction(db):
        for version in range(_format(db), schema.FORMAT_VERSION):
            for statement in _STEPS[version]:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")


def _as_digests(purged: str) -> str:
    return json.dumps(Purged.of(**json.loads(purged)).to_dict())


def _without_secrets(arguments: str) -> str:
    return json.dumps({name: without_secrets(text) for name, text in json.loads(arguments).items()})


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
