"""The rows of a view as a file, in any format of `export`, and the report."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request

from genrecrawl.app.browsing import view as views
from genrecrawl.app.browsing.columns import ALWAYS_SHOWN, Columns
from genrecrawl.app.browsing.item import Item
from genrecrawl.app.browsing.open_run import OpenRun
from genrecrawl.app.report.document import write_report
from genrecrawl.app.workspace import workspace
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.table import Table
from genrecrawl.errors import unknown_name
from genrecrawl.results.export import EXTENSIONS, export
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run

REPORT = "html"
TABLES = ("csv", "jsonl", "jsonl.gz", "parquet")  # the other formats hold whole pages
CELLS_AT_ONCE = 1000  # rows
CHUNK_BYTES = 2**20

routes = Blueprint("downloads", __name__)


class _ShownRows(Selection):
    """These rows with the ranks and the values that the screen gives them."""

    def __init__(self, run: Run, items: Sequence[Item], columns: Columns, opened: OpenRun) -> None:
        super().__init__(run, Request(), chosen=[item.entry for item in items])
        self._ranks = {item.url: item.rank for item in items}
        self._columns, self._opened = columns, opened
        self.table = Table()  # the columns have been read

    def only_the_table(self) -> None:
        names = [*ALWAYS_SHOWN[:-1]]
        for name in self._columns.names:
            names += [name, *[f"{name}_unit"] * self._columns.has_units(name)]
        self.header = Table([*names, "band"], exact=True).header(FIELDS)

    def rows(self) -> Iterator[dict[str, Any]]:
        try:
            for done, row in enumerate(super().rows()):
                self._opened.download = done, len(self._ranks)
                for name, (value, unit) in self._columns.values(row["url"]).items():
                    row |= {name: value, f"{name}_unit": unit}
                yield row | {"rank": self._ranks[row["url"]]}
        finally:
            self._opened.download = None


def formats() -> dict[str, bool]:
    """Each extension, and whether what writes it is installed."""
    return {name[1:]: name != ".parquet" or bool(find_spec("pyarrow")) for name in EXTENSIONS}


@routes.get("/runs/<name>/download")
def download(name: str) -> Response:
    extension = request.args.get("format", "csv")
    if extension not in (*formats(), REPORT):
        raise unknown_name("format", extension, formats())
    folder = TemporaryDirectory()
    path = Path(folder.name, f"rows.{extension}")
    with workspace().visit(name) as (opened, run):
        if extension == REPORT:
            write_report(run, path)
        elif listing := opened.listing(run, patient=True):
            view = views.View.from_query(request.args)
            band = views.in_band(listing, view.band, run.labels())
            if view.needs_index:
                listing.details(run, listing.unindexed(band))
            unfilled = listing.unfilled(band)
            for start in range(0, len(unfilled), CELLS_AT_ONCE):
                listing.columns.read(run, unfilled[start : start + CELLS_AT_ONCE])
            items = listing.at(views.Search(listing, view, band).places())
            rows = _ShownRows(run, items, listing.columns, opened)
            if listing.columns.names and extension in TABLES and "whole" not in request.args:
                rows.only_the_table()
            export(rows, path)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.{extension}",
        "Content-Length": str(path.stat().st_size),
    }
    return Response(_chunks(path, folder), headers=headers, mimetype="application/octet-stream")


def _chunks(path: Path, folder: TemporaryDirectory[str]) -> Iterator[bytes]:
    with folder, path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
