"""Term frequencies: the commonest terms, and all of them by rank."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from genrecrawl.lab.plots.style import figure

_SHOWN_TERMS = 25


def plot_frequencies(path: Path, terms: Sequence[str], counts: Sequence[int]) -> None:
    """The most frequent term comes first."""
    with figure(path, columns=2, size=(10, 5.5)) as (top, curve):
        top.barh(terms[:_SHOWN_TERMS][::-1], counts[:_SHOWN_TERMS][::-1])
        top.set(title="Most frequent terms", xlabel="Occurrences")
        top.grid(axis="y", visible=False)
        ranks = np.unique(np.geomspace(1, len(counts), 500).round().astype(int))
        curve.loglog(ranks, np.array(counts)[ranks - 1])
        curve.set(title="All terms", xlabel="Rank", ylabel="Occurrences")
        for axis in curve.xaxis, curve.yaxis:
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter("")
