"""A language's closed classes of words, from data/sentences, as regular expressions."""

import re
import tomllib
from datetime import datetime
from functools import cache
from importlib.resources import files

from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.tokens import fold
from genrecrawl.want.units import spellings

_LISTED = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "pl", "ru", "zh", "ja")
_EDGE = "(?:(?<![a-zа-яё])|(?![a-zа-яё]))"  # anywhere but within a word
_SIGNS = {"less": "<", "at_most": "<=|≤", "more": ">", "at_least": ">=|≥", "exactly": "="}
_SIGNS |= {"at_least_after": r"\+", "to": "[-–~〜]", "roughly": "~", "out_of": "/"}
_SPELT_NUMBERS = (*range(1, 21), 25, 30, 40, 45, 50, 60, 90, 100, 1000)


class Lexicon:
    """It matches folded text. A language without a file gets the English one."""

    def __init__(self, language: str) -> None:
        name = f"{language if language in _LISTED else 'en'}.toml"
        resource = files("genrecrawl").joinpath("data", "sentences", name)
        listed = tomllib.loads(resource.read_text(encoding="utf-8"))
        if language == "en":
            for code, english in LANGUAGES.items():
                listed["languages"][code] = f"{english}, {listed['languages'].get(code, english)}"
        self._tables = {
            table: {key: _either(phrases) for key, phrases in listed.pop(table).items()}
            for table in ("fields", "states", "languages")
        }
        self._tables["units"] = {unit.symbol: spelt for unit, spelt in spellings().items()}
        self._tables["money"] = {u.symbol: s for u, s in spellings().items() if u.size == 0}
        self._tables["numbers"], self._tables["months"] = _numbers(language), _months(language)
        self._classes = {key: _either(phrases) for key, phrases in listed.items()}
        self._classes |= {name: "|".join(table.values()) for name, table in self._tables.items()}
        self._compiled: dict[str, re.Pattern[str]] = {}

    def pattern(self, template: str) -> re.Pattern[str]:
        """In a template, {name} is any phrase of that class or table, and a space is optional."""
        if template not in self._compiled:
            spaced = template.replace(" ", "[ -]?")
            self._compiled[template] = re.compile(re.sub(r"\{([a-z_]+)}", self._class, spaced))
        return self._compiled[template]

    def keys(self, table: str, text: str) -> list[str]:
        """Those entries of the table that are this text."""
        text = text.strip(" -")
        return [key for key, spelt in self._tables[table].items() if re.fullmatch(spelt, text)]

    def _class(self, name: re.Match[str]) -> str:
        either = "|".join(filter(None, [self._classes.get(name[1]), _SIGNS.get(name[1])]))
        return f"(?:{_EDGE}(?:{either}){_EDGE})" if either else "(?!)"


lexicon = cache(Lexicon)


def _either(phrases: str) -> str:
    """The longer first, since the first alternative that matches is taken."""
    listed = re.split(r",\s+", fold(phrases).strip())
    return "|".join(sorted(listed, key=lambda phrase: (-phrase.count(" "), -len(phrase))))


def _numbers(language: str) -> dict[str, str]:
    spelt = {str(n): _formatted("{value,spellout}", language, n) for n in reversed(_SPELT_NUMBERS)}
    return {number: word.replace(r"\-", "[ -]") for number, word in spelt.items()}


def _months(language: str) -> dict[str, str]:
    forms = ("MMMM", "LLLL", "MMM") if language == "en" else ("MMMM", "LLLL")
    return {
        f"{month:02}": "|".join(
            _formatted(f"{{value,date,{form}}}", language, datetime(2000, month, 15))
            for form in forms
        )
        for month in range(1, 13)
    }


def _formatted(message: str, language: str, value: int | datetime) -> str:
    from icu4py.messageformat import MessageFormat

    return re.escape(fold(MessageFormat(message, language).format({"value": value})))
