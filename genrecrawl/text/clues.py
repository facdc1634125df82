"""Quick clues to what a text is about: a request's terms, and how near it is in meaning."""

import re
from collections.abc import Sequence
from functools import cache
from math import log, log1p, tanh
from typing import NamedTuple

import numpy as np

from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.inflection import word_stem
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import padded_words, words
from genrecrawl.text.topical import telling
from genrecrawl.text.vectors import DIMENSIONS, Vectors, embed, pieces, table, unit

# In characters. Many a genre shows at the end of a text: "See also".
_FOR_MEANING, _START, _END = 2000, 5000, 1200
_SHORTEST_STEM = 3
_LEAST_WEIGHT = 0.15  # function words have less
_AMPLE = 1.5  # evidence beyond this adds little


class Weighing(NamedTuple):
    """The constants of BM25."""

    named: float  # the mentions that a term in the name counts for
    usual_length: int  # in characters
    saturation: float
    decay: float  # the nth term weighs 1/n to this power


# A genre shows in how many of its terms a page has, a subject in how much it dwells on any.
GENRE, CONTENT = Weighing(2, 1800, 1.2, 0.2), Weighing(6, 900, 4, 0.5)


class Wording:
    """A page's `name` is its title, address and headline."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.opening = name, text[:_FOR_MEANING]
        if len(text) > _START + _END:
            text = f"{text[:_START]} {text[-_END:]}"
        self.name_words, self.text_words = padded_words(name), padded_words(text)


class Terms:
    """The more of them a page has, the better."""

    def __init__(self, terms: Sequence[str], language: str, weighing: Weighing = CONTENT) -> None:
        self._patterns, self._weighing = [_pattern(term, language) for term in terms], weighing
        weights = np.arange(1, len(terms) + 1) ** -weighing.decay
        self._weights: list[float] = (weights / np.linalg.norm(weights)).tolist()

    def counts(self, wording: Wording, named: float) -> list[float]:
        name, text = wording.name_words, wording.text_words
        return [
            len(term.findall(text)) + named * bool(term.search(name)) for term in self._patterns
        ]

    def evidence(self, wording: Wording) -> float:
        """From 0 to 1."""
        named, usual_length, saturation, _ = self._weighing
        length = max(len(wording.text_words) / usual_length, 0.5)
        both = zip(self._weights, self.counts(wording, named * length), strict=True)
        total = sum(weight * count / (count + saturation * length) for weight, count in both)
        return tanh(total / _AMPLE)


class Subject:
    """Any of the phrases, in all of its parts. Examples add their `direction` of meaning."""

    def __init__(
        self, phrases: Sequence[str], language: str, direction: Vectors | None = None
    ) -> None:
        own = [telling(content_words(phrase, language) or [phrase]) for phrase in phrases]
        parts = list(dict.fromkeys(part for some in own for part in some))
        rarities = [table().weights[pieces(part)].max(initial=0) ** 2 + 1e-3 for part in parts]
        shares = np.array([[part in some for part in parts] for some in own]) * rarities
        self._shares = shares / shares.sum(axis=1, keepdims=True)  # by phrase and part
        self._terms = Terms(parts, language)
        self._parts = embed(parts, DIMENSIONS).T / _row_length()
        whole = embed(phrases, DIMENSIONS).sum(axis=0) if direction is None else direction
        self._whole = unit(whole)

    def mentions(self, wording: Wording) -> list[float]:
        """Logarithms: of the mentions of all the phrases, and of the number of phrases."""
        by_phrase = self._shares @ list(map(log1p, self._terms.counts(wording, named=4)))
        return [log1p(by_phrase.sum()), log(len(by_phrase))]

    def nearness(self, text: str) -> list[float]:
        """Cosines: with the whole text, and with those of its words that come nearest."""
        _, all_vectors, all_weights = table()
        rows = pieces(text)
        rows, counts = np.unique(rows[all_weights[rows] >= _LEAST_WEIGHT], return_counts=True)
        vectors = all_vectors[rows]
        meaning = (all_weights[rows] * counts.astype(np.float32) ** 0.8) @ vectors
        nearest = (vectors @ self._parts).max(axis=0, initial=0)
        cosine = meaning @ self._whole / (meaning @ meaning + 1e-9) ** 0.5
        return [float(cosine), float((self._shares @ nearest).max())]


def _pattern(term: str, language: str) -> re.Pattern[str]:
    """Its words with any endings. The search is quick if a pattern begins with letters."""
    stems = []
    for word in words(term) or [term]:
        stem = word_stem(word, language)
        while not word.startswith(stem):  # "happi"
            stem = stem[:-1]
        stems.append(re.escape(stem if len(stem) >= _SHORTEST_STEM else word))
    is_inside_words = language in COMPOUNDING and len(stems[0]) > _SHORTEST_STEM
    start = stems[0] if is_inside_words else f"{stems[0]}(?<= {stems[0]})"
    end = "s? " if len(stems[-1]) < _SHORTEST_STEM else ""
    return re.compile(r"\S{0,20} ".join([start, *stems[1:]]) + end)


@cache
def _row_length() -> float:
    return float(np.linalg.norm(table().vectors[np.arange(1, 1000)], axis=1).mean())
