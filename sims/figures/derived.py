"""Figures of what `theory` derives: hazard rates, and a bound against its scale."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

import theory
from sims.figures.canvas import axes, literal, logarithmic_x, name_of, next_style, with_legend
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.derivation import NotApplicableError
from theory.exact.balls import approximate, exclusive
from theory.exact.parameters import Parameter, invalid
from theory.exact.value import Value
from theory.latex.cells import Cell, Style
from theory.latex.titles import labelled, law_name
from theory.smoothing.laws.distribution import Distribution, as_law
from theory.smoothing.tuning import short_rational

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CURVE_POINTS = 160
SCALE_FACTORS = [short_rational(2 ** (k / 4), 3) for k in range(-12, 13)]


def _bulk(law: Distribution) -> tuple[float, float]:
    """Roughly where a law has its mass."""
    places = [
        approximate(ray.origin + ray.step * reach)
        for ray, _ in law.rays
        for reach in (0, 1 if ray.length != math.inf else 6 if ray.step > 0 else 3)
    ]
    return min(places), max(places)


def _height(value: Value) -> float:
    """Nothing is drawn where the value is undecided or infinite."""
    return math.nan if value.evidence == "undecided" or value.is_infinite else float(value)


@exclusive
def plot_hazard(
    laws: Iterable[Distribution] | Mapping[str, Distribution],
    between: tuple[float, float] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Each law's hazard rate on its support, `between` two points, with a dotted line at a finite supremum.

    `laws` is a list, or a mapping from your labels to laws.
    """
    pairs = [(label, as_law(law)) for label, law in labelled(laws, "laws", "[Gumbel(), Frechet(2)]")]
    for _, law in pairs:
        if law.free_symbols:
            raise invalid("each of laws", law, "a law with numbers for its parameters")
    bulks = [end for _, law in pairs for end in _bulk(law)]
    ends = (min(bulks), max(bulks)) if between is None else between
    if not (np.shape(ends) == (2,) and -math.inf < ends[0] < ends[1] < math.inf):
        raise invalid("between", between, "two finite numbers in rising order")
    ax = axes(ax, "x", "hazard rate")
    for label, law in pairs:
        low, high = max(ends[0], float(law.ends[0])), min(ends[1], float(law.ends[1]))
        # The rate may be infinite at an end of the support, so the points stay inside.
        points = low + (high - low) * (np.arange(CURVE_POINTS * (low < high)) + 0.5) / CURVE_POINTS
        rates = [_height(theory.hazard(law, at=float(point))) for point in points]
        style, name = next_style(ax), (label or Cell.of(*law_name(law, Style()))).text
        ax.plot(points, rates, **style, markevery=0.2, label=literal(name))
        if not math.isnan(top := _height(theory.hazard_sup(law, 4))):
            ax.axhline(top, color=style["color"], linestyle=":", linewidth=1)
    return with_legend(ax)


@exclusive
def plot_scale(
    algorithm: Algorithm,
    N: Parameter,
    T: Parameter,
    delta: Parameter | None = None,
    ax: "Axes | None" = None,
    label: str | None = None,
) -> "Axes":
    """The bound against the scale, or the rate eta, from an eighth to eight times the tuned or given one.

    The marker is at that value. The other parameters are as given, or tuned anew at each point.
    """
    centre = theory.bound(algorithm, N, T, delta)
    name = next((name for name in ("scale", "eta") if name in algorithm.arguments), None)
    if name is None or centre.algorithm.free_symbols or centre.value.upper is None:
        raise invalid("algorithm", algorithm, "one with a constant scale or eta, at numbers N and T")
    tuned_shape = {key: centre.algorithm.arguments[key] for key in ("law", "regularizer") if key in algorithm.arguments}
    values = [centre.algorithm.arguments[name] * factor for factor in SCALE_FACTORS]

    def height(value: Parameter) -> float:
        try:
            return float(
                theory.bound(algorithm.replace(**tuned_shape, **{name: value}), N, T, delta).value.enclosure.upper
            )
        except NotApplicableError:
            return math.nan

    heights = [height(value) for value in values]
    ax = axes(ax, "scale" if name == "scale" else "learning rate η", "regret bound")
    places, shown = [approximate(value) for value in values], name_of(centre.algorithm, label)
    ax.plot(places, heights, **next_style(ax), markevery=[len(values) // 2], label=shown)
    logarithmic_x(ax)
    return with_legend(ax)
