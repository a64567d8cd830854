"""Exp3 with implicit exploration."""

from typing import Self

import sympy
from sympy import Expr, Rational, log, sqrt

from theory.bounds.algorithms import exp3_ix_lemmas as lemmas
from theory.bounds.algorithms.base import Algorithm, rate
from theory.bounds.algorithms.estimators import Implicit
from theory.bounds.algorithms.exp3_ix_lemmas import kappa
from theory.bounds.algorithms.ftrl import FTRL
from theory.bounds.algorithms.gbpa import power_schedule
from theory.bounds.derivation import Derivation
from theory.bounds.lemmas import AT_MOST_T, INTEGRATED_TAIL, POWER_SUM, Lemma, gamma, last_rate
from theory.bounds.references import KOCAK, LS, NEU, Credit, Status, credit
from theory.exact.conditions import at_most
from theory.exact.parameters import Parameter
from theory.exact.symbols import N, T, delta, eta, t
from theory.smoothing.regularizers.separable import Shannon
from theory.smoothing.tuning import balance

Lambda = log(N + 1)
ell = log((N + 1) / delta)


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


def _tail(proof: Derivation) -> None:
    proof.cite(lemmas.PATHWISE)
    proof.cite(lemmas.EVERY_ARM, N * delta / (N + 1))
    proof.cite(lemmas.ALL_ARMS, delta / (N + 1))
    bound = log(N) / eta + kappa * N * T + (1 + kappa) * ell / (2 * gamma)
    proof.inequality("So, with probability `1 - delta`", bound)


def _prescribed(algorithm: Exp3IX, proof: Derivation, rate: Expr) -> Exp3IX:
    return Exp3IX(proof.fix("eta", algorithm.eta, rate), proof.fix("gamma", algorithm.gamma, rate / 2))


def _at_any_rate(algorithm: Exp3IX, proof: Derivation, relaxed: Expr | None = None) -> Exp3IX:
    """The bound at the given parameters. An eta left out minimises `relaxed`, a simpler bound above it, if given."""
    proof.require_constant(eta=algorithm.eta, gamma=algorithm.gamma)
    proof.choose("The implicit exploration", gamma, eta / 2 if algorithm.gamma is None else algorithm.gamma)
    if relaxed is None or algorithm.eta is not None:
        proof.identity("By powers of `eta`", _by_powers_of_eta(proof.known(proof.bound)))
        proof.tune(eta, algorithm.eta)
    else:
        simpler = _by_powers_of_eta(proof.known(relaxed))
        proof.choose("Without the divisor `1 + N*gamma` it is least at", eta, balance(simpler, eta)[0], simpler)
        proof.identity("There", proof.bound)
    return algorithm.replace(eta=proof.known(eta)).with_defaults()


def _by_powers_of_eta(bound: Expr) -> Expr:
    return sympy.collect(sympy.Add(*(sympy.expand_mul(term, deep=False) for term in bound.args)), eta)


@Exp3IX.theorem("ls.eq-12.6", "tail", _from_chapter("printed", "Theorem 12.1, (12.6)"))
def tuned_to_delta(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """2√((2Λ + log(1/δ))·NT) + ℓ at η = 2γ = √((log N + ℓ)/(NT))."""
    _tail(proof)
    _at_any_rate(Exp3IX(), proof)
    proof.inequality("Since `log N < log(N + 1)`", 2 * sqrt((2 * Lambda + log(1 / delta)) * N * T) + ell)
    return _prescribed(algorithm, proof, eta)


@Exp3IX.theorem("ls.thm-12.1", "tail", _from_chapter("repaired", "the last display of the proof of Theorem 12.1"))
def any_rate_tail(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """log N/η + κNT + (1 + κ)·ℓ/(2γ), with κ = γ + η/2. The draft's last display lacks the 2γ."""
    _tail(proof)
    return _at_any_rate(algorithm, proof)


# At this rate the regret exceeds A + B·log(1/δ) with probability at most δ.
_RATE = sqrt(2 * Lambda / (N * T))
_A, _B = sqrt(Rational(17, 2) * N * T * Lambda), 1 / _RATE + 1


@Exp3IX.theorem("ls.eq-12.5", "tail", _from_chapter("printed", "Theorem 12.1, (12.5)"))
def free_of_delta(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """√(8.5·NTΛ) + (√(NT/(2Λ)) + 1)·log(1/δ) for every δ at once, at η = 2γ = √(2Λ/(NT))."""
    _tail(proof)
    filled = _prescribed(algorithm, proof, _RATE)
    proof.identity("At this rate", proof.bound)
    proof.cite(AT_MOST_T, proof.bound)
    words = "The next bound exceeds `T` in a short game, and the other term in a long one"
    proof.inequality(words, _A + _B * log(1 / delta), case=at_most(Rational(17, 2) * N * Lambda, T))
    return filled


def _in_expectation(algorithm: Exp3IX, proof: Derivation, overestimate: Lemma) -> Exp3IX:
    for lemma in (lemmas.PATHWISE, overestimate, lemmas.MEAN_OF_ALL_ARMS):
        proof.cite(lemma)
    deviation = overestimate.statement.rhs
    proof.inequality("So", log(N) / eta + kappa * N * T / (1 + N * gamma) + deviation)
    return _at_any_rate(algorithm, proof, relaxed=log(N) / eta + kappa * N * T + deviation)


@Exp3IX.theorem("ls.ex-12.4", "pseudo", _from_chapter("re-derived", "Exercise 12.4"))
def pseudo_regret(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """log N/η + κNT/(1 + Nγ), which is at most 2√(NT log N) when tuned."""
    return _in_expectation(algorithm, proof, lemmas.MEAN_OF_FIXED_ARM)


@Exp3IX.theorem("ls.ex-12.4", "expected", _from_chapter("re-derived", "Exercise 12.4"))
def expected_regret(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """The same and log N/(2γ), which is at most √(8NT log N) when tuned."""
    return _in_expectation(algorithm, proof, lemmas.MEAN_OF_BEST_ARM)


@Exp3IX.theorem("ls.note-1", "expected", _from_chapter("re-derived", "Note 1"))
def integrated_tail(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """√(8.5·NTΛ) + √(NT/(2Λ)) + 1, by integrating (12.5)."""
    filled = free_of_delta(algorithm, proof)
    proof.cite(INTEGRATED_TAIL, _A, _B)
    return filled


def _anytime_tail(proof: Derivation, rate: Expr) -> None:
    proof.choose("The rate", eta, rate)
    power_schedule(proof, "eta")
    proof.cite(lemmas.ANYTIME_PATHWISE)
    proof.cite(lemmas.ANYTIME_EVERY_ARM, delta / 2)
    proof.cite(lemmas.ANYTIME_ALL_ARMS, delta / 2)
    bound = log(2 * N**2 / delta) / last_rate + N * POWER_SUM.statement.rhs + log(2 / delta)
    proof.inequality("So, with probability `1 - delta`", bound)


ANYTIME_RATE = sqrt(log(N) / (N * t))


@Exp3IX.theorem("ls.note-2", "tail", credit("re-derived", "{}; see also {}, Note 2", NEU, LS))
def anytime(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """4√(NT log N) + (2√(NT/log N) + 1)·log(2/δ) at η_t = 2γ_t = √(log N/(Nt))."""
    filled = _prescribed(algorithm, proof, ANYTIME_RATE)
    _anytime_tail(proof, ANYTIME_RATE)
    proof.inequality("That is below", 4 * sqrt(N * T * log(N)) + (2 * sqrt(N * T / log(N)) + 1) * log(2 / delta))
    return filled


@Exp3IX.theorem(
    "ls.thm-12.1.sharp", "tail", credit("own", "A small sharpening of the bound of {}, as proved in {}", NEU, LS)
)
def sharper_tail(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """`ls.thm-12.1` with log(N/δ) for ℓ: one event for each arm covers both deviations."""
    proof.cite(lemmas.PATHWISE)
    proof.cite(lemmas.BOTH_DEVIATIONS, delta)
    proof.inequality("So", log(N) / eta + kappa * N * T + (1 + kappa) * log(N / delta) / (2 * gamma))
    return _at_any_rate(algorithm, proof)


@Exp3IX.theorem(
    "ls.note-2.sharp", "tail", credit("re-derived", "The anytime bound of {}, at any rate that falls as a power", NEU)
)
def any_schedule(algorithm: Exp3IX, proof: Derivation) -> Exp3IX:
    """log(2N²/δ)/η_T + N·Σ η_t + log(2/δ) for η_t = 2γ_t = c·t^(−k)."""
    rate = ANYTIME_RATE if algorithm.eta is None else algorithm.eta
    _anytime_tail(proof, rate)
    return _prescribed(algorithm, proof, rate)
