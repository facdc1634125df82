"""Spelt numbers and fractions, put into digits before a grammar reads them."""

import re
from itertools import pairwise

from genrecrawl.fields.numbers import read_number
from genrecrawl.want.sentences.lexicon import SCALES
from genrecrawl.want.sentences.limit import Limit

DIGITS = r"(?<![a-z\d.,])(?:\d{1,3}(?:[,.'\x20]\d{3})+(?!\d)|\d{1,12})(?:[.,]\d+)?(?:k\b|万)?"

_NO_HOST = r"(?<!\w\.)(?![\w-]*\.[a-z])"
_RUN = _NO_HOST + rf"(?:{DIGITS} |{{one}} )?{{spelt}}(?: (?:{{and}} )?{{spelt}})*"
_AND_A_HALF = r"(?:(?P<times>\d+)|{one}|{numbers})(?P<unit> {units})? {and_a_half}"
_FRACTION = r"(?:(?P<times>\d+) |{one} )?(?:(?P<half>{half})|{quarter}) "
_FRACTION += "(?:(?P<of>1000+)|(?={units}))"


def in_digits(limit: Limit) -> str:
    """A lone "one" stays, since it may be an article or a pronoun."""

    def run(found: re.Match[str]) -> str:
        whole, before, after = _value(limit, found[0]), found.string[: found.start()], found.end()
        is_range = pattern("{between} $").search(before)
        if not whole or (is_range and not pattern("{to}").search(found.string, after)):
            for joint in pattern("{and}").finditer(found[0]):  # "five hundred and two thousand"
                ends = [
                    _value(limit, end)
                    for end in (found[0][: joint.start()], found[0][joint.end() :])
                ]
                if all(ends):
                    return f" {joint[0]} ".join(ends)
        return whole if whole not in ("", "1") else found[0]

    def fraction(found: re.Match[str]) -> str:
        share = 0.5 if found["half"] else 0.25
        return f"{float(found['times'] or 1) * share * float(found['of'] or 1):.12g} "

    pattern = limit.lexicon.pattern
    text = pattern(_RUN).sub(run, limit.text)
    text = pattern(_AND_A_HALF).sub(
        lambda found: f"{found['times'] or 1}.5{found['unit'] or ''}", text
    )
    return pattern(_FRACTION).sub(fraction, text)


def number(limit: Limit, text: str) -> float:
    """What has no digits is a word for one."""
    value = read_number(text, "USD" if limit.language in ("en", "zh", "ja") else None)
    return 1 if value is None else value * (1000 if text.endswith("k") else 1)


def _value(limit: Limit, text: str) -> str:
    """Empty unless the words make one number, which "five and ten" do not."""
    pattern, keys = limit.lexicon.pattern, limit.lexicon.keys
    terms: list[float] = []
    for piece in pattern(f"({DIGITS})|{{numerals}}").finditer(text):
        value = number(limit, piece[0]) if piece[1] else int(keys("numerals", piece[0])[0])
        is_scale = not piece[1] and (value in SCALES or pattern("{dozen}").match(piece[0]))
        times = [term for term in terms if is_scale and term < value]
        terms = [*terms[: len(terms) - len(times)], value * (sum(times) or 1)]
        if not _descends(times):
            return ""
    return f"{sum(terms):.12g}" if _descends(terms) else ""


def _descends(terms: list[float]) -> bool:
    """Each fits into the noughts of the one before."""
    return all(high % 10 ** len(f"{low:.0f}") == 0 for high, low in pairwise(terms))
