"""Exp3.P on losses: uniform exploration, and estimates biased downwards."""

from typing import Self

from sympy import E, Expr, Rational, log, sqrt

from theory.bounds.algorithms.base import Algorithm, rate
from theory.bounds.derivation import Derivation, NotApplicableError
from theory.bounds.lemmas import INTEGRATED_TAIL, OURS, REGRET, Lemma, beta, gamma, is_steady, level, likely
from theory.bounds.references import AUER, LS, credit
from theory.exact.conditions import at_most, below, equal
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, invalid, is_positive
from theory.exact.symbols import N, T, delta, eta

ell = log((N + 1) / delta)
D, V = letter("D"), letter("V")

SECOND_ORDER = Rational(8, 5)
PER_ROUND = Rational(15, 4)  # above 1 + 1.6·(e − 1)
SOURCE = "{}, Exercise 12.1; Exp3.P and its tail bound are due to {}"


class Exp3P(Algorithm):
    """Exponential weights at rate `eta`, mixed with the share `gamma` of the uniform distribution.

    Every arm's estimate is (1{played}·loss − beta)/p. The guarantees need eta = beta and gamma = N·beta < 1, and
    parameters left out follow that rule.
    Source: Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12), Exercise 12.1.
    """

    tuning_without_delta = "ls.ex-12.1h.mean"
    eta: Expr | None
    gamma: Expr | None
    beta: Expr | None

    def __init__(
        self, eta: Parameter | None = None, gamma: Parameter | None = None, beta: Parameter | None = None
    ) -> None:
        self._freeze(eta=rate(eta, "eta"), gamma=rate(gamma, "gamma"), beta=rate(beta, "beta", or_zero=True))
        if self.gamma is not None and is_positive(self.gamma - 1):
            raise invalid("gamma", self.gamma, "at most 1, as the share of uniform exploration")

    def with_defaults(self) -> Self:
        implied = (self.beta, self.eta, None if self.gamma is None else self.gamma / N)
        bias = next((value for value in implied if value not in (None, 0)), None)
        if bias is None:
            return self
        rule = {"eta": bias, "gamma": N * bias, "beta": bias}
        return self.replace(**{name: rule[name] for name in self.left_out})


def _covered(algorithm: Algorithm) -> bool:
    return isinstance(algorithm, Exp3P) and is_steady(algorithm)


_RULE = (equal(eta, beta), equal(gamma, N * beta), below(N * beta, 1))

PATHWISE = Lemma(
    "biased estimates",
    OURS,
    "On every path, with `V` the sum of the played losses over their probabilities and `D` any overestimate of arm `i`",
    at_most(REGRET, N * T * beta + log(N) / beta + D + SECOND_ORDER * beta * V),
    _covered,
    _RULE,
    senses=("tail",),
)
EVERY_ARM = likely(
    "every arm's biased estimate",
    OURS,
    "No arm's estimate exceeds the truth by much",
    at_most(D, log(N / level) / beta),
    _covered,
    _RULE,
)
PLAYED_LOSSES = likely(
    "weighted played losses",
    OURS,
    "The terms of `beta*V` lie in `[0, 1]`, so their sum is not far above its mean",
    at_most(V, (E - 1) * N * T + log(1 / level) / beta),
    _covered,
    _RULE,
)


def _tail(proof: Derivation) -> None:
    proof.cite(PATHWISE)
    proof.cite(EVERY_ARM, N * delta / (N + 1))
    proof.cite(PLAYED_LOSSES, delta / (N + 1))
    proof.inequality("So", (log(N) + ell) / beta + PER_ROUND * N * T * beta + SECOND_ORDER * ell)


def _by_the_rule(algorithm: Exp3P, proof: Derivation) -> Exp3P:
    proof.require(below(N * beta, 1), "`gamma`, the share of exploration, must be below 1")
    rule = {"eta": beta, "gamma": N * beta, "beta": beta}
    return Exp3P(**{name: proof.fix(name, algorithm.arguments[name], value) for name, value in rule.items()})


@Exp3P.theorem("ls.ex-12.1", "tail", credit("repaired", SOURCE, LS, AUER))
def any_bias(algorithm: Exp3P, proof: Derivation) -> Exp3P:
    """(log N + ℓ)/β + 3.75·NTβ + 1.6ℓ."""
    proof.require_constant(**algorithm.arguments)
    if algorithm.beta == 0:
        raise NotApplicableError("it needs `beta > 0`")
    _tail(proof)
    proof.tune(beta, algorithm.with_defaults().beta)
    return _by_the_rule(algorithm, proof)


# At this bias the regret exceeds A + B·log(1/δ) with probability at most δ.
_C = log(N * (N + 1))
_BIAS, _A = sqrt(_C) / sqrt(PER_ROUND * N * T), 2 * sqrt(PER_ROUND * N * T) * sqrt(_C) + SECOND_ORDER * log(N + 1)
_B = 1 / _BIAS + SECOND_ORDER


@Exp3P.theorem("ls.ex-12.1h", "tail", credit("repaired", SOURCE, LS, AUER))
def free_of_delta(algorithm: Exp3P, proof: Derivation) -> Exp3P:
    """√(15NTc) + 1.6·log(N + 1) + (√(3.75·NT/c) + 1.6)·log(1/δ) for every δ at once, with c = log(N(N + 1))."""
    _tail(proof)
    proof.choose("The terms without `delta` are least at", beta, _BIAS, minimises=_C / beta + PER_ROUND * N * T * beta)
    proof.identity("There", _A + _B * log(1 / delta))
    return _by_the_rule(algorithm, proof)


@Exp3P.theorem("ls.ex-12.1h.mean", "expected", credit("re-derived", SOURCE, LS, AUER))
def integrated_tail(algorithm: Exp3P, proof: Derivation) -> Exp3P:
    """`ls.ex-12.1h` with 1 for log(1/δ)."""
    filled = free_of_delta(algorithm, proof)
    proof.cite(INTEGRATED_TAIL, _A, _B)
    return filled
