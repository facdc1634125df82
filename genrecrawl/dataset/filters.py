"""Narrowing a dataset by kind, language, date and reserved rights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from genrecrawl.page.kinds.names import kind_name
from genrecrawl.page.record import Page
from genrecrawl.text.language import language_code
from genrecrawl.want.dates import day_range
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import split_terms


@dataclass(frozen=True)
class RowFilter:
    """An empty part lets all pass. Any other rejects a page for which that value is unknown."""

    kinds: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    since: str = ""  # the first and the last day of publication, in ISO 8601
    until: str = ""
    skip_opt_out: bool = False

    @classmethod
    def parse(
        cls,
        kind: str = "",
        language: str = "",
        since: str = "",
        until: str = "",
        skip_opt_out: bool = False,
    ) -> Self:
        """From what a user typed. Commas separate kinds, and languages."""
        names = [name.lower() for name in split_terms(language)]
        return cls(
            tuple(map(kind_name, split_terms(kind))),
            () if ANY_LANGUAGE in names else tuple(map(language_code, names)),
            *day_range(since, until),
            skip_opt_out,
        )

    def within(self, topic: Topic) -> Self:
        """With the topic's dates, where this has none. Its kind and language are scored instead."""
        return replace(self, since=self.since or topic.since, until=self.until or topic.until)

    def rejects_page(self, page: Page) -> str | None:
        """The causes that can be told before the cost of making a row."""
        if self.languages and page.language not in self.languages:
            return "language"
        return "kind" if self.kinds and page.kind not in self.kinds else None

    def rejects(self, row: Mapping[str, Any]) -> str | None:
        """Why a row is left out: "language", "kind", "no date", "date" or "opt-out"."""
        if self.languages and row.get("language") not in self.languages:
            return "language"
        if self.kinds and row.get("kind") not in self.kinds:
            return "kind"
        if self.since or self.until:
            if not (day := (row.get("published") or "")[:10]):
                return "no date"
            if day < self.since[: len(day)] or day > (self.until or day):
                return "date"
        return "opt-out" if self.skip_opt_out and row.get("opt_out") else None
