"""A logistic regression on the user's labels, with the unlabelled score as its offset."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats, Integers
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.hashing import COLUMNS
from genrecrawl.judge.adaptive.linear import FeatureMatrix, Linear, solve

_LEAST = 0.03  # added to scores, so that labels can raise pages that have none
_ROUNDS = 4
_MOST_ANCHORS = 1000
_ONE_CLASS_PENALTY = 6  # times the penalty, while there is no negative label to bound the positives


class Answers(NamedTuple):
    pages: Integers  # row numbers, in order
    values: Floats  # 1 for relevant, 0 for not

    @classmethod
    def of(cls, urls: Sequence[str], labels: Mapping[str, bool]) -> Self:
        known = [page for page, url in enumerate(urls) if url in labels]
        return cls(np.array(known, int), np.array([labels[urls[page]] for page in known], float))


class Correction(NamedTuple):
    """Weights in log-odds: of the hashed features, and of those that `_dense` gives."""

    hashed: Linear
    dense: Floats

    def apply(self, scores: Floats, by_list: Floats, matrix: FeatureMatrix, slope: float) -> Floats:
        odds = matrix.predict(self.hashed) + self.dense @ _dense(by_list)
        corrected: Floats = (scores + _LEAST) * np.exp(odds.clip(-30, 30) / slope) - _LEAST
        return corrected.clip(min=0)


def fit_correction(
    matrix: FeatureMatrix,
    scores: Floats,
    by_list: Floats,
    answers: Answers,
    *,
    cut: float,
    constants: Constants,
) -> Correction:
    """Unlabelled results act as anchors: shifting their log-odds has a cost.

    Users mostly label the wrong results, which says little about the others. So "no" answers can
    move only what sets their pages apart, and the anchors loosen as "yes" answers come in.
    """
    known, values = answers
    anchors = np.setdiff1d(np.flatnonzero(scores >= cut), known)
    anchor_weight = constants.anchor_weight / (1 + values.sum() / constants.anchor_labels)
    stride = len(anchors) // _MOST_ANCHORS + 1
    pages = np.union1d(known, anchors[::stride])
    is_labelled = np.isin(pages, known)
    targets = np.zeros(len(pages))
    targets[is_labelled] = values

    rows, dense = matrix.rows(pages), _dense(by_list[:, pages])
    prior = constants.label_slope * np.log((scores[pages] + _LEAST) / (cut + _LEAST))
    scale = np.concatenate([np.sqrt(matrix.prior_variances), [constants.label_bias] * len(dense)])
    l2_penalty = constants.label_l2_penalty * (_ONE_CLASS_PENALTY if values.all() else 1)

    def correction(params: Floats) -> Correction:
        weights = scale * params
        return Correction(Linear(weights[:COLUMNS]), weights[COLUMNS:])

    def odds(params: Floats) -> Floats:
        weights = correction(params)
        return rows.predict(weights.hashed) + weights.dense @ dense

    def gradient(errors: Floats) -> Floats:
        return np.asarray(scale * np.append(rows.column_sums(errors), dense @ errors))

    # Each round minimises a bound on the loss, whose curvature is at most a quarter, so that
    # no labels, however contrary, can make it diverge.
    params, curvature = np.zeros(len(scale)), np.where(is_labelled, 0.25, anchor_weight)
    for _ in range(_ROUNDS):
        shift = odds(params)
        errors = np.where(is_labelled, targets - logistic(prior + shift), -anchor_weight * shift)
        descent = gradient(errors) - l2_penalty * params
        params += solve(lambda step: gradient(curvature * odds(step)), descent, l2_penalty)
    return correction(params)


def logistic(values: Floats) -> Floats:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def logit(probabilities: Floats) -> Floats:
    inside = np.clip(probabilities, 1e-9, 1 - 1e-4)
    return np.asarray(np.log(inside / (1 - inside)))


def _dense(by_list: Floats) -> Floats:
    """A row for the intercept, and one for genre against content."""
    balance = np.log((by_list[0] + 0.1) / (by_list[1] + 0.1))
    return np.array([np.ones(len(balance)), balance])
