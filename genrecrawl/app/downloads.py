"""The rows of a view as a file, in any format of `export`, and the report."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request

from genrecrawl.app.browsing import view as views
from genrecrawl.app.browsing.listing import Item
from genrecrawl.app.browsing.open_run import OpenRun
from genrecrawl.app.report.document import write_report
from genrecrawl.app.workspace import workspace
from genrecrawl.errors import unknown_name
from genrecrawl.results.export import EXTENSIONS, export
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run

REPORT = "html"
CHUNK_BYTES = 2**20

routes = Blueprint("downloads", __name__)


class _ShownRows(Selection):
    """These rows with the ranks that the list gives them, counted as they are written."""

    def __init__(self, run: Run, items: Sequence[Item], opened: OpenRun) -> None:
        super().__init__(run, Request(), chosen=[item.entry for item in items])
        self._ranks = {item.url: item.rank for item in items}
        self._opened = opened

    def rows(self) -> Iterator[dict[str, Any]]:
        try:
            for done, row in enumerate(super().rows()):
                self._opened.download = done, len(self._ranks)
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
            items = views.in_band(listing, view.band, run.labels())
            if view.needs_index:
                listing.details(run, [item for item in items if not item.index_id])
            export(_ShownRows(run, views.select(listing, items, view), opened), path)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.{extension}",
        "Content-Length": str(path.stat().st_size),
    }
    return Response(_chunks(path, folder), headers=headers, mimetype="application/octet-stream")


def _chunks(path: Path, folder: TemporaryDirectory[str]) -> Iterator[bytes]:
    with folder, path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
