"""`review`: the app, opened on one run's doubtful pages."""

import argparse

from genrecrawl.command_line import OfflineCommand
from genrecrawl.commands._serving import add_port_argument, serve
from genrecrawl.errors import UserError


class Command(OfflineCommand):
    summary = "Judge a run's doubtful pages in the browser, one key each"
    usage = "RUN [--port N]"
    example = "review runs/courses"
    prints_figures = False

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder; a crawl may be using it")
        add_port_argument(parser)

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.app.workspace import Workspace
        from genrecrawl.store.run import Run

        with Run.open(opts.run) as run:
            if run.spec is None:
                raise UserError(
                    f"{run.path} is an archive without a topic, so there is nothing to judge it "
                    "by. Give it one with `topic set`."
                )
        path = run.path.resolve()
        serve(Workspace(path.parent, reviewed=path.name), opts.port, "Review at")
