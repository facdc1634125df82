"""Limits on the day of publication, or on the day when an event starts."""

import re
from datetime import date, timedelta

from genrecrawl.errors import UserError
from genrecrawl.want.dates import day_range
from genrecrawl.want.sentences.amounts import SIGNS
from genrecrawl.want.sentences.limit import GAP, Limit
from genrecrawl.want.sentences.numerals import DIGITS, number
from genrecrawl.want.units import find_unit

DATE_SIGNS = {"since": ">=", "until": "<=", "after": ">", "before": "<"}

_YEAR = r"(?<![\d$€£.,])(?:19|20)\d\d(?![\da-z]|[.,]\d)"
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|\.)?(?!\d)"
_NUMERIC = r"\d\d?[./]\d\d?[./]\d{4}"
_MONTH = rf"(?:{_DAY} (?:{{glue}} )?)?{{months}}\.?(?: {_DAY})?"
_DATE = (
    rf"(?:{_NUMERIC}|{_YEAR}(?:-\d\d?(?!\d)){{1,2}}|{_YEAR}年(?:\d\d?月(?:\d\d?日)?)?"
    rf"|{_MONTH},? (?:{{glue}} )?{_YEAR}|{_YEAR})"
)
_START = rf"(?:{_MONTH}|{_DAY})(?= (?:{{to}}|{{or}}) {_MONTH},? (?:{{glue}} )?{_YEAR})"
_LONGEST_REACH = 36_500  # days
_MIRRORED = str.maketrans("<>", "><")


def read_date(limit: Limit) -> list[str]:
    """Such as "after 2023" and "between March and May 2024"."""
    limit.text = re.sub(r"\b((?:19|20)\d)0'?s\b", r"\g<1>0-\g<1>9", limit.text)  # a decade
    is_amount = limit.find(r"{money}|\d \+? (?!年|год|rok){units}|{part_of_year}")
    if is_amount or {*limit.fields()} - {"published", "author", "total_minutes"}:
        return []
    if not re.search(r"\d{3}", limit.typed):  # no year: "since March" is the latest March
        month, is_event = limit.find("{months}"), "event" in limit.kinds
        if (
            limit.measure
            or limit.find("{previous}|{next}")
            or not month
            or not (is_event or limit.find("{since}"))
        ):
            return []
        ahead = int(limit.lexicon.keys("months", month[0])[0]) - limit.today.month
        year = limit.today.year + (int(ahead < 0) if is_event else -int(ahead > 0))
        limit.text = limit.lexicon.pattern(_MONTH).sub(rf"\g<0> {year}", limit.text)
    start = limit.take(_START)
    if not (text := limit.take(_DATE)):
        return []
    first = last = _iso(limit, text)
    if start:  # it shares the year, and perhaps the month
        first = _iso(limit, f"{last[: 7 if re.fullmatch(_DAY, start) else 4]} {start}")
    elif end := limit.take(_DATE):
        last = _iso(limit, end)
    try:
        day_range(first or "?", last or "?")
    except UserError:
        return []
    if first != last and limit.find(f"{GAP} (?:{{or}} )?(?:{{before}}|{{after}}) {GAP}"):
        return []  # "before 2010 or after 2020" is no range
    if first != last and not limit.find("{before}|{after}|{since_after}|{until_after}"):
        return _conditions(limit, "", first, last)
    is_within = limit.find(f"{{during}} {GAP}[^a-z]*$")
    sign = ">=" if limit.take("(?:{until}|{to}) {now}") else limit.take_sign(DATE_SIGNS)
    sign = sign or limit.take_sign({"at_least": ">=", "at_most": "<="})
    if limit.find(r"\d") or not (sign or is_within or limit.is_spent()):
        return []
    return _conditions(limit, sign, first, last)


def read_period(limit: Limit) -> list[str]:
    """Those counted from today: "the last 6 months", "this year", "older than a week"."""
    today = limit.today
    for name, day in ("today", today), ("yesterday", today - timedelta(1)):
        if not limit.find(r"(?:\d|{one}) {units}") and limit.take(f"{{{name}}}"):
            return _counted(limit, day, day)
    found = limit.lexicon.pattern("{units}").finditer(limit.text)
    units = [(match[0], find_unit(match[0])) for match in found][::-1]
    spelt, unit = next(
        ((s, u) for s, u in units if u.measure == "time" and u.size >= 60), ("", None)
    )
    if not unit or limit.measure:
        return _conditions(limit, ">=", today, today) if limit.find("{upcoming}") else []
    count = limit.take(f"{DIGITS}|{{numbers}}")
    # Neither "lasts under an hour" nor "last updated a year ago".
    is_last = limit.find("{last}(?!s? (?:{less}|{more}|{at_most}|{at_least})|.*{ago})")
    is_rolling = is_last and is_last[0].startswith("the")  # "the last year" is 12 months
    if not count and not is_rolling and unit.symbol not in ("fortnights", "decades"):
        first, last = _calendar(today, unit.symbol)
        if limit.take("{previous}(?!.*{ago})"):
            return _counted(limit, *_calendar(first - timedelta(1), unit.symbol))
        if limit.take(f"{{this}} {re.escape(spelt)}"):
            return _counted(limit, first, last)
    days = number(limit, count or "1") * unit.size / find_unit("days").size
    reach = timedelta(min(round(days), _LONGEST_REACH))
    if limit.find("{next}"):
        return _conditions(limit, "", today, today + reach)
    if is_last:
        return _conditions(limit, ">=", today - reach, today - reach)
    if not limit.find("{ago}|{older}") and not (count and "published" in limit.fields()):
        return []
    # Less than a year old is after a year ago.
    sign = limit.take_sign(DATE_SIGNS) or limit.take_sign(SIGNS).translate(_MIRRORED)
    return _conditions(limit, sign, today - reach, today - reach) if sign else []


def _counted(limit: Limit, first: date, last: date) -> list[str]:
    sign = limit.take_sign(DATE_SIGNS)
    is_clear = not limit.find("{months}") and (sign or limit.is_spent())
    return _conditions(limit, sign, first, last) if is_clear else []


def _calendar(day: date, unit: str) -> tuple[date, date]:
    """The first and last day of its year, month or week."""
    if unit in ("years", "months"):
        first, last = day_range(*[day.isoformat()[: 4 if unit == "years" else 7]] * 2)
        return date.fromisoformat(first), date.fromisoformat(last)
    monday = day - timedelta(day.weekday())
    return (monday, monday + timedelta(6)) if unit == "weeks" else (day, day)


def _iso(limit: Limit, text: str) -> str:
    """A year, a month or a day; empty if day and month cannot be told apart."""
    if numeric := re.search(_NUMERIC, text):
        try:
            return day_range(numeric[0], "")[0]
        except UserError:
            return ""
    numbers = re.findall(r"\d+", text)
    month = None if "年" in text else limit.lexicon.pattern("{months}").search(text)
    parts = limit.lexicon.keys("months", month[0]) if month else []
    parts += [digits.zfill(2) for digits in numbers if len(digits) < 3]
    return "-".join([max(numbers, key=len), *parts[:2]])


def _conditions(limit: Limit, sign: str, first: date | str, last: date | str) -> list[str]:
    """With no sign, from the first day to the last."""
    is_ahead = str(first) > str(limit.today) or limit.find("{next}|{upcoming}")
    is_start = (is_ahead or "event" in limit.kinds) and "published" not in limit.fields()
    field, sign = "start" if is_start else "published", limit.signed(sign or "=")
    if sign == "=":
        return [f"{field} >= {first}", f"{field} <= {last}"]
    if sign == "!=" and first != last:
        return []
    return [f"{field} {sign} {last if sign in ('>', '<=') else first}"]
