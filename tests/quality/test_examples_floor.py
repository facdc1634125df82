"""A floor under the crawl from examples, on real pages."""

from statistics import fmean

from benchmarks.common import served
from benchmarks.examples import crawl, draw


def test_five_examples_find_the_rest_of_their_kind(shared):
    with served("webkb") as proxy:
        topics = ("os-courses", "algorithms-courses")
        f1s = [crawl(proxy, *draw("webkb", topic, 0), "adaptive").f1 for topic in topics]
    assert fmean(f1s) >= 0.58
