"""Each site's robots.txt and tdmrep.json. The table appears in a run with the first of them."""

from collections.abc import Iterable

from genrecrawl.page.site_rights import ROBOTS_PATH, TDMREP_PATH, SiteRights
from genrecrawl.store.packing import compress, decompress
from genrecrawl.store.run import Run
from genrecrawl.store.schema import has_table

_TABLE = "CREATE TABLE IF NOT EXISTS site_files (url TEXT PRIMARY KEY, body BLOB NOT NULL)"


class SiteFiles:
    """An empty body stands for a file that the site was asked for and does not have."""

    def __init__(self, run: Run) -> None:
        self._db = run.db

    def get(self, url: str) -> bytes | None:
        if not has_table(self._db, "site_files"):
            return None
        row = self._db.execute("SELECT body FROM site_files WHERE url = ?", (url,)).fetchone()
        return decompress(row[0]) if row else None

    def put(self, url: str, body: bytes) -> None:
        self._db.execute(_TABLE)
        self._db.execute("REPLACE INTO site_files VALUES (?, ?)", (url, compress(body)))

    def rights(self, origin: str) -> SiteRights | None:
        robots_txt, tdmrep_json = self.get(origin + ROBOTS_PATH), self.get(origin + TDMREP_PATH)
        return (
            SiteRights(robots_txt or b"", tdmrep_json or b"") if robots_txt or tdmrep_json else None
        )

    def copy_from(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if has_table(run.db, "site_files"):
                self._db.execute(_TABLE)
                rows = run.db.execute("SELECT * FROM site_files")
                self._db.executemany("REPLACE INTO site_files VALUES (?, ?)", rows)

    def hosts_to_leave_alone(self, now: float) -> set[str]:
        """Those that have asked for a wait, or were given up, in this crawl or an earlier one."""
        query = "SELECT name FROM hosts WHERE backoff AND not_before > ?"
        return {name for (name,) in self._db.execute(query, (now,))}
