"""Show that a function of one variable keeps its sign on an open interval, or find where it does not."""

from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from theory.certify.intervals import Interval, range_of
from theory.certify.rays import Budget, Ray, Stretch, first_stretches, size_of, y
from theory.certify.suprema import value_at
from theory.certify.tails import leading_term
from theory.certify.taylor import TaylorForm
from theory.exact.balls import precision

BITS = 128
ORDER = 6
WORK = 60_000
LARGEST_FACTORED_SIZE = 60
LARGEST_FACTORED_POWER = 12


class Sign(NamedTuple):
    """`holds` is True (proved), False (it fails at `at`) or None (undecided near `at`)."""

    holds: bool | None
    at: Expr | None = None


def satisfies(values: Interval, strict: bool) -> bool:
    """Whether all of the values are positive, or, unless `strict`, zero."""
    return bool(values.low > 0 if strict else values.low >= 0)


def _is_evident(expr: Expr, strict: bool) -> bool:
    """Whether the form alone shows the sign for all y > 0: sums and products of squares and exponentials."""
    if expr == y or expr.func in (sympy.exp, sympy.cosh, sympy.erfc):
        return True
    if expr.is_Mul and all(_is_evident(factor, strict) for factor in expr.args):
        return True
    if expr.is_Pow and _is_evident(expr.base, strict):
        return True
    terms = expr.args if expr.is_Add else ()
    if all(_is_evident(term, False) for term in terms) and any(_is_evident(term, strict) for term in terms):
        return True
    return satisfies(range_of(expr, {y: Interval.between(Fraction(0), float("inf"))}), strict)


def _without_positive_factors(expr: Expr, strict: bool) -> Expr:
    factors = sympy.Mul.make_args(sympy.factor_terms(expr))
    return sympy.Mul(*(factor for factor in factors if not _is_evident(factor, strict)))


def _is_small(expr: Expr) -> bool:
    """Whether `sympy.factor`, which expands first, returns at once."""
    numbers = [r for term in expr.atoms(sympy.Pow, sympy.exp) for r in term.exp.atoms(sympy.Rational)]
    heights = (max(abs(number.p), number.q) for number in numbers)
    return size_of(expr) <= LARGEST_FACTORED_SIZE and max(heights, default=1) <= LARGEST_FACTORED_POWER


def _holds_on(function: Expr, stretch: Stretch, strict: bool, bits: int) -> bool:
    with precision(bits + stretch.size_bits):
        if not stretch.is_end:
            form = TaylorForm(function, y, stretch.low, Fraction(stretch.high), ORDER)
            return satisfies(form.plain_range, strict) or satisfies(form.range(), strict)
        if satisfies(range_of(function, {y: Interval.between(stretch.low, stretch.high)}), strict):
            return True
        leading = leading_term(*stretch.as_tail(function))
        return leading is not None and satisfies(leading[0], strict)


def _search(function: Expr, ray: Ray, strict: bool, budget: Budget) -> Sign:
    size, queue = size_of(function), deque(first_stretches(ray))
    while queue:
        stretch = queue.popleft()
        budget.spend(size, stretch.is_end, stretch.size_bits)
        value, bits = value_at(function, stretch.cut, BITS)
        if value.high <= 0 if strict else value.high < 0:
            return Sign(False, ray.point(stretch.cut))
        if not _holds_on(function, stretch, strict, bits):
            if budget.is_spent or stretch.is_exhausted:
                return Sign(None, ray.point(stretch.cut))
            queue.extend(stretch.halves())
    return Sign(True)


def is_positive_on(expr: Expr, variable: Expr, rays: Sequence[Ray], strict: bool, work: int = WORK) -> Sign:
    """Whether expr > 0 (or ≥ 0) on the rays, without their origins. It must be defined there."""
    result = Sign(True)
    with precision(BITS):
        for ray in rays:
            function = _without_positive_factors(ray.pull(expr, variable), strict)
            found = Sign(True) if _is_evident(function, strict) else _search(function, ray, strict, Budget(work))
            if found.holds is None and _is_small(function):
                # Boxes never settle a double zero, and factoring shows it as a square.
                factored = _without_positive_factors(sympy.factor(function), strict)
                if factored != function and _search(factored, ray, strict, Budget(work)).holds:
                    continue
            if found.holds is False:
                return found
            result = found if found.holds is None else result
    return result
