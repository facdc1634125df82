"""Floors a little under what `python -m benchmarks.scoring` measures."""

from statistics import mean

import pytest

from benchmarks.common import SUBJECT_TOPICS
from benchmarks.scoring import mean_f1
from benchmarks.scoring_cases import cases, kept


@pytest.fixture(scope="module")
def webkb(shared):
    return {case.topic.name: case for case in cases("webkb", ["botany-courses", "database-shops"])}


def test_f1_over_webkb(webkb):
    own = [case for case in webkb.values() if case.group == "webkb"]
    assert len(own) == 6
    assert mean_f1(own) >= 0.74


def test_f1_over_manuals(shared):
    assert mean_f1(cases("manuals")) >= 0.90


@pytest.mark.parametrize("name", ["botany-courses", "database-shops"])
def test_an_absent_subject_or_genre_gives_nothing(webkb, name):
    assert kept(webkb[name].judge()) == set()


def test_fifty_labels_raise_f1_among_near_misses(webkb):
    figures = []
    for name in SUBJECT_TOPICS:
        best = sorted(webkb[name].judge().verdicts, key=lambda verdict: -verdict.score)[:700]
        case = webkb[name].only({verdict.url for verdict in best})
        figures.append((case.f1(case.judge()), case.f1_after_labels()))
    assert all(after > before for before, after in figures)
    assert mean(after for _, after in figures) >= 0.82
