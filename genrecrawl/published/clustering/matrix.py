"""Pages as a sparse document-term matrix, and its weighting."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer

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
    counts: csr_array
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

    matrix = csr_array((counts, columns, starts), shape=(len(urls), len(vocabulary)))
    totals = matrix.sum(axis=0)
    order = np.argsort(-totals, kind="stable")
    matrix.indices = np.argsort(order).astype(np.int32)[matrix.indices]
    matrix.has_sorted_indices = False
    matrix.sort_indices()
    names = list(vocabulary)
    terms = [names[column] for column in order]
    df = np.zeros(len(terms), dtype=np.int64)
    np.add.at(df, matrix.indices, 1)
    in_titles = np.array([titled[term] for term in terms], dtype=np.int64)
    return TermMatrix(urls, titles, terms, matrix, totals[order], df, in_titles)


def tf_idf(matrix: TermMatrix) -> tuple[csr_array, NDArray[np.intp]]:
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

    vectors = matrix.counts[:, columns]
    vectors.data = np.log1p(vectors.data, dtype=np.float32)
    vectors.data *= weights[vectors.indices]
    return _unit_rows(vectors), columns


def term_frequencies(matrix: TermMatrix) -> tuple[csr_array, NDArray[np.intp]]:
    """Unit vectors of plain counts, as in the published method, and their terms' columns."""
    columns = np.arange(min(len(matrix.terms), _MAX_FEATURES))
    return _unit_rows(matrix.counts[:, columns].astype(np.float32)), columns


def _unit_rows(vectors: csr_array) -> csr_array:
    for start, end in zip(vectors.indptr[:-1], vectors.indptr[1:], strict=True):
        row = vectors.data[start:end]
        row /= np.linalg.norm(row)  # in place, since a copy of the matrix is large
    return vectors
