"""Fit the space in which pages and people's wordings lie near their subjects.

`subject_tags.tsv` gives subjects to the pages of `webs/modern` and the English texts of `genres/`.
`subject_sketches.tsv` adds imagined pages, each in a few words. `subject_wordings.tsv` gathers the
tags into subjects, each in many wordings. All three are model-written. A subject's place is between
its wordings and what sets its pages apart. Ridge regression then shifts each word, so that pages
and wordings come to lie at their subjects' places.

python -m training.subject_space
"""

import csv
import zlib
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
from genrecrawl.text.encoder import encode
from genrecrawl.text.vectors import DIMENSIONS, embed, table, unit

HERE = Path(__file__).parent
PAGE_PENALTY, PHRASE_PENALTY = 0.4, 0.5
_OTHERS_WEIGHT = 0.4  # of the texts, which are old and have no headline, and of the sketches
_WORDING_DIMENSIONS = 128
_MAP_SCALE = 0.5  # how freely the plain meaning is weighed, beside single words
_FEWEST_PAGES = 3  # for a word to have a shift
_WORDINGS_LEFT_OUT, _SUBJECTS_LEFT_OUT = 28, 12  # one in so many
_STEPS = 12  # of conjugate gradients


class Tagged(NamedTuple):
    urls: list[str]  # a text has its id, and a sketch its number
    heads: np.ndarray
    by_tag: dict[str, set[int]]


class Subject(NamedTuple):
    wordings: list[str]  # "de:" gives a language, and " / " parts alternatives
    pages: set[int]
    borderline: set[int]


class Encoded(NamedTuple):
    projection: Floats  # on the leading components of the wordings' meanings
    wordings: np.ndarray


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
    for row in rows_of("subject_sketches.tsv"):
        for tag in row["tags"].split("; "):
            by_tag[tag].add(len(urls))
        urls.append(str(len(urls)))
        features[urls[-1]] = subject_features(sketched(row))[0]
    return Tagged(urls, read_heads([features[url] for url in urls]), by_tag)


def sketched(row: dict[str, str]) -> Page:
    """Its words are listed with the most frequent first."""
    words, ingredients = row["words"].split(), row["ingredients"]
    repeated = [*[row["headline"]] * 2, *words, *words[: len(words) // 2], *words[:4]]
    text, data = " ".join([*repeated, ingredients]), {"ingredients": ingredients.split(", ")}
    page = Page("http://host/", row["headline"], [text], language=row["language"])
    return page.replace(fields={"data": data})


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
    shared = ((tag, pages) for tag, pages in tagged().by_tag.items() if len(pages) > 2)
    return [*worded, *(Subject([tag], pages, set()) for tag, pages in shared if tag not in named)]


@cache
def split_subjects() -> tuple[list[Subject], list[Subject]]:
    """Those for the space of subjects to learn from, and wordings that it must not have seen."""
    seen, unseen, names = [], [], []
    for subject in worded_subjects():
        out = [each for each in subject.wordings if _is_one_in(_WORDINGS_LEFT_OUT, each)]
        if _is_one_in(_SUBJECTS_LEFT_OUT, f"all of {subject.wordings[0]}"):
            out = subject.wordings[::9]
            names.append(subject.wordings[0])
        elif kept := [each for each in subject.wordings if each not in out]:
            seen.append(subject._replace(wordings=kept))
        unseen.append(subject._replace(wordings=out))
    return with_bare_tags(seen, names), unseen


def _is_one_in(count: int, text: str) -> bool:
    return zlib.crc32(text.encode()) % count == 0


def wordings_of(known: Sequence[Subject]) -> tuple[list[str], Integers]:
    """All their wordings, and whose each is."""
    phrases = [wording.rpartition(":")[2] for subject in known for wording in subject.wordings]
    return phrases, np.repeat(np.arange(len(known)), [len(subject.wordings) for subject in known])


def train(known: Sequence[Subject], encoded: Encoded, is_seen: Sequence[bool]) -> SubjectSpace:
    """From the tagged pages that are seen."""
    seen = np.flatnonzero(is_seen)
    heads = tagged().heads[seen]
    weights = np.where(["/" in tagged().urls[page] for page in seen], 1, _OTHERS_WEIGHT).astype(
        "f4"
    )
    members = _matrix([(list(s.pages), np.ones(len(s.pages))) for s in known])[:, seen]
    sizes = (members @ weights)[:, None]
    phrases, owners = wordings_of(known)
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
    breadths = np.log1p(sizes) / 4 - 0.4
    targets = np.hstack([targets, breadths[owners]])
    each = np.full(len(phrases), 1 / PHRASE_PENALTY, "f4")
    in_phrases = _ridge(words[:, phrase_words], plain_phrases[:, :0], targets, each)

    of_pages = (
        page_words.astype("i4"),
        _steps(on_pages[DIMENSIONS:]),
        _MAP_SCALE * on_pages[:DIMENSIONS],
    )
    parts = *of_pages, phrase_words.astype("i4"), _steps(in_phrases)
    placed = SubjectSpace(*parts, *[np.zeros(0)] * 6).of_pages(heads)
    usual, spread = np.average(placed, 0, weights), np.cov(placed.T, aweights=weights).astype("f4")
    places = unit(places + _discriminants(placed, weights, members))
    nearness = (members @ (placed * weights[:, None]) * places).sum(axis=1)[:, None] / (sizes + 0.5)
    places = _steps(np.hstack([places, breadths, 2 * nearness - 1]))
    return SubjectSpace(*parts, usual, spread, *encoded, firsts, places)


def encode_wordings(known: Sequence[Subject]) -> Encoded:
    phrases = wordings_of(known)[0]
    meanings = np.vstack([encode(phrases[at : at + 64]) for at in range(0, len(phrases), 64)])
    projection = np.linalg.eigh(meanings.T @ meanings)[1][:, -_WORDING_DIMENSIONS:]
    levels = unit(meanings @ projection) / subjects.WORDING_STEP
    return Encoded(projection, levels.round().clip(-127, 127).astype("i1"))


def train_folds(known: Sequence[Subject], encoded: Encoded) -> list[SubjectSpace]:
    folds = np.array([fold_of(url) if "/" in url else -1 for url in tagged().urls])
    return [train(known, encoded, folds != fold) for fold in range(FOLDS)]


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
    every = with_bare_tags(worded_subjects())
    fitted = train(every, encode_wordings(every), [True] * len(tagged().urls))
    (MODELS / subjects.MODEL_FILE).write_bytes(fitted.to_bytes())
