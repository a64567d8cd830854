"""Figures of measured regret, against its bound."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import theory
from sims.checks.measures import as_checkable, why_not_covered
from sims.checks.sequences import quantile_interval
from sims.checks.verdicts import error_level
from sims.figures.canvas import axes, band, logarithmic_x, name_of, next_style, with_legend
from sims.play.simulation import Runs
from theory.bounds.guarantee import Guarantee
from theory.exact.parameters import Parameter, invalid
from theory.exact.printing import number_text
from theory.latex.bound_cells import SENSES
from theory.smoothing.tuning import short_rational

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_RUNS_IN_A_TAIL = 25
TAIL_POINTS = 12


def _as_runs(runs: object) -> Runs:
    if not isinstance(runs, Runs):
        raise invalid("runs", runs, "the result of simulate")
    return runs


def _require_about(guarantee: Guarantee, runs: Runs) -> None:
    """A bound drawn over runs that it does not speak of would mislead."""
    if (as_checkable(guarantee).N, guarantee.T) != (runs.adversary.N, runs.T):
        raise invalid("guarantee", guarantee, f"about the runs' game, N = {runs.adversary.N} and T = {runs.T}")
    if guarantee.algorithm != runs.algorithm:
        raise ValueError(f"the runs played {runs.algorithm!r}; simulate guarantee.algorithm, {guarantee.algorithm!r}")
    if reason := why_not_covered(guarantee, runs.adversary):
        raise ValueError(reason)


def plot_regret(
    runs: Runs, guarantee: Guarantee | None = None, ax: "Axes | None" = None, label: str | None = None
) -> "Axes":
    """The mean regret over the rounds, a band with the middle 90% of the runs, and the bound at round T.

    The regret is to the best arm so far. For a smooth curve, give `simulate` some 200 `points`.
    """
    curve = _as_runs(runs).curve
    if guarantee is not None:
        _require_about(guarantee, runs)
    ax = axes(ax, "round", "regret")
    style, name = next_style(ax), name_of(runs.algorithm, label)
    ax.plot(curve.rounds, curve.mean, **style, markevery=0.15, label=f"{name}: mean, 5% to 95%")
    band(ax, curve.rounds, curve.quantile([0.05, 0.95]), style)
    if guarantee is not None:
        upper = guarantee.value.enclosure.upper
        kind = "conjectured bound" if guarantee.status == "conjecture" else "bound"
        sense = SENSES[guarantee.regret] if guarantee.delta is None else f"regret at δ = {float(guarantee.delta):g}"
        words = f"{kind} on its {sense}: {number_text(upper, 4, 'up')}"
        ax.plot([0, runs.T], [float(upper)] * 2, color=style["color"], linestyle="--", label=words)
    return with_legend(ax)


def _tail_bounds(runs: Runs, deltas: Sequence[Any], theorem: str | None) -> list[float] | None:
    """None for an algorithm that has no tail bound, unless a theorem was asked for."""
    try:
        found = [theory.bound(runs.algorithm, runs.adversary.N, runs.T, delta, theorem=theorem) for delta in deltas]
    except ValueError:
        if theorem is None:
            return None
        raise
    return [float(guarantee.value.enclosure.upper) for guarantee in found]


def plot_tail(
    runs: Runs,
    theorem: str | Guarantee | None = None,
    ax: "Axes | None" = None,
    label: str | None = None,
    level: Parameter = 1e-3,
) -> "Axes":
    """The regret that a share δ of the runs exceeds, and the played algorithm's tail bound, over δ.

    At each δ the band holds the true quantile, except with probability `level`. δ goes as low as the runs
    allow. An algorithm with no tail bound, such as Exp3, is drawn without one. `theorem` picks the bound, by
    its id or by a guarantee about these runs.
    """
    if isinstance(theorem, Guarantee):
        _require_about(theorem, _as_runs(runs))
        # A rate tuned to one δ has, at the others, the bound for any rate.
        theorem = None if theorem.theorem == "ls.eq-12.6" else theorem.theorem
    count, chance = len(_as_runs(runs).regret), error_level(level)
    if count < 4 * FEWEST_RUNS_IN_A_TAIL:
        raise invalid("the number of runs", count, f"at least {4 * FEWEST_RUNS_IN_A_TAIL} to show a tail")
    exact = [short_rational(delta, 2) for delta in np.geomspace(FEWEST_RUNS_IN_A_TAIL / count, 0.5, TAIL_POINTS)]
    deltas, bounds = np.array(exact, dtype=float), _tail_bounds(runs, exact, theorem)
    limits = np.array([quantile_interval(runs.regret, delta, -runs.T, runs.T, chance) for delta in deltas])
    ax = axes(ax, "δ", "regret exceeded with probability δ")
    style, name = next_style(ax), name_of(runs.algorithm, label)
    ax.plot(deltas, np.quantile(runs.regret, 1 - deltas, method="inverted_cdf"), **style, label=name)
    band(ax, deltas, limits.T, style)
    if bounds is not None:
        ax.plot(deltas, bounds, color=style["color"], linestyle="--", label="its bound")
    logarithmic_x(ax)
    return with_legend(ax)
