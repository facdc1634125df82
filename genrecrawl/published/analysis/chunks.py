"""The steps that need the text as written, with its punctuation and capitals.

They look at one chunk, a run of characters between spaces, at a time. Chunks repeat from page
to page, so the analyzer remembers what became of each.
"""

import re
from collections.abc import Collection, Iterable

from genrecrawl.published.analysis.numbers import plain_number
from genrecrawl.published.analysis.spelling import Speller
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.wordlists import cells

_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_WHOLE_TOKENS = {
    "urls": r"(?i:(?:https?|ftp)://|www\.)\w\S*",
    "emails": r"\w[\w.+-]*@[\w-]+(?:\.[\w-]+)+",
    "ips": rf"{_OCTET}(?:\.{_OCTET}){{3}}|(?i:(?:[\da-f]{{1,4}}:){{7}}[\da-f]{{1,4}}"
    r"|(?=.*\d)(?:[\da-f]{1,4}:){1,6}(?::[\da-f]{1,4}){1,6})",
    "names": r"[^\W\d_]+(?:&[^\W\d_]+)+",
}
_OPENING = "([{<\"'“‘«*"
_CLOSING = ")]}>\"'”’»*.,;:!?…"
_SPACED_AMPERSAND = re.compile(r" & (?=\w)")
_LONGEST_NAME = 40


class ChunkReader:
    def __init__(
        self,
        language: str,
        steps: Collection[str],
        abbreviations: Iterable[str],
        speller: Speller | None,
    ) -> None:
        self._language = language
        self._steps = steps
        self._speller = speller
        self._folding = {"case": "case" in steps, "accents": "accents" in steps}
        patterns = [pattern for step, pattern in _WHOLE_TOKENS.items() if step in steps]
        self._whole = re.compile("|".join(patterns) or "(?!)")
        # An entry in capitals matches only capitals: "IA" is short for something, "ia" is a verb.
        self._expansions = {
            short if short.isupper() else fold(short): " ".join(expansion)
            for short, *expansion in map(cells, abbreviations)
        }

    def split(self, text: str) -> list[str]:
        if "names" in self._steps:
            text = _SPACED_AMPERSAND.sub(_join_name, text)
        return text.split()

    def read(self, chunk: str) -> tuple[str, ...]:
        opened = chunk.lstrip(_OPENING)
        bare = opened.rstrip(_CLOSING)
        if expansion := self._expansion(bare, dotted=opened.startswith(".", len(bare))):
            return tuple(words(expansion, **self._folding))
        if self._whole.fullmatch(bare):
            return (fold(bare, **self._folding),)
        if "numbers" in self._steps and (number := plain_number(bare, self._language)):
            return (number,)
        # Capitals mark a name, and digits or signs mark code: neither is for the dictionary.
        if self._speller and bare.isalpha() and bare.islower():
            chunk = self._speller.correct(bare)
        return tuple(words(chunk, **self._folding))

    def _expansion(self, bare: str, *, dotted: bool) -> str | None:
        find, key = self._expansions.get, fold(bare)
        return (find(f"{bare}.") or find(f"{key}.") if dotted else None) or find(bare) or find(key)


def _join_name(ampersand: re.Match[str]) -> str:
    """Close up "Casa & Vídeo", but not "salt & pepper"."""
    text, start = ampersand.string, ampersand.start()
    before = text[max(0, start - _LONGEST_NAME) : start].rsplit(maxsplit=1) or [""]
    is_name = before[-1].lstrip(_OPENING)[:1].isupper() and text[ampersand.end()].isupper()
    return "&" if is_name else ampersand[0]
