"""The folder of runs that the app may open: listing, naming, copying and deleting them."""

import shutil
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from genrecrawl.app.launching.form import EXAMPLES, FORM_FILE, SEEDS_FILE, TOPIC_FILE
from genrecrawl.crawl.loop.run_folder import APPENDED, claim_folder
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.store import page_index, signals
from genrecrawl.store.database import DATABASE, LOCK
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic

NAME_FILE = "name.txt"
JOBS = ("cluster", "label", "audit", "monitor")  # that the app runs, beside the crawl
LONGEST_NAME = 100

# Elsewhere files of these names are the user's: the app wrote them only where it left its mark.
_INPUTS, _MARK = (TOPIC_FILE, SEEDS_FILE, EXAMPLES), ".made-by-the-app"
_OWN = (
    *(name + end for name in (DATABASE, page_index.FILE) for end in ("", "-wal", "-shm")),
    *("clusters", NAME_FILE, FORM_FILE, APPENDED, LOCK, signals.STOP, _MARK),
    *(f"{job}.log" for job in ("crawl", *JOBS)),
)


class RunSummary(NamedTuple):
    path: Path
    title: str
    created_at: float
    topic: Topic | None = None
    pages: int | None = None  # None while there is no run: its crawl is starting, or has failed
    is_crawl: bool = True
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
    paths = filter(None, (run_path(folder, child.name) for child in folder.glob("*/")))
    return sorted(filter(None, map(summary, paths)), key=lambda run: -run.created_at)


def summary(path: Path) -> RunSummary | None:
    """None if the folder holds no run, and no attempt at one."""
    try:
        if Run.exists(path):
            with Run.open(path) as run:
                topic = run.topic
                created_at = run.get("created_at", 0.0)
                facts = topic, run.page_count(), bool(run.get("spider"))
                return RunSummary(path, title_of(path, topic), created_at, *facts)
        return RunSummary(path, title_of(path), (path / FORM_FILE).stat().st_mtime)
    except (UserError, sqlite3.DatabaseError) as error:
        return RunSummary(path, title_of(path), 0.0, error=str(error))
    except OSError:
        return None


def title_of(path: Path, topic: Topic | None = None) -> str:
    given = ""
    if not (path / NAME_FILE).is_symlink():
        with suppress(OSError):
            given = (path / NAME_FILE).read_text("utf-8", errors="replace").strip()
    return (given or (topic.name if topic else path.resolve().name))[:LONGEST_NAME]


def make(folder: Path, title: str) -> Path:
    path = claim_folder(folder, title)
    (path / _MARK).touch()
    rename(path, title)
    return path


def rename(path: Path, title: str) -> None:
    """The folder keeps its name, so that commands and open tabs still find it."""
    if not (title := " ".join(title.split())):
        raise UserError("The name is empty. Give the collection a name.")
    if (path / NAME_FILE).is_symlink():
        (path / NAME_FILE).unlink()
    with replacing(path / NAME_FILE) as draft:
        draft.write_text(title[:LONGEST_NAME] + "\n", encoding="utf-8")


def copy(path: Path, title: str) -> Path:
    """With its pages, answers and waiting links. The copy is no run until it is whole."""
    with Run.lock(path) as run:
        new = make(path.parent, title)
        try:
            for source in (path / name for name in (*_INPUTS, "clusters")):
                if source.is_symlink():
                    continue
                if source.is_dir():
                    shutil.copytree(source, new / source.name, symlinks=True)
                elif source.is_file():
                    shutil.copyfile(source, new / source.name)
            with replacing(new / DATABASE) as draft:
                run.copy_to(draft)
        except BaseException:
            shutil.rmtree(new)
            raise
    with Run.open(new) as made, made.transaction():
        made.put("created_at", time.time())
    return new


def _own(path: Path) -> tuple[str, ...]:
    return (*_INPUTS, *_OWN) if (path / _MARK).exists() else _OWN


def users_files(path: Path) -> list[str]:
    """What someone else put into a run's folder, such as an export."""
    return sorted(child.name for child in path.iterdir() if child.name not in _own(path))


def delete(path: Path) -> None:
    """The user's own files stay, and the folder with them."""
    for child in (path / name for name in _own(path)):
        if child.is_dir() and not child.is_symlink():
            shutil.rmtree(child)
        else:
            child.unlink(missing_ok=True)
    if not users_files(path):
        path.rmdir()
