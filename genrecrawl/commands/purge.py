"""`purge`: sites or pages out of a run, for good."""

import argparse

from genrecrawl.command_line import OfflineCommand
from genrecrawl.terminal import counted

_MOST_SHOWN = 10


class Command(OfflineCommand):
    summary = "Remove sites or pages from a run for good, and never fetch them again"
    usage = "RUN HOST|URL [HOST|URL ...]"
    example = "purge runs/courses example.org https://uni.example/staff/ann"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("run", metavar="RUN", help="the run folder; no crawl may be using it")
        parser.add_argument(
            "targets",
            metavar="HOST|URL",
            nargs="+",
            help="a host with its subdomains, one page, or all that begins with 'URL*'",
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.purge import purge
        from genrecrawl.store.run import Run

        with Run.lock(opts.run) as run:
            removed = purge(run, opts.targets)
            left = run.page_count()
        lines = [f"Purged {counted(removed.pages, 'page')} from {opts.run}; {left:,} left."]
        for target in removed.unmatched:
            lines.append(f"The run held no page of {target}, and will not fetch any.")
        if copies := removed.copies_elsewhere:
            lines.append(f"Other sites have the same text, in {counted(len(copies), 'page')}:")
            lines += [f"  {url}" for url in copies[:_MOST_SHOWN]]
        if removed.pages:
            lines.append("Exports and reports made earlier still hold the text: make them again.")
        if files := removed.other_files:
            lines.append(f"Left as they are in {opts.run}: {', '.join(files[:_MOST_SHOWN])}.")
        self.show(opts, removed._asdict() | {"left": left}, "\n".join(lines))
