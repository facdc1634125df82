"""Creating, opening and locking the SQLite database in a run's folder."""

import json
import re
import sqlite3
import time
from contextlib import AbstractContextManager, closing
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout

from genrecrawl.errors import UserError
from genrecrawl.files import is_disk_full
from genrecrawl.steering.scope import Purged
from genrecrawl.store import schema
from genrecrawl.store.migration import migrated
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

DATABASE = "run.sqlite"
LOCK = "lock"


class RunDatabase:
    """The connection, which only this package uses, and the JSON values kept by key."""

    def __init__(self, path: Path, db: sqlite3.Connection, lock: BaseFileLock | None) -> None:
        self.path = path
        self.db = db
        self._lock = lock

    @staticmethod
    def exists(path: str | Path) -> bool:
        if not (Path(path) / DATABASE).is_file():
            return False
        db = _connect(Path(path))
        try:
            return not schema.is_blank(db)
        finally:
            db.close()

    @classmethod
    def open(cls, path: str | Path) -> Self:
        folder = Path(path)
        if not cls.exists(folder):
            raise UserError(f"There is no run in {folder}. Name a folder made by crawl or ingest.")
        run = cls(folder, _connect(folder), None)
        try:
            schema.check_format(run.db, folder)
            run.db = migrated(run.db)
        except UserError:
            run.close()
            raise
        return run

    @classmethod
    def lock(cls, path: str | Path) -> Self:
        """Open a run as the only process that may add visits."""
        run = cls.open(path)
        try:
            run._lock = _acquire(run.path)
        except UserError:
            run.close()
            raise
        return run

    @classmethod
    def create(cls, path: str | Path, spec: Spec | None) -> Self:
        """Make a run and hold its lock."""
        folder = Path(path)
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. Name a folder for the run.")
        folder.mkdir(parents=True, exist_ok=True)
        lock = _acquire(folder)
        if cls.exists(folder):
            lock.release()
            raise UserError(f"{folder} already holds a run. Name another folder.")
        run = cls(folder, schema.connect(sqlite_uri((folder / DATABASE).resolve())), lock)
        schema.create_tables(run.db)
        run.put("created_at", time.time())
        if spec is not None:
            run.set_spec(spec)
        run.db.commit()
        return run

    def close(self) -> None:
        self.db.close()
        if self._lock is not None:
            self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        return schema.transaction(self.db, write=write)

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as target:
            self.db.backup(target)

    def rollback(self) -> None:
        self.db.rollback()

    def get(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    @cached_property
    def spec(self) -> Spec | None:
        """None for an ingested archive."""
        stored = self.get("spec")
        return Spec.from_dict(stored) if stored else None

    @property
    def topic(self) -> Topic | None:
        return self.spec.topic if self.spec else None

    def set_spec(self, spec: Spec) -> None:
        self.put("spec", spec.to_dict())
        self.spec = spec

    def purged(self) -> Purged:
        return Purged.from_dict(self.get("purged", {}))

    def add_purged(self, more: Purged) -> None:
        self.put("purged", (self.purged() | more).to_dict())


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so the server of a UNC path goes into the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def _connect(folder: Path) -> sqlite3.Connection:
    uri = sqlite_uri((folder / DATABASE).resolve())
    # SQLite needs to write beside a WAL database, unless told that nobody else does.
    for options in ("mode=rw", "immutable=1"):
        try:
            return schema.connect(f"{uri}?{options}")
        except sqlite3.DatabaseError as error:
            cause = error
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                break
    if is_disk_full(cause):
        raise UserError(f"Cannot open the run in {folder}: disk full. Free a little space there.")
    raise UserError(f"Cannot open the run in {folder}: {cause}. Name another, or restore a copy.")


def _acquire(folder: Path) -> BaseFileLock:
    lock = FileLock(folder / LOCK, thread_local=False)
    try:
        lock.acquire(timeout=0.2)  # the app holds it for an instant, to see if it is free
    except Timeout:
        raise UserError(
            f"Another process is crawling into {folder}. Wait for it, or name another run."
        ) from None
    return lock
