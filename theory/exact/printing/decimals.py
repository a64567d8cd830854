"""Rationals in decimals: exactly, or rounded in a stated direction."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Literal

from sympy import Expr, Rational

from theory.exact.held_functions import HeldDecimal, HeldPower

Rounding = Literal["up", "down", "nearest"]

MOST_EXACT_DIGITS = 60

_MODES = {"up": ROUND_CEILING, "down": ROUND_FLOOR, "nearest": ROUND_HALF_EVEN}


def rounded(number: Fraction, digits: int, rounding: Rounding) -> Decimal:
    """A rational to this many significant digits, rounded exactly."""
    context = Context(prec=digits, rounding=_MODES[rounding])
    return context.divide(Decimal(number.numerator), Decimal(number.denominator))


def number_text(number: Fraction | float, digits: int, rounding: Rounding, latex: bool = False) -> str:
    """A rational or an infinity in decimals, with an exponent where it is very large or small."""
    if isinstance(number, float) and math.isinf(number):
        return ("-" if number < 0 else "") + (r"\infty" if latex else "inf")
    decimal = rounded(Fraction(number), digits, rounding)
    if -5 <= decimal.adjusted() < max(digits, 7):
        return f"{decimal:f}"
    mantissa, _, exponent = f"{decimal:e}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if latex else f"{mantissa}e{int(exponent)}"


def _significant_digits(number: Rational) -> float:
    """How many digits the exact decimal has: infinitely many if it does not end."""
    decimal = rounded(Fraction(number.p, number.q), MOST_EXACT_DIGITS, "nearest")
    return len(decimal.as_tuple().digits) if Fraction(decimal) == Fraction(number.p, number.q) else math.inf


def exact_decimal(number: Rational, latex: bool = False) -> str | None:
    """The decimal that equals a rational, if there is one."""
    if math.isinf(_significant_digits(number)):
        return None
    return number_text(Fraction(number.p, number.q), MOST_EXACT_DIGITS, "nearest", latex)


def reads_as_decimal(number: Rational) -> bool:
    """Whether a person would write it in decimals: 8.5 and 0.904, but 1/2, 8/5 and 1/128."""
    if number.q == 1 or (abs(number.p) < 10 and number.q < 100):
        return False
    return _significant_digits(number) <= math.log10(abs(number.p)) + 3


def _is_nonnegative(factor: Expr) -> bool:
    """A root is, wherever it is real."""
    return bool(factor.is_nonnegative or (factor.is_Pow and factor.exp.is_integer is False))


def shortened(bound: Expr, digits: int) -> Expr:
    """An upper bound with its long decimals rounded up, in each place where that can only raise it."""
    if isinstance(bound, HeldDecimal):
        number = bound.args[0]
        return HeldDecimal(Rational(Fraction(rounded(Fraction(number.p, number.q), digits, "up"))))
    if not bound.has(HeldDecimal):
        return bound
    if bound.is_Add or (bound.is_Mul and all(map(_is_nonnegative, bound.args))):
        return bound.func(*(shortened(part, digits) for part in bound.args))
    if (bound.is_Pow or isinstance(bound, HeldPower)) and all(part.is_nonnegative for part in bound.args):
        return bound.func(shortened(bound.args[0], digits), bound.args[1])
    return bound
