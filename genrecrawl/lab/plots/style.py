"""Plots as picture files, all in one style."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError, import_extra
from genrecrawl.files import replacing

# Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
FORMATS = ("png", "svg", "pdf")

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#8a8f98",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "font.size": 10,
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "genrecrawl",  # the same plot gives the same file
    "text.parse_math": False,  # a "$" in a term or a title is no formula
}


def check_plot_path(path: str | Path) -> str:
    """The picture format that the path asks for. Call it before long work, to fail early."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        raise UserError(f"Cannot tell a picture format from {path}. End it in .png, .svg or .pdf.")
    import_extra("matplotlib", "plots", "Drawing a plot")
    return extension


@contextmanager
def figure(
    path: str | Path, rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (7, 4.2)
) -> Iterator[Any]:
    """Yield matplotlib axes (an array of them for a grid), then save their figure to `path`."""
    extension = check_plot_path(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    style: Any = {**_STYLE, "axes.prop_cycle": cycler(color=COLOURS)}
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have those terms
        drawing = Figure(figsize=size, layout="constrained")
        yield drawing.subplots(rows, columns)
        with replacing(Path(path)) as temporary:
            drawing.savefig(temporary, format=extension)
