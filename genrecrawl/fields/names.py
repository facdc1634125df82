"""How well a statement answers a column's name, by the meaning of their words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from genrecrawl.fields.lexicon import Lexicon, phrase_vectors, rarity, word_vectors
from genrecrawl.fields.statements import Statement, label_words
from genrecrawl.text.vectors import Vectors

# What a value says by its form alone: "350 °F" is a temperature without being called one.
_KIND_NAMES = {
    "duration": "duration time long minutes",
    "period": "duration time long period days life",
    "number": "number count many total amount times",
    "year": "year date when",
    "date": "date when time",
    "money": "price amount much",
    "mass": "mass amount content much grams",
    "energy": "energy amount many",
    "volume": "volume size capacity",
    "length": "length size",
    "size": "size dimensions",
    "charge": "capacity",
    "memory": "size capacity",
    "phone": "number contact",
    "email": "address contact",
    "clock": "time",
    "text": "name type",
}
_HEAD_FIRST = frozenset({"fr", "es", "it", "pt", "ca", "ro"})  # "poids net", but "net weight"
_SAME_WORD, _SAME_LABEL, _IMPLIED = 0.72, 0.9, 0.55  # cosines
_STEM, _AKIN, _ALIAS = 0.95, 0.8, 0.9  # what such a match counts, beside the very word
_LEAST_COVERED, _LEAST_COVERED_IN_PROSE, _LEAST_FIT = 0.75, 0.55, 0.4
_LEAST_FOR_TEXT = 0.95  # any text would pass for a value, so its label must be plain
_FUNCTION_WORD = 0.05  # the rarity below which a word says nothing
_NEAR, _COMPOUND, _MOST_WORDS, _MOST_CACHED = 9, 9, 12, 200_000

Likeness = dict[int, float]  # by term


class Wording(NamedTuple):
    """A column's name, or a label that pages use for the same thing."""

    column: int
    weights: Likeness  # of its words, which add up to 1
    vector: Vectors
    worth: float


class Names:
    def __init__(self, names: Sequence[str], lexicon: Lexicon) -> None:
        self._terms: dict[str, int] = {}  # the words of all wordings
        self._wordings: list[Wording] = []
        self._different: list[set[str]] = []  # by column: labels that look like its name
        self.fits: list[dict[str, float]] = []  # by column and kind of value: 1 for the likeliest
        for column, name in enumerate(names):
            words = label_words(name)[:_MOST_WORDS]
            own = lexicon.labels_like(self._add(column, words, 1).vector, _SAME_LABEL)
            aliases = {alias for label in own for alias in lexicon.same.get(label, ())}
            others = {other for label in own for other in lexicon.different.get(label, ())}
            self._different.append(others - own - aliases)
            for alias in sorted(aliases - {" ".join(words)}):
                self._add(column, alias.split(), _ALIAS)
            self.fits.append(lexicon.fits(words))
        self._vectors = word_vectors(list(self._terms))
        self._spellings: dict[str, list[tuple[str, int]]] = {}  # by their first letters
        self._akin: dict[str, list[int]] = {}
        self._rivals = [set(lexicon.rivals.get(word, ())) for word in self._terms]
        for word, term in self._terms.items():
            for spelling in (word, *lexicon.synonyms(word)):
                self._spellings.setdefault(spelling[:4], []).append((spelling, term))
            for other in lexicon.akin(word):
                self._akin.setdefault(other, []).append(term)
        self._likeness: dict[str, Likeness] = {}  # of each word met so far
        self._telling: set[str] = set()  # those of them that are like any term
        self._scores: dict[tuple[str, str, str, str], list[tuple[int, float]]] = {}
        self._implied: dict[tuple[str, str], set[int]] = {}

    def matches(
        self, statements: Sequence[Sequence[Any]], subject: str, language: str | None
    ) -> Iterator[tuple[int, float, Statement]]:
        """Column, score and statement. `subject` is what the page is, such as "recipe"."""
        if len(self._likeness) + len(self._scores) > _MOST_CACHED:
            self._likeness, self._scores, self._telling = {}, {}, set()
        words = [f"{stored[0]} {stored[1]}".split() for stored in statements]
        self._meet(set().union(*words))
        for stored, said in zip(statements, words, strict=True):
            if not self._telling.isdisjoint(said):
                key = stored[0], stored[1], stored[2], subject
                if key not in self._scores:
                    self._scores[key] = self._score(*key, language in _HEAD_FIRST)
                for column, score in self._scores[key]:
                    yield column, score, Statement._make(stored)

    def _add(self, column: int, words: list[str], worth: float) -> Wording:
        telling = [word for word in words if rarity(word) > _FUNCTION_WORD] or words
        weights = {self._terms.setdefault(w, len(self._terms)): rarity(w) + 0.1 for w in telling}
        shares = {term: weight / sum(weights.values()) for term, weight in weights.items()}
        self._wordings.append(Wording(column, shares, phrase_vectors([words])[0], worth))
        return self._wordings[-1]

    def _meet(self, words: set[str]) -> None:
        if not (new := list(words.difference(self._likeness))):
            return
        cosines = word_vectors(new) @ self._vectors.T
        self._likeness |= {word: dict.fromkeys(self._akin.get(word, ()), _AKIN) for word in new}
        rows, terms = (cosines > _SAME_WORD).nonzero()
        for row, term in zip(rows.tolist(), terms.tolist(), strict=True):
            if new[row] not in self._rivals[term] or cosines.item(row, term) > _SAME_LABEL:
                self._likeness[new[row]][term] = min(1, 0.64 + 0.4 * cosines.item(row, term))
        for word in new:
            likeness = self._likeness[word]
            for spelling, term in self._spellings.get(word[:4], ()):
                if _share_a_stem(word, spelling):
                    likeness[term] = max(likeness.get(term, 0), _STEM)
            if likeness:
                self._telling.add(word)

    def _score(
        self, label: str, context: str, kind: str, subject: str, is_head_first: bool
    ) -> list[tuple[int, float]]:
        words, around = label.split(), context.split()
        named, said = self._found(words), self._found(around)
        if (kind, subject) not in self._implied:
            cosines = word_vectors(_implied_words(kind, subject)) @ self._vectors.T
            self._implied[kind, subject] = set((cosines > _IMPLIED).nonzero()[1].tolist())
        implied, scores = self._implied[kind, subject], dict[int, float]()
        for wording in self._wordings:
            column, weights = wording.column, wording.weights
            if (named or said if not words else named).keys().isdisjoint(weights):
                continue
            fit = self.fits[column].get(kind, self.fits[column][""])
            # The rarest word that the value's form does not say by itself must stand on the page.
            key = max(weights.keys() - implied or weights, key=weights.__getitem__)
            likeness = max(named.get(key, 0), said.get(key, 0))
            is_faint = wording.worth < 1 or likeness <= _AKIN
            if label in self._different[column] or (is_faint and fit < _LEAST_FIT):
                continue
            covered = sum(
                weight * max(named.get(term, 0), 0.95 * said.get(term, 0), 0.9 * (term in implied))
                for term, weight in weights.items()
            )
            score = 0.0
            if not words:
                is_stated = likeness and covered >= _LEAST_COVERED_IN_PROSE and fit >= _LEAST_FIT
                if is_stated and wording.worth == 1 and not self._is_of_a_rival(around, key):
                    score = 0.3 + 0.25 * likeness + 0.2 * covered + 0.1 * fit
            elif (
                likeness
                and covered >= _LEAST_COVERED
                and not (kind == "text" and likeness < _LEAST_FOR_TEXT)
            ):
                own = _implied_words(kind, subject)
                score = covered * self._tightness(
                    words[:: -1 if is_head_first else 1], weights, own
                )
            if words and len(words) != len(weights) and self._is_compound(label, wording):
                score = max(score, _ALIAS)
            score *= wording.worth * (0.5 + 0.5 * min(1, 3 * fit))
            if score > scores.get(column, 0):
                scores[column] = score
        return list(scores.items())

    def _found(self, words: list[str]) -> Likeness:
        found: Likeness = {}
        for at, word in enumerate(words):
            for term, likeness in self._likeness[word].items():
                if likeness > _AKIN or at < _NEAR // 2:
                    found[term] = max(found.get(term, 0), likeness * (1 if at < _NEAR else 0.9))
        return found

    def _is_of_a_rival(self, words: list[str], term: int) -> bool:
        """Whether a word for something else stands nearer to the value than the term does."""
        nearest = (
            word for word in words if word in self._rivals[term] or term in self._likeness[word]
        )
        return term not in self._likeness[next(nearest)]

    def _is_compound(self, label: str, wording: Wording) -> bool:
        """Whether one of the two is a single word for what the other says in several."""
        terms = list(self._terms)
        single = label if " " not in label else " ".join(terms[term] for term in wording.weights)
        is_single = " " not in single and len(single) > _COMPOUND
        return is_single and _label_vector(label) @ wording.vector > 0.85

    def _tightness(self, words: list[str], weights: Likeness, implied: Sequence[str]) -> float:
        """A label's other words may narrow it, as in "net width", or change it: "width limit"."""
        tightness, is_past = 1.0, False
        for word in words:
            if not self._likeness[word].keys().isdisjoint(weights):
                is_past = True
            elif word in implied:
                tightness *= 0.96
            else:
                tightness *= 1 - (0.55 if is_past else 0.25) * (rarity(word) + 0.02) ** 0.25
        return tightness


@lru_cache(maxsize=1 << 12)
def _label_vector(label: str) -> Vectors:
    return phrase_vectors([label.split()])[0]  # type: ignore[no-any-return]


def _implied_words(kind: str, subject: str) -> list[str]:
    return f"{_KIND_NAMES.get(kind, kind)} {subject} item how".split()


def _share_a_stem(one: str, other: str) -> bool:
    """As weighs and weight do, or prep and preparation."""
    short, long = sorted((one, other), key=len)
    if long.startswith(short):
        return long[len(short) :] not in ("y", "e", "t")  # "ready" and "plant" are other words
    return len(short) > 5 and long.startswith(short[: max(5, len(short) - 3)])
