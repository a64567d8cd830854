"""What the theorems about FTPL cite. docs/derivations.md has the arguments."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import E, S, oo

from theory.bounds.algorithms.gbpa import DIVERGENCE, OVER, THEOREM_2_3, UNDER, penalties
from theory.bounds.derivation import CONSTANT_DIGITS, Derivation
from theory.bounds.lemmas import OURS, Constant, Lemma, M, is_steady, s
from theory.bounds.references import ALT
from theory.bounds.steps import Line
from theory.exact.conditions import at_most, equal
from theory.exact.held_functions import harmonic
from theory.exact.symbols import N, T, x
from theory.exact.value import Value
from theory.smoothing.laws.constants import expected_gain, generalized_hazard_sup, hazard, hazard_sup
from theory.smoothing.laws.distribution import Distribution

W, h, C_a, b, c = (sympy.Dummy(name, positive=True) for name in ("W", "h^*", "C_a", "b", "c"))
a = sympy.Dummy("a", nonnegative=True)


def _in_setting(law: Distribution, proof: Derivation) -> Distribution:
    """A constant with no closed form needs the law at the setting's numbers, and then holds only there."""
    proof.only_for |= {symbol: value for symbol, value in proof.setting.values.items() if symbol in law.free_symbols}
    return law.subs(proof.setting.values)


def _gain(law: Distribution, proof: Derivation) -> Value:
    for assumption in law.mean_conditions():
        proof.require(assumption, "for a finite mean")
    gain = expected_gain(law, N, CONSTANT_DIGITS)
    if gain.expr is None and proof.setting.N.is_number:
        gain = expected_gain(_in_setting(law, proof), proof.setting.N, CONSTANT_DIGITS)
        proof.only_for[N] = proof.setting.N
    return gain


def _top(law: Distribution, proof: Derivation) -> Value:
    for assumption in law.hazard_conditions():
        proof.require(assumption, "for a bounded hazard rate")
    top = hazard_sup(law, CONSTANT_DIGITS)
    return hazard_sup(_in_setting(law, proof), CONSTANT_DIGITS) if top.expr is None else top


def generalized_top(law: Distribution, proof: Derivation, power: sympy.Expr) -> Value:
    """sup f/S^(1 − power)."""
    if power.free_symbols:
        return Value(None, None, None, "undecided", law.generalized_hazard_at_most(power))
    return generalized_hazard_sup(_in_setting(law, proof), power, CONSTANT_DIGITS)


GAIN = Constant(W, "the expected maximum less the mean", _gain)
HAZARD = Constant(
    h,
    "the hazard rate's supremum",
    _top,
    lambda law: [Line("The hazard rate, from the survival function", equal(sympy.Function("h")(x), hazard(law)))],
)
GENERALIZED_HAZARD = Constant(
    C_a,
    "the supremum of the density over the survival function to the power `1 - a`",
    lambda law, proof: generalized_top(law, proof, proof.values[a]),
)


def _with(*estimators: str) -> Callable[[Any], bool]:
    """FTPL at a fixed scale, with one of these estimators."""
    return lambda algorithm: hasattr(algorithm, "law") and algorithm.estimator in estimators and is_steady(algorithm)


_ANY = _with("exact", "resampling", "conditional")
_CAP = ", and the cost of the cap, which biases the estimates downwards"
BIAS = {"resampling": N * T / (E * M), "conditional": harmonic(N) * T / (E * M)}

UNCAPPED = penalties("no cap", "", S.Zero, lambda algorithm: _ANY(algorithm) and algorithm.cap in (None, oo))
CAPPED = penalties("capped resampling", _CAP, BIAS["resampling"], _with("resampling"))
CAPPED_CONDITIONAL = penalties("capped conditional resampling", _CAP, BIAS["conditional"], _with("conditional"))
FIXED_SCALE = Lemma(
    "expected maximum",
    f"{ALT.authors}, section 4, with the mean subtracted",
    "Overestimation and underestimation grow with the scale `s`",
    at_most(OVER + UNDER, s * W),
    _ANY,
)
EXACT = Lemma(
    "hazard rate",
    THEOREM_2_3,
    "The divergence penalty, since the hazard rate makes the potential differentially consistent",
    at_most(DIVERGENCE, T * N * h / (2 * s)),
    _with("exact"),
)
RESAMPLED = Lemma(
    "hazard rate with resampling",
    f"{THEOREM_2_3}, with a {OURS} factor",
    "The divergence penalty, where resampling multiplies an estimate's second moment by at most `2 - p`",
    at_most(DIVERGENCE, T * (2 * N - 1) * h / (2 * s)),
    _ANY,
)


def _generalized(name: str, moment: int, covers: Callable[[Any], bool]) -> Lemma:
    words = "Jensen's inequality bounds the Hessian, and no divergence exceeds 1 on average"
    needs = (at_most(a, 1), equal(b, 1 / (1 + a)), equal(c, moment * C_a / 2))
    return Lemma(name, OURS, words, at_most(DIVERGENCE, T * N * c**b * s**-b), covers, needs)


GENERALIZED_EXACT = _generalized("generalised hazard rate", 1, _with("exact"))
GENERALIZED = _generalized("generalised hazard rate with resampling", 2, _ANY)
