"""Rows as a web archive: each page's response, then its row."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from genrecrawl.page.site_rights import ROBOTS_PATH, TDMREP_PATH
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of

_MEDIA_TYPES = {ROBOTS_PATH: "text/plain", TDMREP_PATH: "application/json"}


def write_archive(rows: Iterable[Mapping[str, Any]], path: Path, run: Run) -> None:
    from genrecrawl.warc.writer import WarcWriter

    reserving: dict[str, float] = {}  # when each site with reservations was seen
    with path.open("wb") as file:
        writer = WarcWriter(file, gzip=path.suffix.lower() == ".gz")
        for row in rows:
            metadata = {
                name: value for name, value in row.items() if name not in ("text", "markdown")
            }
            for visit in filter(None, map(run.visit, [*row["redirected_from"], row["url"]])):
                is_page = visit.url == row["url"]
                is_cut = is_page and row["truncated"]
                writer.write(visit, metadata if is_page else None, truncated=is_cut)
                if row["opt_out"] and is_page:
                    reserving[origin_of(visit.url)] = visit.fetched_at
        for visit in _site_files(run, reserving):
            writer.write(visit, None)


def _site_files(run: Run, sites: dict[str, float]) -> Iterator[Visit]:
    """Without them, a site's reservations would be lost when the archive is read."""
    files = SiteFiles(run)
    for origin, seen in sites.items():
        for path, media_type in _MEDIA_TYPES.items():
            if body := files.get(origin + path):
                yield Visit(
                    origin + path, Outcome.PAGE, seen, 200, {"content-type": media_type}, body
                )
