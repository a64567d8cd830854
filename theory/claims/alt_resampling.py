"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": section 4.1 and Corollary 4.4."""

from collections.abc import Iterator

import sympy

from theory.bounds.references import NEU_BARTOK
from theory.claims import alt_table
from theory.claims.alt_framework import FIXED_LOSSES
from theory.claims.alt_perturbation import NONNEGATIVE_MEAN, WITH_HORIZON, hazard_theorem
from theory.claims.computations import by, identity, inequality, p, z
from theory.claims.findings import Claim, Computation

RESAMPLING = f"Geometric resampling is due to {NEU_BARTOK}; the paper cites their version of 2013."


@Claim(
    "alt.sec-4.1.gr-bias",
    "incomplete proof",
    "Resampling at most `M` times adds at most `N T/(e M)` to the regret bounds of section 4.",
    "That covers the bias. The estimate's second moment also grows, by up to `2 − p_i`. The printed "
    "theorem has a spare factor 2 for that, and the sharper one has not: it becomes "
    "`η (M_N − E Z) + (2 N − 1) T h^*/(2 η) + N T/(e M)`.",
    "that a cap only lowers the second moment, and the proof of Lemma 2.1 for an estimate biased towards 0",
    given=(FIXED_LOSSES, NONNEGATIVE_MEAN, WITH_HORIZON),
    credit=RESAMPLING,
)
def resampling() -> Iterator[Computation]:
    # The generating function of the number of draws, without a cap.
    draws = p * z / (1 - (1 - p) * z)
    moments = sympy.Matrix([draws.diff(z), (z * draws.diff(z)).diff(z)]).subs(z, 1)
    words = "the number of draws has mean `1/p` and second moment `(2 − p)/p^2`"
    yield identity(words, moments, sympy.Matrix([1 / p, (2 - p) / p**2]))
    yield inequality("1 − p ≤ exp(−p)")
    yield inequality("p*exp(−M*p) ≤ 1/(e*M)", "p > 0", "M ≥ 1")
    yield by(hazard_theorem)


@Claim(
    "alt.sec-4.1.gr-m",
    "loose",
    "With `M = N T` resampling does not change the order of the regret.",
    "`M = √(N T)`, which Corollary 4.4 takes, is enough. Text extraction may have lost the root.",
    given=(FIXED_LOSSES,),
)
def resampling_cap() -> Iterator[Computation]:
    yield by(resampling)
    yield inequality("N*T/(e*M) ≤ sqrt(N*T)/e", "M ≥ sqrt(N*T)", "N, T ≥ 1")


@Claim(
    "alt.cor-4.4",
    "correct",
    "The laws of Table 1 with its last column's parameters, and resampling with "
    "`M = √(N T)`, have regret `O(√(T N log N))`.",
    given=(FIXED_LOSSES,),
    credit=RESAMPLING,
)
def table_corollary() -> Iterator[Computation]:
    yield by(
        hazard_theorem,
        resampling_cap,
        alt_table.gumbel_parameter,
        alt_table.frechet_parameter,
        alt_table.weibull_parameter,
        alt_table.pareto_parameter,
        alt_table.gamma_parameter,
    )
