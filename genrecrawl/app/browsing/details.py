"""What a row of the list shows that only the parsed page can tell."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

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
    url_terms: tuple[str, ...] = ()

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
            tuple(evidence.url_terms),
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "url_terms": tuple(stored["url_terms"])})

    @property
    def terms(self) -> set[str]:
        return {*self.genre_terms, *self.content_terms, *self.url_terms}
