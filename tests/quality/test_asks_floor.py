"""Floors a little under what `python -m benchmarks.asks` measures."""

from statistics import fmean

from benchmarks.asks import NOTHING, asks, mean_f1, outcome, sure_precision

FLOORS = {
    "subject": 0.82,
    "condition": 0.82,
    "cross-language": 0.82,
    "kind": 0.72,
    "exclusion": 0.68,
    "paraphrase": 0.48,
}


def test_requests_are_understood_and_nothing_is_made_up(shared):
    """One test, or several test processes would each load the archive's features."""
    found = {family: list(map(outcome, cases)) for family, cases in asks().items()}
    scores = {family: mean_f1(found[family]) for family in FLOORS}
    assert all(scores[family] >= floor for family, floor in FLOORS.items()), scores
    assert sure_precision([each for family in FLOORS for each in found[family]]) >= 0.9
    assert fmean(each.results for each in found[NOTHING]) <= 1
