"""Grouping pages by their words, and describing each group."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genrecrawl.errors import UserError
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Log
from genrecrawl.published.analysis.analyzer import ALL_STEPS, DEFAULT_STEPS, Analyzer
from genrecrawl.published.clustering import kmeans
from genrecrawl.published.clustering.matrix import TermMatrix, count_terms, term_frequencies, tf_idf
from genrecrawl.published.clustering.naming import subject_terms
from genrecrawl.published.clustering.sparse import SparseRows
from genrecrawl.published.clustering.summary import summarise
from genrecrawl.text.language import detect_language
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.wordlists import WordList

MAX_GROUPS = 200
PUBLISHED_K = 3

_STEPS = (*DEFAULT_STEPS, "multiword", "stopwords", "plural")
_SAMPLE_PAGES = 200  # read ahead to learn the languages and how terms are spelt
_SAMPLE_CHARACTERS = 20_000
_MIN_LANGUAGE_SHARE = 0.05
_SHOWN_TERMS = 10
_SUMMARY_TERMS = 100
SUMMARY_PAGES = 5
_NAMING_PAGES = 25


@dataclass(frozen=True)
class Group:
    rows: list[int]  # of the matrix, nearest the centroid first: the first is the representative
    similarities: list[float]  # each row's cosine to the centroid
    terms: list[str]  # those that most set it apart
    summary: str


@dataclass(frozen=True)
class Clustering:
    language: str
    matrix: TermMatrix
    spelt_terms: list[str]  # the matrix's terms as the pages write them
    groups: list[Group]  # largest first
    positions: kmeans.Points  # two coordinates for each row


def cluster(
    log: Log,
    urls: Sequence[str],
    k: int | None = None,
    seed: int = 0,
    *,
    classic: bool = False,
    analyzer: Analyzer | None = None,
) -> Clustering:
    """Put these pages of the log into k groups, or into as many as they seem to form.

    `classic` is the published way: every analysis step, plain counts, and three groups.
    """
    if k is not None and not 1 <= k <= min(len(urls), MAX_GROUPS):
        raise UserError(
            f"Cannot make {k} groups of {len(urls):,} pages. "
            f"Give -k from 1 to {min(len(urls), MAX_GROUPS)}, or leave it out."
        )
    sampled = urls[:: len(urls) // _SAMPLE_PAGES + 1]
    sample = [_excerpt(page) for page in _pages(log, sampled)]
    analyzer = analyzer or analyzer_for(sample, classic)
    matrix = count_terms(_pages(log, urls), analyzer)
    if not matrix.terms:
        raise UserError("These pages hold no words to group them by. Do they need render=auto?")
    vectors, columns = term_frequencies(matrix) if classic else tf_idf(matrix)
    labels, points = assign(vectors, k, seed, classic)

    members = sorted((np.flatnonzero(labels == n) for n in np.unique(labels)), key=len)[::-1]
    terms = [matrix.terms[column] for column in columns]
    spelt = analyzer.spellings(sample)
    groups = []
    for rows in members:
        ranked, similarities, weights = _describe_group(vectors, rows, terms)
        # The most typical, and some from all over: the typical ones often share a site.
        rest = ranked[SUMMARY_PAGES :: len(ranked) // _NAMING_PAGES + 1]
        chosen = [matrix.urls[row] for row in ranked[:SUMMARY_PAGES] + rest]
        sample_pages = list(_pages(log, chosen))
        spelt = analyzer.spellings(map(_excerpt, sample_pages[:SUMMARY_PAGES])) | spelt
        texts = [page.main_text for page in sample_pages[:SUMMARY_PAGES]]
        named = subject_terms(weights, sample_pages, analyzer)[:_SHOWN_TERMS]
        shown = [spelt.get(term, term) for term in named]
        groups.append(Group(ranked, similarities, shown, summarise(texts, weights, analyzer)))
    spelt_terms = [spelt.get(term, term) for term in matrix.terms]
    positions = kmeans.project_2d(points, labels)
    return Clustering(analyzer.language, matrix, spelt_terms, groups, positions)


def analyzer_for(sample: Sequence[str], classic: bool = False) -> Analyzer:
    """For the main language of these texts, with the stopwords of the others among them too."""
    found = Counter(filter(None, map(detect_language, sample)))
    main = max(found, key=found.__getitem__, default="en")
    if classic:
        return Analyzer(main, ALL_STEPS).fitted(sample)
    present = [code for code, n in found.items() if n >= _MIN_LANGUAGE_SHARE * found.total()]
    common = tuple(word for code in present for word in stopwords(code))
    return Analyzer(main, _STEPS, {"stopwords": WordList(common)})


def assign(
    vectors: SparseRows, k: int | None, seed: int, classic: bool = False
) -> tuple[kmeans.Labels, kmeans.Points]:
    """Each row's group, and its principal components, which `classic` uses only for the map."""
    random = np.random.default_rng(seed)
    points = kmeans.reduce_dimensions(vectors, k, random)
    if classic:
        return kmeans.kmeans(vectors, k or PUBLISHED_K, random), points
    return kmeans.kmeans(points, k or kmeans.choose_k(points, random), random), points


def _describe_group(
    vectors: SparseRows, rows: NDArray[np.intp], terms: Sequence[str]
) -> tuple[list[int], list[float], dict[str, float]]:
    """A group's rows and their cosines, the nearest first, and its informative terms' weights."""
    inside = np.zeros(len(vectors), dtype=np.float32)
    inside[rows] = 1
    centroid = np.divide(inside @ vectors, len(rows), dtype=np.float32)
    elsewhere = (1 - inside) @ vectors / max(len(inside) - len(rows), 1)
    cosines = (vectors @ kmeans.l2_normalise(centroid[None])[0])[rows]
    order = np.argsort(-cosines, kind="stable")
    excess = centroid - elsewhere
    best = np.argsort(-excess, kind="stable")[:_SUMMARY_TERMS]
    weights = {terms[column]: float(excess[column]) for column in best if excess[column] > 0}
    return rows[order].tolist(), cosines[order].tolist(), weights


def _pages(log: Log, urls: Iterable[str]) -> Iterator[Page]:
    return filter(None, map(log.page, urls))


def _excerpt(page: Page) -> str:
    return f"{page.title}\n{page.text[:_SAMPLE_CHARACTERS]}"
