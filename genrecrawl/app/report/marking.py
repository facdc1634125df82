"""Highlighting a topic's terms in a text."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from genrecrawl.app.browsing.phrases import matches
from genrecrawl.judge.terms import Terms
from genrecrawl.want.topic import Topic

BEFORE_MATCH, AFTER_MATCH = 80, 160  # characters


class Piece(NamedTuple):
    text: str
    kind: str = ""  # "genre", "content", "hit" for a search's, or nothing between terms


def hits(text: str, phrases: list[str]) -> list[Piece]:
    """The whole text, cut where a search's phrases stand."""
    return list(_cut(text, ((*span, "hit") for span in matches(text, phrases))))


def excerpt(text: str, phrases: list[str]) -> list[Piece]:
    """The text around a search's first match. Nothing if there is none."""
    for start, end in matches(text, phrases)[:1]:
        before = max(0, start - BEFORE_MATCH)
        start, end = before and (text.find(" ", before, start) + 1 or before), end + AFTER_MATCH
        return hits("…" * (start > 0) + text[start:end] + "…" * (end < len(text)), phrases)
    return []


def _cut(text: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[Piece]:
    """Of two spans that overlap, the longer wins."""
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            yield Piece(text[done:start])
            yield Piece(text[start:end], kind)
            done = end
    yield Piece(text[done:])


@lru_cache(maxsize=8)
def marker(topic: Topic | None) -> Callable[[str], list[Piece]]:
    """Cuts a text at its terms. Without a topic it is one piece."""
    terms = topic and Terms(topic)

    def mark(text: str) -> list[Piece]:
        if not terms:
            return [Piece(text)]
        kinds = {True: "genre", False: "content"}
        spans = ((start, end, kinds[n < terms.genre.stop]) for n, start, end in terms.find(text))
        return list(_cut(text, spans))

    return mark
