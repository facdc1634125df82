"""Numbers, in digits or spelt out, brought to one form."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress, count

from genrecrawl.text.wordlists import bundled_lines

_POINT_DECIMAL = re.compile(r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.([0-9]+))?")
_COMMA_DECIMAL = re.compile(r"([0-9]{1,3}(?:\.[0-9]{3})+|[0-9]+)(?:,([0-9]+))?")
_AND = {"en": "and", "pt": "e"}
_ARTICLES = ("um", "uma")  # numbers only as part of a longer one
_HUNDRED, _THOUSAND = 100, 1000


def plain_number(text: str, language: str) -> str | None:
    """Both the English 1,500.50 and the Portuguese 1.500,50 give "1500.5"."""
    found = (_POINT_DECIMAL if language == "en" else _COMMA_DECIMAL).fullmatch(text)
    if not found:
        return None
    whole, fraction = re.sub("[.,]", "", found[1]), (found[2] or "").rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole


def spelt_numbers(keys: Sequence[str], language: str) -> list[tuple[int, int, str]]:
    """Each number spelt out in these folded words, as (start, end, digits)."""
    values = _values(language)
    found: list[tuple[int, int, str]] = []
    end = 0
    for start in compress(count(), map(values.__contains__, keys)):
        if start >= end:
            end, value = _read_number(keys, start, language)
            if end > start + 1 or keys[start] not in _ARTICLES:
                found.append((start, end, str(value)))
    return found


def _read_number(keys: Sequence[str], start: int, language: str) -> tuple[int, int]:
    """Take words while they can belong to one number: "twenty one", but not "one twenty"."""
    values = _values(language)
    total = group = 0
    room = last_scale = float("inf")  # the next part, and the next scale, must be smaller
    end = start
    while end < len(keys):
        joined = keys[end] == _AND[language] and (language != "en" or room >= _HUNDRED)
        at = end + joined
        value = values.get(keys[at]) if at < len(keys) else None
        if value is None or (value == 0 and end > start):
            break
        if value >= _THOUSAND:
            if joined or value >= last_scale or (end > start and not group):
                break
            total, group = total + (group or 1) * value, 0
            room = last_scale = value
        elif keys[at] == "hundred" and 0 < group < _HUNDRED and not joined:
            group, room = group * _HUNDRED, _HUNDRED
        elif value < room:
            group += value
            room = _HUNDRED if value >= _HUNDRED else 10 if value >= 20 else 0
        else:
            break
        end = at + 1
    return end, total + group


@cache
def _values(language: str) -> dict[str, int]:
    entries = " ".join(bundled_lines(language, "numbers")).split()
    return {word: int(value) for word, value in (entry.split("=") for entry in entries)}
