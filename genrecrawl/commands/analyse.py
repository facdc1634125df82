"""`analyse`: the terms of example documents, and what each step of the analysis did to them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError
from genrecrawl.terminal import counted, warn

if TYPE_CHECKING:
    from genrecrawl.published.analysis.statistics import TextStatistics

_SHOWN_TERMS = 20


class Command(OfflineCommand):
    summary = "Count the terms of example documents, and show what each analysis step changed"
    usage = "EXAMPLES|RUN [options]"
    example = "analyse pages/ --thesaurus animals.ttl -o terms/"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("source", metavar="EXAMPLES|RUN", help="files or folders, or a run made from examples")
        add("--language", help="the documents' language (default: detected)")
        add("--skip", metavar="STEPS", help="analysis steps to leave out, such as stem,spelling")
        for name in "abbreviations", "spelling", "multiword", "stopwords", "thesaurus":
            add(f"--{name}", metavar="FILE", help="your own list, only:FILE, or off")
        add("--broader", metavar="N", help="count a SKOS term as its category N levels up")
        add("-o", "--output", metavar="DIR", type=Path, help="write terms.csv and terms.png here")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.example_analysis import analyse_examples
        from genrecrawl.published.analysis.switches import ANALYSIS_ARGUMENTS

        if opts.output and opts.output.is_file():
            raise UserError(f"{opts.output} is a file. Give -o a folder.")
        given = {name: getattr(opts, name) for name in ("language", *ANALYSIS_ARGUMENTS)}
        found = analyse_examples(opts.source, {k: v for k, v in given.items() if v})
        if opts.output:
            _write(found, opts.output)
        lines = [
            f"{counted(found.documents, 'document')}, {counted(len(found.terms), 'term')}",
            *(f"{count:>8,}  {term}" for term, count in found.terms[:_SHOWN_TERMS]),
            f"The thesaurus knows {found.in_thesaurus:.1%} of the tokens.",
            f"Stemming leaves {found.saved_by_stemming:.1%} fewer distinct tokens.",
            f"Spelling corrects {found.misspelt_tokens:.1%} of the tokens, "
            f"in {found.misspelt_documents:.0%} of the documents.",
        ]
        self.show(opts, found._asdict() | {"terms": dict(found.terms)}, "\n".join(lines))


def _write(found: "TextStatistics", folder: Path) -> None:
    from genrecrawl.dataset.writers import write_table
    from genrecrawl.files import replacing
    from genrecrawl.lab.plots.terms import plot_frequencies

    with replacing(folder / "terms.csv") as draft:
        write_table(draft, ("count", "term"), (row[::-1] for row in found.terms))
    try:
        plot_frequencies(folder / "terms.png", *zip(*found.terms, strict=True))
    except UserError as error:
        warn(f"All but the plot was written. {error}")
