"""Exp3.P on losses: uniform exploration, and estimates biased downwards."""

from typing import Self

import sympy
from sympy import Expr, Rational, log

from theory.bounds.algorithms.base import Algorithm, rate
from theory.bounds.derivation import Derivation, NotApplicableError
from theory.bounds.references import (
    AUER,
    LS,
    credit,
)
from theory.exact.conditions import below
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, invalid, is_positive
from theory.exact.symbols import N, T, delta

beta = sympy.Dummy("beta", positive=True)
ell = log((N + 1) / delta)
V = letter("V")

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


def _tail(proof: Derivation) -> Expr:
    words = "On every path, with V the sum of the played losses over their probabilities and D arm i's overestimate"
    proof.conclude(words, N * T * beta + log(N) / beta + letter("D") + SECOND_ORDER * beta * V)
    proof.step("Except with probability delta/(N + 1) for each arm, D is at most", ell / beta)
    proof.step("Except with probability delta/(N + 1), beta times V is at most", (sympy.E - 1) * N * T * beta + ell)
    return proof.conclude("So", (log(N) + ell) / beta + PER_ROUND * N * T * beta + SECOND_ORDER * ell)


def _with_bias(algorithm: Exp3P, proof: Derivation, bias: Expr) -> Exp3P:
    proof.require(below(N * bias, 1), "gamma, the share of exploration, must be below 1")
    rule = {"eta": bias, "gamma": N * bias, "beta": bias}
    return Exp3P(**{name: proof.fix(name, algorithm.arguments[name], value) for name, value in rule.items()})


@Exp3P.theorem("ls.ex-12.1", "tail", credit("repaired", SOURCE, LS, AUER))
def any_bias(algorithm: Exp3P, proof: Derivation) -> tuple[Exp3P, Expr]:
    """(log N + ℓ)/β + 3.75·NTβ + 1.6ℓ."""
    proof.require_constant(**algorithm.arguments)
    if algorithm.beta == 0:
        raise NotApplicableError("it needs beta > 0")
    bias, bound = proof.tune(_tail(proof), beta, algorithm.with_defaults().beta)
    return _with_bias(algorithm, proof, bias), bound


def _for_every_delta(algorithm: Exp3P, proof: Derivation) -> tuple[Exp3P, Expr, Expr]:
    """The tuning without δ, with a and b such that the regret exceeds a + b·log(1/δ) with probability at most δ."""
    _tail(proof)
    c = log(N * (N + 1))
    bias, a = proof.tune(c / beta + PER_ROUND * N * T * beta + SECOND_ORDER * log(N + 1), beta, None)
    proof.steps.pop()
    b = 1 / bias + SECOND_ORDER
    proof.conclude("That is the best beta for the terms without delta, and there", a + b * log(1 / delta))
    return _with_bias(algorithm, proof, bias), a, b


@Exp3P.theorem("ls.ex-12.1h", "tail", credit("repaired", SOURCE, LS, AUER))
def free_of_delta(algorithm: Exp3P, proof: Derivation) -> tuple[Exp3P, Expr]:
    """√(15NTc) + 1.6·log(N + 1) + (√(3.75·NT/c) + 1.6)·log(1/δ) for every δ at once, with c = log(N(N + 1))."""
    filled, a, b = _for_every_delta(algorithm, proof)
    return filled, a + b * log(1 / delta)


@Exp3P.theorem("ls.ex-12.1h.mean", "expected", credit("re-derived", SOURCE, LS, AUER))
def integrated_tail(algorithm: Exp3P, proof: Derivation) -> tuple[Exp3P, Expr]:
    """`ls.ex-12.1h` with 1 for log(1/δ)."""
    filled, a, b = _for_every_delta(algorithm, proof)
    return filled, proof.conclude("Integrating the tail, in expectation", a + b)
