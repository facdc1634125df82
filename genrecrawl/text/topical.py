"""Whether a word names a subject, as "chess" does, or only pads a request or says how a page is
written, as "several" and "explains" do. `training/topical.py` fits the weights."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from genrecrawl.text.vectors import DIMENSIONS, Vectors, embed, pieces, table


def word_inputs(words: Sequence[str]) -> Vectors:
    """Each word's meaning, its rarity, and a constant."""
    rarities = [table().weights[pieces(word)].max(initial=0) for word in words]
    return np.column_stack([embed(words, DIMENSIONS), rarities, np.ones(len(words))])


def are_general(words: Sequence[str]) -> list[bool]:
    """When in doubt a word names a subject, so that none is taken from the user lightly."""
    return [bool(odds < _GENERAL) for odds in word_inputs(words) @ _weights()]


_GENERAL = -0.5  # in log-odds


@cache
def _weights() -> Vectors:
    with files("genrecrawl").joinpath("data", "models", "topical.npy").open("rb") as file:
        return np.asarray(np.load(file))
