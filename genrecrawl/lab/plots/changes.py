"""Plots of how pages change, and of how fresh each revisit policy keeps them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from genrecrawl.lab.plots.style import COLOURS, figure
from genrecrawl.published.revisit.changelog import Floats
from genrecrawl.published.revisit.study import Concentration, PoissonTest, PowerLaw

_FIT = {"color": COLOURS[1], "linestyle": "--"}


def plot_concentration(spread: Concentration, path: Path) -> None:
    sizes = spread.sizes
    with figure(path, 1, 2, size=(10, 4)) as (by_rank, by_size):
        by_rank.plot(np.linspace(0, 100, len(sizes) + 1), np.r_[0, sizes.cumsum()] / sizes.sum())
        by_rank.set(title="Pages on the largest servers", xlabel="% of servers, largest first")
        by_rank.set(ylabel="Share of pages", ylim=(0, 1.02))
        steps = np.unique(sizes)
        by_size.step(steps, [spread.on_servers_up_to(n) for n in steps], "o-", where="post", ms=3)
        by_size.set(title="Pages on servers of at most x pages", xlabel="x", ylim=(0, 1.02))
        _logarithmic(by_size, "x")


def plot_intervals(test: PoissonTest, path: Path) -> None:
    # Bins of whole days, since daily visits give whole intervals.
    width = max(round(0.2 / test.rate), 1) if test.rate < 1 else 0.5 / test.rate
    edges = np.arange(0, test.intervals.max() + 2 * width, width)
    counts, _ = np.histogram(test.intervals, edges + min(width, 1) / 2)
    expected = -np.diff(np.exp(-test.rate * edges))
    shares, drawn = counts / len(test.intervals), expected > 0.3 / len(test.intervals)
    with figure(path) as axes:
        axes.plot(edges[1:][counts > 0], shares[counts > 0], "o", ms=4, label="observed")
        axes.plot(edges[1:][drawn], expected[drawn], label="Poisson", **_FIT)
        axes.set(title=f"Intervals between changes, near {test.rate:g} changes a day")
        axes.set(xlabel="Days", ylabel="Share of intervals")
        _logarithmic(axes, "y")
        axes.legend()


def plot_rates(rates: Floats, law: PowerLaw | None, path: Path) -> None:
    levels, counts = np.unique(rates[rates > 0], return_counts=True)
    with figure(path) as axes:
        axes.plot(levels, counts[::-1].cumsum()[::-1], "o", ms=3, label="observed")
        if law:
            ends = np.array([law.least_rate, levels[-1]])
            pages = law.pages * (ends / law.least_rate) ** (1 - law.exponent)
            axes.plot(ends, pages, label=f"power law, exponent {law.exponent:.2f}", **_FIT)
        axes.set(title="Change rates", xlabel="Changes a day", ylabel="Pages at least that fast")
        _logarithmic(axes, "xy")
        axes.legend()


def plot_freshness(daily: Mapping[str, Floats], budget: int, path: Path) -> None:
    with figure(path) as axes:
        for name, shares in daily.items():
            axes.plot(np.arange(1, len(shares) + 1), shares, label=name, linewidth=1.1)
        axes.set(title=f"Freshness at {budget:,} requests a day", xlabel="Day")
        axes.set(ylabel="Share of fresh pages")
        axes.figure.legend(loc="outside lower center", ncols=len(daily))


def plot_budgets(budgets: Sequence[int], means: Mapping[str, Sequence[float]], path: Path) -> None:
    with figure(path) as axes:
        for name, shares in means.items():
            axes.plot(budgets, shares, "o-", label=name, ms=4)
        axes.set(title="Freshness against budget", xlabel="Requests a day", ylabel="Mean freshness")
        _logarithmic(axes, "x")
        axes.legend()


def _logarithmic(axes: Any, which: str) -> None:
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
        low, high = axis.get_view_interval()
        if high < 100 * low:  # too narrow for the powers of ten to show the scale
            axis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")
