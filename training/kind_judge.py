"""Learn how much each piece of evidence says about a page's kind: `python -m training.kind_judge`.

Run it after the other models of kinds, and after any change to the table of vectors.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from benchmarks.held_out import MODELS, fold_of
from genrecrawl.judge.kind.evidence import Columns, Name, Pages, evidence, read_name
from genrecrawl.judge.kind.model import pooled_evidence
from genrecrawl.judge.kind.network import MODEL_FILES, Network, as_rows
from genrecrawl.judge.kind.pooling import Places, Pool
from training.kind_runs import Run, runs

UNITS, MEMBERS = 16, 2  # several small networks are averaged into one
PENALTY, EPOCHS = 0.05, 12
EASY_SHARE = 0.02  # of the pages that plainly do not fit, as many as are learnt from
MOST_FITTING = 150
FITTING_WEIGHT = 1.5  # without it, kinds that no network learnt from get too low odds


class Request(NamedTuple):
    name: Name
    run: str
    answers: np.ndarray


class Sample(NamedTuple):
    """Some pages under one request."""

    request: Request
    rows: np.ndarray
    answers: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


class Lessons:
    """What all requests show, worked out once for networks that each leave some out."""

    def __init__(self, known: Mapping[str, Run]) -> None:
        self._runs, self._random = known, np.random.default_rng(0)
        self._folds = {
            name: np.array(list(map(fold_of, run.sources))) for name, run in known.items()
        }
        self.alone, self.pooled = [], []
        for request, own, _ in self._evidence():
            hints = [values for name, values in own.items() if name.startswith("all words in")]
            hints.append(own["learnt share"] ** 0.25)
            self.alone.append(self._sample(request, own, np.max(hints, axis=0) ** 3 / 2))
        first = _learnt(self.alone)
        for request, own, places in self._evidence():
            odds = first.log_odds(as_rows(own))
            features = known[request.run].features
            others = Pool.of(places, features, odds).evidence(places, features, odds)
            doubt = 2 * np.maximum(others["share"], others["folder share"])
            self.pooled.append(self._sample(request, pooled_evidence(own, others), doubt))

    def train(
        self, fold: int = -1, is_left_out: Callable[[Request], bool] = lambda request: False
    ) -> dict[str, Network]:
        def kept(samples: list[Sample]) -> Iterator[Sample]:
            for request, *columns in samples:
                if not is_left_out(request):
                    yield Sample(request, *(column[columns[-1] != fold] for column in columns))

        return {"alone": _learnt(kept(self.alone)), "pooled": _learnt(kept(self.pooled))}

    def _evidence(self) -> Iterator[tuple[Request, Columns, Places]]:
        for run_name, run in self._runs.items():
            pages, places = Pages(run.features), Places(run.urls)
            for number, (text, answers) in enumerate(run.requests.items()):
                if (answers == 1).any() or run_name != "manuals" or number % 4 == 0:
                    name = read_name(text)
                    names = [name]
                    if run_name == "sites" and name.known and number % 2:  # as if it were unlearnt
                        rest = [term for (term,) in name.wordings[0].terms]
                        names.append(Name(text, None, {}, rest, name.wordings[:1], name.meanings))
                    for each in names:
                        yield Request(each, run_name, answers), evidence(each, pages), places

    def _sample(self, request: Request, columns: Columns, doubt: np.ndarray) -> Sample:
        """Pages are drawn by how hard they are, and weighted to stand for the rest."""
        answers, weights = request.answers, self._runs[request.run].weights
        fitting = answers == 1
        share = min(1, MOST_FITTING / (fitting.sum() + 1))
        chances = np.where(fitting, share, (EASY_SHARE + share * doubt).clip(max=1))
        drawn = (self._random.random(len(answers)) < chances) & (answers >= 0)
        # A request counts for little more because many pages fit it.
        weights = weights / chances / (weights[fitting].sum() + 10) ** 0.8
        rows, folds = as_rows(columns), self._folds[request.run]
        return Sample(request, rows[drawn], answers[drawn], weights[drawn], folds[drawn])


def _learnt(samples: Iterable[Sample]) -> Network:
    return _network(*map(np.concatenate, zip(*(sample[1:4] for sample in samples), strict=True)))


def _network(rows: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> Network:
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 0.01
    scaled, weights = ((rows - centre) / spread).astype(np.float32), weights / weights.mean()
    weights = weights * np.where(answers, FITTING_WEIGHT, 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        members = [
            MLPClassifier(
                (UNITS,),
                alpha=PENALTY,
                batch_size=1024,
                learning_rate_init=0.02,
                max_iter=EPOCHS,
                random_state=seed,
            ).fit(scaled, answers, sample_weight=weights.astype(np.float32))
            for seed in range(MEMBERS)
        ]
    slopes = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    intercepts = np.hstack([member.intercepts_[0] for member in members]) - centre @ slopes
    output = np.append(
        [member.coefs_[1] for member in members], sum(member.intercepts_[1] for member in members)
    )
    # Averaged with a linear model, which errs less on kinds unlike those that it learnt from.
    linear = LogisticRegression(C=0.01, solver="newton-cholesky").fit(scaled, answers, weights)
    slope = linear.coef_[0] / spread
    line = np.append(slope, linear.intercept_ - centre @ slope)
    hidden = np.column_stack([line, -line, np.vstack([slopes, intercepts])])
    return Network(hidden.astype("f4"), np.r_[1, -1, output / MEMBERS].astype("f4") / 2)


if __name__ == "__main__":
    for stage, network in Lessons(runs()).train().items():
        (MODELS / MODEL_FILES[stage]).write_bytes(network.to_bytes())
