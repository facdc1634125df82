"""The examples and the surveyed pages as rows, and their terms as columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.examples.terms import Profile, Term, TermReader

Vector = NDArray[np.floating[Any]]
Rows = Sequence[int]

_MAX_TERMS = 15_000
_LEAST_PAGES = 3  # for a term that no example has
_CANDIDATES = 100
_PHRASE_SHARE = 0.8  # of a word's worth, with which a phrase replaces it
_ORDER = 0.3  # a list's nth term weighs n to the minus this


class Table:
    """The examples are the first rows."""

    def __init__(
        self, profiles: Sequence[Profile], sites: Sequence[str], examples: int, reader: TermReader
    ) -> None:
        pages: Counter[Term] = Counter()
        for row, profile in enumerate(profiles):
            for _ in range(_LEAST_PAGES if row < examples else 1):
                pages.update(profile.strength.keys())
        self.terms = [
            term for term, count in pages.most_common(_MAX_TERMS) if count >= _LEAST_PAGES
        ]
        self._columns = {term: column for column, term in enumerate(self.terms)}
        self.strength = self._matrix([profile.strength for profile in profiles])
        self.prominence = self._matrix([profile.prominence for profile in profiles])
        self.rarity: Vector = np.array(list(map(reader.rarity, self.terms)), np.float32)
        self.is_phrase = np.array([len(term) > 1 for term in self.terms], bool)
        self._sites = np.unique(sites, return_inverse=True)[1]

    def columns(self, terms: Iterable[Term]) -> list[int]:
        return [self._columns[term] for term in terms if term in self._columns]

    def mean(self, rows: Rows, matrix: Vector | None = None) -> Vector:
        """Of strength by default. The pages of one site count as the root of their number."""
        if not rows:
            return np.zeros(len(self.terms), np.float32)
        sites = self._sites[rows]
        weights = (np.bincount(sites)[sites] ** -0.5).astype(np.float32)
        mean: Vector = weights @ (self.strength if matrix is None else matrix)[rows] / weights.sum()
        return mean

    def site_count(self, rows: Rows) -> int:
        return len(set(self._sites[rows])) if rows else 0

    def witnesses(self, rows: Rows, *, by_site: bool) -> Vector:
        """For each term, how many of these pages have it, or how many of their sites."""
        present = self.strength[rows] > 0
        if by_site:
            sites = self._sites[rows]
            present = np.array([present[sites == site].any(axis=0) for site in set(sites)])
        counts: Vector = present.sum(axis=0, dtype=np.float32)
        return counts

    def match(self, terms: Sequence[Term], prominence: float = 0.0) -> Vector:
        """How well each page fits a list of terms, from 0 to 1."""
        columns = self.columns(terms)
        if not columns:
            return np.zeros(len(self.strength), np.float32)
        weights = np.arange(1, len(columns) + 1, dtype=np.float32) ** -_ORDER
        found = (1 - prominence) * self.strength[:, columns]
        found += prominence * self.prominence[:, columns]
        fit: Vector = np.tanh(found @ weights / np.linalg.norm(weights))
        return fit

    def ranked(
        self, worth: Vector, *, share: float = 0.0, apart_from: Iterable[Term] = ()
    ) -> dict[Term, float]:
        """The terms worth more than a share of the best, less those with another list's words."""
        taken = {word for term in apart_from for word in term}
        least = share * worth.max(initial=0)
        order = np.argsort(-worth, kind="stable")[:_CANDIDATES]
        found = {self.terms[at]: float(worth[at]) for at in order if worth[at] > least}
        return {term: value for term, value in found.items() if taken.isdisjoint(term)}

    def tidy(self, ranked: dict[Term, float], count: int) -> list[Term]:
        """The first terms, less each word that owes most of its worth to a phrase among them.

        The better word of a phrase stays if it is nearly as telling and many pages have it alone:
        "bread" beside "rye bread", but not "baking" beside "baking powder".
        """
        pages = dict(zip(ranked, (self.strength[:, self.columns(ranked)] > 0).sum(0), strict=True))
        spoken_for = set()
        for phrase, worth in ranked.items():
            parts = [(word,) for word in phrase if len(phrase) > 1 and (word,) in ranked]
            for place, word in enumerate(sorted(parts, key=ranked.__getitem__, reverse=True)):
                stands_alone = ranked[word] >= 0.6 * worth and pages[phrase] < 0.6 * pages[word]
                if worth >= _PHRASE_SHARE * ranked[word] and (place or not stands_alone):
                    spoken_for.add(word)
        return [term for term in ranked if term not in spoken_for][:count]

    def _matrix(self, rows: Sequence[dict[Term, float]]) -> Vector:
        matrix = np.zeros((len(rows), len(self.terms)), np.float32)
        for values, row in zip(rows, matrix, strict=True):
            known = [term for term in values if term in self._columns]
            row[self.columns(known)] = [values[term] for term in known]
        return matrix


def distinct(ranked: Iterable[Term], count: int) -> list[Term]:
    """The first terms that share no word: for queries."""
    chosen: list[Term] = []
    for term in ranked:
        if not any(word in other for other in chosen for word in term):
            chosen.append(term)
    return chosen[:count]
