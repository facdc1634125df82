"""A language's closed classes of words, from data/sentences, as regular expressions."""

import re
import tomllib
from collections.abc import Callable
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import product

from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.tokens import fold
from genrecrawl.want.units import spellings

SCALES = (100, 1000, 10_000, 1_000_000)
LISTED = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "pl", "ru", "zh", "ja")
_EDGE = "(?:(?<![a-zа-яё])|(?![a-zа-яё]))"  # anywhere but within a word
_SIGNS = {"less": "<", "at_most": "<=|≤", "more": ">", "at_least": ">=|≥", "exactly": "="}
_SIGNS |= {"at_least_after": r"\+", "to": "[-–~〜]", "roughly": "~", "out_of": "/"}


class Lexicon:
    """It matches folded text. A language without a file gets the English one."""

    def __init__(self, language: str) -> None:
        name = f"{language if language in LISTED else 'en'}.toml"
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
        self._tables["numerals"] = _numerals(language, listed.pop("numbers", {}))
        self._tables["months"] = _months(language)
        self._classes = {key: _either(phrases) for key, phrases in listed.items()}
        self._classes |= {name: "|".join(table.values()) for name, table in self._tables.items()}
        numerals = sorted(self._classes["numerals"].split("|"), key=len, reverse=True)
        self._numeral = f"(?:{'|'.join(numerals)})"
        self._classes["spelt"] = f"{self._numeral}{{1,9}}"  # many languages join them into one word
        self._classes["numbers"] = _either(", ".join(_spelt(language, n) for n in range(101)))
        if "discard" in listed:
            self._classes["not"] += f"|{self._classes['discard']}"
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
        if name[1] == "numerals":  # also within a word
            return self._numeral
        either = "|".join(filter(None, [self._classes.get(name[1]), _SIGNS.get(name[1])]))
        return f"(?:{_EDGE}(?:{either}){_EDGE})" if either else "(?!)"


lexicon = cache(Lexicon)


def _either(phrases: str) -> str:
    """The longer first, since the first alternative that matches is taken."""
    listed = re.split(r",\s+", fold(phrases).strip())
    listed.sort(key=lambda phrase: (-phrase.count(" "), -len(phrase)))
    return "|".join(listed).replace(" ", "[ -]")


def _numerals(language: str, listed: dict[str, str]) -> dict[str, str]:
    """The words that all numbers are made of: ICU's spell-out, and those that it lacks."""
    values = {word: int(n) for n, words in listed.items() for word in fold(words).split(", ")}
    for n in (*range(100), *range(100, 1000, 100)):
        values.setdefault(_spelt(language, n), n)
    # Both words of "two thousand" may inflect: "veintiún mil", "две тысячи".
    for scale, n in product(SCALES, (1, 2, 5, *range(21, 100, 10), 80)):
        word = _formatter("spellout", language)(n * scale)
        *times, last = [*word] if language in ("zh", "ja") else re.split("(?<= )|\xad", word)
        if n < 10 and (times or n == 1):
            values.setdefault(fold(last), scale)
        if times and scale in (1000, 1_000_000) and language not in ("zh", "ja"):
            values.setdefault(fold("".join(times)).strip(), n)
    return {
        str(n): "|".join(re.sub("[ -]", "[ -]", word) for word in values if values[word] == n)
        for n in set(values.values())
    }


def _spelt(language: str, number: int) -> str:
    return fold(_formatter("spellout", language)(number).replace("\xad", ""))


def _months(language: str) -> dict[str, str]:
    forms = ("MMMM", "LLLL", "MMM") if language == "en" else ("MMMM", "LLLL")
    return {
        f"{month:02}": "|".join(
            re.escape(fold(_formatter(f"date,{form}", language)(datetime(2000, month, 15))))
            for form in forms
        )
        for month in range(1, 13)
    }


@cache
def _formatter(style: str, language: str) -> Callable[[int | datetime], str]:
    from icu4py.messageformat import MessageFormat

    message = MessageFormat(f"{{value,{style}}}", language)
    return lambda value: message.format({"value": value})
