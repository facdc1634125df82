"""From examples of a kind that the model knows to that kind, and to any subject that they share."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.judge.subjects.sampling import KindSample
from genrecrawl.judge.subjects.table import Passage, WordTable
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.urls import site_of
from genrecrawl.want.topic import Topic

_LEAST_PROBABILITY = 0.4  # the examples' mean, for their kind
# These cover many genres, which only the examples' words tell apart.
_BROAD_KINDS = ("listing", "course")
_FEWEST_EXAMPLES = 3  # to tell whether they share a subject
_FEWEST_OTHERS = 5
_LEAST_EXCESS = 1.6  # how many times the worth of chance's best words the examples' must have
_BEST_WORDS, _DRAWS = 5, 60
_QUERY_WORDS = 3
_LOOKALIKES = 8
_EXAMPLE_WEIGHT = 2.0  # beside a lookalike's 1
_NARROW_EXCESS = 2.3
# The most terms, and the least share of the best one's worth.
_NARROW_TERMS, _BROAD_TERMS = (12, 0.2), (24, 0.12)


def shared_kind(examples: Sequence[Page]) -> str | None:
    """None if the kind model cannot tell, or would say less than the examples' own words."""
    marked_up = list(filter(_is_modern, examples))
    if 2 * len(marked_up) <= len(examples):
        return None
    means = {kind: fmean(page.kinds.get(kind, 0.0) for page in marked_up) for kind in KINDS}
    kind = max(means, key=means.__getitem__)
    if means[kind] < _LEAST_PROBABILITY or kind in _BROAD_KINDS:
        return None
    # All pages of one manual are documentation: its tutorials as well as its reference pages.
    is_one_site = len({site_of(page.url) for page in examples}) == 1
    return None if kind == "documentation" and is_one_site else kind


def _is_modern(page: Page) -> bool:
    """The kind model learnt from today's markup, and takes any bare prose for an article."""
    return bool(page.declared)


async def with_subject(
    topic: Topic, examples: Sequence[Page], survey: Survey, seeds: Sequence[str]
) -> Topic | None:
    """The topic with the examples' subject, if they share one. None if too few pages tell."""
    sample, own = KindSample(topic, survey), list(map(Passage.of, examples))
    await sample.add_any_subject()
    await sample.add_around(seeds)
    usual = len(sample.passages)
    if usual < _FEWEST_OTHERS:
        return None
    table = WordTable([*own, *sample.passages], topic.language)
    is_example = np.arange(len(own) + usual) < len(own)
    worth = table.contrast(1.0 * is_example, 1.0 - is_example)
    if not worth.any():
        return topic
    excess = math.inf
    if len(own) >= _FEWEST_EXAMPLES:
        excess = _top(worth) / (_by_chance(table, len(own)) + 1e-9)
    if excess < _LEAST_EXCESS:
        return topic
    # A broad subject has no word that all its pages share, so it takes many.
    best = partial(_best, *(_BROAD_TERMS if excess < _NARROW_EXCESS else _NARROW_TERMS))
    guess = {table.words[column]: worth[column] for column in best(worth)}
    await sample.add_about(list(guess)[:_QUERY_WORDS])

    table = WordTable([*own, *sample.passages], topic.language)
    likeness = table.strength_of(list(guess)) @ list(guess.values())
    least = np.median(likeness[: len(own)]) / 2
    ranked = len(own) + np.argsort(-likeness[len(own) :], kind="stable")[:_LOOKALIKES]
    inside, rows = np.zeros(len(likeness)), np.arange(len(likeness))
    inside[: len(own)], inside[ranked] = _EXAMPLE_WEIGHT, likeness[ranked] >= least
    worth = table.contrast(inside, 1.0 * (inside == 0) * (rows < len(own) + usual))
    return replace(topic, content=tuple(table.words[column] for column in best(worth)))


def _by_chance(table: WordTable, count: int) -> float:
    """Any few pages share some words. This is how much, in the median draw."""
    random, rows = np.random.default_rng(0), len(table.passages)
    draws = (1.0 * (random.permutation(rows) < count) for _ in range(_DRAWS))
    return float(np.median([_top(table.contrast(drawn, 1 - drawn)) for drawn in draws]))


def _top(worth: Floats) -> float:
    return float(np.sort(worth)[-_BEST_WORDS:].mean())


def _best(most: int, least_share: float, worth: Floats) -> list[int]:
    columns = np.argsort(-worth, kind="stable")[:most]
    return [int(column) for column in columns if worth[column] > least_share * worth.max()]
