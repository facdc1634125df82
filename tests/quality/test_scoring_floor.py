"""Floors a little under what `python -m benchmarks.scoring` measures."""

import pytest

from benchmarks.cases import own_cases
from benchmarks.scoring import mean_f1


@pytest.mark.parametrize(("web", "floor"), [("modern", 0.89), ("webkb", 0.72), ("manuals", 0.89)])
def test_f1_of_topic_files(shared, web, floor):
    assert mean_f1(own_cases(web)) >= floor
