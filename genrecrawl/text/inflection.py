"""Whether two words are forms of one word, for the default method.

Its stems are today's Snowball, compiled. The published methods keep NLTK's older rules, which
differ for one word in some hundreds.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import fold

_NEAREST_STEMMER = {"sk": "cs", "hr": "sr", "bs": "sr", "gl": "pt", "af": "nl", "ms": "id"}
# Endings that Snowball leaves on some words: definite forms, plurals, cases and diminutives.
_ENDINGS = {
    "de": "(?<=[elr])n|s|s?e[nrs]?|ern|in|innen",
    "nl": "s|e?n|e?t?jes?",
    "sv": "[nt]s?|e[nt]s?|(?:[aeo]r|r)(?:nas?)?|na",
    "da": "[nrt]s?|e[nrt]?s?|e?r?nes?",
    "no": "[anrt]|e[nrt]?|ene|ne",
    "fi": "[nat]|j?[ao]|[sl]t[aä]|ss[aä]|ll[aäe]",
    "hu": "[aeoö]?[kt]|[aeoö]?k[ae]t|[bv][ae][nl]?",
    "ro": "ul|ului|le|lor|uri|urile",
    "tr": "l[ae]r[ıi]?|s?[ıiuü]",
}
# Without a stemmer, a word's last vowels and the commonest case endings are cut.
_ANY_ENDING = re.compile("(?<=...)(?:[aeiouyаеиіоуыюяїє]+(?:m|mi|h|s|м|ми|х|в|й|та|те|т)?|s)$")
_SHORTEST_STEMMED, _LONGEST_STEMMED = 3, 60


@lru_cache(maxsize=1 << 16)
def word_stem(word: str, language: str | None) -> str:
    """A key that the forms of a word share. It is not meant to be shown."""
    word = word.lower()
    if not _SHORTEST_STEMMED <= len(word) <= _LONGEST_STEMMED or not word.isalpha():
        return fold(word)
    return fold(_stemmer(language)(word) or word)


def is_form_of(word: str, term: str, language: str | None) -> bool:
    """Both are in lower case. Either may have been typed without its accents."""
    plain_word, plain_term = fold(word), fold(term)
    if plain_word == plain_term:
        return True
    if len(plain_term) < _SHORTEST_STEMMED:
        return False
    if word_stem(word, language) == word_stem(term, language):
        return True
    if word_stem(plain_word, language) == word_stem(plain_term, language):
        return True
    if language in ("en", "pt"):
        return singular(plain_word, language) == singular(plain_term, language)
    shorter, longer = sorted((word, term), key=len)
    endings = _ENDINGS.get(language or "")
    return bool(endings and re.fullmatch(f"{re.escape(shorter)}(?:{endings})", longer))


def has_stray_umlaut(word: str, term: str, start: int) -> bool:
    """Whether a German word has an umlaut where the term, which ends in -chen, has none.

    Such words gain none in the plural, yet stems would make "Küche" a form of "Kuchen".
    """
    if not term.isascii() or not term.endswith("chen"):
        return False
    return not word.replace("ß", "ss")[start : start + len(term)].isascii()


@cache
def _stemmer(language: str | None) -> Callable[[str], str]:
    name = LANGUAGES.get(_NEAREST_STEMMER.get(language or "", language or ""))
    if name not in Stemmer.algorithms():
        return lambda word: _ANY_ENDING.sub("", word)
    stem_word: Callable[[str], str] = Stemmer.Stemmer(name, 0).stemWord
    return stem_word
