"""Sums of integrals of functions with values in [0, 1], over rays that may be unbounded."""

import heapq
import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import sympy
from flint import arb
from sympy import Expr

from theory.certify.expansions import LOGS, Bound, as_formula, split, u
from theory.certify.intervals import (
    INFINITY,
    NONNEGATIVE,
    ONE,
    UNIT,
    ZERO,
    Interval,
    UnknownError,
    range_of,
)
from theory.certify.rays import Budget, Ray, Stretch, first_stretches, size_of, y
from theory.certify.tails import leading_term, limit, many_terms, range_beyond
from theory.certify.taylor import TaylorForm
from theory.exact.balls import Enclosure, precision
from theory.exact.held_functions import substitute

WORK = 200_000
DIGITS_OF_ZERO = 32
FAR = 2**64  # a tail that still matters here is worth a long expansion


class Integral(NamedTuple):
    """weight × the integral of a function of y over its ray."""

    weight: Expr
    ray: Ray
    function: Expr


def _in_u(monomial: Expr) -> Expr:
    logs = itertools.accumulate(LOGS, lambda inner, _: sympy.log(inner), initial=u)
    return substitute(monomial, dict(zip(LOGS, itertools.islice(logs, 1, None), strict=True)))


def _monomial_integral(monomial: Expr, start: Fraction) -> Interval:
    """∫ m from `start`. If −w·m′/m − w′ lies in [a, b] with a > 0, it lies in w·m·[1/b, 1/a] at the start."""
    powers, rest = split(monomial)
    # w = u suits a power; for 1/(u·log²u) it is u·log u, and so on.
    depth = len(list(itertools.takewhile(lambda k: k == -1, powers))) if rest == 0 else 0
    stretcher = sympy.Add(*LOGS[: depth + 1])
    logarithm, w = _in_u(monomial + stretcher), _in_u(as_formula(stretcher))
    at_start = {u: Interval.between(start, start)}
    if not all(range_of(_in_u(log), at_start).low > 0 for log in LOGS[: max(depth, len(powers) - 1)]):
        return NONNEGATIVE
    if rest == 0 and len(powers) == depth + 2:
        # With v the last logarithm, this is ∫ exp(−rate·v)·v^(shape−1) dv: an incomplete gamma function.
        parts = (-1 - powers[depth], 1 + powers[-1], _in_u(LOGS[depth]))
        rate, shape, v = (range_of(part, at_start).ball() for part in parts)
        if rate > 0 and (closed := (rate * v).gamma_upper(shape) / rate**shape).is_finite():
            return Interval(closed) & NONNEGATIVE
    decay = range_beyond(sympy.Add(*(-w * term.diff(u) for term in sympy.Add.make_args(logarithm))), start)
    return range_of(logarithm, at_start).exp() * decay.reciprocal() if decay.low > 0 else NONNEGATIVE


def _integral_of_terms(terms: Sequence[Bound] | None, start: Fraction) -> Interval:
    if terms is None:
        return NONNEGATIVE
    try:
        return sum((c * _monomial_integral(m, start) for c, m in terms), Interval(ZERO)) & NONNEGATIVE
    except UnknownError:
        return NONNEGATIVE


def _tail_integral(function: Expr, start: Fraction, allowance: arb) -> Interval:
    """By the leading term alone, and term by term where that closes in too slowly, as for 1/(u·log²u)."""
    leading = leading_term(function, start)
    found = _integral_of_terms(leading and [leading], start)
    if start >= FAR and allowance < found.width < INFINITY:
        found &= _integral_of_terms(many_terms(function, start), start)
    return found


def diverges(integral: Integral) -> bool:
    """Whether the integral is proved infinite: the function ends above a multiple of 1/(u·log u·log log u)."""
    if integral.ray.length != math.inf:
        return False
    comparison = u * sympy.log(u) * sympy.log(sympy.log(u))
    return bool(limit(substitute(integral.function, {y: u}) * comparison).interval.low > 0)


class _Sum:
    """Always splits the stretch whose integral is least certain."""

    def __init__(self, offset: Expr, integrals: Sequence[Integral], digits: int, spare_bits: int) -> None:
        self.digits, self.spare_bits, self.offset = digits, spare_bits, offset
        self.budget = Budget(WORK)
        self.heap: list[tuple[arb, int, Integral, Stretch, Interval]] = []
        self.order = itertools.count()
        self.sizes = {integral: size_of(integral.function) for integral in integrals}
        self.allowance = ZERO
        for integral in integrals:
            for stretch in first_stretches(integral.ray):
                self.push(integral, stretch)

    @property
    def bits(self) -> int:
        return 4 * self.digits + 64 + self.spare_bits

    def push(self, integral: Integral, stretch: Stretch) -> None:
        self.budget.spend(self.sizes[integral] * (1 + self.digits // 24), stretch.high == math.inf, stretch.size_bits)
        with precision(self.bits + stretch.size_bits):
            weight = range_of(integral.weight, {}) * abs(range_of(integral.ray.step, {}))
            if stretch.high == math.inf:
                value = weight * _tail_integral(*stretch.as_tail(integral.function), self.allowance / abs(weight).high)
            else:
                length = Fraction(stretch.high) - stretch.low
                weight *= Interval.between(length, length)
                form = TaylorForm(integral.function, y, stretch.low, Fraction(stretch.high), 2 * self.digits + 4)
                value = weight * (form.plain_range & UNIT)
                if value.width > self.allowance:
                    value &= weight * form.average()
            heapq.heappush(self.heap, (-value.width, next(self.order), integral, stretch, value))

    def totals(self) -> tuple[Interval, arb]:
        """The sum, and a lower bound on the size of what went into it."""
        total, size = range_of(self.offset, {}), ZERO
        for *_, value in self.heap:
            total, size = total + value, size + abs(value).low
        return total, size.lower()

    def refine(self, goal: arb) -> bool:
        """Split the worst stretches, but none that is already good enough for the goal."""
        self.allowance = goal / (8 * len(self.heap) + 100)
        for done in range(1 + len(self.heap) // 4):
            width, _, integral, stretch, _ = self.heap[0]
            if self.budget.is_spent or stretch.is_exhausted or (done and -width <= 2 * self.allowance):
                return done > 0
            heapq.heappop(self.heap)
            for half in stretch.halves():
                self.push(integral, half)
        return True


def integrate(offset: Expr, integrals: Sequence[Integral], digits: int, spare_bits: int = 0) -> Enclosure:
    """offset + the sum of the integrals. `spare_bits` covers what the formulas lose to cancellation."""
    total_of = _Sum(offset, integrals, digits, spare_bits)
    while True:
        with precision(total_of.bits):
            total, size = total_of.totals()
            # A sum that cancels to zero has no digits of its own.
            goal = max(abs(total).low * arb(10) ** -digits, min(size, ONE) * arb(10) ** -max(digits, DIGITS_OF_ZERO))
            goal = (goal / 2).lower()
            if total.width <= goal:
                return total.enclosure()
            if total.width < INFINITY and total.width < size * arb(10) ** -total_of.digits:
                total_of.digits += 10  # the parts cancel, so each needs more
            if not total_of.refine(goal):
                return total.enclosure()
