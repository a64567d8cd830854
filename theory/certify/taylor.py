"""Taylor forms: a polynomial and a remainder that enclose a function of one variable on a box."""

import functools
import operator
from fractions import Fraction

import sympy
from flint import arb, arb_poly, arb_series, ctx
from sympy import Expr

from theory.certify.intervals import EVERYTHING, ONE, ZERO, Interval, range_of
from theory.exact.balls import FUNCTIONS, rational
from theory.exact.held_functions import GammaTail, plain_form
from theory.exact.switches import Rounding, Switch

_ARGUMENT = sympy.Dummy("z", real=True)
_Frozen = dict[tuple[Expr, Expr], arb]
"""The range of a term of a sum, by the sum and the term."""

_NATIVE = {sympy.exp: "exp", sympy.log: "log", sympy.sin: "sin", sympy.cos: "cos", sympy.atan: "atan"}


@functools.lru_cache(maxsize=4096)
def _varies(expr: Expr) -> bool:
    return bool(expr.free_symbols)


@functools.lru_cache(maxsize=256)
def _at_argument(call: Expr) -> Expr:
    return call.func(*call.args[:-1], _ARGUMENT)


@functools.lru_cache(maxsize=256)
def _derivative(call: Expr) -> Expr:
    """The derivative of a function in its last argument, at `_ARGUMENT`."""
    if call.func not in FUNCTIONS or isinstance(call, Switch | Rounding) or any(map(_varies, call.args[:-1])):
        raise ValueError(f"no Taylor series of {call}")
    slope = _at_argument(call).diff(_ARGUMENT)
    if slope.has(sympy.Derivative, sympy.sign, sympy.Heaviside, sympy.polygamma, sympy.LambertW):
        raise ValueError(f"no Taylor series of {call}")
    return slope


def _coefficients(series: arb_series, length: int) -> list[arb]:
    if series.prec < length:  # Arb shortens a series silently, and pads it with zeros
        raise ValueError("the series was cut short")
    found = series.coeffs()[:length]
    return [*found, *[ZERO] * (length - len(found))]


class _Expander:
    """Series about every point of an interval at once.

    A `frozen` term counts as an unknown constant in its own sum, and nowhere else. So every value here must come from
    the series themselves: the range of the true formula need not hold the value at another choice of that constant.
    """

    def __init__(self, variable: Expr, series: arb_series, where: Interval, frozen: _Frozen) -> None:
        self.length = series.prec
        self.series: dict[Expr, arb_series | arb] = {variable: series}
        self.ranges, self.frozen = {variable: where}, frozen

    def expand(self, expr: Expr) -> arb_series | arb:
        if expr not in self.series:
            self.series[expr] = self.build(expr)
        return self.series[expr]

    def build(self, expr: Expr) -> arb_series | arb:
        if not _varies(expr):
            return range_of(expr, self.ranges).ball()
        if expr.is_Add:
            terms = (self.frozen[expr, t] if (expr, t) in self.frozen else self.expand(t) for t in expr.args)
            return functools.reduce(operator.add, terms)
        if expr.is_Mul:
            return functools.reduce(operator.mul, map(self.expand, expr.args))
        if expr.is_Pow:
            return self.power(expr)
        if isinstance(expr, sympy.Abs) and (side := range_of(expr.args[0], self.ranges).sign):
            return side * self.expand(expr.args[0])
        if (plain := plain_form(expr)) is not None:
            return self.expand(plain)
        inner = self.as_series(self.expand(expr.args[-1]))
        if expr.func in _NATIVE:
            return getattr(inner, _NATIVE[expr.func])()
        # Any other function is its value plus the integral of an elementary derivative.
        derivative = _derivative(expr)
        where = Interval(inner[0]) if self.frozen else range_of(expr.args[-1], self.ranges)
        if self.frozen and expr.func == GammaTail and not where.low >= 0:
            raise ValueError("another choice of a frozen term leaves the domain")
        slope = _Expander(_ARGUMENT, inner, where, {}).expand(derivative)
        value = range_of(_at_argument(expr), {_ARGUMENT: where})
        return (slope * inner.derivative()).integral() + value.ball()

    def coefficients(self, expr: Expr) -> list[arb]:
        try:
            return _coefficients(self.as_series(self.expand(expr)), self.length)
        except (ValueError, ZeroDivisionError):
            return [arb.nan()] * self.length

    def as_series(self, value: arb_series | arb) -> arb_series:
        return value if isinstance(value, arb_series) else arb_series([value], prec=self.length)

    def power(self, expr: Expr) -> arb_series:
        base = self.as_series(self.expand(expr.base))
        if not expr.exp.is_Integer:
            return (base.log() * self.expand(expr.exp)).exp()
        exponent = int(expr.exp)
        if exponent < 0:
            if base[0].contains(0):
                raise ZeroDivisionError
            base = base.inv()
        result = base
        for bit in bin(abs(exponent))[3:]:
            result = result * result * base if bit == "1" else result * result
        return result


def _negligible_terms(ranges: dict[Expr, Interval]) -> _Frozen:
    """Terms that barely move beside their sum. Their own derivatives may be huge, as beside a spike."""
    frozen = {}
    for total, image in ranges.items():
        if total.is_Add and image.sign:
            threshold = abs(image).low * arb(2) ** (16 - ctx.prec)
            for term in total.args:
                if term in ranges and not term.is_Atom and ranges[term].width < threshold:
                    frozen[total, term] = ranges[term].ball()
    return frozen


class _BoxExpander(_Expander):
    """Series about every point of a box, where a sum or product that cancels is taken from its series at the middle."""

    def __init__(self, variable: Expr, series: arb_series, where: Interval, frozen: _Frozen, middle: _Expander) -> None:
        super().__init__(variable, series, where, frozen)
        self.middle = middle

    def build(self, expr: Expr) -> arb_series | arb:
        plain = super().build(expr)
        if not ((expr.is_Add or expr.is_Mul) and isinstance(plain, arb_series)):
            return plain
        central = self.middle.as_series(self.middle.expand(expr))
        if not plain[0].rad() > 8 * abs(central[1]):  # the ball is not much wider than the value really moves
            return plain
        # Taylor's theorem for each derivative, with the last one's range over the box as the remainder.
        wide = _coefficients(plain, self.length)
        polynomial = arb_poly([*_coefficients(central, self.length - 1), wide[-1]])
        narrow = polynomial(arb_poly([arb(0, 1), 1]))
        return arb_series([narrow[k] if narrow[k].rad() < c.rad() else c for k, c in enumerate(wide)], prec=self.length)


def _identity(where: Interval, step: arb, length: int) -> arb_series:
    ctx.cap = max(ctx.cap, length)
    return arb_series([where.ball(), step], prec=length)


def series_at(expr: Expr, variable: Expr, where: Interval, length: int) -> list[arb]:
    """The first Taylor coefficients about every point of `where`. They are not finite where that fails."""
    return _Expander(variable, _identity(where, ONE, length), where, {}).coefficients(expr)


class TaylorForm:
    """For every s in [−1, 1], f(middle + s·radius) lies in Σ coefficients[k]·s^k, with balls for coefficients."""

    def __init__(self, expr: Expr, variable: Expr, low: Fraction, high: Fraction, order: int) -> None:
        self.expr, self.variable, self.order = expr, variable, order
        self.box = Interval.between(low, high)
        self.middle, self.radius = Interval(rational((low + high) / 2)), rational((high - low) / 2)
        self.ranges = {variable: self.box}
        self.plain_range = range_of(expr, self.ranges)

    @functools.cached_property
    def coefficients(self) -> list[arb] | None:
        """None where the function is not smooth enough on the box, or the box is too wide to tell."""
        frozen = _negligible_terms(self.ranges)
        middle = _Expander(self.variable, _identity(self.middle, self.radius, self.order), self.middle, frozen)
        box = _BoxExpander(self.variable, _identity(self.box, self.radius, self.order + 1), self.box, frozen, middle)
        remainder = box.coefficients(self.expr)
        if not all(coefficient.is_finite() for coefficient in remainder):
            return None
        found = [*middle.coefficients(self.expr), remainder[-1]]
        return found if all(coefficient.is_finite() for coefficient in found) else None

    def range(self) -> Interval:
        """The function's values on the box."""
        if self.coefficients is None:
            return self.plain_range
        constant, *others = self.coefficients
        odd = sum((c.abs_upper() for c in others[::2]), ZERO)
        low = sum((min(c.lower(), ZERO) for c in others[1::2]), constant - odd)
        high = sum((max(c.upper(), ZERO) for c in others[1::2]), constant + odd)
        return Interval(low, high) & self.plain_range

    def average(self) -> Interval:
        """The function's mean value over the box."""
        if self.coefficients is None:
            return EVERYTHING
        # A coefficient may differ from point to point within its ball, so odd powers cancel only in the middle.
        terms = (arb(0, c.rad()) if k % 2 else c for k, c in enumerate(self.coefficients))
        return Interval(sum((term / (k + 1) for k, term in enumerate(terms)), ZERO))
