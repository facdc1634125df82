"""What differs between two versions of a page, and in a run's results since some time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from genrecrawl.dataset.rows import page_fields
from genrecrawl.dataset.table import Body, Table
from genrecrawl.judge.contract import Verdict, passes
from genrecrawl.limits import Unreadable
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.page.responses import parse_visit
from genrecrawl.page.visit import Visit
from genrecrawl.reading import read_document
from genrecrawl.results.judgement import frozen_model
from genrecrawl.store.history import History
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

Rows = Iterable[Mapping[str, Any]]

# A monitor compares the texts itself, without their clocks and adverts.
_NOT_COMPARED = ("url", "data", "truncated", "text", "markdown")


def read_version(visit: Visit) -> tuple[Page, Body | None]:
    """With its parse, for selectors."""
    try:
        document = parse_visit(visit)
    except Unreadable:
        return Page(visit.url), None
    return read_document(document), lambda: document


def changed_fields(
    old: Visit, new: Visit, topic: Topic | None, new_page: Page | None = None
) -> dict[str, dict[str, Any]]:
    """The old and the new value of each field, key of `data` or column that differs."""
    table = Table.of(topic)
    body = partial(parse_visit, new)
    after = _values(table, *((new_page, body) if new_page else read_version(new)))
    before = _values(table, *read_version(old))
    return {
        name: {"old": before.get(name), "new": after.get(name)}
        for name in before | after
        if before.get(name) != after.get(name)
    }


def _values(table: Table, page: Page, body: Body | None) -> dict[str, Any]:
    page = page.replace(fields={**page.fields, "own": {}})  # a stored version has none
    row: dict[str, Any] = dict(page_fields(page))
    filled = table.filled(row, page, body)
    values = row | (row["data"] or {}) | table.shown(filled, table.columns)
    return {name: value for name, value in values.items() if name not in _NOT_COMPARED}


def page_judge(run: Run, other: Spec | None, threshold: float) -> Callable[[Page], Verdict]:
    """Judges a version that the run no longer holds, as the run would."""
    if other or not run.spec or run.spec.method == "adaptive":
        return frozen_model(run, other.topic if other else None).judge
    scorer = build_scorer(run.spec)

    def judge(page: Page) -> Verdict:
        total, genre, content, *_ = scorer.score(page)
        return Verdict(page.url, total, genre, content, passes(total, threshold))

    return judge


class ChangesSince:
    """`rows_then` gives the rows that an earlier version had: none if it was no result."""

    def __init__(
        self, run: Run, since: float, rows_then: Callable[[Visit], list[dict[str, Any]]]
    ) -> None:
        self._rows_then = rows_then
        self._history = History(run)
        self._versions = self._history.versions_at(since)
        self._answers = run.labels(since=since)
        self._run = run
        self.touched = self._versions.keys() | self._answers.keys()

    def rows(self, pages: Iterable[tuple[str, Rows]]) -> Iterator[dict[str, Any]]:
        """From the present rows of each result that was `touched`."""
        unseen = set(self.touched)
        for url, rows in pages:
            unseen.discard(url)
            yield from _differences(self._earlier(url), rows)
        for url in sorted(unseen):
            yield from _differences(self._earlier(url), ())

    def _earlier(self, url: str) -> Rows:
        if url not in self._versions:  # only its label is new
            visit = self._run.visit(url)
        else:
            visit = self._history.version(number) if (number := self._versions[url]) else None
        return self._rows_then(visit) if visit and visit.body else ()


# They tell of the collection or the crawl, not of the page.
OF_THE_COLLECTION = frozenset(
    "rank relevant band score genre_score content_score label genre_terms content_terms snippet "  # noqa: SIM905
    "model_label model_reason labelled_by "
    "duplicates sub_pages redirected_from duplicate_of part_of source found_on depth fetched_at "
    "truncated".split()
)


def _differences(then: Rows, now: Rows) -> Iterator[dict[str, Any]]:
    """A page has one row, or a row for each chunk."""
    earlier = {_chunk_id(row): row for row in then}
    for row in now:
        if (old := earlier.pop(_chunk_id(row), None)) is None:
            yield {**row, "change": "added"}
        elif any(old[name] != row.get(name) for name in old.keys() - OF_THE_COLLECTION - {"chunk"}):
            yield {**row, "change": "changed"}
    for row in earlier.values():
        yield {**row, "relevant": False, "band": None, "change": "removed"}


def _chunk_id(row: Mapping[str, Any]) -> str | None:
    """A whole page's `id` is a column of the user's."""
    return row.get("id") if "chunk" in row and "section" in row else None
