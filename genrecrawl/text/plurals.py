"""Singular and plural of folded nouns and adjectives, by rule.

The aim is that both forms of a word meet in one, not that every other word is left intact.
Languages other than English and Portuguese are left as they are.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from genrecrawl.text.wordlists import bundled_lines

# (ending, replacement): the first that fits is applied.
_TO_SINGULAR = {
    "en": [
        ("(ss|us|sis)$", r"\1"),
        ("(?<=.[^aeiou])ies$", "y"),
        ("(ss|sh|ch|x|zz)es$", r"\1"),
        ("(?<=...)s$", ""),
    ],
    "pt": [
        ("(ss|us)$(?<![ae]us)", r"\1"),
        ("(?<=.)(oes|aes)$", "ao"),
        ("(?<=..)([aeo])is$", r"\1l"),
        ("(?<=..)ns$", "m"),
        ("(?<=.[aeiou])([rz])es$", r"\1"),
        ("(?<=...)s$", ""),
    ],
}
_TO_PLURAL = {
    "en": [("sis$", "ses"), ("(?<=[^aeiou])y$", "ies"), ("(s|sh|ch|x|z)$", r"\1es"), ("$", "s")],
    "pt": [
        ("ao$", "oes"),
        ("([aeou])l$", r"\1is"),
        ("il$", "is"),
        ("m$", "ns"),
        ("([rz])$", r"\1es"),
        ("([sx])$", r"\1"),
        ("$", "s"),
    ],
}


class _Irregular(NamedTuple):
    plurals: dict[str, str]
    singulars: dict[str, str]


@lru_cache(maxsize=1 << 16)
def singular(word: str, language: str) -> str:
    irregular = _irregular(language)
    if word in irregular.plurals:
        return word
    rules = _TO_SINGULAR.get(language, []) if word.endswith("s") else []
    return irregular.singulars.get(word) or _inflect(word, rules)


def plural(word: str, language: str) -> str:
    """The plural; a word that is one already stays."""
    if singular(word, language) != word:
        return word
    return _irregular(language).plurals.get(word) or _inflect(word, _TO_PLURAL.get(language, []))


def _inflect(word: str, rules: list[tuple[str, str]]) -> str:
    if len(word) > 2 and word.isalpha():
        for ending, replacement in rules:
            if re.search(ending, word):
                return re.sub(ending, replacement, word, count=1)
    return word


@cache
def _irregular(language: str) -> _Irregular:
    entries = " ".join(bundled_lines(language, "plurals")).split()
    plurals = {entry.split("/")[0]: entry.split("/")[-1] for entry in entries}
    return _Irregular(plurals, {many: one for one, many in plurals.items()})
