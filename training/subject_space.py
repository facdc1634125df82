"""Fit the space in which pages and people's wordings lie near their subjects.

`subject_tags.tsv` gives subjects to the pages of `webs/modern` and the English texts of `genres/`.
`subject_wordings.tsv` gathers those tags into subjects, each in many wordings. Both are
model-written. A subject's place is between its wordings and what sets its pages apart. Ridge
regression then shifts each word, so that pages and wordings come to lie at their subjects' places.

python -m training.subject_space
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.cases import marked, stored
from benchmarks.held_out import FOLDS, MODELS, fold_of, labelled_texts
from genrecrawl.judge import subjects
from genrecrawl.judge.features import read_heads, subject_features
from genrecrawl.judge.learning import Floats, Integers
from genrecrawl.judge.subjects import SHIFT_STEP, SubjectSpace
from genrecrawl.page.record import Page
from genrecrawl.text.vectors import DIMENSIONS, embed, table, unit

HERE = Path(__file__).parent
PAGE_PENALTY, PHRASE_PENALTY = 0.4, 0.5
_TEXT_WEIGHT = 0.3  # the texts are old, and have no headline
_MAP_SCALE = 0.5  # how freely the plain meaning is weighed, beside single words
_FEWEST_PAGES = 3  # for a word to have a shift
_STEPS = 12  # of conjugate gradients


class Tagged(NamedTuple):
    urls: list[str]  # a text has its id
    heads: np.ndarray
    by_tag: dict[str, set[int]]


class Subject(NamedTuple):
    wordings: list[str]  # "de:" gives a language, and " / " parts alternatives
    pages: set[int]
    borderline: set[int]


def rows_of(name: str) -> Iterator[dict[str, str]]:
    with (HERE / name).open(encoding="utf-8") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


@cache
def tagged() -> Tagged:
    features = {page.url: page.score.features for page in stored("modern")}
    texts = {row["id"]: row["text"] for row in labelled_texts()}
    urls, by_tag = [], defaultdict(set)
    for row in rows_of("subject_tags.tsv"):
        if text := texts.get(url := row["page"]):
            page = Page("http://host/", text.partition("\n")[0][:90], [text], language="en")
            features[url] = subject_features(page)[0]
        elif (url := next(iter(marked(url)), "")) not in features:
            continue
        for tag in row["tags"].split("; "):
            by_tag[tag].add(len(urls))
        urls.append(url)
    return Tagged(urls, read_heads([features[url] for url in urls]), by_tag)


def worded_subjects() -> list[Subject]:
    def pages(tags: str) -> set[int]:
        return set().union(*(tagged().by_tag.get(tag, ()) for tag in tags.split("; ")))

    found = [
        Subject(row["wordings"].split("; "), pages(row["tags"]), pages(row["borderline"]))
        for row in rows_of("subject_wordings.tsv")
    ]
    return [subject for subject in found if subject.pages]


def with_bare_tags(worded: Sequence[Subject], unseen: Sequence[str] = ()) -> list[Subject]:
    """Every other tag that some pages share is a subject in one wording."""
    named = {subject.wordings[0] for subject in worded}.union(unseen)
    shared = ((tag, pages) for tag, pages in tagged().by_tag.items() if len(pages) > 1)
    return [*worded, *(Subject([tag], pages, set()) for tag, pages in shared if tag not in named)]


def train(known: Sequence[Subject], is_seen: Sequence[bool]) -> SubjectSpace:
    """From the tagged pages that are seen."""
    seen = np.flatnonzero(is_seen)
    heads = tagged().heads[seen]
    weights = np.where(["/" in tagged().urls[page] for page in seen], 1, _TEXT_WEIGHT).astype("f4")
    members = _matrix([(list(s.pages), np.ones(len(s.pages))) for s in known])[:, seen]
    sizes = (members @ weights)[:, None]
    phrases = [wording.rpartition(":")[2] for subject in known for wording in subject.wordings]
    owners = np.repeat(np.arange(len(known)), [len(subject.wordings) for subject in known])
    plain_pages, plain_phrases = subjects.plain_meanings(heads), embed(phrases, DIMENSIONS)

    firsts = owners.searchsorted(np.arange(len(known)))
    names = unit(unit(np.add.reduceat(plain_phrases, firsts)) + plain_phrases[firsts] / 2)
    places = unit(names + sizes / (sizes + 3) * _discriminants(plain_pages, weights, members))

    words = _matrix(list(zip(heads["rows"], subjects.word_weights(heads), strict=True)))
    page_words = np.flatnonzero(np.bincount(words.indices) >= _FEWEST_PAGES)[1:]
    targets = (
        unit(members.T @ (places / np.sqrt(sizes + 1))) - subjects.PLAIN_IN_PAGES * plain_pages
    )
    on_pages = _ridge(
        words[:, page_words], _MAP_SCALE * plain_pages, targets, weights / PAGE_PENALTY
    )

    words = _matrix(list(map(subjects.phrase_weights, phrases)))
    phrase_words = np.unique(words.indices)
    targets = places[owners] - subjects.PLAIN_IN_PHRASES * plain_phrases
    targets = np.hstack([targets, np.log1p(sizes[owners]) / 4 - 0.4])
    each = np.full(len(phrases), 1 / PHRASE_PENALTY, "f4")
    in_phrases = _ridge(words[:, phrase_words], plain_phrases[:, :0], targets, each)

    parts = (
        *(
            page_words.astype("i4"),
            _steps(on_pages[DIMENSIONS:]),
            _MAP_SCALE * on_pages[:DIMENSIONS],
        ),
        *(phrase_words.astype("i4"), _steps(in_phrases)),
    )
    placed = SubjectSpace(*parts, np.zeros(0), np.zeros(0)).of_pages(heads)
    usual = np.average(placed, 0, weights)
    return SubjectSpace(*parts, usual, np.cov(placed.T, aweights=weights).astype("f4"))


def train_folds(known: Sequence[Subject]) -> list[SubjectSpace]:
    folds = np.array([fold_of(url) if "/" in url else -1 for url in tagged().urls])
    return [train(known, folds != fold) for fold in range(FOLDS)]


def _discriminants(pages: Floats, weights: Floats, members: Any) -> Floats:
    """The way in which each subject's pages differ from the rest (Fisher 1936)."""
    centred = (pages - np.average(pages, 0, weights)) * weights[:, None]
    covariance = centred.T @ centred * DIMENSIONS / (weights @ weights)
    return unit(members @ centred @ np.linalg.inv(covariance + 0.1 * np.eye(DIMENSIONS)))


def _matrix(rows: Sequence[tuple[Sequence[int] | Integers, Floats]]) -> Any:
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)])
    columns, values = map(np.concatenate, zip(*rows, strict=True))
    shape = len(rows), len(table().weights)
    found = sparse.csr_array((values.astype("f4"), columns.astype(int), starts), shape)
    found.sum_duplicates()
    return found


def _ridge(words: Any, dense: Floats, targets: Floats, weights: Floats) -> Floats:
    """The weights of the dense columns and then the words', for each column of the targets."""
    width = dense.shape[1]

    def back(errors: Floats) -> Floats:
        errors = weights[:, None] * errors
        return np.vstack([dense.T @ errors, words.T @ errors])

    scales = 1 / (1 + np.r_[weights @ dense**2, words.power(2).T @ weights])[:, None]
    residual = back(targets.astype("f4"))
    found, direction = np.zeros_like(residual), scales * residual
    size = (residual * direction).sum(axis=0)
    for _ in range(_STEPS):
        image = direction + back(dense @ direction[:width] + words @ direction[width:])
        step = size / (direction * image).sum(axis=0)
        found += step * direction
        residual -= step * image
        earlier, size = size, (scales * residual**2).sum(axis=0)
        direction = scales * residual + size / earlier * direction
    return found


def _steps(shifts: Floats) -> np.ndarray:
    return (shifts / SHIFT_STEP).round().clip(-127, 127).astype("i1")


if __name__ == "__main__":
    fitted = train(with_bare_tags(worded_subjects()), [True] * len(tagged().urls))
    (MODELS / subjects.MODEL_FILE).write_bytes(fitted.to_bytes())
