"""Snowball stems of words that may have lost their accents."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.tokens import fold

# Snowball knows these suffixes only with their accents, which folding and typists drop.
_ACCENTED_SUFFIXES = {
    "pt": {
        "cao": "ção",
        "coes": "ção",
        "ao": "ão",
        "oes": "ão",
        "encia": "ência",
        "encias": "ência",
        "ancia": "ância",
        "ancias": "ância",
        "avel": "ável",
        "aveis": "ável",
        "ivel": "ível",
        "iveis": "ível",
    },
    "es": {"acion": "ación", "ucion": "ución", "logia": "logía", "logias": "logías"},
    "fr": {"ite": "ité", "ites": "ités", "ee": "ée", "ees": "ées", "iere": "ière"},
    "it": {"ita": "ità"},
}
_SHORTEST_WORD, _LONGEST_WORD = 4, 40


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str) -> str:
    """The folded stem, the same whether or not the word came with its accents."""
    word = fold(word)
    if not word.isalpha() or not _SHORTEST_WORD <= len(word) <= _LONGEST_WORD:
        return word
    if suffixes := _ACCENTED_SUFFIXES.get(language):
        word = re.sub(f"(?:{'|'.join(suffixes)})$", lambda found: suffixes[found[0]], word)
    return fold(_stemmer(language)(word)) or word


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer  # slow to import

    if LANGUAGES[language] not in SnowballStemmer.languages:
        return str
    stemmer: Callable[[str], str] = SnowballStemmer(LANGUAGES[language]).stem
    return stemmer
