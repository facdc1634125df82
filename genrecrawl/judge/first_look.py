"""The cheap test of whether a page may be wanted, and the score of one that it turns down.

It errs towards reading a page. Quick clues turn most down. The judge then reads the rough text of
the others, at a tenth of the cost of a full reading.
`benchmarks/first_look.py` tells what it loses and what it lets through.
"""

from functools import lru_cache
from math import exp, prod
from operator import mul
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_hexdigest

from genrecrawl.judge.contract import Score
from genrecrawl.judge.features import page_features, subject_features
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.judge.matching import Batch
from genrecrawl.judge.request import Request
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.page.record import Page
from genrecrawl.text.clues import CONTENT, GENRE, Subject, Terms, Wording
from genrecrawl.want.topic import Topic

_HEADLINE, _JUDGED = 100, 2500  # characters
# Logistic regressions, less the log-odds under which a page is not read. A weight each for 1, a
# foreign language, the `mentions`, and the `nearness` of the name and of the opening.
# A list of terms has the pages' own words. A phrase may put its subject in any others.
_BY_PHRASES = (-1.82, 1.2, 1.53, -0.84, 3.71, 3.15, 5.09, 2.38)
_BY_TERMS = (-5.3, 1.2, 3.02, -0.31, 5.8, 0.0, 10.57, 0.0)
_MOST_FOR_OPENING = 4.0  # what it adds to a page that has little else
_EVEN_ODDS = 4.0  # where in those units a page is as likely to be on the subject as not
_LEAST_ODDS = -4.6  # the judge's, for the subject of the rough text: a chance of 1%
_LEAST_AGREEMENT = 0.2  # examples with less may share nothing but their kind
_LEAST_EVIDENCE = 0.255  # the geometric mean of the two lists'
_NO_LIST, _LEAST = 0.33, 0.01  # what an empty list counts for, and a list without a match


class Signs(NamedTuple):
    genre: float  # from 0 to 1
    content: float
    is_hopeful: bool


class FirstLook:
    """It learns nothing. Unless `is_strict`, it goes by the language alone."""

    needs_blocks = False

    def __init__(self, request: Request, answered: frozenset[str], is_strict: bool) -> None:
        self.answered, self._is_strict = answered, is_strict
        self._topic, self.needs_kinds = request.topic, bool(request.topic.kind)
        direction = request.direction
        self._direction = b"" if direction is None else direction.astype(np.float32).tobytes()

    @property
    def key(self) -> str:
        """Looks with one key turn down the same pages, but for those with an answer."""
        parts = self._topic.without_table(), self._direction, self._is_strict
        return xxh3_64_hexdigest(ascii(parts).encode())

    def rejects(self, glance: Page) -> str | None:
        """Why it cannot be wanted: "language", "terms" or "kind"."""
        if glance.url in self.answered:
            return None
        if cause := self._wrong_sort(glance):
            return cause
        if not self._is_strict:
            return None
        page = glance.url, glance.title, glance.main_text[:_JUDGED], glance.language
        may_be_about = self._signs(glance).is_hopeful and (
            self._direction or _subject_odds(self._topic, *page) >= _LEAST_ODDS
        )
        return None if may_be_about else "terms"

    def _wrong_sort(self, glance: Page) -> str | None:
        if not self.takes(glance.language):
            return "language"
        may_fit = not self._is_strict or KindJudge(self._topic.kind).may_fit(glance)
        return None if may_fit else "kind"

    def takes(self, language: str | None) -> bool:
        languages = self._topic.result_languages
        return not (language and languages) or language in languages

    def score(self, glance: Page, most: float) -> Score:
        """Rough and quick, as the page has been turned down and only steering will use this."""
        genre, content, _ = self._signs(glance)
        if shares := [glance.kinds.get(known_kind(name) or "", 0.5) for name in self._topic.kind]:
            genre = min(sum(shares), 1)
        has_subject = bool(self._topic.subject or self._topic.content or self._direction)
        total = min(genre * content, most) * self.takes(glance.language)
        # The judge compares a page's words only with those of its kind and language.
        if self._wrong_sort(glance):
            glance = glance.replace(main_text=glance.main_text[:_HEADLINE] or " ")
        features = page_features(glance)
        total, genre, content = (round(x, 4) for x in (total, genre, content * has_subject))
        return Score(total, genre, content, features=features)

    def _signs(self, glance: Page) -> Signs:
        address = unquote(glance.url.partition("//")[2][:300])
        name = f"{glance.title} {address} {glance.main_text[:_HEADLINE]}"
        return _signs(self._topic, self._direction, name, glance.main_text, glance.language)


@lru_cache(maxsize=64)  # a page that is turned down is scored next
def _signs(topic: Topic, direction: bytes, name: str, text: str, language: str | None) -> Signs:
    if not (clues := _clues(topic, direction)):
        return Signs(1.0, 1.0, True)
    wording = Wording(name, text)
    if isinstance(clues, Subject):
        weights = _BY_PHRASES if topic.subject or direction else _BY_TERMS
        is_foreign = language not in (None, topic.language)
        measures = [1, is_foreign, *clues.mentions(wording), *clues.nearness(name)]
        if (odds := sum(map(mul, weights, measures))) > -_MOST_FOR_OPENING:
            odds += sum(map(mul, weights[-2:], clues.nearness(wording.opening)))
        return Signs(1.0, 1 / (1 + exp(_EVEN_ODDS - odds)), odds > 0)
    genre, content = [*(terms.evidence(wording) for terms in clues), _NO_LIST][:2]
    joint = prod(evidence + _LEAST for evidence in (genre, content)) ** 0.5
    return Signs(genre, content, joint >= _LEAST_EVIDENCE)


@lru_cache(maxsize=4)  # `sift` looks again, once it has a page's kinds
def _subject_odds(topic: Topic, url: str, title: str, text: str, language: str | None) -> float:
    facets = _request(topic).facets
    if not facets or facets[-1].name not in ("subject", "content"):
        return 0.0
    page = Page(url, title, main_text=text, language=language)
    features = page_features(page.replace(glanced=True), subject_features(page))
    return float(facets[-1].first(Batch([url], [features]))[..., 0].max())


_request = lru_cache(maxsize=8)(Request)


@lru_cache(maxsize=8)
def _clues(topic: Topic, direction: bytes) -> Subject | list[Terms]:
    """Beside a kind or a subject, genre terms may only describe the pages."""
    if direction:
        meaning = np.frombuffer(direction, np.float32)
        agree = topic.terms and np.linalg.norm(meaning) >= _LEAST_AGREEMENT
        return Subject(topic.terms, topic.language, meaning) if agree else []
    if topic.genre and not (topic.kind or topic.subject):
        lists = (topic.genre, GENRE), (topic.content, CONTENT)
        return [Terms(terms, topic.language, weighing) for terms, weighing in lists if terms]
    phrases = topic.subject or topic.content
    return Subject(phrases, topic.language) if phrases else []
