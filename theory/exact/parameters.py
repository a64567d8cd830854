"""Turn what users pass as a parameter into an exact, checked sympy expression."""

import difflib
import math
import numbers
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from sympy import Expr

from theory.exact.balls import exclusive
from theory.exact.formula import Formula, parse
from theory.exact.normal_form import plainest, sign
from theory.exact.printing import to_text
from theory.exact.switches import has_no_value, held
from theory.exact.symbols import SHARED, N, T, delta
from theory.exact.syntax import shorten

Parameter: TypeAlias = int | float | Fraction | str | Expr

GAME_SYMBOLS = (N, T, delta)
MOST_DIGITS = 100
LARGEST_COUNT = 10**30


def invalid(name: str, value: object, allowed: str) -> ValueError:
    """The error for a bad parameter: its name, the value given and what is allowed."""
    shown = to_text(value) if isinstance(value, Expr) else repr(value)
    return ValueError(f"{name} must be {allowed}, not {shown if len(shown) <= 80 else shorten(shown)}")


def suggestion(word: str, known: Any) -> str:
    """The end of a message about an unknown word: the nearest known one, or all of them."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"did you mean {by_lower_case[close[0]]}?" if close else f"choose from {', '.join(known)}"


def _as_written(number: Expr) -> Expr:
    """A sympy Float as the decimal that it prints as: a double's shortest, or all the digits of a longer one."""
    return sympy.Rational(repr(float(number)) if number._prec <= 53 and 1e-300 < abs(number) < 1e300 else str(number))


def _convert(value: Any, name: str, signed: bool = False, known: Mapping[str, Expr] = SHARED) -> Expr:
    if isinstance(value, str):
        try:
            expr = parse(value, known, invent=lambda other: sympy.Symbol(other, real=True)).expr
            own = expr.free_symbols.difference(known.values())
            # Whoever writes abs(a) allows a to be negative.
            if signed or not own or any(switch.has(*own) for switch in expr.atoms(sympy.Abs)):
                return expr
            return parse(value, known, invent=lambda other: sympy.Symbol(other, positive=True)).expr
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    if isinstance(value, Expr):
        # A user's own Symbol("N") means our N.
        shared = {s: known[s.name] for s in value.free_symbols if s.name in known}
        floats = {f: _as_written(f) for f in value.atoms(sympy.Float)}
        expr = held(value, shared | floats)
        return expr if has_no_value(expr) else plainest(expr)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise invalid(name, value, "a number, a formula in a string or a sympy expression")
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if not math.isfinite(value):
        return sympy.S(float(value))
    return sympy.Rational(Fraction(str(value)))


@exclusive
def exact(
    value: Any, name: str, may_use: Collection[Expr] = GAME_SYMBOLS, infinite: bool = False, signed: bool = False
) -> Expr:
    """A real parameter. It may hold those of our symbols in `may_use`, and the user's own.

    The user's stand for positive numbers, unless the parameter is `signed`, like a location.
    """
    expr = _convert(value, name, signed, SHARED | {symbol.name: symbol for symbol in may_use})
    if infinite and expr in (sympy.oo, -sympy.oo):
        return expr
    if has_no_value(expr) or expr.is_real is False:
        raise invalid(name, value, "a finite real number")
    for symbol in SHARED.values():
        if symbol in expr.free_symbols and symbol not in may_use:
            raise invalid(name, value, f"free of {symbol}")
    return expr


@exclusive
def function_of(variable: Expr, value: Any, name: str, may_use: Collection[Expr] = ()) -> Formula:
    """A formula in one variable and no other symbol but `may_use`, with the requirements of its domain."""
    if not isinstance(value, str | Expr):
        raise invalid(name, value, f"a formula in {variable}")
    try:
        return parse(as_typed(value), {symbol.name: symbol for symbol in (variable, *may_use)})
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


@exclusive
def as_typed(value: str | Expr) -> str:
    """A formula as text."""
    return value if isinstance(value, str) else to_text(_convert(value, "a formula"))


@exclusive
def is_positive(expr: Expr, or_zero: bool = False) -> bool | None:
    """Whether expr > 0 (or ≥ 0). None says that it depends on the symbols; a constant is decided or refused."""
    if expr.free_symbols:
        known: bool | None = expr.is_nonnegative if or_zero else expr.is_positive
        return known
    if (found := sign(expr)) is None:
        raise ValueError(f"{shorten(to_text(expr))} could not be told from zero: write it more plainly")
    return found > 0 or (or_zero and found == 0)


def _violates(expr: Expr, or_zero: bool = False) -> bool:
    return is_positive(expr, or_zero) is False


def positive(value: Any, name: str, may_use: Collection[Expr] = GAME_SYMBOLS, or_zero: bool = False) -> Expr:
    """A parameter above zero. One with symbols is checked again when they get their values."""
    expr = exact(value, name, may_use)
    if _violates(expr, or_zero):
        raise invalid(name, value, "at least 0" if or_zero else "positive")
    return expr


def proportion(value: Any, name: str, may_use: Collection[Expr] = GAME_SYMBOLS) -> Expr:
    """A parameter strictly between 0 and 1."""
    expr = exact(value, name, may_use)
    if _violates(expr) or _violates(1 - expr):
        raise invalid(name, value, "strictly between 0 and 1")
    return expr


def count(value: Any, name: str, least: int = 1, may_use: Collection[Expr] = GAME_SYMBOLS) -> Expr:
    """A whole number, or an expression with symbols that stands for one."""
    expr = exact(value, name, may_use)
    is_too_small = bool(expr.free_symbols) and _violates(expr - least, or_zero=True)
    if is_too_small or not (expr.free_symbols or (expr.is_Integer and least <= expr <= LARGEST_COUNT)):
        raise invalid(name, value, f"a whole number from {least} to 10^30")
    return expr


def whole(value: Any, name: str, least: int, most: int) -> int:
    """A whole number in a range, with no symbols."""
    expr = None if value is None else exact(value, name)
    if expr is None or not (expr.is_Integer and least <= expr <= most):
        raise invalid(name, value, f"a whole number from {least} to {most:,}")
    return int(expr)


def digit_count(digits: Any) -> int:
    """The number of significant digits asked for."""
    return whole(digits, "digits", 1, MOST_DIGITS)


def flag(value: Any, name: str) -> bool:
    """True or False, and nothing that merely looks like it, such as "no"."""
    if value not in (True, False):
        raise invalid(name, value, "True or False")
    return bool(value)


def choice(value: Any, name: str, options: Collection[str]) -> str:
    """One of a few words."""
    if not isinstance(value, str) or value not in options:
        raise invalid(name, value, "one of " + ", ".join(map(repr, options)))
    return value
