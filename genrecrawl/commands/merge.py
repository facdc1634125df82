import argparse
from pathlib import Path

from genrecrawl.command_line import OfflineCommand
from genrecrawl.terminal import program


class Command(OfflineCommand):
    summary = "Make one run from the runs of a shared crawl's workers"
    usage = "RUN [RUN ...] -o DIR"
    example = "merge runs/worker-1 runs/worker-2 -o runs/whole"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("runs", metavar="RUN", type=Path, nargs="+", help="a worker's run")
        parser.add_argument(
            "-o", "--run", metavar="DIR", type=Path, required=True, help="a new folder"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.merge import merge

        figures = merge(opts.runs, opts.run)
        text = (
            "Merged {runs} runs into {pages:,} pages; {repeated:,} repeated visits were left out."
        ).format(**figures)
        self.show(opts, figures, f"{text}\nNext: {program()} export {opts.run} -o results.csv")
