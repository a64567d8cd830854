"""Cut an interval into rays, so that every awkward end is y → 0 or y → ∞ and every box is rational."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr, S, oo

from theory.certify.expansions import u
from theory.exact.balls import End
from theory.exact.held_functions import GammaTail, StudentTail, substitute
from theory.exact.normal_form import sign

y = sympy.Dummy("y", positive=True)

FURTHEST_BITS = 1 << 13


class Ray(NamedTuple):
    """The points origin + step·y for y in (0, length]. The length is 1 or ∞."""

    origin: Expr
    step: Expr
    length: End

    def pull(self, expr: Expr, variable: Expr) -> Expr:
        """A formula in `variable` as one in y."""
        return substitute(expr, {variable: self.origin + self.step * y})

    @property
    def runs_right(self) -> bool:
        """Whether the points grow with y."""
        if not (side := sign(self.step)):
            raise ValueError("two ends of an interval could not be told apart")
        return side > 0

    def point(self, place: End) -> Expr:
        """The point at y = place."""
        return self.origin + self.step * (oo if place == math.inf else sympy.Rational(place))


def rays(low: Expr, high: Expr, centre: Expr = S.Zero, unit: Expr = S.One) -> list[Ray]:
    """Rays, from left to right, that cover (low, high). On the whole line they leave out `centre`."""
    if low == -oo and high == oo:
        return [Ray(centre, -unit, math.inf), Ray(centre, unit, math.inf)]
    if low == -oo or high == oo:
        return [Ray(high, -unit, math.inf) if low == -oo else Ray(low, unit, math.inf)]
    return [Ray(low, (high - low) / 2, Fraction(1)), Ray(high, (low - high) / 2, Fraction(1))]


def _bits(number: Fraction) -> int:
    return number.numerator.bit_length() - number.denominator.bit_length()


@dataclass(frozen=True)
class Stretch:
    """The part of a ray from y = low to y = high: a box, or an end if it reaches 0 or ∞."""

    low: Fraction
    high: End

    @property
    def is_end(self) -> bool:
        """Whether the stretch reaches 0 or ∞."""
        return self.low == 0 or self.high == math.inf

    @property
    def size_bits(self) -> int:
        """How far the stretch lies from y = 1, in binary orders of magnitude."""
        return max(abs(_bits(Fraction(end))) for end in (self.low, self.high) if 0 < end < math.inf)

    @property
    def cut(self) -> Fraction:
        """Where to split: a box in its middle, geometric if it is wide; an end ever further out."""
        if self.is_end:
            stride = Fraction(2) ** max(1, self.size_bits // 2)
            return Fraction(self.high) / stride if self.low == 0 else self.low * stride
        high = Fraction(self.high)
        if high >= 4 * self.low:
            return self.low * Fraction(2) ** max(1, _bits(high / self.low) // 2)
        return (self.low + high) / 2

    def halves(self) -> tuple["Stretch", "Stretch"]:
        """The two sides of `cut`."""
        return Stretch(self.low, self.cut), Stretch(self.cut, self.high)

    @property
    def is_exhausted(self) -> bool:
        """Whether the stretch is too far out, or too thin, to split again."""
        if self.is_end:
            return self.size_bits > FURTHEST_BITS
        return (self.high - self.low) * 2**400 < self.low

    def as_tail(self, expr: Expr) -> tuple[Expr, Fraction]:
        """For an end: a formula in y as one in u → ∞, and the u from which it runs."""
        if self.low == 0:
            return substitute(expr, {y: 1 / u}), 1 / Fraction(self.high)
        return substitute(expr, {y: u}), self.low


def first_stretches(ray: Ray) -> Iterator[Stretch]:
    """The ends that together cover a ray."""
    yield Stretch(Fraction(0), Fraction(1))
    if ray.length == math.inf:
        yield Stretch(Fraction(1), math.inf)


class Budget:
    """A fixed amount of work, counted in evaluated terms and not in seconds, so that verdicts repeat."""

    TAIL_COST = 12
    BITS_PER_UNIT = 256

    def __init__(self, terms: int) -> None:
        self.left = terms

    def spend(self, size: int, is_tail: bool = False, extra_bits: int = 0) -> None:
        """Charge for one evaluation of a formula with `size` terms, at `extra_bits` above the usual precision."""
        self.left -= (size + 10) * (self.TAIL_COST if is_tail else 1 + extra_bits // self.BITS_PER_UNIT)

    @property
    def is_spent(self) -> bool:
        """Whether it is time to say "undecided"."""
        return self.left <= 0


def size_of(expr: Expr) -> int:
    """The number of distinct terms in a formula. An incomplete gamma or beta function costs as much as many."""
    return len(set(sympy.preorder_traversal(expr))) + 60 * len(expr.atoms(GammaTail, StudentTail))
