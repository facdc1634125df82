"""The report's charts as SVG paths in a square of side `SIDE`, which the page stretches."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.contract import Verdict

SIDE = 1000
CURVE_POINTS = 400
DOT_GRID = 125  # pages in one cell of a grid this wide share a dot
BINS = 40
MIN_PAGES_FOR_CUT = 8
GROUPS = ("rest", "check", "sure")  # in the order of drawing

Point = tuple[float, float]


class Axis(NamedTuple):
    title: str
    top: float
    ticks: list[tuple[float, str]]  # each a share of the axis, and its label


class Chart(NamedTuple):
    x: Axis
    y: Axis
    paths: dict[str, str]  # by CSS class


def harvest_chart(found: Sequence[bool], unit: str) -> Chart:
    """Results against visits, beside the line of a crawl that found them at an even pace."""
    totals = [0, *accumulate(found)]
    x, y = _axis(unit, len(found), whole=True), _axis("results", totals[-1], whole=True)
    # The curve ends at the right edge, whether or not that is a round number.
    places = [(share * x.top / len(found), label) for share, label in x.ticks]
    x = Axis(unit, len(found), [tick for tick in places if tick[0] < 1.001])
    visits = sorted({round(step * len(found) / CURVE_POINTS) for step in range(CURVE_POINTS + 1)})
    curve = [(visit, totals[visit]) for visit in visits]
    paths = {
        "area": _line([*curve, (len(found), 0)], x, y),
        "even": _line([curve[0], curve[-1]], x, y),
        "curve": _line(curve, x, y),
    }
    return Chart(x, y, paths)


def genre_content_chart(verdicts: Sequence[Verdict], threshold: float) -> Chart:
    x = _axis("kind’s score", max(verdict.genre_score for verdict in verdicts))
    y = _axis("subject’s score", max(verdict.content_score for verdict in verdicts))
    cells: dict[str, set[tuple[int, int]]] = {group: set() for group in GROUPS}
    for verdict in verdicts:
        across, up = verdict.genre_score / x.top, verdict.content_score / y.top
        cells[verdict.band or "rest"].add((round(across * DOT_GRID), round(up * DOT_GRID)))
    step = SIDE // DOT_GRID
    paths = {
        f"dots {group}": "".join(f"M{i * step} {SIDE - j * step}h.1" for i, j in sorted(taken))
        for group, taken in cells.items()
    }
    return Chart(x, y, paths | {"cut": _line(cut_off(verdicts, threshold, x.top, y.top), x, y)})


def cut_off(verdicts: Sequence[Verdict], threshold: float, right: float, top: float) -> list[Point]:
    """Where the threshold lies in the plane of genre and content, as nearly as a line can say.

    The score also depends on other things, such as the URL. So fit score = a + b·genre +
    c·content + d·genre·content to the pages near the threshold, and solve for the content.
    """
    score, genre, content = np.array(
        [(v.score, v.genre_score, v.content_score) for v in verdicts]
    ).T
    if len(verdicts) < MIN_PAGES_FOR_CUT or not 0 < threshold <= score.max():
        return []
    nearness = 1 / (1 + (4 * (score - threshold) / threshold) ** 2)
    terms = np.column_stack([np.ones_like(genre), genre, content, genre * content])
    (a, b, c, d), *_ = np.linalg.lstsq(terms * nearness[:, None], score * nearness, rcond=None)
    return [
        (across, up)
        for across in np.linspace(0, right, CURVE_POINTS)
        if c + d * across > 0
        and 0 <= (up := (threshold - a - b * across) / (c + d * across)) <= top
    ]


def score_chart(verdicts: Sequence[Verdict], threshold: float) -> Chart:
    """A stacked histogram. Its scale is logarithmic, since most pages score next to nothing."""
    x = _axis("score", max(threshold, *(verdict.score for verdict in verdicts)))
    scores = [[v.score for v in verdicts if (v.band or "rest") == group] for group in GROUPS]
    width = x.top / BINS
    # One edge lies on the threshold, so that no bar straddles it.
    inner = threshold % width + width * np.arange(BINS)
    edges = np.array([0, *inner[(inner > width / 2) & (inner < x.top - width / 2)], x.top + 1e-9])
    counts = np.array([np.histogram(group, edges)[0] for group in scores])
    totals = counts.sum(axis=0)
    decades = max(1, math.ceil(math.log10(max(totals.max(), 1))))
    foot = 0.4  # of a decade, so that a single page has a bar
    ticks = [((foot + power) / (foot + decades), f"{10**power:,}") for power in range(decades + 1)]
    y = Axis("pages", foot + decades, ticks)
    # A bar's height tells its total; its colours share that height as the groups share the pages.
    parts = counts / np.maximum(totals, 1) * (foot + np.log10(np.maximum(totals, 1)))
    gaps = 0.08 * np.diff(edges)
    lefts, rights = edges[:-1] + gaps, edges[1:] - gaps
    paths = {}
    for group, heights, tops in zip(GROUPS, parts, parts.cumsum(axis=0), strict=True):
        paths[f"bars {group}"] = "".join(
            _box(lefts[i], rights[i], tops[i] - heights[i], tops[i], x, y)
            for i in map(int, np.flatnonzero(heights))
        )
    return Chart(x, y, paths | {"cut": _line([(threshold, 0), (threshold, y.top)], x, y)})


def _axis(title: str, highest: float, *, whole: bool = False) -> Axis:
    """From zero to a round number, in at most five steps."""
    highest = highest if highest > 0 else 1
    power = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest - 1e-9)
    step = max(step, 1) if whole else step
    steps = max(1, math.ceil(highest / step - 1e-9))
    ticks = [(i / steps, _label(i * step)) for i in range(steps + 1)]
    return Axis(title, steps * step, ticks)


def _label(value: float) -> str:
    return f"{value / 1000:g}k" if value >= 10_000 else f"{value:,g}"


def _line(points: Iterable[Point], x: Axis, y: Axis) -> str:
    places = [
        f"{across / x.top * SIDE:.1f} {SIDE - up / y.top * SIDE:.1f}" for across, up in points
    ]
    return f"M{' '.join(places)}" if places else ""


def _box(left: float, right: float, bottom: float, top: float, x: Axis, y: Axis) -> str:
    return _line([(left, bottom), (left, top), (right, top), (right, bottom)], x, y)
