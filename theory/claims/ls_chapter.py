"""Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12): the text."""

import math
from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Expr, Rational, S, log, sqrt

from theory.bounds.algorithms.exp3_ix import Exp3IX
from theory.bounds.references import KOCAK, NEU
from theory.claims.computations import (
    a,
    b,
    beside,
    by,
    counterexample,
    eta,
    exceeds,
    gamma,
    identity,
    inequality,
    p,
    value_at,
    y,
    z,
)
from theory.claims.enumeration import ShortGame, dot
from theory.claims.findings import Claim, Computation, Proviso

n, K, ell, Lambda = sympy.symbols("n K ell Lambda", positive=True)
kappa = gamma + eta / 2
LAST_DISPLAY = log(K) / eta + kappa * n * K + (kappa + 1) * ell
CORRECTED_DISPLAY = log(K) / eta + kappa * n * K + (kappa + 1) * ell / (2 * gamma)

CHERNOFF = "Markov's inequality for the product over the rounds"
TELESCOPING = "the telescoping of the logarithm of the total weight"
TAIL_BOUNDS = f"As the chapter says, Exp3-IX is due to {KOCAK}, and its tail bounds to {NEU}."

PAIRS_TOO = Proviso("with its condition on pairs too", "ls.lemma-12.1.card")
NONNEGATIVE_WEIGHTS = Proviso("for weights of at least 0", "ls.lemma-12.1.sign")


@Claim(
    "ls.eq-12.1",
    "needs a condition",
    "For any estimates `Ŷ ≥ 0`, `L̂_n − L̂_(ni) ≤ log K/η + (η/2) Σ_j L̂_(nj)`.",
    "It needs `P_(tj) Ŷ_(tj) ≤ 1`, which Exp3 and Exp3-IX meet. In general the last sum is of `P_(tj) Ŷ_(tj)^2`.",
    TELESCOPING + ", for the correction",
)
def exponential_weights() -> Iterator[Computation]:
    estimate, rate = arb(100), arb(1) / 10
    words = "at `n = 1`, `K = 2`, `η = 0.1`, `Ŷ = (0, 100)` the sides are {} and {}"
    yield counterexample(words, estimate / 2, arb(2).log() / rate + rate * estimate / 2)
    yield from beside(inequality("exp(−x) ≤ 1 − x + x^2/2", "x ≥ 0"), inequality("log(1 + x) ≤ x", "x > −1"))


@Claim("ls.eq-12.2", "correct", "The regret in rewards to arm `i` is `L̃_n − L_(ni)` in losses.")
def regret_in_losses() -> Iterator[Computation]:
    yield identity("with rewards `1 − y` the two agree in each round", (1 - a) - (1 - b), b - a)


@Claim(
    "ls.eq-12.3",
    "correct",
    "For Exp3-IX, `R̂_(ni) ≤ log K/η + (L̃_n − L̂_n) + (L̂_(ni) − L_(ni)) + (η/2) Σ_j L̂_(nj)`.",
)
def split() -> Iterator[Computation]:
    yield identity("the three differences sum to the regret", (a - y) + (y - z) + (z - b), a - b)
    yield inequality("P*y/(P + γ) ≤ 1", "P, γ > 0", "0 ≤ y ≤ 1")
    yield by(exponential_weights)


@Claim(
    "ls.eq-12.4",
    "correct",
    "The estimate `A y/(P + γ)` has mean `y − γ y/(P + γ) ≤ y`.",
    credit=f"As the chapter says, the estimate is due to {KOCAK}.",
)
def optimism() -> Iterator[Computation]:
    yield identity("the mean is as printed", p * y / (p + gamma), y - gamma * y / (p + gamma))
    yield inequality("y − γ*y/(P + γ) ≤ y", "P, γ > 0", "y ≥ 0")


@Claim("ls.lemma-12.3", "correct", "`L̃_n − L̂_n = γ Σ_j L̂_(nj)`.")
def bias_identity() -> Iterator[Computation]:
    estimate = y / (p + gamma)
    yield identity("it holds in each round, for the one arm with an estimate", y - p * estimate, gamma * estimate)


@Claim(
    "ls.alg-9",
    "misprint",
    "The algorithm divides round `t`'s loss by `P_(t−1,i) + γ`, and Lemma 12.3 is about it.",
    "The divisor is `P_(ti) + γ`, as in (12.4). There is no `P_0`.",
)
def stale_divisor() -> Iterator[Computation]:
    first, second = ShortGame(Exp3IX(1), [(1, 0), (1, 0)]).follow([0, 0]).rounds
    stale = 1 / (first.probabilities[0] + 0.5)
    words = (
        "at `η = 2 γ = 1`, if arm 1 of two loses 1 twice, round 2 adds {} to the lemma's left side and {} to its right"
    )
    yield counterexample(words, 1 - dot(second.probabilities, [stale, arb(0)]), stale / 2)
    yield from beside(by(bias_identity))


@Claim(
    "ls.lemma-12.4",
    "correct",
    "`exp(x/(1 + λ)) ≤ 1 + x` for `0 ≤ x ≤ 2 λ`, with the two inequalities that its proof uses.",
)
def discounted_exponential() -> Iterator[Computation]:
    yield inequality("exp(x/(1 + λ)) ≤ 1 + x", "λ ≥ 0", "0 ≤ x ≤ 2*λ")
    yield inequality("2*u/(1 + u) ≤ log(1 + 2*u)", "u ≥ 0")
    yield inequality("x*log(1 + y) ≤ log(1 + x*y)", "0 ≤ x ≤ 1", "y > −1")


def _twin_arms(sign: int, words: str) -> Computation:
    """Lemma 12.1's event when Ỹ = (B, sign·B) and α = (1, sign), for a Bernoulli B and λ = ½."""
    rounds, mean, level = 50, Rational(1, 10), 6

    def deviation(ones: int) -> Expr:
        return sum(s * (s * ones / (1 + S.Half) - s * mean * rounds) for s in (1, sign))

    counts = [k for k in range(rounds + 1) if deviation(k) >= level]
    chance = sum(math.comb(rounds, k) * mean**k * (1 - mean) ** (rounds - k) for k in counts)
    setting = ", `B` Bernoulli with mean 0.1, `λ = 1/2`, `n = 50`: the probability is {} at `δ = exp(−6) = {}`"
    return counterexample(words + setting, chance, arb(-level).exp())


@Claim(
    PAIRS_TOO.id,
    "misprint",
    "Lemma 12.1 asks for `E Π_(i∈S) Ỹ_(ti) ≤ 0` only when `|S| > 2`.",
    "It needs every `|S| > 1`, as both proofs use.",
)
def pairs() -> Iterator[Computation]:
    yield _twin_arms(1, "with two arms the condition is empty; take `Ỹ = (B, B)`, `α = (1, 1)`")


@Claim(
    NONNEGATIVE_WEIGHTS.id,
    "needs a condition",
    "Lemma 12.1, even with `|S| > 1`, allows any real `α_(ti)`.",
    "It needs `α_(ti) ≥ 0`, as in its one use. Predictable means known at time `t − 1`.",
)
def signs() -> Iterator[Computation]:
    yield _twin_arms(-1, "take `Ỹ = (B, −B)`, whose product is at most 0, `α = (1, −1)`")


@Claim(
    "ls.lemma-12.1",
    "correct",
    "Let `Ỹ_(ti)` have conditional mean `y_(ti)`, let its products over sets of arms have conditional mean at most 0, "
    "and let `0 ≤ α_(ti) Ỹ_(ti) ≤ 2 λ_(ti)` with `α` and `λ` predictable. Then "
    "`Σ_(t,i) α_(ti) (Ỹ_(ti)/(1 + λ_(ti)) − y_(ti)) ≥ log(1/δ)` has probability at most `δ`.",
    assumed="expanding the product in (12.10), whose higher terms have mean at most 0; " + CHERNOFF,
    given=(PAIRS_TOO, NONNEGATIVE_WEIGHTS),
    credit=f"Its case for the estimates of Exp3-IX is due to {NEU}.",
)
def concentration() -> Iterator[Computation]:
    yield by(discounted_exponential)
    yield inequality("(1 + x)*exp(−x) ≤ 1")


@Claim(
    "ls.lemma-12.2",
    "correct",
    "With probability `1 − δ`, both the largest and the sum of the `L̂_(ni) − L_(ni)` are at most "
    "`ℓ/(2 γ)` (12.7 to 12.9).",
    assumed="the union bound over `K + 1` events",
    credit=TAIL_BOUNDS,
)
def deviations() -> Iterator[Computation]:
    words = "`Ỹ = A y/P` and `λ = γ/P` make `Ỹ/(1 + λ)` the estimate"
    yield identity(words, (y / p) / (1 + gamma / p), y / (p + gamma))
    yield inequality("0 ≤ 2*γ*y/P ≤ 2*γ/P", "P, γ > 0", "0 ≤ y ≤ 1")
    yield by(concentration)


@Claim(
    "ls.thm-12.1.last-display",
    "misprint",
    "The last line of the proof of Theorem 12.1 bounds the line before it by `log K/η + κ n K + (κ + 1) ℓ`.",
    "A divisor is lost: the last term is `(κ + 1) ℓ/(2 γ)`. The theorem's own two bounds come from the corrected line.",
)
def last_display() -> Iterator[Computation]:
    rate = (arb(3).log() / 1000).sqrt()
    at = {n: arb(1000), K: arb(2), ell: arb(60).log(), eta: rate, gamma: rate / 2}
    words = "at `n = 1000`, `K = 2`, `δ = 0.05`, `η = 2 γ = η_1` the line before can be {}, and this one is {}"
    yield counterexample(words, value_at(CORRECTED_DISPLAY, at), value_at(LAST_DISPLAY, at))
    path = ShortGame(Exp3IX("1/4", "1e-6"), [(0, 1)] * 5 + [(1, 0)] * 75).follow([1] * 5 + [0] * 75)
    printed = value_at(LAST_DISPLAY, {n: 80, K: 2, ell: arb(3 * 10**5).log(), eta: "1/4", gamma: "1e-6"})
    words = (
        "away from the theorem's parameters the printed line is no tail bound: at `η = 1/4`, `γ = 10^(−6)`, with "
        "losses (0, 1) for 5 rounds and (1, 0) for 75, always drawing the losing arm has probability {}, above `δ = {}`"
    )
    yield from beside(
        exceeds(words, path.probability, Rational(1, 10**5)),
        exceeds("its regret is {} and the bound {}", path.regret(), printed),
    )
    line_before = log(K) / eta + ell / (2 * gamma) + kappa * (n * K + ell / (2 * gamma))
    yield from beside(
        by(split, bias_identity, deviations),
        identity("the line before, at `L_(nj) = n`, is the corrected one", line_before, CORRECTED_DISPLAY),
    )


@Claim(
    "ls.eq-12.5",
    "incomplete proof",
    "At `η = 2 γ = √(2 Λ/(n K))`, `R̂_n < √(8.5 n K Λ) + (√(n K/(2 Λ)) + 1) log(1/δ)` with probability `1 − δ`.",
    "Substituting the rate is not enough for small `n`. There the bound exceeds `n`, which no regret does.",
    "the split into two cases: `n < 8.5 K Λ`, and otherwise `1/η ≥ √17 K/2`",
    credit=TAIL_BOUNDS,
)
def bound_for_every_delta() -> Iterator[Computation]:
    yield by(last_display)
    rate = sqrt(2 * Lambda / (n * K))
    printed = sqrt(Rational(17, 2) * n * K * Lambda) + (1 / rate + 1) * z
    proved = CORRECTED_DISPLAY.subs({gamma: eta / 2, ell: Lambda + z}).subs(eta, rate)
    words = "the printed bound exceeds the corrected display by `((√17 − 3) Λ − log K)/η − Λ`"
    yield identity(words, printed - proved, ((sqrt(17) - 3) * Lambda - log(K)) / rate - Lambda)
    yield inequality("sqrt(17)*K/2*((sqrt(17) − 3)*log(K + 1) − log(K)) > log(K + 1)", "K ≥ 2")
    at = {n: arb(1), K: arb(2), Lambda: arb(3).log(), z: arb(2).log()}
    words = "at `n = 1`, `K = 2`, `δ = 1/2` substitution gives {} and the theorem {}"
    yield from beside(exceeds(words, value_at(proved, at), value_at(printed, at)))


@Claim(
    "ls.eq-12.6",
    "loose",
    "At `η = 2 γ = √((log K + ℓ)/(n K))`, `R̂_n < 2 √((2 Λ + log(1/δ)) n K) + ℓ` with probability `1 − δ`.",
    "Substitution gives the slightly smaller `2 √((log K + ℓ) n K) + ℓ`.",
    credit=TAIL_BOUNDS,
)
def bound_for_one_delta() -> Iterator[Computation]:
    yield by(last_display)
    proved = CORRECTED_DISPLAY.subs({gamma: eta / 2, log(K): z}).subs(eta, sqrt((z + ell) / (n * K)))
    yield identity("at this rate it is the smaller bound", proved, 2 * sqrt((z + ell) * n * K) + ell)
    yield inequality("log(K) + log((K + 1)/δ) < 2*log(K + 1) + log(1/δ)", "K ≥ 2", "0 < δ < 1")


tradeoff = Claim(
    "ls.tradeoff",
    "not checkable",
    "An algorithm that is not told `δ` must have a worse tail bound.",
    assumed="the proof is in chapter 17, which this copy lacks",
)
