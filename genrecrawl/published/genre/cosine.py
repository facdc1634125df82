"""The classic scorer (De Assis et al. 2009): cosines in a space of one dimension a topic term."""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Band, Evidence, Judgement, Score, ScoredPage, Verdict, passes
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.analysis.matching import TermMatcher
from genrecrawl.published.evidence import find_evidence, page_text, url_text
from genrecrawl.published.thresholds import AUTO, automatic_threshold
from genrecrawl.reading import NeedsReading, TextIsEnough
from genrecrawl.want.topic import Topic

GENRE_WEIGHT = 0.5  # the rest is the content's
URL_WEIGHT = 0.3  # the rest is the text's
STAND_IN_SEEDS = 10  # an archive has no seeds, so this many of its best pages stand in
SURE_MARGIN = 1.2  # times the threshold


def cosine(counts: Sequence[int]) -> float:
    """Between a topic, whose terms weigh the same, and a text, whose terms weigh 1 + ln(count)."""
    weights = [1 + math.log(count) for count in counts if count]
    if not weights:
        return 0.0
    return min(1.0, math.fsum(weights) / (math.sqrt(len(counts)) * math.hypot(*weights)))


def dimensions(terms: Iterable[str], analyzer: Analyzer) -> dict[tuple[str, ...], str]:
    """Terms by their tokens. Those that read alike share a dimension; one left empty has none."""
    found: dict[tuple[str, ...], str] = {}
    for term in terms:
        if tokens := tuple(analyzer.tokens(term)):
            found.setdefault(tokens, term)
    return found


def genre_share(has_genre: bool, has_content: bool, weight: float = GENRE_WEIGHT) -> float:
    """The genre's part in the text's score: all or nothing when one list is empty."""
    return weight if has_genre and has_content else float(has_genre)


class CosineScorer:
    def __init__(
        self,
        topic: Topic,
        threshold: float | str | None = None,
        *,
        genre_weight: float = GENRE_WEIGHT,
        url_weight: float = URL_WEIGHT,
    ) -> None:
        for name, weight in ("genre_weight", genre_weight), ("url_weight", url_weight):
            if not 0 <= weight <= 1:
                raise UserError(f"{name} is {weight}. Give a number from 0 to 1.")
        self._topic = topic
        self._analyzer = Analyzer.of(topic)
        genre = dimensions(topic.genre, self._analyzer)
        content = dimensions(topic.content, self._analyzer)
        terms = genre | content
        self._matcher = TermMatcher(list(terms.values()), self._analyzer)
        self._genre = [index for index, term in enumerate(terms) if term in genre]
        self._content = [index for index, term in enumerate(terms) if term in content]
        self._genre_weight = genre_share(bool(genre), bool(content), genre_weight)
        self._url_weight = url_weight
        self._rule = AUTO if threshold is None else threshold
        self.threshold = None if isinstance(self._rule, str) else self._rule

    def first_look(self) -> NeedsReading:
        return TextIsEnough()

    def score(self, page: Page) -> Score:
        counts = self._count(page_text(page))
        genre = cosine([counts[index] for index in self._genre])
        content = cosine([counts[index] for index in self._content])
        url = self.similarity(url_text(page.url))
        text = self._genre_weight * genre + (1 - self._genre_weight) * content
        return Score((1 - self._url_weight) * text + self._url_weight * url, genre, content, url)

    def similarity(self, text: str) -> float:
        """The cosine between all the terms and any text, such as a link's anchor."""
        return cosine(self._count(text))

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        self.threshold = self._threshold_from(seed_scores)

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        seeds = [page.score.total for page in pages if page.source is Source.SEED]
        threshold = self._threshold_from(
            seeds or heapq.nlargest(STAND_IN_SEEDS, (page.score.total for page in pages))
        )
        verdicts = []
        for url, _, score, _ in pages:
            relevant = labels.get(url, passes(score.total, threshold))
            band: Band | None = None
            if relevant:
                band = "sure" if url in labels or self._is_sure(score, threshold) else "check"
            verdicts.append(Verdict(url, score.total, score.genre, score.content, relevant, band))
        return Judgement(threshold, verdicts)

    def evidence(self, page: Page) -> Evidence:
        score = self.score(page)
        text_weight = 1 - self._url_weight
        parts = (
            ("genre terms and the text", score.genre, text_weight * self._genre_weight),
            ("content terms and the text", score.content, text_weight * (1 - self._genre_weight)),
            ("terms and the URL", score.url, self._url_weight),
        )
        reasons = [
            f"The cosine between the {sides} is {value:.3f}, and weighs {weight:.0%}."
            for sides, value, weight in parts
            if weight
        ]
        return replace(find_evidence(self._topic, page), reasons=reasons)

    def state(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def restore(self, state: Mapping[str, Any]) -> None:
        if isinstance(self._rule, str):
            self.threshold = state.get("threshold")

    def _count(self, text: str) -> list[int]:
        return self._matcher.count(self._analyzer.tokens(text))

    def _threshold_from(self, seed_scores: Sequence[float]) -> float:
        if isinstance(self._rule, str):
            return automatic_threshold(self._rule, seed_scores)
        return self._rule

    def _is_sure(self, score: Score, threshold: float) -> bool:
        """Well above the threshold, and with a hit from each list that has terms."""
        lacks_list = (self._genre and not score.genre) or (self._content and not score.content)
        return not lacks_list and score.total >= SURE_MARGIN * threshold
