"""`export`: a run's results as a file, or as a folder of Markdown."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genrecrawl.command_line import (
    OfflineCommand,
    add_row_arguments,
    add_topic_arguments,
    count,
    topic_options,
)
from genrecrawl.errors import UserError, printable
from genrecrawl.memory import collect_seldom
from genrecrawl.terminal import counted, tell, warn

if TYPE_CHECKING:
    from genrecrawl.results.export import Exported
    from genrecrawl.results.selection import Selection


class Command(OfflineCommand):
    summary = "Write a run's results, best first, as JSON lines, CSV, Parquet, Markdown or WARC"
    usage = "RUN -o FILE|DIR/ [--all] [--want SENTENCE] [--columns NAMES] [filters]"
    example = 'export runs/shoes -o shoes.csv --columns "url,price,rating" --where "price < 50"'

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="the run folder; a crawl may be using it")
        formats = "ending in .jsonl, .jsonl.gz, .csv, .parquet, .md or .warc.gz, or a folder/"
        add("-o", "--output", metavar="FILE", required=True, help=formats)
        add("--all", action="store_true", help="every page, relevant or not")
        add_topic_arguments(parser)
        add_row_arguments(parser)
        add("--chunks", metavar="WORDS", type=int, help="a row for each passage of at most WORDS")
        add("--changed-since", metavar="TIME", help="only what was added, changed or removed since")
        card = "also write a dataset card (default: the output's name, with .card.md)"
        add("--card", metavar="FILE", nargs="?", const="", help=card)
        add("--workers", metavar="N", type=count, help="processes (default: one for each core)")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.inputs import check_output
        from genrecrawl.process_pool import usable_cores
        from genrecrawl.results.export import FOLDER, export, format_of
        from genrecrawl.results.request import ROW_OPTIONS, Request
        from genrecrawl.results.selection import Selection
        from genrecrawl.store.run import Run
        from genrecrawl.want.request import overruled, understood

        card = _card_path(opts.card, Path(opts.output))
        options = topic_options(opts) | {name: getattr(opts, name) for name in ROW_OPTIONS}
        collect_seldom()
        with Run.open(opts.run) as run:
            request = Request.parse(run, opts.all, **options)
            is_file = format_of(opts.output) != FOLDER
            for path in filter(None, [opts.output if is_file else None, card]):
                check_output(path, run, [opts.topic])
            selection = Selection(run, request, opts.workers or usable_cores())
            if opts.want and selection.topic:
                applied = overruled(selection.topic, where=opts.where, columns=opts.columns)
                tell(printable(f"Understood:\n{understood(applied)}"))
            done = export(selection, opts.output, card)
            lines = _summary(selection, done, opts.output, card)
        if done.unasked_sites:
            sites = counted(done.unasked_sites, "site")
            warn(
                f"The run lacks the robots.txt or tdmrep.json of {sites}, "
                "so it may not know all that they reserve. A crawl gets them as it ends."
            )
        figures: dict[str, Any] = {"file": opts.output, "rows": done.rows}
        figures |= {"pages": done.pages} if opts.chunks else {}
        more = {
            "left_out": +selection.left_out,
            "filled": selection.fullness.counts(),
            "not_applied": selection.topic and selection.topic.not_applied,
            "audit": selection.audit and selection.audit.to_dict(),
            "card": card and str(card),
        }
        self.show(opts, figures | {name: it for name, it in more.items() if it}, "\n".join(lines))


def _card_path(argument: str | None, output: Path) -> Path | None:
    if argument is None:
        return None
    path = Path(argument or f"{output}.card.md")
    if path.resolve() == output.resolve():
        raise UserError(f"{path} is the dataset itself. Name another file for its card.")
    return path


def _summary(selection: "Selection", done: "Exported", output: str, card: Path | None) -> list[str]:
    from genrecrawl.dataset.filters import left_out_lines
    from genrecrawl.results.audit import audit_lines

    request = selection.request
    what = counted(done.pages, "page" if request.everything else "result")
    if request.chunk_words:
        what = f"{counted(done.rows, 'chunk')} of {what}"
    if request.changed_since is not None:
        what = counted(done.rows, "change")
    lines = [f"Wrote {what} to {output}" + (f", and its card to {card}." if card else ".")]
    if selection.topic and not request.everything and not selection.collection.results:
        lines[0] += " No page is judged relevant; add --all to see every page with its score."
        lines += selection.collection.closest()
    lines += left_out_lines(selection.left_out) + selection.fullness.lines()
    return lines + selection.model_lines() + audit_lines(selection.audit)
