"""The folder of runs that the app may open."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic


class RunSummary(NamedTuple):
    path: Path
    topic: Topic | None = None
    pages: int = 0
    created_at: float = 0.0
    error: str = ""


def run_path(folder: Path, name: str) -> Path | None:
    """The folder's child of this name. None if the name, or a link, leads anywhere else."""
    try:
        path = folder / name
        inside = path.name == name and path.resolve() == path and path.parent == folder
        return path if inside and not (path / DATABASE).is_symlink() else None
    except (OSError, ValueError):
        return None


def list_runs(folder: Path) -> list[RunSummary]:
    """The newest first. Nothing is judged, so this is quick."""
    paths = (run_path(folder, found.parent.name) for found in folder.glob(f"*/{DATABASE}"))
    summaries = filter(None, map(_summary, filter(None, paths)))
    return sorted(summaries, key=lambda summary: -summary.created_at)


def _summary(path: Path) -> RunSummary | None:
    try:
        if not Run.exists(path):
            return None
        with Run.open(path) as run:
            topic = run.spec.topic if run.spec else None
            return RunSummary(path, topic, run.page_count(), run.get("created_at", 0.0))
    except (UserError, sqlite3.DatabaseError) as error:
        return RunSummary(path, error=str(error))
