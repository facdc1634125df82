"""What the commands about changes share: their source, and dates as options."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.errors import UserError

if TYPE_CHECKING:
    from genrecrawl.published.revisit.changelog import ChangeLog


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="RUN|CSV", help="a monitored run, or a table of url,changed_at"
    )
    for flag, which in ("--since", "first"), ("--until", "last"):
        parser.add_argument(
            flag, metavar="DATE", help=f"the {which} day to use (default: the log's {which})"
        )


def load_source(opts: argparse.Namespace) -> "ChangeLog":
    from genrecrawl.published.revisit.changelog import ChangeLog
    from genrecrawl.store.history import History
    from genrecrawl.store.run import Run
    from genrecrawl.want.lists import read_changes

    first, last = day_option("--since", opts.since), day_option("--until", opts.until)
    if not Path(opts.source).is_dir():
        return ChangeLog.from_dates(read_changes(opts.source), first, last)
    with Run.open(opts.source) as run:
        return History(run).change_log(first, last)


def day_option(flag: str, text: str | None) -> int | None:
    from genrecrawl.published.revisit.changelog import day_of
    from genrecrawl.want.dates import parse_moment

    return None if text is None else day_of(parse_moment(flag, text))


def plot_folder(name: str | None) -> Path | None:
    """The folder for plots, checked before any long work."""
    from genrecrawl.lab.plots.style import check_plot_path

    if name is None:
        return None
    folder = Path(name)
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the plots.")
    check_plot_path(folder / "plot.png")
    return folder
