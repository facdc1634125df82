"""The refinement grid as a heat map: a row of three panels for each topic."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from genrecrawl.lab.grid.cases import JACCARD, MENOR_DISTANCIA, PLN, Case, Result
from genrecrawl.lab.grid.tables import TITLES, Grids
from genrecrawl.lab.plots.style import figure

_RANGE = 50  # per cent either side of case 0 at which the colours are deepest
_PLACES: dict[str, Callable[[Case], tuple[str, str]]] = {  # a case's row and column
    JACCARD: lambda case: (f"p={case.p}", f"m={case.m}"),
    MENOR_DISTANCIA: lambda case: (f"p={case.p}", f"m={case.m}\nk={case.k}"),
    PLN: lambda case: ("+".join(case.steps), ""),
}


def draw_heat_map(grids: Grids, path: Path) -> None:
    with figure(path, len(grids), len(TITLES), size=(17, 0.4 + 3.6 * len(grids))) as axes:
        rows = np.atleast_2d(axes)
        for panels, (name, results) in zip(rows, grids.items(), strict=True):
            for panel, strategy in zip(panels, TITLES, strict=True):
                image = _draw_panel(panel, strategy, results)
            panels[0].set_ylabel(f"{name[:40]}\ncase 0: F1 {results[0].f1:.3f}")
        rows[0, 0].get_gridspec().set_width_ratios([10, 16, 1.5])
        label = "Oracle F1, % of case 0's"
        rows[0, 0].figure.colorbar(image, ax=axes, label=label, extend="both", pad=0.01)


def _draw_panel(panel: Any, strategy: str, results: Sequence[Result]) -> Any:
    cells = {
        _PLACES[strategy](result.case): np.nan if result.percent is None else result.percent
        for result in results
        if result.case.strategy == strategy
    }
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    values = np.array([[cells[row, column] for column in columns] for row in rows])
    image = panel.imshow(values, cmap="RdBu", vmin=100 - _RANGE, vmax=100 + _RANGE, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        colour = "white" if abs(value - 100) > 0.6 * _RANGE else "black"
        text = "–" if np.isnan(value) else f"{value:.0f}"
        panel.text(x, y, text, ha="center", va="center", color=colour, size=8)
    panel.set_xticks(range(len(columns)), columns, size=8)
    panel.set_yticks(range(len(rows)), rows, size=8)
    panel.set_title(TITLES[strategy])
    panel.grid(visible=False)
    return image
