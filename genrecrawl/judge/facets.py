"""One demand of a request, such as its subject, and how likely a page is to meet it.

A first network reads how the page matches the words. In a run, a second one adds to that by how
it compares with the other pages, and how like the best of them it is (pseudo-relevance feedback).
The words remain the basis, so what is learnt cannot drift away from them.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.features import KEYWORDS, OPENING_WORDS, SHAPES, Zone
from genrecrawl.judge.learning import (
    Design,
    Floats,
    Linear,
    Regression,
    hidden_units,
    logistic,
    mean_and_spread,
    network,
    output_odds,
)
from genrecrawl.judge.matching import (
    BM25F,
    GENRE_FIELDS,
    MEASURES,
    SUBJECT_COSINE,
    SUBJECT_FIELDS,
    TEXT_COSINE,
    Batch,
    Matcher,
)
from genrecrawl.text.terms import content_words
from genrecrawl.text.topical import telling
from genrecrawl.text.vectors import DIMENSIONS, embed, unit

FEW_PEERS = 15
_MOST_COUNTS = 7.0  # in logarithms: beyond a thousand pages, more say nothing new
_MOST_GAIN = 5.0  # in log-odds: what a run teaches never stands in for the words
_ORDER = {"genre": 0.2, "content": 0.5, "examples": 0.4}  # the nth term weighs 1/n to this power
_FRONT_PAGE = 0.25  # what the front page of a folder gains in genre
_AMPLE = 1.5  # evidence beyond this adds little


class Scales(NamedTuple):
    """How freely regression may weigh each group of a page's features."""

    meaning: float
    keywords: float
    opening: float
    shapes: float
    folder: float = 0.2

    def design(self, subjects: Any, columns: Any, *others: Floats) -> Design:
        ranks = 1 / np.sqrt(np.arange(KEYWORDS) + 4)
        values = [
            self.keywords * ranks / np.linalg.norm(ranks),
            np.full(OPENING_WORDS, self.opening / OPENING_WORDS**0.5),
            np.array([self.folder]),
            np.full(SHAPES - 1, self.shapes / SHAPES**0.5),
        ]
        dense = [self.meaning * unit(subjects), np.ones(len(columns)), *others]
        return Design(np.column_stack(dense), columns, np.concatenate(values))


SCALES = {
    "subject": Scales(0.7, 0.7, 0.0, 0.3, 0.1),
    "content": Scales(0.7, 0.7, 0.0, 0.5),
    "genre": Scales(0.1, 0.1, 0.4, 0.6),
    "examples": Scales(0.7, 0.7, 0.4, 0.8, 0.4),
    "terms": Scales(0.05, 0.2, 0.3, 0.7, 0.4),
}


class Feedback(NamedTuple):
    """What a run's pages say of a facet. Its peers are those that meet all earlier facets."""

    likeness: Linear  # to the best pages
    usual: Floats  # among peers: the means of the log-odds, the cosine and the likeness
    spread: Floats
    best: Floats  # their means among the best pages
    counts: Floats  # the logarithms of the numbers of peers and of best pages

    @classmethod
    def fit(cls, first: Floats, design: Design, peers: Floats, shown: Floats) -> Self:
        """`shown` is 1 for pages that are known to be wanted."""
        peers = np.maximum(peers, shown) + 1e-6
        targets = np.maximum(logistic(first[:, 0]), shown)
        likeness = Regression(design).ridge(targets, peers)
        values = np.column_stack([first[:, :2], likeness.predict(design)])
        usual, spread = mean_and_spread(values, peers, np.array([0.3, 0.03, 0.01]))
        best = np.average(values, 0, peers * targets**2 + 1e-12)
        return cls(likeness, usual, spread, best, np.log1p([peers.sum(), peers @ targets]))

    def inputs(self, first: Floats, design: Design) -> Floats:
        """For the second network."""
        values = np.column_stack([first[:, :2], self.likeness.predict(design)])
        units = np.array([4, 1, 0.5])
        of_page = [first[:, 2:-1], values / units, np.arcsinh((values - self.usual) / self.spread)]
        of_page.append(np.tanh((values - self.usual) / (abs(self.best - self.usual) + self.spread)))
        of_run = np.concatenate(
            [self.usual / units, self.best / units, self.counts.clip(max=_MOST_COUNTS) / 3]
        )
        return np.hstack([*of_page, np.broadcast_to(of_run, (len(first), len(of_run)))])

    @property
    def trust(self) -> float:
        """The weight of the second network's log-odds. A few peers say little."""
        peers = float(np.expm1(self.counts[0]))
        return peers / (peers + FEW_PEERS)

    def log_odds(self, name: str, first: Floats, design: Design) -> Floats:
        gain = self.trust * network(f"{name} in a run", self.inputs(first, design))
        return np.asarray(first[:, 0] + gain.clip(max=_MOST_GAIN))

    def to_dict(self) -> dict[str, Any]:
        arrays = dict(zip(self._fields[1:], (array.tolist() for array in self[1:]), strict=True))
        return {"likeness": self.likeness.to_dict(), **arrays}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        arrays = (np.array(data[name], float) for name in cls._fields[1:])
        return cls(Linear.from_dict(data["likeness"]), *arrays)


class Facet:
    """`name` is that of its networks. It has several `wordings` if any one of them will do."""

    name: str
    wordings: Sequence[str]
    feedback: Any = Feedback  # or another class that can be fitted, asked and saved
    _fields = SUBJECT_FIELDS
    _matcher: Matcher
    _language: str

    def inputs(self, batch: Batch) -> Floats:
        """For the first network, by page and wording."""
        heads, bounds = batch.heads, batch.heads["bounds"]
        of_page = [
            np.log1p(heads["length"]) / 3 - 2.5,
            heads["front_page"],
            bounds[:, Zone.LEAD] > bounds[:, Zone.INGREDIENTS],
            bounds[:, Zone.INGREDIENTS] > bounds[:, Zone.TAGS],
            [language not in (None, self._language) for language in batch.languages],
        ]
        shared = np.array(of_page, np.float32).T
        pooled = self._pooled(self._matcher.measure(batch, self._fields), batch)
        return np.stack([np.concatenate([*own, shared], axis=1) for own in pooled], axis=1)

    def first(self, batch: Batch) -> Floats:
        """By page and wording: the log-odds that its words alone give, and what they rest on.

        The last column tells how much the page dwells on the very words, from 0 to 1.
        """
        return self.first_from(self.inputs(batch))

    def first_from(self, inputs: Floats) -> Floats:
        units = hidden_units(self.name, inputs)
        both = np.stack([output_odds(self.name, units), inputs[..., SUBJECT_COSINE]], axis=-1)
        mentioned = inputs[..., MEASURES + BM25F, None]
        return np.concatenate([both, units, mentioned], axis=-1)

    def _pooled(self, measures: Floats, batch: Batch) -> list[list[Floats]]:
        """For each wording, some columns. The first are the measures of the whole."""
        raise NotImplementedError

    def _about_terms(self, terms: Any, pages: int, *others: float) -> Floats:
        known, rarities = self._matcher.known[terms], self._matcher.rarities[terms]
        facts = [np.log(len(known)), known.min(), rarities.min(), rarities.max(), *others]
        facts += list(self._matcher.placed.facts[0])
        return np.broadcast_to(np.array(facts, np.float32), (pages, len(facts)))


class Phrases(Facet):
    """A page is about one of the phrases, in all of its parts."""

    name = "subject"

    def __init__(self, phrases: Sequence[str], language: str) -> None:
        self.wordings, self._language = phrases, language
        self.parts = [parts_of(phrase, language) for phrase in phrases]
        terms = list(dict.fromkeys(chain([" ".join(phrases)], phrases, *self.parts)))
        self._matcher = Matcher(terms)
        self._places = [
            (terms.index(phrase), list(map(terms.index, parts)))
            for phrase, parts in zip(phrases, self.parts, strict=True)
        ]

    def _pooled(self, measures: Floats, batch: Batch) -> list[list[Floats]]:
        pooled = []
        for whole, parts in self._places:
            own, weights = measures[:, parts], self._matcher.rarities[parts] ** 2 + 1e-3
            rarest, mean = own[:, weights.argmax()], weights / weights.sum() @ own
            facts = np.log(len(self._places)), *self._matcher.placed.facts[whole]
            about = self._about_terms(parts, len(own), *facts)
            pooled.append([measures[:, whole], own.min(axis=1), mean, rarest, about])
        # Alternatives are often examples of one subject, so each lends weight to the others.
        together = np.mean([each[2] for each in pooled], axis=0)
        return [[*each, together, measures[:, 0, TEXT_COSINE:]] for each in pooled]


class TermList(Facet):
    """The more of the terms a page has, the better. Examples add their `direction` of meaning."""

    def __init__(
        self, name: str, terms: Sequence[str], language: str, direction: Floats | None = None
    ) -> None:
        self.name, self.wordings, self._language = name, [", ".join(terms)], language
        self._fields = GENRE_FIELDS if name == "genre" else SUBJECT_FIELDS
        weights = weights_by_order(name, len(terms))
        self._weights = (weights / np.linalg.norm(weights)).astype(np.float32)
        vectors = embed(terms, DIMENSIONS)
        whole = weights @ vectors if direction is None else direction
        self._strength = float(np.linalg.norm(whole) / (weights.sum() if direction is None else 1))
        self._matcher = Matcher([" ".join(terms), *terms], np.vstack([unit(whole), vectors]))

    def _pooled(self, measures: Floats, batch: Batch) -> list[list[Floats]]:
        own, about = measures[:, 1:], self._about_terms(np.s_[1:], len(measures), self._strength)
        evidence = evidence_of(self.by_term(batch, measures[..., BM25F]), self._weights)
        evidence = np.log(evidence + 0.02)[:, None]
        return [[measures[:, 0], own[:, 0], self._weights @ own, own.max(axis=1), about, evidence]]

    def by_term(self, batch: Batch, weighted: Floats | None = None) -> Floats:
        """How much each page holds of each term."""
        if weighted is None:
            weighted = self._fields.weigh(self._matcher.counts(batch), batch)
        gain = _FRONT_PAGE * (self.name == "genre") * batch.heads["front_page"]
        return np.asarray(weighted[:, 1:] * (1 + gain[:, None]), np.float32)


def weights_by_order(name: str, count: int) -> Floats:
    return np.asarray(np.arange(1, count + 1) ** -_ORDER[name])


def evidence_of(by_term: Floats, weights: Floats) -> Floats:
    """From 0 to 1, by the terms that a page holds."""
    return np.asarray(np.tanh(by_term @ weights / np.linalg.norm(weights) / _AMPLE))


def parts_of(phrase: str, language: str) -> list[str]:
    return telling(list(dict.fromkeys(content_words(phrase, language))) or [phrase])


def best_wording(first: Floats) -> Floats:
    return np.asarray(first[np.arange(len(first)), first[..., 0].argmax(axis=1)])
