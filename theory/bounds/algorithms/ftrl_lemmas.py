"""What the theorems about FTRL cite. docs/derivations.md has the arguments."""

from typing import Any

import sympy
from sympy import Dummy

from theory.bounds.algorithms.estimators import Baseline, Importance
from theory.bounds.algorithms.gbpa import (
    CONSISTENT_DIVERGENCE,
    DIVERGENCE,
    LEMMA_2_1,
    OVER,
    THEOREM_2_3,
    UNDER,
    C,
    D,
    exponent,
    penalties,
)
from theory.bounds.derivation import CONSTANT_DIGITS, Derivation, NotApplicableError
from theory.bounds.lemmas import FALLING, OURS, RATES, REGRET, Constant, L, Lemma, is_steady, last_rate, s
from theory.bounds.steps import Line
from theory.exact.conditions import at_most, below, equal
from theory.exact.letters import letter
from theory.exact.symbols import N, T, eta, p
from theory.exact.value import Value
from theory.smoothing.regularizers.constants import consistency_constant, hessian_bound, span
from theory.smoothing.regularizers.separable import Regularizer

epsilon = Dummy("epsilon", nonnegative=True)
"""How far the comparator is moved from a vertex towards uniform."""


def _hessian(regularizer: Regularizer) -> list[Line]:
    words = "The potential's Hessian is `diag(w)` less a positive matrix, with `w` 1 over the regulariser's curvature"
    return [
        Line("The regulariser is the sum over the arms of", equal(sympy.Function("psi")(p), regularizer.formula)),
        Line(words, at_most(letter("H_ii"), hessian_bound(regularizer) / s)),
    ]


def _range(regularizer: Regularizer, proof: Derivation) -> Value:
    found = span(regularizer, proof.values[epsilon])
    if found is None:
        raise NotApplicableError("it needs a regulariser that is finite at `p = 0` and `p = 1`")
    return Value.exact(found)


CONSISTENCY = Constant(
    C,
    "the consistency constant",
    lambda regularizer, proof: consistency_constant(regularizer, proof.values[exponent], CONSTANT_DIGITS),
    _hessian,
)
RANGE = Constant(D, "the regulariser's range, from uniform to the comparator", _range)


def _is_unbiased(algorithm: Any) -> bool:
    return isinstance(getattr(algorithm.composition, "estimator", None), Importance | Baseline)


def _is_weighted(algorithm: Any) -> bool:
    return isinstance(getattr(algorithm.composition, "estimator", None), Importance)


_IN_RANGE = (at_most(1, exponent), at_most(exponent, 2))
_GROWING = (equal(s, 1 / eta), *FALLING)

PENALTIES = penalties("three penalties", "", epsilon * T, _is_unbiased, below(epsilon, 1))
FIXED_SCALE = Lemma(
    "fixed scale",
    LEMMA_2_1,
    "Overestimation and underestimation grow with the scale `s`",
    at_most(OVER + UNDER, s * D),
    lambda algorithm: _is_unbiased(algorithm) and is_steady(algorithm),
)
GROWING_SCALE = Lemma(
    "growing scale",
    OURS,
    "A growing scale only lowers the potential, so the last scale pays",
    at_most(OVER + UNDER, D / last_rate),
    _is_unbiased,
    _GROWING,
)
CONSISTENT = Lemma(
    "consistency",
    THEOREM_2_3,
    "The divergence penalty, by differential consistency and Hölder's inequality",
    at_most(DIVERGENCE, CONSISTENT_DIVERGENCE),
    lambda algorithm: _is_weighted(algorithm) and is_steady(algorithm),
    _IN_RANGE,
)
CONSISTENT_EACH_ROUND = Lemma(
    "consistency in each round",
    THEOREM_2_3,
    CONSISTENT.words,
    at_most(DIVERGENCE, C * N ** (2 - exponent) / 2 * RATES),
    _is_weighted,
    (*_IN_RANGE, *_GROWING),
)
SMALL_LOSSES = Lemma(
    "small losses",
    f"the proof of {THEOREM_2_3}",
    "With exponent 2, the divergence penalty is a share of the learner's expected loss",
    at_most(DIVERGENCE, C * (REGRET + L) / (2 * s)),
    CONSISTENT.covers,
    (equal(exponent, 2),),
)
