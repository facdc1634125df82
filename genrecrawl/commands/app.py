"""`app`: the whole job in the browser."""

import argparse
from pathlib import Path

from genrecrawl.command_line import OfflineCommand
from genrecrawl.commands._serving import add_port_argument, serve
from genrecrawl.errors import UserError


class Command(OfflineCommand):
    summary = "Start crawls, correct their results and download them, in the browser"
    usage = "[--runs DIR] [--port N] [-s NAME=VALUE]"
    example = "app --runs runs"
    prints_figures = False

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("--runs", metavar="DIR", type=Path, help="the folder of runs (default: runs)")
        add_port_argument(parser)
        setting = "a setting for the crawls that it starts; may be repeated"
        add("-s", "--set", metavar="NAME=VALUE", action="append", default=[], help=setting)

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.app.workspace import Workspace

        for setting in opts.set:
            if "=" not in setting:
                raise UserError(f"-s {setting} has no value. Write it as -s NAME=VALUE.")
        given = dict(setting.split("=", 1) for setting in opts.set)
        usual = self.settings and self.settings.get("GENRECRAWL_RUNS_DIR")
        folder = opts.runs or Path(given.get("GENRECRAWL_RUNS_DIR") or usual or "runs")
        serve(Workspace(folder.expanduser(), opts.set), opts.port, "The app is at")
