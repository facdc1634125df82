"""A page's language from its URL and anchor: a code in the URL, the country, and the words."""

import re
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import unquote

from genrecrawl.text.language import guess_language
from genrecrawl.text.urls import hostname_of

_COUNTRIES = {
    "en": "uk us au nz ie za in ca sg ph ng ke",
    "de": "de at ch li lu",
    "fr": "fr be ch ca lu ma sn",
    "es": "es mx ar cl pe uy ve ec bo py cr cu do gt",
    "pt": "pt br ao mz",
    "it": "it ch",
    "nl": "nl be",
    "ru": "ru by kz",
    "zh": "cn tw hk",
    "ar": "sa eg ae qa",
    "sv": "se",
    "da": "dk",
    "cs": "cz",
    "el": "gr",
    "uk": "ua",
    "ja": "jp",
    "ko": "kr",
    "sl": "si",
    "et": "ee",
    "he": "il",
    "fa": "ir",
    "vi": "vn",
    "sr": "rs",
    **{code: code for code in "bg fi hr hu id is lt lv no pl ro sk th tr".split()},  # noqa: SIM905
}
_LANGUAGES_OF = {
    country: {language for language, others in _COUNTRIES.items() if country in others.split()}
    for countries in _COUNTRIES.values()
    for country in countries.split()
}
_CODE = rf"({'|'.join(_COUNTRIES)})(?:[-_](?:[a-z]{{2}}|han[st]))?"
# A subdomain, the first folder or one under a country's, or a parameter.
_MARKER = re.compile(
    rf"(?i)(?<=//){_CODE}\.(?=[^/]+\.)|(?<=[^/]/)(?:[a-z]{{2}}/(?={_CODE}/))?{_CODE}(?:/|$)"
    rf"|[?&](?:lang|language|locale|hl)={_CODE}(?=&|$)"
)
_WORDS = re.compile(r"[^\W\d_]{2,}")
_MAX_CHARACTERS = 300
_FEWEST_WORDS = 3


def split_language(url: str) -> tuple[str | None, str]:
    """The language code that a URL holds, if any, and the URL without it."""
    found = _MARKER.search(url, 0, _MAX_CHARACTERS)
    if not found or (found[0][0] not in "?&" and url.count("/", 0, found.start()) > 3):
        return None, url
    return found[found.lastindex or 0].lower(), url[: found.start()] + url[found.end() :]


def language_odds(url: str, anchor: str, languages: Collection[str]) -> float:
    """The odds that the link leads to a page in one of the languages."""
    code = split_language(url)[0]
    if code in languages:
        return 20.0
    odds = 0.1 if code else _country_odds(hostname_of(url).rpartition(".")[2], tuple(languages))
    path = url[:_MAX_CHARACTERS].partition("?")[0].split("/", 3)[-1]
    # A short anchor, such as "more", is in the language of the page that has it.
    words = _WORDS.findall(f"{unquote(path)} {anchor[:_MAX_CHARACTERS] * (' ' in anchor)}")
    if len(words) >= _FEWEST_WORDS and (guess := guess_language(" ".join(words))):
        if guess in languages:
            odds *= 3 if guess == "en" else 30  # URLs borrow English words
        elif guess in _COUNTRIES:
            odds /= 4 if guess == "en" else 10
    return odds


@lru_cache(1 << 10)
def _country_odds(ending: str, languages: tuple[str, ...]) -> float:
    if spoken := _LANGUAGES_OF.get(ending):
        if not spoken.isdisjoint(languages):
            return 10 / len(spoken)
        return 0.2 if "en" in languages else 0.02
    return 8.0 if "en" in languages else 0.1
