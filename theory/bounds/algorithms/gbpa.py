"""The argument that all gradient-based algorithms share: Lemma 2.1 and Theorem 2.3 of Abernethy, Lee and Tewari."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import sympy
from sympy import Dummy, Expr

from theory.bounds.derivation import Derivation, NotApplicableError
from theory.bounds.lemmas import POWER_SUM, REGRET, Constant, Lemma, fall, first_rate, last_rate, s
from theory.bounds.references import ALT
from theory.bounds.setting import Setting
from theory.exact.conditions import at_most, below, is_evident, worth_stating
from theory.exact.deadline import timed
from theory.exact.held_functions import substitute
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, exact, invalid, is_positive, positive
from theory.exact.switches import Abs, Max, Min
from theory.exact.symbols import N, T, eta, t
from theory.exact.value import Value

OVER, UNDER, DIVERGENCE = map(letter, ("over", "under", "div"))

LEMMA_2_1, THEOREM_2_3 = f"{ALT.authors}, Lemma 2.1", f"{ALT.authors}, Theorem 2.3"

C, D = sympy.symbols("C D", positive=True, cls=Dummy)
exponent = Dummy("gamma", positive=True)
"""At scale 1 the potential is (γ, C)-differentially consistent, and D bounds its first two penalties."""

_CONSISTENCY = C  # for `gbpa_bound`, whose argument has that name
CONSISTENT_DIVERGENCE = T * C * N ** (2 - exponent) / (2 * s)


def penalties(name: str, extra: str, cost: Expr, covers: Callable[[Any], bool], *needs: Any) -> Lemma:
    """Lemma 2.1, with the cost of a cap or of moving the comparator. No line is true without that."""
    words = f"Overestimation, underestimation and divergence penalties{extra}"
    source = f"{LEMMA_2_1}, with a model-derived term" if extra else LEMMA_2_1
    return Lemma(name, source, words, at_most(REGRET, OVER + UNDER + DIVERGENCE + cost), covers, needs)


def _degree(expr: Expr) -> Expr | None:
    """The k with expr = c·t^k in every round, where the form of the formula proves that."""
    if expr == t or not expr.has(t):
        return sympy.S.One if expr == t else sympy.S.Zero
    if expr.is_Pow or isinstance(expr, sympy.exp):
        base, order = expr.args if expr.is_Pow else (sympy.E, expr.args[0])
        if order.has(t):  # b^(c·log t)
            degree = order / sympy.log(t) * sympy.log(base)
            return None if degree.has(t) else degree
        inner = _degree(base)
        return None if inner is None else inner * order
    parts = [_degree(part) for part in expr.args]
    if None in parts:
        return None
    if expr.is_Mul:
        return sympy.Add(*parts)
    return parts[0] if isinstance(expr, sympy.Add | Abs | Min | Max) and len(set(parts)) == 1 else None


def power_schedule(proof: Derivation, name: str) -> None:
    """Require that eta is c·t^(−k) with 0 < k < 1, and bound its sum over the rounds."""
    rate = substitute(proof.definitions[eta], proof.definitions)
    degree = _degree(rate)
    if degree is None or False in (is_positive(proof.setting.at(margin)) for margin in (-degree, 1 + degree)):
        raise NotApplicableError(f"it needs {name} = c*t**(-k) with 0 < k < 1, not ", proof.known(rate))
    for condition in worth_stating([below(0, -degree), below(-degree, 1)], ()):
        proof.require(condition, "the power at which the rate falls")
    proof.let(fall, -degree)
    proof.let(first_rate, substitute(rate, {t: sympy.S.One}))
    proof.let(last_rate, substitute(rate, {t: T}))
    if not any(is_evident(below(0, form)) for form in (proof.definitions[first_rate], proof.known(first_rate))):
        proof.require(below(0, first_rate), "the first rate")
    proof.cite(POWER_SUM)


@timed()
def gbpa_bound(
    gamma: Parameter,
    C: Parameter | Value,
    overestimation: Parameter | Value,
    N: Parameter = N,
    T: Parameter = T,
    scale: Parameter | None = None,
) -> Value:
    """The pseudo-regret bound scale·D + T·C·N^(2−γ)/(2·scale), at the best scale if none is given.

    The potential at scale 1 must be (γ, C)-differentially consistent with 1 ≤ γ ≤ 2, and D = `overestimation`
    must bound its overestimation and underestimation penalties together.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Lemma 2.1 and Theorem 2.3.
    """
    proof = Derivation(Setting.checked(N, T))
    power = exact(gamma, "gamma")
    if False in (is_positive(proof.setting.at(margin), or_zero=True) for margin in (power - 1, 2 - power)):
        raise invalid("gamma", gamma, "from 1 to 2")
    proof.let(exponent, power)
    demands = [*proof.setting.demands(), at_most(1, power), at_most(power, 2)]

    def take(symbol: Expr, name: str, given: Parameter | Value) -> None:
        if isinstance(given, Value):
            proof.certify(Constant(symbol, name, lambda value, _: value), given)
        else:
            proof.let(symbol, positive(given, name))
        positive(proof.setting.at(proof.known(symbol)), name)
        demands.append(below(0, proof.known(symbol)))

    take(D, "overestimation", overestimation)
    take(_CONSISTENCY, "C", C)
    proof.inequality("The user vouches for the lemmas' premises", s * D + CONSISTENT_DIVERGENCE)
    if scale is None:
        proof.tune(s, None)
    else:
        take(s, "scale", scale)
    value = proof.value()
    for condition in worth_stating(
        demands, sympy.Tuple(*demands).free_symbols - set(proof.enclosures) - proof.setting.names
    ):
        proof.require(condition)
    conditions = proof.open_conditions()
    if conditions and value.lower is not None:  # its symbols have cancelled, yet it is no number for all of them
        value = replace(value, lower=None, upper=None)
        if value.expr is None:
            value = replace(value, at_most=proof.setting.at(proof.formula()), evidence="undecided")
    return replace(value, conditions=conditions)
