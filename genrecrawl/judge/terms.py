"""The words of a topic that are looked for in a page's text, to show them to the user."""

import re
from collections.abc import Sequence

from genrecrawl.judge.facets import parts_of
from genrecrawl.text.terms import TermFinder, TermMatch, word_stem
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic

_SEPARATORS = re.compile(r"[-_/.,=&?]+")


class Terms:
    """Genre terms, then content terms. The forms of one word in one list are one term."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        parts = [part for phrase in topic.subject for part in parts_of(phrase, topic.language)]
        lists = topic.genre, parts or topic.content
        genre, content = (_distinct(some, topic.language) for some in lists)
        self.genre = slice(0, len(genre))
        self.content = slice(len(genre), len(genre) + len(content))
        self.spellings = [*genre, *content]
        self._finders: dict[str, TermFinder] = {}

    def find(self, text: str, language: str | None = None) -> list[TermMatch]:
        """Words inflect as in the topic's language, or in the page's if the topic has several."""
        if language is None or not self._topic.languages:
            language = self._topic.language
        if language not in self._finders:
            self._finders[language] = TermFinder(self.spellings, language)
        return self._finders[language].find(text)

    def among(self, text: str, language: str | None = None) -> list[str]:
        """Those in a title or a URL's path."""
        found = {match.term for match in self.find(_SEPARATORS.sub(" ", text), language)}
        return [self.spellings[term] for term in sorted(found)]


def _distinct(spellings: Sequence[str], language: str) -> list[str]:
    firsts: dict[tuple[str, ...], str] = {}
    for spelling in spellings:
        if stems := tuple(word_stem(word, language) for word in words(spelling, accents=False)):
            firsts.setdefault(stems, spelling)
    return list(firsts.values())
