"""A topic's two lists of terms, as the adaptive scorer numbers and finds them."""

import re
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from genrecrawl.text.terms import TermFinder, TermMatch, word_stem
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic

GENRE, CONTENT = range(2)  # a topic's two lists of terms

_SHORTEST_INSIDE_URL = 5  # shorter words turn up by chance in run-together names
_SEPARATORS = re.compile(r"[-_/.,=&?]+")


class Terms:
    """Genre terms, then content terms. The forms of one word in one list are one term."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        genre, content = (_distinct(some, topic.language) for some in (topic.genre, topic.content))
        self.genre = slice(0, len(genre))
        self.content = slice(len(genre), len(genre) + len(content))
        self.list_of = np.repeat([GENRE, CONTENT], [len(genre), len(content)])
        self.lists = [number for number, some in enumerate([genre, content]) if some] or [GENRE]
        self.spellings = [*genre, *content]
        self.digest = crc32("\n".join([*genre, "", *content]).encode(errors="replace"))
        self._finders: dict[str, TermFinder] = {}
        self._run_together = [
            (term, joined)
            for term, spelling in enumerate(self.spellings)
            if len(joined := "".join(words(spelling))) >= _SHORTEST_INSIDE_URL
        ]

    def __len__(self) -> int:
        return len(self.spellings)

    def find(self, text: str, language: str | None = None) -> list[TermMatch]:
        """Words inflect as in the topic's language, or in the page's if the topic has several."""
        if language is None or not self._topic.languages:
            language = self._topic.language
        if language not in self._finders:
            self._finders[language] = TermFinder(self.spellings, language)
        return self._finders[language].find(text)

    def in_path(self, path: str) -> list[int]:
        """The terms in a URL's path, where words are often run together."""
        found = {match.term for match in self.find(_SEPARATORS.sub(" ", path))}
        letters = "".join(words(path))
        return sorted(found.union(term for term, word in self._run_together if word in letters))


def _distinct(spellings: Sequence[str], language: str) -> list[str]:
    firsts: dict[tuple[str, ...], str] = {}
    for spelling in spellings:
        if stems := tuple(word_stem(word, language) for word in words(spelling, accents=False)):
            firsts.setdefault(stems, spelling)
    return list(firsts.values())
