"""Whether a word names a subject, as "chess" does, or only pads a request or says how a page is
written, as "several" and "explains" do. `training/topical.py` fits the weights."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from genrecrawl.text.vectors import DIMENSIONS, Vectors, embed, pieces, table

_GENERAL, _TOPICAL = -0.8, 2.0  # in log-odds
_SAME_AS_KIND = 0.55  # a cosine


def word_inputs(words: Sequence[str]) -> Vectors:
    """Each word's meaning, its rarity, and a constant."""
    rarities = [table().weights[pieces(word)].max(initial=0) for word in words]
    return np.column_stack([embed(words, DIMENSIONS), rarities, np.ones(len(words))])


def telling(words: Sequence[str]) -> list[str]:
    """Those that may name a subject, or all if none does."""
    both = zip(words, word_inputs(words) @ _weights(), strict=True)
    return [word for word, odds in both if odds > _GENERAL or word.isdigit()] or list(words)


def only_describes(words: Sequence[str], kinds: Sequence[str]) -> bool:
    """Whether they say what such pages are like anyway, as "cooking" does of recipes.

    When in doubt they name a subject, so that none is taken from the user lightly.
    """
    if not (words and kinds):
        return False
    cosines = (embed(words, DIMENSIONS) @ embed(kinds, DIMENSIONS).T).max(axis=1)
    odds = np.where(cosines > _SAME_AS_KIND, 2 * _GENERAL, word_inputs(words) @ _weights())
    return bool(odds.mean() < _GENERAL and odds.max() < _TOPICAL)


@cache
def _weights() -> Vectors:
    with files("genrecrawl").joinpath("data", "models", "topical.npy").open("rb") as file:
        return np.asarray(np.load(file))
