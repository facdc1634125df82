"""The cheap test of whether a page may be wanted, and the score of one that it turns down."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from genrecrawl.judge.contract import Score
from genrecrawl.judge.features import page_features
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.judge.learning import Flags, Floats, logistic
from genrecrawl.judge.request import Request
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.page.record import Page

_HOPELESS = -6.0  # the logarithm of the chance at a glance below which a page is not read


@dataclass(frozen=True)
class FirstLook:
    """Whether a page that was glanced at may be wanted. It learns nothing."""

    request: Request
    answered: frozenset[str]
    is_strict: bool

    def __call__(self, page: Page) -> bool:
        return self.rejects(page) is None

    def rejects(self, page: Page) -> str | None:
        """Why it cannot be wanted: "language", "kind" or "terms"."""
        topic = self.request.topic
        if page.url in self.answered:
            return None
        if topic.result_languages and page.language not in (None, *topic.result_languages):
            return "language"
        if not self.is_strict:
            return None
        if topic.kind and not KindJudge(topic.kind).may_fit(page):
            return "kind"
        sheet = self.request.read([(page.url, page_features(page))])
        return "terms" if self.request.facets and not self._is_hopeful(sheet.first)[0] else None

    def score(self, page: Page, most: float) -> Score:
        """Rough and quick, as the page has been turned down and only steering will use this."""
        topic, features = self.request.topic, page_features(page)
        shares = [page.kinds.get(known_kind(name) or "", 0.5) for name in topic.kind]
        genre = min(sum(shares), 1) if shares else 1.0
        content = float(logistic(self.request.read([(page.url, features)]).first[0, :, 0]).prod())
        is_in = not topic.result_languages or page.language in (None, *topic.result_languages)
        scores = min(genre * content, most) * is_in, genre, content
        total, genre, content = (round(score, 4) for score in scores)
        return Score(total, genre, content, features=features)

    def among(self, pages: Iterable[tuple[str, bytes]]) -> Iterator[str]:
        """Those that it may want, as far as their stored features tell."""
        for sheet in self.request.sheets(pages):
            hopeful = sheet.is_in(self.request.topic.result_languages)
            if self.is_strict:
                hopeful &= self._is_hopeful(sheet.first)
            both = zip(sheet.urls, hopeful, strict=True)
            yield from (url for url, may in both if may or url in self.answered)

    def _is_hopeful(self, first: Floats) -> Flags:
        # Beside a kind, genre terms may only describe it.
        topic = self.request.topic
        needed = first[:, bool(topic.kind and topic.genre and self.request.direction is None) :, 0]
        return np.asarray(np.logaddexp(0, -needed).sum(axis=1) < -_HOPELESS)
