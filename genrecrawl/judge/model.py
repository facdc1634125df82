"""The judge: how likely a page is to be wanted. It is fitted on a run, and then learns no more.

The probability is the product of those of the kind, of each facet, and of nothing excluded.
Answers then correct its log-odds. Each page is judged alone, the same way everywhere.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.errors import UserError
from genrecrawl.judge import format_1
from genrecrawl.judge.answers import Correction
from genrecrawl.judge.contract import Band, Evidence, Score, Verdict, passes
from genrecrawl.judge.explanation import explain
from genrecrawl.judge.facets import SCALES, Facet, Feedback
from genrecrawl.judge.features import page_features
from genrecrawl.judge.first_look import FirstLook
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.judge.learning import Flags, Floats, Integers, Linear, logistic, logit
from genrecrawl.judge.request import Request, Sheet
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

FORMAT = "genrecrawl-model"
VERSION = 3  # it must rise whenever the same data would give a page another score
SURE = 0.8
LOWEST_CUT, USUAL_CUT = 0.25, 0.35

# Doubtful pages are results only beside one that scores this much, or dwells on the very words.
_A_MATCH, _DWELLS = 0.45, 0.4
_NARROWING_TERMS = 3  # so few genre terms narrow a kind, as "interview" does; more describe it
_DESCRIPTION_WEIGHT = 0.25  # of their log-odds, beside the kind's
_MOST_FITTED = 3000  # pages, half of them the best
_CHUNK = 4096


class Chances(NamedTuple):
    """Probabilities, with an entry a page."""

    total: Floats  # in whatever language
    genre: Floats
    content: Floats
    in_language: Flags


@dataclass(frozen=True)
class Model:
    """`labels` are the user's, and decide their pages. A model's `opinions` are weighed."""

    request: Request
    kind: KindJudge
    fixed_threshold: float | None = None
    cut: float = USUAL_CUT
    feedback: Mapping[str, Feedback] = field(default_factory=dict)  # by facet
    correction: Correction | None = None
    labels: Mapping[str, bool] = field(default_factory=dict)
    opinions: Mapping[str, bool] = field(default_factory=dict)
    inherited: Linear | None = None  # the correction of a model of format 1

    @classmethod
    def from_topic(
        cls, topic: Topic, threshold: float | None = None, direction: Floats | None = None
    ) -> Self:
        """A model that has seen no page."""
        return cls(Request(topic, direction), KindJudge(topic.kind), threshold)

    @property
    def topic(self) -> Topic:
        return self.request.topic

    @property
    def threshold(self) -> float:
        return self.cut if self.fixed_threshold is None else self.fixed_threshold

    def fit(self, sheet: Sheet, shown: Flags | None = None) -> tuple["Model", Chances]:
        """What these pages and the answers teach. The `shown` pages are examples."""
        wanted = np.array([self.labels.get(url, False) for url in sheet.urls])
        wanted |= False if shown is None else shown
        kind, of_kind = KindJudge.fit(self.topic.kind, sheet.urls, sheet.kind_features)
        feedback: dict[str, Feedback] = {}
        model = replace(self, kind=kind, feedback=feedback, correction=None)
        genre = self._of_kind(of_kind)
        content: Floats = np.ones(len(sheet))
        in_language = sheet.is_in(self.topic.result_languages)
        for place, facet in enumerate(self.request.facets):
            first, peers = sheet.first[:, place], genre * in_language
            rank = first[:, 1] if self._is_by_terms else first[:, 0]  # evidence, or log-odds
            rows, weights = sample(rank, peers, wanted)
            design = sheet.design(rows, SCALES[facet.name])
            feedback[facet.name] = facet.feedback.fit(
                first[rows], design, weights, 1.0 * wanted[rows]
            )
            genre, content = model._with_facet(sheet, place, genre, content)
        chances = Chances(genre * content * (1 - sheet.excluded), genre, content, in_language)
        # A page in another language is unwanted for that alone, which teaches nothing.
        correction = Correction.fit(
            sheet, (genre, content), self.labels, self.opinions, in_language
        )
        model = replace(model, correction=correction)
        chances = model._corrected(sheet, chances)
        says_it = (sheet.first[..., -1] >= _DWELLS).all(axis=1) & self.has_subject
        least = np.where(says_it, LOWEST_CUT, _A_MATCH)
        is_reached = (genre * content * in_language >= least).any()
        has_match = is_reached or correction or self._is_by_terms  # which has its own test
        cut = best_cut(chances.total[in_language]) if has_match else _A_MATCH
        return replace(model, cut=cut), chances

    def predict(self, sheet: Sheet) -> Chances:
        of_kind = self.kind.probabilities(sheet.urls, sheet.kind_features)
        genre = self._of_kind(of_kind)
        content: Floats = np.ones(len(sheet))
        for place in range(len(self.request.facets)):
            genre, content = self._with_facet(sheet, place, genre, content)
        total = genre * content * (1 - sheet.excluded)
        in_language = sheet.is_in(self.topic.result_languages)
        return self._corrected(sheet, Chances(total, genre, content, in_language))

    def score(self, page: Page) -> Score:
        if page.glanced:
            return self.first_look().score(page, self._most_at_a_glance)
        features = page_features(page)
        found = self.predict(self.request.read([(page.url, features)]))
        if self.inherited:
            found.total[0] = format_1.corrected(found.total[0], page, self.inherited)
        [(total, genre, content)] = shown_scores(found, self.has_subject)
        return Score(total, genre, content, features=features)

    def judge(self, page: Page) -> Verdict:
        return self.verdict(page.url, *self.score(page)[:3])

    def verdict(self, url: str, total: float, genre: float, content: float) -> Verdict:
        label, band = self.labels.get(url), None
        if passes(total, self.threshold) if label is None else label:
            band = band_of(1.0 if label else total)
        return Verdict(url, total, genre, content, band is not None, band)

    def evidence(self, page: Page) -> Evidence:
        return explain(page, self)

    @property
    def has_subject(self) -> bool:
        return bool(self.topic.subject or self.topic.content) or self.request.direction is not None

    def first_look(self) -> FirstLook:
        answered = frozenset({**self.opinions, **self.labels})
        # Answers, or a low threshold, may raise a page that has nothing of the words.
        is_strict = not (self.correction or self.inherited) and self.threshold >= LOWEST_CUT
        return FirstLook(self.request, answered, is_strict)

    @property
    def _is_by_terms(self) -> bool:
        """Then a page's genre and content scores are the evidence of each list."""
        return any(facet.name == "terms" for facet in self.request.facets)

    @property
    def _most_at_a_glance(self) -> float:
        return min(self.threshold, LOWEST_CUT) / 2

    def _of_kind(self, probabilities: Floats) -> Floats:
        """Genre terms and examples may ask for any sort of page, even a home page."""
        by_terms = self.topic.genre or self.request.direction is not None
        return np.ones(len(probabilities)) if by_terms and not self.topic.kind else probabilities

    def _with_facet(
        self, sheet: Sheet, place: int, genre: Floats, content: Floats
    ) -> tuple[Floats, Floats]:
        name, first = self.request.facets[place].name, sheet.first[:, place]
        odds = first[:, 0]
        if feedback := self.feedback.get(name):
            chunks = ((rows, sheet.design(rows, SCALES[name])) for rows in _chunks(len(sheet)))
            odds = np.concatenate([feedback.log_odds(name, first[rows], x) for rows, x in chunks])
        return self._with_odds(self.request.facets[place], odds, genre, content)

    def _with_odds(
        self, facet: Facet, odds: Floats, genre: Floats, content: Floats
    ) -> tuple[Floats, Floats]:
        if facet.name != "genre":
            return genre, logistic(odds)
        if self.topic.kind and len(self.topic.genre) > _NARROWING_TERMS:
            return logistic(logit(genre) + _DESCRIPTION_WEIGHT * odds), content
        return genre * logistic(odds), content

    def _corrected(self, sheet: Sheet, chances: Chances) -> Chances:
        total = chances.total
        if self.correction:
            total = self.correction.predict(sheet, (chances.genre, chances.content))
        if self._is_by_terms:
            genre, content = sheet.first[:, 0, 2:4].astype(float).T
            chances = chances._replace(genre=genre, content=content)
        # What was only glanced at has been turned down by the first look.
        most = np.where(sheet.heads["glanced"], self._most_at_a_glance, 1)
        return chances._replace(total=np.minimum(total, most))

    def to_dict(self) -> dict[str, Any]:
        """JSON data."""
        direction = self.request.direction
        return {
            "format": FORMAT,
            "version": VERSION,
            "topic": self.topic.to_dict(),
            "threshold": self.fixed_threshold,
            "cut": self.cut,
            "labels": dict(self.labels),
            "opinions": dict(self.opinions),
            "direction": None if direction is None else direction.tolist(),
            "kind": self.kind.to_dict(),
            "feedback": {name: learnt.to_dict() for name, learnt in self.feedback.items()},
            "correction": self.correction and self.correction.to_dict(),
            "inherited": self.inherited and self.inherited.to_dict(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        try:
            direction = data["direction"] and np.array(data["direction"], float)
            request = Request(Topic.from_dict(data["topic"]), direction)
            learners = {facet.name: facet.feedback for facet in request.facets}
            model = cls(
                request,
                KindJudge.from_dict(data["kind"]),
                None if data["threshold"] is None else float(data["threshold"]),
                float(data["cut"]),
                {name: learners[name].from_dict(saved) for name, saved in data["feedback"].items()},
                data["correction"] and Correction.from_dict(data["correction"]),
                dict(data["labels"]),
                dict(data["opinions"]),
                data["inherited"] and Linear.from_dict(data["inherited"]),
            )
            model.score(Page("http://host/", blocks=["text"]))  # finds parts that do not fit
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UserError("The model is damaged. Freeze its run again.") from error
        return model


def best_cut(chances: Floats) -> float:
    """The best F1 that can be expected is reached at half its value (Lipton et al. 2014)."""
    right = np.sort(chances)[::-1].cumsum()
    expected = 2 * right / (np.arange(1, len(right) + 1) + chances.sum())
    return round(max(float(expected.max(initial=0)) / 2, LOWEST_CUT), 3)


def band_of(total: float) -> Band:
    return "sure" if total >= SURE else "check"


def shown_scores(chances: Chances, has_subject: bool) -> list[list[float]]:
    """Each page's total, genre and content score, without the noise in the last digits."""
    total, genre, content, in_language = chances
    scores = np.column_stack([total * in_language, genre, content * has_subject])
    return scores.round(4).tolist()  # type: ignore[no-any-return]


def sample(odds: Floats, peers: Floats, wanted: Flags) -> tuple[Integers, Floats]:
    """The rows to fit on, and their weights: the best peers, and some that stand for the rest."""
    rows = np.flatnonzero((peers > 0.02) | wanted)
    if not len(rows):
        return np.zeros(1, int), np.zeros(1)
    if len(rows) <= _MOST_FITTED:
        return rows, peers[rows]
    ranked = rows[np.argsort(-(odds + np.log(peers + 1e-9) + 100 * wanted)[rows], kind="stable")]
    best, rest = np.split(ranked, [_MOST_FITTED // 2])
    # Every nth row could fall in step with the order of pages that score alike.
    some = np.random.default_rng(0).choice(rest, len(best), replace=False)
    return np.r_[best, some], np.r_[peers[best], len(rest) / len(some) * peers[some]]


def _chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + _CHUNK) for first in range(0, count, _CHUNK))
