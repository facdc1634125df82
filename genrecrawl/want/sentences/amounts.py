"""Limits on amounts and counts, such as "under $50" and "at most 5 ingredients"."""

import re
from dataclasses import replace

from genrecrawl.want.sentences.limit import GAP, Limit
from genrecrawl.want.sentences.numerals import DIGITS, number
from genrecrawl.want.units import Unit, find_unit

SIGNS = {"at_most": "<=", "at_least": ">=", "less": "<", "more": ">"}

_NUMBER = f"(?:{DIGITS}|{{numbers}}|{{one}}(?= {{units}}))"
_UNIT = "(?!{one} {units}){units}(?!')"  # "an" is a year only in French
_TO = f"(?:{{to}}|{{or}}) (?:{{money}} )?{_NUMBER}"
# The field that a unit speaks of when none is named.
_BY_MEASURE = {"money": "price", "time": "total_minutes", "text": "words", "stars": "rating"}
_BY_MEASURE |= {"energy": "calories", "mass": "weight"}
# What a bare amount means: "for $50", "rated 4". Those that are counted come first.
_USUAL_SIGN = dict.fromkeys(("ingredients", "instructions", "replies", "posts", "yields"), "=")
_USUAL_SIGN |= dict.fromkeys(("review_count", "rating", "salary"), ">=")
_USUAL_SIGN |= dict.fromkeys(("price", "total_minutes", "calories"), "<=") | {"words": "~"}
_ROUGHLY = 0.2  # either way
_POOR = 3  # stars: nobody means "or more" by "one-star"


def read_amount(limit: Limit) -> list[str]:
    is_no_amount = limit.find(r"\d (?:{glue} )?{months}|{months} \d|{numbers} {numbers}")
    values, unit = _quantity(limit)
    is_unclear = is_no_amount or not values or limit.find(DIGITS)  # which number is meant
    if is_unclear or not (column := limit.measure or _column(limit, unit, values[0])):
        return []
    if values[1:]:
        sign = "~" if limit.signed("=") == "=" else ""
    elif sign := limit.take_sign(SIGNS):
        sign = limit.signed(sign)
    elif limit.find("{not}|{not_after}") or not limit.is_spent():
        return []
    elif limit.find("{exactly}") or not values[0] or (column == "rating" and values[0] < _POOR):
        sign = "="
    else:
        sign = "~" if limit.find("{roughly}") else _USUAL_SIGN.get(column, "=")
    return _conditions(column, sign, values, unit) if sign else []


def read_state(limit: Limit) -> list[str]:
    """Such as "in stock", or that a page must state a field: "with a named author"."""
    if state := limit.take("{states}"):
        column, sign, value = limit.lexicon.keys("states", state)[0].split()
        return [f"{column} {limit.signed(sign)} {value}"]
    if not (fields := limit.fields()) or limit.find(r"\d|{numbers}|{less}|{more}|{at_most}|{this}"):
        return []
    if not limit.is_spent() or (fields[0] == "published" and not limit.find("dat")):
        return []
    if fields[0] == "replies":  # the first post is none
        return ["posts > 1" if limit.signed("=") == "=" else "posts = 1"]
    return [f"{fields[0].replace('salary', 'salary_min')} {limit.signed('=')} *"]


def _quantity(limit: Limit) -> tuple[list[float], Unit]:
    """The amount or the two ends of a range, and the unit."""
    is_score = limit.take(r"(?<=\d) {out_of} (?:5|10)\b")
    money = limit.take(r"{money}(?= \d)")
    first = limit.take(f"{_NUMBER}(?=(?: {{units}})? {_TO})") or limit.take(DIGITS)
    if not (first := first or limit.take(_NUMBER)):
        return [], Unit("")
    spelt = limit.take(f"(?:(?<={GAP})|(?<={GAP}\\+))(?! {{money}}\\d) {_UNIT}")
    values, unit = [number(limit, first)], find_unit(spelt or money)
    if unit.symbol == "h" and (minutes := limit.take(rf"(?<={GAP}) (?:{{and}} )?\d\d(?: min\w*)?")):
        values[0] += int(re.sub(r"\D", "", minutes)) / 60
    elif last := limit.take(f"(?<={GAP}) {_TO}"):
        values.append(number(limit, last))
        scale = 1000 if values[1] >= 1000 else 100  # "50-70k", "two or three hundred"
        if values[0] * scale < values[1] and not re.search(r"\d00", limit.typed):
            values[0] *= scale
        if spelt := limit.take(f"(?<={GAP}) {_UNIT}"):
            first_unit, unit = unit, find_unit(spelt)
            if first_unit.measure == unit.measure != "money":  # "30 minutes to 2 hours"
                values[0] *= first_unit.size / unit.size
    if not unit.symbol and not limit.find(f"{GAP}\\+? (?:{{fields}}|{{comments}}) {{at_least}}"):
        spelt = (
            "stars" if is_score else limit.take(r"(?=\w{3}){units}(?<!year)")
        )  # "2 or more hours"
        unit = unit if find_unit(spelt).symbol == "years" else find_unit(spelt)
    return values, unit


def _column(limit: Limit, unit: Unit, value: float) -> str:
    named, implied = limit.fields(), _BY_MEASURE.get(unit.measure, "")
    if implied == "price" and ("job" in limit.kinds or ("salary" in named and not limit.kinds)):
        return "salary"
    if implied == "total_minutes":
        is_cooking = not limit.kinds or limit.kinds & {"recipe", "how-to"}
        is_age = unit.size >= find_unit("years").size or limit.find("{ago}|{older}")
        return "" if is_age else implied if is_cooking else "duration"
    if unit.symbol:
        return implied
    if "yields" in named and {"rating", "review_count"} & {*named}:  # "rated by 200 people"
        return "review_count"
    usual = {"job": "salary", "product": "price", "recipe": "yields"}
    rest = replace(limit)
    rest.take_sign(SIGNS)
    if not rest.is_spent():  # something else may be counted: "at least 12 items"
        usual = {}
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
