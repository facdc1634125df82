"""Slips of the finger in English words."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from string import ascii_lowercase

from genrecrawl.text.plurals import singular
from genrecrawl.text.vectors import word_pieces

_COMMON = 300  # times in the dictionary's corpus


def find_typos(text: str, language: str) -> dict[str, str]:
    """A word that the table of vectors holds whole is spelt right, which spares the dictionary."""
    found = re.findall(r"(?<![\w.-])(?:^[A-Z][a-z]{4,20}|[a-z]{5,20})(?![\w'-]|\.\w)", text)
    rare = [word for word in map(str.lower, found) if len(word_pieces(word)) > 1]
    if language != "en" or not rare:  # the other dictionaries lack too many inflected forms
        return {}
    counts = _english_words()
    unknown = (word for word in rare if word not in counts and singular(word, "en") not in counts)
    best = {word: max(_slips(word), key=lambda slip: counts.get(slip, 0)) for word in unknown}
    return {word: right for word, right in best.items() if counts.get(right, 0) >= _COMMON}


def _slips(word: str) -> Iterator[str]:
    """What a typist may have meant. Other edits turn too much jargon into common words."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        if len(word) > 5:
            yield from (head + missing + letter + tail for missing in ascii_lowercase)
        if letter == head[-1] or (len(word) > 6 and tail):
            yield head + tail
        if letter in "aeiou" and len(word) > 6:
            yield from (head + vowel + tail for vowel in "aeiou")


@cache
def _english_words() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def respelt(text: str, spellings: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: spellings.get(word[0].lower(), word[0]), text)
