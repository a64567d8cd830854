"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": section 3, to Theorem 3.1."""

from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Rational, S, exp, log

from theory.bounds.algorithms.ftrl import FTRL
from theory.bounds.choosing import bound
from theory.bounds.references import AUDIBERT_BUBECK
from theory.claims.alt_framework import FIXED_LOSSES, divergence_bound, penalties_bound
from theory.claims.computations import (
    a,
    alpha,
    b,
    beside,
    by,
    counterexample,
    eta,
    identity,
    inequality,
    p,
)
from theory.claims.findings import Claim, Computation
from theory.claims.two_arms import tsallis_chance
from theory.exact.symbols import N, T
from theory.smoothing.regularizers.constants import hessian, hessian_bound
from theory.smoothing.regularizers.separable import Tsallis

ENTROPY_TERM = (p - p**alpha) / (1 - alpha)
OVERESTIMATION = eta * (N ** (1 - alpha) - 1) / (1 - alpha)
EQUATION_6 = OVERESTIMATION + N**alpha * T / (2 * eta * alpha)


@Claim(
    "alt.sec-3.shannon-conjugate",
    "misprint",
    "`sup_p (⟨p, G⟩ − η H(p)) = (1/η) log Σ_i exp(η G_i)`, where `H(p) = Σ_i p_i log p_i`.",
    "`η` is inverted: the supremum is `η log Σ_i exp(G_i/η)`.",
)
def shannon_conjugate() -> Iterator[Computation]:
    words = "at `N = 2`, `G = 0`, `η = 2` the uniform `p` gives {}, and the printed supremum is {}"
    yield counterexample(words, 2 * arb(2).log(), arb(2).log() / 2)
    weight = exp(a / eta) / b
    words = "at `q_i = exp(G_i/η)/Z` every arm has `G_i − η log q_i = η log Z`"
    yield from beside(
        identity(words, a - eta * log(weight), eta * log(b)),
        inequality("p*log(q/p) ≤ q − p", "p > 0", "q > 0"),
    )


@Claim(
    "alt.sec-3.tsallis-limit",
    "correct",
    "As `α → 1`: `S_α → H`, `(N^(1−α) − 1)/(1 − α) → log N` and `N^α/α → N`.",
    assumed="l'Hôpital's rule",
)
def tsallis_limit() -> Iterator[Computation]:
    for name, ratio, value in (
        ("p log p", ENTROPY_TERM, p * log(p)),
        ("log N", OVERESTIMATION / eta, log(N)),
    ):
        numerator = ratio * (1 - alpha)
        found = sympy.Matrix([numerator, -numerator.diff(alpha)]).subs(alpha, 1)
        words = f"at `α = 1` a numerator vanishes and the derivatives have the ratio `{name}`"
        yield identity(words, found, sympy.Matrix([0, value]))
    yield identity("`N^α/α` is `N` there", (N**alpha / alpha).subs(alpha, 1), N)


@Claim(
    "alt.thm-3.1.holder",
    "correct",
    "`Σ_i p_i^(1−α) ≤ N^α` for every probability vector.",
    assumed="summing the inequality over the arms, at `z = N p_i` and `c = 1 − α`",
)
def holder() -> Iterator[Computation]:
    yield inequality("z^c ≤ 1 + c*(z − 1)", "z > 0", "0 < c < 1")


@Claim(
    "alt.eq-7",
    "notation",
    "The overestimation penalty is at most `η (N^(1−α) − 1)/(1 − α)`.",
    "It is equal to that. The sentence before (7) needs `−η min S_α`: the slip of alt.thm-3.1.hessian-s.",
)
def overestimation() -> Iterator[Computation]:
    yield by(holder)
    yield identity("`−η S_α` has this value at the uniform `p`", -eta * N * ENTROPY_TERM.subs(p, 1 / N), OVERESTIMATION)


@Claim(
    "alt.thm-3.1.hessian-s",
    "misprint",
    "`∇^2 S_α(p) = η α diag(p_i^(α−2))`.",
    "That is the Hessian of `η S_α`, for which the proof writes `S_α` throughout.",
)
def entropy_hessian() -> Iterator[Computation]:
    printed, true = eta * alpha * p ** (alpha - 2), ENTROPY_TERM.diff(p, 2)
    at = {alpha: S.Half, p: Rational(1, 4), eta: 2}
    words = "at `α = 1/2`, `p_i = 1/4`, `η = 2` the printed entry is {} and the true one {}"
    yield counterexample(words, printed.subs(at), true.subs(at))
    yield from beside(identity("the Hessian of `η S_α` is as printed", eta * true, printed))


@Claim(
    "alt.thm-3.1.hessian",
    "correct",
    "`∇^2 Φ̃ ≼ diag(w)` with `w_i = p_i^(2−α)/(η α)`.",
    "The Hessian is exactly `diag(w) − w w^T/Σ_i w_i`.",
    "the implicit function theorem, and that the algebra for three arms is that for any number",
    credit="The paper takes the bound from Penot (1994).",
)
def potential_hessian() -> Iterator[Computation]:
    regularizer, v = Tsallis(alpha), sympy.Matrix(sympy.symbols("v_1:4"))
    arms = sympy.symbols("p_1:4", positive=True)
    w = sympy.Matrix([hessian_bound(regularizer).subs(p, arm) for arm in arms])
    yield identity(
        "`w_i` inverts the regulariser's second derivative",
        hessian_bound(regularizer) * ENTROPY_TERM.diff(p, 2),
        1,
    )
    change = hessian(regularizer, 3) * v
    multipliers = [v[i] - change[i] / w[i] for i in range(3)]
    words = "the exact Hessian solves the differentiated conditions for a maximum on the simplex"
    yield identity(words, sympy.Matrix([*multipliers, sum(change)]), sympy.Matrix([*[w.dot(v) / sum(w)] * 3, 0]))
    words = "its quadratic form is that of `diag(w)` less `⟨w, v⟩^2/Σ_i w_i`"
    yield identity(words, v.dot(change), v.dot(sympy.diag(*w) * v) - w.dot(v) ** 2 / sum(w))


@Claim(
    "alt.thm-3.1.consistency",
    "correct",
    "The Tsallis potential is `(2 − α, 1/(η α))`-differentially consistent.",
)
def tsallis_consistency() -> Iterator[Computation]:
    yield by(potential_hessian)
    w = hessian_bound(Tsallis(alpha)) / eta
    yield identity("`w_i/p_i^(2−α) = 1/(η α)`", w / p ** (2 - alpha), 1 / (eta * alpha))


@Claim(
    "alt.thm-3.1.divergence",
    "misprint",
    "`D(Ĝ_t, Ĝ_(t−1)) ≤ Σ_i p_i^(1−α)/(2 η α)`.",
    "The left side needs the expectation over the arm drawn, which Theorem 2.3 has.",
)
def tsallis_divergence() -> Iterator[Computation]:
    scale, gap = arb(100), arb(10_000)
    chance = tsallis_chance(scale)

    def roots(gap: arb) -> arb:
        return chance(gap).sqrt() + (1 - chance(gap)).sqrt()

    def potential(gap: arb) -> arb:
        return -gap * chance(gap) + 2 * scale * (roots(gap) - 1)

    words = "at `α = 1/2`, `η = 100`, `Ĝ = (0, −10000)`, a loss of 1 on arm 2 makes the sides {} and {}"
    yield counterexample(words, potential(gap + 1 / chance(gap)) - potential(gap) + 1, roots(gap) / scale)
    yield from beside(by(divergence_bound, tsallis_consistency))


@Claim(
    "alt.thm-3.1",
    "correct",
    "For `0 < α < 1`, `E Regret ≤ η (N^(1−α) − 1)/(1 − α) + N^α T/(2 η α)`.",
    given=(FIXED_LOSSES,),
    credit=f"The paper presents the algorithm as a form of the forecaster of {AUDIBERT_BUBECK}.",
)
def tsallis_theorem() -> Iterator[Computation]:
    yield by(penalties_bound, overestimation, tsallis_divergence, holder)
    found = bound(FTRL(Tsallis(alpha), eta), theorem="alt.thm-3.1").expr
    yield identity("the bound derived from the regulariser is the printed one", found, EQUATION_6)
