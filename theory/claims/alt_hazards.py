"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": appendices B and D."""

from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Expr, exp

from theory.bounds.algorithms.ftpl import FTPL
from theory.bounds.choosing import bound
from theory.claims.alt_framework import FIXED_LOSSES
from theory.claims.alt_maxima import frechet_max, weibull_max
from theory.claims.computations import (
    alpha,
    beside,
    by,
    counterexample,
    exceeds,
    identity,
    inequality,
    value_at,
    y,
    z,
)
from theory.claims.findings import Claim, Computation
from theory.exact.symbols import x
from theory.smoothing.laws.constants import hazard
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.families import Exponential, Frechet, ShiftedPareto, ShiftedWeibull, Weibull

SURVIVAL = sympy.Function("S")
"""The survival function of any law."""

TO_REGRET = "the step from `h^* M_N` to the regret, which is alt.thm-4.2"


def hazard_at(law: Distribution, point: Expr) -> Expr:
    """The hazard rate's formula, with another formula for x."""
    rate: Expr = hazard(law)
    return rate.subs(x, point)


def _rate(survival: Expr) -> Expr:
    return -survival.diff(y) / survival


def _mirrored_hazard_is_smaller() -> Computation:
    return inequality("f/(1 + F) ≤ f/(1 − F)", "f ≥ 0", "0 ≤ F < 1")


@Claim(
    "alt.app-b.1.step",
    "doubtful copy",
    "In our copy, `f/(1 + F) ≤ F/(1 − F)`.",
    "The numerator on the right is `f`, as the next line needs. Text extraction easily reads `f` as `F`.",
    "which letter the paper prints",
)
def mirror_step() -> Iterator[Computation]:
    cdf = 1 - Exponential().survival
    sides = (value_at(side, {x: "1/10"}) for side in (cdf.diff(x) / (1 + cdf), cdf / (1 - cdf)))
    words = "for the unit exponential law at 0.1 the sides are {} and {}"
    yield from beside(exceeds(words, *sides), _mirrored_hazard_is_smaller())


@Claim(
    "alt.lemma-b.1",
    "correct",
    "Mirroring a law on the positive reals keeps `h^*` and does not raise `M_N`.",
    assumed="that a draw with a random sign is at most the draw",
)
def mirroring() -> Iterator[Computation]:
    tail = SURVIVAL(y)
    yield identity("on the right the hazard rate is unchanged", _rate(tail / 2), _rate(tail))
    yield identity("on the left it is `f/(1 + F)`", -_rate(1 - tail / 2), -tail.diff(y) / (2 - tail))
    yield _mirrored_hazard_is_smaller()


@Claim(
    "alt.app-b.2.cdf",
    "misprint",
    "The conditioned law has `G(y) = P(X ≥ 1 + y | X > 1) = (F(1 + y) − F(1))/(1 − F(1))`.",
    "The event is `X ≤ 1 + y`, and `Y` is `X − 1` given `X > 1`.",
)
def conditioned_cdf() -> Iterator[Computation]:
    start, end = (value_at(Exponential().survival, {x: point}) for point in (1, "11/10"))
    words = "for the unit exponential law at `y = 0.1` the probability is {} and the fraction {}"
    yield counterexample(words, end / start, (start - end) / start)


@Claim(
    "alt.lemma-b.2",
    "correct",
    "Conditioning on `X > 1` gives the hazard rate `h_X(1 + y)`, which removes a pole below 1.",
)
def conditioning() -> Iterator[Computation]:
    shifted = _rate(SURVIVAL(1 + y) / SURVIVAL(1))
    yield identity("for any law, `h_Y(y) = h_X(1 + y)`", shifted, _rate(SURVIVAL(y)).subs(y, 1 + y))


@Claim(
    "alt.app-d.1.hazard",
    "correct",
    "The shifted Pareto law with `α > 1` has hazard rate `α/(1 + x)`, which is at most `α`.",
)
def pareto_hazard() -> Iterator[Computation]:
    yield identity("`f/S = α/(1 + x)`", hazard_at(ShiftedPareto(alpha), y), alpha / (1 + y))
    yield inequality("α/(1 + x) ≤ α", "x ≥ 0", "α > 0")


@Claim(
    "alt.app-d.1.regret",
    "unproved",
    "Shifted Pareto noise with `α > 1` has regret at most `√(N T) √(α^2 N^(1/α)/(α − 1))`.",
    "The corrected Theorem 4.2 gives `√2` times this, so the order is right. The constant is not shown to fail.",
    "whether the regret itself can exceed the printed value",
    given=(FIXED_LOSSES,),
)
def pareto_regret() -> Iterator[Computation]:
    shape, size = arb(1000).log(), 1000
    proved = bound(FTPL(ShiftedPareto("log(1000)"), estimator="exact"), size, size).value
    printed = size * (shape**2 * arb.const_e() / (shape - 1)).sqrt()
    words = "at `N = T = 1000`, `α = log N`, the sharpest form of that theorem gives {} and the printed value is {}"
    yield from beside(exceeds(words, proved, printed))


@Claim(
    "alt.app-d.2.1.right",
    "loose",
    "For `α > 1` and `x ≥ 1` the Fréchet hazard rate is at most `2 α`, by `exp(−1/y) ≤ 1 − 1/(2 y)` for `y ≥ 1`.",
    "It is at most `α`, for every `x > 0`.",
)
def frechet_right() -> Iterator[Computation]:
    yield inequality("exp(−1/y) ≤ 1 − 1/(2*y)", "y ≥ 1")
    found = hazard_at(Frechet(alpha), z ** (-1 / alpha))
    words = "with `u = x^(−α)` the hazard rate is `α u^(1+1/α)/(exp(u) − 1)`"
    yield identity(words, found, alpha * z ** (1 + 1 / alpha) / (exp(z) - 1))
    yield inequality("u^(1 + 1/α) ≤ exp(u) − 1", "u > 0", "α ≥ 1")


@Claim(
    "alt.app-d.2.1.left",
    "loose",
    "For `α > 1` and `x < 1` the Fréchet hazard rate is at most `2 α`, since `y^(α+1) exp(−y^α) ≤ 4/e^2` for `y > 1`.",
    "The printed steps give `4 α/(e^2 − e)`, which is below `0.86 α`.",
    "reading the first inequality with `u = y^α`",
)
def frechet_left() -> Iterator[Computation]:
    yield inequality("u^(1 + 1/α)*exp(−u) ≤ 4/e^2", "u ≥ 1", "α ≥ 1")
    yield inequality("4/e^2/(1 − exp(−u)) < 0.86", "u ≥ 1")
    yield by(frechet_right)


def log_shape() -> Computation:
    """With shape α = log N, both power-tailed laws have h*·M_N ≤ α·e·α/(α − 1), and that is O(log N)."""
    return inequality("e*α^2/(α − 1) ≤ 31*α", "α ≥ log(3)")


@Claim(
    "alt.app-d.2",
    "correct",
    "The Fréchet hazard rate is `α x^(−α−1) F/(1 − F)`, and `α = log N` with `N > 2` gives regret `O(√(T N log N))`.",
    assumed="`Γ(z) ≤ 1/z` for `0 < z ≤ 1`; " + TO_REGRET,
    given=(FIXED_LOSSES,),
)
def frechet_regret() -> Iterator[Computation]:
    cdf = exp(-(y**-alpha))
    printed = alpha * y ** (-alpha - 1) * cdf / (1 - cdf)
    yield identity("`f/S` is as printed", hazard_at(Frechet(alpha), y), printed)
    yield by(frechet_right, frechet_max)
    yield log_shape()


@Claim(
    "alt.app-d.3",
    "loose",
    "The Weibull hazard rate is `k x^(k−1)`. Shifted, with `k = 1/m` for a whole `m`, it is at most `k`, "
    "and the regret is `O(√(N T m! (log N)^m))`, which is least at `m = 1`.",
    "The factor `h^* = 1/m` was dropped: `(m − 1)!` can replace `m!`.",
    TO_REGRET,
    given=(FIXED_LOSSES,),
)
def weibull_regret() -> Iterator[Computation]:
    found = sympy.Matrix([hazard_at(Weibull(alpha), y), hazard_at(ShiftedWeibull(alpha), y - 1)])
    yield identity("`f/S` is as printed, plain and shifted", found, sympy.ones(2, 1) * alpha * y ** (alpha - 1))
    yield inequality("k*(1 + x)^(k − 1) ≤ k", "x ≥ 0", "0 < k ≤ 1")
    yield by(weibull_max)
    yield inequality("(m + 1)*log(N) > 1", "m ≥ 1", "N ≥ 2")
