"""The contract between a way of scoring pages and all that uses one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.reading import NeedsReading

Band = Literal["sure", "check"]


class Score(NamedTuple):
    """Each part is between 0 and 1."""

    total: float
    genre: float = 0.0
    content: float = 0.0
    url: float = 0.0
    features: bytes = b""  # what `page_features` gives, so that judging needs no second parse


class ScoredPage(NamedTuple):
    url: str
    title: str
    score: Score
    source: Source = Source.ARCHIVE


class Verdict(NamedTuple):
    url: str
    score: float
    genre_score: float
    content_score: float
    relevant: bool
    band: Band | None = None  # None unless relevant
    part_of: str | None = None  # the relevant page of which this is a sub-page; not itself relevant


class Judgement(NamedTuple):
    threshold: float
    verdicts: list[Verdict]  # one a page, in the order given
    why_nothing: str = ""  # a sentence or two, if no page is relevant and the scorer knows why
    left_out: Mapping[str, int] = {}  # by cause: the pages that would otherwise be relevant


@dataclass(frozen=True)
class Evidence:
    """Why a page scored as it did. Terms are spelt as in the topic, with their counts."""

    genre_terms: Mapping[str, int] = field(default_factory=dict)
    content_terms: Mapping[str, int] = field(default_factory=dict)
    url_terms: Sequence[str] = ()
    snippet: str = ""
    reasons: Sequence[str] = ()  # plain sentences, for `explain`


class Scorer(Protocol):
    @property
    def threshold(self) -> float | None:
        """The cut for pages as they arrive; None while it waits for `calibrate`."""

    def first_look(self) -> NeedsReading | None:
        """Which pages must be read in full to be scored; None for all.

        It is small, learns nothing and can be pickled, as it also runs in other processes.
        """

    def score(self, page: Page) -> Score:
        """Score a page as it arrives. A scorer that learns also learns from it."""

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        """Take the seeds' scores, once all are in."""

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        """The final word, from the arguments alone. `pages` can be iterated again; labels win."""

    def evidence(self, page: Page) -> Evidence:
        """Explain a page, and learn nothing from it."""

    def state(self) -> dict[str, Any]:
        """What was learnt so far, as JSON data of bounded size."""

    def restore(self, state: Mapping[str, Any]) -> None:
        """Go on from `state()`."""


def passes(score: float, threshold: float) -> bool:
    return score > 0 and score >= threshold
