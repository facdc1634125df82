import argparse
import json
from typing import TYPE_CHECKING, Any

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError
from genrecrawl.terminal import program

if TYPE_CHECKING:
    from genrecrawl.store.history import History, Revisit
    from genrecrawl.want.topic import Topic


class Command(OfflineCommand):
    summary = "List the pages that the monitor found new or changed, and show the differences"
    usage = "RUN [URL] [options]"
    example = "diff runs/courses --since 2026-01-31 --patch"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="a monitored run")
        parser.add_argument("url", metavar="URL", nargs="?", help="show this page's differences")
        parser.add_argument("--since", metavar="DATE", help="only changes noticed from then on")
        parser.add_argument("-p", "--patch", action="store_true", help="show all the differences")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # argparse leaves an optional positional over when it comes after an option.
        if args and opts.url is None and not args[0].startswith("-"):
            opts.url = args.pop(0)
        super().process_options(args, opts)

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.store.history import History
        from genrecrawl.store.run import Run
        from genrecrawl.text.urls import from_user
        from genrecrawl.want.dates import parse_moment

        since = None if opts.since is None else parse_moment("--since", opts.since).timestamp()
        url = None if opts.url is None else from_user(opts.url)
        with Run.open(opts.run) as run:
            history = History(run)
            if not history.exists():
                raise UserError(
                    f"{opts.run} was never monitored. "
                    f"Run: {program()} crawl monitor -a run={opts.run}"
                )
            if opts.url is not None and (url is None or run.visit(url) is None):
                raise UserError(f"{opts.url} is not in this run. Leave it out to list the changes.")
            # A URL that redirects stands for the page that it leads to as well.
            wanted = {url, run.resolve(url)} if url else None
            changes = [item for item in history.changes(since) if not wanted or item.url in wanted]
            rows = [_row(history, item, run.topic, opts.patch or bool(url)) for item in changes]
        self.show(opts, {"changes": rows}, "\n".join(map(_text, rows)) or "Nothing has changed.")


def _row(
    history: "History", change: "Revisit", topic: "Topic | None", with_differences: bool
) -> dict[str, Any]:
    from genrecrawl.dataset.rows import iso_time
    from genrecrawl.published.revisit.comparison import differences
    from genrecrawl.results.changes import changed_fields

    row: dict[str, Any] = {"url": change.url, "at": iso_time(change.at)}
    row |= {"event": change.event, "detail": change.detail}
    if change.old and change.new:
        old, new = history.version(change.old), history.version(change.new)
        row["fields"] = changed_fields(old, new, topic)
        if with_differences:
            row["diff"] = differences(old, new)
    return row


def _text(row: dict[str, Any]) -> str:
    heading = "{at}  {event:<8} {url}  {detail}".format_map(row).rstrip()
    fields = [
        f"  {name}: {_brief(values['old'])} -> {_brief(values['new'])}"
        for name, values in row.get("fields", {}).items()
    ]
    return "\n".join([heading, *fields, *([*row["diff"], ""] if "diff" in row else [])])


def _brief(value: Any) -> str:
    from genrecrawl.want.text import shorten

    return shorten(json.dumps(value, ensure_ascii=False), 100)
