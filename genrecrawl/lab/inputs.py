"""What `simulate`, `refine` and `experiment` take from a run, checked before the long work."""

import os
from collections.abc import Iterable
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.results.gold import load_seeds
from genrecrawl.results.sentences import learn_from_pages, wanted_topic
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic, topic_from_terms


def open_log(path: str) -> Run:
    run = Run.open(path)
    if not run.page_count():
        run.close()
        raise UserError(f"The run in {path} has no pages. Crawl into it first, or name another.")
    return run


def chosen_topic(
    run: Run | None,
    argument: str | None,
    kind: str = "",
    content: str = "",
    language: str = "",
    want: str = "",
) -> Topic:
    """From `--topic` or `--want`, or from `--kind`, `--content` and `--language`, or the run's."""
    if want:
        if argument is not None or content:
            raise UserError("Give either --want, or --topic or --content, not both.")
        return wanted_topic(run, want, kind, language)
    if argument is not None:
        if content or language:
            raise UserError("Give either --topic, or --content and --language, not both.")
        topic = load_topic(argument, kind)
        is_own = run and run.spec and run.spec.topic == topic
        return learn_from_pages(topic, run.pages()) if run and not is_own else topic
    if kind or content or language:
        own = run.spec.topic.language if run and run.spec else ""
        return topic_from_terms("", content, language or own, kind)
    if run is None:
        raise UserError("Say what to keep, with --want, --topic, --kind or --model.")
    if run.spec is None:
        raise UserError(
            f"The run in {run.path} is an archive with no topic. Give one with --want or --topic."
        )
    return run.spec.topic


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
