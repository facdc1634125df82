"""What each sitemap and feed listed, kept for `replay`. The table appears with the first."""

from collections.abc import Mapping

from genrecrawl.page.record import Entry
from genrecrawl.page.sitemaps import Sitemap
from genrecrawl.store.run import Run
from genrecrawl.store.schema import has_table

_TABLE = """CREATE TABLE IF NOT EXISTS listings (
    visit INTEGER NOT NULL REFERENCES visits,
    place INTEGER NOT NULL,
    is_sitemap INTEGER NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    published REAL,
    modified REAL,
    PRIMARY KEY (visit, is_sitemap, place)
) WITHOUT ROWID"""
_VISIT = "(SELECT id FROM visits WHERE url = ?)"


class Listings:
    def __init__(self, run: Run) -> None:
        self._db = run.db

    def get(self, url: str) -> Sitemap:
        found = Sitemap({}, {})
        if has_table(self._db, "listings"):
            for is_sitemap, listed, *entry in self._db.execute(
                "SELECT is_sitemap, url, title, published, modified FROM listings "
                f"WHERE visit = {_VISIT} ORDER BY is_sitemap, place",
                (url,),
            ):
                (found.sitemaps if is_sitemap else found.pages)[listed] = Entry(*entry)
        return found

    def put(self, url: str, pages: Mapping[str, Entry], sitemaps: Mapping[str, Entry]) -> None:
        """After the visit to `url` has been stored."""
        self._db.execute(_TABLE)
        (visit,) = self._db.execute(f"SELECT {_VISIT}", (url,)).fetchone()
        rows = (
            (visit, place, entries is sitemaps, listed, *entry)
            for entries in (pages, sitemaps)
            for place, (listed, entry) in enumerate(entries.items())
        )
        self._db.executemany("REPLACE INTO listings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
