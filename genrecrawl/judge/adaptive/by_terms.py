"""Scores where terms tell the genre: genre terms times content terms, and self-training."""

import math

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.adaptive.constants import TermsConstants
from genrecrawl.judge.adaptive.corrections import Answers, logistic
from genrecrawl.judge.adaptive.linear import FeatureMatrix, Linear, fit_ridge
from genrecrawl.judge.adaptive.parameters import Parameters, Scores
from genrecrawl.judge.adaptive.subpages import Subpages, find_subpages
from genrecrawl.judge.adaptive.table import Table
from genrecrawl.judge.adaptive.terms import GENRE, Terms
from genrecrawl.judge.adaptive.weighting import TermWeighting

_USUAL_TOP = 0.4  # the best pages' score, as assumed before the first fit
_EMPTY_LIST = 0.33  # what an empty list counts for: about the least that a wanted page has
_NARROWLY = 1.3  # pages that pass by less than this factor,
_WIDE_GAP = 1.8  # and are below all others by this one, do not pass
_PSEUDO_LABEL_SLOPE = 7.0  # the slope of the pseudo-labels around their cut


class ByTerms:
    """A page that declares one of the `kinds` has the genre, whatever its terms."""

    def __init__(
        self,
        terms: Terms,
        constants: TermsConstants,
        weighting: TermWeighting,
        kinds: tuple[str, ...],
    ) -> None:
        self._kinds = kinds
        self._terms = terms
        self._constants = constants
        self.weighting = weighting

    def initial(self, languages: tuple[str, ...]) -> Parameters:
        return Parameters(self.weighting.prior_weights, self._cut(), languages=languages)

    def predict(self, parameters: Parameters, table: Table) -> Scores:
        by_list = self.score_lists(parameters, table)
        base = self._combine(by_list, table.matrix, parameters.genre)
        total = self._boost(base, table.matrix, parameters.topic, self._constants.topic_gain)
        return Scores(total, by_list)

    def fit(
        self, parameters: Parameters, table: Table, answers: Answers
    ) -> tuple[Scores, Subpages | None]:
        """Fills in the parameters. The scores also count what sub-pages add to their homes."""
        constants, matrix = self._constants, table.matrix
        parameters.term_weights = self.weighting.idf_weights(table.term_scores)
        parameters.has_match = bool(answers.values.any()) or self.has_match(table, len(table.urls))

        by_list = self.score_lists(parameters, table)
        subpages = find_subpages(table.urls, table.titles, self._combine(by_list, matrix, None))
        homes, parts = subpages.homes[subpages.named], subpages.parts[subpages.named]
        for row in by_list:
            np.maximum.at(row, homes, constants.inherited * row[parts])

        if parameters.has_match:
            total = self._self_train(parameters, by_list, matrix, answers)
            parameters.cut = _into_gap(self._cut(top_score(total)), total)
        else:
            total = self._combine(by_list, matrix, None)
        return Scores(total, by_list), subpages if constants.grouping else None

    def has_match(self, table: Table, page_count: int) -> bool:
        """Whether pages have more evidence of each list than chance gives among so many.

        A page on its own needs a wider margin than two do.
        """
        constants = self._constants
        capped = self.weighting.capped_evidence(table.term_scores, constants.max_term_evidence)
        margins = capped[self._terms.lists].min(axis=0) - constants.min_evidence
        chance = constants.min_evidence_growth * math.log10(page_count)
        return bool(margins.max() >= 2 * chance or np.count_nonzero(margins >= chance) >= 2)

    def score_lists(self, parameters: Parameters, table: Table) -> Floats:
        evidence = self.weighting.evidence(table.term_scores, parameters.term_weights)
        evidence[GENRE] *= 1 + self._constants.front_page * table.records["front_page"]
        if self._kinds:
            evidence[GENRE] = evidence[GENRE].clip(min=table.probability_of(self._kinds))
        return np.asarray(np.tanh(evidence / self._constants.evidence_scale))

    def _self_train(
        self, parameters: Parameters, by_list: Floats, matrix: FeatureMatrix, answers: Answers
    ) -> Floats:
        """Fit ridge regressions with the best pages as positives: for genre, then for the topic."""
        constants, variances, (known, values) = self._constants, matrix.prior_variances, answers
        if GENRE in self._terms.lists and constants.genre_gain:
            target = self._targets(by_list[GENRE])
            target[known] = np.maximum(target[known], values)  # "no" may be for the subject
            parameters.genre = fit_ridge(matrix, target, variances, constants.l2_penalty)
        scores = base = self._combine(by_list, matrix, parameters.genre)
        for _ in range(constants.rounds):
            target = self._targets(scores)
            target[known] = values
            parameters.topic = fit_ridge(matrix, target, variances, constants.l2_penalty)
            scores = self._boost(base, matrix, parameters.topic, constants.topic_gain)
        return scores

    def _combine(self, by_list: Floats, matrix: FeatureMatrix, genre: Linear | None) -> Floats:
        """The geometric mean of genre and content, so that a page needs both."""
        gain = self._constants.genre_gain
        first, *second = by_list[self._terms.lists]
        boosted = self._boost(first, matrix, genre, gain) / (1 + gain)
        return np.sqrt(boosted * (second[0] if second else _EMPTY_LIST))

    def _boost(
        self, scores: Floats, matrix: FeatureMatrix, model: Linear | None, gain: float
    ) -> Floats:
        """Boost the pages that are similar to the best ones. No term match, no boost."""
        if model is None or not scores.any():
            return scores
        similarity = matrix.predict(model).clip(0, 1)
        lift = self._constants.lift * similarity * (scores > 0)
        return np.asarray((scores + lift) * (1 + gain * similarity))

    def _targets(self, scores: Floats) -> Floats:
        """Soft pseudo-labels, from 0 to 1."""
        cut = self._constants.positive_cut * top_score(scores)
        return logistic(_PSEUDO_LABEL_SLOPE * (scores / cut - 1))

    def _cut(self, top: float = _USUAL_TOP) -> float:
        """It follows the best pages: fully if they are strong, half way if they are weak."""
        return self._constants.cut * max(top, 0.96 * math.sqrt(top))


def top_score(scores: Floats) -> float:
    """The typical score of the best pages. No number of poor pages moves it, nor one outlier."""
    weights = scores**4
    return float(weights @ scores / weights.sum()) if weights.any() else _USUAL_TOP


def _into_gap(cut: float, scores: Floats) -> float:
    """Raise a cut that would add a few stragglers to a group that stands well apart."""
    clear = scores[scores >= _NARROWLY * cut]
    narrow = scores[(scores >= cut) & (scores < _NARROWLY * cut)]
    if 0 < 2 * len(narrow) < len(clear) and clear.min() >= _WIDE_GAP * narrow.max():
        return _NARROWLY * cut
    return cut
