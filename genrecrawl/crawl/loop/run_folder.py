"""Where a crawl's run lives, and what a resumed one remembers of its arguments."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.steering.search.services.registry import public_choice
from genrecrawl.store.database import DATABASE, LOCK
from genrecrawl.store.run import Run
from genrecrawl.text.tokens import fold
from genrecrawl.text.urls import without_secrets
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import topic_to_toml

APPENDED = "feeds.json"  # by file of `-o`: where the run's rows stand in it
# What a run was given stays in force until it is given again. Stop rules are for one go.
REMEMBERED = (
    *("max_pages", "max_searches", "max_depth"),
    *("search", "allow", "deny", "render", "sitemaps", "crawl"),
)
# These go into the run's spec. A crawl that is stopped before it has one must not lose them.
PENDING = (
    *("method", "threshold", "policy", "heuristic", "exclude", "where", "columns"),
    *("refine", "metric", "p", "m", "k", "steps"),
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
    if run.get("search_needs_login") and "search" not in arguments:
        raise UserError(
            f"{run.path} searched {run.get('arguments')['search']} with a password or key, which a "
            "run never keeps. Give -a search= again with it, or go on without: -a search=none"
        )
    pending = {} if run.spec else run.get("pending_arguments", {})
    arguments.values = run.get("arguments", {}) | pending | arguments.values


def remember_arguments(run: Run, arguments: Arguments, spider: str) -> None:
    kept = public_values(arguments, REMEMBERED)
    if search := arguments.text("search"):
        kept["search"] = public_choice(search)
    run.put("search_needs_login", kept.get("search", "") != search)
    run.put("arguments", kept)
    run.put("pending_arguments", public_values(arguments, PENDING))
    run.put("spider", spider)


def public_values(arguments: Arguments, names: Iterable[str]) -> dict[str, str]:
    return {name: without_secrets(arguments.text(name)) for name in names if name in arguments}


def save_topic(run: Run, topic: Topic, comment: str) -> Path:
    """As topic.toml, unless that is a file which the user put there or has edited."""
    text = topic_to_toml(topic, comment).encode()
    for number in count(1):
        path = run.path / ("topic.toml" if number == 1 else f"topic-{number}.toml")
        if not os.path.lexists(path):
            break
        if path.is_file() and xxh3_64_hexdigest(path.read_bytes()) == run.get("saved_topic"):
            break
    with replacing(path) as draft:
        draft.write_bytes(text)
    run.put("saved_topic", xxh3_64_hexdigest(text))
    return path


def discard(folder: Path) -> None:
    """Remove a closed run that holds nothing, so that it does not stand in the next try's way."""
    for name in DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", LOCK:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
