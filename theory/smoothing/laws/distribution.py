"""What every law provides: one survival function, and closed forms where it has them."""

from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import sympy
from sympy import Expr, oo

from theory.certify.pieces import Piece, piecewise, sympy_piecewise
from theory.certify.rays import Ray, rays
from theory.exact.balls import enclose
from theory.exact.conditions import below
from theory.exact.frozen import Frozen
from theory.exact.parameters import invalid
from theory.exact.printing import to_text
from theory.exact.symbols import x
from theory.second_opinion.constants import TypedLaw


class ClosedPeak(NamedTuple):
    """A supremum in closed form: its value, whether it is attained, and where it is attained or approached."""

    value: Expr
    attained: bool | None
    at: Expr | None


class Distribution(Frozen):
    """A continuous law on the real line. Only `pieces` is required; the rest is derived or optional."""

    def pieces(self) -> tuple[Piece, ...]:
        """The survival function over the support, from left to right."""
        raise NotImplementedError

    @property
    def ends(self) -> tuple[Expr, Expr]:
        """The ends of the support."""
        pieces = self.pieces()
        return pieces[0].low, pieces[-1].high

    @cached_property
    def survival(self) -> Expr:
        """P(Z > x) on the support."""
        return sympy_piecewise(self.pieces(), x)

    @cached_property
    def rays(self) -> tuple[tuple[Ray, Expr], ...]:
        """Rays that cover the support from left to right, each with the survival function there."""
        return tuple((ray, piece.expr) for piece in self.pieces() for ray in fitted_rays(piece))

    @cached_property
    def typed(self) -> TypedLaw:
        """The law as text, for the second opinion."""
        return TypedLaw(*map(to_text, (piecewise(self.pieces(), x), *self.ends)))

    def demands(self) -> list[Any]:
        sizes = [value for name, value in self.arguments.items() if name in ("shape", "scale", "rate", "sigma", "df")]
        return [*super().demands(), *(below(0, size) for size in sizes if size is not None)]

    def closed_hazard_sup(self) -> ClosedPeak | None:
        """The supremum of the hazard rate, if it has a closed form."""
        return None

    def closed_mean(self) -> Expr | None:
        """The mean, if it has a closed form."""
        return None

    def closed_expected_max(self, N: Expr) -> Expr | None:
        """The expected maximum of N draws, if it has a closed form."""
        return None

    def expected_max_at_most(self, N: Expr) -> Expr | None:
        """A closed-form upper bound on the expected maximum of N draws, if one is known."""
        return None

    def generalized_hazard_at_most(self, a: Expr) -> Expr | None:
        """A closed-form upper bound on sup f/S^(1−a) for every a in (0, 1], if one is known."""
        return None

    def hazard_conditions(self) -> tuple[Expr, ...]:
        """The relations on symbolic parameters under which `closed_hazard_sup` holds."""
        return ()

    def mean_conditions(self) -> tuple[Expr, ...]:
        """The relations on symbolic parameters under which the closed mean and maximum hold."""
        return ()

    def assumptions(self) -> tuple[Expr, ...]:
        """The relations under which all of the closed forms hold."""
        return *self.conditions, *self.hazard_conditions(), *self.mean_conditions()


def as_law(law: object) -> Distribution:
    """The argument, if it is a law with all of its parameters."""
    if not isinstance(law, Distribution):
        raise invalid("law", law, 'a law, such as Frechet(2) or Law("1/(1+x^3)")')
    law.require_complete()
    return law


def _level(survival: Expr, point: Fraction) -> Fraction:
    lower, upper = enclose(survival, digits=1, at={x: point}, most_bits=256)
    return Fraction(min(max(lower, 0), 1) + max(min(upper, 1), 0)) / 2


def _reach(survival: Expr, origin: Fraction, side: int, level: Fraction) -> int:
    """The least k, roughly, for which the survival function has passed `level` at origin + side·2^k."""
    low, high = -1024, 1024
    while high - low > 1:
        middle = (low + high) // 2
        passed = side * (level - _level(survival, origin + side * Fraction(2) ** middle)) >= 0
        low, high = (low, middle) if passed else (middle, high)
    return high


def _unit(survival: Expr, origin: Fraction, side: int) -> Fraction:
    """About the distance over which half of the mass beyond `origin` is used up."""
    start = _level(survival, origin + side * Fraction(1, 2**1100))
    return Fraction(2) ** _reach(survival, origin, side, start / 2 if side > 0 else (1 + start) / 2)


def _median(survival: Expr) -> Fraction:
    """A short rational near the median of a law on the whole line."""
    guess = Fraction(0)
    for _ in range(200):
        level = _level(survival, guess)
        if abs(level - Fraction(1, 2)) < Fraction(1, 4):
            break
        side = 1 if level > Fraction(1, 2) else -1
        guess += side * Fraction(2) ** (_reach(survival, guess, side, Fraction(1, 2)) - 1)
    return guess


def fitted_rays(piece: Piece) -> list[Ray]:
    """Rays placed and scaled to where the mass is. That saves work; no bound depends on it."""
    low, high, survival = piece
    if low != -oo and high != oo:
        return rays(low, high)
    centre = _median(survival) if (low, high) == (-oo, oo) else Fraction(0)
    origin = centre if (low, high) == (-oo, oo) else Fraction(enclose(high if low == -oo else low).lower)
    unit = _unit(survival, origin, 1 if high == oo else -1)
    # Near 1, scaling gains nothing and costs sympy irrational factors.
    return rays(low, high, sympy.Rational(centre), sympy.Rational(1 if 1 / 4 <= unit <= 4 else unit))
