"""BM25F: from where and how often a page has each term, to its genre and content scores."""

from collections.abc import Sequence
from dataclasses import astuple
from types import SimpleNamespace
from typing import NamedTuple, Self

import numpy as np

from genrecrawl.judge.adaptive.batch import Batch, Floats, Integers
from genrecrawl.judge.adaptive.boilerplate import among, counted_blocks
from genrecrawl.judge.adaptive.constants import ListWeights
from genrecrawl.judge.adaptive.excerpt import HEADING, LINK, PATH, TITLE
from genrecrawl.judge.adaptive.terms import Terms

_MAIN_HEADINGS = 2
_LEAD_WORDS = 40
_LEAST_LENGTH = 50  # one word on an all but empty page is no theme


class TermScores(NamedTuple):
    """A sparse matrix of pages by terms: saturated term frequencies, from 0 to 1."""

    page_count: int
    pages: Integers
    terms: Integers
    values: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(part.page_count for part in parts)], dtype=np.int32)
        return cls(
            int(firsts[-1]),
            np.concatenate([part.pages + firsts[n] for n, part in enumerate(parts)]),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.values for part in parts]),
        )


class TermWeighting:
    """Weighs the terms of one topic. Evidence comes as two rows, genre and content."""

    def __init__(
        self, terms: Terms, genre: ListWeights, content: ListWeights, boosts: Floats
    ) -> None:
        self._terms = terms
        self._list = terms.list_of
        # The same fields as in ListWeights, each an array with an entry a term.
        by_term = np.array([astuple(genre), astuple(content)])[self._list].T
        self._weights = of = SimpleNamespace(**dict(zip(vars(genre), by_term, strict=True)))

        # By role of block and by term: what a hit counts for before and after damping by length.
        self._damped, self._fixed = np.ones((5, len(terms))), np.zeros((5, len(terms)))
        self._damped[LINK], self._damped[TITLE], self._damped[PATH] = of.link, 0, 0
        self._fixed[TITLE], self._fixed[PATH] = of.title, of.path

        self._rank = np.arange(len(terms)) - self._list * terms.content.start + 1.0
        is_phrase = [" " in spelling for spelling in terms.spellings]
        weights = boosts * self._rank**-of.order * (1 + of.phrase * is_phrase)
        # So that long and short lists give evidence of one scale.
        sizes = self._by_list(np.ones(len(terms)))
        typical = np.sqrt(self._by_list(weights**2) / sizes)
        self.prior_weights: Floats = weights / typical / sizes**of.list_power

    def term_scores(self, batch: Batch, boilerplate: Integers) -> TermScores:
        of, roles, words, main = self._weights, batch.roles, batch.words, batch.main
        own = ~among(batch.keys, boilerplate)
        counted = counted_blocks(batch, own, self._terms)
        # Genre shows anywhere on a page, the subject in its main text.
        lengths = np.array(
            [
                batch.records["length"] - batch.total(words * ~own),
                batch.records["main_length"] - batch.total(words * (main & ~own)),
            ]
        ).clip(min=_LEAST_LENGTH)
        text, headings = own & main & (roles < TITLE), own & main & (roles == HEADING)
        main_heading = headings & (batch.before(headings) < _MAIN_HEADINGS)

        page, block, term = batch.page_of_hit, batch.block_of_hit, batch.terms
        position = batch.before(words * text)[block] + batch.offsets
        length = lengths[self._list[term], page] / of.usual_length[term]
        damping = (1 + of.damping[term] * (length - 1)) ** of.length_power[term]
        cell = roles[block] * len(self._terms) + term
        worth = self._damped.take(cell) / damping + self._fixed.take(cell)
        worth += of.heading[term] * main_heading[block]
        worth += of.lead[term] * (text[block] & (position < _LEAD_WORDS))
        worth *= np.where(counted[block], 1, of.repeated[term])

        width = max(len(self._terms), 1)
        cell, in_main = page * width + term, main[block]
        inside, outside = np.bincount(cell, worth * in_main), np.bincount(cell, worth * ~in_main)
        [cells] = (inside + outside).nonzero()
        pages, terms = np.divmod(cells, width)
        counts = inside[cells] + np.minimum(outside[cells], of.outside[terms])
        values = counts / (counts + of.saturation[terms])
        return TermScores(len(batch), pages.astype(np.int32), terms.astype(np.uint16), values)

    def evidence(self, table: TermScores, weights: Floats) -> Floats:
        size, pages, terms, values = table
        cells = self._list[terms] * size + pages
        return np.bincount(cells, values * weights[terms], 2 * size).reshape(2, size).astype(float)

    def capped_evidence(self, table: TermScores, cap: float) -> Floats:
        """Evidence in which one stray word cannot go far, however short its list."""
        most = np.where(self._rank == 1, 1, cap / self.prior_weights)
        capped = table._replace(values=np.minimum(table.values, most[table.terms]))
        return self.evidence(capped, self.prior_weights)

    def idf_weights(self, table: TermScores, peers: Floats | None = None) -> Floats:
        """Weights that favour the terms that are rare in this run, or among its weighted `peers`.

        They only shift weight between terms: the best pages keep their evidence, so that a run
        in which every page matches is not held against its pages.
        """
        size, pages, terms, values = table
        peers = np.ones(size) if peers is None else peers
        frequency = np.bincount(terms, peers[pages], len(self._terms))
        idf = np.log1p((peers.sum() + 20) / (frequency + 10))
        weights = self.prior_weights * idf**self._weights.rarity
        page_weights = self.evidence(table, self.prior_weights)[self._list[terms], pages] ** 3
        usage = np.bincount(terms, values * page_weights * peers[pages], len(self._terms)) + 1e-9
        plain, informed = self._by_list(usage * self.prior_weights), self._by_list(usage * weights)
        return np.asarray(weights * plain / informed)

    def _by_list(self, values: Floats) -> Floats:
        """For each term, the sum of a value over the terms of its list."""
        sums: Floats = np.bincount(self._list, values, 2).astype(float)[self._list]
        return sums
