from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.published.thresholds import STRATEGIES, automatic_threshold, parse_threshold

any_scores = st.lists(st.floats(0, 1), min_size=1, max_size=30)
spread_scores = st.lists(st.integers(0, 1000).map(lambda n: n / 1000), max_size=15).filter(
    lambda scores: len(set(scores)) >= 3
)
each_strategy = pytest.mark.parametrize("name", STRATEGIES)


def split(scores, threshold):
    return [s for s in scores if s < threshold], [s for s in scores if s >= threshold]


def every_split(scores):
    return [split(scores, cut) for cut in sorted(set(scores))[1:]]


def scatter(groups):
    return sum((score - fmean(group)) ** 2 for group in groups for score in group)


def silhouette(groups):
    total = 0
    for own, other in groups, groups[::-1]:
        for score in own if len(own) > 1 else ():
            within = sum(abs(score - mate) for mate in own) / (len(own) - 1)
            between = fmean(abs(score - stranger) for stranger in other)
            total += (between - within) / max(within, between)
    return total


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mean", 0.4),
        ("weighted-mean", 1.64 / 2.4),
        ("kmeans", 0.4),
        ("birch", 0.4),
        ("silhouette", 0.4),
        ("auto", 0.4),
    ],
)
def test_two_plain_groups(name, expected):
    assert automatic_threshold(name, [0.7, 0.0, 0.1, 0.1, 0.7, 0.8]) == pytest.approx(expected)


@each_strategy
def test_under_three_distinct_scores_give_their_mean(name):
    assert automatic_threshold(name, [0.1, 0.1, 0.1, 0.5]) == pytest.approx(0.2)
    assert automatic_threshold(name, [0.1] * 3) == 0.1
    assert automatic_threshold(name, []) == 0


@each_strategy
@given(any_scores)
def test_a_threshold_lies_among_the_scores_whatever_their_order(name, scores):
    threshold = automatic_threshold(name, scores)
    assert min(scores) <= threshold <= max(scores)
    assert automatic_threshold(name, scores[::-1]) == threshold


@pytest.mark.parametrize("name", ["kmeans", "birch", "silhouette"])
@given(spread_scores)
def test_clustering_cuts_midway_between_two_groups(name, scores):
    threshold = automatic_threshold(name, scores)
    low, high = split(scores, threshold)
    assert threshold == pytest.approx((max(low) + min(high)) / 2)


@given(spread_scores)
def test_no_split_is_tighter_than_that_of_kmeans(scores):
    found = split(scores, automatic_threshold("kmeans", scores))
    assert scatter(found) == pytest.approx(min(map(scatter, every_split(scores))), abs=1e-9)


@given(spread_scores)
def test_no_split_has_a_better_silhouette(scores):
    found = split(scores, automatic_threshold("silhouette", scores))
    assert silhouette(found) == pytest.approx(max(map(silhouette, every_split(scores))), abs=1e-6)


@each_strategy
def test_many_scores(name):
    scores = [base + n / 100_000 for base in (0.1, 0.7) for n in range(5000)]
    low, high = split(scores, automatic_threshold(name, scores))
    assert len(high) == pytest.approx(len(low), rel=0.02)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("0.3", 0.3), (" 0,25", 0.25), ("K-Means", "kmeans"), ("weighted_mean", "weighted-mean")],
)
def test_spellings(text, expected):
    assert parse_threshold(text) == expected


@pytest.mark.parametrize(
    ("text", "cure"), [("30", "0 to 1"), ("nan", "0 to 1"), ("kmens", "'kmeans'"), ("", "birch")]
)
def test_a_wrong_threshold_is_named_with_its_cure(text, cure):
    with pytest.raises(UserError, match=cure):
        parse_threshold(text)
