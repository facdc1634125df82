"""Whether a word names a subject, as "chess" does, or only pads a request or says how a page is
written, as "several" and "explains" do. `training/topical.py` fits the weights."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from genrecrawl.text.vectors import DIMENSIONS, Vectors, embed, pieces, table

_GENERAL = -0.8  # in log-odds


def word_inputs(words: Sequence[str]) -> Vectors:
    """Each word's meaning, its rarity, and a constant."""
    rarities = [table().weights[pieces(word)].max(initial=0) for word in words]
    return np.column_stack([embed(words, DIMENSIONS), rarities, np.ones(len(words))])


def telling(words: Sequence[str]) -> list[str]:
    """Those that may name a subject, or all if none does."""
    both = zip(words, topicality(words), strict=True)
    return [word for word, odds in both if odds > _GENERAL or word.isdigit()] or list(words)


def is_topical(word: str) -> bool:
    return bool(topicality([word])[0] > _GENERAL)


def topicality(words: Sequence[str]) -> Vectors:
    """The log-odds that each names a subject."""
    return word_inputs(words) @ _weights()


@cache
def _weights() -> Vectors:
    with files("genrecrawl").joinpath("data", "models", "topical.npy").open("rb") as file:
        return np.asarray(np.load(file))
