"""Train the page-kind model on `webs/modern`: `python -m training.kind_model`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.svm import LinearSVC

from benchmarks.common import ROOT, WEBS, gold_path
from benchmarks.held_out import fold_of, kind_folds, labelled_pages, opened
from genrecrawl.page.document import Document
from genrecrawl.page.kinds.features import Features, features_of
from genrecrawl.page.kinds.model import MODEL_FILE, VIEWS, Encoder, KindModel, LinearModel
from genrecrawl.page.kinds.names import OTHER
from genrecrawl.page.record import Page
from genrecrawl.text.urls import normalise, site_of
from genrecrawl.warc.reader import WarcReader
from training.written_pages import written_pages

SHIPPED = ROOT / "genrecrawl" / "data" / "models" / MODEL_FILE
# A larger scale lets a group's weights grow larger under the same penalty.
SCALES = {
    "cues": 1.2,
    "address": 0.9,
    "label words": 1.0,
    "prose words": 1.4,
    "classes": 1.1,
    "declared": 0.8,
}
NUMBER_SCALE = 0.09
PENALTY_C = 0.35
ADDED_WEIGHT = 0.3  # of a page that is not among the labelled ones
PERSONAL_PAGE_STEP = 8
FEWEST_SITES = 5  # for a name to be learnt
CALIBRATION_FOLDS = 3


class Example(NamedTuple):
    url: str  # of the real page, also for those written from it
    kind: str
    is_labelled: bool  # in `webs/modern`
    as_markup: Features
    as_text: Features


def read_examples() -> Iterator[Example]:
    for page in _personal_pages():
        yield Example(page.url, OTHER, False, features_of(page), features_of(as_text(page)))
    for real, row in labelled_pages():
        for kind, page in [(row["kind"], real), *written_pages(real, row)]:
            yield Example(
                real.url, kind, page is real, features_of(page), features_of(as_text(page))
            )


def _personal_pages() -> Iterator[Document]:
    """Some home pages of professors, from WebKB: real pages that are none of the kinds."""
    listed = gold_path("webkb", "faculty").read_text("utf-8").split()
    wanted = set(map(normalise, listed[::PERSONAL_PAGE_STEP]))
    with (WEBS / "webkb" / "web.warc.gz").open("rb") as archive:
        for response in WarcReader(archive).responses():
            if response.url in wanted and isinstance(page := opened(response), Document):
                yield page


def as_text(page: Document) -> Document:
    """The page as a WET file has it: all its text, a block a line."""
    return Document.without_markup(Page(page.url, page.title, page.blocks), {})


def train(examples: Sequence[Example]) -> KindModel:
    kinds = sorted({example.kind for example in examples})
    return KindModel(kinds, {view: _train_view(view, examples, kinds) for view in VIEWS})


def _train_view(view: str, examples: Sequence[Example], kinds: list[str]) -> LinearModel:
    """A linear SVM, scaled so that the softmax of its scores is calibrated on unseen sites."""
    pages = [_seen_as(view, example) for example in examples]
    encoder = _encoder(pages, [site_of(example.url) for example in examples])
    scales = np.array(
        [NUMBER_SCALE] * len(encoder.means)
        + [SCALES[group] for group, names in encoder.vocabulary.items() for _ in names]
    )
    matrix = _matrix(encoder, pages, scales)
    labels = np.array([kinds.index(example.kind) for example in examples])
    trust = np.array([1 if example.is_labelled else ADDED_WEIGHT for example in examples])
    # Rare kinds count for more, but not so much that all kinds seem equally common.
    totals = np.bincount(labels)
    weights = trust * np.sqrt(totals.mean() / totals)[labels]

    def fit(rows: np.ndarray) -> LinearSVC:
        machine = LinearSVC(C=PENALTY_C, dual=True, tol=0.05, random_state=0)
        return machine.fit(matrix[rows], labels[rows], sample_weight=weights[rows])

    folds = np.array([fold_of(example.url, CALIBRATION_FOLDS) for example in examples])
    scores = np.zeros((len(labels), len(kinds)))
    for fold in range(CALIBRATION_FOLDS):
        scores[folds == fold] = fit(folds != fold).decision_function(matrix[folds == fold])
    sharpness = minimize_scalar(
        lambda factor: -trust @ log_softmax(factor * scores, axis=1)[range(len(labels)), labels],
        bounds=(0.1, 20),
    ).x
    machine = fit(folds >= 0)
    return LinearModel(
        encoder, sharpness * np.vstack([(machine.coef_ * scales).T, machine.intercept_])
    )


def _seen_as(view: str, example: Example) -> Features:
    """Words of other languages are never learnt: nearly all their pages are articles or recipes."""
    features = example.as_markup if view.endswith("markup") else example.as_text
    if view.startswith("english") and features.is_english:
        return features
    return features._replace(names=features.names | {"label words": set(), "prose words": set()})


def _encoder(pages: Sequence[Features], sites: Sequence[str]) -> Encoder:
    groups = {}
    for group in SCALES:
        by_site: dict[str, set[str]] = {}
        for site, page in zip(sites, pages, strict=True):
            by_site.setdefault(site, set()).update(page.names[group])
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
