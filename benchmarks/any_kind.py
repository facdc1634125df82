"""Kinds asked for in a sentence, judged by models that saw neither the page's site nor the request.

python -m benchmarks.any_kind [texts] [sites] [asks] [junk]
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks import asks
from benchmarks.cases import Case
from benchmarks.common import chosen_sections, print_table
from benchmarks.held_out import FOLDS, fold_of, held_out, label_sources, labelled_texts, labels
from benchmarks.kinds import CONTENT
from genrecrawl.judge.contract import Score, ScoredPage
from genrecrawl.judge.features import page_features
from genrecrawl.judge.kind import network
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.judge.model import LOWEST_CUT
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.page.kinds.names import JUNK, OTHER
from genrecrawl.reading import read_document
from genrecrawl.want.topic import ANY_LANGUAGE
from training.kind_judge import Lessons, Request
from training.kind_runs import runs, text_pages

# The commonest labels of `genres/` that are neither main labels nor umbrellas for others.
SENTENCES = {
    "description with intent to sell": "descriptions with intent to sell",
    "news report": "news reports",
    "personal blog": "personal blogs",
    "description of a thing": "descriptions of a thing",
    "discussion forum": "discussion forums",
    "opinion blog": "opinion blogs",
    "encyclopedia article": "encyclopedia articles",
    "review": "reviews",
    "promotion": "promotions",
    "how-to": "how-tos",
    "legal terms": "legal terms",
    "community blog": "community blogs",
    "description of a person": "descriptions of a person",
    "advice": "advice",
    "sports report": "sports reports",
}
LANGUAGES = ("en", "fr", "sv", "sl")
_ALIKE = 0.3  # the share of their pages by which two requests count as one

known_runs = cache(runs)


@cache
def text_cases() -> dict[str, Case]:
    sources, rows = (
        label_sources(),
        [*zip(known_runs()["texts"].urls, labelled_texts(), strict=True)],
    )
    return {
        label: Case(
            "genres",
            replace(asks.understood(sentence), languages=(ANY_LANGUAGE,)),
            frozenset(url for url, row in rows if label in row["labels"]),
            frozenset(url for url, row in rows if row["source"] not in sources[label]),
        )
        for label, sentence in SENTENCES.items()
    }


@cache
def _halves() -> list[list[Case]]:
    cases = [*text_cases().values(), *asks.site_cases().values(), *asks.asks()["kind"]]
    return [cases[::2], cases[1::2]]


@cache
def _lessons() -> Lessons:
    return Lessons(known_runs())


@cache
def _networks(half: int, fold: int) -> dict[str, network.Network]:
    def is_measured(request: Request) -> bool:
        urls = known_runs()[request.run].urls
        fitting = {urls[row] for row in np.flatnonzero(request.answers == 1)}
        golds = (case.gold for case in _halves()[half])
        return any(len(fitting & gold) > _ALIKE * len(fitting | gold) for gold in golds)

    return _lessons().train(fold, is_measured)


@contextmanager
def unseen(case: Case | None) -> Iterator[None]:
    half = int(case in _halves()[1])
    fold = cache(fold_of)

    def log_odds(stage: str, evidence: dict[str, np.ndarray], urls: Sequence[str]) -> np.ndarray:
        rows = network.as_rows(evidence)
        each = [_networks(half, number)[stage].log_odds(rows) for number in range(FOLDS)]
        return np.choose(list(map(fold, urls)), each)

    with patch.object(network, "log_odds", log_odds):
        yield


def found_among(case: Case, pages: Sequence[ScoredPage]) -> set[str]:
    verdicts = AdaptiveScorer(case.topic).judge(pages, {}).verdicts
    return {verdict.url for verdict in verdicts if verdict.relevant}


def show_texts() -> None:
    with held_out():
        pages = [
            ScoredPage(page.url, page.title, Score(0, features=page_features(page)))
            for page in map(read_document, text_pages())
        ]
    languages = {p.url: row["language"] for p, row in zip(pages, labelled_texts(), strict=True)}
    rows = []
    for label, case in text_cases().items():
        with unseen(case):
            found = found_among(case, pages)
        parts = [{url for url in languages if languages[url] == code} for code in LANGUAGES]
        own = [
            replace(case, gold=case.gold & part).f1(found & part) if case.gold & part else ""
            for part in parts
        ]
        rows.append([label, case.f1(found), *own])
    means = [fmean(f1 for f1 in column if f1 != "") for column in [*zip(*rows, strict=True)][1:]]
    print_table(["F1", "All", *LANGUAGES], [*rows, ["mean", *means]])


def _show_cases(title: str, cases: dict[str, Case]) -> None:
    outcomes = {}
    for name, case in cases.items():
        with unseen(case):
            outcomes[name] = [asks.outcome(case)]
    asks.show(title, outcomes)


def show_junk() -> None:
    run, rows = known_runs()["web"], labels("wild")
    junk = [url in rows and rows[url]["kind"] in (*JUNK, OTHER) for url in run.urls]
    with unseen(None):
        shares = KindJudge.fit(CONTENT, run.urls, run.features)[1][junk]
    print(f"Junk that passes the lowest cut: {np.mean(shares >= LOWEST_CUT):.3f} of {len(shares)}")


SECTIONS: dict[str, Callable[[], None]] = {
    "texts": show_texts,
    "sites": lambda: _show_cases("sites", asks.site_cases()),
    "asks": lambda: _show_cases(
        "asks", {f"kind {n}": c for n, c in enumerate(asks.asks()["kind"])}
    ),
    "junk": show_junk,
}

if __name__ == "__main__":
    for section in chosen_sections(SECTIONS, __doc__):
        SECTIONS[section]()
