"""From one archived response to its row, or to the cause for which it is dropped.

The cheapest tests come first, and only a page that is kept is extracted in full. Nothing is
carried from one page to the next.
"""

from dataclasses import replace
from typing import NamedTuple, cast

from genrecrawl import reading
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import Row, page_row
from genrecrawl.dataset.table import Body, Table
from genrecrawl.judge.model import Model
from genrecrawl.limits import Unreadable
from genrecrawl.page.document import Document
from genrecrawl.page.parsing import is_readable_type
from genrecrawl.page.record import Page
from genrecrawl.page.responses import open_response, parse_response
from genrecrawl.page.visit import Drop, Visit
from genrecrawl.warc.reader import Capture

# In the order of the tests.
CAUSES = {
    "revisit": "revisit records, which have no body",
    "status": "redirects, error pages and bot checks",
    "media type": "neither HTML, PDF nor text",
    "unreadable": "empty, broken or too large",
    "language": "in another language",
    "terms": "too far from the topic's words",
    "kind": "of another kind",
    "noindex": "marked noindex",
    "score": "scored below the threshold",
    "no date": "without a date",
    "date": "published outside the dates",
    "opt-out": "with an opt-out",
    "error": "met an error in genrecrawl",
}


class Kept(NamedTuple):
    row: Row
    fingerprint: bytes  # by which its copies are found


class Sieve:
    """Without `prefilter`, every readable page is scored."""

    def __init__(
        self,
        model: Model,
        wanted: RowFilter | None = None,
        prefilter: bool = True,
        table: Table | None = None,
    ) -> None:
        self._table = table or Table.of(model.topic)
        self._model = model
        self._wanted = (wanted or RowFilter()).within(model.topic)
        # A label overrules the topic's conditions, but none that are set only now.
        self._if_labelled = replace(wanted or RowFilter(), selectors=model.topic.selectors)
        self._first_look = model.first_look() if prefilter else None
        self._needs_statements = any(
            (self._table.columns, self._table.evidence, self._wanted.where)
        )

    def sift(self, response: Capture) -> Kept | str:
        """A row, or a key of `CAUSES`, or the words for a condition that the page does not meet."""
        if response.is_revisit:
            return "revisit"
        if not 200 <= response.status < 300:
            return "status"
        content_type = response.headers.get("content-type", "")
        if not is_readable_type(content_type) and b"%PDF-" not in response.raw_body[:1024]:
            return "media type"
        try:
            document = parse_response(plain := response.response(), skim=True)
        except Unreadable:
            return "unreadable"
        if cause := self._at_a_glance(document):
            return cause
        if isinstance(open_response(plain, document), Drop):
            return "status"
        if document.noindex:
            return "noindex"
        page = reading.read_document(document, statements=self._needs_statements)
        return self._row(Visit.of(plain, page), page, lambda: document)

    def _at_a_glance(self, document: Document) -> str | None:
        """Most pages are turned down by their words, and never parsed."""
        if (look := self._first_look) is None:
            return None
        cause = look.rejects(reading.glance_at(document))
        if cause or not look.needs_kinds:
            return cause
        return look.rejects(reading.glance_at(document, kinds=True))

    def _row(self, visit: Visit, page: Page, body: Body) -> Kept | str:
        verdict = self._model.judge(page)
        if not verdict.relevant:
            return "score"
        label = self._model.labels.get(page.url)
        row = page_row(visit, page, verdict, self._model.evidence(page)) | Row(label=label)
        wanted = self._if_labelled if label else self._wanted
        cause = wanted.rejects(row, page, body)
        return cause or Kept(cast(Row, self._table.filled(row, page, body)), page.fingerprint)
