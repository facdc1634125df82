"""Train the model of kinds of text on `genres/`: `python -m training.kind_genres`.

Its labels are people's: CORE (Biber and Egbert; TurkuNLP), FreCORE and SweCORE (TurkuNLP), and
GINCO (Kuzman et al.), under CC BY-SA 4.0. The weights carry that credit and licence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.held_out import MODELS, fold_of, label_sources, labelled_texts
from genrecrawl.judge.kind.genres import GENRES, MODEL_FILE, GenreModel, Wording, tf_idf, wording_of

# The labels that make up each genre, where that is not the label of its name.
LABELS = {
    "news": ["news report", "sports report", "opinionated news"],
    "sermon": ["religious blog or sermon"],
    "how-to": ["how-to or instructions"],
    "speech": ["formal speech"],
    "biography": ["description of a person"],
    "description": ["description of a thing"],
    "informational description": ["description of a thing or person"],
    "legal": ["legal terms"],
    "promotion": ["promotion", "informational persuasion"],
    "sales description": ["description with intent to sell"],
    "product promotion": ["promotion of a product"],
    "questions and answers": ["Q&A forum"],
    "lyrics": ["song lyrics"],
    "official report": ["report"],
    "forum": ["discussion forum"],
    "listing": ["list of summaries"],
    "service": ["promotion of services"],
    "job": ["job ad"],
    "event": ["invitation"],
    "course": ["course materials"],
    "faq": ["FAQ"],
    "paper": ["research article"],
}
MOST_KEYS = (14_000, 10_000, 2000, 1000)  # of each group
MEANING_SCALE = 0.3
PENALTY_C = 0.3
INNER_FOLDS = 3
SECOND_C = 0.2


class Example(NamedTuple):
    url: str
    wording: Wording
    genres: np.ndarray  # 1, 0, or -1 where its source has no such label


def read_examples() -> list[Example]:
    rows = labelled_texts()
    return [
        Example(row["url"], wording_of(row["text"]), genres)
        for row, genres in zip(rows, answers_of(rows), strict=True)
    ]


def answers_of(rows: Sequence[dict]) -> np.ndarray:
    sources = label_sources()

    def answer(row: dict, labels: list[str]) -> int:
        if not any(row["source"] in sources[label] for label in labels):
            return -1
        return int(not set(labels).isdisjoint(row["labels"]))

    return np.array([[answer(row, LABELS.get(genre, [genre])) for genre in GENRES] for row in rows])


def vectorised(
    wordings: Sequence[Wording], most: Sequence[int]
) -> tuple[np.ndarray, np.ndarray, csr_array]:
    """The commonest keys of each group, their idf, and a row for each wording."""
    keys, counts = np.unique(np.hstack([wording.keys for wording in wordings]), return_counts=True)
    common = np.argsort(-counts, kind="stable")
    kept = np.sort(np.hstack([common[keys[common] & 3 == g][:n] for g, n in enumerate(most)]))
    keys, idf = keys[kept], np.log1p(len(wordings) / counts[kept]).astype(np.float32)
    rows, values = zip(*(tf_idf(wording, keys, idf) for wording in wordings), strict=True)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return keys, idf, csr_array((np.hstack(values), np.hstack(rows).astype(np.int32), starts))


def train(examples: Sequence[Example]) -> GenreModel:
    keys, idf, wordings = vectorised([example.wording for example in examples], MOST_KEYS)
    meanings = np.array([example.wording.meaning for example in examples])
    centre, spread = meanings.mean(axis=0), meanings.std(axis=0) * meanings.shape[1] ** 0.5
    meanings = (meanings - centre) / spread
    answers = np.array([example.genres for example in examples])
    folds = np.array([fold_of(example.url, INNER_FOLDS) for example in examples])
    both = _stacked(hstack([wordings, csr_array(MEANING_SCALE * meanings)], "csr"), answers, folds)
    alone = np.array(
        [_weights(LogisticRegression().fit(meanings[own >= 0], own[own >= 0])) for own in answers.T]
    ).T

    def unscaled(weights: np.ndarray, scale: float) -> np.ndarray:
        slopes = scale * weights[:-1] / spread[:, None]
        return np.vstack([slopes, weights[-1] - centre @ slopes]).astype(np.float32)

    steps = (abs(both[: len(keys)]).max(axis=0) / 40).astype(np.float32)
    key_weights = (both[: len(keys)] / steps).round().astype(np.int8)
    beside_keys = unscaled(both[len(keys) :], MEANING_SCALE)
    return GenreModel(keys, idf, key_weights, steps, beside_keys, unscaled(alone, 1))


def _stacked(matrix: csr_array, answers: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """An SVM for each genre, then log odds from all their scores (Wolpert 1992), as one layer."""
    scores, first = np.zeros(answers.shape), []
    for fold in range(INNER_FOLDS):
        first.append(weights := _machines(matrix[folds != fold], answers[folds != fold]))
        scores[folds == fold] = matrix[folds == fold] @ weights[:-1] + weights[-1]
    second = np.zeros((len(GENRES) + 1, len(GENRES)))
    for genre, own in enumerate(answers.T):
        scales = np.where(np.arange(len(GENRES)) == genre, 10, 1)  # its own score counts most
        model = LogisticRegression(C=SECOND_C, solver="newton-cholesky")
        model.fit(scores[own >= 0] * scales, own[own >= 0])
        second[:, genre] = _weights(model) * np.append(scales, 1)
    weights = np.mean(first, axis=0) @ second[:-1]
    weights[-1] += second[-1]
    return weights


def _machines(matrix: csr_array, answers: np.ndarray) -> np.ndarray:
    found = []
    for own in answers.T:
        rarity = ((own >= 0).sum() / (own == 1).sum()) ** 0.5
        machine = LinearSVC(C=PENALTY_C, dual=True, tol=0.5, class_weight={1: rarity})
        found.append(
            _weights(machine.set_params(random_state=0).fit(matrix[own >= 0], own[own >= 0]))
        )
    return np.array(found).T


def _weights(model: LinearSVC | LogisticRegression) -> np.ndarray:
    return np.append(model.coef_, model.intercept_)


if __name__ == "__main__":
    (MODELS / MODEL_FILE).write_bytes(train(read_examples()).to_bytes())
