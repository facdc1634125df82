"""A row of the list, as the report and the app both show it."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genrecrawl.app.browsing.details import Details
from genrecrawl.app.browsing.groups import Group
from genrecrawl.app.report.marking import Piece, marker
from genrecrawl.dataset.writers import csv_cell
from genrecrawl.results.collection import Entry
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import Spec

MOST_CHOICES = 200  # in a filter's menu
CSV_FIELDS = (
    *("rank", "url", "title", "band", "score", "kind", "language", "published", "author"),
    *("group", "genre_terms", "content_terms", "snippet"),
)


class ListRow(NamedTuple):
    entry: Entry
    rank: int | None
    host: str
    details: Details
    snippet: list[Piece]
    group: Group | None

    def csv(self) -> str:
        verdict = self.entry.verdict
        values = self.details._asdict() | {
            "rank": self.rank,
            "url": self.entry.url,
            "title": self.entry.title,
            "band": verdict.band,
            "score": round(verdict.score, 6),
            "group": self.group and self.group.name,
            "genre_terms": list(self.details.genre_terms),
            "content_terms": list(self.details.content_terms),
        }
        return csv_line(values[name] for name in CSV_FIELDS)


class RowMaker:
    def __init__(self, spec: Spec | None, groups: Sequence[Group]) -> None:
        self._mark = marker(spec and spec.topic)
        self._groups: dict[int | None, Group] = {group.number: group for group in groups}

    def __call__(
        self, entry: Entry, rank: int | None, details: Details, group: int | None
    ) -> ListRow:
        snippet = self._mark(details.snippet)
        return ListRow(entry, rank, host_of(entry.url), details, snippet, self._groups.get(group))


def csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(csv_cell, values))
    return line.getvalue().removesuffix("\r\n")
