"""How much each page dwells on each word, and which words set some pages apart from others."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.page.record import Page
from genrecrawl.text.terms import TermFinder, content_words, word_stem
from genrecrawl.text.urls import site_of
from genrecrawl.want.topic import Topic

_CHARACTERS = 8_000  # read of each main text
# BM25's constants, close to the scorer's for content terms.
_TITLE_WEIGHT, _SATURATION, _DAMPING = 5.0, 3.0, 0.83
_USUAL_LENGTH, _LEAST_LENGTH = 3_000, 300  # characters
_SMOOTHING = 0.03
_LIKELY_KIND = 0.3


class Passage(NamedTuple):
    """What is kept of a page."""

    site: str
    title: str
    text: str

    @classmethod
    def of(cls, page: Page) -> Self:
        site = site_of(page.url) if page.url.startswith("http") else page.url
        return cls(site, page.title[:200], page.main_text[:_CHARACTERS])

    @property
    def damping(self) -> float:
        return 1 + _DAMPING * (max(len(self.text), _LEAST_LENGTH) / _USUAL_LENGTH - 1)


def is_candidate(page: Page, topic: Topic) -> bool:
    """Whether the page has the topic's kind, and the language of its terms."""
    if page.language not in (None, topic.language):
        return False
    return not topic.kind or sum(page.kinds.get(kind, 0.0) for kind in topic.kind) > _LIKELY_KIND


class WordTable:
    """A row a passage and a column a word; strengths run from 0 to 1."""

    def __init__(self, passages: Sequence[Passage], language: str, *, least_pages: int = 2) -> None:
        self.passages = passages
        self.language = language
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        rows = list(map(self._counts, passages))
        frequency = Counter(stem for row in rows for stem in row)
        stems = [stem for stem, count in frequency.items() if count >= least_pages]
        self.columns = {stem: column for column, stem in enumerate(stems)}
        self.words = [self._spellings[stem].most_common(1)[0][0] for stem in stems]
        counts = np.zeros((len(rows), len(stems)), np.float32)
        for cells, row in zip(counts, rows, strict=True):
            kept = [stem for stem in row if stem in self.columns]
            cells[[self.columns[stem] for stem in kept]] = [row[stem] for stem in kept]
        self.strength: Floats = _saturated(counts)

    def strength_of(self, terms: Sequence[str]) -> Floats:
        """For any terms, also phrases and parts of compounds."""
        finder = TermFinder(terms, self.language)
        counts = [
            np.array(finder.count(passage.text)) / passage.damping
            + _TITLE_WEIGHT * np.minimum(finder.count(passage.title), 1)
            for passage in self.passages
        ]
        return _saturated(np.array(counts).reshape(len(self.passages), len(terms)))

    def contrast(self, inside: Floats, outside: Floats) -> Floats:
        """Each word's worth as a term, given a weight for each row on either side.

        A word's strongest page is left out, so that no page vouches for its own words.
        """
        rows = np.flatnonzero(inside)
        weighted = self.strength[rows] * inside[rows, None]
        own = (weighted.sum(axis=0) - weighted.max(axis=0, initial=0)) / max(inside.sum() - 1, 1)
        usual = outside @ self.strength / max(outside.sum(), 1)
        ratio = (own + _SMOOTHING) / (usual + _SMOOTHING)
        return np.asarray((own - usual).clip(0) * np.log(ratio).clip(0))

    def has(self, word: str) -> bool:
        """In just this spelling: German pages have "Partie", but not English "parties"."""
        stem = word_stem(word, self.language)
        return stem in self.columns and word in self._spellings[stem]

    def stems(self, words: Iterable[str]) -> set[str]:
        return {word_stem(word, self.language) for word in words}

    def _counts(self, passage: Passage) -> dict[str, float]:
        in_text = Counter(content_words(passage.text, self.language))
        in_title = dict.fromkeys(content_words(passage.title, self.language), 1)
        counts: dict[str, float] = defaultdict(float)
        for found, weight in (in_text, 1 / passage.damping), (in_title, _TITLE_WEIGHT):
            for word, count in found.items():
                stem = word_stem(word, self.language)
                counts[stem] += weight * count
                self._spellings[stem][word] += count
        return counts


def _saturated(counts: Floats) -> Floats:
    return counts / (counts + _SATURATION)
