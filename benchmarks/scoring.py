"""The adaptive scorer over whole archives: its F1, what each idea adds, and held-out F1.

python -m benchmarks.scoring [--further]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import mean
from typing import Any

from benchmarks.common import print_table
from benchmarks.scoring_cases import Case, cases, kept
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.lab.metrics import oracle

WEBS = ("webkb", "manuals")
DEFAULTS = Constants()


def _with(**changes: Any) -> Constants:
    return replace(DEFAULTS, by_terms=replace(DEFAULTS.by_terms, **changes))


def _both_lists(**changes: float) -> Constants:
    lists = DEFAULTS.by_terms
    return _with(genre=replace(lists.genre, **changes), content=replace(lists.content, **changes))


WITHOUT = {
    "nothing": DEFAULTS,
    "title, headings, URL and lead": _both_lists(title=1, path=0, heading=0, lead=0),
    "damping by length": _both_lists(damping=0),
    "term order and rarity": _both_lists(order=0, phrase=0, rarity=0),
    "setting repeated text aside": replace(DEFAULTS, boilerplate_share=2),
    "front pages and sub-pages": _with(front_page=0, inherited=0, grouping=False),
    "self-training": _with(genre_gain=0, rounds=0),
}
GRID = [
    _with(cut=cut, l2_penalty=l2_penalty, topic_gain=gain)
    for cut, (l2_penalty, gain) in product((0.32, 0.36, 0.40), ((11, 1.5), (22, 3), (44, 6)))
]

_measured: dict[tuple[str, Constants], tuple[float, float]] = {}


def f1s(case: Case, constants: Constants = DEFAULTS) -> tuple[float, float]:
    """F1 at the automatic threshold, which `simulate` gives too, and at the oracle's."""
    key = case.topic.name, constants
    if key not in _measured:
        judgement = case.judge(constants)
        scores = [0.0 if verdict.part_of else verdict.score for verdict in judgement.verdicts]
        wanted = [verdict.url in case.gold for verdict in judgement.verdicts]
        _measured[key] = case.f1(judgement), oracle(scores, wanted).confusion.f1
    return _measured[key]


def mean_f1(some: Sequence[Case], constants: Constants = DEFAULTS, *, best: bool = False) -> float:
    return mean(f1s(case, constants)[best] for case in some)


def held_out(all_cases: Sequence[Case]) -> dict[str, float]:
    """Each topic's F1 under the point of the grid that is best for all the other topics."""
    figures = {}
    for case in all_cases:
        others = [other for other in all_cases if other is not case]
        merits = {constants: mean_f1(others, constants) for constants in GRID}
        figures[case.topic.name] = f1s(case, max(merits, key=merits.__getitem__))[0]
    return figures


def print_ablation(by_web: Sequence[Sequence[Case]]) -> None:
    print_table(
        ["Without", *(f"{web}{kind}" for web in WEBS for kind in ("", ", oracle"))],
        [
            [idea, *(mean_f1(some, constants, best=b) for some in by_web for b in (False, True))]
            for idea, constants in WITHOUT.items()
        ],
    )


def print_topics(some: Sequence[Case]) -> None:
    rows = [[case.topic.name, len(case.gold), *f1s(case)] for case in some]
    rows.append(["mean", "", mean_f1(some), mean_f1(some, best=True)])
    print_table(["Topic", "Relevant", "F1", "F1, oracle"], rows)
    print()


def print_held_out(by_web: Sequence[Sequence[Case]]) -> None:
    figures = held_out([case for some in by_web for case in some])
    means = [mean(figures[case.topic.name] for case in some) for some in by_web]
    print_table(["Leave-one-topic-out", "F1"], list(zip(WEBS, means, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--further", action="store_true", help="also those of scoring_topics.toml")
    further = parser.parse_args().further
    everything = [case for web in WEBS for case in cases(web, None if further else ())]
    by_web = [[case for case in everything if case.group == web] for web in WEBS]

    for some in by_web:
        print_topics(some)
    if further:
        print_topics([case for case in everything if case.group == "further"])
        absent = [case for case in everything if case.group == "absent"]
        rows = [[case.topic.name, len(kept(case.judge()))] for case in absent]
        print_table(["Topic without a page", "Results"], rows)
        print()
    print_ablation(by_web)
    print()
    print_held_out(by_web)


if __name__ == "__main__":
    main()
