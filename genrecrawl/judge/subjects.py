"""One space for pages and for people's wordings, in which each lies near the subjects that it has.

Word vectors know that "tart" is like "pie". They do not know that a page with both is for "someone
with a sweet tooth". So each word has a learnt shift on pages, and another in requests. A word
without one keeps its plain meaning. A phrase is more than its words, so the transformer also finds
the known wordings that are most like it, and it moves towards their subjects.
`training/subject_space.py` fits all this.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.features import HEADLINE_WORDS, KEYWORDS
from genrecrawl.judge.learning import Floats, Integers
from genrecrawl.text.encoder import encode
from genrecrawl.text.vectors import DIMENSIONS, embed, pieces, table, unit

MODEL_FILE = "subjects.npz"
SHIFT_STEP, WORDING_STEP = 1 / 100, 1 / 200
PLAIN_IN_PAGES, PLAIN_IN_PHRASES = 0.5, 0.7  # what the plain meaning counts for beside the shifts

_SHARPNESS = 50  # of the choice among known wordings, by their cosines
_TRUST = (0.5, 0.75), (0.3, 1.0)  # in their subjects, by the nearest one's cosine
_IN_HEADLINE, _LISTED = 0.25, 0.08  # a word's weight, beside the root of a keyword's share


class Placed(NamedTuple):
    """Some phrases in the space."""

    vectors: Floats
    facts: Floats  # how broad each is, how well it is known, and how pages usually lie to it


@dataclass(frozen=True)
class SubjectSpace:
    """`urls` are for benchmarks, which judge each page in a space that never saw its site."""

    page_words: Integers  # rows in the table of vectors
    page_shifts: NDArray[np.int8]
    page_map: Floats  # what a page's plain meaning adds
    phrase_words: Integers
    phrase_shifts: NDArray[np.int8]  # with a last column for the subject's breadth
    usual_page: Floats
    spread: Floats  # the covariance of pages
    projection: Floats  # that shortens the transformer's vectors
    wordings: NDArray[np.int8]  # the known ones, subject by subject
    first_wordings: Integers
    places: NDArray[np.int8]  # of their subjects; then the breadth, and how near their pages lie

    def of_pages(self, heads: NDArray[Any], urls: Sequence[str] = ()) -> Floats:
        shift = np.empty((len(heads), DIMENSIONS), np.float32)
        places = self._page_places[heads["rows"]]
        for page, weights in enumerate(word_weights(heads) * (places >= 0) * SHIFT_STEP):
            shift[page] = weights @ self.page_shifts.take(places[page], axis=0).astype(np.float32)
        plain = plain_meanings(heads)
        return unit(PLAIN_IN_PAGES * plain + plain @ self.page_map + shift)

    def of_phrases(self, phrases: Sequence[str], *, by_words: bool = False) -> Placed:
        """`by_words` spares the transformer."""
        found = np.zeros((len(phrases), DIMENSIONS + 2), np.float32)
        for own, (rows, weights) in zip(found, map(phrase_weights, phrases), strict=True):
            places = self.phrase_words.searchsorted(rows).clip(max=len(self.phrase_words) - 1)
            weights = weights * (self.phrase_words[places] == rows)
            own[:] = *(weights @ self.phrase_shifts[places] * SHIFT_STEP), weights @ weights
        shifted = PLAIN_IN_PHRASES * embed(phrases, DIMENSIONS) + found[:, :DIMENSIONS]
        vectors, of_kin = unit(shifted), np.zeros((4, len(phrases)), np.float32)
        if not by_words:
            kin, nearest = self._kin(phrases)
            places, others = np.hsplit(kin, [DIMENSIONS])
            of_kin[:] = *others.T, 3 * nearest - 2, 2 * (places * vectors).sum(axis=1)
            vectors = unit(vectors + np.interp(nearest, *_TRUST)[:, None] * places)
        facts = (
            *of_kin,
            *found[:, DIMENSIONS:].T,
            np.linalg.norm(shifted, axis=1),
            5 * vectors @ self.usual_page,
            10 * np.sqrt((vectors @ self.spread * vectors).sum(axis=1)),
        )
        return Placed(vectors, np.column_stack(facts))

    def cosines(self, pages: Floats, phrases: Placed, urls: Sequence[str] = ()) -> Floats:
        return pages @ phrases.vectors.T

    def _kin(self, phrases: Sequence[str]) -> tuple[Floats, Floats]:
        """For each: the mean of the `places` that it may mean, and its nearest wording's cosine."""
        meanings = unit(_encoded(tuple(phrases)) @ self.projection) * np.float32(WORDING_STEP)
        cosines = meanings @ self.wordings.astype(np.float32).T
        nearest = cosines.max(axis=1)
        shares = np.exp(_SHARPNESS * (cosines - nearest[:, None]))
        shares = np.add.reduceat(shares, self.first_wordings, axis=1)
        return shares @ self.places * SHIFT_STEP / shares.sum(axis=1, keepdims=True), nearest

    @cached_property
    def _page_places(self) -> Integers:
        """Among `page_words`, or -1."""
        places = np.full(len(table().weights), -1, np.int32)
        places[self.page_words] = np.arange(len(self.page_words))
        return places

    def to_bytes(self) -> bytes:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(io.BytesIO(data)))


_encoded = lru_cache(maxsize=8)(encode)


@cache
def space() -> SubjectSpace:
    resource = files("genrecrawl").joinpath("data", "models", MODEL_FILE)
    return SubjectSpace.from_bytes(resource.read_bytes())


def plain_meanings(heads: NDArray[Any]) -> Floats:
    meanings = unit(heads["meanings"])
    return unit(meanings[:, 0] + meanings[:, 1] / 2)


def word_weights(heads: NDArray[Any]) -> Floats:
    """Of each page's stored words, at length 1."""
    weights = table().weights[heads["rows"]] * (heads["rows"] > 0)
    weights[:, :KEYWORDS] = np.sqrt(heads["shares"].astype(np.float32))
    weights[:, KEYWORDS : KEYWORDS + HEADLINE_WORDS] *= _IN_HEADLINE
    weights[:, KEYWORDS + HEADLINE_WORDS :] *= _LISTED
    return unit(weights)


def phrase_weights(phrase: str) -> tuple[Integers, Floats]:
    rows = np.unique(pieces(phrase))
    return rows, unit(np.sqrt(table().weights[rows]))
