"""One page at a time: its fields, and its score under a frozen model."""

import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import FIELDS, page_fields, page_row
from genrecrawl.dataset.table import Body, Table
from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Evidence, Verdict
from genrecrawl.judge.model import Model
from genrecrawl.judge.model_file import load_model
from genrecrawl.limits import Unreadable
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.responses import parse_visit
from genrecrawl.page.visit import Outcome, Response, Visit
from genrecrawl.reading import read, read_document
from genrecrawl.text.urls import from_user
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topics.files import load_topic, split_terms

_HEADERS = {"content-type": "text/html"}
_NO_URL = "http://page.invalid/"
_FIELDS_OF_A_CRAWL = (
    *("source", "found_on", "depth", "fetched_at", "part_of"),
    *("duplicates", "sub_pages", "redirected_from", "duplicate_of"),
)


def extract(
    html: str | bytes,
    url: str = "",
    columns: str | Iterable[str] | Mapping[str, str | None] = (),
    evidence: bool = False,
) -> dict[str, Any]:
    """A page's main text, Markdown, kind, language and other fields. It needs no topic.

    Bytes may also be a PDF. The URL resolves the page's links, and helps to tell its kind. With
    `columns`, the row has exactly those; a mapping may give each a "css:" or "xpath:" selector.
    """
    names = split_terms(columns) if isinstance(columns, str) else list(columns)
    selectors = {n: s for n, s in columns.items() if s} if isinstance(columns, Mapping) else {}
    visit, page = _read(html, url)
    table = Table(names, selectors, exact=bool(names), evidence=evidence)
    return _with_columns(page_fields(page) | {"url": url and page.url}, table, visit, page)


class Classifier:
    """Judges each page alone, so the same page always gets the same score, as in `sift`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._conditions = RowFilter().within(model.topic)
        self._table = Table.of(model.topic)

    @classmethod
    def from_topic(cls, topic: str | Path) -> Self:
        """From a topic file, or a bundled topic's name."""
        return cls(Model.from_topic(load_topic(topic)))

    @classmethod
    def from_sentence(cls, want: str) -> Self:
        """From a sentence such as "Recipes for soups"."""
        if (topic := requested_topic(want=want)) is None:
            raise UserError('The sentence is empty. Say what you want, as in "Recipes for soups".')
        return cls(Model.from_topic(topic))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a file that `freeze` wrote."""
        return cls(load_model(path))

    def score(self, html: str | bytes, url: str = "") -> dict[str, Any]:
        """The page's row, with `score` and `relevant`. What a crawl would not keep scores 0."""
        visit, page = _read(html, url)
        if visit.outcome is not Outcome.PAGE or page.noindex:
            verdict, evidence = Verdict(page.url, 0.0, 0.0, 0.0, False), Evidence()
        else:
            verdict, evidence = self._model.judge(page), self._model.evidence(page)
        row = page_row(visit, page, verdict, evidence)
        label = row["label"] = self._model.labels.get(page.url)
        if verdict.relevant and not label and self._conditions.rejects(row, page, _body(visit)):
            row["relevant"], row["band"] = False, None
        own = {name: value for name, value in row.items() if name not in _FIELDS_OF_A_CRAWL}
        return _with_columns(own | {"url": url and page.url}, self._table, visit, page)


def _with_columns(row: Mapping[str, Any], table: Table, visit: Visit, page: Page) -> dict[str, Any]:
    header = table.header({name: FIELDS[name] for name in row})
    return table.shown(table.filled(row, page, _body(visit)), header)


def _body(visit: Visit) -> Body | None:
    return partial(parse_visit, visit) if visit.body else None


def _read(html: str | bytes, url: str) -> tuple[Visit, Page]:
    if not isinstance(html, str | bytes):
        raise UserError(f"Give the page as str or bytes, not as {type(html).__name__}.")
    address = from_user(url) if url else _NO_URL
    if address is None:
        raise UserError(f"{url[:60]!r} is no web address. Give the page first, then its URL.")
    # The byte order mark overrules a charset that the text declared before it was decoded.
    mark = "\ufeff" if html.strip() else ""
    body = (mark + html).encode(errors="replace") if isinstance(html, str) else html
    response = Response(address, 200, _HEADERS, body, time.time())
    visit = Visit.of(response, found := read(response))
    if isinstance(found, Page):
        return visit, found
    try:  # an error page or a bot check still has a text
        return visit, read_document(parse_page(address, body, _HEADERS))
    except Unreadable:
        return visit, Page(address)
