"""The worth of a link, from its inputs. `training/link_model.py` learns it from replayed crawls."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from genrecrawl.text.vectors import Vectors

MODEL_FILE = "links.npz"


class Network(NamedTuple):
    """One hidden layer, beside a straight path from the inputs to the two outputs.

    There are two sets of weights, as the scores of a genre that is told by terms mean less.
    """

    first: Vectors  # from a link's inputs, the run's and 1; to the outputs and the hidden units
    second: Vectors
    outlook: Vectors  # the wanted pages still to be found, for each of `outlook.signs`

    def predict(self, inputs: Vectors, of_run: Vectors) -> Vectors:
        """Two rows: each link's worth, and the chance that its own page is wanted.

        The worth is the share of wanted pages among the requests that a link will bring about.
        `of_run` begins with the number of the set of weights.
        """
        first, second, width = (
            self.first[int(of_run[0])],
            self.second[int(of_run[0])],
            inputs.shape[1],
        )
        sums = inputs @ first[:width] + (of_run @ first[width:-1] + first[-1])
        odds = sums[:, :2] + np.tanh(sums[:, 2:]) @ second
        return np.asarray(1 / (1 + np.exp(-odds.T.clip(-20, 5))))


@cache
def shipped() -> Network:
    with files("genrecrawl").joinpath("data", "models", MODEL_FILE).open("rb") as file:
        return Network(**np.load(file))
