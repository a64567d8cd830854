"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": section 4, but for resampling."""

from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Rational, S, exp, log, oo

from theory.bounds.algorithms.exp3 import Exp3
from theory.bounds.algorithms.ftpl import FTPL
from theory.bounds.choosing import bound
from theory.bounds.references import AUER, LI_TEWARI
from theory.claims.alt_framework import FIXED_LOSSES, divergence_bound, divergences, penalties_bound
from theory.claims.alt_hazards import SURVIVAL, hazard_at
from theory.claims.alt_maxima import log_cdf
from theory.claims.computations import (
    a,
    b,
    beside,
    by,
    counterexample,
    derived,
    eta,
    exceeds,
    identity,
    inequality,
    refuting,
    tends,
    value_at,
    y,
    z,
)
from theory.claims.enumeration import Path, ShortGame
from theory.claims.findings import CONJECTURE, Claim, Computation, Proviso
from theory.claims.two_arms import exponential_chance, regret_at_least
from theory.exact.symbols import T, x
from theory.smoothing.laws.families import Exponential, Gaussian, Gumbel, Uniform
from theory.smoothing.laws.transforms import mirror

# E max(G + Z, c) with G = y and the rival c = a, where the noise is cut off at any b.
_SMOOTHED = a + sympy.Integral(SURVIVAL(z), (z, a - y, b))
_DIFFERENTIATION = "differentiating under the expectation, which needs a finite mean"

NONNEGATIVE_MEAN = Proviso("for noise of mean at least 0", "alt.thm-4.2.underestimation")
WITH_HORIZON = Proviso("with the factor T that our copy lacks", "alt.thm-4.2.horizon")


def _gumbel_max(location: int) -> arb:
    """The expected maximum of two Gumbel draws at scale 1."""
    return location + arb(2).log() + arb.const_euler()


def _copied_bound(location: int, scale: int) -> arb:
    """Theorem 4.2 as our copy has it, for two arms and Gumbel noise, whose hazard rate has supremum 1."""
    return scale * _gumbel_max(location) + arb(2) / scale


@Claim(
    "alt.eq-8-10",
    "correct",
    "`Φ̃(G) = E max_i (G_i + Z_i)` is convex, and `∇_i Φ̃ = E S(c − G_i) > 0`, where `c` is the best rival's value.",
    "The noise needs a finite mean.",
    _DIFFERENTIATION + ", and positivity from the unbounded support",
)
def smoothed_gradient() -> Iterator[Computation]:
    yield inequality("max(a + c, b + d) ≤ max(a, b) + max(c, d)")
    yield identity("for any law, `E max(G + Z, c)` has derivative `S(c − G)`", _SMOOTHED.diff(y), SURVIVAL(a - y))


@Claim(
    "alt.sec-4.gumbel-exp3",
    "correct",
    "Following the leader perturbed by Gumbel noise is Exp3.",
    assumed="induction on the number of arms",
    credit=f"Exp3 is due to {AUER}.",
)
def gumbel_is_exp3() -> Iterator[Computation]:
    location = eta * log(exp(a / eta) + exp(b / eta))
    words = "the larger of two Gumbel draws at `a` and `b` is Gumbel at `η log(exp(a/η) + exp(b/η))`"
    yield identity(words, log_cdf(Gumbel(a, eta)) + log_cdf(Gumbel(b, eta)), log_cdf(Gumbel(location, eta)))
    weight = exp(a / eta) / (exp(a / eta) + exp(b / eta))
    yield identity("its gradient is exponential weights at rate `1/η`", location.diff(a), weight)


@Claim(
    "alt.def-4.1.removable",
    "not checkable",
    "The assumption that the noise is unbounded above is for clarity, and can be removed (appendix B).",
    "No theorem rests on this remark, or is contradicted. The hazard rate integrates to `−log S`, so a law with "
    "a largest value has `h^* = ∞`, mirrored or not: Theorem 4.2 is then true and says nothing.",
    "a remark, which does not say what is to hold without the assumption",
    credit=f"Finite bounds for bounded noise are due to {LI_TEWARI}.",
)
def bounded_support() -> Iterator[Computation]:
    top = mirror(Uniform()).pieces()[-1].expr
    words = "the mirrored uniform law's hazard rate tends to infinity at 1"
    yield from beside(tends(words, (-top.diff(x) / top).subs(x, 1 - 1 / y), y, oo))


@Claim(
    "alt.eq-11",
    "notation",
    "`∇^2_(ii) Φ̃ = E f(c − G_i) ≤ h^* ∇_i Φ̃`.",
    "This is for `η = 1`, and `∇_i(G)` stands for `∇_i Φ̃(G)`.",
    _DIFFERENTIATION,
)
def hazard_consistency() -> Iterator[Computation]:
    yield by(smoothed_gradient)
    density = -SURVIVAL(z).diff(z).subs(z, a - y)
    yield identity("the second derivative is `f(c − G)`", _SMOOTHED.diff(y, 2), density)
    yield inequality("f ≤ h*S", "S > 0", "f/S ≤ h")


def _scaled_density() -> Computation:
    found, density = SURVIVAL(y / eta).diff(y), SURVIVAL(z).diff(z).subs(z, y / eta)
    return identity("for any law, `η Z` has density `f(t/η)/η`", found, density / eta)


@Claim(
    "alt.thm-4.2.scaling",
    "doubtful copy",
    "In our copy, the noise `η Z` has density `f(t/η)/n`.",
    "The divisor is `η`, as the next sentence has it. Text extraction easily reads `η` as `n`.",
    "which letter the paper prints",
)
def scaling() -> Iterator[Computation]:
    density = value_at(-Exponential().survival.diff(x), {x: 1})
    words = "for unit exponential noise, `η = 1` and `n = 2`, the density at 1 is {}, not {}"
    yield from beside(exceeds(words, density, density / 2), _scaled_density())


@Claim(
    "alt.lemma-4.3",
    "misprint",
    "With noise `η Z`, each round's divergence penalty is at most `N h^*`.",
    "The `η` is stray: the lemma is proved, and used, for `η = 1`. In general the penalty is at most `N h^*/(2 η)`.",
)
def perturbed_divergence() -> Iterator[Computation]:
    yield by(gumbel_is_exp3)
    words = (
        "for Gumbel noise of scale 100, `η = 1/100` and losses (1, 1), the first round's penalty is {} and "
        "`N h^*` is {}"
    )
    yield counterexample(
        words, ShortGame(Exp3(1), [(1, 1)]).expectation(divergences), 2 * Gumbel(0, 100).closed_hazard_sup().value
    )
    yield from beside(by(hazard_consistency, divergence_bound), _scaled_density())


@Claim(
    WITH_HORIZON.id,
    "doubtful copy",
    "In our copy, Theorem 4.2 reads `E Regret ≤ η M_N + N h^*/η`.",
    "The second term needs the factor `T`, which text extraction may have lost: Lemma 4.3 says “each round”, and "
    "every use of the theorem has it.",
    "whether the paper prints the `T`; Markov's inequality for the time of the draws",
    given=(FIXED_LOSSES,),
)
def missing_horizon() -> Iterator[Computation]:
    words = (
        "for standard Gumbel noise, `η = 2` and losses (0, 1) for `10^7` rounds, "
        "the regret is at least {} and the bound is {}"
    )
    regret = regret_at_least(exponential_chance(arb(0.5)), 10**7)
    yield from beside(by(gumbel_is_exp3), derived(exceeds(words, regret, _copied_bound(0, 2))))


@Claim(
    NONNEGATIVE_MEAN.id,
    "needs a condition",
    "The underestimation penalty `Φ − Φ̃` is at most 0.",
    "That needs `E Z ≥ 0`, as holds in Table 1. In general it is at most `−η E Z`.",
    "taking expectations, for the correction",
)
def underestimation() -> Iterator[Computation]:
    words = "for Gumbel noise at `μ = −10`, `η = 1`, `N = 2` and `G = 0` it is {}, above {}"
    yield counterexample(words, -_gumbel_max(-10), 0)
    regret = ShortGame(Exp3(1), [(0, 1)]).expectation(Path.regret)
    yield counterexample("one round of losses (0, 1) then has regret {} and bound {}", regret, _copied_bound(-10, 1))
    yield from beside(inequality("a − max(a + z, c) ≤ −z"))


@Claim(
    "alt.thm-4.2",
    "loose",
    "For noise that is unbounded above, `E Regret ≤ η M_N + N T h^*/η`.",
    "`E Regret ≤ η (M_N − E Z) + N T h^*/(2 η)` for any finite mean, which is `√(2 N T h^* (M_N − E Z))` "
    "at the best `η`.",
    given=(FIXED_LOSSES, NONNEGATIVE_MEAN, WITH_HORIZON),
)
def hazard_theorem() -> Iterator[Computation]:
    yield by(penalties_bound, underestimation, perturbed_divergence)
    yield inequality("η*(M − μ) + N*T*h/(2*η) ≤ η*M + N*T*h/η", "μ ≥ 0", "η, N, T, h > 0")


@Claim(
    "alt.conj-4.5",
    CONJECTURE,
    "It is conjectured that if the hazard rate rises without limit, as the Gaussian's does, some losses "
    "force linear regret.",
    "Not when `η` is tuned to `T`, as it is for the other laws; the conjecture names no `η`, and a fixed one is "
    "not judged here. With `C_a = sup f/S^(1−a)` and "
    "`0 ≤ a ≤ 1`, the regret on fixed losses is at most `η (M_N − E Z) + N T (C_a/(2 η))^(1/(1+a))`.",
    "the derivation of that bound (theorem generalized-hazard), and that a log-concave density has a "
    "rising hazard rate",
    credit=f"The conjecture was disproved by {LI_TEWARI}. "
    "The generalised hazard rate is theirs, and the bound is re-derived here.",
)
def gaussian_conjecture() -> Iterator[Computation]:
    law = Gaussian()
    yield identity("the Gaussian density is log-concave", log(-law.survival.diff(x)).diff(x, 2), S.NegativeOne)
    yield tends("its hazard rate tends to infinity", hazard_at(law, y), y, oo)
    algorithm = FTPL(law, estimator="exact")
    found = bound(algorithm, N=2, theorem="generalized-hazard").expr
    yield refuting(derived(tends("for two arms the tuned bound over `T` tends to 0", found / T, T, S.Zero)))
    at_million = bound(algorithm, N=2, T=10**6, theorem="generalized-hazard").value
    yield from beside(
        exceeds("at `T = 10^6` the regret is under {}: the bound is {}", Rational(10**6, 100), at_million)
    )
