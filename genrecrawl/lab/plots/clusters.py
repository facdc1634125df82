"""A clustering's map, and the frequency of its terms."""

from itertools import cycle, product
from pathlib import Path

from genrecrawl.lab.plots.style import COLOURS, figure
from genrecrawl.lab.plots.terms import plot_frequencies
from genrecrawl.published.clustering.groups import Clustering

MAP, FREQUENCIES = "clusters.png", "terms.png"

_MAX_POINTS = 6_000
_MAX_IN_LEGEND = 16


def write_plots(clustering: Clustering, folder: Path) -> None:
    _draw_map(clustering, folder / MAP)
    counts = clustering.matrix.totals.tolist()
    plot_frequencies(folder / FREQUENCIES, clustering.spelt_terms, counts)


def _draw_map(clustering: Clustering, path: Path) -> None:
    positions = clustering.positions
    step = len(positions) // _MAX_POINTS + 1
    styles = cycle(product("o^sD", COLOURS))
    with figure(path, size=(9.5, 5.5)) as axes:
        for number, group in enumerate(clustering.groups, 1):
            marker, colour = next(styles)
            label = f"{number}. {', '.join(group.terms[:3])[:45]} ({len(group.rows):,})"
            axes.scatter(
                *positions[group.rows[::step]].T,
                s=24 if len(positions) < 1000 else 8,
                color=colour,
                marker=marker,
                alpha=0.65,
                linewidths=0,
                label=label if number <= _MAX_IN_LEGEND else None,
            )
            badge = {"boxstyle": "circle", "facecolor": "white", "edgecolor": colour}
            axes.annotate(number, positions[group.rows[0]], ha="center", va="center", bbox=badge)
        axes.set(title="Pages by group", xticks=[], yticks=[])
        axes.set_xlabel("Near points share words. A number marks its group's most typical page.")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=1.5)
