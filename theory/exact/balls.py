"""Evaluate sympy expressions in Arb's ball arithmetic, and export the results as exact rationals."""

import functools
import math
import operator
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple, ParamSpec, TypeVar

import sympy
from flint import arb, ctx, fmpq
from sympy import Expr

from theory.exact.held_functions import (
    GammaTail,
    HeldDecimal,
    HeldGamma,
    HeldHarmonic,
    HeldPower,
    LambertW,
    StudentTail,
)

End = Fraction | float
"""An end of an enclosure: a Fraction, or ±math.inf."""

MOST_BITS = 1 << 14
LARGEST_EXPONENT = 1 << 17

# Arb's and mpmath's precisions belong to the process, and sympy changes mpmath's as it works.
_PRECISION_LOCK = threading.RLock()

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def exclusive(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Let one thread at a time into a public function that uses sympy, mpmath or Arb."""

    @functools.wraps(function)
    def locked(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with _PRECISION_LOCK:
            return function(*args, **kwargs)

    return locked


def is_at_work() -> bool:
    """Whether this thread is inside `exclusive` or `precision`."""
    return bool(_PRECISION_LOCK._is_owned())  # type: ignore[attr-defined]


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this precision, and give the caller's precision and series length back afterwards."""
    with _PRECISION_LOCK:
        saved = ctx.prec, ctx.cap
        ctx.prec = bits
        try:
            yield
        finally:
            ctx.prec, ctx.cap = saved


class Enclosure(NamedTuple):
    """Exact ends between which a real number, or an infinity, lies."""

    lower: End
    upper: End

    def has_digits(self, digits: int) -> bool:
        """Whether the ends agree to this many significant digits."""
        if self.lower == self.upper:
            return True
        if isinstance(self.lower, float) or isinstance(self.upper, float):
            return False
        return bool((self.upper - self.lower) * 10**digits <= min(abs(self.lower), abs(self.upper)))

    def minus(self, other: "Enclosure") -> "Enclosure":
        """The differences. A Fraction may be too large to mix with a float, so infinite ends are kept apart."""
        ends = ((self.lower, other.upper, -math.inf), (self.upper, other.lower, math.inf))
        return Enclosure(*(a - b if isinstance(a, Fraction) and isinstance(b, Fraction) else far for a, b, far in ends))

    @property
    def size(self) -> End:
        """The largest absolute value inside."""
        return max(-self.lower, self.upper)


UNKNOWN = Enclosure(-math.inf, math.inf)


def rational(number: Fraction) -> arb:
    """A ball around a Fraction."""
    return arb(fmpq(number.numerator, number.denominator))


def _exact_end(point: arb, outward: int) -> End:
    mantissa, exponent = (int(part) for part in point.man_exp())
    size, sign = exponent + mantissa.bit_length(), (1 if mantissa > 0 else -1)
    # Numbers like exp(-exp(800)) do not fit in a Fraction, so the end moves outward.
    if size > LARGEST_EXPONENT:
        return sign * math.inf if sign == outward else Fraction(sign << (LARGEST_EXPONENT - 1))
    if size < -LARGEST_EXPONENT:
        return Fraction(sign, 1 << LARGEST_EXPONENT) if sign == outward else Fraction(0)
    return mantissa * Fraction(2) ** exponent


def ends(ball: arb) -> Enclosure:
    """The ends of a ball, rounded outward. A ball that is not finite says nothing."""
    if not ball.is_finite():
        return UNKNOWN
    return Enclosure(_exact_end(ball.lower(), -1), _exact_end(ball.upper(), 1))


def _student_tail(df: arb, z: arb) -> arb:
    if abs(z) > 1:
        beyond = (df / (df + z * z)).beta_lower(df / 2, arb(0.5), regularized=True) / 2
        return beyond if z > 0 else 1 - beyond
    slope = ((df + 1) / 2).gamma() / (df / 2).gamma() / (df * arb.pi()).sqrt()
    return 0.5 - slope * z * (-z * z / df).hypgeom_2f1(0.5, (df + 1) / 2, 1.5)


def _harmonic(index: arb) -> arb:
    return (index + 1).digamma() + arb.const_euler()


_CONSTANTS: dict[Expr, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
}

FUNCTIONS: dict[Any, Callable[..., arb]] = {
    sympy.Add: lambda *terms: functools.reduce(operator.add, terms),
    sympy.Mul: lambda *factors: functools.reduce(operator.mul, factors),
    sympy.Min: lambda *balls: functools.reduce(arb.min, balls),
    sympy.Max: lambda *balls: functools.reduce(arb.max, balls),
    sympy.Pow: operator.pow,
    HeldPower: operator.pow,
    HeldDecimal: operator.pos,
    sympy.Abs: abs,
    sympy.sign: arb.sgn,
    sympy.floor: arb.floor,
    sympy.ceiling: arb.ceil,
    sympy.gamma: arb.gamma,
    HeldGamma: arb.gamma,
    sympy.harmonic: _harmonic,
    HeldHarmonic: _harmonic,
    **dict.fromkeys((sympy.LambertW, LambertW), lambda z, branch=0: z.lambertw(0 if branch == 0 else -1)),
    GammaTail: lambda shape, z: arb.nan() if z < 0 else z.gamma_upper(shape, regularized=1),
    StudentTail: _student_tail,
    **{
        getattr(sympy, name): getattr(arb, name)
        for name in (
            "exp",
            "log",
            "sin",
            "cos",
            "tan",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "asinh",
            "erf",
            "erfc",
        )
    },
}

_Evaluator = Callable[[Sequence[arb]], arb]


def _without_cancellation(expr: Expr, variables: tuple[Expr, ...]) -> _Evaluator | None:
    """c·exp(u) − c as c·expm1(u), which keeps its digits in far tails."""
    constant, term = expr.as_coeff_Add()
    coefficient, factor = term.as_coeff_Mul()
    if constant + coefficient != 0 or not isinstance(factor, sympy.exp):
        return None
    scale, exponent = evaluator(coefficient, variables), evaluator(factor.args[0], variables)
    return lambda point: scale(point) * exponent(point).expm1()


def _integer_power(base: _Evaluator, exponent: int) -> _Evaluator:
    def evaluate(point: Sequence[arb]) -> arb:
        ball = base(point)
        if exponent < 0 or not ball.contains(0):
            return ball**exponent
        # Arb's own power of a ball around zero is not a number.
        size = ball.abs_upper() ** exponent
        return size.union(-size if exponent % 2 else arb(0))

    return evaluate


@functools.lru_cache(maxsize=4096)
def evaluator(expr: Expr, variables: tuple[Expr, ...] = ()) -> _Evaluator:
    """Compile `expr` into a function of one ball for each variable. Call it inside `precision`."""
    if expr in variables:
        return operator.itemgetter(variables.index(expr))
    if expr.is_Rational:
        number = fmpq(int(expr.p), int(expr.q))
        return lambda point: arb(number)
    if expr is sympy.nan:
        return lambda point: arb.nan()
    if expr in _CONSTANTS:
        return lambda point: _CONSTANTS[expr]()
    if expr.is_Add and (stable := _without_cancellation(expr, variables)):
        return stable
    if expr.is_Pow and expr.exp.is_Integer:
        return _integer_power(evaluator(expr.base, variables), int(expr.exp))
    if expr.func not in FUNCTIONS:
        raise ValueError(f"cannot evaluate {expr} as a real number")
    function = FUNCTIONS[expr.func]
    arguments = [evaluator(argument, variables) for argument in expr.args]
    return lambda point: function(*[argument(point) for argument in arguments])


def enclose(
    expr: Expr, digits: int = 30, at: Mapping[Expr, Fraction] | None = None, most_bits: int = MOST_BITS
) -> Enclosure:
    """Enclose a constant, or a formula at a rational point, to this many digits if Arb can."""
    if expr.is_Rational:
        return Enclosure(Fraction(expr.p, expr.q), Fraction(expr.p, expr.q))
    if expr in (sympy.oo, -sympy.oo):
        return Enclosure(float(expr), float(expr))
    point = at or {}
    evaluate = evaluator(expr, tuple(point))
    bits = 4 * digits + 32
    while True:
        with precision(bits):
            result = ends(evaluate([rational(value) for value in point.values()]))
        if result.has_digits(digits) or bits >= most_bits:
            return result
        bits *= 4


def approximate(expr: Expr) -> float:
    """A constant as a float, correct to its last digit or so."""
    lower, upper = found = enclose(expr, digits=18)
    if found.size > 1e308 and expr.is_finite is not False:
        raise ValueError(f"{expr} is not a real number that a float can hold")
    return float((lower + upper) / 2)
