"""What `simulate`, `refine` and `experiment` take from a run, checked before the long work."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.results.gold import load_seeds
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.terminal import tell
from genrecrawl.want.request import requested_topic, understood
from genrecrawl.want.topic import Topic


def open_log(path: str) -> Run:
    run = Run.open(path)
    if not run.page_count():
        run.close()
        raise UserError(f"The run in {path} has no pages. Crawl into it first, or name another.")
    return run


def chosen_topic(run: Run, **options: Any) -> Topic:
    """From the flags that `topic_options` gives, or else the run's own."""
    topic = requested_topic(run.topic, **options)
    if topic is None:
        raise UserError(
            f"The run in {run.path} is an archive with no topic. Give one with --want or --topic."
        )
    if options.get("want"):
        tell(f"Understood:\n{understood(topic)}")
    return topic


def chosen_seeds(run: Run, argument: str | None) -> list[str]:
    """Empty for an archive, unless the user names some."""
    return run.seed_urls() if argument is None else load_seeds(argument, run)


def check_output(path: str | Path, run: Run, inputs: Iterable[str | None] = ()) -> None:
    """Refuse before the long work a file that cannot be written, or whose loss would hurt."""
    target = Path(path)
    if target.is_dir():
        raise UserError(f"{target} is a folder. Name a file to write.")
    for needed in filter(None, (run.path / DATABASE, *inputs)):
        if target.is_file() and os.access(needed, os.F_OK) and target.samefile(needed):
            raise UserError(f"{target} is an input of this command. Name another file to write.")
    if not target.exists():
        folder = next(parent for parent in target.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UserError(f"Cannot write in {folder}. Name a place in a folder of your own.")
