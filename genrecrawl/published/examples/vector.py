"""The published scorer for examples: a cosine over the whole vocabulary."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from genrecrawl.judge.contract import Band, Evidence, Judgement, Score, ScoredPage, Verdict, passes
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.evidence import find_evidence, page_text
from genrecrawl.published.thresholds import AUTO, automatic_threshold
from genrecrawl.reading import NeedsReading, TextIsEnough
from genrecrawl.want.topic import Topic

PUBLISHED_THRESHOLD = 0.30
SURE_MARGIN = 1.2  # times the threshold
_SHOWN_TERMS = 10


class Centroid:
    """The mean of the examples' term frequencies, each example having the same length."""

    def __init__(self, examples: Sequence[Page], analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        texts = list(map(page_text, examples))
        self.spellings = analyzer.spellings(texts)
        total: dict[str, float] = {}
        for text in texts:
            for term, weight in self._vector(text).items():
                total[term] = total.get(term, 0.0) + weight
        self.weights = _unit(total)

    def contributions(self, text: str) -> dict[str, float]:
        """Each shared term's part in the cosine."""
        weights = self.weights
        return {t: w * weights[t] for t, w in self._vector(text).items() if t in weights}

    def similarity(self, text: str) -> float:
        return min(1.0, math.fsum(self.contributions(text).values()))

    def _vector(self, text: str) -> dict[str, float]:
        return _unit(Counter(self._analyzer.tokens(text)))


class VectorScorer:
    """It tells no genre from content: the cosine is given as the content's score."""

    def __init__(self, centroid: Centroid, topic: Topic, threshold: float | str | None) -> None:
        self._centroid = centroid
        self._topic = topic
        self.similarity = centroid.similarity
        self._rule = PUBLISHED_THRESHOLD if threshold is None or threshold == AUTO else threshold
        self.threshold = None if isinstance(self._rule, str) else self._rule

    def first_look(self) -> NeedsReading:
        return TextIsEnough()

    def score(self, page: Page) -> Score:
        similarity = self.similarity(page_text(page))
        return Score(similarity, content=similarity)

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        self.threshold = self._threshold_from(seed_scores)

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        rows = [(page.url, page.score.total, page.source) for page in pages]
        seeds = [score for _, score, source in rows if source is Source.SEED]
        threshold = self._threshold_from(seeds or [score for _, score, _ in rows])
        verdicts = []
        for url, score, _ in rows:
            relevant = labels.get(url, passes(score, threshold))
            band: Band = "sure" if url in labels or score >= SURE_MARGIN * threshold else "check"
            verdicts.append(Verdict(url, score, 0.0, score, relevant, band if relevant else None))
        return Judgement(threshold, verdicts)

    def evidence(self, page: Page) -> Evidence:
        parts = self._centroid.contributions(page_text(page))
        reasons = [f"The cosine between its words and the examples' is {sum(parts.values()):.3f}."]
        if parts:
            largest = heapq.nlargest(_SHOWN_TERMS, parts, key=parts.__getitem__)
            spelt = (f"{self._centroid.spellings.get(t, t)} {parts[t]:.3f}" for t in largest)
            reasons.append(f"Its largest parts: {', '.join(spelt)}.")
        found = find_evidence(self._topic, page)
        return Evidence(content_terms=found.content_terms, snippet=found.snippet, reasons=reasons)

    def state(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def restore(self, state: Mapping[str, Any]) -> None:
        if isinstance(self._rule, str):
            self.threshold = state.get("threshold")

    def _threshold_from(self, scores: Sequence[float]) -> float:
        rule = self._rule
        return automatic_threshold(rule, scores) if isinstance(rule, str) else rule


def _unit(vector: Mapping[str, float]) -> dict[str, float]:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}
