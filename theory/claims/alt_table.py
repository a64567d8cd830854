"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": every cell of Table 1."""

from collections.abc import Iterator

from sympy import Rational, S, exp, log, oo, sqrt

from theory.bounds.algorithms.ftpl import FTPL
from theory.bounds.choosing import bound
from theory.claims import alt_hazards, alt_maxima
from theory.claims.alt_framework import FIXED_LOSSES
from theory.claims.alt_hazards import TO_REGRET, hazard_at, log_shape
from theory.claims.alt_maxima import integrated_max
from theory.claims.computations import (
    DIGITS,
    agrees,
    alpha,
    beside,
    beta,
    by,
    counterexample,
    exceeds,
    identity,
    inequality,
    refuting,
    tends,
    value_at,
    y,
    z,
)
from theory.claims.findings import Claim, Computation
from theory.claims.table_one import GAMMA_MAXIMUM, GUMBEL_MAXIMUM
from theory.exact.symbols import N, T, x
from theory.smoothing.laws.constants import certified_hazard_sup, expected_max, hazard_sup, mean
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.families import Exponential, Frechet, Gamma, Gumbel, ShiftedPareto, ShiftedWeibull, Weibull

ORDER = "regret `O(√(T N log N))`"
EXPONENTIAL_MAX = "that `N` unit exponentials have expected maximum `H_N`, and induction on `N`; " + TO_REGRET


def _searched_sup(law: Distribution) -> Computation:
    words = f"for {law} a certified search gives `h^* = {{}}` and the formula {{}}"
    return agrees(words, certified_hazard_sup(law, S.Zero, DIGITS + 2), hazard_sup(law))


def _integrated(law: Distribution) -> Computation:
    words = f"for {law} and `N = 10` integration gives {{}} and the exact formula {{}}"
    return agrees(words, integrated_max(law, 10), expected_max(law, 10))


def _is_exponential(law: Distribution) -> Iterator[Computation]:
    yield identity("the law is then the unit exponential, with hazard rate 1", hazard_at(law, y), S.One)
    yield inequality("1/(N + 1) ≤ log(1 + 1/N)", "N ≥ 1")


@Claim(
    "alt.table-1.gumbel-hazard",
    "misprint",
    "Gumbel with `μ = β = 1`: `h^* = 1`, approached as `x → 0`.",
    "The value is right. It is approached as `x → ∞`, and never attained.",
)
def gumbel_hazard() -> Iterator[Computation]:
    law = Gumbel(1)
    at_zero = value_at(hazard_at(law, y), {y: 0})
    yield counterexample("the supremum is {}, but the hazard rate at 0 is {}", hazard_sup(law), at_zero)
    yield from beside(
        identity("with `u = exp(1 − x)` it is `u/(exp(u) − 1)`", hazard_at(law, 1 - log(z)), z / (exp(z) - 1)),
        inequality("u < exp(u) − 1", "u > 0"),
        tends("it tends to 1 as `x → ∞`", hazard_at(law, y), y, S.One),
    )


@Claim(
    "alt.table-1.gumbel-mean",
    "misprint",
    "Gumbel with `μ = β = 1`: `M_N = log N + γ_0`.",
    "Read `μ = 0`, as appendix C.1 does. In general `M_N = μ + β (log N + γ_0)`.",
)
def gumbel_mean() -> Iterator[Computation]:
    yield counterexample("at `N = 2` it is {}, not {}", integrated_max(Gumbel(1), 2), value_at(GUMBEL_MAXIMUM, {N: 2}))
    yield from beside(by(alt_maxima.gumbel_max))


@Claim(
    "alt.table-1.gumbel-param",
    "correct",
    f"Gumbel: {ORDER}, with no parameter to choose.",
    assumed=TO_REGRET,
    given=(FIXED_LOSSES,),
)
def gumbel_parameter() -> Iterator[Computation]:
    yield by(gumbel_hazard, gumbel_mean)
    found = bound(FTPL(Gumbel(1), estimator="exact")).expr
    yield identity("the tuned bound is `√(2 N T log N)`", found, sqrt(2 * N * T * log(N)))


@Claim(
    "alt.table-1.frechet-hazard",
    "loose",
    "Fréchet with `α > 1`: `h^* ≤ 2 α`.",
    "`h^* ≤ α`. With Lambert's function there is a closed form: `h^* = α u^(1/α) (a − u)`, where "
    "`a = 1 + 1/α` and `u = a + W_0(−a exp(−a))`.",
)
def frechet_hazard() -> Iterator[Computation]:
    yield by(alt_hazards.frechet_right)
    yield _searched_sup(Frechet(2))


@Claim("alt.table-1.frechet-mean", "correct", "Fréchet with `α > 1`: `M_N = N^(1/α) Γ(1 − 1/α)`.")
def frechet_mean() -> Iterator[Computation]:
    yield by(alt_maxima.frechet_max)
    yield _integrated(Frechet(2))


@Claim(
    "alt.table-1.frechet-param",
    "correct",
    f"Fréchet: `α = log N` gives {ORDER}.",
    "The choice is for `N ≥ 3`, as appendix D.2 says: at `N = 2` the mean is infinite.",
    given=(FIXED_LOSSES,),
)
def frechet_parameter() -> Iterator[Computation]:
    yield by(alt_hazards.frechet_regret)


@Claim("alt.table-1.weibull-hazard", "correct", "Shifted Weibull with `k ≤ 1`: `h^* = k`, at `x = 0`.")
def weibull_hazard() -> Iterator[Computation]:
    yield by(alt_hazards.weibull_regret)
    yield identity("the hazard rate at 0 is `k`", hazard_at(ShiftedWeibull(alpha), S.Zero), alpha)


@Claim(
    "alt.table-1.weibull-mean",
    "asymptotic",
    "Shifted Weibull, with `1/k` whole as in appendix C.3: `M_N = O((1/k)! (log N)^(1/k))`.",
    "The constant 10 serves for `N ≥ 3`.",
)
def weibull_mean() -> Iterator[Computation]:
    yield by(alt_maxima.weibull_max)


@Claim(
    "alt.table-1.weibull-param",
    "correct",
    f"Shifted Weibull: `k = 1` gives {ORDER}.",
    assumed=EXPONENTIAL_MAX,
    given=(FIXED_LOSSES,),
)
def weibull_parameter() -> Iterator[Computation]:
    yield from _is_exponential(ShiftedWeibull(1))


@Claim("alt.table-1.pareto-hazard", "correct", "Shifted Pareto: `h^* = α`, at `x = 0`.")
def pareto_hazard() -> Iterator[Computation]:
    yield by(alt_hazards.pareto_hazard)
    yield identity("the hazard rate at 0 is `α`", hazard_at(ShiftedPareto(alpha), S.Zero), alpha)


@Claim(
    "alt.table-1.pareto-mean",
    "loose",
    "Shifted Pareto: `α N^(1/α)/(α − 1)` for `M_N`, which appendix C.5 derives as an upper bound for `α > 1`.",
    "It is not the value: `M_N = Γ(N + 1) Γ(1 − 1/α)/Γ(N + 1 − 1/α) − 1`.",
)
def pareto_mean() -> Iterator[Computation]:
    yield by(alt_maxima.pareto_max)
    yield _integrated(ShiftedPareto(2))


@Claim(
    "alt.table-1.pareto-param",
    "correct",
    f"Shifted Pareto: `α = log N` gives {ORDER}.",
    "The choice is for `N ≥ 3`: at `N = 2` the mean is infinite.",
    TO_REGRET,
    given=(FIXED_LOSSES,),
)
def pareto_parameter() -> Iterator[Computation]:
    yield by(pareto_hazard, pareto_mean)
    yield log_shape()


@Claim(
    "alt.table-1.gamma-hazard",
    "correct",
    "Gamma with `α ≥ 1` and rate `β`: `h^* = β`, approached as `x → ∞`.",
    assumed="integrating the ratio over `s > 0`, which gives `1/h(x)`, and dominated convergence",
)
def gamma_hazard() -> Iterator[Computation]:
    density = -Gamma(alpha, beta).survival.diff(x)
    ratio = density.subs(x, z) / density.subs(x, y)
    words = "`f(x + s)/f(x) = (1 + s/x)^(α−1) exp(−β s)`"
    # Here y = x and z = x + s.
    yield identity(words, ratio, (z / y) ** (alpha - 1) * exp(-beta * (z - y)))
    yield inequality("(1 + s/x)^(α − 1) ≥ 1", "s > 0", "x > 0", "α ≥ 1")


@Claim(
    "alt.table-1.gamma-mean",
    "misprint",
    "Gamma: `M_N = log N + (α − 1) log log N − log Γ(α) + γ_0/β`.",
    "`1/β` multiplies all four terms, as in appendix C.4. Even then the formula is only asymptotic, and no "
    "upper bound.",
)
def gamma_mean() -> Iterator[Computation]:
    centre = GAMMA_MAXIMUM.subs(beta, 1) / beta
    words = "at `α = 5/2`, `β = 1/2`, `N = 1000` it is {}, and the formula gives {}"
    found = integrated_max(Gamma(Rational(5, 2), S.Half), 1000)
    yield counterexample(words, found, value_at(GAMMA_MAXIMUM, {alpha: "5/2", beta: "1/2", N: 1000}))
    words = "nor is it right in the limit: at `α = 1`, `β = 1/2` the mean of appendix C.4 over it tends to 2"
    yield refuting(tends(words, (centre / GAMMA_MAXIMUM).subs({alpha: 1, beta: S.Half}), N, S(2)))
    words = "at `α = 200`, `β = 1`, `N = 10^12` one draw already has mean {}, and the formula gives {}"
    yield from beside(exceeds(words, mean(Gamma(200)), value_at(centre, {alpha: 200, beta: 1, N: 10**12})))


@Claim(
    "alt.table-1.gamma-param",
    "correct",
    f"Gamma: `α = β = 1` gives {ORDER}.",
    assumed=EXPONENTIAL_MAX,
    given=(FIXED_LOSSES,),
)
def gamma_parameter() -> Iterator[Computation]:
    yield from _is_exponential(Gamma(1, 1))
    yield _integrated(Exponential())


@Claim(
    "alt.abstract.families",
    "correct",
    "The Gumbel, Weibull, Fréchet, Pareto and Gamma laws, with the parameters and shifts of Table 1, have bounded "
    "hazard rates.",
    "The abstract leaves the restrictions to Corollary 4.4 and Table 1. They matter, as appendix D.3 says itself.",
)
def families() -> Iterator[Computation]:
    yield by(gumbel_hazard, weibull_hazard, frechet_hazard, pareto_hazard, gamma_hazard)
    words = "unshifted, the Weibull hazard rate with `k = 1/2` tends to infinity at 0"
    yield from beside(
        tends(words, hazard_at(Weibull(S.Half), 1 / y), y, oo),
        tends("with `k = 2` it does so as `x` grows", hazard_at(Weibull(2), y), y, oo),
    )
