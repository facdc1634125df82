"""Dates as people and spreadsheets spell them. A time without a zone is taken for UTC.

dateutil reads the words. It knows no spreadsheet day numbers or Portuguese months, fills in
missing parts, and swaps day and month row by row, where a file needs one order or a refusal.
"""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from genrecrawl.errors import UserError
from genrecrawl.text.tokens import fold

_NUMERIC = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_PORTUGUESE_MONTHS = re.compile(
    r"\b(jan(?:eiro)?|fev(?:ereiro)?|mar(?:co)?|abr(?:il)?|maio?|jun(?:ho)?|jul(?:ho)?"
    r"|ago(?:sto)?|set(?:embro)?|out(?:ubro)?|nov(?:embro)?|dez(?:embro)?)\b"
)
_IN_ENGLISH = {"fev": "feb", "abr": "apr", "mai": "may", "ago": "aug", "set": "sep"}
_IN_ENGLISH |= {"out": "oct", "dez": "dec"}
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BRT": -3, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"PST": -8, "PDT": -7}
_LONGEST_DATE = 80


def parse_date(text: str, day_first: bool = True) -> datetime | None:
    """The moment in UTC, or None if the text does not name a whole date."""
    if len(text) > _LONGEST_DATE:
        return None
    try:
        moment = _parse(text.strip(), day_first)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError, OSError):
        return None


def day_first_readings(texts: Iterable[str]) -> set[bool]:
    """Which of day-first and month-first fit every date such as 03/04/2023 among the texts.

    Both are returned only if the choice would change a date.
    """
    readings = {True, False}
    matters = False
    for found in filter(None, map(_NUMERIC.match, texts)):
        first, second = int(found[1]), int(found[3])
        matters = matters or first != second
        if second > 12:
            readings.discard(True)
        elif first > 12 or found[2] == ".":  # no country puts the month first with dots
            readings.discard(False)
    return readings if matters else {True}


def is_ambiguous(text: str) -> bool:
    return len(day_first_readings([text])) > 1


def parse_moment(name: str, text: str) -> datetime:
    """The value of the option `name`. One that could mean two days is refused."""
    given, cure = f"{name} {text[:_LONGEST_DATE]!r}", "Write 2024-05-31 or 2024-05-31T22:00Z."
    if is_ambiguous(text):
        raise UserError(f"{given} is not a clear date: it has the day or the month first. {cure}")
    if (moment := parse_date(text, day_first_readings([text]) != {False})) is None:
        raise UserError(f"{given} is not a date. {cure}")
    return moment


def day_range(since: str, until: str) -> tuple[str, str]:
    """The first and last day, in ISO 8601. Each may be empty, or name a whole year or month."""
    first, last = _day("since", since.strip()), _day("until", until.strip())
    if first and last and first > last:
        raise UserError(f"since ({first}) is after until ({last}). Swap them.")
    return first, last


def _day(name: str, text: str) -> str:
    if not text:
        return ""
    if period := re.fullmatch(r"([12]\d{3})(?:[-/](0?[1-9]|1[0-2]))?", text):
        year, month = int(period[1]), int(period[2] or (1 if name == "since" else 12))
        return f"{year}-{month:02}-{1 if name == 'since' else monthrange(year, month)[1]:02}"
    readings = day_first_readings([text])
    if len(readings) != 1 or (moment := parse_date(text, readings.pop())) is None:
        raise UserError(
            f"{name} {text[:_LONGEST_DATE]!r} is not a clear date. "
            "Write 2024-05-31, 2024-05 or 2024."
        )
    return moment.date().isoformat()


def _parse(text: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return _SPREADSHEET_EPOCH + timedelta(seconds=seconds)
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    if found := _NUMERIC.match(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        year = datetime.strptime(found[4], "%Y" if found[4][2:] else "%y").year
        text = f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}"
    if not text[8:].isdigit() or not text.isdigit():  # it would misread 20230108123002
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    return _parse_words(text)


def _parse_words(text: str) -> datetime:
    from dateutil import parser

    text = _PORTUGUESE_MONTHS.sub(lambda m: _IN_ENGLISH.get(m[0][:3], m[0][:3]), fold(text))
    text = re.sub(r"\b(de|as)\b", " ", text).upper()
    # In "GMT-3" people mean the offset as written; dateutil would reverse it, as POSIX does.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text)
    # The parser fills in what is missing, so two different fillings must agree.
    one, other = (
        parser.parse(text, default=filling, tzinfos=_offset)
        for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError("a part of the date is missing")
    moment: datetime = one
    return moment


def _offset(zone: str | None, seconds: int | None) -> int:
    if seconds is None and zone and zone not in _ZONE_HOURS:
        raise ValueError("an unknown time zone")
    return _ZONE_HOURS.get(zone or "", 0) * 3600 if seconds is None else seconds
