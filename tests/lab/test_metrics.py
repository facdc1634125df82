import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.lab.metrics import Confusion, compare, cut_at, oracle

sets = st.sets(st.sampled_from("abcdefgh"))
pages = st.lists(st.tuples(st.integers(0, 8).map(lambda n: n / 8), st.booleans()), min_size=1)


def test_the_publications_baseline():
    found = Confusion(70, 35, 67)
    assert (found.precision, found.recall, found.f1) == pytest.approx(
        (0.667, 0.511, 0.579), abs=5e-4
    )


@given(sets, sets)
def test_f1_is_the_harmonic_mean_and_is_symmetric(kept, gold):
    found, swapped = compare(kept, gold), compare(gold, kept)
    assert (found.kept, found.wanted) == (len(kept), len(gold))
    assert (found.precision, found.f1) == (swapped.recall, swapped.f1)
    assert found.f1 * (found.precision + found.recall) == pytest.approx(
        2 * found.precision * found.recall
    )
    assert (found.f1 == 1) == (kept == gold != set())


@given(pages)
def test_no_threshold_beats_the_oracle(pages):
    scores, wanted = map(np.array, zip(*pages, strict=True))
    best = max(cut_at(threshold, scores, wanted).confusion.f1 for threshold in (0, *scores))
    assert oracle(scores, wanted).confusion.f1 == best


def test_the_oracle_cannot_part_equal_scores_or_keep_a_zero():
    assert oracle([0.9, 0.5, 0.5, 0], [True, True, False, True]) == (0.5, (2, 1, 1))
    assert oracle([0, 0], [True, False]).confusion == (0, 0, 1)
