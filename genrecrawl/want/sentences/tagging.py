"""A sentence cut into tokens, each tagged with its part in a request."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import NamedTuple

from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.language import LANGUAGES, detect_language
from genrecrawl.text.segments import HAN, HIRAGANA, KATAKANA, UNSPACED, segment
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import FoldedText, fold

# The other tags are the keys of the files in data/sentences.
WORD, STOPWORD, COMMA, END = "word", "stopword", "comma", "end"
NAMING_A_KIND = ("kinds", "genres", "narrower")
WITHOUT_SPACES = ("zh", "ja")

_LISTED = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "pl", "ru", "zh", "ja")
_WORD = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*"
_TOKEN = re.compile(rf"{_WORD}(?:[-.]{_WORD})*(?:\+\+|#)?|[,:/&(、]|[.;!?)。]")
_ELISION = re.compile(r"['’]")
_SHORTEST_FIRST_PART = 4  # of a compound


class Token(NamedTuple):
    tag: str
    text: str
    value: str = ""  # the kind, genre or language that it names or belongs to


class _Entry(NamedTuple):
    tag: str
    value: str
    pattern: re.Pattern[str]


def sentence_language(sentence: str) -> str:
    """Detectors go wrong on so few words, so the language whose list explains most of them wins."""
    if re.search(f"[{HIRAGANA}{KATAKANA}]", sentence):
        return "ja"
    detected = detect_language(sentence)
    if re.search(f"[{HAN}]", sentence):
        return max(WITHOUT_SPACES, key=lambda language: _fit(sentence, language))
    spaced = [language for language in _LISTED if language not in WITHOUT_SPACES]
    fits = {code: _fit(sentence, code) + 0.5 * (code == detected) for code in spaced}
    best = max(fits, key=fits.__getitem__)
    if detected and detected not in _LISTED:
        words = len(re.findall(_WORD, sentence))
        if fits[best] < 2 and words > len(content_words(sentence, detected)):
            return detected
    return best if fits[best] >= 1 else "en"


def tag(sentence: str, language: str) -> list[Token]:
    """The longest listed phrase wins at each place, and of equals the first in the file."""
    text = FoldedText(sentence)
    spans = list(_spans(text.folded, language))
    ends, done = {end for _, end in spans}, 0
    tokens: list[Token] = []
    for start, end in spans:
        if start < done:
            continue
        matches = [
            (match.end(), -number, entry)
            for number, entry in enumerate(_entries(language))
            if (match := entry.pattern.match(text.folded, start))
            and (match.end() in ends or _ELISION.match(match[0][-1]))
        ]
        if matches:
            done, _, entry = max(matches)
            tokens.append(Token(entry.tag, text.original(start, done), entry.value))
        else:
            tokens += _unlisted(text.original(start, end), language, tokens)
    return tokens


def _fit(sentence: str, language: str) -> float:
    weights = dict.fromkeys((WORD, COMMA, END), 0.0) | {STOPWORD: 0.5}
    weights |= dict.fromkeys(NAMING_A_KIND, 2.0)
    tokens = tag(sentence.lower(), language)
    return sum(weights.get(token.tag, 1.0) * len(token.text.split()) for token in tokens)


def _spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    for found in _TOKEN.finditer(text):
        pieces = segment(found[0]) if re.search(f"[{UNSPACED}]", found[0]) else [found[0]]
        if language == "en" and found[0].endswith("-language"):
            pieces = list(found[0].partition("-"))
        cuts = accumulate(map(len, pieces), initial=found.start())
        yield from ((start, end) for start, end in pairwise(cuts) if text[start] != "-")


def _unlisted(text: str, language: str, before: list[Token]) -> list[Token]:
    if not text[:1].isalnum():
        return [Token(COMMA if fold(text) in ",:/&(、" else END, text)]
    # Once the kind is named, "Wechselkurse" is a subject and no course.
    is_named = any(token.tag in NAMING_A_KIND for token in before)
    if language in COMPOUNDING and not is_named and (parts := _compound(text, language)):
        return parts
    is_name = text.isupper() and bool(before) and text not in ("I", "A")  # IT, R, US
    is_word = is_name or content_words(text, language) or re.search(r"\d", text)
    return [Token(WORD if is_word else STOPWORD, text)]


def _compound(word: str, language: str) -> list[Token]:
    """One that ends in a kind or in "pages": Suppenrezepte, Produktseiten."""
    for cut in range(_SHORTEST_FIRST_PART, len(word) - _SHORTEST_FIRST_PART):
        for entry in _entries(language):
            ends_it = entry.tag in NAMING_A_KIND or (entry.tag == "filler" and _is_page(word[cut:]))
            if ends_it and entry.pattern.fullmatch(fold(word[cut:])):
                first = word[:cut].rstrip("-")
                listed = tag(first.removesuffix("s"), language)
                parts = listed if listed and listed[-1].tag != WORD else [Token(WORD, first)]
                return [*parts, Token(entry.tag, word[cut:], entry.value)]
    return []


def _is_page(word: str) -> bool:
    return word.lower().startswith(("seite", "pagina", "sidor", "sider"))


@cache
def _entries(language: str) -> list[_Entry]:
    """A language without a list gets the English one, since such words are often borrowed."""
    name = f"{language if language in _LISTED else 'en'}.toml"
    resource = files("genrecrawl").joinpath("data", "sentences", name)
    listed = tomllib.loads(resource.read_text(encoding="utf-8"))
    if language == "en":
        for code, english in LANGUAGES.items():
            listed["languages"][code] = f"{english}, {listed['languages'].get(code, english)}"
    return [
        _Entry(key, value, re.compile(f"(?:{phrase})(?:(?<=['’.])|{_word_end(language)})"))
        for key, table in listed.items()
        for value, phrases in (table if isinstance(table, dict) else {"": table}).items()
        for phrase in re.split(r",\s+", fold(phrases).strip())
    ]


def _word_end(language: str) -> str:
    return "" if language in WITHOUT_SPACES else r"(?!\w)"
