"""Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness": sections 1, 2 and A."""

import functools
from collections.abc import Iterator

import sympy
from flint import arb

from theory.bounds.algorithms.exp3 import Exp3
from theory.bounds.references import LI_TEWARI
from theory.claims.computations import a, beside, by, counterexample, gamma, identity, inequality, p, y, z
from theory.claims.enumeration import Path, ShortGame, Vector, dot, total
from theory.claims.findings import Claim, Computation, Proviso

FIXED_LOSSES = Proviso("for losses fixed in advance", "alt.sec-2.adversary")


def _potential(estimates: Vector) -> arb:
    """Exp3's potential at rate 1, at G = −estimates."""
    return total((-loss).exp() for loss in estimates).log()


def divergences(path: Path) -> arb:
    """The sum of the Bregman divergences along a path of Exp3 at rate 1."""
    linear = total(dot(step.probabilities, step.estimates) for step in path.rounds)
    return _potential(path.estimates) - arb(len(path.losses)).log() + linear


def penalties(path: Path) -> arb:
    """The sum of the three penalties of Lemma 2.1 along a path of Exp3 at rate 1."""
    under = -functools.reduce(arb.min, path.estimates) - _potential(path.estimates)
    return arb(len(path.losses)).log() + under + divergences(path)


necessity = Claim(
    "alt.sec-1.necessity",
    "not checkable",
    "It is conjectured that regret `O(√T)` needs a hazard rate that is bounded in the tail.",
    "The Gaussian, whose hazard rate is unbounded, comes within logarithmic factors of that (alt.conj-4.5).",
    "a conjecture about every law",
    credit=f"The Gaussian's bound is due to {LI_TEWARI}.",
)


@Claim(
    "alt.framework-1",
    "notation",
    "The estimate `ĝ = g_i e_i/p_i` of the arm drawn is unbiased, and its size grows like `1/p_i`.",
    "`Φ_t` stands for `Φ̃`, and `q̂`, probably misread in extraction, for `ĝ`. "
    "The second moment of an arm's estimate is `g_i^2/p_i`.",
)
def unbiased() -> Iterator[Computation]:
    outcomes = [(p, -y / p), (1 - p, 0)]
    yield identity("the mean is `g_i`", sum(chance * value for chance, value in outcomes), -y)
    yield identity("the second moment is `g_i^2/p_i`", sum(chance * value**2 for chance, value in outcomes), y**2 / p)


@Claim(
    "alt.lemma-a.1",
    "notation",
    "With full information, the regret equals the overestimation and underestimation penalties "
    "plus the sum of the divergences.",
    "The proof's last display lacks a `∇` and a `Σ`; `ℓ_t` stands for `g_t`, and `Φ_0` for `Φ`.",
    "induction on the rounds",
)
def three_penalties() -> Iterator[Computation]:
    best, smooth, gain = (sympy.IndexedBase(name) for name in ("Phi", "smooth", "gain"))
    regret, penalties = best[1] - best[0] - gain[1], best[1] - smooth[1] - (best[0] - smooth[0])
    divergence = smooth[1] - smooth[0] - gain[1]
    yield identity("for any potential, a round adds the same to both sides", regret, penalties + divergence)


@Claim(
    "alt.lemma-2.1.def",
    "misprint",
    "`E Regret = Φ(G_T) − Σ_t ⟨∇Φ̃(Ĝ_(t−1)), g_t⟩`.",
    "The sum is random, and needs an expectation.",
)
def regret_without_expectation() -> Iterator[Computation]:
    game = ShortGame(Exp3(1), [(0, 1), (0, 1)])
    right = total(dot(step.probabilities, step.losses) for step in game.follow([0, 0]).rounds)
    words = "for Exp3 at rate 1 on losses (0, 1) twice, the right side is {} if arm 1 is drawn first; the left is {}"
    yield counterexample(words, right, game.expectation(Path.regret))


@Claim(
    "alt.lemma-2.1.jensen",
    "misprint",
    "`Φ(G_T) ≤ Φ(Ĝ_T)`, because `Φ` is convex.",
    "The right side needs an expectation, and `Φ(G_T) ≤ E Φ(Ĝ_T)` is all that the proof uses.",
    "Jensen's inequality, for the correction",
)
def jensen() -> Iterator[Computation]:
    path = ShortGame(Exp3(1), [(0, 1), ("1/2", 0)]).follow([1, 0])
    words = (
        "Exp3 at rate 1 on losses (0, 1), (1/2, 0), drawing arm 2 and then arm 1, has `Φ(G_T) = {}` and `Φ(Ĝ_T) = {}`"
    )
    yield counterexample(words, -arb.min(*path.losses), -arb.min(*path.estimates))
    yield from beside(by(unbiased), inequality("max(a + c, b + d) ≤ max(a, b) + max(c, d)"))


@Claim(
    "alt.lemma-2.1",
    "correct",
    "The expected regret to the best arm in hindsight is at most the overestimation penalty plus the "
    "expected underestimation and divergence penalties.",
    assumed="taking expectations in Lemma A.1, applied to the estimates",
    given=(FIXED_LOSSES,),
)
def penalties_bound() -> Iterator[Computation]:
    yield by(three_penalties, jensen)


consistency_definition = Claim(
    "alt.def-2.2",
    "not checkable",
    "For `γ, C > 0`, a convex potential is `(γ, C)`-differentially consistent if `∇^2_(ii) Φ̃ ≤ C (∇_i Φ̃)^γ` "
    "wherever `G ≤ 0`.",
    assumed="a definition is neither true nor false",
)


@Claim(
    "alt.thm-2.3",
    "notation",
    "For a `(γ, C)`-consistent potential a round's expected divergence is at most `(C/2) Σ_i p_i^(γ−1)`.",
    "The proof writes `t` for `r`, has one wrong sign of `e_i`, and ends before `g_i^2 ≤ 1` is used. "
    "Term `i` may keep the factor `g_i^2`.",
    "Taylor's theorem with integral remainder, and that a convex function's partial derivative rises",
)
def divergence_bound() -> Iterator[Computation]:
    yield inequality("q^γ ≤ p^γ", "0 < q ≤ p", "γ > 0")
    remainder = a * p**gamma * z**2 / 2
    yield identity("the double integral of `C p^γ` up to `r` is `C p^γ r^2/2`", remainder.diff(z, 2), a * p**gamma)
    words = "at `r = |g|/p`, `p` times that is `C g^2 p^(γ−1)/2`"
    yield identity(words, p * remainder.subs(z, y / p), a * y**2 * p ** (gamma - 1) / 2)
    yield inequality("g^2*p^(γ − 1) ≤ p^(γ − 1)", "−1 ≤ g ≤ 0", "p > 0", "γ > 0")
