"""What the web's pages teach about labels. `training/lexicon.py` learns it from their statements.

Which kinds of value stand by a word; which labels name one thing, since pages give both the same
value; and which name two, since pages give them different values.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from math import prod

import numpy as np

from genrecrawl.text.vectors import Vectors, table, unit, word_pieces

_UNSEEN_SITES, _WELL_KNOWN = 1.5, 3  # added to a word's sites, so that a few say little; enough
_SYNONYM, _INFLECTED, _AKIN = 0.9, 0.75, 0.48  # cosines of words
_LEAST_OVERLAP = 0.5  # of two words' kinds of value
_ANY_KIND, _OFTEN = 0.02, 0.25  # shares of the sites that use a word


@dataclass(frozen=True)
class Lexicon:
    kinds: dict[str, dict[str, float]]  # by word: on how many sites each kind of value had it
    same: dict[str, list[str]]  # by label
    different: dict[str, list[str]]
    rivals: dict[str, list[str]]  # by word: those of like meaning that go with other values
    units: list[str]  # the words that say how much, and not of what

    def fits(self, words: Sequence[str]) -> dict[str, float]:
        """How well each kind of value fits a name: 1 for the best. "" stands for all others."""
        expected = [(self._expected(word), min(1, 6 * rarity(word))) for word in words]
        damping = sum(weight for _, weight in expected) ** 0.5 or 1
        fits = {
            kind: prod((shares.get(kind, 0) + _ANY_KIND) ** (n / damping) for shares, n in expected)
            for kind in {"", *(kind for shares, _ in expected for kind in shares)}
        }
        return {kind: fit / max(fits.values()) for kind, fit in fits.items()}

    def knows(self, word: str) -> bool:
        return bool(self._near(word, _INFLECTED))

    def goes_with(self, word: str, kind: str) -> bool:
        sites = self.kinds.get(word, {})
        return sites.get(kind, 0) > _OFTEN * sum(sites.values())

    def aliases(self, labels: set[str]) -> set[str]:
        """Also those that share a property of the markup with these labels."""
        direct = {alias for label in labels for alias in self.same.get(label, ())}
        return direct.union(*(self.same[alias] for alias in direct))

    def synonyms(self, word: str) -> list[str]:
        return list(self._near(word, _SYNONYM))

    def akin(self, word: str) -> list[str]:
        """Words of like meaning that go with the same kinds of value, and are not its rivals."""
        own = self._expected(word)
        rivals = {r for like in (word, *self.synonyms(word)) for r in self.rivals.get(like, ())}
        rivals.update(self.units)
        found = []
        for other in self._near(word, _AKIN) if max(own.values(), default=0) > 0.3 else ():
            sites = sum(self.kinds[other].values())
            overlap = sum(min(n / sites, own.get(kind, 0)) for kind, n in self.kinds[other].items())
            if sites >= _WELL_KNOWN and overlap >= _LEAST_OVERLAP and other not in rivals:
                found.append(other)
        return found

    def labels_like(self, vector: Vectors, cosine: float) -> set[str]:
        labels, vectors = self._labels
        return {labels[row] for row in (vectors @ vector > cosine).nonzero()[0]}

    def _expected(self, word: str) -> dict[str, float]:
        counts: dict[str, float] = {}
        for other, cosine in self._near(word, _INFLECTED).items():
            for kind, sites in self.kinds[other].items():
                counts[kind] = counts.get(kind, 0) + sites * (1 if other == word else cosine**8 / 2)
        total = sum(counts.values()) + _UNSEEN_SITES
        return {kind: sites / total for kind, sites in counts.items()}

    def _near(self, word: str, cosine: float) -> dict[str, float]:
        if word not in self._neighbours:
            words, vectors = self._words
            cosines = vectors @ word_vectors([word])[0]
            rows = (cosines > _AKIN).nonzero()[0]
            self._neighbours[word] = {words[row]: cosines.item(row) for row in rows}
        return {other: found for other, found in self._neighbours[word].items() if found > cosine}

    @cached_property
    def _neighbours(self) -> dict[str, dict[str, float]]:
        return {}

    @cached_property
    def _words(self) -> tuple[list[str], Vectors]:
        return list(self.kinds), word_vectors(list(self.kinds))

    @cached_property
    def _labels(self) -> tuple[list[str], Vectors]:
        labels = list(self.same | self.different)
        return labels, phrase_vectors([label.split() for label in labels])


@cache
def bundled_lexicon() -> Lexicon:
    return Lexicon(
        **json.loads(files("genrecrawl").joinpath("data", "models", "lexicon.json").read_bytes())
    )


def word_vectors(words: Sequence[str]) -> Vectors:
    return _sums([word_pieces(word) for word in words])


def phrase_vectors(phrases: Sequence[Sequence[str]]) -> Vectors:
    """Common words count for more here than in a text: "time" matters in a label."""
    return _sums([[row for word in words for row in word_pieces(word)] for words in phrases], 0.3)


def _sums(rows: Sequence[Sequence[int]], power: float = 1) -> Vectors:
    """As `embed` gives them, but much quicker for many short texts."""
    _, vectors, weights = table()
    firsts = [found[0] if found else 0 for found in rows]
    sums = vectors[firsts].astype(np.float32)  # most words are one piece
    several = [at for at, found in enumerate(rows) if len(found) != 1]
    for at in several:
        found = list(rows[at])
        sums[at] = weights[found] ** power @ vectors[found]
    return unit(sums)


@lru_cache(maxsize=1 << 14)
def rarity(word: str) -> float:
    """Near 0 for "the", and near 1 for a word that says something."""
    return float(table().weights[list(word_pieces(word))].max(initial=0))
