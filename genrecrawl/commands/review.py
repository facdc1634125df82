"""`review`: a local page for judging results."""

import argparse

from genrecrawl.command_line import OfflineCommand


class Command(OfflineCommand):
    summary = "Judge a run's doubtful pages in the browser, one key each"
    usage = "RUN [--port N]"
    example = "review runs/courses"
    prints_figures = False

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder; a crawl may be using it")
        parser.add_argument(
            "--port", metavar="N", type=int, help="0 takes any free one (default: 8642 if free)"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.report.review import Review
        from genrecrawl.report.review_server import LOOPBACK, open_server
        from genrecrawl.storage.run import Run

        with Run.open(opts.run) as run:
            server = open_server(Review(run), opts.port)
            print(f"Review at http://{LOOPBACK}:{server.port}/")
            print("Each answer is saved at once. Press Ctrl-C to stop.", flush=True)
            server.serve_forever()
