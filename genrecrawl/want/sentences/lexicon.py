"""A language's closed classes of words, from data/sentences, as regular expressions."""

import re
import tomllib
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files

from genrecrawl.page.kinds.names import kind_synonyms, known_kind
from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.plurals import singular
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.vectors import embed
from genrecrawl.want.topics.genres import bundled_genres
from genrecrawl.want.units import spellings

LISTED = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "pl", "ru", "zh", "ja")
WITHOUT_SPACES = ("zh", "ja")
NOUN_FIRST = ("fr", "es", "pt", "it", "pl", "ru")  # "recettes faciles", not "easy recipes"
# The classes that give a sentence its structure, and the letter with which each is tagged.
TAGS = {"about": "a", "with": "w", "for": "f", "link": "p", "relative": "r", "and": "&", "or": "|"}
TAGS |= {"example": "e", "but": "b", "not": "x", "not_after": "X", "aside": "z", "columns": "c"}
TAGS |= {"stated": "d", "selling": "$", "asking": "?", "pages": "g", "things": "t", "verbs": "u"}
TAGS |= {"meaning": "m", "vague": "v", "chat": "s"}  # a stopword is "s" too

_EDGE = "(?:(?<![a-zа-яё])|(?![a-zа-яё]))"  # anywhere but within a word
_SIGNS = {"less": "<", "at_most": "<=|≤", "more": ">", "at_least": ">=|≥", "exactly": "="}
_SIGNS |= {"at_least_after": r"\+", "to": "[-–~〜]", "roughly": "~", "glue": ":", "or": "/"}
_ALIKE = 0.65  # a cosine
_SIGNS |= {"out_of": "/"}
_SPELT_NUMBERS = (*range(1, 21), 25, 30, 40, 45, 50, 60, 90, 100, 1000)


class Lexicon:
    """It matches folded text. A language without a file gets the English one."""

    def __init__(self, language: str) -> None:
        self.language = language
        name = f"{language if language in LISTED else 'en'}.toml"
        resource = files("genrecrawl").joinpath("data", "sentences", name)
        listed = tomllib.loads(resource.read_text(encoding="utf-8"))
        if language == "en":
            for code, english in LANGUAGES.items():
                listed["languages"][code] = f"{english}, {listed['languages'].get(code, english)}"
        self.attributes: list[str] = listed.pop("attributes", "").split()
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


def is_content(word: str, language: str) -> bool:
    """Whether a folded word belongs to no closed class."""
    closed = "|".join(f"{{{name}}}" for name in TAGS if name not in ("things", "vague"))
    is_closed = lexicon(language).pattern(closed).fullmatch(word.strip(" -"))
    return bool(content_words(word, language)) and not is_closed


@lru_cache(maxsize=1024)
def is_attribute(phrase: str, language: str) -> bool:
    """Whether it names what a column could hold: "oven temperature", but not "rice"."""
    head = phrase.partition(" of ")[0].split()[0 if language in NOUN_FIRST else -1]
    if set(lexicon(language).keys("fields", fold(phrase))) - {"words", "yields", "posts"}:
        return True
    attributes = [*lexicon("en").attributes, *lexicon(language).attributes]
    return bool((embed(attributes) @ embed([head])[0]).max() >= _ALIKE)


@lru_cache(maxsize=4096)
def kind_of(phrase: str, language: str) -> str:
    """In English only by its English names, lest "posters" and "portraits" be kinds."""
    if not re.fullmatch(r"\w[\w &'-]*(?<=\w)", phrase):
        return ""
    kind = known_kind(phrase)
    if kind and (language != "en" or is_name_in("en", phrase, kind)):
        return kind
    named = (genre.name for genre in bundled_genres() if _key(genre.name) == _key(phrase))
    return next(named, "").replace("-", " ")


def is_name_in(language: str, phrase: str, kind: str) -> bool:
    return _key(phrase) in map(_key, [kind, *kind_synonyms(kind, language)])


@lru_cache(maxsize=4096)
def _key(phrase: str) -> str:
    singulars = (word if word == "news" else singular(word, "en") for word in words(phrase))
    return "".join(word for word in singulars if word != "page")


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
