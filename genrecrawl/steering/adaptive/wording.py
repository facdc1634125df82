"""How near the words of anchors and URLs are to a topic's kind and subject."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.steering.adaptive.hints import MEANING, WORDS, slot
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import Vectors, embed, table, unit, word_pieces
from genrecrawl.want.topic import Topic

_MAX_CHARACTERS = 300
_DIMENSIONS = 96
_STEM = 7  # letters that two forms of a word must share
_SHORTEST_PART = 5  # letters of a term that also counts inside a longer word
_PART_WEIGHT = 0.7
_MAX_TERMS = 40
_MAX_WORDS = 40_000
_ANY_PAGE = frozenset({"page", "pagina", "seite"})  # in requests, and in URLs of all next pages
_END = "qxzqxz"  # a word that no text has
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
# A word's row. Each measure has a column for the kind and one for the subject.
_LITERAL, _NEAREST, _ALONG, _SQUARE, _SLOT = np.s_[0:2], np.s_[2:4], np.s_[4:6], 6, 7
_MEANING, _WIDTH = np.s_[8:], 8 + MEANING


class Wording(NamedTuple):
    """With a row for each text."""

    matches: Vectors  # by the letters, by the nearest word, and as a whole; each kind, subject
    meanings: Vectors  # coarse, and longer for more words
    slots: NDArray[np.intp]  # of its last words
    lengths: NDArray[np.intp]  # in words


class _Terms:
    """Earlier terms tell more, and the words of a phrase share its weight."""

    def __init__(self, terms: Sequence[str], reader: "WordReader") -> None:
        terms = terms[:_MAX_TERMS]
        self._weights: dict[str, float] = {}
        for rank, term in enumerate(terms):
            for spelling in {term, term.lower().translate(_UMLAUTS)}:
                stems = list(filter(None, map(reader.stem, words(spelling))))
                for stem in stems:
                    weight = (0.4 + 0.4 / (1 + rank / 2)) / len(stems) ** 0.5
                    self._weights[stem] = max(weight, self._weights.get(stem, 0.0))
        parts = [re.escape(stem) for stem in self._weights if len(stem) >= _SHORTEST_PART]
        self._find_part = re.compile("|".join(parts) or "(?!)").search
        # A link seldom has a whole phrase, so the phrases' words come after them.
        texts = [" ".join(words(term)) for term in terms]
        texts = list(dict.fromkeys([*texts, *filter(reader.stem, words(" ".join(texts)))])) or [""]
        shares = np.arange(1, len(texts) + 1, dtype=np.float32)[:, None] ** -0.1
        self.vectors = embed(texts, _DIMENSIONS) * shares
        self.direction = unit((self.vectors * shares**4).sum(axis=0))

    def weight(self, word: str, stem: str) -> float:
        if stem in self._weights:
            return self._weights[stem]
        part = self._find_part(word)  # of a compound, or of a host's name
        return _PART_WEIGHT * self._weights[part[0]] if part else 0.0


class WordReader:
    """Each word is measured once. A page's texts are read in one pass, which costs far less."""

    def __init__(self, topic: Topic) -> None:
        self._language, self._stopwords = topic.language, stopwords(topic.language)
        subjects = list(dict.fromkeys((*topic.subject, *topic.content)))
        self._lists = _Terms(self._kind_terms(topic), self), _Terms(subjects, self)
        self._numbers = {_END: 0}
        self._rows = np.zeros((1024, _WIDTH), np.float32)

    def _kind_terms(self, topic: Topic) -> list[str]:
        """With the request's other words: "the biography of a speaker" lies under "Speakers"."""
        names = (*topic.genre, *(kind.partition(": ")[0] for kind in topic.kind))
        placed = (*names, *topic.subject, *topic.content, *topic.exclude, *topic.where)
        known = {"", *map(self.stem, words(" ".join((*placed, *topic.columns))))}
        said = words(" ".join((*topic.kind, topic.want)))
        terms = dict.fromkeys((*names, *(word for word in said if self.stem(word) not in known)))
        return [term for term in terms if self.stem(term) not in _ANY_PAGE]

    def read(self, texts: Sequence[str]) -> Wording:
        joined = f" {_END} ".join([text[:_MAX_CHARACTERS] for text in texts]).lower()
        found = words(f"{joined} {_END}")
        if found.count(_END) != len(texts):
            each = (filter(_END.__ne__, words(text[:_MAX_CHARACTERS])) for text in texts)
            found = [word for some in each for word in (*some, _END)]
        self._learn(found)
        numbers = np.fromiter(map(self._numbers.__getitem__, found), np.intp, len(found))
        rows, ends = self._rows[numbers], np.flatnonzero(numbers == 0)
        starts = np.append(0, ends[:-1] + 1)
        sums = np.add.reduceat(rows, starts)
        matches = np.maximum.reduceat(rows[:, : _ALONG.stop], starts)
        matches[:, _LITERAL] = 1 - np.exp(-sums[:, _LITERAL])
        matches[:, _ALONG] = sums[:, _ALONG] / np.sqrt(sums[:, _SQUARE, None] + 1e-6)
        last = ends[:, None] - np.arange(1, WORDS + 1)
        slots = rows[:, _SLOT].take(last, mode="clip").astype(np.intp) * (last >= starts[:, None])
        return Wording(matches, sums[:, _MEANING], slots, ends - starts)

    def stem(self, word: str) -> str:
        is_empty = word in self._stopwords or word.isdigit()
        return "" if is_empty else singular(word, self._language)[:_STEM]

    def _learn(self, found: Sequence[str]) -> None:
        if len(self._numbers) > _MAX_WORDS:
            self._numbers = {_END: 0}
        if not (new := list(set(found).difference(self._numbers))):
            return
        first, stems = len(self._numbers), list(map(self.stem, new))
        self._numbers.update(zip(new, range(first, first + len(new)), strict=True))
        if len(self._numbers) > len(self._rows):
            self._rows = np.resize(self._rows, (2 * len(self._numbers), _WIDTH))
        rows, pairs = self._rows[first : first + len(new)], list(zip(new, stems, strict=True))
        vectors = _vectors([word if stem else "" for word, stem in pairs])
        rows[:, _SQUARE] = (vectors * vectors).sum(axis=1)
        rows[:, _MEANING] = vectors[:, :MEANING]
        lengths = np.sqrt(rows[:, _SQUARE]) + 1e-6
        for side, terms in enumerate(self._lists):
            literal = np.array([terms.weight(word, stem) for word, stem in pairs])
            rows[:, _LITERAL][:, side] = -np.log1p(-literal)
            rows[:, _NEAREST][:, side] = (vectors @ terms.vectors.T).max(axis=1) / lengths
            rows[:, _ALONG][:, side] = vectors @ terms.direction
        rows[:, _SLOT] = [
            slot(stem) if stem else slot("9" * len(word)) * word.isdigit() for word, stem in pairs
        ]


def _vectors(some: Sequence[str]) -> Vectors:
    """Rarer words have longer ones, and an empty word has zeros."""
    _, vectors, weights = table()
    each = [word_pieces(word) if word else () for word in some]
    counts = np.fromiter(map(len, each), np.intp, len(each))
    rows = np.fromiter(chain(*each, [0]), np.intp)
    sums = np.add.reduceat(
        vectors[rows][:, :_DIMENSIONS] * weights[rows, None], np.append(0, counts.cumsum())
    )
    return np.asarray(
        sums[:-1] * (np.minimum(counts, 1) / np.maximum(counts, 1))[:, None], np.float32
    )
