"""What a row of the list shows that only the parsed page can tell."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from genrecrawl.dataset.rows import page_fields
from genrecrawl.judge.contract import Evidence
from genrecrawl.page.record import Page


class Details(NamedTuple):
    kind: str | None = None
    language: str | None = None
    published: str | None = None  # an ISO 8601 date
    author: str | None = None
    snippet: str = ""
    genre_terms: Mapping[str, int] = {}
    content_terms: Mapping[str, int] = {}
    url_terms: Sequence[str] = ()

    @classmethod
    def of(cls, page: Page, evidence: Evidence) -> Self:
        fields = page_fields(page)
        return cls(
            fields["kind"],
            fields["language"],
            fields["published"],
            fields["author"],
            evidence.snippet,
            dict(evidence.genre_terms),
            dict(evidence.content_terms),
            list(evidence.url_terms),
        )

    @property
    def terms(self) -> set[str]:
        return {*self.genre_terms, *self.content_terms, *self.url_terms}
