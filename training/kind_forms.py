"""Train the model of forms: `python -m training.kind_forms`.

It learns from model-labelled pages (`kind_forms.tsv` for `webs/modern`, `kind_sites.toml` for
`webs/sites`), and from the heads of pages put together from `kind_pages.toml`.
"""

import csv
import random
import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.held_out import FOLDS, MODELS, documents, fold_of, held_out_kinds, labels
from genrecrawl.judge.kind.features import form_reading
from genrecrawl.judge.kind.forms import FORMS, MODEL_FILE, STEP, FormModel, Reading, head_of
from genrecrawl.judge.kind.genres import Wording
from genrecrawl.page.kinds.pages import kind_probabilities
from genrecrawl.page.record import Page
from genrecrawl.text.urls import site_of
from genrecrawl.text.vectors import WORD_START, table
from training.kind_genres import vectorised
from training.kind_sites import LISTED, label_of

HERE = Path(__file__).parent
WRITTEN = tomllib.loads((HERE / "kind_pages.toml").read_text("utf-8"))
PAGES_A_FORM, PAGES_A_TEMPLATE = 60, 8
TYPICAL_PARTS = (
    *("title", "title", "title", "title headings", "title folder", "title text"),
    *("title headings text folder", "headings text", "folder text", "folder headings"),
)
HEAD_KEYS, TEXT_KEYS = (5000, 6000, 3000, 4000), (5000, 3000, 0, 300)  # the most of each group
PENALTY_C, WRITTEN_WEIGHT = 0.2, 0.5
TRAIT_SCALE, OWN_SCALE = 0.08, 0.5


class Example(NamedTuple):
    url: str
    reading: Reading
    forms: np.ndarray  # 1, 0, or -1 to leave it out


class View(NamedTuple):
    scores: np.ndarray  # of each real page, by the machines that never saw its site
    machines: list[np.ndarray]  # by fold


def read_examples() -> list[Example]:
    examples, seen = [], Counter[tuple[str, str]]()

    def is_drawn(url: str) -> bool:
        seen[template := (site_of(url), label_of(url))] += 1
        return template[1] in LISTED["forms"] and seen[template] <= PAGES_A_TEMPLATE

    with held_out_kinds():
        for page in pages_of("modern", labels().__contains__):
            examples.append(Example(page.url, form_reading(page), forms_of(page.url)))
        for page in pages_of("sites", is_drawn):
            answers = _answers(*LISTED["forms"][label_of(page.url)].split("/"))
            examples.append(Example(page.url, form_reading(page), answers))
    return examples


def forms_of(url: str) -> np.ndarray:
    """Of a page of `webs/modern`, which is named as in `benchmarks.cases.marked`."""
    return _answers(*_labelled().get(f"{zlib.crc32(url.encode()):08x}"[-6:], ("", "")))


@cache
def _labelled() -> dict[str, list[str]]:
    with (HERE / "kind_forms.tsv").open(encoding="utf-8") as lines:
        return {mark: forms for mark, *forms in csv.reader(lines, delimiter="\t")}


def pages_of(web: str, is_wanted: Callable[[str], bool]) -> Iterator[Page]:
    """With only what tells their forms."""
    for url, page in documents(web, is_wanted):
        read = {name: getattr(page, name) for name in ("headings", "language", "main_text")}
        yield Page(url, page.title, kinds=kind_probabilities(page), **read)


def _answers(forms: str, borderline: str) -> np.ndarray:
    has, may_have = (
        np.isin(FORMS, re.split(r",\s*", names.strip())) for names in (forms, borderline)
    )
    return np.where(has, 1, -1 * may_have)


def written_heads(real: Sequence[Wording]) -> Iterator[tuple[Wording, np.ndarray]]:
    """Real pages have only some of the typical parts, so the others are those of any real page."""
    draw = random.Random(0)
    common = [piece[1:] for piece in table().rows if re.fullmatch(WORD_START + "[a-z]{4,}", piece)]
    words = common[300:10_000]

    def filler(slot: re.Match[str]) -> str:
        return " ".join(draw.sample(words, 1 if slot[0] == "@" else draw.randint(1, 3)))

    def some(parts: str, count: int) -> list[str]:
        chosen = draw.choices(parts.split("|"), k=count)
        return [re.sub("[_@]", filler, part.strip()) for part in chosen]

    for form, parts in WRITTEN.items():
        answers = _answers(f"{form}, {parts.get('also')}", parts.get("maybe", ""))
        answers[FORMS.index("company blog")] = -1  # a head does not tell who wrote it
        for _ in range(PAGES_A_FORM if "titles" in parts else 0):
            typical = draw.choice(TYPICAL_PARTS)
            [title], [folder] = some(parts["titles"], 1), some(parts["folders"], 1)
            if "title" not in typical:
                [title] = some("_ and _|The _ of _|_: _|_ in _", 1)
            slug = "-".join(re.findall(r"\w+", title)) if draw.random() < 0.6 else "17"
            url = f"http://{draw.choice(words)}.com/{folder * ('folder' in typical)}/{slug}"
            headings = [title, *some(parts["headings"], 5 * ("headings" in typical)), *some("_", 2)]
            head = head_of(url, [title], headings, " ".join(some(parts["text"], 3)))
            other, lent = draw.choice(real), [1] * ("headings" not in typical)
            lent += [3] * ("text" not in typical)
            own, theirs = ~np.isin(head.keys & 3, lent), np.isin(other.keys & 3, lent)
            keys = np.r_[head.keys[own], other.keys[theirs]]
            counts = np.r_[head.counts[own], other.counts[theirs]]
            yield head._replace(keys=keys, counts=counts), answers


class Lessons:
    """Machines that score the head, the text and the traits, for each fold of sites left out."""

    def __init__(self, examples: Sequence[Example]) -> None:
        heads, texts, traits = zip(*(example.reading for example in examples), strict=True)
        written, written_answers = zip(*written_heads(heads), strict=True)
        self.answers = np.array([example.forms for example in examples])
        self.folds = np.array([fold_of(example.url) for example in examples])
        *self._head_keys, head = vectorised([*heads, *written], HEAD_KEYS)
        *self._text_keys, text = vectorised(texts, TEXT_KEYS)
        self._centre, self._spread = np.mean(traits, axis=0), np.std(traits, axis=0) / TRAIT_SCALE
        self.views = [
            self._view(head, np.vstack([self.answers, written_answers]), by_ratios=True),
            self._view(text, self.answers),
            self._view(csr_array((traits - self._centre) / self._spread), self.answers),
        ]

    def _view(self, matrix: csr_array, answers: np.ndarray, by_ratios: bool = False) -> View:
        folds = np.r_[self.folds, np.full(len(answers) - len(self.folds), -1)]
        weights, matrix = np.where(folds < 0, WRITTEN_WEIGHT, 1), matrix.astype(float)
        view = View(np.zeros(self.answers.shape), [])
        for fold in range(FOLDS):
            kept, rows = folds != fold, np.flatnonzero(folds == fold)
            found = _machines(matrix[kept], answers[kept], weights[kept], by_ratios)
            view.scores[rows] = matrix[rows] @ found[:-1] + found[-1]
            view.machines.append(found)
        return view

    def train(self, fold: int = -1) -> FormModel:
        """The machines' scores for sites that they never saw are weighed (Wolpert 1992).

        All forms share those weights, and depart from them as far as their own pages warrant.
        """
        pages, forms = np.nonzero((self.answers >= 0) & (self.folds != fold)[:, None])
        scores = np.column_stack([*(1 + v.scores[pages, forms] for v in self.views), pages >= 0])
        places = forms[:, None] + len(FORMS) * np.arange(scores.shape[1])
        starts = np.arange(0, scores.size + 1, scores.shape[1])
        own = csr_array((OWN_SCALE * scores.ravel(), places.ravel(), starts))
        model = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
        model.fit(hstack([csr_array(10 * scores), own], "csr"), self.answers[pages, forms])
        shared, own = np.split(model.coef_[0], [scores.shape[1]])
        *slopes, constant = 10 * shared[:, None] + OWN_SCALE * own.reshape(-1, len(FORMS))
        head, text, traits = (
            slope * (np.mean(view.machines, axis=0) if fold < 0 else view.machines[fold])
            for slope, view in zip(slopes, self.views, strict=True)
        )
        constant += sum(slopes) + head[-1] + text[-1] + traits[-1]
        traits = traits[:-1] / self._spread[:, None]
        return FormModel(
            *(*self._head_keys, (head[:-1] / STEP).round().clip(-127, 127).astype(np.int8)),
            *(*self._text_keys, (text[:-1] / STEP).round().clip(-127, 127).astype(np.int8)),
            np.vstack([traits, constant - self._centre @ traits]).astype(np.float32),
        )


def _machines(
    matrix: csr_array, answers: np.ndarray, weights: np.ndarray, by_ratios: bool
) -> np.ndarray:
    """An SVM for each form. A key may count by how telling it is (Wang and Manning 2012)."""
    found, present = np.zeros((matrix.shape[1] + 1, len(FORMS))), matrix.sign().T
    found[-1], totals, scaled = -1, present.sum(axis=1), matrix.copy()
    machine = LinearSVC(C=PENALTY_C, dual=True, tol=0.5, random_state=0)
    for form in np.flatnonzero((answers == 1).any(axis=0)):
        fitting, scales = answers[:, form] == 1, np.ones(matrix.shape[1])
        if by_ratios:
            scales = 0.3 + abs(np.log((present @ fitting + 0.5) / (totals * fitting.mean() + 0.5)))
            scaled.data = matrix.data * scales[matrix.indices]
        own = np.where(fitting, fitting.mean() ** -0.4, answers[:, form] == 0)
        machine.fit(scaled, fitting, weights * own + 1e-6)
        found[:, form] = np.append(machine.coef_ * scales, machine.intercept_)
    return found


if __name__ == "__main__":
    (MODELS / MODEL_FILE).write_bytes(Lessons(read_examples()).train().to_bytes())
