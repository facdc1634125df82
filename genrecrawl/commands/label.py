"""`label`: ask about the doubtful pages, and learn from the answers."""

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand, count
from genrecrawl.errors import UserError, printable
from genrecrawl.terminal import counted, program

if TYPE_CHECKING:
    from genrecrawl.store.run import Run


class Command(OfflineCommand):
    summary = "Suggest the pages most worth judging, or learn from your answers or a model's"
    usage = "RUN --suggest N | RUN FILE.csv | RUN --llm N | RUN --undo"
    example = "label runs/courses --suggest 10"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="the run folder; a crawl may be using it")
        rows = "url,relevant rows, with yes or no; a later answer replaces an earlier one"
        add("answers", metavar="FILE.csv", type=Path, nargs="?", help=rows)
        add("--suggest", metavar="N", type=count, help="print N URLs to judge, one a line")
        add = parser.add_mutually_exclusive_group().add_argument
        add("--llm", metavar="N", type=count, help="let a language model answer N questions in all")
        add("--undo", action="store_true", help="take back the last file of answers")
        add("--undo-llm", action="store_true", help="forget all that a language model answered")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.results.collection import Collection
        from genrecrawl.results.labelling import doubtful
        from genrecrawl.store.run import Run

        has_answers = opts.answers or opts.llm or opts.undo or opts.undo_llm
        if not (has_answers or opts.suggest):
            raise UserError(
                "Give --suggest N for pages to judge, a FILE.csv with answers, or --llm N."
            )
        if opts.answers and (opts.undo or opts.undo_llm):
            raise UserError("Give either a file of answers or an undoing, not both.")

        figures: dict[str, object] = {}
        with Run.open(opts.run) as run:
            if has_answers:
                text = "\n".join(_answer(run, opts, figures))
                if not opts.json:  # beside suggestions, stdout is theirs alone
                    print(printable(text), file=sys.stderr if opts.suggest else sys.stdout)
            urls = doubtful(run, Collection(run), opts.suggest) if opts.suggest else []
        if opts.suggest:
            figures["suggestions"] = urls
            if not urls:
                print("This run has no page left to judge.", file=sys.stderr)
        if opts.json or urls:
            self.show(opts, figures, "\n".join(urls))


def _answer(run: "Run", opts: argparse.Namespace, figures: dict[str, object]) -> list[str]:
    """Take the answers, or take them back. Gives the lines that say so, and adds to `figures`."""
    from genrecrawl.llm.service import Service
    from genrecrawl.results.asking import Interview
    from genrecrawl.results.collection import Collection
    from genrecrawl.results.labelling import Effect, import_labels, undo_import
    from genrecrawl.store.answers import Answers
    from genrecrawl.want.lists import read_labels

    labels = opts.answers and read_labels(opts.answers)
    interview = opts.llm and Interview(run, Service.from_environment())
    before, said, then = Collection(run), [], []
    folder = shlex.quote(opts.run)
    if opts.answers:
        taken = import_labels(run, labels)
        figures |= taken._asdict()
        said.append(f"Labels taken: {taken.relevant:,} yes, {taken.irrelevant:,} no.")
        if taken.for_audit:
            then.append(
                f"The audit's {taken.for_audit:,} measure the results, and so teach nothing. "
                f"Next: {program()} audit {folder}"
            )
        then.append(f"To undo: {program()} label {folder} --undo")
    if interview:
        with interview:
            interview.teach(opts.llm)
        figures["llm"] = interview.figures()
        said.append(str(interview))
        if interview.answered:
            then.append(f"To undo: {program()} label {folder} --undo-llm")
        elif (kept := Answers(run).questions()) >= opts.llm:
            then.append(f"The run has {kept:,} answers already. For more: --llm {2 * kept}")
    if opts.undo:
        figures["undone"] = undone = undo_import(run)
        said.append(f"Took back {counted(undone, 'label')}.")
    if opts.undo_llm:
        with run.transaction():
            figures["undone"] = undone = Answers(run).forget_opinions()
        said.append(f"Forgot {counted(undone, 'answer')} of a language model.")
    effect = Effect.between(before, Collection(run))
    figures |= effect.to_dict()
    return [" ".join([*said, str(effect)]), *then]
