"""The two learners: small shipped networks, and regression on a run's own pages."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

COLUMNS = 1 << 16
_SAVED_WEIGHTS = 4000  # the largest
_WEIGHT = np.dtype([("column", "<u2"), ("value", "<f2")])
_STEPS = 25  # of conjugate gradients


def logistic(odds: Any) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(odds, float) / 2))


def logit(probabilities: Any, least: float = 1e-4) -> Floats:
    clipped = np.clip(probabilities, least, 1 - least)
    return np.asarray(np.log(clipped / (1 - clipped)))


def mean_and_spread(values: Floats, weights: Floats, least: Floats) -> tuple[Floats, Floats]:
    """Of each column. `least` is added to its standard deviation."""
    mean = np.average(values, 0, weights)
    return mean, np.sqrt(np.average((values - mean) ** 2, 0, weights)) + least


@cache
def shipped() -> dict[str, Floats]:
    """What `training/judge.py` has learnt."""
    with files("genrecrawl").joinpath("data", "models", "judge.npz").open("rb") as file:
        return dict(np.load(file))


def network(name: str, inputs: Floats) -> Floats:
    """Log-odds by one hidden layer. Each layer's last row is its bias."""
    return output_odds(name, hidden_units(name, inputs))


def output_odds(name: str, units: Floats) -> Floats:
    output = shipped()[f"{name} output"]
    return np.asarray(units @ output[:-1] + output[-1])


def hidden_units(name: str, inputs: Floats) -> Floats:
    hidden = shipped()[f"{name} hidden"]
    return np.asarray(np.tanh(inputs @ hidden[:-1] + hidden[-1]))


class Design(NamedTuple):
    """A matrix with a row a page: some dense columns, and then the hashed ones that it names."""

    dense: Floats
    columns: Integers
    values: Floats  # of each place among `columns`, the same for all pages


class Linear(NamedTuple):
    dense: Floats
    hashed: Floats

    def predict(self, design: Design) -> Floats:
        return np.asarray(design.dense @ self.dense + self.hashed[design.columns] @ design.values)

    def to_dict(self) -> dict[str, Any]:
        largest = np.argsort(-abs(self.hashed), kind="stable")[:_SAVED_WEIGHTS]
        kept = np.sort(largest[self.hashed[largest] != 0])
        records = np.rec.fromarrays([kept, self.hashed[kept]], _WEIGHT)
        return {"dense": self.dense.round(5).tolist(), "hashed": b64encode(records).decode()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        records, hashed = np.frombuffer(b64decode(data["hashed"]), _WEIGHT), np.zeros(COLUMNS)
        hashed[records["column"]] = records["value"]
        return cls(np.array(data["dense"], float), hashed)


class Regression:
    """Under a normal prior on each weight, whose scale is that of its column."""

    def __init__(self, design: Design) -> None:
        self._used, places = np.unique(design.columns, return_inverse=True)
        self._dense, self._places, self._values = design.dense, places, design.values
        self._width = design.dense.shape[1]
        # As in tf-idf, a column that most pages have says little.
        pages = np.bincount(places.ravel()).clip(max=len(places))
        self._scales = np.log((len(places) + 1) / pages) / np.log(len(places) + 1)
        self._scales[self._used == 0] = 0

    def ridge(self, targets: Floats, weights: Floats) -> Linear:
        return self._linear(self._solve(weights, self._back(weights * targets)))

    def _forward(self, weights: Floats) -> Floats:
        hashed = (self._scales * weights[self._width :])[self._places]
        return np.asarray(self._dense @ weights[: self._width] + hashed @ self._values)

    def _back(self, errors: Floats) -> Floats:
        hashed = np.bincount(self._places.ravel(), np.outer(errors, self._values).ravel())
        return np.concatenate([errors @ self._dense, self._scales * hashed])

    def _solve(self, weights: Floats, right: Floats) -> Floats:
        return _conjugate_gradients(lambda x: x + self._back(weights * self._forward(x)), right)

    def _linear(self, weights: Floats) -> Linear:
        """Exactly as it is after saving and loading."""
        hashed = np.zeros(COLUMNS)
        hashed[self._used] = self._scales * weights[self._width :]
        return Linear.from_dict(Linear(weights[: self._width], hashed).to_dict())


def _conjugate_gradients(multiply: Callable[[Floats], Floats], right: Floats) -> Floats:
    found, residual, direction = np.zeros(len(right)), right, right
    size = first_size = residual @ residual
    for _ in range(_STEPS):
        if size <= 1e-4 * first_size:
            break
        image = multiply(direction)
        step = size / (direction @ image)
        found, residual = found + step * direction, residual - step * image
        earlier, size = size, residual @ residual
        direction = residual + size / earlier * direction
    return found
