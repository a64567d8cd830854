"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": appendix C."""

from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Expr, Rational, S, exp, factorial, log

from theory.claims.computations import (
    DIGITS,
    a,
    agrees,
    alpha,
    beside,
    beta,
    by,
    counterexample,
    identity,
    inequality,
    tends,
    value_at,
    y,
    z,
)
from theory.claims.findings import Claim, Computation
from theory.claims.table_one import GUMBEL_MAXIMUM, PARETO_MAXIMUM
from theory.exact.symbols import N, x
from theory.exact.value import Value
from theory.smoothing.laws.constants import certified_expected_max
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.families import Frechet, Gumbel, ShiftedPareto, ShiftedWeibull

m = sympy.Symbol("m", integer=True, positive=True)

UNION_BOUND = "the union bound, and that a mean is the integral of its tail"


def integrated_max(law: Distribution, draws: int) -> Value:
    """The expected maximum by certified integration, which owes nothing to the closed forms under audit."""
    return certified_expected_max(law, draws, DIGITS + 2)


def log_cdf(law: Distribution, at: Expr = x) -> Expr:
    """The logarithm of the distribution function."""
    return log(1 - law.survival.subs(x, at))


@Claim(
    "alt.app-c.1",
    "correct",
    "The maximum of `N` standard Gumbel draws is Gumbel, with mean `log N + γ_0`.",
    assumed="that the standard Gumbel law has mean `γ_0`",
)
def gumbel_max() -> Iterator[Computation]:
    yield identity("`F(x)^N = F(x − log N)`", N * log_cdf(Gumbel()), log_cdf(Gumbel(), x - log(N)))
    words = "at `N = 10` integration gives {} and the formula {}"
    yield agrees(words, integrated_max(Gumbel(), 10), value_at(GUMBEL_MAXIMUM, {N: 10}))


@Claim(
    "alt.app-c.2",
    "correct",
    "The maximum of `N` Fréchet draws is Fréchet scaled by `N^(1/α)`; for `α > 1` one draw has mean `Γ(1 − 1/α)`.",
    assumed="Euler's integral for `Γ`",
)
def frechet_max() -> Iterator[Computation]:
    law = Frechet(alpha)
    yield identity("`F(x)^N = F(x/N^(1/α))`", N * log_cdf(law, y), log_cdf(law, y / N ** (1 / alpha)))
    yield identity("a draw is a unit exponential to the power `−1/α`", log_cdf(law, z ** (-1 / alpha)), -z)


@Claim(
    "alt.app-c.3.tail",
    "loose",
    "For the shifted Weibull law with `k = 1/m`, a whole `m` and any `u > 0`, "
    "`M_N ≤ u + 9 N m! (1 + u) exp(−(1 + u)^(1/m))`.",
    "`e^2` can replace the 9. One line has a stray `dx`.",
    UNION_BOUND + "; the finite sum for `Γ(m, x)` and the series for `e`",
)
def weibull_tail() -> Iterator[Computation]:
    antiderivative = -sympy.E * m * sympy.uppergamma(m, y ** (1 / m))
    words = "the tail beyond `u` integrates to `e m Γ(m, (1 + u)^(1/m))`"
    yield identity(words, antiderivative.diff(y), ShiftedWeibull(1 / m).survival.subs(x, y - 1))
    yield inequality("x^k ≤ x^m", "x ≥ 1", "0 ≤ k ≤ m")
    yield inequality("e^2 < 9")


def _tail_bound(u: Expr) -> Expr:
    return u + 9 * N * factorial(m) * (1 + u) * exp(-((1 + u) ** (1 / m)))


@Claim(
    "alt.app-c.3.u",
    "misprint",
    "At `u = (log N)^m + 1` that bound is at most `10 m! (log N)^m`.",
    "The sign is wrong: the next line is computed with `u = (log N)^m − 1`.",
)
def weibull_choice() -> Iterator[Computation]:
    found = value_at(_tail_bound(log(N) ** m + 1).subs(m, 2), {N: 3})
    yield counterexample("at `N = 3`, `m = 2` the sides are {} and {}", found, 20 * arb(3).log() ** 2)
    words = "the corrected `u` gives `(1 + 9 m!) (log N)^m − 1`"
    yield from beside(
        identity(words, _tail_bound(z**m - 1).subs(N, exp(z)), (1 + 9 * factorial(m)) * z**m - 1),
        inequality("log(3) > 1"),
    )


@Claim(
    "alt.app-c.3",
    "needs a condition",
    "For the shifted Weibull law with `k = 1/m` and a whole `m`, `M_N ≤ 10 m! (log N)^m`.",
    "It needs `N ≥ 3`, so that `u` is positive. The paper uses only the order of growth, which stands.",
)
def weibull_max() -> Iterator[Computation]:
    found = integrated_max(ShiftedWeibull(Rational(1, 3)), 2)
    yield counterexample("at `N = 2`, `m = 3` the sides are {} and {}", found, 60 * arb(2).log() ** 3)
    yield from beside(by(weibull_tail, weibull_choice))


@Claim(
    "alt.app-c.4",
    "asymptotic",
    "For the maximum `Y` of `N` Gamma draws, `β Y − log N − (α − 1) log log N + log Γ(α)` is Gumbel in the limit.",
    "The limit as `N → ∞` is what the appendix means by the maximum domain of attraction. At a given `N` it can "
    "be far off (alt.table-1.gamma-mean).",
    "that `N S → exp(−x)` gives the Gumbel limit, and that `S` is asymptotic to `f/β` (alt.table-1.gamma-hazard)",
    credit="The paper cites it from Embrechts, Klüppelberg and Mikosch (1997).",
)
def gamma_limit() -> Iterator[Computation]:
    # Here a = log N, and y stands for β·Y at the level x.
    level = x + a + (alpha - 1) * log(a) - log(beta)
    scaled_density = exp(a + (alpha - 1) * log(y) - level) / beta
    words = "at the level `x`, `N f/β = exp(−x) (β Y/log N)^(α−1)`"
    yield identity(words, scaled_density, exp(-x + (alpha - 1) * log(y / a)))
    yield tends("`log log N/log N → 0`, so the last factor tends to 1", log(log(y)) / log(y), y, S.Zero)


@Claim(
    "alt.app-c.5",
    "loose",
    "For the shifted Pareto law with `α > 1`, `M_N ≤ α N^(1/α)/(α − 1)`.",
    "The same calculation gives 1 less. In the first tail bound `1 + x` stands for `1 + t`.",
    UNION_BOUND,
)
def pareto_max() -> Iterator[Computation]:
    tail = N / ((alpha - 1) * y ** (alpha - 1))
    words = "`N S` integrates to `N (1 + u)^(1−α)/(α − 1)` beyond `u`"
    yield identity(words, -tail.diff(y), N * ShiftedPareto(alpha).survival.subs(x, y - 1))
    words = "at `u = N^(1/α) − 1`, adding `u` gives the printed value less 1"
    yield identity(words, (y + tail).subs(y, N ** (1 / alpha)), PARETO_MAXIMUM)
