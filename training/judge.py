"""Fit the judge's networks to requests whose right answers are known (`judge_lessons.py`).

No network has a weight for any word: they learn only how much each way of matching counts. With
--folds it saves nothing, and prints F1 on requests that were left out.

python -m training.judge [--folds]
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import print_table
from benchmarks.held_out import MODELS, FoldedSpace
from genrecrawl.judge import subjects
from genrecrawl.judge.facets import SCALES, Feedback, best_wording
from genrecrawl.judge.learning import Design, Floats, logistic, shipped
from genrecrawl.judge.model import USUAL_CUT, best_cut, sample
from training.judge_lessons import Lesson, lessons, usual_meanings
from training.subject_space import encode_wordings, split_subjects, train_folds

WEIGHTS = MODELS / "judge.npz"
FOLDS = 3
UNITS = 8
PENALTIES = {"examples": (60.0, 20.0)}  # of the first network and the second
USUAL_PENALTIES = 12.0, 5.0
_HARD, _EASY = 30, 20  # unwanted pages of a run that are fitted on: the best, and of the rest
_MOST_WANTED = 60
_EMPTIED_WEIGHT = 0.3  # users ask for what is not there less often than these runs lack it


def fit_network(name: str, parts: Sequence[tuple[Floats, ...]], penalty: float) -> None:
    """In each part: a prior and a trust beside the inputs, then the targets and the weights.

    The log-odds are the prior plus the trust times the network's output.
    """
    table, targets, weights = (
        np.concatenate(each).astype("f4") for each in zip(*parts, strict=True)
    )
    prior, trust = table[:, :2].T
    inputs = np.column_stack([table[:, 2:], np.ones(len(table), "f4")])
    size = inputs.shape[1] * UNITS

    def loss(flat: Floats) -> tuple[float, Floats]:
        output = flat[size:].astype("f4")
        hidden = np.tanh(inputs @ flat[:size].astype("f4").reshape(-1, UNITS))
        odds = prior + trust * (hidden @ output[:-1] + output[-1])
        errors = (trust * weights * (logistic(odds) - targets)).astype("f4")
        backwards = inputs.T @ (np.outer(errors, output[:-1]) * (1 - hidden**2))
        gradient = np.r_[backwards.ravel(), errors @ hidden, errors.sum()]
        cost = weights.astype(float) @ (np.logaddexp(0, odds) - targets * odds)
        return cost + penalty / 2 * flat[:-1] @ flat[:-1], gradient + penalty * np.r_[flat[:-1], 0]

    start = np.random.default_rng(0).normal(0, 0.1, size + UNITS + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    shipped()[f"{name} hidden"] = found[:size].reshape(-1, UNITS).astype("f4")
    shipped()[f"{name} output"] = found[size:].astype("f4")


def beside(prior: Floats | float, trust: float, inputs: Floats) -> Floats:
    return np.column_stack([np.broadcast_to(prior, len(inputs)), [trust] * len(inputs), inputs])


def fitted_rows(
    inputs: Floats, rank: Floats, wanted: np.ndarray, peers: Floats, random: np.random.Generator
) -> tuple[Floats, np.ndarray, Floats]:
    """A sample with its weights, in which a request with many pages does not outweigh the rest."""
    unwanted = np.flatnonzero(~wanted & (peers > 0.02))
    hard, easy = np.split(unwanted[np.argsort(-rank[unwanted])], [_HARD])
    rows, weights = [hard], [peers[hard]]
    for some, most in (np.flatnonzero(wanted), _MOST_WANTED), (easy, _EASY + wanted.sum() // 3):
        rows.append(random.permutation(some)[:most])
        weights.append(peers[rows[-1]] * len(some) / max(len(rows[-1]), 1))
    chosen = np.concatenate(rows)
    return inputs[chosen], wanted[chosen], np.concatenate(weights) * (8 / (8 + wanted.sum())) ** 0.5


def first_odds(lesson: Lesson) -> Floats:
    return best_wording(lesson.facet.first_from(lesson.inputs.astype("f4")))


def feedback_of(lesson: Lesson, first: Floats, run: np.ndarray) -> tuple[Feedback, Design]:
    """Of the pages in the run, which are given by their rows."""
    first, shown = first[run], lesson.shown[run]

    def design(rows: np.ndarray | slice) -> Design:
        return SCALES[lesson.facet.name].design(
            lesson.subjects[run[rows]], lesson.columns[run[rows]]
        )

    rows, weights = sample(first[:, 0], lesson.peers[run], shown)
    feedback = lesson.facet.feedback.fit(first[rows], design(rows), weights, 1.0 * shown[rows])
    return feedback, design(np.s_[:])


def runs(lesson: Lesson, first: Floats, random: np.random.Generator) -> Iterator[np.ndarray]:
    """The whole archive, and runs in which far more or fewer pages are wanted."""
    count, wanted = len(lesson.wanted), lesson.wanted
    yield np.arange(count)
    draws, sort = random.random(count), random.choice(4, p=(0.2, 0.15, 0.45, 0.2))
    if sort == 0:  # none
        chosen = ~wanted
    elif sort == 1:  # one or two
        chosen = ~wanted | (draws < 1.5 / (wanted.sum() + 1))
    elif sort == 2:  # as search and steering would fetch them
        chosen = (draws < 0.15) | wanted | (first[:, 0] > np.quantile(first[:, 0], 0.85))
    else:  # the first few pages of a crawl, or a site that has little else
        chosen = draws < np.where(wanted, 0.7, random.uniform(0, 15) / count)
    few = ~wanted & (draws < random.uniform(2, 40) / count)  # a small site without a match
    for some in [chosen, few][: 1 + (random.random() < 0.3)]:
        if len(rows := np.flatnonzero(some | lesson.shown)):
            yield rows


def train(name: str, some: Sequence[Lesson], random: np.random.Generator) -> None:
    blank = np.zeros((some[0].inputs.shape[2] + 1, 1))
    shipped().update({f"{name} hidden": blank, f"{name} output": np.zeros(2)})
    penalty, second_penalty = PENALTIES.get(name, USUAL_PENALTIES)
    for _ in range(2):  # the second time, the network picks the wordings and the hard pages
        fit_network(name, [first_rows(each, random) for each in some], penalty)
    if name not in ("terms", "exclusion"):
        parts = [rows for each in some for rows in second_rows(each, random)]
        fit_network(f"{name} in a run", parts, second_penalty)


def first_rows(lesson: Lesson, random: np.random.Generator) -> tuple[Floats, ...]:
    """Of several wordings, a page is taken to meet the one that fits it best."""
    first, own = lesson.facet.first_from(lesson.inputs.astype("f4")), ~lesson.shown
    ranks = first[..., 0] + first[..., 1]
    inputs = beside(0, 1, lesson.inputs[np.arange(len(ranks)), ranks.argmax(axis=1)])
    peers = lesson.weight * lesson.peers
    return fitted_rows(inputs[own], ranks.max(axis=1)[own], lesson.wanted[own], peers[own], random)


def second_rows(lesson: Lesson, random: np.random.Generator) -> Iterator[tuple[Floats, ...]]:
    first = first_odds(lesson)
    for run in runs(lesson, first, random):
        is_emptied = lesson.wanted.any() and not lesson.wanted[run].any()
        peers = lesson.weight * lesson.peers * (_EMPTIED_WEIGHT if is_emptied else 1)
        (feedback, design), own = feedback_of(lesson, first, run), ~lesson.shown[run]
        inputs = beside(first[run, 0], feedback.trust, feedback.inputs(first[run], design))
        rows = run[own]
        yield fitted_rows(inputs[own], first[rows, 0], lesson.wanted[rows], peers[rows], random)


def f1s(lesson: Lesson) -> tuple[float, float]:
    """By the words alone, and in the run."""
    first, own = first_odds(lesson), ~lesson.shown
    feedback, design = feedback_of(lesson, first, np.arange(len(first)))
    alone = logistic(first[:, 0]) * lesson.peers
    in_run = logistic(feedback.log_odds(lesson.facet.name, first, design)) * lesson.peers
    found = (alone >= USUAL_CUT)[own], (in_run >= best_cut(in_run))[own]
    wanted = lesson.wanted[own]
    return tuple(2 * (some & wanted).sum() / (some.sum() + wanted.sum()) for some in found)  # type: ignore[return-value]


def cross_validate(name: str, every: Sequence[Lesson], random: np.random.Generator) -> list[float]:
    figures = []
    for fold in range(FOLDS):
        is_out = [zlib.crc32(each.name.encode()) % FOLDS == fold for each in every]
        train(name, [each for each, out in zip(every, is_out, strict=True) if not out], random)
        left_out = (each for each, out in zip(every, is_out, strict=True) if out)
        figures += [f1s(each) for each in left_out if (each.wanted & ~each.shown).any()]
    return np.mean(figures, axis=0).tolist()


def use_unseen_space() -> None:
    """The networks must learn how far to trust it on pages and wordings that it has not seen."""
    seen = split_subjects()[0]
    folded = FoldedSpace(lambda: train_folds(seen, encode_wordings(seen)))
    patch.object(subjects, "space", lambda: folded).start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", action="store_true", help="measure, and save nothing")
    folds, rows = parser.parse_args().folds, []
    shipped().update(usual_meanings())
    use_unseen_space()
    for name in "genre", "content", "terms", "subject", "exclusion", "examples":
        random = np.random.default_rng(0)
        every = list(lessons(name, random))
        if folds and name != "terms":  # `benchmarks.scoring` measures that
            rows.append([name, len(every), *cross_validate(name, every, random)])
        train(name, every, random)
    if folds:
        print_table(["Facet", "Requests", "F1 by the words alone", "F1 in a run"], rows)
    else:
        np.savez(WEIGHTS, **shipped())


if __name__ == "__main__":
    main()
