"""What a person types into a search box, and texts in the form in which it is looked for."""

import re

from genrecrawl.text.segments import UNSPACED
from genrecrawl.text.tokens import words

MAX_PHRASES = 12

_PART = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_UNSPACED = re.compile(f"[{UNSPACED}]")


def phrases(query: str) -> list[str]:
    """Each word, or each run of words in quotes of any style. A match must have them all."""
    found = (searchable(quoted or bare) for quoted, bare in _PART.findall(query))
    return list(dict.fromkeys(filter(None, found)))[:MAX_PHRASES]


def searchable(text: str) -> str:
    """Without case, accents or punctuation. In scripts without spaces each character is a word."""
    return " ".join(words(text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)))
