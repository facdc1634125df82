"""The answers of search services, cached in a run."""

import json
from collections.abc import Sequence

from genrecrawl.steering.policy import Hit, Query
from genrecrawl.store.run import Run

# Older runs hold "[]" for refused searches too, so that spelling counts as no answer.
_DOUBTFUL = "[]"
_NO_RESULTS = "{}"


def encode_hits(hits: Sequence[Hit]) -> str:
    return json.dumps(hits) if hits else _NO_RESULTS


def decode_hits(answer: str | bytes | None) -> list[Hit] | None:
    if not answer or answer in (_DOUBTFUL, _DOUBTFUL.encode()):
        return None
    return [Hit(*row) for row in json.loads(answer)]


class SearchCache:
    def __init__(self, run: Run) -> None:
        self._db = run.db
        self._purged = run.purged()

    def get(self, service: str, query: Query) -> list[Hit] | None:
        select = "SELECT hits FROM searches WHERE service = ? AND query = ? AND page = ?"
        row = self._db.execute(select, (service, *query)).fetchone()
        return decode_hits(row and row[0])

    def put(self, service: str, query: Query, hits: Sequence[Hit]) -> None:
        kept = [hit for hit in hits if not self._purged.covers(hit.url)]
        row = (service, *query, encode_hits(kept))
        self._db.execute("REPLACE INTO searches VALUES (?, ?, ?, ?)", row)

    def answers(self) -> dict[Query, list[Hit] | None]:
        """Of every service, in the order asked."""
        rows = self._db.execute("SELECT query, page, hits FROM searches ORDER BY rowid")
        return {Query(text, page): decode_hits(hits) for text, page, hits in rows}
