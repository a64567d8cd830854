"""Regularisers whose slope is infinite at p = 1, against solvers that share nothing with the kernels."""

import functools
import math

import mpmath
import numpy as np
import pytest
from scipy.optimize import brentq

import sims
from sims.engine.tables import look_up, tabulate
from tests.reference import plain
from theory import FTRL, Regularizer

# The slopes take p and 1 − p, so that neither is rounded.
SLOPES = {
    "p*log(p)+1/(1-p)": lambda p, q: math.log(p) + q**-2,
    "p*log(p)+(1-p)*log(1-p)": lambda p, q: math.log(p / q),
    "p^2-log(1-p)": lambda p, q: 2 * p + 1 / q,
    "-log(p)+1/(1-p)^5": lambda p, q: -1 / p + 5 * q**-6,
}
each_regularizer = pytest.mark.parametrize(("formula", "slope"), SLOPES.items(), ids=SLOPES)


def leader(slope, estimates):
    """One arm leads, and the others are tied. Solve for the logarithm of their probability."""
    others, gap = len(estimates) - 1, max(estimates) - min(estimates)

    def excess(logarithm):
        p = math.exp(logarithm)
        return math.asinh(slope(1 - others * p, others * p) - slope(p, 1 - p) - gap)

    top = 1e-9 - math.log(others + 1)
    p = math.exp(brentq(excess, -80, top, xtol=1e-15)) if excess(-80) > 0 else 1e-35
    chances = np.full(others + 1, p)
    chances[np.argmin(estimates)] = 1 - others * p
    return chances


@each_regularizer
@pytest.mark.parametrize("arms", [2, 5])
def test_probabilities_at_any_lead(formula, slope, arms):
    algorithm = FTRL(Regularizer(formula), 1)
    for gap in [0, *np.geomspace(1e-3, 1e36, 14)]:
        estimates = [gap] * (arms - 1) + [0]
        chances = sims.probabilities(algorithm, estimates)
        assert chances == pytest.approx(leader(slope, estimates), rel=0, abs=1e-12)
        assert 0 <= chances.min() <= chances.max() <= 1


def test_arms_far_behind_keep_their_differences():
    estimates = [0, 1e12, 1e12 + 1, 1e12 + 2.5]
    with mpmath.workdps(50):
        found = mpmath.findroot(
            lambda *p: [
                mpmath.log((1 - sum(p)) / own) + sum(p) ** -2 - (1 - own) ** -2 - estimate
                for own, estimate in zip(p, estimates[1:], strict=True)
            ],
            [mpmath.exp(-lag) / (1 + mpmath.exp(-1) + mpmath.exp(-2.5)) / 10**6 for lag in (0, 1, 2.5)],
        )
    chances = sims.probabilities(FTRL(Regularizer("p*log(p)+1/(1-p)"), 1), estimates)
    assert chances[1:] == pytest.approx([float(p) for p in found], rel=1e-10, abs=0)


@each_regularizer
def test_the_worst_case_is_that_of_the_whole_game_tree(formula, slope):
    @functools.cache
    def value(rounds, difference):
        if rounds == 0:
            return 0.0
        first, second = leader(slope, [0, difference / 0.5])
        stay = value(rounds - 1, difference)
        hit_first = first * value(rounds - 1, difference - 1 / first) - second
        hit_second = second * value(rounds - 1, difference + 1 / second) + second
        return max(first * stay, hit_first) + max(second * stay, hit_second)

    assert sims.worst_case(FTRL(Regularizer(formula), 0.5), 5).regret == pytest.approx(value(5, 0.0), rel=1e-6)


def test_the_tuned_algorithms_worst_case_is_forced():
    worst = sims.worst_case(FTRL(Regularizer("p*log(p)+1/(1-p)")), 20)
    runs = sims.simulate(worst.adversary.algorithm, worst.adversary, runs=20_000)
    assert runs.pseudo_regret == pytest.approx(worst.regret, abs=4 * runs.regret.std() / math.sqrt(20_000))


@each_regularizer
@pytest.mark.parametrize("scale", [1, 1e-9])
def test_runs_are_those_of_the_pseudocode(formula, slope, scale):
    losses = np.random.default_rng(2).random((40, 2)) * [0.3, 1]
    runs = sims.simulate(FTRL(Regularizer(formula), scale), sims.Losses(losses), runs=40, seed=3)
    learner = (lambda estimates, t: leader(slope, estimates / scale), *plain.exp3(None)[1:])
    for run in (0, 39):
        assert runs.pulls[run].tolist() == plain.play(learner, losses, seed=3, run=run)[1].tolist()


def test_a_table_is_never_read_outside_itself():
    table = tabulate(np.arctan, 1e-3, 1e3)
    assert [look_up(table, x) for x in (math.nan, math.inf)] == pytest.approx([math.atan(1e3)] * 2)
