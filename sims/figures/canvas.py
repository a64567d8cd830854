"""What the figures share: axes, colours that all readers can tell apart, labels and saving."""

import io
import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from theory.exact.parameters import choice, invalid
from theory.latex.cells import Cell, Style
from theory.latex.files import write_whole
from theory.latex.titles import algorithm_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = (4.8, 3.2)
"""In inches: the line of LaTeX's article class."""

# Okabe and Ito's colours, without the yellow that is faint on white. Markers repeat them for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvPX*"
BAND_OPACITY = 0.18
LEGEND_CHARACTERS = 48

# Without these entries a file would hold the time at which it was written.
_TIMELESS: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}


def axes(ax: "Axes | None", x_label: str, y_label: str) -> "Axes":
    """The given axes, or new ones from pyplot, with labels where they have none."""
    from matplotlib.axes import Axes

    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=SIZE, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise invalid("ax", ax, "a matplotlib Axes, or None for a new one")
    ax.set(xlabel=ax.get_xlabel() or x_label, ylabel=ax.get_ylabel() or y_label)
    return ax


def next_style(ax: "Axes") -> dict[str, Any]:
    """The colour and marker of one more series on these axes. Pass them to its main line alone."""
    series = sum(line.get_marker() in tuple(MARKERS) for line in ax.get_lines())
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)], "markersize": 4}


def literal(text: str) -> str:
    """Text as it is: matplotlib reads $...$ as a formula, and hides a label that starts with _."""
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")


def name_of(algorithm: Any, label: str | None = None) -> str:
    """An algorithm's name for a legend, unless the user gave a label."""
    return literal(Cell.of(*algorithm_name(algorithm, Style())).text if label is None else label)


def band(ax: "Axes", x: Any, limits: Any, style: dict[str, Any]) -> None:
    """Shade between a lower and an upper curve, in a series' colour."""
    ax.fill_between(x, *limits, color=style["color"], alpha=BAND_OPACITY, linewidth=0)


def with_legend(ax: "Axes", place: Any = "best") -> "Axes":
    """The axes, with a legend of all that is drawn on them so far."""
    lines, labels = ax.get_legend_handles_labels()
    wrapped = [textwrap.fill(label, LEGEND_CHARACTERS) for label in labels]
    ax.legend(lines, wrapped, loc=place, fontsize="small", frameon=False)  # a frame would hide data
    return ax


def logarithmic_x(ax: "Axes") -> None:
    """A logarithmic x axis whose labels do not collide, even over less than a decade."""
    from matplotlib import ticker

    ax.set_xscale("log")
    low, high = sorted(ax.get_xlim())
    if high < 100 * low:
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())


def save_figure(ax: "Axes", path: str | os.PathLike[str]) -> None:
    """Write the figure of `ax` as .pdf, .svg or .png. The same figure gives the same bytes."""
    import matplotlib

    ending, content = choice(Path(path).suffix.lower(), "the ending of path", _TIMELESS), io.BytesIO()
    figure: Any = ax.figure.figure
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "regretcheck"}):
        figure.savefig(content, format=ending[1:], dpi=200, metadata=_TIMELESS[ending])
    write_whole(path, content.getvalue())
