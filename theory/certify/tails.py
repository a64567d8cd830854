"""What a formula in u does for all large u: its expansion, its range and its limit."""

import functools
import math
from typing import NamedTuple

import sympy
from sympy import Expr, S, exp, pi, sqrt

from theory.certify.expansions import (
    LOGS,
    Bound,
    Expansion,
    HalfLine,
    as_formula,
    exactly,
    leading_sign,
    scaled,
    split,
    u,
    without_first,
)
from theory.certify.intervals import (
    EVERYTHING,
    ONE,
    UNIT,
    ZERO,
    Interval,
    UnknownError,
    range_of,
)
from theory.exact.balls import End, precision
from theory.exact.held_functions import (
    GammaTail,
    HeldDecimal,
    StudentTail,
    exponential,
    gamma,
    plain_form,
    power,
    substitute,
)

LENGTHS = (3, 6, 10)
LIMIT_BITS = 512
LARGEST_MULTIPLIED_POWER = 4

_z = sympy.Dummy("z", real=True)
_SMOOTH = (sympy.sin, sympy.cos, sympy.atan, sympy.erfc, GammaTail, StudentTail)


@functools.lru_cache(maxsize=16384)
def _growth(monomial: Expr) -> int:
    powers, rest = split(monomial)
    if rest == 0:
        return leading_sign(powers)
    end = limit(monomial).interval
    if end.is_bounded or end.low == end.high:
        return 0 if end.is_bounded else end.sign
    raise UnknownError("two terms cannot be compared")


@functools.lru_cache(maxsize=4096)
def _taylor_coefficient(function: Expr, order: int) -> Expr:
    return function if order == 0 else _taylor_coefficient(function, order - 1).diff(_z) / order


class Tail(HalfLine):
    """Expands formulas. Each rule is an identity or an inequality for every u ≥ start."""

    def __init__(self, start: End, length: int) -> None:
        super().__init__(start, length)
        # A monomial is positive, so log u is one only beyond u = 1, log log u only beyond e, and so on.
        positive = LOGS if self.at_infinity else LOGS[: sum(value.low > 0 for value in self.logs_at_start)]
        self.expansions = {base: exactly(S.One, log) for base, log in zip((u, *positive), LOGS, strict=False)}

    def growth(self, monomial: Expr) -> int:
        return _growth(monomial)

    def expand(self, expr: Expr) -> Expansion:
        if expr not in self.expansions:
            self.expansions[expr] = self._build(expr)
        return self.expansions[expr]

    def _build(self, expr: Expr) -> Expansion:
        if not expr.free_symbols:
            return exactly(expr)
        if expr.is_Add:
            return self.add(*map(self.expand, expr.args))
        if expr.is_Mul:
            return functools.reduce(self.multiply, map(self.expand, expr.args))
        if expr.is_Pow:
            if expr.exp.free_symbols:
                return self._exp(expr.exp * sympy.log(expr.base))
            return self._power(self.expand(expr.base), expr.exp)
        if not expr.is_Function or any(argument.free_symbols for argument in expr.args[:-1]):
            raise UnknownError(f"no expansion of {expr}")
        argument = expr.args[-1]
        if expr.func == sympy.exp:
            return self._exp(argument)
        if expr.func == sympy.log:
            return self._log(self.expand(argument))
        if expr.func == sympy.erf:
            return self.expand(1 - sympy.erfc(argument))
        if expr.func == sympy.asinh:
            return self.expand(sympy.log(argument + sqrt(argument**2 + 1)))
        if isinstance(expr, sympy.Abs):
            return self.expand(self._sign(self.expand(argument)) * argument)
        if (plain := plain_form(expr)) is not None:
            return self.expand(plain)
        if expr.func not in _SMOOTH:
            raise UnknownError(f"no expansion of {expr}")
        return self._special(expr)

    def _sign(self, expansion: Expansion) -> int:
        found = self.leading(expansion)[0].sign
        if found == 0:
            raise UnknownError("a sign is not yet fixed")
        return found

    def _trend(self, expansion: Expansion) -> int:
        return self.growth(self.leading(expansion)[1]) if expansion != Expansion() else -1

    def _compose(self, function: Expr, centre: Expr, change: Expansion) -> Expansion:
        """function(centre + change), by Taylor's theorem. It must be smooth between the two."""
        hull = self.constant(centre) + (self.range(change) | Interval(ZERO))
        if self._trend(change) >= 0:
            values = range_of(function, {_z: self.constant(centre) + self.range(change)})
            return self.collect((), [(values, S.Zero)])
        parts, change_power = [], exactly(S.One)
        for order in range(self.length):
            coefficient = substitute(_taylor_coefficient(function, order), {_z: centre})
            parts.append(self.multiply(exactly(coefficient), change_power))
            change_power = self.multiply(change_power, change)
        remainder = range_of(_taylor_coefficient(function, self.length), {_z: hull})
        return self.add(*parts, self.multiply(Expansion((), (remainder, S.Zero)), change_power))

    def _about_first_term(self, expansion: Expansion) -> tuple[Expr, Expr, Expansion]:
        """c, m and e with expansion = c·m·(1 + e) and 1 + e > 0."""
        coefficient, monomial = expansion.terms[0]
        if self.constant(coefficient).sign != self._sign(expansion):
            raise UnknownError("the first term does not lead yet")
        return (
            coefficient,
            monomial,
            self.multiply(without_first(expansion), exactly(1 / coefficient, -monomial)),
        )

    def _power(self, base: Expansion, exponent: Expr) -> Expansion:
        if exponent.is_Integer and 0 < exponent <= LARGEST_MULTIPLIED_POWER:
            return functools.reduce(self.multiply, [base] * int(exponent))
        plain = exponent.args[0] if isinstance(exponent, HeldDecimal) else exponent
        if not plain.is_Integer and self._sign(base) < 0:
            raise UnknownError("a root of a negative number")
        if not base.terms:
            interval, monomial = self.leading(base)
            values = interval.power(int(plain) if plain.is_Integer else self.constant(exponent))
            return self.collect((), [(values, scaled(monomial, exponent))])
        coefficient, monomial, change = self._about_first_term(base)
        first = exactly(power(coefficient, exponent), scaled(monomial, exponent))
        return self.multiply(first, self._compose(_z**exponent, S.One, change))

    def _log(self, argument: Expansion) -> Expansion:
        if self._sign(argument) < 0:
            raise UnknownError("the logarithm of a negative number")
        if not argument.terms:
            interval, monomial = self.leading(argument)
            return self.add(Expansion((), (interval.log(), S.Zero)), self.expand(monomial))
        coefficient, monomial, change = self._about_first_term(argument)
        small = self._compose(sympy.log(_z), S.One, change)
        return self.add(exactly(sympy.log(coefficient)), self.expand(monomial), small)

    def _exp(self, exponent: Expr) -> Expansion:
        terms, error = self.expand(exponent)
        if error and self.growth(error[1]) > 0:
            return exactly(S.One, exponent)
        large = [(c, m) for c, m in terms if self.growth(m) > 0]
        constant = sympy.Add(*(c for c, m in terms if m == 0))
        small = Expansion(tuple(term for term in terms if term not in large and term[1] != 0), error)
        first = exactly(exponential(constant), sympy.Add(*(scaled(as_formula(m), c) for c, m in large)))
        return self.multiply(first, self._compose(exp(_z), S.Zero, small))

    def _special(self, call: Expr) -> Expansion:
        *parameters, z = call.args
        argument = self.expand(z)
        trend = self._trend(argument)
        if trend > 0 and call.func not in (sympy.sin, sympy.cos):
            return self._far(call, self._sign(argument))
        if call.func == GammaTail and self._sign(argument) > 0 and trend < 0:
            # Under the integral from 0 to z, exp(−s) lies between 1 − z and 1.
            below = power(z, parameters[0]) / gamma(parameters[0] + 1)
            return self.add(exactly(S.One), self._nearly(-below, -UNIT, z))
        function = call.func(*parameters, _z)
        if argument.terms and argument.terms[0][1] == 0:
            return self._compose(function, argument.terms[0][0], without_first(argument))
        return self._compose(function, S.Zero, argument)

    def _nearly(self, main: Expr, factor: Interval, small: Expr) -> Expansion:
        """main·(1 + factor·small)."""
        correction = self.multiply(Expansion((), (factor, S.Zero)), self.expand(small))
        return self.multiply(self.expand(main), self.add(exactly(S.One), correction))

    def _far(self, call: Expr, side: int) -> Expansion:
        """A special function whose argument tends to side·∞ and has that sign throughout."""
        *parameters, argument = call.args
        z = side * argument
        if call.func == sympy.atan:
            return self.expand(side * (pi / 2 - sympy.atan(1 / z)))
        if call.func == StudentTail:
            # Under the integral from z, (1 + df/s²)^(−(df+1)/2) lies between 1 − df(df+1)/(2z²) and 1.
            (df,) = parameters
            main = gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(pi)) * power(df, df / 2 - 1) * power(z, -df)
            beyond, whole = self._nearly(main, -UNIT, df * (df + 1) / (2 * z**2)), S.One
        elif call.func == sympy.erfc:
            beyond, whole = self._nearly(exp(-(z**2)) / (z * sqrt(pi)), -UNIT, 1 / (2 * z**2)), S(2)
        elif side > 0:
            beyond, whole = self._gamma_tail(parameters[0], z), S.One
        else:
            raise UnknownError("GammaTail of a negative number")
        return beyond if side > 0 else self.add(exactly(whole), self.multiply(exactly(S.NegativeOne), beyond))

    def _gamma_tail(self, shape: Expr, z: Expr) -> Expansion:
        # Γ(a, z) = z^(a−1)·e^(−z)·(1 + r·(a−1)/z), where r = ∫ (1 + s/z)^(a−2)·e^(−s) ds lies
        # between 1 and 1/(1 − (a−2)/z).
        denominator = self.range(self.expand(1 - (shape - 2) / z))
        if denominator.sign <= 0:
            raise UnknownError("the Gamma tail has not begun")
        main = power(z, shape - 1) * exponential(-z) / gamma(shape)
        return self._nearly(main, denominator.reciprocal() | Interval(ONE), (shape - 1) / z)


class Limit(NamedTuple):
    """An interval that holds every limit point, the limit itself if it is known exactly, and the terms needed."""

    interval: Interval
    exact: Expr | None
    length: int


@functools.lru_cache(maxsize=4096)
def limit(expr: Expr) -> Limit:
    """The limit of a formula as u → ∞."""
    best = Limit(EVERYTHING, None, LENGTHS[0])
    with precision(LIMIT_BITS):
        for length in LENGTHS:
            tail = Tail(math.inf, length)
            try:
                expansion = tail.expand(expr)
                interval = tail.range(expansion)
                constant = expansion.terms[0][0] if expansion.terms and expansion.terms[0][1] == 0 else S.Zero
                rest = tail.range(without_first(expansion) if constant != 0 else expansion)
            except UnknownError:
                continue
            exact = constant if rest.low == rest.high == 0 else None
            if interval.low == interval.high and not interval.is_bounded:
                exact = interval.sign * S.Infinity
            if best.interval is EVERYTHING or expansion.terms:
                best = Limit(interval, exact, length)
            if expansion.terms or expansion.error is None or expansion.error[0].sign:
                break
    return best


def leading_term(expr: Expr, start: End) -> Bound | None:
    """An interval c and a monomial m with expr in c·m for all u ≥ start, if one is found."""
    tail = Tail(start, limit(expr).length)
    try:
        return tail.leading(tail.expand(expr))
    except UnknownError:
        return None


def many_terms(expr: Expr, start: End) -> list[Bound] | None:
    """Intervals c and monomials m with expr in the sum of the c·m for all u ≥ start, if they are found."""
    tail = Tail(start, LENGTHS[-1])
    try:
        return tail.bounds(tail.expand(expr))
    except UnknownError:
        return None


def range_beyond(expr: Expr, start: End) -> Interval:
    """The values of a formula for all u ≥ start."""
    plain = range_of(expr, {u: Interval.between(start, math.inf)})
    tail = Tail(start, limit(expr).length)
    try:
        return plain & tail.range(tail.expand(expr))
    except UnknownError:
        return plain
