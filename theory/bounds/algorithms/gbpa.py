"""The argument that all gradient-based algorithms share: Lemma 2.1 and Theorem 2.3 of Abernethy, Lee and Tewari."""

from dataclasses import replace

import sympy
from sympy import Expr

from theory.bounds.derivation import Derivation, NotApplicableError, Setting
from theory.bounds.references import ALT
from theory.exact.conditions import at_most, below, equal, is_evident, worth_stating
from theory.exact.deadline import timed
from theory.exact.held_functions import power, substitute
from theory.exact.letters import letter
from theory.exact.parameters import Parameter, exact, invalid, is_positive, positive
from theory.exact.printing import to_text
from theory.exact.switches import Abs, Max, Min
from theory.exact.symbols import N, T, t
from theory.exact.value import Value

s = sympy.Dummy("s", positive=True)
"""The scale of the noise or of the regulariser. Like all that theorems solve for, it is no symbol of a user's."""

OVER, UNDER, DIVERGENCE = map(letter, ("over", "under", "div"))


def three_penalties(proof: Derivation, span: Expr, divergence: Expr, extra: Expr = sympy.S.Zero) -> Expr:
    """Lemma 2.1, given the first two penalties at scale 1 and one round's divergence penalty at scale s.

    `extra` is the cost of a cap or of moving the comparator. No line is true without it.
    """
    words = f"Lemma 2.1 of {ALT.authors}: overestimation, underestimation and divergence penalties"
    proof.conclude(words if extra == 0 else f"{words}, and the cost above", OVER + UNDER + DIVERGENCE + extra)
    proof.step("Overestimation and underestimation grow with the scale s", at_most(OVER + UNDER, s * span))
    proof.step("The divergence penalty over all rounds", at_most(DIVERGENCE, T * divergence))
    return proof.conclude("Together", s * span + T * divergence + extra)


def divergence_per_round(proof: Derivation, gamma: Expr, C: Expr) -> Expr:
    """Theorem 2.3 at scale s, with Σ p^(γ−1) ≤ N^(2−γ). The caller sees to 1 ≤ γ ≤ 2."""
    proof.step("The potential is differentially consistent, with exponent", equal(letter("gamma"), gamma))
    proof.step("and, at scale s, with constant", C / s)
    divergence = C * N ** (2 - gamma) / (2 * s)
    proof.step(
        f"By Theorem 2.3 of {ALT.authors} and Hölder's inequality, one round's divergence is at most", divergence
    )
    return divergence


def _degree(expr: Expr) -> Expr | None:
    """The k with expr = c·t^k in every round, where the form of the formula proves that."""
    if expr == t or not expr.has(t):
        return sympy.S.One if expr == t else sympy.S.Zero
    if expr.is_Pow or isinstance(expr, sympy.exp):
        base, exponent = expr.args if expr.is_Pow else (sympy.E, expr.args[0])
        if exponent.has(t):  # b^(c·log t)
            degree = exponent / sympy.log(t) * sympy.log(base)
            return None if degree.has(t) else degree
        inner = _degree(base)
        return None if inner is None else inner * exponent
    parts = [_degree(part) for part in expr.args]
    if None in parts:
        return None
    if expr.is_Mul:
        return sympy.Add(*parts)
    return parts[0] if isinstance(expr, sympy.Add | Abs | Min | Max) and len(set(parts)) == 1 else None


def power_schedule(proof: Derivation, name: str, falling: Expr) -> tuple[Expr, Expr]:
    """For a rate c·t^(−k) with 0 < k < 1: its last value, and a bound on its sum over the rounds."""
    exponent = _degree(falling)
    if exponent is None or False in (is_positive(proof.game.at(margin)) for margin in (-exponent, 1 + exponent)):
        raise NotApplicableError(f"it needs {name} = c*t**(-k) with 0 < k < 1, not {to_text(falling)}")
    for condition in worth_stating([below(0, -exponent), below(-exponent, 1)], ()):
        proof.require(condition, "the power at which the rate falls")
    coefficient = substitute(falling, {t: sympy.S.One})
    if not is_evident(below(0, coefficient)):
        proof.require(below(0, coefficient), "the first rate")
    total = coefficient * power(T, 1 + exponent) / (1 + exponent)
    proof.step("The rate falls, so its sum is at most its integral", at_most(sympy.Sum(falling, (t, 1, T)), total))
    return substitute(falling, {t: T}), total


def anytime_penalties(proof: Derivation, span: Expr, gamma: Expr, C: Expr, scale: Expr) -> Expr:
    """Lemma 2.1 and Theorem 2.3 for FTRL with a scale that grows with the round."""
    per_rate = divergence_per_round(proof, gamma, C) * s
    last_rate, total_rate = power_schedule(proof, "the learning rate 1/scale", 1 / scale)
    proof.step(
        "A growing scale only lowers the potential, so the last scale pays",
        at_most(OVER + UNDER, span / last_rate),
    )
    return proof.conclude("Together", span / last_rate + per_rate * total_rate)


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
    exponent = exact(gamma, "gamma")
    if False in (is_positive(proof.game.at(margin), or_zero=True) for margin in (exponent - 1, 2 - exponent)):
        raise invalid("gamma", gamma, "from 1 to 2")

    demands = [*proof.game.demands(), at_most(1, exponent), at_most(exponent, 2)]

    def constant(name: str, given: Parameter | Value) -> Expr:
        known = proof.constant(name, name, given) if isinstance(given, Value) else positive(given, name)
        positive(proof.game.at(known), name)
        demands.append(below(0, known))
        return known

    span, divergence = (
        constant("overestimation", overestimation),
        divergence_per_round(proof, exponent, constant("C", C)),
    )
    given = None if scale is None else constant("scale", scale)
    value = proof.value(proof.tune(three_penalties(proof, span, divergence), s, given)[1])
    for condition in worth_stating(
        demands, sympy.Tuple(*demands).free_symbols - set(proof.enclosures) - proof.game.names
    ):
        proof.require(condition)
    return replace(value, conditions=proof.open_conditions()) if value.lower is None else value
