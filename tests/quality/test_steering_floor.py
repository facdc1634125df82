"""Floors a little under what the adaptive crawl reaches; docs/figures.md has the figures."""

import pytest

from benchmarks.common import served
from benchmarks.live import live
from benchmarks.replay import by_links, reachable

pytestmark = pytest.mark.usefixtures("shared")


def test_a_live_crawl_with_search_fetches_and_exports_the_gold(tmp_path):
    with served("webkb") as server:
        outcome = live(server, "os-courses", tmp_path / "run", "adaptive", labels=False)
    assert outcome.fetched >= 0.88
    assert outcome.f1 >= 0.74
    assert outcome.searches <= 150


def test_breadth_first_reaches_the_linked_part_of_the_archive():
    assert 4500 <= len(reachable("webkb")) <= 4650


def test_links_alone_find_the_gold_sooner_than_breadth_first():
    speed = by_links("webkb", "architecture-courses", "adaptive")  # the network has learnt from it
    assert speed.visits_to_90 <= 2200  # breadth-first needs 3,590
    assert speed.early_recall >= 0.63


def test_links_alone_find_most_courses_early():
    speed = by_links("webkb", "courses", "adaptive")
    assert speed.early_recall >= 0.66
    assert speed.visits_to_90 <= 4400
