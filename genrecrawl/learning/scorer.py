"""The scorer of `method=adaptive`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from genrecrawl.core.evidence import find_evidence
from genrecrawl.core.page import Page
from genrecrawl.core.scoring import Evidence, Judgement, Score, ScoredPage, Verdict, passes
from genrecrawl.core.thresholds import AUTO, automatic_threshold
from genrecrawl.core.topic import Topic
from genrecrawl.learning.relevance.constants import Constants
from genrecrawl.learning.relevance.notes import take_notes
from genrecrawl.learning.relevance.terms import Terms


class AdaptiveScorer:
    def __init__(
        self,
        topic: Topic,
        threshold: float | str | None = None,
        *,
        examples: Sequence[Page] = (),
    ) -> None:
        self._topic = topic
        self._terms = Terms(topic)
        self._constants = Constants()
        self._rule = threshold
        self.threshold: float | None = threshold if isinstance(threshold, float | int) else 0.3

    def score(self, page: Page) -> Score:
        notes, c = take_notes(page, self._terms), self._constants
        words, kinds = notes.blocks["words"].astype(int), notes.blocks["kind"]
        at = notes.hits["block"]
        damping = 1 - c.damping + c.damping * notes.length / c.usual_length
        weights = 1 / damping + np.array([0, 0, c.heading, c.title, c.path])[kinds[at]]
        weights += c.lead * ((words.cumsum() - words)[at] + notes.hits["offset"] < c.lead_words)
        counts = np.bincount(notes.hits["term"], weights, len(self._terms))
        strengths = counts / (counts + c.saturation)
        sides = []
        for side in strengths[self._terms.genre], strengths[self._terms.content]:
            order = np.arange(1, len(side) + 1) ** -c.order
            sides.append(float(np.tanh(side @ order / np.linalg.norm(order))) if len(side) else None)
        known = [side for side in sides if side is not None]
        return Score(known[0] * known[-1], sides[0] or 0.0, sides[1] or 0.0, 0.0, notes.pack())

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        """The cut follows all pages, so the seeds need no special place."""

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        rows = [(page.url, *page.score[:3]) for page in pages]
        scores = np.array([row[1] for row in rows])
        if isinstance(self._rule, float | int):
            cut = float(self._rule)
        elif self._rule in (None, AUTO):
            cut = max(self._constants.floor, self._constants.cut * float(scores.max(initial=0)))
        else:
            cut = automatic_threshold(self._rule, scores)
        verdicts = []
        for url, total, genre, content in rows:
            relevant = labels.get(url, passes(total, cut))
            band = ("sure" if total > 1.3 * cut else "check") if relevant else None
            verdicts.append(Verdict(url, total, genre, content, relevant, band))
        return Judgement(cut, verdicts)

    def evidence(self, page: Page) -> Evidence:
        return find_evidence(self._topic, page)

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Nothing is learnt yet."""
