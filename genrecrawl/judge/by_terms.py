"""A topic that names no kind, and tells its genre by terms: the course pages of a department, say.

Such pages are known by their template more than by their meaning. So the two lists are judged as
one facet, and the run's best pages teach what the others look like (self-training). How much
evidence a wanted page has depends on the terms, so a page is measured against the best.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.facets import FEW_PEERS, Facet, TermList
from genrecrawl.judge.learning import Design, Floats, Linear, Regression, logistic, network
from genrecrawl.judge.matching import Batch
from genrecrawl.want.topic import Topic

_NO_LIST = 0.33  # what an empty list counts for: about the least evidence that a wanted page has
_LEAST = 0.01  # added to evidence, so that it has a logarithm
_ROUNDS = 3
_LIFT, _GAIN = 0.15, 3.0  # what being like the best pages adds to evidence, and multiplies it by
_BEST, _SLOPE = 0.68, 7.0  # the share of the top score from which a page counts among the best
_EVEN_ODDS, _ODDS_SLOPE = 0.5, 5.0  # the same for a result; chosen on the benchmarks' topics
_A_MATCH, _MATCH_SLOPE = 0.32, 50.0  # chance gives the best pages less evidence than this


class Template(NamedTuple):
    """What the best pages of a run look like. It stands in for a `Feedback`."""

    likeness: Linear
    top: float  # their score
    top_evidence: float  # the same without likeness: if it is low, no page matches
    trust: float

    @classmethod
    def fit(cls, first: Floats, design: Design, peers: Floats, shown: Floats) -> Self:
        scores = evidence = first[:, 1].astype(float)
        regression, peers = Regression(design), peers + 1e-6
        for _ in range(_ROUNDS):
            best = logistic(_SLOPE * (scores / (_BEST * _top(scores, peers)) - 1))
            likeness = regression.ridge(np.maximum(best, shown), peers)
            scores = _raised(evidence, likeness.predict(design))
        trust = float(peers.sum() / (peers.sum() + FEW_PEERS))
        return cls(likeness, _top(scores, peers), _top(evidence, peers), trust)

    def log_odds(self, name: str, first: Floats, design: Design) -> Floats:
        share = _raised(first[:, 1], self.likeness.predict(design)) / self.top
        doubt = _MATCH_SLOPE * min(0, np.log(self.top_evidence / _A_MATCH))
        in_run = _ODDS_SLOPE * np.log(share / _EVEN_ODDS) + doubt
        return np.asarray(self.trust * in_run + (1 - self.trust) * first[:, 0])

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"likeness": self.likeness.to_dict()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        numbers = (float(data[name]) for name in cls._fields[1:])
        return cls(Linear.from_dict(data["likeness"]), *numbers)


class GenreAndContent(Facet):
    name, feedback = "terms", Template

    def __init__(self, topic: Topic) -> None:
        lists = {"genre": topic.genre, "content": topic.content}
        self._lists = [TermList(name, some, topic.language) for name, some in lists.items() if some]
        self.wordings = [", ".join(topic.terms)]

    def inputs(self, batch: Batch) -> Floats:
        """The logarithm of each list's evidence, and whether there are two."""
        found = np.tile([0.0, np.log(_NO_LIST), len(self._lists) - 1], (len(batch), 1, 1))
        for place, terms in enumerate(self._lists):
            found[:, 0, place] = np.log(terms.evidence(batch) + _LEAST)
        return found

    def first_from(self, inputs: Floats) -> Floats:
        """The log-odds, the geometric mean of the lists' evidence, and that of each."""
        joint, by_list = np.exp(inputs[..., :2].mean(axis=-1)), np.exp(inputs[..., :2]) - _LEAST
        return np.concatenate([np.stack([network(self.name, inputs), joint], -1), by_list], -1)


def _raised(evidence: Floats, likeness: Floats) -> Floats:
    likeness = likeness.clip(0, 1)
    return np.asarray((evidence + _LIFT * likeness) * (1 + _GAIN * likeness))


def _top(scores: Floats, weights: Floats) -> float:
    """The usual score of the best pages. No number of poor pages moves it, nor one outlier."""
    return float(np.average(scores, weights=weights * scores**4))
