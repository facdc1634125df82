"""How well a statement answers a column's name, by the meaning of their words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from genrecrawl.fields.lexicon import Lexicon, phrase_vectors, rarity, word_vectors
from genrecrawl.fields.statements import Statement, label_words
from genrecrawl.text.vectors import Vectors

# What a value says by its form alone: "350 °F" is a temperature without being called one.
_KIND_NAMES = {
    "duration": "duration time long minutes life",
    "period": "duration time long period days years life length",
    "number": "number count many total amount times",
    "code": "number code",
    "year": "year date when",
    "date": "date when time",
    "clock": "time when",
    "money": "price amount much",
    "mass": "amount content much grams size",
    "energy": "amount many much",
    "volume": "volume size capacity",
    "length": "length size long",
    "area": "size",
    "size": "size dimensions",
    "charge": "capacity size",
    "memory": "size capacity",
    "temperature": "temperature",
    "phone": "number",
    "email": "address",
    "text": "name type",
}
# One thing has many masses and lengths, so here a word that is only akin means another of them.
_CROWDED = frozenset({"mass", "length", "volume", "size", "area", "memory", "money", "percent"})
_HEAD_FIRST = frozenset({"fr", "es", "it", "pt", "ca", "ro"})  # "poids net", but "net weight"
_SAME_WORD, _SAME_LABEL, _NAMES_A_KIND = 0.72, 0.88, 0.7  # cosines
_STEM, _AKIN, _IMPLIED, _ALIAS = 0.95, 0.8, 0.85, 0.85  # what a match counts, beside the very word
_LEAST_COVERED, _LEAST_COVERED_IN_PROSE, _LEAST_FIT = 0.72, 0.5, 0.45
_OTHER_KIND = 0.35  # the best fit of a kind of value other than the one that a name names
_FUNCTION_WORD = 0.05  # the rarity below which a word says nothing
_NEAR, _FAR = 5, 27  # words from a value, counting both sides
_COMPOUND, _MOST_WORDS, _MOST_CACHED = 9, 12, 200_000

Likeness = dict[int, float]  # by term
Scores = list[tuple[int, float]]  # by column


class Name(NamedTuple):
    weights: Likeness  # of its words, which add up to 1
    keys: list[int]  # the same words, the most telling first
    vector: Vectors
    fits: dict[str, float]  # by kind of value: 1 for the likeliest. "" stands for all others
    different: set[str]  # labels that only look like it
    is_compound: bool

    def fit(self, kind: str) -> float:
        return self.fits.get(kind, self.fits[""])


class Names:
    """A term is a word of any of the names."""

    def __init__(self, names: Sequence[str], lexicon: Lexicon) -> None:
        phrases = [label_words(name)[:_MOST_WORDS] for name in names]
        terms = list(dict.fromkeys(word for words in phrases for word in words))
        self._lexicon, self._terms, self._vectors = lexicon, terms, word_vectors(terms)
        self._rivals = [set(lexicon.rivals.get(word, ())) for word in terms]
        self._spellings: dict[str, list[tuple[str, int]]] = {}  # by their first letters
        self._akin: dict[str, list[int]] = {}
        for term, word in enumerate(terms):
            for spelling in (word, *lexicon.synonyms(word)):
                self._spellings.setdefault(spelling[:3], []).append((spelling, term))
            for other in lexicon.akin(word):
                self._akin.setdefault(other, []).append(term)
        self._implied = {kind: self._terms_like(words) for kind, words in _KIND_NAMES.items()}
        self._typing = set().union(*self._implied.values())  # the terms that name a kind of value
        self._aliases: dict[str, list[int]] = {}
        self.names = [self._name(column, words) for column, words in enumerate(phrases)]
        self._columns = [
            {column for column, name in enumerate(self.names) if term in name.weights}
            for term in range(len(terms))
        ]
        self._wanted = {
            kind for name in self.names for kind in name.fits if name.fit(kind) >= _LEAST_FIT
        }
        self._likeness: dict[str, Likeness] = {}  # of each word met so far
        self._telling: set[str] = set()  # those of them that are like any term
        self._scores: dict[tuple[str, str, str, str], Scores] = {}
        self._silent: set[str] = set()  # labels that answer no name

    def matches(
        self, statements: Sequence[Sequence[Any]], subject: str, language: str | None
    ) -> Iterator[tuple[int, float, Statement]]:
        """Column, score and statement. `subject` is what the page is, such as "recipe"."""
        if len(self._likeness) + len(self._scores) + len(self._silent) > _MOST_CACHED:
            self._likeness, self._scores, self._telling, self._silent = {}, {}, set(), set()
        silent, wanted = self._silent, self._wanted
        # As they are stored, since few are worth making a Statement of.
        statements = [
            s
            for s in statements
            if (s[0] not in silent if s[0] else s[2] in wanted or "" in wanted)
        ]
        words = [(stored[0] or stored[1]).split() for stored in statements]
        self._meet(set().union(*words))
        for stored, said in zip(statements, words, strict=True):
            if stored[0] in self._aliases or not self._telling.isdisjoint(said):
                key = stored[0], stored[1], stored[2], subject
                if key not in self._scores:
                    self._scores[key] = self._score(*key, language in _HEAD_FIRST)
                for column, score in self._scores[key]:
                    yield column, score, Statement._make(stored)
            elif stored[0]:
                silent.add(stored[0])

    def _name(self, column: int, words: list[str]) -> Name:
        lexicon, vector = self._lexicon, phrase_vectors([words])[0]
        telling = [word for word in words if rarity(word) > _FUNCTION_WORD] or words
        # A word that no page uses by a value, such as "threshold", cannot be insisted on.
        weights = {
            self._terms.index(word): (rarity(word) + 0.1) * (1 if lexicon.knows(word) else 0.4)
            for word in telling
        }
        weights = {term: weight / sum(weights.values()) for term, weight in weights.items()}
        own = lexicon.labels_like(vector, _SAME_LABEL)
        different = {other for label in own for other in lexicon.different.get(label, ())} - own
        for alias in lexicon.aliases(own) - different:
            self._aliases.setdefault(alias, []).append(column)
        fits = lexicon.fits(words)
        if typing := self._typing & weights.keys():
            named = [kind for kind, terms in self._implied.items() if typing <= terms]
            best = max((fits.get(kind, fits[""]) for kind in named), default=1)
            own_fits = {kind: fits.get(kind, fits[""]) / best for kind in named}
            fits = (
                {kind: min(fit, _OTHER_KIND) for kind, fit in fits.items()} | own_fits
                if named
                else fits
            )
        keys = sorted(weights, key=lambda term: (term in self._typing, -weights[term]))
        is_compound = len(words) == 1 and len(words[0]) > _COMPOUND
        return Name(weights, keys, vector, fits, different, is_compound)

    def _terms_like(self, words: str) -> set[int]:
        cosines = word_vectors(words.split()) @ self._vectors.T
        return set((cosines > _NAMES_A_KIND).nonzero()[1].tolist())

    def _meet(self, words: set[str]) -> None:
        if not (new := list(words.difference(self._likeness))):
            return
        cosines = word_vectors(new) @ self._vectors.T
        self._likeness |= {word: {} for word in new}
        for word in self._akin.keys() & new:
            self._likeness[word] = dict.fromkeys(self._akin[word], _AKIN)
        rows, terms = (cosines > _SAME_WORD).nonzero()
        for row, term in zip(rows.tolist(), terms.tolist(), strict=True):
            word, cosine = new[row], cosines.item(row, term)
            if cosine > _SAME_LABEL or not (
                word in self._rivals[term] or word in self._lexicon.units
            ):
                self._likeness[word][term] = min(1, 0.62 + 0.4 * cosine)
        for word in new:
            likeness = self._likeness[word]
            for spelling, term in self._spellings.get(word[:3], ()):
                if _share_a_stem(word, spelling):
                    likeness[term] = max(likeness.get(term, 0), _STEM)
            if likeness:
                self._telling.add(word)

    def _score(
        self, label: str, context: str, kind: str, subject: str, is_head_first: bool
    ) -> Scores:
        words, around = label.split()[:: -1 if is_head_first else 1], context.split()
        named = self._found(words, kind)
        if named:
            self._meet(set(around))
        said = self._found(around, kind) if named or not words else {}
        touched = {column for term in (named if words else said) for column in self._columns[term]}
        if not (columns := touched.union(self._aliases.get(label, ()))):
            return []
        if f"={subject}" not in self._implied:
            self._implied[f"={subject}"] = self._terms_like(f"{subject} item page how")
        plain = f"{_KIND_NAMES.get(kind, '')} {subject} item".split()
        # "Count" in a label answers "number" in a name better than a bare number does.
        worth = _IMPLIED if set(plain).isdisjoint(words) else 1
        found = dict.fromkeys(self._implied.get(kind, set()) | self._implied[f"={subject}"], worth)
        implied = set(found)
        for term, likeness in (*said.items(), *named.items()):
            found[term] = max(found.get(term, 0), likeness)
        scores = []
        for column in columns:
            name = self.names[column]
            fit, score = name.fit(kind), 0.0
            if column in self._aliases.get(label, ()) and fit >= _LEAST_FIT:
                score = _ALIAS
            if column in touched:
                # The most telling word must stand on the page, and the value be of the kind named.
                key = next((term for term in name.keys if term not in implied), name.keys[0])
                likeness = max(named.get(key, 0), said.get(key, 0))
                is_typed = all(term in found for term in name.keys if term in self._typing)
                covered = sum(weight * found.get(term, 0) for term, weight in name.weights.items())
                if words and self._is_compound(label, name):
                    score = _ALIAS
                if not likeness or not is_typed:
                    pass
                elif not words and covered >= _LEAST_COVERED_IN_PROSE and fit >= _LEAST_FIT:
                    is_rivals = self._is_of_a_rival(around, key)
                    score = 0 if is_rivals else 0.3 + 0.25 * likeness + 0.2 * covered + 0.1 * fit
                # Any text would pass for a value, so its label must be plain.
                elif words and covered >= _LEAST_COVERED and (kind != "text" or likeness >= _STEM):
                    score = max(score, covered * self._tightness(words, name, plain))
            if score and label not in name.different:
                scores.append((column, score * (0.5 + 0.5 * min(1, 3 * fit))))
        return scores

    def _found(self, words: list[str], kind: str) -> Likeness:
        """A word counts from afar only by a kind of value that it often has, or if akin, at all."""
        found: Likeness = {}
        for at, word in enumerate(words):
            for term, likeness in self._likeness[word].items():
                reach = _FAR if self._lexicon.goes_with(word, kind) and kind != "date" else 0
                akin_reach = 0 if kind in _CROWDED else reach // 3
                if at < (max(reach, _NEAR) if likeness > _AKIN else akin_reach):
                    found[term] = max(found.get(term, 0), likeness * (1 if at < _FAR / 2 else 0.9))
        return found

    def _is_of_a_rival(self, words: list[str], term: int) -> bool:
        """Whether a word for something else stands nearer to the value than the term does."""
        nearest = (w for w in words if w in self._rivals[term] or term in self._likeness[w])
        return term not in self._likeness[next(nearest)]

    def _is_compound(self, label: str, name: Name) -> bool:
        """Whether one of the two is a single word for what the other says in several."""
        is_single = " " not in label and len(label) > _COMPOUND
        differs = name.is_compound if " " in label else is_single and len(name.keys) > 1
        return bool(differs and _label_vector(label) @ name.vector > 0.8)

    def _tightness(self, words: list[str], name: Name, plain: Sequence[str]) -> float:
        """A label's other words may narrow it, as in "net width", or change it: "width limit"."""
        tightness, is_past = 1.0, False
        for word in words:
            if not self._likeness[word].keys().isdisjoint(name.weights):
                is_past = True
            elif word in plain:
                tightness *= 0.97
            else:
                tightness *= 1 - (0.7 if is_past else 0.25) * (rarity(word) + 0.01) ** 0.25
        return tightness


@lru_cache(maxsize=1 << 12)
def _label_vector(label: str) -> Vectors:
    return phrase_vectors([label.split()])[0]  # type: ignore[no-any-return]


def _share_a_stem(one: str, other: str) -> bool:
    """As weighs and weight do, or prep and preparation."""
    short, long = sorted((one, other), key=len)
    if len(short) < 4:
        return long in (short, f"{short}s")
    if long.startswith(short):
        return long[len(short) :] not in ("y", "e", "t")  # "ready" and "plant" are other words
    return len(short) > 5 and long.startswith(short[: max(5, len(short) - 3)])
