"""Floors a little under what `python -m benchmarks.columns` measures."""

from collections import Counter

from benchmarks.columns import gold_cells, tally
from benchmarks.held_out import MODERN, opened
from genrecrawl.fields.columns import ColumnReader
from genrecrawl.reading import read_document
from genrecrawl.warc.reader import WarcReader


def test_stated_values_are_found_and_filled_cells_are_right(shared):
    rows = gold_cells()
    urls, reader = {row["url"] for row in rows}, ColumnReader(row["column"] for row in rows)
    with (MODERN / "web.warc.gz").open("rb") as archive:
        cells = {
            capture.url: reader.read(read_document(opened(capture)))
            for capture in WarcReader(archive).responses()
            if capture.url in urls
        }
    counts = sum((tally(cells[row["url"]][row["column"]], row) for row in rows), Counter())
    assert counts["right"] >= 0.78 * counts["stated"]
    assert counts["right"] >= 0.92 * counts["filled"]
