"""The experiments of Exercise 12.3 in Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12)."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from sims.adversaries.phases import Bernoulli, VarianceTrap
from sims.figures.canvas import axes, band, name_of, next_style, with_legend
from sims.play.simulation import simulate
from theory.bounds.algorithms.exp3 import Exp3
from theory.bounds.algorithms.exp3_ix import Exp3IX
from theory.exact.parameters import Parameter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ARMS = 5
GAPS = [Fraction(hundredths, 100) for hundredths in (0, 1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50)]
LOSSES = [Fraction(twentieths, 20) for twentieths in range(11)]


def plot_gap_experiment(
    T: Parameter = 10_000, runs: Parameter = 500, seed: Parameter = 0, ax: "Axes | None" = None
) -> "Axes":
    """Figure 12.1: Exp3 and Exp3-IX on five Bernoulli arms, one of which is better by Δ, over Δ.

    A run's regret is Δ times its plays of the worse arms. Lines are means; bands hold the middle 90% of the
    runs.
    """
    games = [Bernoulli([Fraction(1, 2), *[Fraction(1, 2) + gap] * (ARMS - 1)]) for gap in GAPS]
    gaps = np.array(GAPS, dtype=float)
    regrets = {
        algorithm: gaps
        * np.array([simulate(algorithm, game, T, runs, seed).pulls[:, 1:].sum(axis=1) for game in games]).T
        for algorithm in (Exp3(), Exp3IX())
    }
    ax = axes(ax, "gap Δ", "regret")
    for algorithm, regret in regrets.items():
        style = next_style(ax)
        ax.plot(gaps, regret.mean(axis=0), **style, label=f"{name_of(algorithm)}: mean, 5% to 95%")
        band(ax, gaps, np.quantile(regret, [0.05, 0.95], axis=0), style)
    return with_legend(ax)


def plot_variance_experiment(
    T: Parameter = 10_000, runs: Parameter = 1000, seed: Parameter = 0, ax: "Axes | None" = None
) -> "Axes":
    """The spread of Exp3's and Exp3-IX's regret against `VarianceTrap(loss)`, over that loss.

    Markers are medians; bars reach from the least regret of any run to the greatest.
    """
    regrets = {
        algorithm: np.array([simulate(algorithm, VarianceTrap(loss), T, runs, seed).regret for loss in LOSSES]).T
        for algorithm in (Exp3(), Exp3IX())
    }
    losses = np.array(LOSSES, dtype=float)
    ax = axes(ax, "second arm's loss in the first half", "regret")
    for (algorithm, regret), places in zip(regrets.items(), (losses - 0.005, losses + 0.005), strict=True):
        style, label = next_style(ax), f"{name_of(algorithm)}: median, range"
        ax.plot(places, np.median(regret, axis=0), **style, linestyle="none", label=label)
        ax.vlines(places, regret.min(axis=0), regret.max(axis=0), color=style["color"], linewidth=1.5)
    return with_legend(ax, "lower left")
