"""Floors a little under what `python -m benchmarks.modern` measures."""

from statistics import fmean

import pytest

from benchmarks import modern
from benchmarks.scoring_cases import kept
from genrecrawl.judge.adaptive.model import Model


def test_f1_from_kind_and_terms_untrained_without_the_kind_and_after_labels(shared):
    """One test, or several test processes would each search all pages for the topics' terms."""
    cases = modern.own_cases()
    figures = [modern.f1(case) for case in cases]
    assert fmean(figures) >= 0.85
    assert min(figures) >= 0.5
    untrained = [modern.frozen_f1(case, Model.from_topic(case.topic)) for case in cases]
    assert fmean(untrained) >= fmean(figures) - 0.04
    assert fmean(modern.f1(modern.without_kind(case)) for case in cases) >= 0.83
    assert fmean(case.f1_after_labels(modern.LABEL_ROUNDS) for case in cases) >= 0.93


@pytest.mark.parametrize("name", ["chess-articles", "cocktail-recipes", "schach-artikel"])
def test_an_absent_subject_with_vague_terms_gives_at_most_one_page(shared, name):
    assert len(kept(modern.case(name).judge())) <= 1
