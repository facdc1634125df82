"""The published experiment (Costa 2017, chapter 4): 177 refinements of a topic, and none."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.lab.grid.corpus import Corpus
from genrecrawl.lab.metrics import Cut, cut_at, oracle
from genrecrawl.published.genre.cosine import STAND_IN_SEEDS
from genrecrawl.published.refinement.matrix import AssociationMatrix
from genrecrawl.published.refinement.pln import COMBINATIONS
from genrecrawl.published.thresholds import AUTO, automatic_threshold
from genrecrawl.want.topic import Topic

NONE, JACCARD, MENOR_DISTANCIA, PLN = "none", "jaccard", "menor-distancia", "pln"


class Case(NamedTuple):
    strategy: str
    p: int = 0  # seed pages read; 0 where a parameter does not apply
    m: int = 0  # words added for each term
    k: int = 0  # the longest distance
    steps: tuple[str, ...] = ()

    def __str__(self) -> str:
        numbers = [f"{name}={value}" for name, value in zip("pmk", self[1:4], strict=True) if value]
        return " ".join([self.strategy, *numbers, *self.steps])


CASES = (
    Case(NONE),
    *(Case(JACCARD, p, m) for p, m in product(range(1, 10), range(1, 11))),
    *(
        Case(MENOR_DISTANCIA, p, m, k)
        for p, m, k in product((1, 2, 3, 5, 9), (1, 2, 5, 10), (1, 2, 5, 10))
    ),
    *(Case(PLN, steps=steps) for steps in COMBINATIONS),
)
MAX_SEEDS = max(case.p for case in CASES)


class Result(NamedTuple):
    number: int
    case: Case
    topic: Topic  # as refined
    oracle: Cut
    automatic: Cut
    percent: float | None  # the oracle F1 against case 0's; None if that is 0

    @property
    def f1(self) -> float:
        return self.oracle.confusion.f1


def run_grid(
    corpus: Corpus, topic: Topic, gold: Collection[str], seed_urls: Sequence[str] = ()
) -> Iterator[Result]:
    """Each case in turn. Without seeds, the top pages stand in for them."""
    wanted = np.array([url in gold for url in corpus.urls])
    index_of = {url: index for index, url in enumerate(corpus.urls)}
    seeds = [index_of[url] for url in seed_urls if url in index_of]
    [unrefined] = corpus.scores([topic])
    baseline = oracle(unrefined, wanted).confusion.f1
    read = seeds or [index for index in _top(unrefined) if unrefined[index] > 0]
    seed_words = [corpus.words(index) for index in read[:MAX_SEEDS]]

    for number, (refined, scores) in enumerate(_scored_topics(corpus, topic, seed_words)):
        best = oracle(scores, wanted)
        threshold = automatic_threshold(AUTO, scores[seeds or _top(scores)])
        percent = 100 * (best.confusion.f1 / baseline) if baseline else None
        yield Result(
            number, CASES[number], refined, best, cut_at(threshold, scores, wanted), percent
        )


def _scored_topics(
    corpus: Corpus, topic: Topic, seed_words: list[list[str]]
) -> Iterator[tuple[Topic, NDArray[np.float64]]]:
    matrix, topics = AssociationMatrix(topic), {CASES[0]: topic}
    for p in range(1, MAX_SEEDS + 1):
        if p <= len(seed_words):
            matrix.add_page(seed_words[p - 1])
        for case in (case for case in CASES if case.p == p):
            topics[case] = matrix.refine(case.strategy, case.m, case.k).topic
    expanded = [topics[case] for case in CASES if case in topics]
    yield from zip(expanded, corpus.scores(expanded), strict=True)
    for steps in COMBINATIONS:
        processed = [replace(topic, analysis=steps)]
        yield from zip(processed, corpus.scores(processed), strict=True)


def _top(scores: NDArray[np.float64]) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:STAND_IN_SEEDS]]
