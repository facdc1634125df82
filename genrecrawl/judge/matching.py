"""How pages match some words, by their stems and by their meaning. The networks weigh this."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from genrecrawl.judge import subjects
from genrecrawl.judge.features import (
    HEAD,
    HEADLINE_WORDS,
    KEYWORDS,
    STEMS_START,
    Zone,
    read_heads,
)
from genrecrawl.judge.learning import Floats
from genrecrawl.judge.words import is_known, search_keys
from genrecrawl.text.vectors import DIMENSIONS, embed, pieces, table, unit

# What is measured of each term on each page, after whether each `Zone` has it.
MENTIONS, DENSITY, NEAR_LISTED, NEAR_HEADLINE, NEAR_FIRST, NEAR_ANY, RELATED, ALIKE = range(9, 17)
TEXT_COSINE, HEADLINE_COSINE = range(17, 19)
BM25F = 19  # the saturated count in all zones (Robertson, Zaragoza and Taylor 2004)
SUBJECT_COSINE, ABOVE_USUAL = 20, 21  # in the space of subjects
MEASURES = 22

_FIRST_KEYWORDS = 8
_RELATED, _ALIKE = 0.15, 0.4  # the cosines from which a keyword counts as that
_USUAL_WORDS = 300
_IN_ORDER = np.arange(HEAD["rows"].shape[0])[None]


class Fields(NamedTuple):
    """The constants of BM25F."""

    presence: tuple[float, ...]  # what it adds that a zone has the term
    outside: float  # what a mention outside the main text counts for
    usual_words: int
    saturation: float

    def weigh(self, counts: Floats, batch: "Batch") -> Floats:
        """By page and term, from 0 to 1."""
        bounds = batch.heads["bounds"]
        lengths = (bounds[:, -1:] - bounds[:, Zone.LEAD, None]) / (4 * self.usual_words)
        mentions = counts[..., Zone.LEAD :] @ (1, 1, self.outside)
        weighted = mentions / np.maximum(lengths, 0.5) + np.minimum(counts, 1) @ self.presence
        return np.asarray(weighted / (weighted + self.saturation))


# A genre shows in how many of its terms a page has, a subject in how much it dwells on any.
GENRE_FIELDS = Fields((2, 1, 0, 0, 0, 0, 1.5, 0, 0), 1.0, 300, 1.2)
SUBJECT_FIELDS = Fields((4, 3, 5, 0, 3, 1, 1.5, 0, 0), 0.1, 150, 4.0)


class Batch:
    """The stored features of some pages, unpacked."""

    def __init__(self, urls: Sequence[str], features: Sequence[bytes]) -> None:
        self.urls, self.heads = urls, (heads := read_heads(features))
        self.stems = [data[STEMS_START:] for data in features]
        self.subjects = subjects.space().of_pages(heads, urls)
        self.languages = [code.decode() or None for code in heads["language"].tolist()]
        self.meanings = unit(heads["meanings"])
        rows = heads["rows"]
        if len(rows) == 1:
            distinct, self.places = rows[0], _IN_ORDER
        else:
            distinct, self.places = np.unique(rows, return_inverse=True)
        self.vectors = unit(table().vectors[distinct])
        self.vectors[distinct == 0] = 0

    def __len__(self) -> int:
        return len(self.stems)


class Matcher:
    """A term is a word or a phrase. A list of terms brings its own `vectors`."""

    def __init__(self, terms: Sequence[str], vectors: Floats | None = None) -> None:
        self.terms = terms
        self.vectors = embed(terms, DIMENSIONS) if vectors is None else vectors
        self._is_list = vectors is not None
        self.rarities = np.array([table().weights[pieces(term)].max(initial=0) for term in terms])
        self.known = np.array([all(map(is_known, term.split())) for term in terms], float)
        self._keys = lru_cache(None)(partial(search_keys, terms))

    @cached_property
    def placed(self) -> subjects.Placed:
        return subjects.space().of_phrases(self.terms, by_words=self._is_list)

    def counts(self, batch: Batch) -> Floats:
        """By page, term and zone."""
        counts = np.zeros((len(batch), len(self.terms), len(Zone)), np.float32)
        pages = zip(batch.stems, batch.languages, batch.heads["bounds"].tolist(), strict=True)
        for page, (stems, language, bounds) in enumerate(pages):
            for term, key in enumerate(self._keys(language)):
                if key and key in stems:
                    counts[page, term] = [stems.count(key, *zone) for zone in pairwise(bounds)]
        return counts

    def measure(self, batch: Batch, fields: Fields = SUBJECT_FIELDS) -> Floats:
        """By page, term and measure."""
        counts, bounds = self.counts(batch), batch.heads["bounds"]
        found = np.empty((len(batch), len(self.terms), MEASURES), np.float32)
        found[..., : len(Zone)] = np.minimum(counts, 1)
        mentions = counts[..., Zone.LEAD] + counts[..., Zone.BODY]
        lengths = (bounds[:, Zone.OTHER] - bounds[:, Zone.LEAD])[:, None] / (4 * _USUAL_WORDS)
        found[..., MENTIONS] = np.log1p(mentions) / 2
        found[..., DENSITY] = mentions / (mentions + 0.3 + 2 * lengths)
        found[..., BM25F] = fields.weigh(counts, batch)

        cosines = (batch.vectors @ self.vectors.T)[batch.places]  # by page, row and term
        keywords, shares = cosines[:, :KEYWORDS], batch.heads["shares"][:, None].astype(np.float32)
        found[..., NEAR_LISTED] = cosines[:, KEYWORDS + HEADLINE_WORDS :].max(axis=1)
        found[..., NEAR_HEADLINE] = cosines[:, KEYWORDS : KEYWORDS + HEADLINE_WORDS].max(axis=1)
        found[..., NEAR_FIRST] = keywords[:, :_FIRST_KEYWORDS].max(axis=1)
        found[..., NEAR_ANY] = keywords.max(axis=1)
        for measure, least in (RELATED, _RELATED), (ALIKE, _ALIKE):
            found[..., measure] = 2 * np.sqrt(shares @ np.maximum(keywords - least, 0))[:, 0]
        found[..., TEXT_COSINE:BM25F] = 2 * (batch.meanings @ self.vectors.T).transpose(0, 2, 1)
        cosines = subjects.space().cosines(batch.subjects, self.placed, batch.urls)
        usual, spread = self.placed.facts[:, -2:].T
        found[..., SUBJECT_COSINE] = 3 * cosines
        found[..., ABOVE_USUAL] = (3 * cosines - 0.6 * usual) / (spread + 1e-3)
        return found
