"""What `refine --strategy auto` does to the F1 of `simulate`, at the automatic threshold.

python -m benchmarks.refining [--all]
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

from benchmarks import modern
from benchmarks.common import (
    SUBJECT_TOPICS,
    print_table,
    topic_names,
)
from benchmarks.scoring_cases import Case, cases, excerpts
from genrecrawl.judge.contract import Judgement
from genrecrawl.lab.auto_refine import refine_from
from genrecrawl.lab.phrases import PhraseIndex
from genrecrawl.want.topic import Topic

CUT_GENRE, CUT_CONTENT = 3, 2


def refinement_gains(
    names: Sequence[str] = SUBJECT_TOPICS, web: str = "webkb"
) -> dict[str, tuple[float, float]]:
    """The F1 of a web's cut topics, before and after."""
    return {name: _before_and_after(web, name) for name in names}


def _before_and_after(web: str, name: str) -> tuple[float, float]:
    pages = modern.excerpts() if web == "modern" else excerpts(web)
    whole = modern.case(name) if web == "modern" else _cases(web)[name]
    topic = whole.topic
    # With a kind, so few genre terms would narrow it.
    genre = () if topic.kind else topic.genre[:CUT_GENRE]
    topic = replace(topic, genre=genre, content=topic.content[:CUT_CONTENT])

    @cache
    def judge(tried: Topic) -> Judgement:
        return Case.of(web, tried, whole.gold, pages).judge()

    # As `refine` does it, but with the parts that topics share worked out once.
    index = _phrase_index(web, topic.language)
    refined = refine_from(topic, index, lambda tried: judge(tried).verdicts).topic
    return whole.f1(judge(topic)), whole.f1(judge(refined))


@cache
def _cases(web: str) -> dict[str, Case]:
    return {case.topic.name: case for case in cases(web)}


@cache
def _phrase_index(web: str, language: str) -> PhraseIndex:
    index = PhraseIndex(language)
    for page in modern.excerpts() if web == "modern" else excerpts(web):
        index.add(page)
    return index


def show(web: str, names: Sequence[str]) -> None:
    gains = refinement_gains(names, web)
    table = [[before, after, after - before] for before, after in gains.values()]
    rows = [[name, *row] for name, row in zip(gains, table, strict=True)]
    means = ["mean", *map(fmean, zip(*table, strict=True))]
    print_table([f"{web}, cut", "Before", "After", "Change"], [*rows, means])
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also the manuals and today's pages")
    everything = parser.parse_args().all
    show("webkb", SUBJECT_TOPICS)
    if everything:
        show("manuals", topic_names("manuals"))
        own = [case.topic.name for case in modern.own_cases() if case.topic.content]
        show("modern", [*own, *modern.further_names(absent=False)])


if __name__ == "__main__":
    main()
