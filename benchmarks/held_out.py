"""Judge each page of `webs/modern` by models that never saw its site.

The shipped models learnt from these pages, so a figure measured on them with those models would
flatter. `python -m benchmarks.held_out crawl genre ...` runs any command in the honest way.
"""

import csv
import gzip
import hashlib
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from filelock import FileLock

from benchmarks.common import CACHE, ROOT, SHARED, WEBS
from genrecrawl.judge import subjects
from genrecrawl.judge.kind import forms, genres
from genrecrawl.page.document import Document
from genrecrawl.page.kinds import pages
from genrecrawl.page.kinds.model import KindModel
from genrecrawl.page.responses import open_response
from genrecrawl.page.visit import Drop, Response
from genrecrawl.text.urls import normalise, site_of
from genrecrawl.text.vectors import DIMENSIONS
from genrecrawl.warc.http import decode_payload
from genrecrawl.warc.reader import Capture, WarcReader

FOLDS = 5
MODERN = WEBS / "modern"
MODELS = ROOT / "genrecrawl" / "data" / "models"
TEXTS = "http://texts.example/"  # where benchmarks put `genres/`; a name begins with its fold


def fold_of(url: str, folds: int = FOLDS) -> int:
    """All hosts of one registered domain are in one fold."""
    if url.startswith(TEXTS):
        return int(url[len(TEXTS)])
    return zlib.crc32(site_of(url).encode()) % folds


@cache
def labels(web: str = "modern") -> dict[str, dict[str, Any]]:
    """The rows of `pages.jsonl.gz`, by URL."""
    with gzip.open(WEBS / web / "pages.jsonl.gz", "rt", encoding="utf-8") as lines:
        return {normalise(row["url"]): row for row in map(json.loads, lines)}


def labelled_pages(web: str = "modern") -> Iterator[tuple[Document, dict[str, Any]]]:
    """Each readable page, with its row of `labels`."""
    rows = labels(web)
    return ((document, rows[url]) for url, document in documents(web, rows.__contains__))


def documents(web: str, is_wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, Document]]:
    """The readable pages of a web whose URLs are wanted."""
    with (WEBS / web / "web.warc.gz").open("rb") as archive:
        for capture in WarcReader(archive).responses():
            is_page = capture.status == 200 and is_wanted(capture.url)
            if is_page and isinstance(document := opened(capture), Document):
                yield capture.url, document


def labelled_texts() -> list[dict[str, Any]]:
    """The rows of `genres/`. One without a URL gets a site of its own."""
    with gzip.open(SHARED / "genres" / "texts.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return [row | {"url": row.get("url") or f"http://{row['id']}.example/"} for row in rows]


def label_sources() -> dict[str, list[str]]:
    """For each label of `genres/`, the sources in which its absence means "no"."""
    with (SHARED / "genres" / "labels.tsv").open(encoding="utf-8") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        return {row["label"]: row["sources"].split(",") for row in rows}


def opened(capture: Capture) -> Document | Drop:
    headers = dict(capture.headers)
    body = decode_payload(capture.raw_body, headers).body
    return open_response(Response(capture.url, capture.status, headers, body))


def digest_of(sources: Sequence[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def cached_folds(
    name: str, sources: Sequence[Path], train: Callable[[], list[bytes]]
) -> list[bytes]:
    """A model for each fold, trained without it, once for each version of the source files."""
    digest = digest_of(sources)
    paths = [CACHE / f"{name}-{digest}-{fold}" for fold in range(FOLDS)]
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / f"{name}-{digest}.lock"):
        if not all(path.exists() for path in paths):
            for path, model in zip(paths, train(), strict=True):
                draft = path.with_suffix(".draft")
                draft.write_bytes(model)
                draft.rename(path)
    return [path.read_bytes() for path in paths]


def kind_folds(examples: Sequence[Any] | None = None) -> list[bytes]:
    def train_folds() -> list[bytes]:
        from training.kind_model import read_examples, train

        known = examples or list(read_examples())
        return [
            train([example for example in known if fold_of(example.url) != fold]).to_bytes()
            for fold in range(FOLDS)
        ]

    # Any change to the features or the training comes with a new shipped model.
    return cached_folds("kinds", [MODELS / "kinds.npz"], train_folds)


def held_out_kinds() -> AbstractContextManager[object]:
    folds = kind_folds()
    model = cache(lambda fold: KindModel.from_bytes(folds[fold]))
    return patch.object(pages, "model_for", lambda url: model(fold_of(url)))


def genre_folds() -> list[bytes]:
    def train_folds() -> list[bytes]:
        from training.kind_genres import read_examples, train

        known = read_examples()
        return [
            train([example for example in known if fold_of(example.url) != fold]).to_bytes()
            for fold in range(FOLDS)
        ]

    return cached_folds("genres", [MODELS / "genres.npz"], train_folds)


def _held_out_genres() -> AbstractContextManager[object]:
    """The shipped model learnt from no page of the webs."""
    shipped, folds = genres.model_for, cache(genre_folds)
    model = cache(lambda fold: genres.GenreModel.from_bytes(folds()[fold]))
    return patch.object(
        genres, "model_for", lambda url: model(fold_of(url)) if TEXTS in url else shipped(url)
    )


def form_folds() -> list[bytes]:
    def train_folds() -> list[bytes]:
        from training.kind_forms import Lessons, read_examples

        lessons = Lessons(read_examples())
        return [lessons.train(fold).to_bytes() for fold in range(FOLDS)]

    return cached_folds("forms", [MODELS / "forms.npz"], train_folds)


def _held_out_forms() -> AbstractContextManager[object]:
    folds = form_folds()
    model = cache(lambda fold: forms.FormModel.from_bytes(folds[fold]))
    return patch.object(forms, "model_for", lambda url: model(fold_of(url)))


class FoldedSpace:
    """Stands in for the space of subjects: each page lies in the one that never saw its site."""

    def __init__(self, spaces: Callable[[], Sequence[subjects.SubjectSpace]]) -> None:
        self._spaces, self._fold_of = cache(spaces), cache(fold_of)

    def of_pages(self, heads: np.ndarray, urls: Sequence[str]) -> np.ndarray:
        folds = np.array(list(map(self._fold_of, urls)))
        found = np.zeros((len(urls), DIMENSIONS), "f4")
        for fold in set(folds.tolist()):
            found[folds == fold] = self._spaces()[fold].of_pages(heads[folds == fold])
        return found

    def of_phrases(self, phrases: Sequence[str], **how: bool) -> subjects.Placed:
        placed = (space.of_phrases(phrases, **how) for space in self._spaces())
        vectors, facts = zip(*placed, strict=True)
        return subjects.Placed(np.array(vectors), np.mean(facts, axis=0))

    def cosines(
        self, pages: np.ndarray, placed: subjects.Placed, urls: Sequence[str]
    ) -> np.ndarray:
        every = pages @ placed.vectors.transpose(0, 2, 1)
        return every[list(map(self._fold_of, urls)), np.arange(len(urls))]


@cache
def subject_folds() -> FoldedSpace:
    def train_folds() -> list[bytes]:
        from training import subject_space as training

        shipped = subjects.SubjectSpace.from_bytes((MODELS / subjects.MODEL_FILE).read_bytes())
        known = training.with_bare_tags(training.worded_subjects())
        encoded = training.Encoded(shipped.projection, shipped.wordings)  # no page has a part in it
        return [space.to_bytes() for space in training.train_folds(known, encoded)]

    def spaces() -> list[subjects.SubjectSpace]:
        folds = cached_folds("subjects", [MODELS / subjects.MODEL_FILE], train_folds)
        return list(map(subjects.SubjectSpace.from_bytes, folds))

    return FoldedSpace(spaces)


def _held_out_subjects() -> AbstractContextManager[object]:
    return patch.object(subjects, "space", subject_folds)


# One for each model that learnt from these pages.
REPLACEMENTS = [
    held_out_kinds,
    _held_out_genres,
    _held_out_forms,
    _held_out_subjects,
]


@contextmanager
def held_out() -> Iterator[None]:
    """Holds for this process and those that it forks, and for pages not judged before."""
    with ExitStack() as stack:
        for replacement in REPLACEMENTS:
            stack.enter_context(replacement())
        yield


if __name__ == "__main__":
    from genrecrawl.__main__ import main

    with held_out():
        main()
