"""Train the page-kind model on the pages of `webs/`: `python -m training.kind_model`."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from benchmarks.common import ROOT, gold_path
from benchmarks.held_out import documents, kind_folds, labelled_pages
from genrecrawl.page.document import Document
from genrecrawl.page.kinds.features import Features, features_of, glance_features
from genrecrawl.page.kinds.model import (
    MODEL_FILE,
    VIEWS,
    WORD_GROUPS,
    Encoder,
    KindModel,
    LinearModel,
)
from genrecrawl.page.kinds.names import OTHER, PAGE_KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.urls import normalise, site_of
from training.kind_sites import kind_of, label_of
from training.written_pages import written_pages

SHIPPED = ROOT / "genrecrawl" / "data" / "models" / MODEL_FILE
# A larger scale lets a group's weights grow larger under the same penalty.
SCALES = {
    "cues": 1.1,
    "address": 0.9,
    "label words": 1.0,
    "prose words": 1.4,
    "classes": 1.1,
    "declared": 0.8,
}
NUMBER_SCALE = 0.09
PENALTY_C = 0.35
ADDED_WEIGHT = 0.2  # of a page that was written, or labelled by its address
WEBKB_STEP = 12
FEWEST_SITES = 5  # for a name to be learnt
SHARPNESS = 4.0  # makes the softmax of the scores calibrated on unseen sites


class Example(NamedTuple):
    url: str  # of the real page, also for those written from it
    kind: str
    trust: float
    as_markup: Features
    as_text: Features
    at_a_glance: Features


def read_examples() -> Iterator[Example]:
    for url, kind, trust, page in _pages():
        as_markup, at_a_glance = features_of(page), glance_features(page)
        yield Example(url, kind, trust, as_markup, features_of(as_text(page)), at_a_glance)


def _pages() -> Iterator[tuple[str, str, float, Document]]:
    for real, row in labelled_pages():
        yield real.url, row["kind"], 1, real
        for kind, page in written_pages(real, row):
            yield real.url, kind, ADDED_WEIGHT, page
    for page, row in labelled_pages("wild"):
        yield page.url, row["kind"] if row["kind"] in PAGE_KINDS else OTHER, 1, page
    for web in "sites", "manuals":
        for url, page in documents(web, _few_of_each_label()):
            yield url, kind_of(url), ADDED_WEIGHT, page
    webkb = {
        normalise(url): kind
        for name, kind in (("faculty", "biography"), ("courses", "course"))
        for url in gold_path("webkb", name).read_text("utf-8").split()[::WEBKB_STEP]
    }
    for url, page in documents("webkb", webkb.__contains__):
        yield url, webkb[url], ADDED_WEIGHT, page


def _few_of_each_label() -> Callable[[str], bool]:
    """Ever fewer of a site's pages with one label, as they are much alike."""
    seen: Counter[tuple[str, str]] = Counter()

    def is_wanted(url: str) -> bool:
        seen[key := (site_of(url), label_of(url))] += 1
        return bool(kind_of(url)) and math.isqrt(seen[key]) ** 2 == seen[key]

    return is_wanted


def as_text(page: Document) -> Document:
    """The page as a WET file has it: all its text, a block a line."""
    return Document.without_markup(Page(page.url, page.title, page.blocks), {})


def train(examples: Sequence[Example]) -> KindModel:
    kinds = sorted({example.kind for example in examples})
    return KindModel(kinds, {view: _train_view(view, examples, kinds) for view in VIEWS})


def _train_view(view: str, examples: Sequence[Example], kinds: list[str]) -> LinearModel:
    """A linear SVM for each kind."""
    pages = [_seen_as(view, example) for example in examples]
    encoder = _encoder(pages, [site_of(example.url) for example in examples])
    scales = np.array(
        [NUMBER_SCALE] * len(encoder.means)
        + [SCALES[group] for group, names in encoder.vocabulary.items() for _ in names]
    )
    matrix = _matrix(encoder, pages, scales)
    labels = np.array([kinds.index(example.kind) for example in examples])
    # Rare kinds count for more, but not so much that all kinds seem equally common.
    totals = np.bincount(labels)
    weights = np.sqrt(totals.mean() / totals)[labels] * [example.trust for example in examples]
    machine = LinearSVC(C=PENALTY_C, dual=True, tol=0.2, random_state=0)
    machine.fit(matrix, labels, sample_weight=weights)
    return LinearModel(
        encoder, SHARPNESS * np.vstack([(machine.coef_ * scales).T, machine.intercept_])
    )


def _seen_as(view: str, example: Example) -> Features:
    features = {"text": example.as_text, "glance": example.at_a_glance}.get(view, example.as_markup)
    if features.is_english and view != "markup":
        return features
    return features._replace(names=features.names | {group: set() for group in WORD_GROUPS})


def _encoder(pages: Sequence[Features], sites: Sequence[str]) -> Encoder:
    groups = {}
    for group in SCALES:
        by_site: dict[str, set[str]] = {}
        for site, page in zip(sites, pages, strict=True):
            by_site.setdefault(site, set()).update(page.names.get(group, ()))
        counts = Counter(name for names in by_site.values() for name in names)
        groups[group] = sorted(name for name, count in counts.items() if count >= FEWEST_SITES)
    numbers = np.array([list(page.numbers.values()) for page in pages])
    return Encoder.of(groups, numbers.mean(axis=0), numbers.std(axis=0) + 1e-3)


def _matrix(encoder: Encoder, pages: Sequence[Features], scales: np.ndarray) -> csr_array:
    rows, values = zip(*map(encoder.encode, pages), strict=True)
    columns = np.concatenate(rows).astype(np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    data = np.concatenate(values) * scales[columns]
    return csr_array((data, columns, starts), shape=(len(pages), len(scales)))


if __name__ == "__main__":
    everything = list(read_examples())
    SHIPPED.write_bytes(train(everything).to_bytes())
    kind_folds(everything)  # for the benchmarks, while the pages are at hand
    print(f"Wrote {SHIPPED.relative_to(ROOT)}, {SHIPPED.stat().st_size // 1000} KB")
