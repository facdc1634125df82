"""The words of anchors and URLs: their hashed features, and how well they match the topic."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genrecrawl.steering.adaptive.hints import slot
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic

MAX_CHARACTERS = 300
_STEM = 7  # letters that two forms of a word must share
_SHORTEST_PART = 5  # letters of a term that also counts inside a longer word
_PART_WEIGHT = 0.7
_MAX_WORDS = 100_000
_SEPARATOR = "qxzqxz"  # a word that no text has
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class TextFeatures(NamedTuple):
    genre: float
    content: float
    slots: tuple[int, ...]


class _Terms:
    """Earlier terms tell more, and the words of a phrase share its weight."""

    def __init__(self, terms: Sequence[str], stems_of: "TextReader") -> None:
        self._weights: dict[str, float] = {}
        for rank, term in enumerate(terms):
            for spelling in {term, term.lower().translate(_UMLAUTS)}:
                stems = [stems_of.stem(word) for word in words(spelling) if not word.isdigit()]
                for stem in filter(None, stems):
                    weight = (0.4 + 0.4 / (1 + rank / 2)) / len(stems)
                    self._weights[stem] = max(weight, self._weights.get(stem, 0.0))
        parts = [re.escape(stem) for stem in self._weights if len(stem) >= _SHORTEST_PART]
        self._find_part = re.compile("|".join(parts) or "(?!)").search

    def weight(self, word: str, stem: str) -> float:
        if stem in self._weights:
            return self._weights[stem]
        part = self._find_part(word)  # of a compound, or of a host's name
        return _PART_WEIGHT * self._weights[part[0]] if part else 0.0


class TextReader(dict[str, int]):
    """Gives a word its slot, or 0 for a stopword. `mark` sets a URL's words apart from others."""

    def __init__(self, topic: Topic, mark: str = "") -> None:
        self._language, self._mark = topic.language, mark
        self._stopwords = stopwords(topic.language)
        self._lists = _Terms(topic.genre, self), _Terms(topic.content, self)
        self._matches: dict[str, tuple[str, float, float]] = {}

    def read(self, text: str) -> TextFeatures:
        return self.read_all([text])[0]

    def read_all(self, texts: Sequence[str]) -> list[TextFeatures]:
        """One pass over all the texts costs far less than one over each."""
        if len(self) > _MAX_WORDS:
            self.clear()
            self._matches.clear()
        joined = f" {_SEPARATOR} ".join([text[:MAX_CHARACTERS] for text in texts])
        each = [part.split() for part in " ".join(words(joined)).split(_SEPARATOR)]
        if len(each) != len(texts):
            each = [words(text[:MAX_CHARACTERS]) for text in texts]
        features, slot_of, no_match = [], self.__getitem__, self._matches.keys().isdisjoint
        for found in each:
            slots = tuple(dict.fromkeys(filter(None, map(slot_of, found))))
            genre, content = (0.0, 0.0) if no_match(found) else self._match(found)
            features.append(TextFeatures(genre, content, slots))
        return features

    def stem(self, word: str) -> str:
        if word.isdigit():
            return "9" * min(len(word), 5)
        return "" if word in self._stopwords else singular(word, self._language)[:_STEM]

    def __missing__(self, word: str) -> int:
        stem = self.stem(word)
        genre, content = self._lists[0].weight(word, stem), self._lists[1].weight(word, stem)
        if genre or content:
            self._matches[word] = stem, genre, content
        self[word] = found = slot(self._mark + stem) if stem else 0
        return found

    def _match(self, found: Iterable[str]) -> tuple[float, float]:
        no_genre = no_content = 1.0
        for _, genre, content in dict.fromkeys(filter(None, map(self._matches.get, found))):
            no_genre *= 1 - genre
            no_content *= 1 - content
        return 1 - no_genre, 1 - no_content
