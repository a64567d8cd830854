"""The constants of a law: closed forms where the law states them, certified enclosures otherwise."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, S, oo

from theory.certify.integrals import Integral, diverges, integrate
from theory.certify.pieces import Piece, are_equal, is_below, limit_at, sympy_piecewise
from theory.certify.suprema import Profile, supremum
from theory.exact.conditions import at_most, worth_stating
from theory.exact.deadline import LATE, timed
from theory.exact.held_functions import Held, HeldDecimal, power, substitute
from theory.exact.parameters import Parameter, count, digit_count, exact, invalid
from theory.exact.printing import to_text
from theory.exact.switches import AtMost, Below, cases, has_no_value
from theory.exact.symbols import N as ARMS
from theory.exact.symbols import x
from theory.exact.value import Supremum, Value
from theory.second_opinion import OUR_FAULT
from theory.second_opinion.constants import contradicts_hazard, contradicts_maximum
from theory.smoothing.laws.distribution import Distribution, as_law

MOST_PLAIN_DRAWS = 64


class UndefinedError(ValueError):
    """An expectation is ∞ − ∞."""


def _hazard_of(tail: Expr) -> Expr:
    """−S′/S, factor by factor, so that what can cancel does."""
    rates = []
    for factor in sympy.Mul.make_args(sympy.factor_terms(tail)):
        base, exponent = factor.as_base_exp()
        if base == sympy.E:
            rates.append(-exponent.diff(x))
        else:
            rates.append(-exponent * base.diff(x) / base - exponent.diff(x) * sympy.log(base))
    return sympy.Add(*rates)


def _stated(law: Distribution, conditions: Sequence[Any] = ()) -> tuple[Any, ...]:
    """All the conditions of a closed form of the law."""
    return *law.conditions, *conditions


@timed()
def hazard(law: Distribution, at: Parameter | None = None) -> Expr | Value:
    """The hazard rate f/S, derived from the survival function: an expression in x, or its `Value` at a point.

    The expression holds on the support. Below the support the value is 0, and at a joint it is that from the right.
    Source: Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness", Definition 4.1.
    """
    pieces = tuple(piece._replace(expr=_hazard_of(piece.expr)) for piece in as_law(law).pieces())
    return sympy_piecewise(pieces, x) if at is None else _value_at(law, pieces, at, S.Zero, S.NaN)


@timed()
def survival(law: Distribution, at: Parameter | None = None) -> Expr | Value:
    """P(Z > x): an expression in x that holds on the support, or its `Value` at any point, however far out."""
    pieces = as_law(law).pieces()
    return sympy_piecewise(pieces, x) if at is None else _value_at(law, pieces, at, S.One, S.Zero)


def _at_number(pieces: tuple[Piece, ...], point: Expr, below: Expr, above: Expr) -> Value | Expr:
    if is_below(point, pieces[0].low):
        return below
    for low, high, expr in pieces:
        if is_below(point, high):
            value = substitute(expr, {x: point})
            if not are_equal(point, low) and not has_no_value(value):
                return value
            reached = limit_at(expr, x, point, 1)
            return Value.enclosed(reached.interval.enclosure(), 12) if reached.exact is None else reached.exact
    return above


def _at_symbols(pieces: tuple[Piece, ...], point: Expr, below: Expr, above: Expr) -> Expr:
    # The survival function is continuous, so it is 1 at the bottom too, where its formula may have no value.
    outside = AtMost if below == 1 else Below
    inside = [(expr, Below(x, high) if high != oo else S.One) for _, high, expr in pieces]
    start = S.Zero if pieces[0].low == -oo else outside(x, pieces[0].low)
    return substitute(cases((below, start), *inside, (above, S.One)), {x: point})


def _value_at(law: Distribution, pieces: tuple[Piece, ...], at: Parameter, below: Expr, above: Expr) -> Value:
    """A function on the support at a point, given its values below and above the support."""
    point = exact(at, "at", signed=True)
    point = substitute(point, {s: same for s in point.free_symbols for same in law.free_symbols if s.name == same.name})
    found = (_at_symbols if point.free_symbols or law.free_symbols else _at_number)(pieces, point, below, above)
    if isinstance(found, Value):
        return found
    if found is S.NaN and pieces[-1].high != oo:
        raise invalid("at", at, f"below {pieces[-1].high}, the top of the support")
    if has_no_value(found) and found != oo:
        return Value(None, None, None, "undecided")
    return Value.exact(found, conditions=_stated(law))


@functools.lru_cache(maxsize=1024)
def certified_hazard_sup(law: Distribution, a: Expr, digits: int) -> Supremum:
    """sup f/S^(1−a) from the survival function alone."""
    parts = []
    for ray, tail in law.rays:
        rate = -tail.diff(x) if a == 1 else _hazard_of(tail) * power(tail, a)
        density = -tail.diff(x)
        decay = ray.pull(_hazard_of(density), x) if a == 0 and density != 0 and rate.has(Held, sympy.erfc) else None
        parts.append(Profile(ray, ray.pull(rate, x), decay))
    ends, attained, at, best = supremum(parts, digits)
    if contradicts_hazard(law.typed, to_text(a), ends, best):
        return Supremum.unknown(OUR_FAULT)
    return Supremum.enclosed(ends, digits, attained=attained, at=at)


@timed(Supremum.unknown(LATE))
def hazard_sup(law: Distribution, digits: int = 12) -> Supremum:
    """h* = the supremum of the hazard rate, with whether and where it is attained.

    It is exact, certified to `digits`, proved infinite, or undecided with a true enclosure.
    """
    digits = digit_count(digits)
    if closed := as_law(law).closed_hazard_sup():
        return Supremum.exact(
            closed.value,
            digits,
            attained=closed.attained,
            at=closed.at,
            conditions=_stated(law, law.hazard_conditions()),
        )
    if law.ends[1] != oo:  # the hazard integrates to −log S, which is infinite at the top
        return Supremum.exact(oo, attained=False, at=law.ends[1], conditions=_stated(law))
    return Supremum(None, None, None, "undecided") if law.free_symbols else certified_hazard_sup(law, S.Zero, digits)


@timed(Supremum.unknown(LATE))
def generalized_hazard_sup(law: Distribution, a: Parameter, digits: int = 12) -> Supremum:
    """C_a = sup f/S^(1−a) for a in [0, 1]: the hazard's supremum at a = 0, and the density's at a = 1."""
    exponent = exact(a, "a")
    if exponent.free_symbols or is_below(exponent, S.Zero) or is_below(S.One, exponent):
        raise invalid("a", a, "a number from 0 to 1")
    if exponent == 0:
        return hazard_sup(law, digits)
    if as_law(law).free_symbols:
        return Supremum(
            None, None, None, "undecided", law.generalized_hazard_at_most(exponent), conditions=_stated(law)
        )
    return certified_hazard_sup(law, exponent, digit_count(digits))


@functools.lru_cache(maxsize=1024)
def certified_expected_max(law: Distribution, N: int, digits: int) -> Value:
    """E max = c + ∫ (1 − F^N) to the right of c − ∫ F^N to its left, from the survival function alone."""
    # sympy would spread a large power over a product, into huge factors that must cancel.
    integrals, draws = [], S(N) if N <= MOST_PLAIN_DRAWS else HeldDecimal(N)
    for ray, tail in law.rays:
        below = power(1 - ray.pull(tail, x), draws)
        runs_left = ray.length == math.inf and not ray.runs_right
        integrals.append(Integral(S.NegativeOne, ray, below) if runs_left else Integral(S.One, ray, 1 - below))
    infinite = {integral.weight for integral in integrals if diverges(integral)}
    if len(infinite) == 2:
        quantity = "mean" if N == 1 else f"expected maximum of {N} draws"
        raise UndefinedError(f"the {quantity} of {law} is undefined: both of its tails have infinite integrals")
    finite = [integral for integral in integrals if not diverges(integral)]
    ends = integrate(law.rays[0][0].origin, finite, 3 if infinite else digits, N.bit_length())
    if not infinite:
        return Value.unknown(OUR_FAULT) if contradicts_maximum(law.typed, N, ends) else Value.enclosed(ends, digits)
    others_are_finite = isinstance(ends.lower if S.One in infinite else ends.upper, Fraction)
    return Value.exact(infinite.pop() * oo) if others_are_finite else Value(None, -math.inf, math.inf, "undecided")


@timed(Value.unknown(LATE))
def expected_max(law: Distribution, N: Parameter, digits: int = 12) -> Value:
    """The expected maximum of N independent draws. N may be a symbol.

    It is exact, certified to `digits`, proved infinite, or undecided with a true enclosure. Where there is no
    closed form, `.at_most` is a closed-form upper bound if one is known. An N in the law's parameters is this N.
    """
    draws, digits = count(N, "N"), digit_count(digits)
    law = as_law(law).subs({ARMS: draws})
    closed = law.closed_mean() if draws == 1 else law.closed_expected_max(draws)
    conditions = _stated(law, law.mean_conditions())
    if not draws.is_Symbol:
        conditions += worth_stating([at_most(1, draws)], draws.free_symbols)
    if closed is not None:
        return Value.exact(closed, digits, conditions=conditions)
    ceiling = law.expected_max_at_most(draws)
    if draws.free_symbols or law.free_symbols:
        return Value(None, None, None, "undecided", ceiling, conditions=conditions)
    return replace(certified_expected_max(law, int(draws), digits), at_most=ceiling)


@timed(Value.unknown(LATE))
def mean(law: Distribution, digits: int = 12) -> Value:
    """The mean: exact, certified to `digits`, proved infinite, or undecided. An undefined one is a ValueError."""
    closed, digits = as_law(law).closed_mean(), digit_count(digits)
    if closed is not None:
        return Value.exact(closed, digits, conditions=_stated(law, law.mean_conditions()))
    return Value(None, None, None, "undecided") if law.free_symbols else certified_expected_max(law, 1, digits)


def expected_gain(law: Distribution, N: Expr, digits: int) -> Value:
    """W = E max − E Z, which is the same wherever the law is centred. It is infinite without a finite mean."""
    for extra in (1, 6, 20):  # far from zero the two cancel, so they need more digits
        try:
            top, centre = expected_max(law, N, digits + extra), mean(law, digits + extra)
        except UndefinedError:
            return Value.exact(oo)
        if oo in (top.expr, centre.expr) or centre.is_infinite:
            return Value.exact(oo)
        if top.remark or centre.remark:
            return top if top.remark else centre
        if top.expr is not None and centre.expr is not None:
            return Value.exact(sympy.factor_terms(top.expr - centre.expr), digits)
        if top.lower is None or centre.lower is None:
            if top.at_most is None or centre.expr is None:
                return Value(None, None, None, "undecided")
            return Value(None, None, None, "undecided", top.at_most - centre.expr)
        gain = Value.enclosed(top.enclosure.minus(centre.enclosure), digits)
        if "undecided" in (top.evidence, centre.evidence) or gain.evidence == "certified":
            break
    return gain
