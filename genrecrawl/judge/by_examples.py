"""A request by examples. They are known to be wanted, so other pages are measured against them.

That holds on sites unlike any that the networks learnt from, where the examples themselves would
score little (compare Elkan and Noto 2008).
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.facets import Feedback, TermList
from genrecrawl.judge.features import Zone
from genrecrawl.judge.learning import Design, Floats, mean_and_spread, network
from genrecrawl.judge.matching import MEASURES, MENTIONS, TEXT_COSINE

_BY_WORDS, _IN_A_RUN = 1.0, 1.5  # the least log-odds of the usual example
# A crawl seeks pages like the examples, so more of its doubtful ones are wanted than in the
# archives that the network learnt from. These log-odds gain so much, as chosen on live crawls.
_SOUGHT = (-1.0, 1.4), (1.0, 0.0)
# For each of `_values`.
_UNITS = np.array([3, 0.5, 1, 1, 1, 0.3])
_LEAST_SPREAD = np.array([0.3, 0.03, 0.1, 0.1, 0.1, 0.01])


class Resemblance(NamedTuple):
    """Where the examples lie among a run's pages. It stands in for a `Feedback`."""

    feedback: Feedback
    lift: Floats  # added to the columns of `first`
    usual: Floats  # the mean of the peers' `_values`
    spread: Floats
    examples: Floats  # theirs, with a row for each
    typical: Floats  # the median of their log-odds, and of each of their `inputs`

    @property
    def trust(self) -> float:
        """Unlike other pages, a few examples say much."""
        return 1.0

    @classmethod
    def fit(cls, first: Floats, design: Design, peers: Floats, shown: Floats) -> Self:
        rows = shown > 0 if shown.any() else first[:, 0] == first[:, 0].max()
        lift, odds = np.zeros(first.shape[1]), float(np.median(first[rows, 0]))
        lift[0] = max(0, _BY_WORDS - odds)
        lifted = first + lift
        feedback = Feedback.fit(lifted, design, peers, shown)
        values = _values(lifted, design, feedback)
        usual, spread = mean_and_spread(values, peers + 1e-6, _LEAST_SPREAD)
        found = cls(feedback, lift, usual, spread, values[rows], np.zeros(0))
        inputs = np.median(found.inputs(first, design)[rows], axis=0)
        return found._replace(typical=np.r_[odds, inputs])

    def inputs(self, first: Floats, design: Design) -> Floats:
        lifted = first + self.lift
        values = _values(lifted, design, self.feedback)
        mean, own = self.examples.mean(axis=0), values - self.usual
        of_run = np.log(min(len(self.examples), 8) + 0.5), self.lift[0] / 2
        parts = [
            self.feedback.inputs(lifted, design),
            (values - mean) / _UNITS,
            (values - self.examples.min(axis=0)) / _UNITS,
            np.tanh(own / (abs(mean - self.usual) + self.spread)),
            np.arcsinh(own / self.spread),
            np.broadcast_to(of_run, (len(first), 2)),
        ]
        return np.hstack(parts)

    def log_odds(self, name: str, first: Floats, design: Design) -> Floats:
        usual = self.typical[0] + network(f"{name} in a run", self.typical[1:])
        odds = first[:, 0] + network(f"{name} in a run", self.inputs(first, design))
        odds = odds + max(0, _IN_A_RUN - usual)
        return np.asarray(odds + np.interp(odds, *_SOUGHT))

    def to_dict(self) -> dict[str, Any]:
        arrays = dict(zip(self._fields[1:], (array.tolist() for array in self[1:]), strict=True))
        return {"feedback": self.feedback.to_dict(), **arrays}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        arrays = (np.array(data[name], float) for name in cls._fields[1:])
        return cls(Feedback.from_dict(data["feedback"]), *arrays)


class Examples(TermList):
    """The words that the examples share, and the `direction` in which their meaning leans."""

    feedback = Resemblance

    def __init__(self, terms: Sequence[str], language: str, direction: Floats) -> None:
        super().__init__("examples", terms, language, direction)

    def first_from(self, inputs: Floats) -> Floats:
        """Before the last column: how often the terms come, the cosine, and how many come."""
        first, of_terms = super().first_from(inputs), inputs[..., 2 * MEASURES :]
        mentions = 2 * np.log(of_terms[..., MENTIONS] + 0.1)
        more = np.stack([mentions, 3 * inputs[..., TEXT_COSINE], 2 * of_terms[..., Zone.BODY]], -1)
        return np.concatenate([first[..., :-1], more, first[..., -1:]], axis=-1)


def _values(first: Floats, design: Design, feedback: Feedback) -> Floats:
    return np.column_stack([first[:, :2], first[:, -4:-1], feedback.likeness.predict(design)])
