"""A sweep's regret against any one of the things that it varied."""

import collections
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Expr

from sims.figures.canvas import axes, literal, logarithmic_x, next_style, with_legend
from sims.sweeps.results import Sweep
from theory.exact.frozen import Frozen, argument_text
from theory.exact.parameters import invalid

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AXES = ("algorithm", "adversary", "N", "T", "delta")
WIDE_RANGE = 20


def _take_out(value: Any, name: str, found: list[Any]) -> str:
    """The text of a value without the parameter `name`, whose value goes into `found`."""
    if not isinstance(value, Frozen):
        return argument_text(value)
    given = {key: argument for key, argument in value.arguments.items() if argument is not None}
    if isinstance(given.get(name), Expr) and given[name].is_number:
        found.append(float(given.pop(name)))
    texts = [
        ("" if isinstance(argument, Frozen) else f"{key}=") + _take_out(argument, name, found)
        for key, argument in given.items()
    ]
    return f"{value.call_name or type(value).__name__}({', '.join(texts)})"


def _place(sweep: Sweep, row: Mapping[str, Any], x: str) -> tuple[Any, dict[str, Any]]:
    """A row's value of x, or None if it has none, and all else that says which series it is in."""
    others = {name: row[name] for name in AXES}
    if x in AXES:
        if x == "N":  # an adversary's own text changes with N
            others["adversary"] = row["adversary"].partition("(")[0]
        return others.pop(x), others
    for name in ("algorithm", "adversary"):
        found: list[Any] = []
        text = _take_out(sweep.value_of(row, name), x, found)
        if found:
            return found[0], others | {name: text}
    return None, others


def _series(sweep: Sweep, x: str) -> dict[str, list[tuple[Any, dict[str, Any]]]]:
    """The played rows with their values of x, under a name for each series."""
    placed = [(*_place(sweep, row, x), row) for row in sweep.rows if row["runs"]]
    placed = [entry for entry in placed if entry[0] is not None]
    if not placed:
        raise invalid("x", x, f"one of {', '.join(AXES)} or a parameter such as eta, that played cells have")
    varying = [name for name in placed[0][1] if len({others[name] for _, others, _ in placed}) > 1]
    series, seen = collections.defaultdict(list), collections.Counter[tuple[str, Any]]()
    for value, others, row in placed:
        words = [others[name] if isinstance(others[name], str) else f"{name} = {others[name]}" for name in varying]
        name = ", ".join(words) or "measured"
        seen[name, value] += 1
        series[name if seen[name, value] == 1 else f"{name} ({seen[name, value]})"].append((value, row))
    return series


def plot_sweep(sweep: Sweep, x: str = "T", ax: "Axes | None" = None) -> "Axes":
    """A sweep's measured regret with its intervals, and its bounds as dashed lines, against `x`.

    `x` is "N", "T", "delta", "algorithm", "adversary", or a parameter of the algorithms or the adversaries,
    such as "eta", "shape" or "gap". Cells that were skipped, or not played for a vacuous bound, are left out.
    """
    if not isinstance(sweep, Sweep):
        raise invalid("sweep", sweep, "the result of sims.sweep or sims.read_sweep")
    series, is_numeric = _series(sweep, x), x not in ("algorithm", "adversary")
    ax = axes(ax, x, "regret")
    for name, points in series.items():
        values, rows = zip(*(sorted(points, key=lambda point: point[0]) if is_numeric else points), strict=True)
        places = list(values if is_numeric else map(literal, values))
        estimate, lower, upper, bound = (
            np.array([row[key] for row in rows], dtype=float) for key in ("estimate", "lower", "upper", "bound")
        )
        style = next_style(ax)
        ax.plot(places, estimate, **style, label=literal(name))
        ax.vlines(places, lower, upper, color=style["color"], linewidth=1)
        ax.plot(places, bound, color=style["color"], linestyle="--", marker="_", label="its bound")
    every = [value for points in series.values() for value, _ in points]
    if is_numeric and 0 < WIDE_RANGE * min(every) < max(every):
        logarithmic_x(ax)
    if not is_numeric:
        ax.tick_params("x", labelrotation=90, labelsize="small")
    return with_legend(ax)
