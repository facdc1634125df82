"""Limits on the day of publication, or on the day when an event starts."""

import re
from datetime import date, timedelta

from genrecrawl.errors import UserError
from genrecrawl.want.dates import day_range
from genrecrawl.want.sentences.amounts import DIGITS, read_amount, take_sign
from genrecrawl.want.sentences.draft import Draft, Span
from genrecrawl.want.units import find_unit

_SIGNS = {"since": ">=", "until": "<=", "after": ">", "before": "<"}
_YEAR = r"(?<![\d$€£.,])(?:19|20)\d\d(?![\da-z]|[.,]\d)"
_DAY = r"(?<!\d)\d\d?(?:st|nd|rd|th|er|\.)?(?!\d)"
_NUMERIC = r"\d\d?[./]\d\d?[./]\d{4}"
_DATE = (
    rf"(?:{_NUMERIC}|{_YEAR}(?:-\d\d?(?!\d)){{1,2}}|{_YEAR}年(?:\d\d?月(?:\d\d?日)?)?"
    rf"|(?:{_DAY} (?:{{glue}} )?)?{{months}}\.?(?: {_DAY})?,? (?:{{glue}} )?{_YEAR}"
    rf"|{_YEAR}(?: (?:года?|году|roku)\b)?)"
)
_FIRST_WEB_YEAR = "1995"  # an earlier one is what the pages are about
_LONGEST_REACH = 36_500  # days


def take_dates(draft: Draft) -> None:
    """Such as "after 2023" and "between March and May 2024"."""
    for span in draft.spans(_DATE):
        if span.copy().after("{units}|[+]") or span.copy().before("{money}"):
            continue
        first = last = _iso(draft, span.text)
        if end := span.after(f"(?:{{to}}|{{until}}) {_DATE}"):
            last = _iso(draft, end)
        elif month := span.before("{months} {to}"):
            first = _iso(draft, f"{month} {last[:4]}")
        sign = _sign(span) if first == last else ""
        lead = sign or span.before("{between}|{during}") or span.copy().before("[,(]")
        is_meant = lead or span.kind("after") or "年" in span.text
        if (is_meant and not "" < first < _FIRST_WEB_YEAR) or _is_of_publication(span.copy()):
            try:
                day_range(first or "?", last or "?")
            except UserError:
                span.leave()
            else:
                _cut(span, sign, first, last)
    leads = "{during}|{since}|{after}|{before}"
    for span in draft.spans(rf"(?:{leads}) [\w\x20]{{0,24}}?(?:{_YEAR}|{{months}})"):
        if span.field("before", {"published"}):  # "published in early 2024"
            span.leave()


def take_periods(draft: Draft) -> None:
    """Those counted from today: "the last 6 months", "this year", "older than a week"."""
    today = draft.today
    for span in draft.spans("{upcoming}") if "event" in draft.mentioned else ():
        _cut(span, ">=", today, today)
    for name, day in ("today", today), ("yesterday", today - timedelta(1)):
        for span in draft.spans(f"{{{name}}}(?:'s)?"):
            sign = _sign(span)
            if sign or span.kind("after") or span.copy().before("{during}|{fields}"):
                _cut(span, sign, day, day)
    for span in draft.spans("{units}"):
        unit = find_unit(span.text)
        if unit.measure == "time" and unit.size >= find_unit("h").size:
            _take_period(span, unit.symbol, unit.size / find_unit("days").size)


def _take_period(span: Span, unit: str, days: float) -> None:
    today = span.draft.today
    if not span.copy().before("{last}").startswith("the"):  # "the last year" has twelve months
        is_past = span.before("{previous}") or span.after("{previous}")
        if is_past or span.before("{this}"):
            first, last = _calendar(today, unit)
            period = _calendar(first - timedelta(1), unit) if is_past else (first, last)
            _cut(span, _sign(span), *period)
            return
    is_last, is_next = span.before("{last}"), span.before("{next}")
    count = read_amount(span.draft, span.before(f"{DIGITS}|{{numbers}}|{{one}}") or "1")
    reach = timedelta(min(round(count * days), _LONGEST_REACH))
    if is_next or span.before("{next}"):
        _cut(span, "", today, today + reach)
    elif is_last or span.before("{last}"):
        _cut(span, ">=", today - reach, today - reach)
    else:
        is_age, sign = span.after("{ago}"), _sign(span)
        if is_age and not sign:  # less than a year old is after a year ago
            sign = take_sign(span).translate(str.maketrans("<>", "><"))
        is_older = span.draft.lexicon.pattern("{older}").match(span.text)
        if sign and (is_age or is_older) and not span.is_in_subject():
            _cut(span, sign, today - reach, today - reach)


def _calendar(day: date, unit: str) -> tuple[date, date]:
    """The first and last day of its year, month or week."""
    if unit in ("years", "months"):
        first, last = day_range(*[day.isoformat()[: 4 if unit == "years" else 7]] * 2)
        return date.fromisoformat(first), date.fromisoformat(last)
    monday = day - timedelta(day.weekday())
    return (monday, monday + timedelta(6)) if unit == "weeks" else (day, day)


def _iso(draft: Draft, text: str) -> str:
    """A year, a month or a day; empty if day and month cannot be told apart."""
    if numeric := re.search(_NUMERIC, text):
        try:
            return day_range(numeric[0], "")[0]
        except UserError:
            return ""
    numbers = re.findall(r"\d+", text)
    month = None if "年" in text else draft.lexicon.pattern("{months}").search(text)
    parts = draft.lexicon.keys("months", month[0]) if month else []
    parts += [number.zfill(2) for number in numbers if len(number) < 3]
    return "-".join([max(numbers, key=len), *parts[:2]])


def _sign(span: Span) -> str:
    for name, sign in _SIGNS.items():
        if span.after(f"{{{name}_after}}(?! {_DATE})"):
            span.before("{since}")
            return sign
    leads = (sign for name, sign in _SIGNS.items() if span.before(f"{{{name}}}(?: {{glue}})?"))
    return next(leads, "")


def _is_of_publication(span: Span) -> bool:
    span.before("{during}(?: {glue})?")
    return bool(span.field("before", {"published"}) or span.field("after", {"published"}))


def _cut(span: Span, sign: str, first: date | str, last: date | str) -> None:
    """With no sign, from the first day to the last."""
    field = (
        "published" if _is_of_publication(span) or "event" not in span.draft.mentioned else "start"
    )
    sign = span.negated(sign or "=")
    if sign == "!=" and first != last:
        span.leave()
    elif sign == "=":
        span.cut(f"{field} >= {first}", f"{field} <= {last}")
    else:
        span.cut(f"{field} {sign} {last if sign in ('>', '<=') else first}")
