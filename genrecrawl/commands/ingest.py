"""`ingest`: any crawler's archives as a run."""

import argparse
import shlex
from pathlib import Path

from genrecrawl.command_line import INCOMPLETE, OfflineCommand, add_source_arguments
from genrecrawl.terminal import counted, program, warn

_MOST_WARNINGS = 50


class Command(OfflineCommand):
    summary = "Make a run from any crawler's WARC, WACZ or WET files"
    usage = "SOURCE... --run DIR [options]"
    example = "ingest site.warc.gz --run runs/site"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_source_arguments(parser)
        parser.add_argument(
            "--run", metavar="DIR", type=Path, required=True, help="the folder for the new run"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from tqdm import tqdm

        from genrecrawl.batch.ingest import ingest_archives
        from genrecrawl.warc.sources import find_archives, local_size

        archives = find_archives(opts.sources, opts.base)
        sizes = [size for archive in archives if (size := local_size(archive.address)) is not None]
        total = sum(sizes) if len(sizes) == len(archives) else None
        with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
            counts = ingest_archives(archives, opts.run, bar.update)
        for archive in counts.faulty[:_MOST_WARNINGS]:
            warn(f"{archive.name} {archive.problem}.")
        if counts.unresolved:
            warn(f"Revisit records lack their original: {counts.unresolved:,}. Add its archive.")
        if not counts.pages:
            warn("The archives hold no HTML, PDF or text page that came with status 200.")
        figures = {name: count for name, count in vars(counts).items() if isinstance(count, int)}
        lines = [f"Made the run {opts.run}."]
        lines += [f"{count:>9,}  {name}" for name, count in figures.items()]
        failed = {archive.name: archive.failure for archive in counts.faulty if archive.failure}
        if failed:
            lines.append(
                f"Incomplete: {counted(len(failed), 'file')} could not be read to the end."
            )
            self.exitcode = INCOMPLETE
        folder = shlex.quote(str(opts.run))
        lines.append(f'Next: {program()} export {folder} --want "SENTENCE" -o results.csv')
        self.show(opts, {"run": str(opts.run), **figures, "failed": failed}, "\n".join(lines))
