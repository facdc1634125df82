"""The scorer of `method=adaptive`. It fits a `Model` to a run's pages, also as they arrive."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import Any

import numpy as np

from genrecrawl.judge.contract import Evidence, Judgement, Score, ScoredPage
from genrecrawl.judge.explanation import why_nothing
from genrecrawl.judge.features import page_features
from genrecrawl.judge.first_look import FirstLook
from genrecrawl.judge.learning import Floats
from genrecrawl.judge.model import VERSION, Chances, Model, band_of, shown_scores
from genrecrawl.judge.request import Sheet
from genrecrawl.judge.subpages import gathered
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

# During a crawl the model is refitted on the latest pages and the best ones, each time the
# number of pages has doubled, up to a longest gap. So the cost of a page stays flat.
_FIRST_REFIT = 16
_LONGEST_GAP = 4096
_LATEST = 768
_BEST = 256
_MOST_LABELLED = 1024
_SOME_CHANCE = 0.01  # the scores among which a published strategy seeks its threshold


class AdaptiveScorer:
    """`examples` are pages known to be wanted, and `direction` is the meaning that they share."""

    def __init__(
        self,
        topic: Topic,
        threshold: float | Callable[[Iterable[float]], float] | None = None,
        *,
        examples: Sequence[Page] = (),
        direction: Floats | None = None,
    ) -> None:
        self._strategy = threshold if callable(threshold) else None  # finds it among the scores
        fixed = None if callable(threshold) else threshold
        self.model = Model.from_topic(topic, fixed, direction)
        self._examples = {page.url: page_features(page) for page in examples}
        self._answered: dict[str, bytes] = {}
        self._latest: deque[tuple[str, bytes]] = deque(maxlen=_LATEST)
        self._best: list[tuple[float, str, bytes]] = []  # a heap
        self._saved: dict[str, Any] | None = None
        self._resume_at(0)

    @property
    def threshold(self) -> float:
        return self.model.threshold

    def first_look(self) -> FirstLook:
        return self.model.first_look()

    def score(self, page: Page) -> Score:
        self._seen += 1
        if self._seen >= self._next_refit:
            best = ((url, features) for _, url, features in self._best)
            if kept := dict(chain(self._answered.items(), best, self._latest)):
                self._fit(kept.items())
            self._resume_at(self._seen)
        score = self.model.score(page)
        self._latest.append((page.url, score.features))
        self._keep_among_best(score.total, page.url, score.features)
        return score

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        """A score is a probability, so the seeds have no special part."""

    def judge(
        self,
        pages: Iterable[ScoredPage],
        labels: Mapping[str, bool],
        opinions: Mapping[str, bool] | None = None,
    ) -> Judgement:
        """Also keeps the fitted model, so that a resumed crawl goes on from it."""
        self.model = replace(self.model, labels=dict(labels), opinions=dict(opinions or {}))
        if next(iter(pages), None) is None:
            return Judgement(self.threshold, [])
        sheet, chances = self._fit((page.url, page.score.features) for page in pages)
        self._best, self._answered = [], {}
        verdicts, titles = [], []
        for page, scores in zip(pages, shown_scores(chances, self.model.has_subject), strict=False):
            verdict = self.model.verdict(page.url, *scores)
            if page.url in self._examples and page.url not in labels:
                verdict = verdict._replace(relevant=True, band=band_of(1.0))
            verdicts.append(verdict)
            titles.append(page.title)
            is_answered = page.url in labels or page.url in self.model.opinions
            if is_answered and len(self._answered) < _MOST_LABELLED:
                self._answered[page.url] = page.score.features
            self._keep_among_best(verdict.score, page.url, page.score.features)
        self._resume_at(len(verdicts))
        if not (self.model.topic.kind or self.model.topic.subject):
            verdicts = gathered(verdicts, titles, {*labels, *self._examples})
        foreign = (chances.total >= self.threshold) & ~chances.in_language
        count = sum(page.url not in labels for page in compress(verdicts, foreign))
        found = any(verdict.relevant for verdict in verdicts)
        why = "" if found else why_nothing(self.model, sheet, chances)
        return Judgement(self.threshold, verdicts, why, {"language": count} if count else {})

    def adopt(self, other: "AdaptiveScorer") -> None:
        """Go on with what another has learnt, by `judge`, from the same run."""
        self.model, self._answered, self._saved = other.model, other._answered, None

    def evidence(self, page: Page) -> Evidence:
        return self.model.evidence(page)

    def state(self) -> dict[str, Any]:
        if self._saved is None:  # the answers are stored apart
            self._saved = replace(self.model, labels={}, opinions={}).to_dict()
        return {"version": f"model {VERSION}", "seen": self._seen, "model": self._saved}

    def restore(self, state: Mapping[str, Any]) -> None:
        """That of another version or topic is passed over: `judge` learns it again."""
        if state.get("version") == f"model {VERSION}":
            saved = Model.from_dict(state["model"])
            if saved.topic == self.model.topic:
                threshold = (saved if self._strategy else self.model).fixed_threshold
                self.model, self._saved = replace(saved, fixed_threshold=threshold), None
                self._resume_at(state["seen"])

    def _fit(self, pages: Iterable[tuple[str, bytes]]) -> tuple[Sheet, Chances]:
        """The examples that are not among the pages come after them."""
        sheet = self.model.request.read(pages)
        if missing := sorted(self._examples.keys() - set(sheet.urls)):
            examples = self.model.request.read((url, self._examples[url]) for url in missing)
            sheet = Sheet.joined([sheet, examples])
        shown = np.array([url in self._examples for url in sheet.urls])
        self.model, chances = self.model.fit(sheet, shown)
        if self._strategy:
            scores = chances.total[chances.in_language & (chances.total > _SOME_CHANCE)]
            threshold = self._strategy(scores) if len(scores) else None
            self.model = replace(self.model, fixed_threshold=threshold)
        self._saved = None
        return sheet, chances

    def _resume_at(self, seen: int) -> None:
        self._seen = seen
        self._next_refit = seen + min(max(seen, _FIRST_REFIT), _LONGEST_GAP)

    def _keep_among_best(self, score: float, url: str, features: bytes) -> None:
        push = heapq.heappush if len(self._best) < _BEST else heapq.heappushpop
        push(self._best, (score, url, features))
