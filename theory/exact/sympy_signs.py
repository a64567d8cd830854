"""While theory works, Arb answers the questions that sympy would settle in floating point.

As it builds a formula, sympy asks for the signs of its constants, and takes them from two digits of `evalf`. It then
finds log(1 + 1e-10) to be zero, and its rule for sums finds 1/(N·T) − 1/2 positive. Other threads, and the user's
own calls to sympy, keep sympy's answers.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import sympy
from sympy import Expr
from sympy.core import exprtools, relational

from theory.exact.balls import UNKNOWN, Enclosure, enclose, is_at_work

MOST_BITS = 512


_floats_were_used = threading.Event()
_floats_were_used.set()  # before this module was loaded, for all we know


def forget_floats() -> None:
    """Empty sympy's cache if others have asked it for signs: it keeps the answers on formulas that we would share."""
    if _floats_were_used.is_set():
        _floats_were_used.clear()
        sympy.core.cache.clear_cache()


def _enclosure(expr: Expr) -> Enclosure:
    try:
        return enclose(expr, digits=1, most_bits=MOST_BITS) if expr.is_number else UNKNOWN
    except ValueError:  # not a function that Arb knows
        return UNKNOWN


def _sign(expr: Expr) -> int | None:
    lower, upper = _enclosure(expr)
    return (lower > 0) - (upper < 0) if lower > 0 or upper < 0 or lower == upper else None


def _has_sign(original: Any, expr: Expr, positive: bool) -> bool | None:
    found = _sign(expr)
    return None if found is None else found == (1 if positive else -1)


def _is_comparable(original: Any, expr: Expr) -> bool:
    return bool(original(expr)) if expr.is_Number else _sign(expr) is not None


def _difference(original: Any, left: Expr, right: Expr) -> Expr | None:
    """sympy reads only the sign of this."""
    if left.is_Number and right.is_Number:
        return original(left, right)
    found = _sign(left - right) if left.is_number and right.is_number else None
    return None if found is None else sympy.Integer(found)


def _nearest_to_zero(original: Any, expr: Expr) -> Expr | None:
    """sympy's rule is right for a constant plus a product of symbols, as in N·T − 1."""
    factors = sympy.Mul.make_args(expr.as_coeff_Add()[1])
    return original(expr) if all(factor.is_Symbol or factor.is_Rational for factor in factors) else None


def _answer(owner: Any, name: str, ours: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def either(*args: Any, **kwargs: Any) -> Any:
        if is_at_work():
            return ours(original, *args, **kwargs)
        _floats_were_used.set()
        return original(*args, **kwargs)

    setattr(owner, name, either)


_answer(Expr, "_eval_is_extended_positive_negative", _has_sign)
_answer(Expr, "_eval_is_comparable", _is_comparable)
_answer(relational, "_n2", _difference)
_answer(exprtools, "_monotonic_sign", _nearest_to_zero)
