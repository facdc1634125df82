"""What a page states, as a label and a value. Columns are read from these alone."""

import re
from typing import NamedTuple

from genrecrawl.fields.quantities import Quantity, find_quantities, measured, unit_named
from genrecrawl.text.segments import UNSPACED, segment

LONGEST_VALUE = 300  # characters

_WORD = re.compile(r"[^\W\d_]{2,30}")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_BRACKETS = re.compile(r"[(\[（]([^)\]）]*)[)\]）]?")
_IDENTIFIER = re.compile(r"0\d+|\d{8,}|\d+(?:\.\d+){2,}")
_CODE = re.compile(r"(?=.*\d)[\w./#-]{2,30}")
_MOST_WORDS_BEFORE = 2  # "about", "up to"


class Statement(NamedTuple):
    """Stored with its page as a JSON list."""

    label: str  # the words that name the value, in lower case
    context: str  # further words about it, the nearest first
    kind: str  # that of a `Quantity`, or "code" or "text"
    value: float | str | list[str]
    unit: str | None
    text: str  # the whole value as it is written, if it says more than the quantity
    passage: int | str  # a block's number, or the passage itself
    means: str
    trust: float  # how surely the label names the value, and the value is the page's own


def label_words(text: str) -> list[str]:
    """Also of names such as prepTime and screen_size."""
    if not text.isascii() and _UNSPACED.search(text):
        return [word.lower() for word in segment(text) if word.isalpha()]
    return _WORD.findall(_HUMP.sub(" ", text).casefold())


def labelled(
    label: str, text: str, language: str, day_first: bool | None
) -> tuple[str, str, float | str, str | None, str]:
    """A statement's label, kind, value, unit and text, from "Weight (g)" and "about 520"."""
    aside = _BRACKETS.search(label)
    words = " ".join(label_words(_BRACKETS.sub(" ", label) if aside else label))
    found = leading_quantity(text, language, day_first)
    if found is None:
        return words, "code" if _CODE.fullmatch(text) else "text", text, None, ""
    rest = text[found.end :].strip(" .+*")
    if (
        found.kind in ("number", "year")
        and aside
        and (
            unit := unit_named(aside[1].split(",")[-1].strip(), language)
            or unit_named(aside[1].split(",")[0], language)
        )
    ):
        found = measured(float(found.value), unit, found.start, found.end, text)
    is_code = found.kind == "number" and text[found.end - 1].isalpha()  # "4K"
    says_more = is_code or found.start > 1 or (rest and rest[0] not in "(/")
    return words, found.kind, found.value, found.unit, text if says_more else ""


def leading_quantity(text: str, language: str, day_first: bool | None) -> Quantity | None:
    found = next(find_quantities(text[:80], language, day_first), None)
    if found is None or len(text[: found.start].split()) > _MOST_WORDS_BEFORE:
        return None
    is_identifier = found.kind == "number" and _IDENTIFIER.match(text, found.start)
    if found.start and " " not in text and found.kind in ("number", "year"):
        is_identifier = _CODE.fullmatch(text)
    return None if is_identifier else found
