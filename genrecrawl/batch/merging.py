"""The last step of `sift`: `data` made from every archive's rows, with their copies merged."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice

from genrecrawl.batch.copies import Copies
from genrecrawl.batch.output import Output, Report
from genrecrawl.batch.unmerged import read_lines
from genrecrawl.dataset.rows import Row
from genrecrawl.dataset.specimens import type_of
from genrecrawl.dataset.writers import WRITERS
from genrecrawl.files import replacing

UNSEEN_OPT_OUTS = (
    "opt_out holds only what a page and its headers say. sift does not see robots.txt (barred AI "
    "crawlers, Content-Signal), tdmrep.json, or what a site has reserved since it was archived."
)
_CARD = """---
license: other
configs:
- config_name: default
  data_files: data/*{}
---

Web pages that `genrecrawl sift` chose from archives; sift.json says how. They belong to their
authors, and may hold personal data.

{}
"""


def merge_copies(output: Output) -> list[Report]:
    """Gives every report. Only files that change are written, and all before any is replaced."""
    reports = output.reports()
    with_rows = {report.file: report for report in reports if report.kept}
    with output.drafts() as drafts, closing(Copies(drafts)) as copies:
        for file in with_rows:
            copies.add(file, (line.head() for line in read_lines(output.unmerged_path(file))))
        copies.find()
        merged, changed = _Merged(output, copies), []
        for file, report in with_rows.items():
            report.copies, basis = len(copies.lines_of_copies(file)), merged.basis(file)
            if not output.is_written(report, basis):
                output.draft_data(merged.rows(file), report, basis, drafts, merged.specimens)
                changed.append(report)
        changed += [report for report in reports if not report.kept and report.output_bytes]
        for report in sorted(changed, key=lambda report: report.file != merged.first):
            output.commit_data(report, drafts)
    _write_card(output)
    return reports


class _Merged:
    """Readers of JSON guess types from the first file, so rows with other types move into it."""

    def __init__(self, output: Output, copies: Copies) -> None:
        self._output = output
        self._copies = copies
        specimens = copies.specimens()
        self.specimens = [self._row(file, line) for file, line in specimens]
        if output.job.extension == ".parquet":
            specimens = []
        self.first = specimens[0][0] if specimens else None
        self._moved = [(file, line) for file, line in specimens if file != self.first]

    def basis(self, file: str) -> str:
        """It changes whenever the file's rows would."""
        digest, edits = hashlib.sha256(), 0
        for edit in self._edits(file):
            digest.update(ascii(edit).encode())
            edits += 1
        return self._output.stamp_of_rows(file) + (f" {digest.hexdigest()}" if edits else "")

    def rows(self, file: str) -> Iterator[Row]:
        for other, number in self._moved if file == self.first else ():
            yield self._row(other, number)
        left_out, with_copies = set(self._left_out(file)), set(self._copies.lines_with_copies(file))
        for number, line in enumerate(read_lines(self._output.unmerged_path(file))):
            if number not in left_out:
                duplicates = self._copies.duplicates(file, number) if number in with_copies else []
                yield line.row() | Row(duplicates=duplicates)

    def _row(self, file: str, number: int) -> Row:
        line = next(islice(read_lines(self._output.unmerged_path(file)), number, None))
        return line.row() | Row(duplicates=self._copies.duplicates(file, number))

    def _left_out(self, file: str) -> Iterator[int]:
        moved = (line for other, line in self._moved if other == file)
        return chain(self._copies.lines_of_copies(file), moved)

    def _edits(self, file: str) -> Iterator[object]:
        yield from ([line] for line in self._left_out(file))
        for line in self._copies.lines_with_copies(file):
            yield line, self._copies.duplicates(file, line)
        table = self._output.job.table()
        for name in table.read:  # their types may change with other files
            yield sorted(
                {type_of(table.shown(row, [name])[name]).__name__ for row in self.specimens}
            )
        for other, line in self._moved if file == self.first else ():
            stamp = self._output.stamp_of_rows(other)
            yield other, stamp, line, self._copies.duplicates(other, line)


def _write_card(output: Output) -> None:
    """By it `datasets` finds the rows in the folder. A README that the user has written stays."""
    path = output.folder / "README.md"
    cards = {form: _CARD.format(form, UNSEEN_OPT_OUTS).encode() for form in WRITERS}
    if not path.exists() or path.read_bytes() in cards.values():
        with replacing(path) as draft:
            draft.write_bytes(cards[output.job.extension])
