"""Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12): Exercises 12.2 to 12.4."""

from collections.abc import Iterator

from flint import arb
from sympy import Rational, S, exp, sqrt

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
    tends,
    y,
    z,
)
from theory.claims.enumeration import ball
from theory.claims.findings import Claim, Computation
from theory.claims.ls_chapter import CHERNOFF, TELESCOPING, K, bias_identity, n, optimism, split
from theory.claims.two_arms import exponential_chance

SCALED = "with `z = η Ẑ` and `b = η β`"


@Claim(
    "ls.ex-12.2a",
    "correct",
    "The regret is the sum of (A), the regret in `Z̃`, and (B) and (C), the errors of `Z̃` for the learner "
    "and the best arm.",
    assumed="summing over the arms, whose probabilities add up to 1",
)
def part_a() -> Iterator[Computation]:
    yield identity("each term splits so", p * (y - z), p * (a - b) + p * (y - a) + p * (b - z))


@Claim(
    "ls.ex-12.2b",
    "faulty step",
    "Under the four assumptions, (A) is at most `log K/η + η Σ_(t,a) P_(ta) Ẑ_(ta)^2 + 3 Σ_(t,a) P_(ta) β_(ta)`.",
    "`η Z̃` can be as low as `−2`, where `exp(−x) ≤ 1 − x + x^2` fails. It holds with 3.39 for the 3, "
    "and part (e) stands.",
    f"for the correction, {SCALED}: convexity in `b` between the two ends proved, and {TELESCOPING}",
)
def part_b() -> Iterator[Computation]:
    drift, jump = (Rational(1, 1000), Rational(1, 10**6)), (S.NegativeOne, S.One)
    schedule = [(drift, 4600), *[(jump, 1), (drift, 2002)] * 10, (drift, 5000)]
    allowed = all(abs(value) <= 1 and value**2 <= bias <= 1 for (value, bias), _ in schedule)
    yield Computation(allowed, "exact", "the game below meets the four assumptions")
    chance = exponential_chance(arb(1))
    gap, left, right = arb(0), arb(0), arb(2).log()
    for (value, bias), rounds in schedule:
        biased, allowance = ball(value - bias), ball(value**2 + 3 * bias)
        for _ in range(rounds):
            weight = chance(gap)
            gap, left, right = gap + biased, left + weight * biased, right + weight * allowance
    words = (
        "at `η = 1`, with no randomness, let arm 1 have `(Ẑ, β) = (0, 0)` and arm 2 have "
        "`s = (10^(−3), 10^(−6))` for 4600 rounds, then ten times `(−1, 1)` once and `s` for 2002 rounds, "
        "then `s` for 5000: the sides are {} and {}"
    )
    yield counterexample(words, left, right)
    yield exceeds("arm 1 is the best: the totals are {} and {}", sum(value * k for (value, _), k in schedule), 0)
    yield from beside(inequality("exp(−z) ≤ 1 − z + z^2", "−1 ≤ z ≤ 1"), _remainder("1", "3.39"))


def _remainder(bias: str, slope: str) -> Computation:
    """What exp(b − z) has beyond its linear part and z², at one b, is at most slope·b."""
    return inequality(f"exp({bias} − z) ≤ 1 + {bias} − z + z^2 + {slope}*{bias}", "−1 ≤ z ≤ 1")


@Claim(
    "ls.ex-12.2c",
    "loose",
    "Under the four assumptions, with probability `1 − δ`, (B) is at most `2 Σ_(t,a) P_(ta) β_(ta) + log(1/δ)/η`.",
    "1.72 can replace the 2.",
    f"{SCALED}: Jensen's inequality over the arms, and {CHERNOFF}",
)
def part_c() -> Iterator[Computation]:
    yield inequality("exp(−z) ≤ 1 − z + 0.72*z^2", "−1 ≤ z ≤ 1")
    yield inequality("1 − m + 0.72*b ≤ exp(0.72*b − m)")


@Claim(
    "ls.ex-12.2d",
    "correct",
    "Under the four assumptions, with probability `1 − K δ`, (C) is at most `log(1/δ)/η`.",
    assumed=f"{SCALED}: {CHERNOFF}, and the union bound over the arms",
)
def part_d() -> Iterator[Computation]:
    yield inequality("exp(z) ≤ 1 + z + z^2", "−1 ≤ z ≤ 1")
    yield inequality("1 + m + b ≤ exp(m + b)")


@Claim(
    "ls.ex-12.2e",
    "incomplete proof",
    "Under the four assumptions, for `δ ≤ 1/(K + 1)`, with probability `1 − (K + 1) δ`, "
    "`R_n ≤ 3 log(1/δ)/η + η Σ_(t,a) P_(ta) Ẑ_(ta)^2 + 5 Σ_(t,a) P_(ta) β_(ta)`.",
    "Adding the corrected parts gives more than 5. The 5 holds when (A) and (B) are bounded together, by "
    "the sharper (c) where `η β ≤ 0.82` and by Hoeffding's lemma elsewhere.",
    f"{SCALED}: Hoeffding's lemma, convexity in `b`, Jensen's inequality over the arms, and {CHERNOFF}",
)
def part_e() -> Iterator[Computation]:
    yield by(part_a, part_b, part_c, part_d)
    # Here a is the mean of z.
    excess = a + exp(b - z) - 1 - z**2 - 5 * b
    remainder = exp(b - z) - (1 + b - z + z**2)
    words = "a round's excess in (A) and (B) is `E z − z − 4 b` plus the remainder of part (b)"
    yield identity(words, excess, a - z - 4 * b + remainder)
    yield _remainder("0.82", "2.87")
    yield inequality("0.72*b + 2.87*b ≤ 4*b", "0 ≤ b ≤ 0.82")
    yield inequality("1/2 + 3.39*b ≤ 4*b", "0.82 ≤ b ≤ 1")
    yield inequality("log(K) ≤ log(1/δ)", "K ≥ 1", "0 < δ ≤ 1/(K + 1)")


exploration = Claim(
    "ls.ex-12.3",
    "needs a simulation",
    "Exp3-IX explores more than Exp3, as five Bernoulli arms with `n = 10^4` are to show, and it is more robust in "
    "the experiment of Exercise 11.5.",
    assumed="it needs a simulation, which sims.audit runs; this copy lacks the figure and Exercise 11.5",
)


@Claim(
    "ls.ex-12.4b",
    "correct",
    "The part asks for a bound on the expected regret of Exp3-IX in `η`, `K` and `n`, and what happens as `η` grows.",
    "With `γ = η/2`, on fixed losses, `R_n ≤ log K/η + η n K/(1 + η K/2)`. As `η` grows this passes `n`, "
    "and the update `η Ŷ` tends to `2 y`, losing its importance weight.",
    "taking expectations in (12.3), and summing the tangent at `q = 1/K` over the arms",
)
def any_rate() -> Iterator[Computation]:
    yield by(split, bias_identity, optimism)
    tangent = a / (a + gamma) + gamma * (p - a) / (a + gamma) ** 2
    square = gamma * (p - a) ** 2 / ((a + gamma) ** 2 * (p + gamma))
    yield identity("`P/(P + γ)` is its tangent at `q` less a square", p / (p + gamma), tangent - square)
    yield from beside(tends("at `P = y = 1/2` the update tends to 1", eta / (1 + eta), eta, S.One))


@Claim(
    "ls.ex-12.4a",
    "correct",
    "For some `η` and `C`, Exp3-IX has `R_n ≤ C √(K n log K)`.",
    "On fixed losses, `η = 2 γ = √(log K/(n K))` gives `C = 2`.",
)
def tuned_rate() -> Iterator[Computation]:
    yield by(any_rate)
    relaxed = (y / eta + eta * n * K).subs(eta, sqrt(y / (n * K)))
    yield identity("without its divisor, that bound is `2 √(K n log K)` here", relaxed, 2 * sqrt(K * n * y))
