"""From one archived response to its row, or to the cause for which it is dropped.

The cheapest tests come first, and only a page that is kept is extracted in full. Nothing is
carried from one page to the next.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import Row, page_row
from genrecrawl.dataset.table import Table
from genrecrawl.judge.model import Model
from genrecrawl.page.parsing import is_readable_type, parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Drop, Outcome, Visit
from genrecrawl.warc.reader import Capture

# In the order of the tests.
CAUSES = {
    "revisit": "revisit records, which have no body",
    "status": "redirects, error pages and bot checks",
    "media type": "neither HTML, PDF nor text",
    "unreadable": "empty, broken or too large",
    "noindex": "marked noindex",
    "language": "in another language",
    "kind": "of another kind",
    "terms": "too far from the topic's words",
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

    def sift(self, response: Capture) -> Kept | str:
        """A row, or a key of `CAUSES`, or the words for a condition that the page does not meet."""
        if response.is_revisit:
            return "revisit"
        if not 200 <= response.status < 300:
            return "status"
        content_type = response.headers.get("content-type", "")
        if not is_readable_type(content_type) and b"%PDF-" not in response.raw_body[:1024]:
            return "media type"
        causes: list[str | None] = [None]

        def needs_reading(page: Page) -> bool:
            if not page.noindex and self._first_look:
                causes[0] = self._first_look.rejects(page)
            return not (page.noindex or causes[0])

        visit, page = response.read(needs_reading, alone=True)
        if isinstance(page, Drop):
            return "unreadable" if visit.outcome is Outcome.UNREADABLE else "status"
        return "noindex" if page.noindex else causes[0] or self._row(visit, page)

    def _row(self, visit: Visit, page: Page) -> Kept | str:
        verdict = self._model.judge(page)
        if not verdict.relevant:
            return "score"
        label = self._model.labels.get(page.url)
        row = page_row(visit, page, verdict, self._model.evidence(page)) | Row(label=label)
        body = partial(parse_page, visit.url, visit.body, visit.headers)
        wanted = self._if_labelled if label else self._wanted
        cause = wanted.rejects(row, page, body)
        return cause or Kept(cast(Row, self._table.filled(row, page, body)), page.fingerprint)
