"""`label`: ask about the doubtful pages, and learn from the answers."""

import argparse
import sys
from pathlib import Path

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError


class Command(OfflineCommand):
    summary = "Suggest the pages most worth judging, or learn from your answers"
    usage = "RUN --suggest N | RUN FILE.csv"
    example = "label runs/courses --suggest 10"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder; a crawl may be using it")
        parser.add_argument(
            "answers",
            metavar="FILE.csv",
            type=Path,
            nargs="?",
            help="url,relevant rows, with yes or no; a later answer replaces an earlier one",
        )
        parser.add_argument(
            "--suggest", metavar="N", type=int, help="print N URLs to judge, one a line"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.labelling import import_labels, suggestions
        from genrecrawl.store.run import Run
        from genrecrawl.want.lists import read_labels

        if opts.answers is None and opts.suggest is None:
            raise UserError("Give --suggest N for pages to judge, or a FILE.csv with answers.")
        if opts.suggest is not None and opts.suggest < 1:
            raise UserError(f"--suggest {opts.suggest} asks for no page. Give 1 or more.")

        figures: dict[str, object] = {}
        with Run.open(opts.run) as run:
            if opts.answers is not None:
                effect = import_labels(run, read_labels(opts.answers))
                figures |= effect._asdict()
                if not opts.json:  # beside suggestions, stdout is theirs alone
                    print(effect, file=sys.stderr if opts.suggest else sys.stdout)
            urls = suggestions(run, opts.suggest) if opts.suggest else []
        if opts.suggest:
            figures["suggestions"] = urls
            if not urls:
                print("This run has no page left to judge.", file=sys.stderr)
        if opts.json or urls:
            self.show(opts, figures, "\n".join(urls))
