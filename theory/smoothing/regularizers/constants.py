"""The Hessian of a regularised potential, and what Theorem 2.3 needs of a regulariser."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr, S, oo

from theory.certify.expansions import split, u
from theory.certify.pieces import is_below, piecewise, sympy_piecewise
from theory.certify.rays import rays
from theory.certify.suprema import Profile, supremum
from theory.certify.tails import LIMIT_BITS, leading_term
from theory.exact.balls import approximate, enclose, precision
from theory.exact.conditions import at_most
from theory.exact.deadline import timed
from theory.exact.held_functions import substitute
from theory.exact.normal_form import sign
from theory.exact.parameters import Parameter, is_positive, positive, whole
from theory.exact.printing import to_text
from theory.exact.switches import held
from theory.exact.symbols import N, p
from theory.exact.value import Value
from theory.second_opinion import OUR_FAULT
from theory.second_opinion.constants import contradicts_consistency
from theory.smoothing.regularizers.separable import Regularizer, as_regularizer
from theory.smoothing.tuning import minimize, sampled_logs, short_rational

MOST_SYMBOLIC_ARMS = 50


@timed()
def hessian_bound(regularizer: Regularizer) -> Expr:
    """w(p) = 1/ψ″(p): at scale 1, the potential's Hessian is at most diag(w(p_1), ..., w(p_N)).

    For Tsallis entropy that is p^(2−α)/α.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", proof of Theorem 3.1.
    """
    pieces = as_regularizer(regularizer).curvatures
    return sympy_piecewise((piece._replace(expr=1 / piece.expr) for piece in pieces), p)


@timed()
def hessian(regularizer: Regularizer, N: Parameter) -> sympy.Matrix:
    """The potential's Hessian at scale 1, in the symbols p_1, ..., p_N: diag(w) − w·wᵀ/Σw with w = 1/ψ″(p).

    It comes from differentiating G_i = ψ′(p_i) + λ under Σ p = 1, and holds where every p_i is positive.
    """
    arms = whole(N, "N", 2, MOST_SYMBOLIC_ARMS)
    one = hessian_bound(regularizer)
    w = sympy.Matrix([substitute(one, {p: sympy.Symbol(f"p_{i + 1}", positive=True)}) for i in range(arms)])
    return sympy.diag(*w) - w * w.T / sum(w)


@functools.lru_cache(maxsize=1024)
def consistency_constant(regularizer: Regularizer, gamma: Expr, digits: int) -> Value:
    """sup w(p)/p^γ over (0, 1], which is a sufficient C."""
    if regularizer.power_law:
        coefficient, exponent = regularizer.power_law
        fits = is_positive(exponent - gamma, or_zero=True)
        conditions = regularizer.conditions + (() if fits is not None else (at_most(gamma, exponent),))
        return Value.exact(oo if fits is False else 1 / coefficient, digits, conditions=conditions)
    if regularizer.free_symbols or gamma.free_symbols:
        # A sum bends at least as much as any of its terms.
        shares = [(w, consistency_constant(term, gamma, digits)) for w, term in regularizer.terms if term.power_law]
        bounds = [C.expr / w for w, C in shares if C.expr != oo and set(C.conditions) <= set(regularizer.conditions)]
        return Value(None, None, None, "undecided", next(iter(bounds), None), conditions=regularizer.conditions)
    parts = [
        Profile(ray, ray.pull(1 / sympy.Add(*(p**gamma * term for term in sympy.Add.make_args(curvature))), p))
        for low, high, curvature in regularizer.curvatures
        for ray in rays(low, high)
    ]
    peak = supremum(parts, digits)
    if contradicts_consistency(regularizer.typed, to_text(gamma), peak.ends, peak.best):
        return Value.unknown(OUR_FAULT)
    return Value.enclosed(peak.ends, digits)


def _steepness(regularizer: Regularizer) -> Expr:
    """The k in [1, 2] that is nearest to the one with ψ″ ≈ p^(−k) at 0. No larger γ has a finite C."""
    if regularizer.power_law:
        k = regularizer.power_law[1]
    elif regularizer.free_symbols:
        each = [_steepness(term) for _, term in regularizer.terms if term.power_law]
        return next((k for k in (S(2), *each) if k in each and k != 1), S.One)
    else:
        with precision(LIMIT_BITS):
            leading = leading_term(substitute(regularizer.curvatures[0].expr, {p: 1 / u}), math.inf)
        powers, rest = split(leading[1]) if leading else ((), S.One)
        k = S(2) if rest != 0 else powers[0] if powers else S.Zero
    return k if k.free_symbols else S.One if is_below(k, S.One) else S(2) if is_below(S(2), k) else k


def best_gamma(regularizer: Regularizer, arms: Expr | None, digits: int) -> Expr:
    """The γ in [1, 2] with the least C·N^(2−γ); without a number of arms, the largest with a finite C."""
    top = _steepness(regularizer)
    if regularizer.power_law or regularizer.free_symbols or top == 1:
        return top
    best = highest = approximate(top)
    if arms is not None and arms.is_number:
        pulled = [(r, r.pull(p, p), r.pull(c, p)) for low, high, c in regularizer.curvatures for r in rays(low, high)]
        logs = [row for ray, *functions in pulled for row in sampled_logs(ray, *functions)]
        log_arms = math.log(int(arms))
        best = minimize(lambda gamma: max(-gamma * (lp + log_arms) - lc for lp, lc in logs), 1, highest)
    first = top if highest - best < 1e-3 else short_rational(best)
    # With a logarithm beside the leading power, C is infinite at the top itself.
    for gamma in (first, 1 + (first - 1) * sympy.Rational(9, 10)):
        if consistency_constant(regularizer, gamma, digits).upper != math.inf:
            return gamma
    return S.One


def span(regularizer: Regularizer, mixing: Expr) -> Expr | None:
    """Σψ at a vertex moved the fraction `mixing` towards uniform, less Σψ at uniform. None if that is not finite."""

    def at(point: Expr) -> Expr:
        # From the pieces: at a joint itself, the formula as typed may have any value.
        return substitute(piecewise(regularizer.pieces, p), {p: point})

    ends = (at(1 - mixing + mixing / N), at(mixing / N)) if mixing != 0 else map(regularizer.at_end, (1, 0))
    top, bottom = ends
    if top in (None, oo) or bottom in (None, oo):
        return None
    factor, at_uniform = sympy.factor_terms(at(1 / N)).as_independent(N, as_Add=False)
    spread = sympy.Add(*(-N * term for term in sympy.Add.make_args(at_uniform)))
    return top + (N - 1) * bottom + sympy.Mul(factor, sympy.powsimp(sympy.expand_log(spread)), evaluate=True)


@dataclass(frozen=True)
class Violation:
    """A point where the Hessian's first diagonal entry is certified to exceed C·p_1^γ, at scale 1."""

    probabilities: tuple[Fraction, ...]
    estimates: tuple[float, ...]
    hessian: Value
    allowed: Value


@timed()
def violation(regularizer: Regularizer, gamma: Parameter, C: Parameter, N: Parameter = 2) -> Violation | None:
    """A point where the true Hessian breaks (γ, C)-consistency with N arms. None means only that none was found.

    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Definition 2.2.
    """
    arms, w = whole(N, "N", 2, 10**4), held(hessian_bound(regularizer))
    allowed = positive(C, "C", ()) * p ** positive(gamma, "gamma", ())
    if (allowed.free_symbols | regularizer.free_symbols) - {p}:
        raise ValueError("violation needs numbers for gamma, C and the regulariser's parameters")
    slope = piecewise(regularizer.slopes, p)
    own = [sympy.Rational(k, 64) for k in range(1, 64)] + [S.Half**k for k in (*range(7, 32), 64, 128, 256, 512)]
    for first in own:
        # The entry grows with the others' Σw, which is largest with the rest spread evenly or nearly all on one.
        for share in dict.fromkeys((S.One / (arms - 1), 1 - sympy.Rational(arms - 2, 10**6 * arms))):
            second, rest = (1 - first) * share, (1 - first) * (1 - share) / max(arms - 2, 1)
            others = substitute(w, {p: second}) + ((arms - 2) * substitute(w, {p: rest}) if arms > 2 else 0)
            entry, limit = 1 / (1 / substitute(w, {p: first}) + 1 / others), substitute(allowed, {p: first})
            if sign(entry - limit) == 1:
                point = (first, second, *[rest] * (arms - 2))
                slopes = {q: enclose(substitute(slope, {p: q})).lower for q in set(point)}
                if not all(-1e300 < value < 1e300 for value in slopes.values()):
                    continue  # no estimates in floats lead here
                estimates = tuple(float(max(slopes.values()) - slopes[q]) for q in point)
                return Violation(
                    tuple(Fraction(q.p, q.q) for q in point),
                    estimates,
                    Value.exact(entry),
                    Value.exact(limit),
                )
    return None
