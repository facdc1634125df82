"""A language model's answers and an audit's sample. Each holds for one request only."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from genrecrawl.fields.cells import Cell
from genrecrawl.page.record import Page
from genrecrawl.store.run import Run

TABLES = ("opinions", "model_cells", "audit_sample")
_MOST_UNDONE = 20
_NOT_ASKED = ("name", "seeds", "queries", "analysis", "columns", "selectors")  # of a topic


class Opinion(NamedTuple):
    """A language model's answer to whether a page is wanted."""

    relevant: bool
    model: str
    reason: str
    teaches: bool = True  # one given for the audit only measures


class Drawn(NamedTuple):
    """A page of an audit's sample, with the design under which it was drawn."""

    url: str
    stratum: int
    chance: float  # that each page of the stratum had
    drawn_at: float
    pages: int  # that the run had


class Answers:
    """Those to the run's present request. An earlier request finds its own again."""

    def __init__(self, run: Run) -> None:
        self._run, self._db = run, run.db
        topic = run.spec.topic.to_dict() if run.spec else {}
        asked = {part: value for part, value in topic.items() if part not in _NOT_ASKED}
        self._request = hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()[:16]

    def teaching_labels(self) -> dict[str, bool]:
        """Without the audit's, which would flatter a judge that had learnt from them."""
        sample = self.sample()
        return {url: label for url, label in self._run.labels().items() if url not in sample}

    def opinions(self, *, teaching: bool | None = None) -> dict[str, Opinion]:
        """Oldest first: all, those that teach, or those given for the audit."""
        rows = self._db.execute(
            "SELECT url, relevant, model, reason, teaches FROM opinions "
            "WHERE request = ? AND teaches = coalesce(?, teaches) ORDER BY answered_at",
            (self._request, teaching),
        )
        return {row[0]: Opinion(bool(row[1]), row[2], row[3], bool(row[4])) for row in rows}

    def add_opinion(self, url: str, opinion: Opinion) -> None:
        """A page that is asked about again, for new columns, keeps its first answer."""
        query = "INSERT OR IGNORE INTO opinions VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(query, (self._request, url, *opinion, time.time()))

    def questions(self) -> int:
        """How many a model has answered, not counting the audit's."""
        return max(
            self._run.get(f"questions {self._request}", 0), len(self.opinions(teaching=True))
        )

    def set_questions(self, count: int) -> None:
        self._run.put(f"questions {self._request}", count)

    def earlier_labels(self) -> list[dict[str, bool | None]]:
        """For each of the last files of labels, oldest first: what its pages had before it."""
        return list(self._run.get(f"earlier_labels {self._request}", ()))

    def set_earlier_labels(self, states: list[dict[str, bool | None]]) -> None:
        self._run.put(f"earlier_labels {self._request}", states[-_MOST_UNDONE:])

    def forget_opinions(self) -> int:
        """With the values that a model read from pages."""
        self.set_questions(0)
        self._db.execute("DELETE FROM model_cells")
        return self._db.execute("DELETE FROM opinions WHERE request = ?", (self._request,)).rowcount

    def cells(self, url: str) -> dict[str, Cell | None]:
        """By column, in lower case. None where a model was asked, and found no value."""
        rows = self._db.execute("SELECT name, cell FROM model_cells WHERE url = ?", (url,))
        return {name: (parts := json.loads(cell)) and Cell(*parts) for name, cell in rows}

    def add_cells(self, url: str, cells: Mapping[str, Cell | None]) -> None:
        rows = ((url, name.lower(), json.dumps(cell)) for name, cell in cells.items())
        self._db.executemany("REPLACE INTO model_cells VALUES (?, ?, ?)", rows)

    def with_cells(self, page: Page) -> Page:
        """With a model's values, for `Table` to fall back on."""
        cells = {name: cell for name, cell in self.cells(page.url).items() if cell}
        return page.replace(fields={**page.fields, "model_cells": cells}) if cells else page

    def usage(self) -> Counter[str]:
        """Calls and tokens, over the run's life."""
        return Counter(self._run.get("llm_usage", {}))

    def add_usage(self, more: Counter[str]) -> None:
        self._run.put("llm_usage", self.usage() + more)

    def sample(self) -> dict[str, Drawn]:
        """In the order in which it is to be judged."""
        rows = self._db.execute(
            "SELECT url, stratum, chance, drawn_at, pages FROM audit_sample "
            "WHERE request = ? ORDER BY rowid",
            (self._request,),
        )
        return {row[0]: Drawn(*row) for row in rows}

    def extend_sample(self, drawn: Iterable[Drawn]) -> None:
        query = "INSERT OR IGNORE INTO audit_sample VALUES (?, ?, ?, ?, ?, ?)"
        self._db.executemany(query, ((self._request, *page) for page in drawn))

    def discard_sample(self) -> int:
        """Its answers stay, and teach from now on."""
        own = (self._request,)
        self._db.execute("UPDATE opinions SET teaches = 1 WHERE request = ?", own)
        return self._db.execute("DELETE FROM audit_sample WHERE request = ?", own).rowcount
