"""Expansions in u that hold on a whole half-line u ≥ start, with their arithmetic.

A monomial is exp(g), and is stored as g: a sum of multiples of u's iterated logarithms (`LOGS`) and of
other unbounded terms. An expansion is a few exact terms, coefficient × monomial, and one error term,
interval × monomial. Leading terms cancel exactly, so ∞/∞ and 1 − (1 − tiny) lose nothing.

The order of the monomials only guides the work: every bound comes from `size`, never from that order.
With start = ∞ the intervals hold the limit points.
"""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import sympy
from sympy import Expr, S

from theory.certify.intervals import (
    EVERYTHING,
    INFINITY,
    NONNEGATIVE,
    ONE,
    ZERO,
    Interval,
    UnknownError,
    range_of,
)
from theory.exact.balls import End
from theory.exact.held_functions import exponential, power
from theory.exact.normal_form import sign

u = sympy.Dummy("u", positive=True)
LOGS = tuple(sympy.Dummy(f"log{depth}", positive=True) for depth in range(1, 7))
"""log u, log log u, and so on. As a monomial, LOGS[0] is u."""

Term = tuple[Expr, Expr]
Bound = tuple[Interval, Expr]


class Expansion(NamedTuple):
    """Exact terms, largest first, and a bound on the rest."""

    terms: tuple[Term, ...] = ()
    error: Bound | None = None


def exactly(coefficient: Expr, monomial: Expr = S.Zero) -> Expansion:
    """One exact term."""
    return Expansion(((coefficient, monomial),) if coefficient != 0 else ())


@functools.lru_cache(maxsize=16384)
def split(monomial: Expr) -> tuple[tuple[Expr, ...], Expr]:
    """The powers of u, log u, ... in a monomial, and the rest of its logarithm."""
    powers, rest = dict.fromkeys(LOGS, S.Zero), []
    for term in sympy.Add.make_args(monomial):
        coefficient, factor = term.as_independent(u, *LOGS, as_Add=False)
        if factor in powers:
            powers[factor] += coefficient
        else:
            rest.append(term)
    found = list(powers.values())
    while found and found[-1] == 0:
        found.pop()
    return tuple(found), sympy.Add(*rest)


def as_formula(monomial: Expr) -> Expr:
    """exp(monomial), in u and `LOGS`."""
    powers, rest = split(monomial)
    return sympy.Mul(*(power(base, k) for base, k in zip((u, *LOGS), powers, strict=False)), exponential(rest))


def scaled(monomial: Expr, factor: Expr) -> Expr:
    """The monomial to the power `factor`."""
    return sympy.Add(*(k * term for k in sympy.Add.make_args(factor) for term in sympy.Add.make_args(monomial)))


class HalfLine:
    """Arithmetic on expansions that are valid for u ≥ start, keeping `length` exact terms."""

    def __init__(self, start: End, length: int) -> None:
        self.start, self.length, self.at_infinity = start, length, start == math.inf
        self.ranges: dict[Expr, Interval] = {}
        self.sizes = {S.Zero: Interval(ONE)}

    def expand(self, expr: Expr) -> Expansion:
        """The expansion of a formula in u."""
        raise NotImplementedError

    def growth(self, monomial: Expr) -> int:
        """1 if the monomial tends to infinity, -1 if to zero, 0 if it stays between."""
        raise NotImplementedError

    def constant(self, expr: Expr) -> Interval:
        """The enclosure of a constant."""
        return range_of(expr, self.ranges)

    @functools.cached_property
    def logs_at_start(self) -> list[Interval]:
        """The values of `LOGS` at the start, for as long as they are defined."""
        found: list[Interval] = []
        value = Interval.between(self.start, self.start)
        while value.low > 0 and len(found) < len(LOGS):
            found.append(value := value.log())
        return found

    def size(self, monomial: Expr) -> Interval:
        """The values of a monomial on the half-line."""
        if monomial not in self.sizes:
            powers, rest = split(monomial)
            pure = rest == 0
            self.sizes[monomial] = self._size(powers) if pure else self.range(self.expand(monomial)).exp()
        return self.sizes[monomial]

    def _size(self, powers: tuple[Expr, ...]) -> Interval:
        if self.at_infinity or not powers:
            return {1: Interval(INFINITY), 0: Interval(ONE), -1: Interval(ZERO)}[leading_sign(powers)]
        logs = self.logs_at_start
        if len(logs) < len(powers):
            raise UnknownError("an iterated logarithm is not yet positive")
        # The derivative of the monomial's logarithm, in the first of LOGS that it holds.
        slope, value = Interval(ZERO), Interval(ZERO)
        first = next(depth for depth, k in enumerate(powers) if k != 0)
        for depth in reversed(range(first, len(powers))):
            k = self.constant(powers[depth])
            slope = k + slope * (Interval(logs[depth].low, INFINITY).reciprocal())
            value += k * logs[depth]
        if slope.sign == 0:
            return self._hump(*powers[first:]) if len(powers) == first + 2 else NONNEGATIVE
        return value.exp() | Interval(INFINITY if slope.sign > 0 else ZERO)

    def _hump(self, a: Expr, k: Expr) -> Interval:
        """The values of exp(a·v)·v^k for v > 0. With a < 0 < k the largest is at v = −k/a."""
        if self.constant(a).sign >= 0 or self.constant(k).sign <= 0:
            return NONNEGATIVE
        return Interval(ZERO, self.constant(k * (sympy.log(-k / a) - 1)).exp().high)

    def _relative(self, bounds: Iterable[Bound], monomial: Expr) -> Interval:
        total = Interval(ZERO)
        for interval, other in bounds:
            size = self.size(other - monomial)
            if not (size.is_bounded and interval.is_bounded):
                raise UnknownError("a lower term is not yet bounded")
            total += interval * size
        return total

    def bounds(self, expansion: Expansion) -> list[Bound]:
        """Each term, and then the error, as an interval times a monomial."""
        exact = [(self.constant(coefficient), monomial) for coefficient, monomial in expansion.terms]
        return exact + ([expansion.error] if expansion.error else [])

    def leading(self, expansion: Expansion) -> Bound:
        """One bounded interval times one monomial that holds the whole expansion."""
        bounds = self.bounds(expansion)
        monomial = bounds[0][1] if bounds else S.Zero
        return self._relative(bounds, monomial), monomial

    def range(self, expansion: Expansion) -> Interval:
        """The values of the expansion on the half-line."""
        if expansion.terms and expansion.terms[0][1] == 0:
            return self.constant(expansion.terms[0][0]) + self.range(without_first(expansion))
        interval, monomial = self.leading(expansion)
        size = self.size(monomial)
        if self.at_infinity and interval.sign == 0 and not size.is_bounded:
            return EVERYTHING  # as limits, 0 × ∞ can be anything
        return interval * size

    def _compare(self, first: Term | Bound, second: Term | Bound) -> int:
        return self.growth(second[1] - first[1])

    def _vanishes(self, coefficient: Expr) -> bool:
        return bool(
            coefficient == 0 or (coefficient.is_Add and not self.constant(coefficient).sign and sign(coefficient) == 0)
        )

    def collect(self, terms: Iterable[Term], errors: Iterable[Bound] = ()) -> Expansion:
        """The sum of some terms and errors."""
        sums: dict[Expr, Expr] = {}
        for coefficient, monomial in terms:
            sums[monomial] = sums.get(monomial, S.Zero) + coefficient
        largest_first = functools.cmp_to_key(self._compare)
        ordered = sorted(((c, m) for m, c in sums.items() if not self._vanishes(c)), key=largest_first)
        rest = sorted(errors, key=largest_first)
        kept = [term for term in ordered[: self.length] if not rest or self.growth(term[1] - rest[0][1]) > 0]
        rest += [(self.constant(c), m) for c, m in ordered if (c, m) not in kept]
        if not rest:
            return Expansion(tuple(kept))
        monomial = min(rest, key=largest_first)[1]
        return Expansion(tuple(kept), (self._relative(rest, monomial), monomial))

    def add(self, *parts: Expansion) -> Expansion:
        """The sum of expansions."""
        return self.collect((t for part in parts for t in part.terms), (p.error for p in parts if p.error))

    def multiply(self, left: Expansion, right: Expansion) -> Expansion:
        """The product of two expansions."""
        errors = []
        for error, other in ((left.error, right), (right.error, Expansion(left.terms))):
            if error and other != Expansion():
                interval, monomial = self.leading(other)
                errors.append((error[0] * interval, error[1] + monomial))
        return self.collect(((a * b, m + n) for a, m in left.terms for b, n in right.terms), errors)


def without_first(expansion: Expansion) -> Expansion:
    """All but the first exact term."""
    return Expansion(expansion.terms[1:], expansion.error)


def leading_sign(powers: tuple[Expr, ...]) -> int:
    """The sign of the first power that is not zero."""
    for k in powers:
        found = sign(k)
        if found is None:
            raise UnknownError("a power cannot be told from zero")
        if found:
            return found
    return 0
