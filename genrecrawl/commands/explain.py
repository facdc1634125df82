"""`explain`: what a run knows of one URL."""

import argparse

from genrecrawl.command_line import OfflineCommand


class Command(OfflineCommand):
    summary = "Say why a page got its score, and by which links it was reached"
    usage = "RUN URL"
    example = "explain runs/courses https://example.org/cs564/"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder")
        parser.add_argument("url", metavar="URL", help="any URL that the run fetched or queued")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.explain import explain
        from genrecrawl.results.explanation import describe
        from genrecrawl.store.run import Run

        with Run.open(opts.run) as run:
            facts = explain(run, opts.url)
        self.show(opts, facts, describe(facts))
