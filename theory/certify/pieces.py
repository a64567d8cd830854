"""A function of one variable in smooth pieces, and its limits at their ends."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import sympy
from sympy import Expr, oo

from theory.certify.expansions import u
from theory.certify.tails import Limit, limit
from theory.exact.balls import enclose
from theory.exact.held_functions import substitute
from theory.exact.normal_form import sign
from theory.exact.printing import number_text, to_text
from theory.exact.switches import (
    Below,
    cases,
    has_no_value,
    known_sign,
)


class Piece(NamedTuple):
    """One smooth formula on the open interval (low, high)."""

    low: Expr
    high: Expr
    expr: Expr


def piecewise(pieces: Iterable[Piece], variable: Expr) -> Expr:
    """Pieces as one expression."""
    *first, last = pieces
    return cases(*((piece.expr, Below(variable, piece.high)) for piece in first), (last.expr, sympy.S.One))


def sympy_piecewise(pieces: Iterable[Piece], variable: Expr) -> Expr:
    """The same with sympy's own Piecewise, for users to differentiate and integrate."""
    *first, last = pieces
    return sympy.Piecewise(*((piece.expr, variable < piece.high) for piece in first), (last.expr, True))


def place(point: Expr | None) -> str:
    """A point, briefly, for a message."""
    if (
        point is None
        or not point.is_finite
        or point.is_NumberSymbol
        or (point.is_Rational and abs(point.p * point.q) < 10**4)
    ):
        return to_text(point)
    digits, _, exponent = number_text(enclose(point).lower, 9, "nearest").partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + (exponent and f"e{exponent}")


def are_equal(left: Expr, right: Expr) -> bool | None:
    """Whether two constants, which may be infinite, are equal. None where that cannot be told."""
    if left == right or oo in (left, -left, right, -right):
        return bool(left == right)
    found = known_sign(left - right)
    return None if found is None else found == 0


def is_below(left: Expr, right: Expr) -> bool:
    """Whether left < right, for constants that may be infinite. Raises if that cannot be told."""
    if left in (right, oo) or right == -oo:
        return False
    found = 1 if left == -oo or right == oo else sign(right - left)
    if found is None:
        raise ValueError(f"{place(left)} and {place(right)} could not be told apart: write them more plainly")
    return found == 1


def limit_at(expr: Expr, variable: Expr, point: Expr, side: int) -> Limit:
    """The limit at a point, from its right (side = 1) or from its left (side = -1)."""
    approach = -side * u if point in (oo, -oo) else point + side / u
    return limit(substitute(expr, {variable: approach}))


def check_continuity(pieces: Iterable[Piece], variable: Expr, name: str, whole: Expr = sympy.nan) -> None:
    """Raise unless neighbouring pieces are proved to meet, and to meet the `whole` formula where that has a value."""
    for left, right in itertools.pairwise(pieces):
        before = limit_at(left.expr, variable, left.high, -1).exact
        after = limit_at(right.expr, variable, right.low, 1).exact
        meet = None if before is None or after is None or has_no_value(before) else are_equal(before, after)
        between = substitute(whole, {variable: left.high})
        if meet and not has_no_value(between) and are_equal(before, between) is False:
            meet, after = False, between
        if meet is False:
            raise ValueError(f"{name} jumps from {place(before)} to {place(after)} at {variable} = {place(left.high)}")
        if meet is None:
            raise ValueError(f"{name} could not be shown to be continuous at {variable} = {place(left.high)}")
