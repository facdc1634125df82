"""Fit the judge's networks to requests whose right answers are known.

`subjects.tsv` and `term_lists.toml` hold the requests. They are model-written and model-labelled,
from the pages' titles. No network has a weight for any word: they learn only how much each way of
matching counts. With --folds it saves nothing, and prints F1 on requests that were left out.

python -m training.judge [--folds]
"""

import argparse
import csv
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.cases import Case, marked, of_kind, read_cases, read_pages, stored
from benchmarks.common import ROOT, print_table
from genrecrawl.judge.by_terms import GenreAndContent
from genrecrawl.judge.examples.lesson import direction_of, meanings_of, shared_words
from genrecrawl.judge.facets import SCALES, Facet, Feedback, Phrases, TermList, best_wording
from genrecrawl.judge.features import read_heads
from genrecrawl.judge.learning import Design, Floats, logistic, shipped
from genrecrawl.judge.matching import MEASURES, Batch
from genrecrawl.judge.model import USUAL_CUT, best_cut, sample
from genrecrawl.text.vectors import unit
from genrecrawl.want.topic import Topic

HERE = Path(__file__).parent
WEIGHTS = ROOT / "genrecrawl/data/models/judge.npz"
KINDS = ("article", "recipe", "product", "collection", "forum", "documentation", "service")
FOLDS = 3
UNITS = 6
PENALTY, SECOND_PENALTY = 12.0, 5.0
_MOST_UNWANTED = 1000  # pages of a web that stand in a run beside the wanted ones
_HARD, _EASY = 40, 30  # unwanted pages of a run that are fitted on: the best, and of the rest
_MOST_WANTED = 60


class Lesson(NamedTuple):
    """A facet, and the pages that meet all earlier ones."""

    name: str  # of the request; its wordings share it, and so a fold
    facet: Facet
    heads: np.ndarray
    inputs: Floats
    wanted: np.ndarray
    peers: Floats
    shown: np.ndarray  # the examples


def subject_cases() -> Iterator[Case]:
    """One for each wording, in which "de:" gives a language and " / " parts alternatives."""
    with (HERE / "subjects.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            kind, language = row["kind"], row["language"]
            for wording in row["wordings"].split("; "):
                spoken, _, phrases = wording.rpartition(":")
                topic = Topic(
                    f"{kind} {row['wordings']}",
                    language=spoken or "en",
                    kind=(kind,),
                    languages=(language,),
                    subject=tuple(phrases.split(" / ")),
                )
                gold, ignored = marked(row["gold"]), marked(row["borderline"])
                yield Case("modern", topic, gold, ignored - gold, of_kind(kind, language) | gold)
    # A subject may also be that of a whole site.
    for subject in "Django", "PostgreSQL", "scikit-learn":
        host = subject.lower()
        gold = frozenset(page.url for page in stored("manuals") if host in page.url.split("/")[2])
        yield Case("manuals", Topic(subject, subject=(subject,)), gold)


def lesson(
    case: Case, facet: Facet, random: np.random.Generator, examples: Sequence[str] = ()
) -> Lesson:
    pages = [page for page in case.pages if page.url not in case.ignored]
    wanted = np.array([page.url in case.gold for page in pages])
    share = min(1, _MOST_UNWANTED / max((~wanted).sum(), 1))
    chances = np.where(wanted, max(share, min(1, 100 / max(wanted.sum(), 1))), share)
    shown = np.array([page.url in examples for page in pages])
    rows = np.flatnonzero((random.random(len(pages)) < chances) | shown)
    batch = Batch.of([pages[row].score.features for row in rows])
    peers = np.ones(len(rows))
    if facet.name == "content" and case.topic.genre:
        genre = TermList("genre", case.topic.genre, case.topic.language)
        peers = np.maximum(logistic(genre.first(batch)[:, 0, 0]), wanted[rows])
    inputs = facet.inputs(batch)
    return Lesson(case.topic.name, facet, batch.heads, inputs, wanted[rows], peers, shown[rows])


def lessons(name: str, random: np.random.Generator) -> Iterator[Lesson]:
    if name == "subject":
        for case in [*_cases()[1], *_conjunctions(random)]:
            yield lesson(case, Phrases(case.topic.subject, case.topic.language), random)
    elif name == "terms":
        yield from _term_lessons()
    elif name == "examples":
        yield from _example_lessons(random)
    else:
        for case in _list_cases(name):
            terms = case.topic.genre if name == "genre" else case.topic.content
            # Users' lists are often short.
            shorter = [_some(terms, count, random) for count in (2, 5) if count < len(terms) - 1]
            for some in terms, *shorter:
                yield lesson(case, TermList(name, some, case.topic.language), random)


@cache
def _cases() -> tuple[list[Case], list[Case]]:
    return read_cases(HERE / "term_lists.toml"), list(subject_cases())


def _list_cases(name: str) -> Iterator[Case]:
    lists, subjects = _cases()
    for case in lists:
        topic = case.topic
        if name == "genre" and not topic.content:
            yield case
        elif name == "content" and topic.content:
            among = of_kind(topic.kind[0], topic.language) | case.gold if topic.kind else None
            if among is None or among:
                yield replace(case, among=among)
    wordings = defaultdict(list)
    for case in subjects if name == "content" else ():
        if (case.topic.language,) == case.topic.languages:
            wordings[case.topic.name].append(case)
    for alike in wordings.values():
        terms = tuple(phrase for case in alike for phrase in case.topic.subject)
        yield replace(alike[0], topic=replace(alike[0].topic, content=terms))


def _some(terms: Sequence[str], count: int, random: np.random.Generator) -> list[str]:
    return [terms[0], *map(str, random.choice(terms[1:], count - 1, replace=False))]


def _conjunctions(random: np.random.Generator) -> Iterator[Case]:
    """Two subjects of one word each as one phrase, which few pages or none meet in both parts."""
    single = defaultdict(list)
    for case in _cases()[1]:
        topic = case.topic
        if topic.languages == (topic.language,) and len(" ".join(topic.subject).split()) == 1:
            single[topic.kind, topic.language].append(case)
    for kind, count in ("recipe", 90), ("article", 50):
        some = single[(kind,), "en"]
        for _ in range(count):
            one, other = (some[at] for at in random.choice(len(some), 2, replace=False))
            gold = one.gold & other.gold
            near = (one.gold | one.ignored) & (other.gold | other.ignored)
            topic = replace(
                one.topic, subject=(f"{one.topic.subject[0]} {other.topic.subject[0]}",)
            )
            yield replace(one, topic=topic, gold=gold, ignored=near - gold)


def _term_lessons() -> Iterator[Lesson]:
    """Over whole webs."""
    for case in _cases()[0]:
        topic, pages = case.topic, stored(case.web)
        if topic.genre:
            wanted = np.array([page.url in case.gold for page in pages])
            peers = np.array([page.url not in case.ignored for page in pages], float)
            short = replace(topic, genre=topic.genre[:4], content=topic.content[:2])
            for facet in map(GenreAndContent, (topic, short)):
                batch = _whole(case.web)
                shown = np.zeros(len(pages), bool)
                yield Lesson(
                    topic.name, facet, batch.heads, facet.inputs(batch), wanted, peers, shown
                )


@cache
def _whole(web: str) -> Batch:
    return Batch.of([page.score.features for page in stored(web)])


def _example_lessons(random: np.random.Generator) -> Iterator[Lesson]:
    lists, subjects = _cases()
    cases = list({case.topic.name: case for case in subjects if case.web == "modern"}.values())
    for case in lists:
        if case.topic.kind:
            cases.append(replace(case, among=of_kind(case.topic.kind[0], case.topic.language)))
        elif case.web != "modern":
            cases += [case, case]
    for kind in KINDS * 4:  # examples that share nothing but their kind
        every = of_kind(kind, "en")
        cases.append(Case("modern", Topic(f"any {kind}", kind=(kind,)), every, among=every))
    for case in cases:
        urls = sorted(case.gold & {page.url for page in case.pages})
        for count in (5, int(random.integers(1, 6))) if len(urls) >= 8 else (len(urls) - 3,):
            if count > 0:
                examples = read_pages(case.web, map(str, random.choice(urls, count, replace=False)))
                direction = direction_of(meanings_of(examples), next(iter(case.topic.kind), None))
                language = examples[0].language or "en"
                terms = shared_words(examples, direction, language)
                facet = TermList("examples", terms, language, direction)
                yield lesson(case, facet, random, [page.url for page in examples])


def usual_meanings() -> dict[str, Floats]:
    found = {}
    for kind in KINDS:
        urls = of_kind(kind, "en") | of_kind(kind, "de")
        heads = read_heads([page.score.features for page in stored("modern") if page.url in urls])
        meanings = unit(unit(heads["meanings"]).transpose(0, 2, 1) @ np.array([1.0, 0.5]))
        found[f"usual {kind}"] = meanings.mean(axis=0)
    return found | {"usual page": np.mean(list(found.values()), axis=0)}


def fit_network(name: str, parts: Sequence[tuple[Floats, ...]], penalty: float) -> None:
    """In each part: a prior and a trust beside the inputs, then the targets and the weights.

    The log-odds are the prior plus the trust times the network's output.
    """
    table, targets, weights = (
        np.concatenate(each).astype("f4") for each in zip(*parts, strict=True)
    )
    prior, trust = table[:, :2].T
    inputs = np.column_stack([table[:, 2:], np.ones(len(table), "f4")])
    size = inputs.shape[1] * UNITS

    def loss(flat: Floats) -> tuple[float, Floats]:
        output = flat[size:].astype("f4")
        hidden = np.tanh(inputs @ flat[:size].astype("f4").reshape(-1, UNITS))
        odds = prior + trust * (hidden @ output[:-1] + output[-1])
        errors = (trust * weights * (logistic(odds) - targets)).astype("f4")
        backwards = inputs.T @ (np.outer(errors, output[:-1]) * (1 - hidden**2))
        gradient = np.r_[backwards.ravel(), errors @ hidden, errors.sum()]
        cost = weights.astype(float) @ (np.logaddexp(0, odds) - targets * odds)
        return cost + penalty / 2 * flat[:-1] @ flat[:-1], gradient + penalty * np.r_[flat[:-1], 0]

    start = np.random.default_rng(0).normal(0, 0.1, size + UNITS + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    shipped()[f"{name} hidden"] = found[:size].reshape(-1, UNITS).astype("f4")
    shipped()[f"{name} output"] = found[size:].astype("f4")


def beside(prior: Floats | float, trust: float, inputs: Floats) -> Floats:
    return np.column_stack([np.broadcast_to(prior, len(inputs)), [trust] * len(inputs), inputs])


def fitted_rows(
    inputs: Floats, rank: Floats, wanted: np.ndarray, peers: Floats, random: np.random.Generator
) -> tuple[Floats, np.ndarray, Floats]:
    """A sample with its weights, in which a request with many pages does not outweigh the rest."""
    unwanted = np.flatnonzero(~wanted & (peers > 0.02))
    hard, easy = np.split(unwanted[np.argsort(-rank[unwanted])], [_HARD])
    rows, weights = [hard], [peers[hard]]
    for some, most in (np.flatnonzero(wanted), _MOST_WANTED), (easy, _EASY + wanted.sum() // 3):
        rows.append(random.permutation(some)[:most])
        weights.append(peers[rows[-1]] * len(some) / max(len(rows[-1]), 1))
    chosen = np.concatenate(rows)
    return inputs[chosen], wanted[chosen], np.concatenate(weights) * (8 / (8 + wanted.sum())) ** 0.5


def first_odds(lesson: Lesson) -> Floats:
    return best_wording(lesson.facet.first_from(lesson.inputs))


def feedback_of(lesson: Lesson, first: Floats, run: np.ndarray) -> tuple[Feedback, Design]:
    """Of the pages in the run, which are given by their rows."""
    heads, first, shown = lesson.heads[run], first[run], lesson.shown[run]

    def design(rows: np.ndarray | slice) -> Design:
        return SCALES[lesson.facet.name].design(heads["meanings"][rows, 0], heads["columns"][rows])

    rows, weights = sample(first[:, 0], lesson.peers[run], shown)
    feedback = lesson.facet.feedback.fit(first[rows], design(rows), weights, 1.0 * shown[rows])
    return feedback, design(np.s_[:])


def runs(lesson: Lesson, first: Floats, random: np.random.Generator) -> Iterator[np.ndarray]:
    """The whole archive, and runs in which far more or fewer pages are wanted."""
    count, wanted = len(lesson.wanted), lesson.wanted
    yield np.arange(count)
    draws, sort = random.random(count), random.choice(4, p=(0.2, 0.15, 0.45, 0.2))
    if sort == 0:  # none
        chosen = ~wanted
    elif sort == 1:  # one or two
        chosen = ~wanted | (draws < 1.5 / (wanted.sum() + 1))
    elif sort == 2:  # as search and steering would fetch them
        chosen = (draws < 0.15) | wanted | (first[:, 0] > np.quantile(first[:, 0], 0.85))
    else:  # the first few pages of a crawl, or a site that has little else
        chosen = draws < np.where(wanted, 0.7, random.uniform(0, 15) / count)
    few = ~wanted & (draws < random.uniform(2, 40) / count)  # a small site without a match
    for some in chosen, few:
        if len(rows := np.flatnonzero(some | lesson.shown)):
            yield rows


def train(name: str, some: Sequence[Lesson], random: np.random.Generator) -> None:
    parts = []
    blank = np.zeros((some[0].inputs.shape[2] + 1, 1))
    shipped().update({f"{name} hidden": blank, f"{name} output": np.zeros(2)})
    for each in some:
        # Of several wordings, a page is taken to meet the one that is nearest.
        cosines, own = each.facet.first_from(each.inputs)[..., 1], ~each.shown
        inputs = each.inputs[np.arange(len(cosines)), cosines.argmax(axis=1)][own]
        rank = cosines.max(axis=1)[own] + inputs[:, 2 * MEASURES :][:, :11].sum(axis=1) / 11
        parts.append(
            fitted_rows(beside(0, 1, inputs), rank, each.wanted[own], each.peers[own], random)
        )
    fit_network(name, parts, PENALTY)
    if some[0].facet.feedback is not Feedback:
        return
    parts = []
    for each in some:
        first = first_odds(each)
        for run in runs(each, first, random):
            (feedback, design), own = feedback_of(each, first, run), ~each.shown[run]
            inputs = beside(first[run, 0], feedback.trust, feedback.inputs(first[run], design))
            rows = run[own]
            parts.append(
                fitted_rows(
                    inputs[own], first[rows, 0], each.wanted[rows], each.peers[rows], random
                )
            )
    fit_network(f"{name} in a run", parts, SECOND_PENALTY)


def f1s(lesson: Lesson) -> tuple[float, float]:
    """By the words alone, and in the run."""
    first, own = first_odds(lesson), ~lesson.shown
    feedback, design = feedback_of(lesson, first, np.arange(len(first)))
    alone = logistic(first[:, 0]) * lesson.peers
    in_run = logistic(feedback.log_odds(lesson.facet.name, first, design)) * lesson.peers
    found = (alone >= USUAL_CUT)[own], (in_run >= best_cut(in_run))[own]
    wanted = lesson.wanted[own]
    return tuple(2 * (some & wanted).sum() / (some.sum() + wanted.sum()) for some in found)  # type: ignore[return-value]


def cross_validate(name: str, every: Sequence[Lesson], random: np.random.Generator) -> list[float]:
    figures = []
    for fold in range(FOLDS):
        is_out = [zlib.crc32(each.name.encode()) % FOLDS == fold for each in every]
        train(name, [each for each, out in zip(every, is_out, strict=True) if not out], random)
        left_out = (each for each, out in zip(every, is_out, strict=True) if out)
        figures += [f1s(each) for each in left_out if (each.wanted & ~each.shown).any()]
    return np.mean(figures, axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", action="store_true", help="measure, and save nothing")
    folds, rows = parser.parse_args().folds, []
    shipped().update(usual_meanings())
    for name in "genre", "content", "terms", "subject", "examples":
        random = np.random.default_rng(0)
        every = list(lessons(name, random))
        if folds:
            rows.append([name, len(every), *cross_validate(name, every, random)])
        train(name, every, random)
    if folds:
        print_table(["Facet", "Requests", "F1 by the words alone", "F1 in a run"], rows)
    else:
        np.savez(WEIGHTS, **shipped())


if __name__ == "__main__":
    main()
