"""Logistic regression over hints, learnt a request at a time in fixed memory."""

import base64
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from genrecrawl.learning.links import SLOTS, TRAITS, Clues

Slots = NDArray[np.intp]
Values = NDArray[np.float64]


class LinkModel:
    """Each weight has a normal belief, so what is seldom seen moves fast and the rest stays put.

    `beliefs` are the clues' weights at the start, and `doubts` the variance of each kind of
    clue and trait. The update is Laplace's approximation with a diagonal covariance.
    """

    def __init__(self, beliefs: Mapping[str, float], doubts: Mapping[str, float]) -> None:
        self._weights = np.zeros(SLOTS)
        self._weights[1 : len(Clues._fields) + 1] = [beliefs.get(n, 0) for n in Clues._fields]
        self._evidence = np.zeros(SLOTS)
        self._doubts = np.array([doubts.get(name, 0.0) for name in (*Clues._fields, *TRAITS)])

    def predict(self, slots: Slots, values: Values) -> Values:
        odds = (self._weights[slots] * values) @ (self._doubts > 0)
        return 1 / (1 + np.exp(-odds.clip(-20, 20)))

    def learn(self, slots: Slots, values: Values, outcome: float, weight: float = 1.0) -> None:
        expected = float(self.predict(slots, values))
        variance = self._doubts / (1 + self._doubts * self._evidence[slots])
        spread = variance * values
        curvature = weight * max(expected * (1 - expected), abs(outcome - expected) / 4)
        damping = 1 + curvature * float(spread @ values)
        self._weights[slots] += spread * (weight * (outcome - expected) / damping)
        self._evidence[slots] += values * values * (curvature / damping)

    def state(self) -> str:
        both = np.concatenate([self._weights, self._evidence]).astype("<f4")
        return base64.b64encode(zlib.compress(both.tobytes(), 1)).decode()

    def restore(self, state: str) -> None:
        both = np.frombuffer(zlib.decompress(base64.b64decode(state)), "<f4")
        self._weights, self._evidence = both.astype(np.float64).reshape(2, SLOTS)
