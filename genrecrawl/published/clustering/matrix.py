"""Pages as a sparse document-term matrix, and its weighting."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.clustering.sparse import SparseRows

# Together these bound memory, whatever the pages hold.
MAX_PAGE_CHARACTERS = 200_000
MAX_TERMS_A_PAGE = 1_000
MAX_VOCABULARY = 1_000_000
_LONGEST_TERM = 40

_MAX_FEATURES = 50_000
_MAX_DF = 0.8  # of the pages; commoner terms are the collection's own stopwords
_FEW_PAGES = 50
_TITLE_POWER = 0.25
_TITLE_PRIOR = (0.1, 5)  # as if each term had been in 0.1 of 5 more pages' titles


@dataclass(frozen=True)
class TermMatrix:
    """A row a page and a column a term, the most frequent term first."""

    urls: list[str]
    titles: list[str]
    terms: list[str]
    counts: SparseRows
    totals: NDArray[np.int64]  # for each term: its occurrences,
    pages: NDArray[np.int64]  # the pages that have it,
    titled: NDArray[np.int64]  # and those that have it in their title or first heading


def count_terms(pages: Iterable[Page], analyzer: Analyzer) -> TermMatrix:
    """Read the pages one at a time, keeping nothing of their text but counts."""
    urls, titles = [], []
    vocabulary: dict[str, int] = {}
    titled: Counter[str] = Counter()
    columns, counts, starts = array("i"), array("i"), array("i", [0])
    for page in pages:
        found = Counter(analyzer.tokens(f"{page.title}\n{page.text[:MAX_PAGE_CHARACTERS]}"))
        terms = [t for t in found if 1 < len(t) <= _LONGEST_TERM and not t.isdigit()]
        terms = terms or [t for t in found if not t.isascii()]  # one character a word, as Chinese
        if len(vocabulary) >= MAX_VOCABULARY:
            terms = [term for term in terms if term in vocabulary]
        if len(terms) > MAX_TERMS_A_PAGE:
            terms = sorted(terms, key=found.__getitem__, reverse=True)[:MAX_TERMS_A_PAGE]
        columns.extend([vocabulary.setdefault(term, len(vocabulary)) for term in terms])
        counts.extend(map(found.__getitem__, terms))
        starts.append(len(columns))
        heading = "\n".join([page.title, *page.headings[:1]])
        titled.update(set(analyzer.tokens(heading)).intersection(terms))
        urls.append(page.url)
        titles.append(page.title)

    cells = np.frombuffer(counts, np.intc), np.frombuffer(columns, np.intc)
    totals, df = np.zeros((2, len(vocabulary)), np.int64)
    np.add.at(totals, cells[1], cells[0])
    np.add.at(df, cells[1], 1)
    order = np.argsort(-totals, kind="stable")
    matrix = SparseRows(*cells, np.array(starts, np.intp), len(order)).with_columns(order)
    names = list(vocabulary)
    terms = [names[column] for column in order]
    in_titles = np.array([titled[term] for term in terms], dtype=np.int64)
    return TermMatrix(urls, titles, terms, matrix, totals[order], df[order], in_titles)


def tf_idf(matrix: TermMatrix) -> tuple[SparseRows, NDArray[np.intp]]:
    """Unit vectors of tf-idf weights over the informative terms, and those terms' columns.

    A term weighs more the more often its pages put it in their titles. That marks the words that
    say what a page is about, as against those of its genre and its site, which outnumber them.
    """
    size, df = len(matrix.urls), matrix.pages
    few = size < _FEW_PAGES
    informative = (df >= (2 if few else 3)) & (df <= (size - 1 if few else _MAX_DF * size))
    columns = np.flatnonzero(informative) if informative.any() else np.arange(len(df))
    columns = columns[:_MAX_FEATURES]
    in_titles = (matrix.titled + _TITLE_PRIOR[0]) / (df + _TITLE_PRIOR[1])
    weights = (np.log((size + 1) / df) * in_titles**_TITLE_POWER)[columns].astype(np.float32)

    counts = matrix.counts.with_columns(columns)
    values = np.log1p(counts.values, dtype=np.float32)
    values *= weights[counts.columns]
    return _unit_rows(counts, values), columns


def term_frequencies(matrix: TermMatrix) -> tuple[SparseRows, NDArray[np.intp]]:
    """Unit vectors of plain counts, as in the published method, and their terms' columns."""
    columns = np.arange(min(len(matrix.terms), _MAX_FEATURES))
    counts = matrix.counts.with_columns(columns)
    return _unit_rows(counts, counts.values.astype(np.float32)), columns


def _unit_rows(cells: SparseRows, values: NDArray[np.float32]) -> SparseRows:
    vectors = replace(cells, values=values)
    for _, row in vectors.rows():
        row /= np.linalg.norm(row)  # in place, since a copy of the matrix is large
    return vectors
