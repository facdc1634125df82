"""Columns named in ordinary words, against the model-labelled cells of `webs/modern`.

Each page is read with a lexicon that never saw its site. The reader was developed on one half of
the sites, so the other half shows what to expect.

Run: python -m benchmarks.columns
"""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import SCRAPY, ingested, measure, median_and_range
from benchmarks.held_out import FOLDS, MODERN, fold_of, labels
from genrecrawl.fields.columns import Cell, ColumnReader
from genrecrawl.fields.text import words_of
from genrecrawl.page.record import Page
from genrecrawl.store.run import Run
from genrecrawl.text.urls import normalise, site_of
from training.lexicon import train

TARGETS = {"found": 0.72, "right": 0.90}
ROUNDS = 3


def gold_cells() -> list[dict]:
    lines = (MODERN / "columns.jsonl").read_text(encoding="utf-8").splitlines()
    return [row | {"url": normalise(row["url"])} for row in map(json.loads, lines)]


def is_right(cell: Cell, row: dict) -> bool:
    """A number within 1%. A text holds an answer's words, and is at most three times as long."""
    value, answers = cell.value, row["answers"] or ()
    if row["type"] == "number":
        is_number = isinstance(value, int | float)
        return is_number and any(abs(value - answer) <= 0.01 * answer for answer in answers)
    found = words_of(", ".join(value) if isinstance(value, list) else str(value))
    return any(
        set(words) <= set(found) and len(found) <= 3 * len(words)
        for words in map(words_of, answers)
    )


def tally(cell: Cell | None, row: dict) -> Counter[str]:
    right = cell is not None and is_right(cell, row)
    return Counter(stated=bool(row["answers"]), filled=cell is not None, right=right)


def read_held_out(pages: Sequence[Page], rows: Sequence[dict]) -> list[Cell | None]:
    names, by_url = [row["column"] for row in rows], {page.url: page for page in pages}
    readers = []
    for fold in range(FOLDS):
        seen = (page for page in pages if fold_of(page.url) != fold)
        lexicon = train((site_of(page.url), page.fields["statements"]) for page in seen)
        readers.append(ColumnReader(names, lexicon=lexicon))
    return [readers[fold_of(row["url"])].read(by_url[row["url"]])[row["column"]] for row in rows]


def report(rows: Sequence[dict], cells: Sequence[Cell | None]) -> None:
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for row, cell in zip(rows, cells, strict=True):
        half = "other sites" if fold_of(row["url"], 2) else "development sites"
        for group in ("= all", f"= {half}", row["column"]):
            groups[group].update(tally(cell, row))
    print(f"{'':<34}{'stated':>7}{'filled':>7}{'found':>7}{'right':>7}")
    print(f"{'target':<48}{TARGETS['found']:7.2f}{TARGETS['right']:7.2f}")
    for group, n in sorted(groups.items()):
        shares = f"{n['right'] / n['stated']:7.3f}{n['right'] / (n['filled'] or 1):7.3f}"
        print(f"{group.lstrip('= '):<34}{n['stated']:7}{n['filled']:7}{shares}")


def main() -> None:
    with Run.open(run := ingested("modern")) as stored:
        pages = [page for url in labels() if (page := stored.page(url, full=True))]
    rows = gold_cells()
    report(rows, read_held_out(pages, rows))
    names = ",".join(["url", *list(dict.fromkeys(row["column"] for row in rows))[:10]])
    with tempfile.TemporaryDirectory() as folder:
        export = [*SCRAPY, "export", run, "--all", "-o", Path(folder, "rows.jsonl")]
        ratios = [
            measure([*export, "--columns", names]).cpu_seconds / measure(export).cpu_seconds
            for _ in range(ROUNDS)
        ]
    print(f"\nCPU of an export with ten columns, to one without: {median_and_range(ratios, 2)}")


if __name__ == "__main__":
    main()
