"""Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12): Exercise 12.1 and Note 5."""

from collections.abc import Iterator

import sympy
from flint import arb
from sympy import Rational, log, sqrt

from theory.bounds.algorithms.exp3_p import Exp3P
from theory.bounds.references import AUER
from theory.claims.computations import a, b, beside, beta, by, counterexample, eta, gamma, identity, inequality, p, y, z
from theory.claims.enumeration import Path, ShortGame, ball, dot, total
from theory.claims.findings import Claim, Computation
from theory.claims.ls_chapter import CHERNOFF, TELESCOPING, K, bound_for_one_delta, ell, n

# The bound of part (f) at η = β, γ = Kβ, where z = log K + ℓ.
REPAIRED = z / beta + Rational(15, 4) * n * K * beta + Rational(8, 5) * ell

SMALL_BIAS = "ls.ex-12.1e.second"
"""Where the exercise's one missing condition, Kβ ≤ γ, is counted."""

EXP3_P = f"As the chapter says, Exp3.P and its tail bound are due to {AUER}."


def _mixed_estimates(path: Path) -> arb:
    return total(dot(step.weights, step.estimates) for step in path.rounds)


def _mixed_squares(path: Path) -> arb:
    return total(dot(step.weights, [estimate * estimate for estimate in step.estimates]) for step in path.rounds)


def _inverse_chances(path: Path) -> arb:
    return total(1 / step.probabilities[step.arm] for step in path.rounds)


def _played_loss() -> Computation:
    # Arm 1 is drawn; a and b are the exponential weights of the first two of three arms.
    weights = sympy.Matrix([a, b, 1 - a - b])
    chances = [(1 - gamma) * weight + gamma / 3 for weight in weights]
    estimates = sympy.Matrix([(seen - beta) / chance for seen, chance in zip((y, 0, 0), chances, strict=True)])
    words = "for three arms, the loss suffered is `(1 − γ) ⟨P̃, Ŷ⟩ + (γ/K) Σ_j Ŷ_j + K β`"
    return identity(words, y, (1 - gamma) * weights.dot(estimates) + gamma / 3 * sum(estimates) + 3 * beta)


@Claim(
    "ls.ex-12.1.estimator",
    "notation",
    "`Ŷ = (A y − η)/P` is a biased form of the importance-weighted estimate.",
    "The parts call the bias `β`, which is never defined: either `β = η`, or the estimate is `(A y − β)/P`. "
    "Every counterexample to a part has `η = β`, and so fits both readings.",
    credit=EXP3_P,
)
def estimator() -> Iterator[Computation]:
    yield identity("its mean is `y − η/P`", p * (y - eta) / p + (1 - p) * -eta / p, y - eta / p)


@Claim(
    "ls.ex-12.1a",
    "needs a condition",
    "With probability `1 − δ`, `R̂_(ni) < n γ + (1 − γ) Σ_(t,j) P̃_(tj) (Ŷ_(tj) − y_(ti)) + Σ_t β/P_(tA_t) "
    "+ √(n log(1/δ)/2)`.",
    "It fails for large `β`, and is not settled for `K β ≤ γ`. With `n K β`, the mean of `Σ_t β/P_(tA_t)`, "
    "in place of that sum, it always holds.",
    "the Hoeffding-Azuma inequality, for the correction",
    same_defect_as=SMALL_BIAS,
)
def part_a() -> Iterator[Computation]:
    exploration, bias = ball("1/100"), 5

    def is_broken(path: Path) -> bool:
        mixed = (1 - exploration) * (_mixed_estimates(path) - path.losses[0])
        return bool(path.regret(0) > 2 * exploration + mixed + bias * _inverse_chances(path) + arb(10).log().sqrt())

    game = ShortGame(Exp3P(bias, "1/100", bias), [("1/4", "1/4"), (0, 0)])
    words = "at `η = β = 5`, `γ = 0.01`, on losses (1/4, 1/4), (0, 0), it fails with probability {} at `δ = {}`"
    yield counterexample(words, game.probability_at_least(is_broken), Rational(1, 10))
    yield from beside(_played_loss(), inequality("0 ≤ c*y/P ≤ 1", "0 < c ≤ P", "0 ≤ y ≤ 1"))


@Claim(
    "ls.ex-12.1b",
    "correct",
    "`Σ_(t,j) P̃_(tj) (Ŷ_(tj) − y_(ti)) = Σ_(t,j) P̃_(tj) (Ŷ_(tj) − Ŷ_(ti)) + Σ_t (Ŷ_(ti) − y_(ti))`.",
    assumed="summing over the arms, whose weights add up to 1",
)
def part_b() -> Iterator[Computation]:
    yield identity("each term splits so", p * (a - y), p * (a - b) + p * (b - y))


@Claim(
    "ls.ex-12.1c",
    "needs a condition",
    "`Σ_(t,j) P̃_(tj) (Ŷ_(tj) − Ŷ_(ti)) ≤ log K/η + η Σ_(t,j) P̃_(tj) Ŷ_(tj)^2`.",
    "It holds if `η β K ≤ γ`, so that `η Ŷ ≥ −1`. With `η = β`, that follows from `K β ≤ γ`.",
    TELESCOPING + ", for the correction",
    same_defect_as=SMALL_BIAS,
)
def part_c() -> Iterator[Computation]:
    path = ShortGame(Exp3P(10, "1/1000", 10), [(1, 1), (0, 0)]).follow([0, 1])
    words = (
        "at `η = β = 10`, `γ = 0.001`, `i = 1`, on losses (1, 1), (0, 0) with arms 1, 2 drawn, the sides are {} and {}"
    )
    yield counterexample(
        words, _mixed_estimates(path) - path.estimates[0], arb(2).log() / 10 + 10 * _mixed_squares(path)
    )
    yield from beside(inequality("exp(−x) ≤ 1 − x + x^2", "x ≥ −1"))


@Claim(
    "ls.ex-12.1d",
    "faulty step",
    "`Σ_(t,j) P̃_(tj) Ŷ_(tj)^2 ≤ n K^2 β^2/γ + Σ_t 1/P_(tA_t)`.",
    "The left side needs the factor `1 − γ`, which part (a) supplies. It fails even with `η = β` and `K β = γ`.",
    "summing over the arms with `P ≥ γ/K`, for the correction",
)
def part_d() -> Iterator[Computation]:
    arms, bias, exploration = 20, "1/40", "1/2"
    path = ShortGame(Exp3P(bias, exploration, bias), [(1,) * arms] * arms).follow(range(arms))
    printed = len(path.rounds) * (arms * ball(bias)) ** 2 / ball(exploration) + _inverse_chances(path)
    words = "at `n = K = 20`, `η = β = 1/40`, `γ = 1/2`, if every loss is 1 and each arm is drawn once, the sides are "
    yield counterexample(words + "{} and {}", _mixed_squares(path), printed)
    yield from beside(inequality("w*((y − β)/P)^2 ≤ (y + β^2)/P", "0 < w ≤ P", "0 ≤ y ≤ 1", "β ≥ 0"))


@Claim(
    "ls.ex-12.1e.first",
    "loose",
    "`Σ_t 1/P_(tA_t) ≥ 2 n K + (K/γ) log(1/δ)` has probability at most `δ`.",
    "`e − 1` can replace the 2.",
    "that `x = γ/(K P_(tA_t))` lies in [0, 1] with mean `γ`; " + CHERNOFF,
)
def part_e_first() -> Iterator[Computation]:
    yield inequality("exp(x) ≤ 1 + (e − 1)*x", "0 ≤ x ≤ 1")
    yield inequality("1 + (e − 1)*γ ≤ exp((e − 1)*γ) ≤ exp(2*γ)", "γ ≥ 0")


@Claim(
    SMALL_BIAS,
    "needs a condition",
    "`Σ_t (Ŷ_(ti) − y_(ti)) ≥ log(1/δ)/β` has probability at most `δ`.",
    "It holds if `K β ≤ γ`. The exercise puts no condition on its parameters until part (f) chooses them.",
    CHERNOFF + ", for the correction",
)
def part_e_second() -> Iterator[Computation]:
    game = ShortGame(Exp3P("1/2", "1/2", "1/2"), [(1,) * 20])
    chance = game.probability_at_least(lambda path: path.estimates[0] - 1 > 2 * arb(90).log())
    words = "at `n = 1`, `K = 20`, `η = β = γ = 1/2` and loss 1, the probability is {} at `δ = {}`"
    yield counterexample(words, chance, Rational(1, 90))
    second_moment = p * (beta * (y / p - y)) ** 2 + (1 - p) * (beta * y) ** 2
    words = "`x = β (A y/P − y)` has second moment `β^2 y^2 (1 − P)/P`, at most the `β^2/P` subtracted"
    yield from beside(
        inequality("exp(x) ≤ 1 + x + x^2", "x ≤ 1"),
        identity(words, second_moment, beta**2 * y**2 * (1 - p) / p),
    )


@Claim(
    "ls.ex-12.1f",
    "incomplete proof",
    "For some `C` and suitable parameters, `R̂_n ≤ C √(n K log(K/δ))` with probability `1 − δ`.",
    "The parts before it need their corrections. With `η = β` and `γ = K β < 1`, "
    "`R̂_n ≤ (log K + ℓ)/β + 3.75 n K β + 1.6 ℓ`, which is `√(15 n K (log K + ℓ)) + 1.6 ℓ` at the best "
    "`β`. So `C = 9` serves.",
    TELESCOPING + ", the union bound, and that `R̂_n ≤ n` covers `K β ≥ 1` and `L = log(K/δ) > n`",
    credit=EXP3_P,
)
def part_f() -> Iterator[Computation]:
    yield by(part_a, part_d, part_e_first, part_e_second)
    yield inequality("exp(−x) ≤ 1 − x + 0.6*x^2", "x ≥ −1/2")
    yield inequality("0.6*β^3 ≤ β^2", "0 ≤ β ≤ 1/2")
    yield inequality("1 + 1.6*(e − 1) < 3.75")
    tuned = REPAIRED.subs(beta, sqrt(4 * z / (15 * n * K)))
    yield identity("the best `β` gives the tuned bound", tuned, sqrt(15 * n * K * z) + Rational(8, 5) * ell)
    yield inequality("log(1 + 1/K) ≤ 0.6*log(K)", "K ≥ 2")
    yield inequality("sqrt(15*2.6) + 1.6*1.6/sqrt(2) < 9")


part_g = Claim(
    "ls.ex-12.1g",
    "not checkable",
    "Which step uses the biased estimates?",
    assumed="a question, whose answer is the second half of part (e)",
)


@Claim(
    "ls.ex-12.1h",
    "correct",
    "Parameters that depend only on `n` and `K` give a bound for every `δ`.",
    "With `c = log(K (K + 1))`, `β = √(c/(3.75 n K))` gives `√(15 n K c) + 1.6 Λ + (1/β + 1.6) log(1/δ)`.",
)
def part_h() -> Iterator[Computation]:
    yield by(part_f)
    # Here a = c, b = Λ and y = log(1/δ).
    bias = sqrt(4 * a / (15 * n * K))
    stated = sqrt(15 * n * K * a) + Rational(8, 5) * b + (1 / bias + Rational(8, 5)) * y
    yield identity("this `β` gives this bound", REPAIRED.subs({z: a + y, ell: b + y, beta: bias}), stated)


@Claim(
    "ls.ex-12.1i",
    "correct",
    "The part asks for a comparison with Theorem 12.1. Our answer is that the orders agree.",
    "The leading term of our bound for Exp3.P is `√15/2`, or about 1.94, times that of Exp3-IX.",
)
def part_i() -> Iterator[Computation]:
    yield by(part_f, bound_for_one_delta)
    leading = sqrt(15 * n * K * (log(K) + ell)) / (2 * sqrt(n * K * (log(K) + ell)))
    yield identity("the leading terms have the ratio `√15/2`", leading, sqrt(15) / 2)


@Claim(
    "ls.note-5",
    "correct",
    "Exp3.P has a bound like (12.6) when told `δ`, and one like (12.5) when not.",
    credit=f"{EXP3_P} For the second bound the note cites Beygelzimer et al. (2010).",
)
def note_5() -> Iterator[Computation]:
    yield by(part_f, part_h)
