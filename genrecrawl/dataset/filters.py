"""Narrowing a dataset by kind, language, date, conditions and reserved rights."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from genrecrawl.dataset.table import Body, Table, selectors_of
from genrecrawl.page.kinds.names import kind_name
from genrecrawl.page.record import Page
from genrecrawl.text.language import language_code
from genrecrawl.want.conditions import Condition, read_conditions
from genrecrawl.want.dates import day_range
from genrecrawl.want.request import overruled
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import split_terms

# Any other cause is that of a condition, and is in words already.
_CAUSES = {
    "language": "in another language",
    "kind": "of another kind",
    "date": "published outside the dates",
    "no date": "without a date",
    "opt-out": "with an opt-out",
    "gone": "no longer readable",
}


@dataclass(frozen=True)
class RowFilter:
    """An empty part lets all pass. Any other rejects a page for which that value is unknown."""

    kinds: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    since: str = ""  # the first and the last day of publication, in ISO 8601
    until: str = ""
    skip_opt_out: bool = False
    where: tuple[str, ...] = ()
    selectors: tuple[tuple[str, str], ...] = ()  # of the columns that `where` may name

    @classmethod
    def parse(
        cls,
        kind: str = "",
        language: str = "",
        since: str = "",
        until: str = "",
        skip_opt_out: bool = False,
        where: str | Iterable[str] = "",
    ) -> Self:
        """From what a user typed. Commas separate kinds, and languages."""
        names = [name.lower() for name in split_terms(language)]
        return cls(
            tuple(map(kind_name, split_terms(kind))),
            () if ANY_LANGUAGE in names else tuple(map(language_code, names)),
            *day_range(since, until),
            skip_opt_out,
            read_conditions(where),
        )

    def within(self, topic: Topic) -> Self:
        """With the topic's dates and conditions, where this has none. The rest is judged."""
        topic = overruled(topic, where=self.where)
        return replace(
            self,
            since=self.since or topic.since,
            until=self.until or topic.until,
            where=topic.where,
            selectors=topic.selectors,
        )

    def conditions(self) -> Self:
        """The parts that a topic can have too."""
        return replace(self, kinds=(), languages=(), skip_opt_out=False)

    def rejects(self, row: Mapping[str, Any], page: Page, body: Body | None = None) -> str | None:
        """Why a page is left out, if it is. See `cause_in_words`."""
        if self.languages and row["language"] not in self.languages:
            return "language"
        if self.kinds and row["kind"] not in self.kinds:
            return "kind"
        if self.skip_opt_out and row.get("opt_out"):
            return "opt-out"
        untold = None  # the cause only if the page fails nothing that it does tell
        if self.since or self.until:
            if not (day := (row.get("published") or "")[:10]):
                untold = "no date"
            elif day < self.since[: len(day)] or day > (self.until or day):
                return "date"
        conditions, table = _conditions(self.where, self.selectors)
        cells = table.cells(row, page, body)
        for condition in conditions:
            cell = cells[condition.column]
            holds = condition.holds(cell.value, cell.unit) if cell else condition.holds(None, None)
            if holds is None:
                untold = untold or f"not telling whether {condition}"
            elif not holds:
                return f"failing {condition}"
        return untold


def is_untold(cause: str) -> bool:
    """Whether a page was left out only for want of a value."""
    return cause == "no date" or cause.startswith("not telling")


def cause_in_words(cause: str) -> str:
    """It follows a number of pages."""
    return _CAUSES.get(cause, cause)


def left_out_lines(causes: Counter[str]) -> list[str]:
    parts = [f"{pages:,} {cause_in_words(cause)}" for cause, pages in (+causes).most_common()]
    return [f"Left out: {', '.join(parts)}."] if parts else []


@lru_cache(maxsize=8)
def _conditions(
    where: tuple[str, ...], selectors: tuple[tuple[str, str], ...]
) -> tuple[list[Condition], Table]:
    conditions = list(map(Condition.parse, where))
    columns = [condition.column for condition in conditions]
    measured = [condition.column for condition in conditions if condition.unit]
    return conditions, Table(columns, selectors_of(columns, selectors), stated=measured)
