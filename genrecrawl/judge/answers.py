"""What answers about some pages teach about the others.

Logistic regression adds to the log-odds that the request alone gives. Its weights are drawn
towards zero, so a page that is unlike all the answered ones keeps its score. It is solved in its
dual form, which also tells what each page would score without its own answer (Rasmussen and
Williams 2006, chapters 3 and 5). A language model's answer is weighed against that.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from genrecrawl.judge.facets import Scales
from genrecrawl.judge.learning import (
    COLUMNS,
    Design,
    Flags,
    Floats,
    Integers,
    Linear,
    logistic,
    logit,
)
from genrecrawl.judge.request import Sheet

_SCALES = Scales(3.5, 5.0, 0.7, 1.0)
_MISREAD = np.array([[0.01], [0.003], [0.0]])  # the chance that each part wrongly rules a page out
_SUREST = 6.0  # log-odds; no page is so sure that answers cannot lower it
# How often a model may be wrong, and how likely each rate is until its answers tell.
_ERROR_RATES, _RATE_PRIORS = np.array([[0.003], [0.05], [0.2]]), np.array([0.48, 0.48, 0.04])
_RARITY = 0.5  # log-odds; pages that are asked about are wanted less often than they score
_FEW = 2  # a lone answer cannot tell what is wrong with its page, so it says little of others
_MOST_ANSWERS = 1500  # the latest
_NEWTON_STEPS, _REWEIGHINGS = 7, 2
_CHUNK = 4096


class Correction(NamedTuple):
    linear: Linear
    weighed: Mapping[str, float]  # the pages that a model answered for: that each is wanted

    @classmethod
    def fit(
        cls,
        sheet: Sheet,
        parts: tuple[Floats, Floats],
        labels: Mapping[str, bool],
        opinions: Mapping[str, bool],
        counts: Flags,
    ) -> Self | None:
        """`parts` are the genre's and the content's chances. Only a page that `counts` teaches."""
        answers = {**opinions, **labels}
        rows = np.flatnonzero([url in answers for url in sheet.urls] & counts)[-_MOST_ANSWERS:]
        if not len(rows):
            return None
        urls = [sheet.urls[row] for row in rows]
        said = np.array([answers[url] for url in urls], bool)
        fallible = np.array([url not in labels for url in urls])
        prior, design = _inputs(sheet, parts, rows)
        columns, scales = design.columns, _column_scales(sheet)
        values = scales[columns] * design.values
        spread_out = (np.bincount(*row, COLUMNS) for row in zip(columns, values, strict=True))
        kernel = np.array([(row[columns] * values).sum(axis=1) for row in spread_out])
        kernel += design.dense @ design.dense.T
        kernel *= (reach := len(rows) / (len(rows) + _FEW))
        right = np.ones(len(rows))
        for _ in range(_REWEIGHINGS * fallible.any()):
            unaided = _solve(kernel, prior, said, np.sqrt(right))[1]
            right[fallible] = _chances_of_being_right(unaided[fallible], said[fallible])
        pulls = reach * _solve(kernel, prior, said, np.sqrt(right))[0]
        hashed = np.bincount(columns.ravel(), (pulls[:, None] * values).ravel(), COLUMNS)
        linear = Linear(pulls @ design.dense, scales * hashed)
        wanted = np.where(said, right, 1 - right).round(4)
        weighed = {urls[place]: float(wanted[place]) for place in np.flatnonzero(fallible)}
        return cls(Linear.from_dict(linear.to_dict()), weighed)  # as it is once saved

    def predict(self, sheet: Sheet, parts: tuple[Floats, Floats]) -> Floats:
        chunks = (slice(first, first + _CHUNK) for first in range(0, len(sheet), _CHUNK))
        inputs = (_inputs(sheet, parts, rows) for rows in chunks)
        odds = np.concatenate([prior + self.linear.predict(design) for prior, design in inputs])
        return np.array(list(map(self.weighed.get, sheet.urls, logistic(odds))))

    def to_dict(self) -> dict[str, Any]:
        return self.linear.to_dict() | {"weighed": dict(self.weighed)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(Linear.from_dict(data), {url: float(p) for url, p in data["weighed"].items()})


def _inputs(
    sheet: Sheet, parts: tuple[Floats, Floats], rows: Integers | slice
) -> tuple[Floats, Design]:
    """Answers may also change how much each part of the request counts."""
    chances = np.array([parts[0][rows], parts[1][rows], 1 - sheet.excluded[rows]])
    prior = logit(((chances + _MISREAD) / (1 + _MISREAD)).prod(axis=0)).clip(max=_SUREST)
    doubts, level = 0.5 * np.log(chances + 2e-3), np.full(len(prior), 1.5)
    return prior, sheet.design(rows, _SCALES, level, *doubts)


def _column_scales(sheet: Sheet) -> Floats:
    """A column that most pages have says little."""
    pages = np.bincount(sheet.heads["columns"].ravel(), minlength=COLUMNS).clip(1, len(sheet))
    scales = np.log((len(sheet) + 1) / pages) / np.log(len(sheet) + 1)
    scales[0] = 0
    return np.asarray(scales)


def _solve(kernel: Floats, prior: Floats, said: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """Each answer's pull on the weights, and its page's log-odds without that answer."""
    pulls, identity = np.zeros(len(said)), np.eye(len(said))
    for _ in range(_NEWTON_STEPS):
        chances = logistic(prior + kernel @ pulls)
        # The least curvature keeps a step from overshooting where the prior is far off.
        curvature = weights * np.maximum(chances * (1 - chances), 0.08)
        gradient = weights * (said - chances) - pulls
        pulls = pulls + np.linalg.solve(identity + curvature[:, None] * kernel, gradient)
    chances = logistic(odds := prior + kernel @ pulls)
    noise = 1 / (weights * np.maximum(chances * (1 - chances), 0.03) + 1e-6)
    variances = 1 / np.linalg.inv(kernel + np.diag(noise)).diagonal() - noise
    return pulls, odds - variances * pulls


def _chances_of_being_right(odds: Floats, said: Flags) -> Floats:
    """A model that often contradicts all else is believed less, on every page."""
    chances = logistic(odds - _RARITY)
    agrees = np.where(said, chances, 1 - chances)
    likelihoods = agrees * (1 - _ERROR_RATES) + (1 - agrees) * _ERROR_RATES
    evidence = np.log(likelihoods).sum(axis=1)
    rates = _RATE_PRIORS * np.exp(evidence - evidence.max())
    return np.asarray(rates / rates.sum() @ (agrees * (1 - _ERROR_RATES) / likelihoods)).clip(0, 1)
