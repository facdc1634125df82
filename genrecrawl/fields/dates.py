"""Dates in running text, in any common language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from genrecrawl.text.tokens import fold

_LANGUAGES = (
    "en de fr es pt it nl sv da nb fi pl cs sk sl hu ro tr ru uk bg sr el ca gl eu id ms lt lv et "
    "is hr ar he hi bn th af sw de_AT"
)
_FIRST_YEAR, _LAST_YEAR = 1900, 2099
_NAME = r"[^\W\d_][^\s\d.,/|()-]{1,14}"
_DAY = r"(\d{1,2})(?:st|nd|rd|th|er|[.º°])?"
_DATE = re.compile(
    r"(?<!\d)(?:"
    r"(\d{4})\s?[-/.年년]\s?(\d{1,2})\s?[-/.月월]\s?(\d{1,2})"
    r"|(?<![\d.])(\d{1,2})([-/.]) ?(\d{1,2})\5 ?(\d{4}(?!:\d)|\d\d(?![.:]\d))"
    rf"|{_DAY}[\s/-]{{0,2}}(?:(?:de|of|tháng) )?({_NAME}|(?<=tháng )\d\d?)\.?[\s,/-]{{0,3}}"
    r"(?:(?:del?|năm) )?(\d{4})"
    rf"|\b({_NAME})\.?[ -]?{_DAY}(?:, ?|[ -])(\d{{4}}|'\d\d)"
    rf"|(\d{{4}})\.? ({_NAME})\.? (\d{{1,2}})"
    r")(?!\d)",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\d\d(?:\d\d|[-/.]\d\d?[-/.]\d\d|(?<='\d\d))|\d[-/.]\d\d?[-/.]\d\d")
_COMPACT = re.compile(r"(?:D:)?((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


class Found(NamedTuple):
    day: str  # ISO 8601
    start: int
    end: int


def has_year(text: str) -> bool:
    """A quick test that most text without a date fails."""
    return _YEAR.search(text) is not None


def find_dates(text: str, day_first: bool | None = None) -> Iterator[Found]:
    """Whole dates. One like 03/04/2023 is left out unless `day_first` says how to read it."""
    if not has_year(text):
        return
    position = 0
    while found := _DATE.search(text, position):
        position = found.start() + 1
        if day := _read(found, day_first):
            position = found.end()
            yield Found(day, *found.span())


def read_date(text: str | None, day_first: bool | None = None) -> str | None:
    """The day that a declared value names, in the page's own time zone."""
    text = (text or "")[:100]
    if compact := _COMPACT.match(text):
        return iso_day(*compact.groups())
    return next((found.day for found in find_dates(text, day_first)), None)


def read_moment(text: str | None, day_first: bool | None = None) -> str | None:
    """Like `read_date`, with the time and its zone where the value gives them in ISO 8601."""
    if text and _TIME.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text).isoformat(timespec="seconds")
    return read_date(text, day_first)


def iso_day(year: str | int, month: str | int, day: str | int) -> str | None:
    with suppress(ValueError):
        found = date(int(year), int(month), int(day))
        # A timestamp of zero means that nobody set it.
        if _FIRST_YEAR < found.year <= _LAST_YEAR and found != date(1970, 1, 1):
            return found.isoformat()
    return None


def _read(found: re.Match[str], day_first: bool | None) -> str | None:
    parts = [part for part in found.groups() if part]
    if found[1]:
        return iso_day(*parts)
    if found[4]:
        day, mark, month, year = parts
        if len(year) == 2 and mark == "." and len(day + month) < 4:  # a version number
            return None
        if int(month) > 12:
            day, month = month, day
        elif int(day) <= 12 and int(day) != int(month) and mark != ".":
            if day_first is None:
                return None
            day, month = (day, month) if day_first else (month, day)
    elif found[8]:
        day, month, year = parts
    elif found[11]:
        month, day, year = parts
    else:
        year, month, day = parts
    if len(year := year.lstrip("'")) == 2:
        year = ("19" if int(year) >= 70 else "20") + year
    return iso_day(year, month if month.isdecimal() else _months().get(fold(month), 0), day)


@cache
def _months() -> dict[str, int]:
    """ICU's names, long and short, as they stand in a date and alone. The first language wins."""
    from icu4py.messageformat import MessageFormat

    months = {"sept": 9, "mrz": 3}
    for language in _LANGUAGES.split():
        names = MessageFormat("{0,date,MMMM|MMM|LLLL|LLL}", language + "@calendar=gregorian")
        for month in range(1, 13):
            for name in names.format({"0": datetime(2001, month, 15)}).split("|"):
                months.setdefault(fold(name.split()[-1].rstrip(".")), month)
    return months
