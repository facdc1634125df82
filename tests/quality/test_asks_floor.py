"""Floors a little under what `python -m benchmarks.asks` measures."""

from statistics import fmean

from benchmarks.asks import NOTHING, asks, mean_f1, outcome, sure_precision


def test_subjects_are_found_and_nothing_is_made_up(shared):
    """One test, or several test processes would each load the archive's features."""
    found = list(map(outcome, asks()["subject"]))
    assert mean_f1(found) >= 0.58
    assert sure_precision(found) >= 0.9
    assert fmean(outcome(case).results for case in asks()[NOTHING]) <= 1.5
