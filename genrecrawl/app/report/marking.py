"""Highlighting a topic's terms in a text."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.want.topic import Topic


class Piece(NamedTuple):
    text: str
    kind: str = ""  # "genre", "content", or nothing between terms


class Highlighter:
    def __init__(self, topic: Topic) -> None:
        self._terms = Terms(topic)

    def pieces(self, text: str) -> Iterator[Piece]:
        """The whole text, cut at the edges of its terms. Of two that overlap the longer wins."""
        done = 0
        for start, end, kind in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            if start >= done:
                yield Piece(text[done:start])
                yield Piece(text[start:end], kind)
                done = end
        yield Piece(text[done:])

    def _spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        for term, start, end in self._terms.find(text):
            yield start, end, "genre" if term < self._terms.genre.stop else "content"


@lru_cache(maxsize=8)
def marker(topic: Topic | None) -> Callable[[str], list[Piece]]:
    """Cuts a text at its terms. Without a topic it is one piece."""
    highlighter = topic and Highlighter(topic)
    return lambda text: list(highlighter.pieces(text)) if highlighter else [Piece(text)]
