"""Where a crawl's run lives, and what a resumed one remembers of its arguments."""

import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from genrecrawl.crawl.loop.arguments import Arguments, CrawlSettings
from genrecrawl.errors import UserError
from genrecrawl.store.database import DATABASE, LOCK
from genrecrawl.store.run import Run
from genrecrawl.text.tokens import fold

# What a run was given stays in force until it is given again. Stop rules are for one go.
REMEMBERED = (
    *("max_pages", "max_searches", "max_depth"),
    *("search", "allow", "deny", "render", "sitemaps", "crawl"),
)


def named_folder(arguments: Arguments, settings: CrawlSettings) -> Path | None:
    if "run" in arguments:
        return Path(settings.runs_dir or "") / Path(arguments.text("run")).expanduser()
    return Path(settings.job_dir, "run") if settings.job_dir else None


def new_folder(name: str, settings: CrawlSettings) -> Path:
    return claim_folder(Path(settings.runs_dir or "runs"), name)


def claim_folder(parent: Path, name: str) -> Path:
    """Make a folder that no other process has."""
    parent.mkdir(parents=True, exist_ok=True)
    slug = re.sub(r"\W+", "-", fold(name)).strip("-")[:60] or "run"
    stem = f"{slug}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in count(1):
        folder = parent / (stem if number == 1 else f"{stem}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def recall_arguments(run: Run, arguments: Arguments, spider: str) -> None:
    maker = run.get("spider")
    if maker is None and run.page_count():
        raise UserError(
            f"{run.path} was ingested or merged, and cannot be resumed. Name another -a run=."
        )
    if maker not in (None, spider):
        raise UserError(f"{run.path} was made by the {maker} spider. Resume it with that one.")
    arguments.values = run.get("arguments", {}) | arguments.values


def remember_arguments(run: Run, arguments: Arguments, spider: str) -> None:
    kept = {name: arguments.text(name) for name in REMEMBERED if name in arguments}
    if "@" in kept.get("search", ""):  # it holds a password
        kept["search"] = "none"
    run.put("arguments", kept)
    run.put("spider", spider)


def discard(folder: Path) -> None:
    """Remove a closed run that holds nothing, so that it does not stand in the next try's way."""
    for name in DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", LOCK:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
