"""A log of the changes to a collection's pages. Times are days since the epoch, in UTC."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.errors import UserError
from genrecrawl.text.urls import host_of

DAY = 86_400
MAX_DAYS = 36_525

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


class Observations(NamedTuple):
    """Visits that got an answer, as columns, in the order of time."""

    page: Ints
    at: Floats
    interval: Floats  # since the page was last seen
    changed: Flags

    def where(self, rows: Flags | slice) -> "Observations":
        return Observations(self.page[rows], self.at[rows], self.interval[rows], self.changed[rows])


@dataclass(frozen=True)
class ChangeLog:
    """The visits that found a change, and a total of the others, so that a long log stays small."""

    urls: Sequence[str]
    changes: Observations
    visits: Ints  # for each page, whatever they found
    watched: Floats  # for each page, the days that its visits cover
    start: int
    end: int  # the day after the last
    always_failed: int | None = None  # pages; a plain list of changes cannot tell

    @classmethod
    def from_observations(cls, urls: Sequence[str], seen: Observations) -> Self:
        start = math.floor((seen.at - seen.interval).min()) if seen.at.size else 0
        return cls(
            urls,
            seen.where(seen.changed),
            np.bincount(seen.page, minlength=len(urls)),
            np.bincount(seen.page, seen.interval, len(urls)).astype(float),
            start,
            math.floor(seen.at.max()) + 1 if seen.at.size else 0,
        )

    @classmethod
    def from_dates(
        cls,
        rows: Iterable[tuple[str, datetime | None]],
        first_day: int | None = None,
        last_day: int | None = None,
    ) -> Self:
        """A list of changes, taken as seen by daily visits from the first day to the last."""
        rows = list(rows)
        urls = sorted({url for url, _ in rows})
        number = {url: page for page, url in enumerate(urls)}
        dated = sorted({(day_of(moment), number[url]) for url, moment in rows if moment})
        if not dated and None in (first_day, last_day):
            raise UserError("The log has no dated change: too few observations for a rate.")
        start = dated[0][0] if first_day is None else first_day
        end = (dated[-1][0] if last_day is None else last_day) + 1
        if not 0 < end - start <= MAX_DAYS:
            raise UserError(
                f"The log would run from {date_of(start)} to {date_of(end - 1)}. "
                "Give --since and --until, in order and at most 100 years apart."
            )
        days, pages = np.array(dated, dtype=np.int64).reshape(-1, 2).T
        seen = Observations(pages, days.astype(float), np.ones(len(days)), np.ones(len(days), bool))
        visits = np.full(len(urls), end - start)
        inside = (start <= days) & (days < end)
        return cls(urls, seen.where(inside), visits, visits.astype(float), start, end)

    @cached_property
    def servers(self) -> Ints:
        return number_servers(self.urls)

    @cached_property
    def change_counts(self) -> Ints:
        return np.bincount(self.changes.page, minlength=len(self.urls))


def number_servers(urls: Iterable[str]) -> Ints:
    """Each page's server, as a number from 0 up."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(host_of(url), len(numbers)) for url in urls], np.int32)


def day_of(moment: datetime) -> int:
    return math.floor(moment.timestamp() / DAY)


def date_of(day: int) -> str:
    return (datetime.fromtimestamp(0, UTC) + timedelta(days=day)).date().isoformat()
