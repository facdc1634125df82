"""Scores for a topic with a kind: P(the page is of the kind) times P(it is on the subject).

The kind model gives the first, which genre terms refine. Content terms give the second, which the
keywords of the run's best pages refine, as in Rocchio's pseudo-relevance feedback.
"""

import math

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.adaptive.by_terms import top_score
from genrecrawl.judge.adaptive.constants import KindConstants
from genrecrawl.judge.adaptive.corrections import Answers, logistic, logit
from genrecrawl.judge.adaptive.hashing import COLUMNS, KEYWORD_COLUMNS
from genrecrawl.judge.adaptive.linear import FeatureMatrix, Linear
from genrecrawl.judge.adaptive.parameters import Parameters, Scores
from genrecrawl.judge.adaptive.table import Table
from genrecrawl.judge.adaptive.terms import CONTENT, Terms
from genrecrawl.judge.adaptive.weighting import TermWeighting

CUT = 0.35  # the score at `min_probability`
_SCORE_SLOPE = 3.5  # log-odds for each e-fold of the score
_LEAST_EVIDENCE = 0.05  # added, so that a page without terms has finite log-odds
_LEAST_BEFORE_OPINION = -2.0  # terms count for no less, in log-odds, beside a second opinion
_SIMILARITIES = -0.5, 1.5  # 0 is typical of the pages off the subject, 1 of those on it
_PRIOR_POSITIVES = 2.0  # with so many pages on the subject, their keywords count half
_PRIOR_NEGATIVES = 3.0

# Genre terms that most pages of the kind have only describe it. Others narrow it, as "interview"
# does with articles, and then a page needs them as the best pages have them.
_DESCRIBING_CUT = 0.05
_NARROWING_CUT = 0.55  # times the best pages' evidence
_NARROWING_SHARES = 0.08, 0.2  # the median page's share of that: narrowing below, describing above
_GENRE_GATE_SLOPE = 4.0
_SHORT_LIST = 3  # is taken to narrow the kind, until pages tell
_ENOUGH_OF_THE_KIND = 10


class ByKind:
    def __init__(self, terms: Terms, constants: KindConstants, weighting: TermWeighting) -> None:
        self._genre_count = terms.genre.stop
        self._has_subject = CONTENT in terms.lists
        self._constants = constants
        self._least_odds = math.log(constants.min_probability / (1 - constants.min_probability))
        self.weighting = weighting

    def initial(self, kinds: tuple[str, ...], languages: tuple[str, ...]) -> Parameters:
        narrows = self._genre_count <= _SHORT_LIST
        return Parameters(
            self.weighting.prior_weights,
            CUT,
            kinds,
            languages,
            has_match=True,
            genre_cut=_NARROWING_CUT * self._constants.usual_genre if narrows else _DESCRIBING_CUT,
            subject_cut=self._constants.subject_cut,
        )

    def predict(self, parameters: Parameters, table: Table) -> Scores:
        genre, content = self.weighting.evidence(table.term_scores, parameters.term_weights)
        probability = of_kind = self._of_kind(parameters, table, genre)
        if self._has_subject:
            odds = self._subject_odds(parameters, table, content)
            if parameters.topic:
                similarity = table.matrix.predict(parameters.topic)
                odds += similarity.clip(*parameters.similarity_range)
            supported = (content > 0) | ~np.isnan(table.records["opinion"])
            probability = of_kind * logistic(odds) * supported
        margin = logit(probability) - self._least_odds
        total = CUT * np.exp(margin / _SCORE_SLOPE) * (probability > 0)
        return Scores(total, np.array([of_kind, np.tanh(content)]))

    def fit(self, parameters: Parameters, table: Table, answers: Answers) -> tuple[Scores, None]:
        """Fills in the parameters."""
        constants, (known, values) = self._constants, answers
        peers = table.probability_of(parameters.kinds) * table.is_in(parameters.languages)
        peers[known] = np.maximum(peers[known], values)
        parameters.term_weights = self.weighting.idf_weights(table.term_scores, peers)
        genre, content = self.weighting.evidence(table.term_scores, parameters.term_weights)
        if self._genre_count and np.count_nonzero(peers > 0.5) >= _ENOUGH_OF_THE_KIND:
            parameters.genre_cut = _genre_cut(genre[peers > 0.5])
        if self._has_subject:
            on_subject = logistic(1.5 * self._subject_odds(parameters, table, content))
            on_subject[known] = np.maximum(on_subject[known], values)  # "no" may be for the kind
            positives, negatives = peers * on_subject, peers * (1 - on_subject)
            trust = positives.sum() / (positives.sum() + _PRIOR_POSITIVES)
            presence = 1.0 if values.any() else self._presence(table, peers)
            best = np.sort(content[peers > constants.min_probability])[-3:]
            top = float(best.mean()) / constants.usual_top if len(best) else 1.0
            followed = constants.trained_cut * np.clip(top, 0.6, 1.5) ** constants.follow_top
            cuts = constants.lone_cut, followed
            parameters.subject_cut = float(np.interp(presence, (0, 1), cuts))
            gain = constants.similarity_gain * trust * presence
            gain *= negatives.sum() / (negatives.sum() + _PRIOR_NEGATIVES)
            weights, bias = _rocchio(table.matrix, positives, negatives)
            offset = constants.similarity_offset
            parameters.topic = Linear(gain * weights, gain * (bias - offset))
            low, high = (gain * (similarity - offset) for similarity in _SIMILARITIES)
            parameters.similarity_range = low, high
        return self.predict(parameters, table), None

    def _presence(self, table: Table, peers: Floats) -> float:
        """From 0 to 1: whether the subject occurs in the run at all, and not just its terms.

        Chance gives one page some of the vaguer terms. It seldom gives two pages many terms, or
        one page the first term as its theme.
        """
        scores, of_kind = table.term_scores, peers > self._constants.min_probability
        content = self.weighting.evidence(scores, self.weighting.prior_weights)[CONTENT]
        second_best = np.sort(np.append(content[of_kind], [0, 0]))[-2]
        first_term = scores.values[(scores.terms == self._genre_count) & of_kind[scores.pages]]
        support = second_best + 0.8 * first_term.max(initial=0) ** 2
        chance = self._constants.chance_support * min(1, 0.5 + np.log10(of_kind.sum() + 1) / 3)
        return float(np.interp(support / chance, (1, 1.15), (0, 1)))

    def _of_kind(self, parameters: Parameters, table: Table, genre: Floats) -> Floats:
        probability = table.probability_of(parameters.kinds)
        if not self._genre_count:
            return probability
        constants = self._constants
        shift = constants.genre_slope * np.log((genre + 0.15) / (constants.usual_genre + 0.15))
        gate = logistic(_GENRE_GATE_SLOPE * np.log((genre + 0.02) / parameters.genre_cut))
        return np.asarray(logistic(logit(probability) + shift) * gate * (probability > 0))

    def _subject_odds(self, parameters: Parameters, table: Table, content: Floats) -> Floats:
        ratio = (content + _LEAST_EVIDENCE) / parameters.subject_cut
        odds, opinion = self._constants.subject_slope * np.log(ratio), table.records["opinion"]
        return np.where(np.isnan(opinion), odds, odds.clip(min=_LEAST_BEFORE_OPINION) + opinion)


def _genre_cut(evidence: Floats) -> float:
    """From the genre evidence of the pages of the kind."""
    top = top_score(evidence)
    cuts = max(_NARROWING_CUT * top, _DESCRIBING_CUT), _DESCRIBING_CUT
    return float(np.interp(np.median(evidence) / top, _NARROWING_SHARES, cuts))


def _rocchio(matrix: FeatureMatrix, positives: Floats, negatives: Floats) -> Linear:
    """The difference of two centroids of keywords, scaled to predict 1 and 0 for their pages."""
    frequency = matrix.column_totals(positives + negatives)
    idf = np.log((positives.sum() + negatives.sum() + 1) / (frequency + 0.5)).clip(min=0)
    weights = np.zeros(COLUMNS)
    for sign, pages in (1, positives), (-1, negatives):
        # Without each keyword's best page, so that no page vouches for itself.
        centroid = (matrix.column_totals(pages) - matrix.column_maxima(pages)) / (pages.sum() + 0.5)
        weights[KEYWORD_COLUMNS] += (sign * centroid * idf**2)[KEYWORD_COLUMNS]
    predicted = matrix.predict(Linear(weights))
    high, low = (pages @ predicted / (pages.sum() + 1e-9) for pages in (positives, negatives))
    spread = max(high - low, 0) + 0.1 * abs(high) + 1e-3
    return Linear(weights / spread, float(-low / spread))
