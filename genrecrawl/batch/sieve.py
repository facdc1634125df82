"""From one archived response to its row, or to the cause for which it is dropped.

The cheapest tests come first, and only a page that is kept is extracted in full. Nothing is
carried from one page to the next.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast
from urllib.parse import unquote

from genrecrawl.batch.rough_text import RoughText, rough_text
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import Row, page_row
from genrecrawl.dataset.table import Table
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.limits import Unreadable
from genrecrawl.page.parsing import HTML, PDF, is_readable_type, media_type_of, parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Drop, Outcome, Visit
from genrecrawl.text.language import detect_language
from genrecrawl.warc.reader import Capture

# In the order of the tests.
CAUSES = {
    "revisit": "revisit records, which have no body",
    "status": "redirects, error pages and bot checks",
    "media type": "neither HTML, PDF nor text",
    "language": "in another language",
    "terms": "without enough of the topic's terms",
    "unreadable": "empty, broken or too large",
    "noindex": "marked noindex",
    "kind": "of another kind",
    "score": "scored below the threshold",
    "no date": "without a date",
    "date": "published outside the dates",
    "opt-out": "with an opt-out",
    "error": "met an error in genrecrawl",
}

_LEAST_ROUGH_TEXT = 1500  # characters; a page with fewer may keep its text in scripts
# A page that has its subject in neither its title nor its URL must mention it this often.
_CHARACTERS_A_MENTION = 3000
_LEAST_MENTIONS, _ENOUGH_MENTIONS = 2, 10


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
        self._prefilter = prefilter
        # A model that has learnt, or has the user's threshold, may pass a page for one mention.
        learnt = model.parameters.topic or model.parameters.correction
        is_plain = not learnt and model.fixed_threshold is None and not model.second_opinion
        has_subject = model.parameters.kinds and model.topic.content
        self._subject = Terms(replace(model.topic, genre=())) if is_plain and has_subject else None

    def sift(self, response: Capture) -> Kept | str:
        """A row, or a key of `CAUSES`, or the words for a condition that the page does not meet."""
        if response.is_revisit:
            return "revisit"
        if not 200 <= response.status < 300:
            return "status"
        content_type = response.headers.get("content-type", "")
        if not is_readable_type(content_type) and b"%PDF-" not in response.raw_body[:1024]:
            return "media type"
        may_skip = self._prefilter and not self._model.labels.get(response.url)
        rough = None
        with suppress(Unreadable):  # reading it says so again
            response, rough = _decoded(response) if may_skip else (response, None)
        if rough and (cause := self._rejects_unparsed(response.url, rough)):
            return cause
        visit, page = response.read(links=False)
        if isinstance(page, Drop):
            return "unreadable" if visit.outcome is Outcome.UNREADABLE else "status"
        if page.noindex:
            return "noindex"
        if may_skip and (cause := self._model.rejects(page)):
            return cause
        return self._row(visit, page)

    def _rejects_unparsed(self, url: str, rough: RoughText) -> str | None:
        languages, language = self._model.parameters.languages, None
        if languages != (rough.declared_language,):
            language = detect_language(rough.text)
        if languages and language and {language, rough.declared_language}.isdisjoint(languages):
            return "language"
        language = language or rough.declared_language or None
        heading = f"{rough.title}\n{unquote(url.split('/', 3)[3])}"
        if self._subject is None:
            return None if self._model.has_terms(f"{heading}\n{rough.text}") else "terms"
        if self._subject.find(heading, language):
            return None
        by_length = len(rough.text) / _CHARACTERS_A_MENTION
        needed = min(max(by_length, _LEAST_MENTIONS), _ENOUGH_MENTIONS)
        return "terms" if len(self._subject.find(rough.text, language)) < needed else None

    def _row(self, visit: Visit, page: Page) -> Kept | str:
        verdict = self._model.judge(page)
        if not verdict.relevant:
            return "score"
        label = self._model.labels.get(page.url)
        row = page_row(visit, page, verdict, self._model.evidence(page)) | Row(label=label)
        body = partial(parse_page, visit.url, visit.body, visit.headers)
        wanted = RowFilter(skip_opt_out=self._wanted.skip_opt_out) if label else self._wanted
        cause = wanted.rejects(row, page, body)
        return cause or Kept(cast(Row, self._table.filled(row, page, body)), page.fingerprint)


def _decoded(response: Capture) -> tuple[Capture, RoughText | None]:
    """The response without its content encoding, and its rough text if that can be trusted."""
    body = (response := response.decoded()).raw_body
    media_type = media_type_of(body, response.headers.get("content-type", ""))
    rough = None if media_type == PDF else rough_text(body, is_markup=media_type == HTML)
    is_enough = rough and len(rough.text) >= _LEAST_ROUGH_TEXT
    return response, rough if is_enough else None
