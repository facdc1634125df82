"""Spelling correction by edit distance, made cautious.

Most words that a dictionary lacks are jargon, not mistakes, and many lie one edit from a common
word: "struct" from "strict". So only the edits that people make by accident are tried, on long
words, and only a common word can be the result.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.wordlists import WordList, bundled_lines

_SHORTEST, _LONGEST = 6, 24
# The longer a word, the fewer its neighbours, and the more kinds of slip are safe to assume.
_MEDIUM, _LONG = 8, 9
_LEAST_COUNT = 100  # in the dictionary's corpus, for a word to be a correction
_VOWELS = "aeiou"
_ALIKE = dict.fromkeys(_VOWELS, _VOWELS) | {"c": "sz", "s": "czx", "z": "sc", "x": "s"}
_ALIKE |= {"g": "j", "j": "g", "m": "n", "n": "m", "y": "i"}
# A known word with one of these affixes is a coinage, such as "subquery" or "parsers".
_PREFIXES = re.compile("re|un|de|des|pre|sub|non|multi|auto|meta|inter|co")
_ENGLISH_SUFFIXES = re.compile("(?:ers?|ors?|able|less|ness)$")


class Speller:
    """The user's words are accepted, and are also what near misses are corrected to."""

    def __init__(self, language: str, own: WordList) -> None:
        self._language = language
        self._own = {fold(word): word for word in words(" ".join(own.lines), accents=False)}
        self._common: Mapping[str, tuple[int, str]] = {}
        self._known: list[frozenset[str]] = []
        if not own.replaces:
            known, self._common = _dictionary(language)
            self._known = [known, _dictionary("en")[0]]  # English terms turn up in any language

    def correct(self, word: str) -> str:
        """The likeliest meaning of this lower-case word: nearly always the word itself."""
        key = fold(word)
        if not _SHORTEST <= len(key) <= _LONGEST or self._accepts(key):
            return word
        slips = sorted(self._own.keys() & _slips(key)) if self._own else []
        if slips:
            return self._own[slips[0]]
        return max(filter(None, map(self._common.get, _slips(key))), default=(0, word))[1]

    def _accepts(self, key: str) -> bool:
        forms = [key, singular(key, self._language)]
        if prefix := _PREFIXES.match(key):
            forms += [form[prefix.end() :] for form in forms if len(form) > prefix.end() + 4]
        if self._language == "pt":  # the dictionary is European; Brazil keeps or drops a c or p
            forms += [re.sub("[cp](?=[ct])", "", key), re.sub("(?=c(ao|oes)$)", "c", key)]
        if self._language == "en" and (suffix := _ENGLISH_SUFFIXES.search(key)):
            root = key[: suffix.start()]
            forms += [root, f"{root}e", re.sub(r"(.)\1$", r"\1", root)]
        return any(form in listed for listed in (*self._known, self._own) for form in forms)


def _slips(word: str) -> Iterator[str]:
    """The words one likely slip away. Typists seldom get the first letter wrong."""
    is_long = len(word) >= _LONG
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        yield head + letter + letter + tail
        if (letter == head[-1] and at > 1) or (is_long and tail):
            yield head + tail
        if tail and len(word) >= _MEDIUM:  # another last letter is more often an inflection
            yield from (head + other + tail for other in _ALIKE.get(letter, ""))
        for missing in "abcdefghilmnoprstuv" if is_long else "e":
            yield head + missing + letter + tail


@cache
def _dictionary(language: str) -> tuple[frozenset[str], dict[str, tuple[int, str]]]:
    """All known words, and the common ones with their count and accents; all keys are folded."""
    from spellchecker import SpellChecker

    counts: Mapping[str, int] = {}
    if language in SpellChecker.languages():
        counts = SpellChecker(language=language).word_frequency.dictionary
    jargon = " ".join(bundled_lines(language, "spelling")).split()
    common = sorted((n, word) for word, n in counts.items() if n >= _LEAST_COUNT and word.isalpha())
    known = frozenset(_folded([*counts, *jargon]))
    return known, dict(zip(_folded(word for _, word in common), common, strict=True))


def _folded(many: Iterable[str]) -> list[str]:
    return fold("\n".join(many)).splitlines()  # one call is far quicker than one a word
