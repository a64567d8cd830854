"""Exp3 with implicit exploration."""

from typing import Self

import sympy
from sympy import Expr, Rational, log, sqrt

from theory.bounds.algorithms.base import Algorithm, rate
from theory.bounds.algorithms.estimators import Implicit
from theory.bounds.algorithms.ftrl import FTRL
from theory.bounds.algorithms.gbpa import power_schedule
from theory.bounds.derivation import Derivation
from theory.bounds.references import (
    KOCAK,
    LS,
    NEU,
    Credit,
    Status,
    credit,
)
from theory.exact.conditions import equal
from theory.exact.held_functions import substitute
from theory.exact.letters import letter
from theory.exact.parameters import Parameter
from theory.exact.symbols import N, T, delta, eta, t
from theory.smoothing.regularizers.separable import Shannon

gamma = sympy.Dummy("gamma", positive=True)
kappa = gamma + eta / 2
Lambda = log(N + 1)
ell = log((N + 1) / delta)

# Estimated and true total losses: of the comparator, and summed over the arms.
L_hat_i, L_i, L_hat_sum = map(letter, ("Lhat_i", "L_i", "Lhat_Sigma"))


def _from_chapter(status: Status, place: str) -> Credit:
    return credit(
        status, f"{{}}, {place}; implicit exploration is due to {{}}, and its tail bounds to {{}}", LS, KOCAK, NEU
    )


class Exp3IX(Algorithm):
    """Exponential weights at rate `eta` on the estimates loss/(p + gamma). A gamma left out is eta/2.

    Source: Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12), Algorithm 9.
    """

    tuning_without_delta = "ls.note-1"
    eta: Expr | None
    gamma: Expr | None

    def __init__(self, eta: Parameter | None = None, gamma: Parameter | None = None) -> None:
        self._freeze(eta=rate(eta, "eta"), gamma=rate(gamma, "gamma"))

    @property
    def composition(self) -> FTRL:
        self.require_complete()
        return FTRL(Shannon(), 1 / self.arguments["eta"], Implicit(self.arguments["gamma"]))

    def with_defaults(self) -> Self:
        return self.replace(gamma=self.eta / 2) if self.gamma is None and self.eta is not None else self


def _pathwise(proof: Derivation) -> None:
    words = f"On every path, by (12.3) and Lemma 12.3 of {LS.authors}, the regret to arm i is"
    proof.conclude(words, log(N) / eta + (L_hat_i - L_i) + kappa * L_hat_sum)


def _tail(proof: Derivation) -> Expr:
    _pathwise(proof)
    proof.step("By Lemma 12.2, no arm's estimate, nor their sum, exceeds the truth by more than", ell / (2 * gamma))
    return proof.conclude(
        "So, with probability 1 - delta", log(N) / eta + kappa * N * T + (1 + kappa) * ell / (2 * gamma)
    )


def _prescribed(algorithm: Exp3IX, proof: Derivation, rate: Expr) -> Exp3IX:
    return Exp3IX(proof.fix("eta", algorithm.eta, rate), proof.fix("gamma", algorithm.gamma, rate / 2))


def _at_any_rate(algorithm: Exp3IX, proof: Derivation, bound: Expr, relaxed: Expr | None = None) -> tuple[Exp3IX, Expr]:
    """The bound at the given parameters. An eta left out minimises `relaxed`, a simpler bound above it, if given."""
    proof.require_constant(eta=algorithm.eta, gamma=algorithm.gamma)
    tied = {gamma: eta / 2 if algorithm.gamma is None else algorithm.gamma}
    proof.step("The implicit exploration", equal(gamma, tied[gamma]))
    target = bound if relaxed is None or algorithm.eta is not None else relaxed
    best, tuned = proof.tune(_by_powers_of_eta(substitute(target, tied)), eta, algorithm.eta)
    if target is not bound:
        tuned = proof.conclude("More exactly", substitute(substitute(bound, tied), {eta: best}))
    return algorithm.replace(eta=best).with_defaults(), tuned


def _by_powers_of_eta(bound: Expr) -> Expr:
    return sympy.collect(sympy.Add(*(sympy.expand_mul(term, deep=False) for term in bound.args)), eta)


@Exp3IX.theorem("ls.eq-12.6", "tail", _from_chapter("printed", "Theorem 12.1, (12.6)"))
def tuned_to_delta(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """2√((2Λ + log(1/δ))·NT) + ℓ at η = 2γ = √((log N + ℓ)/(NT))."""
    best, _ = _at_any_rate(Exp3IX(), proof, _tail(proof))
    filled = _prescribed(algorithm, proof, best.arguments["eta"])
    return filled, proof.conclude("Since log N < log(N + 1)", 2 * sqrt((2 * Lambda + log(1 / delta)) * N * T) + ell)


@Exp3IX.theorem("ls.thm-12.1", "tail", _from_chapter("repaired", "the last display of the proof of Theorem 12.1"))
def any_rate_tail(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """log N/η + κNT + (1 + κ)·ℓ/(2γ), with κ = γ + η/2. The draft's last display lacks the 2γ."""
    return _at_any_rate(algorithm, proof, _tail(proof))


def _for_every_delta(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr, Expr]:
    """The algorithm of (12.5), with a and b such that the regret exceeds a + b·log(1/δ) with probability at most δ."""
    rate = sqrt(2 * Lambda / (N * T))
    filled = _prescribed(algorithm, proof, rate)
    proof.conclude("At this rate", substitute(_tail(proof), {eta: rate, gamma: rate / 2}))
    a, b = sqrt(Rational(17, 2) * N * T * Lambda), 1 / rate + 1
    proof.conclude("The next bound exceeds this one whenever it is below T, and R is at most T", a + b * log(1 / delta))
    return filled, a, b


@Exp3IX.theorem("ls.eq-12.5", "tail", _from_chapter("printed", "Theorem 12.1, (12.5)"))
def free_of_delta(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """√(8.5·NTΛ) + (√(NT/(2Λ)) + 1)·log(1/δ) for every δ at once, at η = 2γ = √(2Λ/(NT))."""
    filled, a, b = _for_every_delta(algorithm, proof)
    return filled, a + b * log(1 / delta)


def _in_expectation(algorithm: Exp3IX, proof: Derivation, deviation: Expr) -> tuple[Exp3IX, Expr]:
    proof.step("The estimates' sum has a mean, each round, of at most", N / (1 + N * gamma))
    bound = proof.conclude("So", log(N) / eta + kappa * N * T / (1 + N * gamma) + deviation)
    return _at_any_rate(algorithm, proof, bound, relaxed=log(N) / eta + kappa * N * T + deviation)


@Exp3IX.theorem("ls.ex-12.4", "pseudo", _from_chapter("re-derived", "Exercise 12.4"))
def pseudo_regret(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """log N/η + κNT/(1 + Nγ), which is at most 2√(NT log N) when tuned."""
    _pathwise(proof)
    proof.step("A fixed arm's estimate is biased downwards, by (12.4)")
    return _in_expectation(algorithm, proof, sympy.S.Zero)


@Exp3IX.theorem("ls.ex-12.4", "expected", _from_chapter("re-derived", "Exercise 12.4"))
def expected_regret(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """The same and log N/(2γ), which is at most √(8NT log N) when tuned."""
    _pathwise(proof)
    proof.step("By Lemma 12.1 the largest overestimate of an arm has mean at most", log(N) / (2 * gamma))
    return _in_expectation(algorithm, proof, log(N) / (2 * gamma))


@Exp3IX.theorem("ls.note-1", "expected", _from_chapter("re-derived", "Note 1"))
def integrated_tail(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """√(8.5·NTΛ) + √(NT/(2Λ)) + 1, by integrating (12.5)."""
    filled, a, b = _for_every_delta(algorithm, proof)
    return filled, proof.conclude("Integrating the tail, in expectation", a + b)


def _anytime_tail(proof: Derivation, rate: Expr) -> Expr:
    last, total = power_schedule(proof, "eta", rate)
    words = f"By Lemma 12.1 of {LS.authors} at level delta/(2N), no arm is overestimated by more than"
    proof.step(words, log(2 * N / delta) / last)
    proof.step("At level delta/2, the estimates weighted by the rates sum to at most", N * total + log(2 / delta))
    return proof.conclude("With the last rate's penalty", log(2 * N**2 / delta) / last + N * total + log(2 / delta))


ANYTIME_RATE = sqrt(log(N) / (N * t))


@Exp3IX.theorem("ls.note-2", "tail", credit("re-derived", "{}; see also {}, Note 2", NEU, LS))
def anytime(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """4√(NT log N) + (2√(NT/log N) + 1)·log(2/δ) at η_t = 2γ_t = √(log N/(Nt))."""
    filled = _prescribed(algorithm, proof, ANYTIME_RATE)
    _anytime_tail(proof, ANYTIME_RATE)
    bound = 4 * sqrt(N * T * log(N)) + (2 * sqrt(N * T / log(N)) + 1) * log(2 / delta)
    return filled, proof.conclude("That is below", bound)


@Exp3IX.theorem(
    "ls.thm-12.1.sharp", "tail", credit("own", "A small sharpening of the bound of {}, as proved in {}", NEU, LS)
)
def sharper_tail(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """`ls.thm-12.1` with log(N/δ) for ℓ: one event for each arm covers both deviations."""
    _pathwise(proof)
    deviation = (1 + kappa) * log(N / delta) / (2 * gamma)
    proof.step("By Lemma 12.1, once for each arm, both deviations together are at most", deviation)
    return _at_any_rate(algorithm, proof, proof.conclude("So", log(N) / eta + kappa * N * T + deviation))


@Exp3IX.theorem(
    "ls.note-2.sharp", "tail", credit("re-derived", "The anytime bound of {}, at any rate that falls as a power", NEU)
)
def any_schedule(algorithm: Exp3IX, proof: Derivation) -> tuple[Exp3IX, Expr]:
    """log(2N²/δ)/η_T + N·Σ η_t + log(2/δ) for η_t = 2γ_t = c·t^(−k)."""
    rate = ANYTIME_RATE if algorithm.eta is None else algorithm.eta
    bound = _anytime_tail(proof, rate)
    return _prescribed(algorithm, proof, rate), bound
