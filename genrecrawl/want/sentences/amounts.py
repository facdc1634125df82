"""Limits on amounts and counts, such as "under $50" and "at most 5 ingredients"."""

import re

from genrecrawl.fields.numbers import read_number
from genrecrawl.want.sentences.limit import GAP, Limit
from genrecrawl.want.units import Unit, find_unit

DIGITS = r"(?<![a-z\d.,])(?:\d{1,3}(?:[,.'\x20]\d{3})+(?!\d)|\d{1,12})(?:[.,]\d+)?(?:k\b|万)?"
SIGNS = {"at_most": "<=", "at_least": ">=", "less": "<", "more": ">"}

_NUMBER = f"(?:{DIGITS}|{{half}}(?= {{units}})|{{numbers}}|{{one}}(?= {{units}}))"
# The field that a unit speaks of when none is named.
_BY_MEASURE = {"money": "price", "time": "total_minutes", "text": "words", "stars": "rating"}
_BY_MEASURE |= {"energy": "calories", "mass": "weight"}
# What a bare amount means: "for $50", "rated 4". Those that are counted come first.
_USUAL_SIGN = dict.fromkeys(("ingredients", "instructions", "replies", "posts", "yields"), "=")
_USUAL_SIGN |= dict.fromkeys(("review_count", "rating", "salary"), ">=")
_USUAL_SIGN |= dict.fromkeys(("price", "total_minutes", "calories"), "<=") | {"words": "~"}
_ROUGHLY = 0.2  # either way


def read_amount(limit: Limit) -> list[str]:
    values, unit = _quantity(limit)
    is_unclear = not values or limit.find(DIGITS)  # which number is meant
    if is_unclear or not (column := limit.measure or _column(limit, unit, values[0])):
        return []
    if values[1:]:
        sign = "~" if limit.signed("=") == "=" else ""
    elif sign := limit.take_sign(SIGNS) or limit.take_sign({"exactly": "="}):
        sign = limit.signed(sign)
    else:
        sign = "~" if limit.find("{roughly}") else _USUAL_SIGN.get(column, "=")
    return _conditions(column, sign, values, unit) if sign else []


def read_state(limit: Limit) -> list[str]:
    """Such as "in stock", or that a page must state a field: "with a named author"."""
    if state := limit.take("{states}"):
        column, sign, value = limit.lexicon.keys("states", state)[0].split()
        return [f"{column} {limit.signed(sign)} {value}"]
    if not (fields := limit.fields()) or limit.find(r"\d|{numbers}|{less}|{more}"):
        return []
    if fields[0] == "published" and not limit.find("dat"):  # "published in spring"
        return []
    if fields[0] == "replies":  # the first post is none
        return ["posts > 1" if limit.signed("=") == "=" else "posts = 1"]
    return [f"{fields[0].replace('salary', 'salary_min')} {limit.signed('=')} *"]


def number(limit: Limit, text: str) -> float:
    if not re.search(r"\d", text):
        spelt = limit.lexicon.keys("numbers", text)
        return int(spelt[0]) if spelt else 0.5 if limit.lexicon.pattern("{half}").match(text) else 1
    value = read_number(text, "USD" if limit.language in ("en", "zh", "ja") else None) or 0
    return value * (1000 if text.endswith("k") else 1)


def _quantity(limit: Limit) -> tuple[list[float], Unit]:
    """The amount or the two ends of a range, and the unit."""
    is_score = limit.take(r"(?<=\d) {out_of} (?:5|10)\b")
    half, share = 0.5 * bool(limit.take("{and_a_half}")), 0.25 if limit.take("{quarter}") else 1
    money = limit.take(r"{money}(?= \d)")
    if not (first := limit.take(DIGITS) or limit.take(_NUMBER)):
        return [], Unit("")
    spelt = limit.take(f"(?:(?<={GAP})|(?<={GAP}\\+))(?! {{money}}\\d) {{units}}(?!')")
    values, unit = [number(limit, first) * share + half], find_unit(spelt or money)
    if unit.symbol == "h" and (minutes := limit.take(rf"(?<={GAP}) (?:{{and}} )?\d\d(?: min\w*)?")):
        values[0] += int(re.sub(r"\D", "", minutes)) / 60
    elif limit.find(f"(?<={GAP}) {{to}} (?:{{money}} )?{_NUMBER}"):
        values.append(number(limit, last := limit.take(_NUMBER)))
        if last.endswith("k") and values[0] * 100 < values[1]:  # "50-70k"
            values[0] *= 1000
        if spelt := limit.take(f"(?<={GAP}) {{units}}(?!')"):
            first_unit, unit = unit, find_unit(spelt)
            if first_unit.measure == unit.measure != "money":  # "30 minutes to 2 hours"
                values[0] *= first_unit.size / unit.size
    if not unit.symbol:  # "2 or more hours"
        unit = find_unit("stars" if is_score else limit.take(r"(?=\w{3}){units}(?<!year)"))
    return values, unit


def _column(limit: Limit, unit: Unit, value: float) -> str:
    named, implied = limit.fields(), _BY_MEASURE.get(unit.measure, "")
    if implied == "price" and ("job" in limit.kinds or ("salary" in named and not limit.kinds)):
        return "salary"
    if implied == "total_minutes":
        is_cooking = not limit.kinds or limit.kinds & {"recipe", "how-to"}
        return implied if is_cooking else "duration" if unit.symbol != "years" else ""
    if unit.symbol:
        return implied
    usual = {"job": "salary", "product": "price", "recipe": "yields" * (not limit.find(r"\w{4}"))}
    fitting = [field for field in _USUAL_SIGN if field in named]
    fitting += ["rating"] * (value < 5 and value != int(value))
    return next(iter(fitting + [usual[kind] for kind in usual if kind in limit.kinds]), "")


def _conditions(column: str, sign: str, values: list[float], unit: Unit) -> list[str]:
    symbol = "kr" if "|" in unit.symbol else unit.symbol
    if column in ("total_minutes", "words", "rating"):
        values, symbol = [round(value * unit.size, 2) for value in values], ""
    if column == "replies":  # the first post is none
        column, values = "posts", [value + 1 for value in values]
    limits = [(sign, values[0])]
    if sign == "~":
        margin = 0 if values[1:] else _ROUGHLY
        limits = [(">=", min(values) * (1 - margin)), ("<=", max(values) * (1 + margin))]
    # A range of pay meets a limit if any part of it does.
    ends = {s: "salary_max" if ">" in s else "salary_min" for s, _ in limits if column == "salary"}
    return [f"{ends.get(s, column)} {s} {value:.12g} {symbol}" for s, value in limits]
