"""Interval arithmetic on exact ends, with infinity allowed.

A ball cannot hold [0, ∞) or [1e-40, 1], and these are what tails and wide boxes need. Everything here
runs inside `balls.precision`. A result holds the expression's value at every point of the box
*where the expression is defined*; showing that it is defined is the caller's job.
"""

import functools
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy
from flint import arb
from sympy import Expr

from theory.exact.balls import FUNCTIONS, Enclosure, End, ends, evaluator, rational
from theory.exact.held_functions import GammaTail, HeldPower, StudentTail
from theory.exact.switches import Abs, Max, Min, ceiling, floor

ZERO, ONE, INFINITY = arb(0), arb(1), arb.pos_inf()


class UnknownError(ArithmeticError):
    """The method cannot bound this expression here."""


def _below(ball: arb) -> arb:
    return ball if ball.is_exact() and not ball.is_nan() else ball.lower() if ball.is_finite() else -INFINITY


def _above(ball: arb) -> arb:
    return ball if ball.is_exact() and not ball.is_nan() else ball.upper() if ball.is_finite() else INFINITY


class Interval:
    """The reals from `low` to `high`, two exact Arb numbers."""

    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb | None = None) -> None:
        """From the bottom of one ball to the top of another, or of the same."""
        self.low, self.high = _below(low), _above(low if high is None else high)

    @classmethod
    def between(cls, low: End, high: End) -> "Interval":
        """The interval between two Fractions or infinities."""
        return cls(*(rational(end) if isinstance(end, Fraction) else arb(end) for end in (low, high)))

    def __repr__(self) -> str:
        return f"Interval({self.low.str(8, radius=False)}, {self.high.str(8, radius=False)})"

    @property
    def is_bounded(self) -> bool:
        """Whether both ends are finite."""
        return bool(self.low.is_finite() and self.high.is_finite())

    @property
    def sign(self) -> int:
        """1 or -1 if every member has that sign, else 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    @property
    def width(self) -> arb:
        """An upper bound on high − low."""
        return _above(self.high - self.low)

    def ball(self) -> arb:
        """A ball that holds the interval."""
        return self.low.union(self.high)

    def enclosure(self) -> Enclosure:
        """The ends as Fractions."""
        lower = ends(self.low).lower if self.low.is_finite() else float(self.low)
        return Enclosure(lower, ends(self.high).upper if self.high.is_finite() else float(self.high))

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(max(self.low, other.low), min(self.high, other.high))

    def __or__(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __abs__(self) -> "Interval":
        return (self | -self) & Interval(ZERO, INFINITY) if self.sign == 0 else self if self.low > 0 else -self

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __mul__(self, other: "Interval") -> "Interval":
        if self.low > 0 and other.low > 0 and self.is_bounded and other.is_bounded:
            return Interval(self.low * other.low, self.high * other.high)
        products = [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(map(_below, products)), max(map(_above, products)))

    def reciprocal(self) -> "Interval":
        """1/self."""
        if self.low >= 0 and self.high > 0:
            low = 1 / self.high if self.high.is_finite() else ZERO
            return Interval(low, INFINITY if self.low == 0 else 1 / self.low if self.low.is_finite() else ZERO)
        return -(-self).reciprocal() if self.high <= 0 and self.low < 0 else EVERYTHING

    def increasing(self, function: Callable[[arb], arb], limits: "Interval") -> "Interval":
        """The image under an increasing function whose values fill `limits`."""

        def at(end: arb) -> arb:
            return function(end) if end.is_finite() else limits.high if end > 0 else limits.low

        return Interval(at(self.low), at(self.high)) & limits

    def exp(self) -> "Interval":
        """exp(self)."""
        image = self.increasing(arb.exp, NONNEGATIVE)
        # Arb gives up on exp(10^100), which is still large.
        return image & Interval(self.low, INFINITY) if self.low > 0 else image

    def log(self) -> "Interval":
        """log(self), over its positive part."""
        if not self.high > 0:
            return EVERYTHING
        return Interval(self.low if self.low > 0 else -INFINITY, self.high).increasing(arb.log, EVERYTHING)

    def power(self, exponent: "int | Interval") -> "Interval":
        """self**exponent. An exponent that is no int needs a base that is not negative."""
        if isinstance(exponent, Interval):
            if self.high == 0 and exponent.low > 0:
                return Interval(ZERO)
            return (exponent * self.log()).exp()
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent % 2:
            return self.increasing(lambda end: end**exponent, EVERYTHING)
        return abs(self).increasing(lambda end: end**exponent, NONNEGATIVE)


def _product(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return a * b
    return ZERO if a == 0 or b == 0 else INFINITY if (a > 0) == (b > 0) else -INFINITY


EVERYTHING = Interval(-INFINITY, INFINITY)
NONNEGATIVE = Interval(ZERO, INFINITY)
UNIT = Interval(ZERO, ONE)
SIGNED_UNIT = Interval(-ONE, ONE)


def _wave(function: Callable[[arb], arb], crest: float, angle: Interval) -> Interval:
    """sin or cos, which has a crest at `crest` turns."""
    if not angle.is_bounded:
        return SIGNED_UNIT
    image = Interval(function(angle.low)) | Interval(function(angle.high))
    for turn, extreme in ((crest, ONE), (crest + 0.5, -ONE)):
        turns = Interval(angle.low / (2 * arb.pi()) - turn, angle.high / (2 * arb.pi()) - turn)
        if not turns.low.ceil() > turns.high.floor():
            image |= Interval(extreme)
    return image & SIGNED_UNIT


def _survival(kind: Any, support: Interval, parameter: Interval, argument: Interval) -> Interval:
    shape = parameter.ball()
    return -(argument & support).increasing(lambda z: -FUNCTIONS[kind](shape, z), -UNIT)


def _by_balls(kind: Any, *arguments: Interval) -> Interval:
    if not all(argument.is_bounded for argument in arguments):
        return EVERYTHING
    return Interval(FUNCTIONS[kind](*(argument.ball() for argument in arguments)))


_IMAGES: dict[Any, Callable[..., Interval]] = {
    sympy.Add: lambda *terms: functools.reduce(operator.add, terms),
    sympy.Mul: lambda *factors: functools.reduce(operator.mul, factors),
    sympy.Pow: Interval.power,
    HeldPower: Interval.power,
    sympy.exp: Interval.exp,
    sympy.log: Interval.log,
    sympy.Abs: abs,
    Abs: abs,
    Min: lambda *parts: Interval(min(p.low for p in parts), min(p.high for p in parts)),
    Max: lambda *parts: Interval(max(p.low for p in parts), max(p.high for p in parts)),
    sympy.sin: lambda z: _wave(arb.sin, 0.25, z),
    sympy.cos: lambda z: _wave(arb.cos, 0.0, z),
    sympy.atan: lambda z: z.increasing(arb.atan, Interval(-arb.pi() / 2, arb.pi() / 2)),
    sympy.sinh: lambda z: z.increasing(arb.sinh, EVERYTHING),
    sympy.asinh: lambda z: z.increasing(arb.asinh, EVERYTHING),
    sympy.cosh: lambda z: abs(z).increasing(arb.cosh, Interval(ONE, INFINITY)),
    sympy.tanh: lambda z: z.increasing(arb.tanh, SIGNED_UNIT),
    sympy.erf: lambda z: z.increasing(arb.erf, SIGNED_UNIT),
    sympy.erfc: lambda z: (-z).increasing(lambda end: (-end).erfc(), Interval(ZERO, arb(2))),
    floor: lambda z: z.increasing(arb.floor, EVERYTHING),
    ceiling: lambda z: z.increasing(arb.ceil, EVERYTHING),
    GammaTail: functools.partial(_survival, GammaTail, NONNEGATIVE),
    StudentTail: functools.partial(_survival, StudentTail, EVERYTHING),
}


@functools.lru_cache(maxsize=4096)
def _constant(expr: Expr) -> Callable[[tuple[()]], arb] | None:
    return None if expr.free_symbols else evaluator(expr)


def range_of(expr: Expr, known: dict[Expr, Interval]) -> Interval:
    """Enclose `expr`, given intervals for its symbols. `known` also gains every subexpression's range."""
    found = known.get(expr)
    if found is not None:
        return found
    if constant := _constant(expr):
        found = Interval(constant(()))
    elif expr.is_Pow and expr.exp.is_Integer:
        found = range_of(expr.base, known).power(int(expr.exp))
    elif expr.func in _IMAGES:
        found = _IMAGES[expr.func](*[range_of(argument, known) for argument in expr.args])
    elif expr.func in FUNCTIONS:
        found = _by_balls(expr.func, *[range_of(argument, known) for argument in expr.args])
    else:
        raise UnknownError(f"no interval form of {expr}")
    known[expr] = found
    return found
