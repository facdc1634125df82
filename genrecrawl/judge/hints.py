"""What a page's rough text hints at: a request's terms, and words that are near them in meaning.

It takes a fraction of a millisecond, and knows nothing of the judge.
"""

import re
from collections.abc import Sequence
from functools import cache
from math import log, log1p, tanh
from os.path import commonprefix
from typing import NamedTuple, Self
from urllib.parse import unquote

import numpy as np

from genrecrawl.page.record import Page
from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.inflection import word_stem
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import words
from genrecrawl.text.topical import telling
from genrecrawl.text.vectors import DIMENSIONS, Vectors, embed, pieces, table, unit

# In characters. Many a genre shows at the end of a text: "See also".
_HEADLINE, _FOR_MEANING, _START, _END = 100, 2000, 5000, 1200
_SHORTEST_STEM = 3
_LEAST_WEIGHT = 0.15  # function words have less
_NAMED = 4  # the mentions that a term in the title or the address counts for
_USUAL_LENGTH, _SATURATION, _AMPLE = 2000, 2.0, 1.5


class Wording(NamedTuple):
    """A page's words, folded and between spaces."""

    name: str  # its title, address and headline
    text: str

    @classmethod
    def of(cls, page: Page) -> Self:
        text = page.main_text
        if len(text) > _START + _END:
            text = f"{text[:_START]} {text[-_END:]}"
        return cls(*(f" {' '.join(words(part))} " for part in (_name_of(page), text)))


class Terms:
    """The more of them a page has, the better. The first ones weigh most."""

    def __init__(self, terms: Sequence[str], language: str, decay: float) -> None:
        self._patterns = [_pattern(term, language) for term in terms]
        weights = np.arange(1, len(terms) + 1) ** -decay
        self._weights: list[float] = (weights / np.linalg.norm(weights)).tolist()

    def counts(self, wording: Wording) -> list[int]:
        name, text = wording
        return [
            len(pattern.findall(text)) + _NAMED * bool(pattern.search(name))
            for pattern in self._patterns
        ]

    def evidence(self, wording: Wording) -> float:
        """From 0 to 1."""
        half = _SATURATION * max(len(wording.text) / _USUAL_LENGTH, 0.5)
        both = zip(self._weights, self.counts(wording), strict=True)
        return tanh(sum(weight * count / (count + half) for weight, count in both) / _AMPLE)


class Subject:
    """Any of the phrases, in all of its parts. Examples add their `direction` of meaning."""

    def __init__(self, phrases: Sequence[str], language: str, direction: Vectors | None) -> None:
        own = [telling(content_words(phrase, language) or [phrase]) for phrase in phrases]
        parts = list(dict.fromkeys(part for some in own for part in some))
        rarities = [table().weights[pieces(part)].max(initial=0) ** 2 + 1e-3 for part in parts]
        shares = np.array([[part in some for part in parts] for some in own]) * rarities
        self._shares = shares / shares.sum(axis=1, keepdims=True)  # by phrase and part
        self._terms = Terms(parts, language, 0)
        self._parts = embed(parts, DIMENSIONS).T
        whole = embed(phrases, DIMENSIONS).sum(axis=0) if direction is None else direction
        self._whole = unit(whole)

    def measures(self, page: Page, wording: Wording) -> list[float]:
        """Its cosine, its nearest word and its mentions, in the name and in the text."""
        found, mentions = [], list(map(log1p, self._terms.counts(wording)))
        for text in _name_of(page), page.main_text[:_FOR_MEANING]:
            _, all_vectors, all_weights = table()
            rows, counts = np.unique(pieces(text), return_counts=True)
            kept = (weights := all_weights[rows]) >= _LEAST_WEIGHT
            vectors = all_vectors[rows[kept]]
            meaning = unit((weights * counts**0.8)[kept].astype(np.float32) @ vectors)
            nearest = (vectors @ self._parts).max(axis=0, initial=0) / _row_length()
            found += [float(meaning @ self._whole), float((self._shares @ nearest).max())]
        shares = self._shares @ mentions
        return [*found, float(shares.max()), log1p(float(shares.sum())), log(len(shares))]


def _name_of(page: Page) -> str:
    address = unquote(page.url.partition("//")[2][:300])
    return f"{page.title} {address} {page.main_text[:_HEADLINE]}"


def _pattern(term: str, language: str) -> re.Pattern[str]:
    """Its words with any endings. The search is quick if a pattern begins with letters."""
    stems = []
    for word in words(term) or [term]:
        stem = commonprefix([word, word_stem(word, language)])
        stems.append(re.escape(stem if len(stem) >= _SHORTEST_STEM else word))
    is_inside_words = language in COMPOUNDING and len(stems[0]) > _SHORTEST_STEM
    start = stems[0] if is_inside_words else f"{stems[0]}(?<= {stems[0]})"
    end = "s? " if len(stems[-1]) < _SHORTEST_STEM else ""
    return re.compile(r"\S* ".join([start, *stems[1:]]) + end)


@cache
def _row_length() -> float:
    return float(np.linalg.norm(table().vectors[1:1000], axis=1).mean())
