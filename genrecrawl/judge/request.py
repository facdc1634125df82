"""A topic as the judge takes it apart, and a run's pages as they answer to those parts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.by_examples import Examples
from genrecrawl.judge.by_terms import GenreAndContent
from genrecrawl.judge.exclusions import Exclusions
from genrecrawl.judge.facets import Facet, Phrases, Scales, TermList, best_wording
from genrecrawl.judge.features import HEAD, STEMS_START
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.judge.learning import Design, Flags, Floats, Integers
from genrecrawl.judge.matching import Batch
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.want.topic import Topic

_BATCH = 128
_ALTERNATIVES = 3  # so few content terms each name the subject; more describe it together
_SUBJECT_STEPS = 300
_KEPT = np.dtype(
    [("language", "S2"), ("glanced", "?"), ("kind", "u1"), ("columns", HEAD["columns"])]
)


class Request:
    """With a `direction`, the topic's terms were drawn from examples, which lie that way."""

    def __init__(self, topic: Topic, direction: Floats | None = None) -> None:
        self.topic, self.direction = topic, direction
        self.exclusions = Exclusions(topic) if topic.exclude else None
        self._unwanted_kinds = KindJudge(tuple(filter(known_kind, topic.exclude)))
        self.facets: list[Facet] = []
        if direction is not None:
            terms = (*topic.content, *topic.genre)
            self.facets.append(Examples(terms, topic.language, direction))
            return
        if topic.genre and not (topic.kind or topic.subject):
            self.facets.append(GenreAndContent(topic))
            return
        if topic.genre:
            self.facets.append(TermList("genre", topic.genre, topic.language))
        if topic.subject or 0 < len(topic.content) <= _ALTERNATIVES:
            self.facets.append(Phrases(topic.subject or topic.content, topic.language))
        elif topic.content:
            self.facets.append(TermList("content", topic.content, topic.language))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.topic, self.direction)

    def read(self, pages: Iterable[tuple[str, bytes]]) -> "Sheet":
        """From each page's URL and features. There must be a page."""
        return Sheet.joined(self.sheets(pages))

    def sheets(self, pages: Iterable[tuple[str, bytes]]) -> Iterator["Sheet"]:
        remaining = iter(pages)
        while some := list(islice(remaining, _BATCH)):
            urls, features = zip(*some, strict=True)
            batch = Batch(urls, features)
            of_kind = [data[HEAD.itemsize : STEMS_START] for data in features]
            # Most glances have the same, which is kept once.
            kind_features = list(map(dict(zip(of_kind, of_kind, strict=True)).__getitem__, of_kind))
            yield Sheet(
                list(urls),
                kind_features,
                batch.heads[list(_KEPT.names or ())].astype(_KEPT),
                (batch.subjects * _SUBJECT_STEPS).round().clip(-127, 127).astype(np.int8),
                self.first(batch),
                self._excluded(batch, kind_features),
            )

    def first(self, batch: Batch) -> Floats:
        """By page and facet, what `Facet.first` gives for the best wording."""
        if not self.facets:
            return np.zeros((len(batch), 0, 2))
        return np.stack([best_wording(facet.first(batch)) for facet in self.facets], axis=1)

    def _excluded(self, batch: Batch, kind_features: list[bytes]) -> Floats:
        if not self.exclusions:
            return np.zeros(len(batch))
        found: Floats = self.exclusions.by_phrase(batch).max(axis=1)
        if self._unwanted_kinds.names:
            found = np.maximum(found, self._unwanted_kinds.probabilities(batch.urls, kind_features))
        return found


@dataclass(frozen=True)
class Sheet:
    """All that judging needs once the words have been matched, with an entry a page."""

    urls: list[str]
    kind_features: list[bytes]
    heads: NDArray[Any]
    subjects: Integers
    first: Floats
    excluded: Floats  # the probability

    @classmethod
    def joined(cls, sheets: Iterable[Self]) -> Self:
        """Each is let go once it is added, so that a large run is never held twice."""
        urls, kinds, buffers = [], [], [bytearray() for _ in fields(cls)[2:]]
        for sheet in sheets:
            own_urls, own_kinds, *arrays = vars(sheet).values()
            urls += own_urls
            kinds += own_kinds
            for buffer, array in zip(buffers, arrays, strict=True):
                buffer += array.tobytes()
        both = zip(buffers, arrays, strict=True)
        whole = (np.ndarray((len(urls), *a.shape[1:]), a.dtype, buffer) for buffer, a in both)
        return cls(urls, kinds, *whole)

    def __len__(self) -> int:
        return len(self.urls)

    def design(self, rows: Integers | slice, scales: Scales, *others: Floats) -> Design:
        return scales.design(self.subjects[rows], self.heads["columns"][rows], *others)

    def is_in(self, languages: Sequence[str]) -> Flags:
        """A page whose language cannot be told is in any."""
        if not languages:
            return np.ones(len(self), bool)
        codes = np.array(["", *languages], "S2")
        return np.asarray((self.heads["language"][:, None] == codes).any(axis=1))
