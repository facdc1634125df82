"""What a person types into a search box, and texts in the form in which it is looked for."""

import re

from genrecrawl.text.segments import UNSPACED
from genrecrawl.text.tokens import FoldedText, words

MAX_PHRASES = 12

_PART = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_UNSPACED = re.compile(f"[{UNSPACED}]")


def phrases(query: str) -> list[str]:
    """Each word, or each run of words in quotes of any style. A match must have them all."""
    found = (searchable(quoted or bare) for quoted, bare in _PART.findall(query))
    return list(dict.fromkeys(filter(None, found)))[:MAX_PHRASES]


def matches(text: str, wanted: list[str]) -> list[tuple[int, int]]:
    """Where the phrases stand in a text: the start and the end of each."""
    if not wanted:
        return []
    spelt = (r"\W{0,3}".join(map(re.escape, phrase.replace(" ", ""))) for phrase in wanted)
    folded = FoldedText(text)
    found = re.finditer(f"(?<![a-z0-9])(?:{'|'.join(spelt)})", folded.folded)
    return [(folded.offset(match.start()), folded.offset(match.end())) for match in found]


def searchable(text: str) -> str:
    """Without case, accents or punctuation. In scripts without spaces each character is a word."""
    return " ".join(words(text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)))
