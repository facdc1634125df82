"""What the estimators read of some pages: a row a page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.adaptive.batch import Flags, Floats, Integers, batches
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.linear import Chunk, FeatureMatrix
from genrecrawl.judge.adaptive.weighting import TermScores, TermWeighting
from genrecrawl.judge.contract import ScoredPage
from genrecrawl.judge.page_kind import COLUMNS


class Table(NamedTuple):
    urls: list[str]
    titles: list[str]
    records: np.ndarray  # PAGE records
    term_scores: TermScores
    matrix: FeatureMatrix

    def probability_of(self, kinds: Iterable[str]) -> Floats:
        """That each page is of one of these kinds."""
        columns = [COLUMNS.index(kind) for kind in kinds]
        return np.asarray(self.records["kinds"][:, columns].sum(axis=1, dtype=float))

    def is_in(self, languages: Sequence[str]) -> Flags:
        """Without languages all pages are, and so is always a page of unknown language."""
        found = self.records["language"]
        allowed = (found == b"") | (not languages)
        for code in languages:
            allowed |= found == code.encode()
        return np.asarray(allowed)


def read_table(
    pages: Iterable[ScoredPage], weighting: TermWeighting, repeated: Integers, constants: Constants
) -> Table:
    """`repeated` holds the keys of the sites' boilerplate. There must be a page."""
    urls, titles, records, term_scores, chunks = [], [], [], [], []
    for batch in batches(pages):
        urls += [page.url for page in batch.pages]
        titles += [page.title[:200] for page in batch.pages]
        records.append(batch.records)
        term_scores.append(weighting.term_scores(batch, repeated))
        chunks.append(Chunk(batch.hashed, batch.records["group_sizes"].ravel()))
    matrix = FeatureMatrix(chunks, (constants.keyword_weight, constants.word_weight))
    joined = records[0] if len(records) == 1 else np.concatenate(records)
    return Table(urls, titles, joined, TermScores.joined(term_scores), matrix)
