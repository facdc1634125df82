"""Limits on amounts and counts, such as "under $50" and "at most 5 ingredients"."""

import re

from genrecrawl.fields.numbers import read_number
from genrecrawl.want.sentences.draft import GAP, WORD, Draft, Span
from genrecrawl.want.sentences.lexicon import WITHOUT_SPACES, is_attribute, is_content
from genrecrawl.want.units import Unit, find_unit

DIGITS = r"(?<![a-z\d.,])(?:\d{1,3}(?:[,.'\x20]\d{3})+(?!\d)|\d{1,12})(?:[.,]\d+)?(?:k\b|万)?"

_NUMBER = f"(?:{DIGITS}|{{half}}(?= {{units}})|{{numbers}}|{{one}}(?= {{units}}))"
_SIGNS = {"at_most": "<=", "at_least": ">=", "less": "<", "more": ">", "exactly": "="}
# The field that a unit speaks of when none is named.
_BY_MEASURE = {"money": "price", "time": "total_minutes", "text": "words", "stars": "rating"}
_BY_MEASURE |= {"energy": "calories", "mass": "weight"}
_COUNTED = {"review_count", "yields", "ingredients", "instructions", "posts", "replies"}
# What a bare amount means: "for $50", "rated 4".
_USUAL_SIGN = dict.fromkeys(("price", "total_minutes", "calories"), "<=")
_USUAL_SIGN |= {"salary": ">=", "rating": ">=", "yields": "=", "ingredients": "=", "words": "~"}
_ROUGHLY = 0.2  # either way


def take_states(draft: Draft) -> None:
    """Such as "in stock"."""
    for span in draft.spans("{states}") if draft.mentioned <= {"product", "collection"} else ():
        column, sign, value = draft.lexicon.keys("states", span.text)[0].split()
        span.cut(f"{column} {span.negated(sign)} {value}")


def take_amounts(draft: Draft) -> None:
    for span in draft.spans(f"(?:{{money}} )?{_NUMBER}"):
        values, unit, sign = _quantity(span)
        column, is_named = _column(span, unit)
        sign = sign or take_sign(span)  # "5 ingredients or fewer"
        # "A 10 minute workout" is a subject.
        is_plain = unit.measure and (unit.measure != "time" or "recipe" in draft.mentioned)
        if not sign and (is_named or is_plain):
            sign = _USUAL_SIGN.get(column, "")
        if column and sign:
            span.after("{rate}")
            span.cut(*_conditions(column, sign, values, unit))
        elif sign.strip("=~") and not span.is_in_subject():
            span.leave()


def read_amount(draft: Draft, text: str) -> float:
    text = text.strip(" -")
    if not re.search(r"\d", text):
        spelt = draft.lexicon.keys("numbers", text)
        return int(spelt[0]) if spelt else 0.5 if draft.lexicon.pattern("{half}").match(text) else 1
    number = read_number(text, "USD" if draft.language in ("en", *WITHOUT_SPACES) else None) or 0
    return number * {"k": 1000, "万": 10_000}.get(text[-1], 1)


def take_sign(span: Span) -> str:
    for name, sign in _SIGNS.items():
        if span.after(f"{{{name}_after}}(?! (?:{{money}} )?\\d)"):
            return sign
    for name, sign in _SIGNS.items():
        if span.before(f"{{{name}}}"):
            return span.negated(sign)
    return ""


def _quantity(span: Span) -> tuple[list[float], Unit, str]:
    """The amount or the two ends of a range, the unit, and the sign: "~" if rough or a range."""
    draft = span.draft
    money = draft.lexicon.pattern("{money}").match(span.text)
    amounts = [span.text[money.end() if money else 0 :]]
    spelt = money[0] if money else ""
    spelt = span.after(r"{money}(?! \d)" if money else "{units}(?!')") or spelt  # "$50 CAD"
    spelt = "stars" if span.after(r"{out_of} (?:5|10)\b(?: {units})?") else spelt
    has_half = span.after("{and_a_half}")
    if span.copy().after(f"{{to}} (?:{{money}} )?{_NUMBER}") and (
        span.before("{between}") or not span.copy().after("{and}")
    ):
        span.after("{to} (?:{money} )?")
        amounts.append(span.after(_NUMBER))
        spelt = span.after("{units}") or spelt
    values = [read_amount(draft, amount) + 0.5 * bool(has_half) for amount in amounts]
    if amounts[-1].endswith("k") and values[0] * 100 < values[-1]:  # "50-70k"
        values[0] *= 1000
    sign = "~" if values[1:] else take_sign(span)
    unit = find_unit((spelt or span.after("{units}(?!')")).strip(" -"))  # "4+ stars"
    if unit.symbol == "h" and (minutes := span.after(r"(?:{and} )?\d\d?(?!\d) (?:min\w*)?")):
        values[-1] += int(re.sub(r"\D", "", minutes)) / 60
    if span.before("{roughly}" if unit.measure == "money" else "{roughly}(?<!about)"):
        sign = sign or take_sign(span) or "~"
    return values, unit, sign


def _column(span: Span, unit: Unit) -> tuple[str, bool]:
    """What an amount measures, and whether the sentence says so."""
    kinds, implied = span.draft.mentioned, _BY_MEASURE.get(unit.measure, "")
    if unit.measure == "time" and unit.size > find_unit("h").size:
        implied = ""
    counted = "" if unit.symbol else span.field("after", _COUNTED)
    if not counted and (own := _name_before(span, unit) or _name_after(span, unit)):
        return own, True
    fitting = {"price", "salary"} if implied == "price" else {implied}
    fitting = fitting if unit.symbol else {*_COUNTED, *_USUAL_SIGN}
    named = span.field("before", {counted} if counted else fitting) or counted
    named = (
        span.field("after", {named} if named else fitting if unit.symbol else {"rating"}) or named
    )
    if not named and not unit.symbol and not span.is_in_subject():
        return "salary" if "job" in kinds else "price" if "product" in kinds else "", False
    if implied == "price" and "job" in kinds:
        return "salary", True
    if implied == "total_minutes" and kinds and not kinds & {"recipe", "how-to"}:
        return "duration", False
    is_timed = implied == "total_minutes" and span.copy().before("{during}")
    return named or implied, bool(named or is_timed)


def _name_before(span: Span, unit: Unit) -> str:
    """A column that is not built in, as in "with a prep time under 10 minutes"."""
    reach = span.copy()
    glue = reach.before("{glue}(?: {glue})?")
    name = Span(span.draft, reach.start, reach.start)
    for _ in range(3):
        if is_content(name.copy().before(WORD), span.draft.language):
            name.before(WORD)
    if not name.typed or span.draft.lexicon.keys("fields", name.text) or span.kind("before"):
        return ""
    reach.cover(name)
    opening = f"(?:{{with}}|{{relative}}|{{and}}|[,{GAP}])(?: (?:{{glue}}|{{stated}}))*"
    if not (reach.before(opening) and reach.start):
        return ""
    # In "with chicken under 30 minutes" the unit tells what is measured.
    is_implied = unit.measure in _BY_MEASURE and not glue.startswith("of")
    if is_implied and not is_attribute(name.typed, span.draft.language):
        return ""
    span.cover(reach)
    return name.typed


def _name_after(span: Span, unit: Unit) -> str:
    """Likewise, as in "at least 20 g of protein"."""
    reach = span.copy()
    has_of = reach.after("{glue}(?<=of|de|di)")
    is_implied = unit.measure in ("money", "text", "stars", "energy")
    if is_implied or (unit.measure == "time" and not has_of) or span.is_in_subject():
        return ""
    name = Span(span.draft, reach.end, reach.end)
    for _ in range(2):
        if is_content(name.copy().after(WORD), span.draft.language) and not name.kind("after"):
            name.after(WORD)
    if not name.typed or span.draft.lexicon.keys("fields", name.text):
        return ""
    span.cover(name)
    return name.typed.lstrip("-")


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
