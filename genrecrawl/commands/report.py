"""`report`: a run as one web page."""

import argparse
from pathlib import Path

from genrecrawl.command_line import OfflineCommand
from genrecrawl.terminal import counted


class Command(OfflineCommand):
    summary = "Write a run's results and figures as one HTML file that works offline"
    usage = "RUN -o FILE.html"
    example = "report runs/courses -o courses.html"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="the run folder; a crawl may be using it")
        add("-o", "--output", metavar="FILE.html", required=True, help="the file to write")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.app.report.document import write_report
        from genrecrawl.store.run import Run

        with Run.open(opts.run) as run:
            figures = write_report(run, Path(opts.output))
        listed = counted(figures["results"], "result")
        if figures["listed"] < figures["results"]:
            listed = f"the best {figures['listed']:,} of {listed}"
        self.show(opts, figures, f"Wrote {opts.output}, with {listed}. Open it in a browser.")
