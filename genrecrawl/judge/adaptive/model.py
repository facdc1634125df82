"""A frozen model: it learns nothing, and judges each page alone, the same way everywhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from genrecrawl.errors import UserError
from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.estimator import Estimator
from genrecrawl.judge.adaptive.excerpt import read_page
from genrecrawl.judge.adaptive.explanation import explain
from genrecrawl.judge.adaptive.features import extract_features
from genrecrawl.judge.adaptive.parameters import Parameters
from genrecrawl.judge.adaptive.terms import CONTENT, GENRE
from genrecrawl.judge.contract import Band, Evidence, Score, ScoredPage, Verdict, passes
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

FORMAT = "genrecrawl-model"
VERSION = 1  # it must rise whenever the same data would give a page another score
NOTHING = 1.0  # the threshold until some page clearly matches; every score is below it
SURE_ODDS = 1.5  # how many times the threshold's odds a "sure" page has

_MIDPOINT = 0.35  # the raw score that is shown as one half
_HOPELESS_KIND = 0.03  # a probability that no terms make up for

_Raw = TypeVar("_Raw", float, Floats)

# Takes a page and its score by terms. Gives the log-odds to add for the subject, or None.
SecondOpinion = Callable[[Page, Score], float | None]


@dataclass(frozen=True)
class Model:
    """`second_opinion` is asked about pages of the right kind and language. It is not saved."""

    estimator: Estimator
    parameters: Parameters
    fixed_threshold: float | None = None
    labels: Mapping[str, bool] = field(default_factory=dict)
    second_opinion: SecondOpinion | None = None

    @classmethod
    def from_topic(
        cls, topic: Topic, threshold: float | None = None, boosts: Mapping[str, float] | None = None
    ) -> Self:
        """A model that has seen no page. It takes for granted that some pages match."""
        estimator = Estimator(topic, Constants(), boosts)
        return cls(estimator, estimator.untrained(), threshold)

    @property
    def topic(self) -> Topic:
        return self.estimator.topic

    @property
    def threshold(self) -> float:
        if self.fixed_threshold is not None:
            return self.fixed_threshold
        return shown(self.parameters.cut) if self.parameters.has_match else NOTHING

    def judge(self, page: Page) -> Verdict:
        total, genre, content, *_ = self.score(page)
        label = self.labels.get(page.url)
        band: Band | None = None
        if passes(total, self.threshold) if label is None else label:
            band = "sure" if label or total >= sure_score(self.threshold) else "check"
        return Verdict(page.url, total, genre, content, band is not None, band)

    def score(self, page: Page) -> Score:
        features = extract_features(read_page(page), self.estimator.terms)
        packed = features.pack()
        score = self.rescore(ScoredPage(page.url, "", Score(0.0, features=packed)))
        if not self.second_opinion or not self.parameters.kinds or self.rejects(page):
            return score
        if (opinion := self.second_opinion(page, score)) is None:
            return score
        packed = features.replace(opinion=np.clip(opinion, -20, 20)).pack()
        return self.rescore(ScoredPage(page.url, "", Score(0.0, features=packed)))

    def rescore(self, page: ScoredPage) -> Score:
        """From the stored features alone."""
        table = self.estimator.read(self.parameters, [page])
        total, by_list = self.estimator.predict(self.parameters, table)
        genre, content = by_list[:, 0].tolist()
        return Score(shown(float(total[0])), genre, content, features=page.score.features)

    def evidence(self, page: Page) -> Evidence:
        return explain(page, self.estimator.terms, self.parameters)

    def has_terms(self, text: str) -> bool:
        """Whether a text, such as a page's markup, has the terms without which no page passes.

        It is the cheapest test, as it needs no parse. Only labels can overrule it.
        """
        terms = self.estimator.terms
        needed = set(terms.lists) - ({GENRE} if self.parameters.kinds or self.topic.kind else set())
        if self.second_opinion:
            needed.discard(CONTENT)
        return not needed or needed <= {terms.list_of[match.term] for match in terms.find(text)}

    def rejects(self, page: Page) -> str | None:
        """Why a page cannot pass, whatever its subject: "language" or "kind"."""
        kinds, languages = self.parameters.kinds, self.parameters.languages
        if self.labels.get(page.url):
            return None
        if languages and page.language not in (None, *languages):
            return "language"
        if kinds and sum(page.kinds.get(k, 0.0) for k in kinds) < _HOPELESS_KIND:
            return "kind"
        return None

    def to_dict(self) -> dict[str, Any]:
        """JSON data."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "topic": self.topic.to_dict(),
            "threshold": self.fixed_threshold,
            "labels": dict(self.labels),
            "parameters": self.parameters.to_dict(),
        }

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        if not isinstance(data, Mapping) or data.get("format") != FORMAT:
            raise UserError("This is no model. Make one with `freeze`.")
        if data.get("version") != VERSION:
            raise UserError(
                f"The model has version {data.get('version')}, and this genrecrawl reads version "
                f"{VERSION}. Freeze its run again, or upgrade genrecrawl."
            )
        try:
            estimator = Estimator(Topic.from_dict(data["topic"]), Constants())
            threshold = None if data["threshold"] is None else float(data["threshold"])
            parameters = Parameters.from_dict(data["parameters"])
            model = cls(estimator, parameters, threshold, dict(data["labels"]))
            model.score(Page("", blocks=model.topic.terms))  # finds parts that do not fit together
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UserError("The model is damaged. Freeze its run again.") from error
        return model


def shown(raw: _Raw) -> _Raw:
    """Raw scores, which have no upper bound, brought between 0 and 1."""
    return raw / (raw + _MIDPOINT)


def sure_score(threshold: float) -> float:
    return SURE_ODDS * threshold / (1 + (SURE_ODDS - 1) * threshold)
