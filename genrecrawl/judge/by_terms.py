"""A topic that names no kind, and tells its genre by terms: the course pages of a department, say.

Such pages are known by their template more than by their meaning. So the two lists are judged as
one facet, and the run's best pages teach what the others look like (self-training): first those
of the genre, then those of both. How much evidence a wanted page has depends on the terms, so a
page is measured against the best.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.facets import FEW_PEERS, Facet, TermList, evidence_of, weights_by_order
from genrecrawl.judge.learning import Design, Floats, Linear, Regression, logistic, network
from genrecrawl.judge.matching import Batch
from genrecrawl.want.topic import Topic

_NO_LIST = 0.33  # what an empty list counts for: about the least evidence that a wanted page has
_LEAST = 0.01  # added to evidence, so that it has a logarithm
_A_MATCH, _MATCH_SLOPE = 0.32, 50.0  # chance gives the best pages less evidence than this
_ROUNDS = 3
# The others were chosen on the benchmarks' topics.
_PHRASE = 1.5  # the weight of a content term of several words
_RARITY, _RAREST = 1.5, 4.0  # the power of a genre term's inverse document frequency, and its cap
_LIFT = 0.15  # what being like the best pages adds to evidence
_GENRE_GAIN, _GAIN = 3.0, 2.0  # and multiplies it by
_BEST, _SLOPE = 0.68, 7.0  # the share of the top score from which a page counts among the best
_EVEN_ODDS, _ODDS_SLOPE = 0.42, 5.0  # the same for a result


class Template(NamedTuple):
    """What the best pages of a run look like. It stands in for a `Feedback`."""

    weights: Floats  # of the genre terms
    of_genre: Linear  # the likeness to the best pages of the genre, on whatever subject
    likeness: Linear
    top: float  # their score
    top_evidence: float  # the same without likeness: if it is low, no page matches
    trust: float

    @classmethod
    def fit(cls, first: Floats, design: Design, peers: Floats, shown: Floats) -> Self:
        regression, peers, by_term = Regression(design), peers + 1e-6, first[:, 4:]

        def like_the_best(scores: Floats) -> Linear:
            best = logistic(_SLOPE * (scores / (_BEST * _top(scores, peers)) - 1))
            return regression.ridge(np.maximum(best, shown), peers)

        rarities = np.log((peers.sum() + 1) / (peers @ (by_term > 0) + 0.5)).clip(0.05, _RAREST)
        weights = weights_by_order("genre", len(rarities)) * rarities**_RARITY
        of_genre = like_the_best(evidence_of(by_term, weights) + _LEAST)
        scores = evidence = _joint(first, weights, of_genre.predict(design))
        for _ in range(_ROUNDS):
            likeness = like_the_best(scores)
            scores = _raised(evidence, likeness.predict(design), _GAIN)
        tops = _top(scores, peers), _top(first[:, 1], peers)
        trust = float(peers.sum() / (peers.sum() + FEW_PEERS))
        return cls(weights, of_genre, likeness, *tops, trust)

    def log_odds(self, name: str, first: Floats, design: Design) -> Floats:
        evidence = _joint(first, self.weights, self.of_genre.predict(design))
        share = _raised(evidence, self.likeness.predict(design), _GAIN) / self.top
        doubt = _MATCH_SLOPE * min(0, np.log(self.top_evidence / _A_MATCH))
        in_run = _ODDS_SLOPE * np.log(share / _EVEN_ODDS) + doubt
        return np.asarray(self.trust * in_run + (1 - self.trust) * first[:, 0])

    def to_dict(self) -> dict[str, Any]:
        learnt = {"of_genre": self.of_genre.to_dict(), "likeness": self.likeness.to_dict()}
        return self._asdict() | learnt | {"weights": self.weights.tolist()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        learnt = Linear.from_dict(data["of_genre"]), Linear.from_dict(data["likeness"])
        numbers = (float(data[name]) for name in cls._fields[3:])
        return cls(np.array(data["weights"], float), *learnt, *numbers)


class GenreAndContent(Facet):
    name, feedback = "terms", Template

    def __init__(self, topic: Topic) -> None:
        self.wordings = [", ".join(topic.terms)]
        self._genre = TermList("genre", topic.genre, topic.language)
        self._content = topic.content and TermList("content", topic.content, topic.language)
        phrases = np.where([" " in term for term in topic.content], _PHRASE, 1)
        self._weights = weights_by_order("content", len(phrases)) * phrases

    def inputs(self, batch: Batch, by_term: Floats | None = None) -> Floats:
        """The logarithm of each list's evidence, and whether there are two."""
        by_term = self._genre.by_term(batch) if by_term is None else by_term
        found = np.tile([0.0, np.log(_NO_LIST), bool(self._content)], (len(batch), 1, 1))
        genre = evidence_of(by_term, weights_by_order("genre", by_term.shape[1]))
        found[:, 0, 0] = np.log(genre + _LEAST)
        if self._content:
            content = evidence_of(self._content.by_term(batch), self._weights)
            found[:, 0, 1] = np.log(content + _LEAST)
        return found

    def first(self, batch: Batch) -> Floats:
        """With a further column for each genre term."""
        by_term = self._genre.by_term(batch)
        first = self.first_from(self.inputs(batch, by_term))
        return np.concatenate([first, by_term[:, None]], -1, dtype=np.float32)

    def first_from(self, inputs: Floats) -> Floats:
        """The log-odds, the geometric mean of the lists' evidence, and that of each."""
        joint, by_list = np.exp(inputs[..., :2].mean(axis=-1)), np.exp(inputs[..., :2]) - _LEAST
        return np.concatenate([np.stack([network(self.name, inputs), joint], -1), by_list], -1)


def _joint(first: Floats, weights: Floats, of_genre: Floats) -> Floats:
    genre = _raised(evidence_of(first[:, 4:], weights) + _LEAST, of_genre, _GENRE_GAIN)
    return np.asarray(np.sqrt(genre / (1 + _GENRE_GAIN) * (first[:, 3] + _LEAST)))


def _raised(evidence: Floats, likeness: Floats, gain: float) -> Floats:
    likeness = likeness.clip(0, 1)
    return np.asarray((evidence + _LIFT * likeness) * (1 + gain * likeness))


def _top(scores: Floats, weights: Floats) -> float:
    """The usual score of the best pages. No number of poor pages moves it, nor one outlier."""
    return float(np.average(scores, weights=weights * scores**4))
