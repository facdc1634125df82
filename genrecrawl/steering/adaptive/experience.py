"""What a crawl has learnt from its own requests, in fixed memory.

Each group of links, such as a folder or a listing, has a tally of what its pages gave. A
regression also learns that from the links' shapes, words and meanings.
"""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from genrecrawl.steering.adaptive.hints import FEATURES, GROUPS, MEANING, MEASURES, SLOTS, Hints
from genrecrawl.text.vectors import Vectors

# What a page gives, each from 0 to 1: its scores, and the quality and number of its new links.
OUTCOMES = ("total", "genre", "content", "promise", "novelty")
_DEAD, _LINKS, _PAGES, _FOUND, _LED_TO = range(5)  # a tally, followed by the mean `OUTCOMES`
INPUTS = (
    *MEASURES,
    *(f"meaning {number}" for number in range(MEANING)),
    *(f"expected {name}" for name in OUTCOMES),
    "certainty",  # of what the anchor's word is worth
    *(f"{g} {name}" for name in ("links", "pages", "found", "led to", *OUTCOMES) for g in GROUPS),
    *(f"{g} tried" for g in GROUPS),
)

_GROUPS, _OWN_GROUPS = np.s_[: len(GROUPS)], np.s_[1 : len(GROUPS)]
_LAST_WORD = FEATURES.index("word")  # of the anchor
_UNITS = np.array([1, 1, 4, *[500] * (1 + len(OUTCOMES))], np.float32)[:, None, None]

# The regression's prior deviations, beside the noise of an outcome's square root.
_DEVIATIONS = {"below": 0.0, "word": 0.6, "template": 0.55, "block": 0.55}
_USUAL_DEVIATION = 0.35
_DENSE_SCALES = np.array([0.5] * len(MEASURES) + [0.7] * MEANING + [1], np.float32)
_MOST_CERTAIN = 0.97  # so that no weight ever sets hard

_GONE, _GONE_FACTOR = 20, 1e-4  # dead links and no page, after which a host or folder goes last
_HALVING_RESULTS, _MOST_CROWDED = 10, 0.05
_LIFE_POWER = 0.25  # under 1, as a dead link costs less, and a rare live one opens new places


class Experience:
    def __init__(self) -> None:
        self._groups = np.zeros((SLOTS, _LED_TO + 1 + len(OUTCOMES)), np.float32)
        # A weight for each outcome, and their certainty. After the slots come the dense features.
        self._weights = np.zeros((SLOTS + len(MEASURES) + MEANING + 1, len(OUTCOMES) + 1), "f4")
        self._weights[0, -1] = 1  # no feature
        self._dense_rows = np.arange(SLOTS, len(self._weights))
        self._scales = np.array(
            [_DEVIATIONS.get(name, _USUAL_DEVIATION) for name in FEATURES], "f4"
        )

    def inputs(self, hints: Hints) -> tuple[Vectors, Vectors]:
        """For the network, what is known of each link and its like; and its chance of life."""
        slots = hints["slots"]
        weights = self._weights.take(slots, axis=0)
        learnt = np.einsum("ijk,j->ik", weights, self._scales)
        learnt[:, :-1] += (dense := _dense(hints)) @ (
            self._weights[SLOTS:, :-1] * _DENSE_SCALES[:, None]
        )
        learnt[:, -1] = np.where(slots[:, _LAST_WORD], weights[:, _LAST_WORD, -1], 0.5)
        groups = self._groups.take(slots[:, _GROUPS].T, axis=0).transpose(2, 0, 1).copy()
        pages, dead = groups[_PAGES], groups[_DEAD]
        # A share falls only as one over the count, which is too slow for a host that is gone.
        is_gone = ((dead >= _GONE) & (pages == 0))[1:4].any(axis=0)
        shares = ((pages + 2) / (pages + dead + 2))[1:].prod(axis=0) ** (1 / (len(GROUPS) - 1))
        tallies = np.log1p(groups[_LINKS:] * _UNITS).reshape(-1, len(hints)) / 4
        inputs = np.vstack([dense[:, :-1].T, 2 * learnt.T, tallies, pages / (pages + 0.5)]).T
        return inputs, shares**_LIFE_POWER * np.where(is_gone, _GONE_FACTOR, 1)

    def pages(self, groups: Hints) -> Vectors:
        """How many have been fetched in each."""
        return np.asarray(self._groups[groups, _PAGES])

    def crowding(self, hints: Hints) -> Vectors:
        """A factor under 1 for a host that gave many results, which may all be one mistake."""
        found = self._groups[hints["slots"][:, GROUPS.index("host")], _FOUND]
        return np.asarray(np.maximum(1 / (1 + found / _HALVING_RESULTS), _MOST_CROWDED))

    def count_links(self, hints: Hints) -> None:
        self._add(hints, _LINKS, 1)

    def count_dead(self, hints: Hints) -> None:
        self._add(hints, _DEAD, 1)

    def credit(self, hints: Hints, gains: Vectors) -> None:
        """Their pages have led to good ones."""
        pages = self.pages(hints["slots"][:, _OWN_GROUPS])
        self._add(hints, _LED_TO, gains[:, None] / _memory(pages))

    def learn(self, hints: Hints, outcomes: Vectors) -> None:
        """Some links gave pages with these `OUTCOMES`."""
        used, places = np.unique(hints["slots"], return_inverse=True)
        places, each = places.reshape(len(hints), -1), np.arange(len(hints))[:, None]
        members = np.zeros((len(hints), len(used)), np.float32)
        members[each, places[:, _OWN_GROUPS]] = 1
        tallies, counts = self._groups[used], members.sum(axis=0)[:, None]
        sums = members.T @ outcomes
        earlier = _memory(tallies[:, _PAGES, None])
        tallies[:, _LED_TO:] *= earlier / (earlier + counts)
        tallies[:, _LED_TO + 1 :] += sums / (earlier + counts)
        tallies[:, _PAGES:_LED_TO] += np.hstack([counts, sums[:, :1]])
        self._groups[used], self._groups[0] = tallies, 0

        # Bayesian linear regression: a Kalman update, of whose covariance the diagonal is kept.
        members[each, places] = self._scales
        values, rows = np.hstack([members, _dense(hints)]), np.append(used, self._dense_rows)
        values[:, len(used) :] *= _DENSE_SCALES
        weights = self._weights[rows]
        spread = values * (1 - np.minimum(weights[:, -1], np.where(rows, _MOST_CERTAIN, 1)))
        gains = np.linalg.inv(spread @ values.T + np.eye(len(hints))) @ spread
        weights[:, :-1] += gains.T @ (np.sqrt(outcomes) - values @ weights[:, :-1])
        weights[:, -1] = np.minimum(weights[:, -1] + (gains * spread).sum(axis=0), 1)
        self._weights[rows] = weights

    def _add(self, hints: Hints, column: int, amounts: float | Vectors) -> None:
        np.add.at(self._groups[:, column], hints["slots"][:, _OWN_GROUPS], np.float32(amounts))
        self._groups[0] = 0

    def state(self) -> dict[str, Any]:
        """The rows in use, at half precision, as text."""
        state = {}
        for name, array in self._arrays().items():
            used = array @ np.ones(array.shape[1], np.float32) != 0
            values = np.minimum(array[used], np.finfo("f2").max).astype("<f2")
            state[name] = [
                b64encode(part.tobytes()).decode() for part in (np.packbits(used), values)
            ]
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, array in self._arrays().items():
            bits, values = map(b64decode, state[name])
            used = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(array)).view(bool)
            array[used] = np.frombuffer(values, "<f2").reshape(-1, array.shape[1])

    def _arrays(self) -> dict[str, Vectors]:
        return {"groups": self._groups, "weights": self._weights}


def _memory(pages: Vectors) -> Vectors:
    """How many pages a mean rests on. It follows the later ones, as a group can run dry."""
    return np.asarray(np.minimum(pages, 6 + pages / 4) + 0.5)


def _dense(hints: Hints) -> Vectors:
    measures = hints["measures"] * np.float32(1 / 255)
    meanings = hints["meaning"] * np.float32(1 / 127)
    return np.hstack([measures, meanings, np.ones((len(hints), 1), np.float32)])
