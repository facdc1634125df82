"""`export`: a run's results as a file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand, add_topic_arguments
from genrecrawl.errors import UserError
from genrecrawl.memory import collect_seldom
from genrecrawl.terminal import counted, warn

if TYPE_CHECKING:
    from genrecrawl.results.export import Exported

_CAUSES = {
    "language": "in another language",
    "kind": "of another kind",
    "date": "published outside the dates",
    "no date": "without a date",
    "opt-out": "with an opt-out",
    "gone": "no longer readable",
}


class Command(OfflineCommand):
    summary = "Write a run's results, best first, as JSON lines, CSV, Parquet, Markdown or WARC"
    usage = "RUN -o FILE [--all] [--topic T] [filters] [--chunks WORDS] [--card]"
    example = "export runs/courses -o courses.csv"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="the run folder; a crawl may be using it")
        formats = "ending in .jsonl, .jsonl.gz, .csv, .parquet, .md or .warc.gz"
        add("-o", "--output", metavar="FILE", type=Path, required=True, help=formats)
        add("--all", action="store_true", help="every page, relevant or not")
        add_topic_arguments(parser)
        add("--since", metavar="D", default="", help="published on or after, such as 2024-05-31")
        add("--until", metavar="D", default="", help="published on or before; 2024 is its end")
        add("--skip-opt-out", action="store_true", help="leave out pages reserved against mining")
        add("--chunks", metavar="WORDS", type=int, help="a row for each passage of at most WORDS")
        card = "also write a dataset card (default: the output's name, with .card.md)"
        add("--card", metavar="FILE", nargs="?", const="", help=card)
        add("--workers", metavar="N", type=int, help="processes (default: one for each core)")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.dataset.filters import RowFilter
        from genrecrawl.lab.inputs import check_output, chosen_topic
        from genrecrawl.process_pool import usable_cores
        from genrecrawl.results.export import export
        from genrecrawl.store.run import Run

        for name in "chunks", "workers":
            if getattr(opts, name) is not None and getattr(opts, name) < 1:
                raise UserError(f"--{name} must be 1 or more.")
        wanted = RowFilter.parse(
            opts.kind, opts.language, opts.since, opts.until, opts.skip_opt_out
        )
        card = _card_path(opts.card, opts.output)
        collect_seldom()
        with Run.open(opts.run) as run:
            topic = None
            if opts.content:
                parts = opts.kind, opts.content, opts.language
                topic = chosen_topic(run, opts.topic, *parts, want=opts.want)
            elif opts.topic is not None or opts.want:  # which --kind and --language narrow
                topic = chosen_topic(run, opts.topic, want=opts.want)
            for path in filter(None, (opts.output, card)):
                check_output(path, run, [opts.topic])
            done = export(
                *(run, opts.output, opts.all),
                topic=topic,
                wanted=wanted,
                chunk_words=opts.chunks,
                card=card,
                workers=opts.workers or usable_cores(),
            )
        if done.unasked_sites:
            sites = counted(done.unasked_sites, "site")
            warn(
                f"The run lacks the robots.txt or tdmrep.json of {sites}, "
                "so it may not know all that they reserve. A crawl gets them as it ends."
            )
        figures = {"file": str(opts.output), "rows": done.rows}
        figures |= {"pages": done.pages} if opts.chunks else {}
        figures |= {"left_out": done.left_out} if done.left_out else {}
        figures |= {"card": str(card)} if card else {}
        self.show(opts, figures, _summary(done, opts, card))


def _card_path(argument: str | None, output: Path) -> Path | None:
    if argument is None:
        return None
    path = Path(argument or f"{output}.card.md")
    if path.resolve() == output.resolve():
        raise UserError(f"{path} is the dataset itself. Name another file for its card.")
    return path


def _summary(done: "Exported", opts: argparse.Namespace, card: Path | None) -> str:
    what = counted(done.pages, "page" if opts.all else "result")
    if opts.chunks:
        what = f"{counted(done.rows, 'chunk')} of {what}"
    lines = [f"Wrote {what} to {opts.output}" + (f", and its card to {card}." if card else ".")]
    if done.closest is not None:
        lines[0] += " No page is judged relevant; add --all to see every page with its score."
        lines += done.closest
    if causes := [f"{pages:,} {_CAUSES[cause]}" for cause, pages in done.left_out.most_common()]:
        lines.append(f"Left out: {', '.join(causes)}.")
    return "\n".join(lines)
