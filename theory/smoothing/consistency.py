"""Differential consistency, for perturbation and regularisation alike."""

from typing import NamedTuple

from sympy import Expr, S

from theory.exact.deadline import timed
from theory.exact.parameters import Parameter, count, digit_count, invalid, is_positive, positive
from theory.exact.symbols import N as ARMS
from theory.exact.value import Value
from theory.smoothing.laws.constants import generalized_hazard_sup
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.regularizers.constants import best_gamma, consistency_constant
from theory.smoothing.regularizers.separable import Regularizer


class Consistency(NamedTuple):
    """At scale 1 the potential's Hessian has ∇²_ii ≤ C·p_i^gamma. At scale s, C is divided by s."""

    gamma: Expr
    C: Value


def as_smoothing(smoothing: object) -> Distribution | Regularizer:
    """The argument, if it is a law or a regulariser with all of its parameters."""
    if not isinstance(smoothing, Distribution | Regularizer):
        raise invalid("law_or_regularizer", smoothing, "a law or a regulariser")
    smoothing.require_complete()
    return smoothing


@timed()
def consistency(
    law_or_regularizer: Distribution | Regularizer,
    gamma: Parameter | None = None,
    N: Parameter | None = None,
    digits: int = 12,
) -> Consistency:
    """An exponent γ and a sufficient constant C for differential consistency, at scale 1.

    For a law, γ ≤ 1 (1 by default) and C = sup f/S^γ, the hazard's supremum at γ = 1. For a regulariser,
    C = sup 1/(p^γ·ψ″(p)); a γ left out is the best one in [1, 2] for N arms, or without N the largest.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Definition 2.2.
    """
    arms, digits = None if N is None else count(N, "N", 2), digit_count(digits)
    smoothing = as_smoothing(law_or_regularizer).subs({} if arms is None else {ARMS: arms})
    exponent = None if gamma is None else positive(gamma, "gamma")
    if isinstance(smoothing, Regularizer):
        exponent = best_gamma(smoothing, arms, digits) if exponent is None else exponent
        return Consistency(exponent, consistency_constant(smoothing, exponent, digits))
    exponent = S.One if exponent is None else exponent
    if not is_positive(1 - exponent, or_zero=True):
        raise invalid("gamma", gamma, "at most 1 for a law")
    return Consistency(exponent, generalized_hazard_sup(smoothing, 1 - exponent, digits))
