"""The scorer of `method=adaptive`. It learns from a run's pages, and judges with a `Model`."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.estimator import Estimator, Fit
from genrecrawl.judge.adaptive.explanation import why_nothing
from genrecrawl.judge.adaptive.features import are_current
from genrecrawl.judge.adaptive.model import Model, SecondOpinion, shown, sure_score
from genrecrawl.judge.adaptive.parameters import Parameters
from genrecrawl.judge.contract import Band, Evidence, Judgement, Score, ScoredPage, Verdict
from genrecrawl.judge.page_kind import VERSION
from genrecrawl.judge.thresholds import AUTO, automatic_threshold
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

# During a crawl the model is refitted on the latest pages and the best ones, each time the
# number of pages has doubled, up to a longest gap. So the cost of a page stays flat.
_FIRST_REFIT = 4
_LONGEST_GAP = 4096
_LATEST = 768
_BEST = 256
_MOST_LABELLED = 1024


class AdaptiveScorer:
    """`examples` are pages known to be wanted. They need not be among those that are scored.

    `boosts` multiply the weights of terms. For `second_opinion`, see `Model`.
    """

    def __init__(
        self,
        topic: Topic,
        threshold: float | str | None = None,
        *,
        examples: Sequence[Page] = (),
        boosts: Mapping[str, float] | None = None,
        second_opinion: SecondOpinion | None = None,
        constants: Constants | None = None,
    ) -> None:
        self._estimator = estimator = Estimator(topic, constants or Constants(), boosts)
        self._strategy = threshold if isinstance(threshold, str) and threshold != AUTO else None
        fixed = None if isinstance(threshold, str) else threshold
        self._model = Model(estimator, estimator.initial(), fixed, second_opinion=second_opinion)
        self._model.parameters.has_match |= bool(examples)
        self._saved_parameters: dict[str, Any] | None = None

        self._examples = [self._scored(page) for page in examples]
        self._labels: dict[str, bool] = {}
        self._labelled: list[ScoredPage] = []
        self._latest: deque[ScoredPage] = deque(maxlen=_LATEST)
        self._best: list[ScoredPage] = []
        self._resume_at(0)

    @property
    def threshold(self) -> float:
        return self._model.threshold

    def first_look(self) -> None:
        return None

    def score(self, page: Page) -> Score:
        scored = self._scored(page)
        self._seen += 1
        if self._seen >= self._next_refit:
            self._refit(scored)
            scored = scored._replace(score=self._model.rescore(scored))
        parameters = self._model.parameters
        if not parameters.has_match and scored.score.total > 0:
            table = self._estimator.read(parameters, [scored])
            parameters.has_match = self._estimator.by_terms.has_match(table, self._seen)
        self._latest.append(scored)
        if scored.score.total >= shown(parameters.cut):
            self._keep_among_best(scored)
        return scored.score

    def features(self, page: Page) -> bytes:
        """What `judge` needs of a page. Unlike `score`, it learns nothing."""
        return self._model.score(page).features

    def can_judge(self, features: bytes) -> bool:
        """Whether stored features were made by this version, and for this topic's terms."""
        return are_current(features, self._estimator.terms)

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        """The threshold follows all pages, so the seeds have no special part."""

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        """Also keeps the fitted model, so that a resumed crawl goes on from it."""
        if next(iter(pages), None) is None:
            return Judgement(self.threshold, [])
        self._labels = dict(labels)
        training = _WithExamples(pages, self._examples)
        fit = self._fit(training)
        verdicts = self._verdicts(fit)[: training.own_count]

        best = {verdict.url for verdict in heapq.nlargest(_BEST, verdicts, lambda v: v.score)}
        self._best, self._labelled = [], []
        for page, verdict in zip(pages, verdicts, strict=False):
            if page.url in labels and len(self._labelled) < _MOST_LABELLED:
                self._labelled.append(page)
            elif page.url in best:
                self._best.append(page._replace(score=page.score._replace(total=verdict.score)))
        self._resume_at(len(verdicts))
        if any(verdict.relevant for verdict in verdicts):
            return Judgement(self.threshold, verdicts)
        return Judgement(self.threshold, verdicts, why_nothing(fit, self._estimator.terms))

    def freeze(self) -> Model:
        """What has been learnt so far, exactly as it would be after saving and loading."""
        parameters = Parameters.from_dict(self._model.parameters.to_dict())
        return replace(self._model, parameters=parameters, labels=dict(self._labels))

    def evidence(self, page: Page) -> Evidence:
        return self._model.evidence(page)

    def state(self) -> dict[str, Any]:
        parameters = self._model.parameters
        self._saved_parameters = self._saved_parameters or parameters.to_dict()
        return {
            "version": VERSION,
            "terms": self._estimator.terms.digest,
            "seen": self._seen,
            "strategy_cut": self._model.fixed_threshold if self._strategy else None,
            "model": self._saved_parameters | {"has_match": parameters.has_match},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """The state of another version is passed over: `judge` learns it again from the pages."""
        if (state.get("version"), state.get("terms")) == (VERSION, self._estimator.terms.digest):
            self._adopt(Parameters.from_dict(state["model"]), state["strategy_cut"])
            self._resume_at(state["seen"])

    def _scored(self, page: Page) -> ScoredPage:
        return ScoredPage(page.url, page.title[:200], self._model.score(page))

    def _resume_at(self, seen: int) -> None:
        self._seen = seen
        self._next_refit = seen + min(max(seen, _FIRST_REFIT), _LONGEST_GAP)

    def _keep_among_best(self, page: ScoredPage) -> None:
        self._best.append(page)
        if len(self._best) >= 2 * _BEST:
            self._best = heapq.nlargest(_BEST, self._best, lambda page: page.score.total)

    def _refit(self, newest: ScoredPage) -> None:
        kept = (*self._examples, *self._labelled, *self._best, *self._latest, newest)
        self._fit(list({page.url: page for page in kept}.values()))
        self._resume_at(self._seen)

    def _fit(self, pages: Iterable[ScoredPage]) -> Fit:
        fit = self._estimator.fit(pages, self._labels, [page.url for page in self._examples])
        scores = shown(fit.scores.total)
        cut = automatic_threshold(self._strategy, scores[scores > 0]) if self._strategy else None
        self._adopt(fit.parameters, cut)
        return fit

    def _adopt(self, parameters: Parameters, strategy_cut: float | None) -> None:
        fixed = strategy_cut if self._strategy else self._model.fixed_threshold
        self._model = replace(self._model, parameters=parameters, fixed_threshold=fixed)
        self._saved_parameters = None

    def _verdicts(self, fit: Fit) -> list[Verdict]:
        urls, scores, threshold = fit.table.urls, shown(fit.scores.total), self.threshold
        answers = {page.url: True for page in self._examples} | self._labels
        passing = (scores > 0) & (scores >= threshold)
        relevant = np.array(list(map(answers.get, urls, passing)), bool)
        doubtful = scores < sure_score(threshold)
        homes = fit.subpages.group(relevant, doubtful) if fit.subpages else {}
        verdicts = []
        rows = zip(urls, scores.tolist(), *fit.scores.by_list.tolist(), strict=True)
        for page, (url, score, genre, content) in enumerate(rows):
            part_of = urls[homes[page]] if page in homes and url not in answers else None
            band: Band | None = None
            if relevant[page] and not part_of:
                band = "check" if doubtful[page] and url not in answers else "sure"
            verdicts.append(Verdict(url, score, genre, content, band is not None, band, part_of))
        return verdicts


@dataclass
class _WithExamples:
    """A run's pages, and after them the examples that are not among them."""

    pages: Iterable[ScoredPage]
    examples: Sequence[ScoredPage]
    own_count: int = 0

    def __iter__(self) -> Iterator[ScoredPage]:
        missing = {page.url: page for page in self.examples}
        self.own_count = 0
        for page in self.pages:
            missing.pop(page.url, None)
            self.own_count += 1
            yield page
        yield from missing.values()
