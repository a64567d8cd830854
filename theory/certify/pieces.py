"""Cut a formula with `if`, abs, min and max into smooth pieces, and show each is defined."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sympy
from sympy import Expr, oo

from theory.certify.expansions import u
from theory.certify.rays import rays
from theory.certify.roots import zeros
from theory.certify.signs import Sign, is_positive_on
from theory.certify.tails import Limit, limit
from theory.exact.balls import enclose, precision
from theory.exact.boxes import BITS, Span
from theory.exact.formula import SIGNS, Formula, Requirement
from theory.exact.held_functions import GammaTail, StudentTail, substitute
from theory.exact.normal_form import sign
from theory.exact.printing import number_text, to_text
from theory.exact.switches import (
    Below,
    Comparison,
    Rounding,
    Switch,
    cases,
    first_switch,
    has_no_value,
    held,
    known_sign,
)

MOST_PIECES = 40

_UNSUPPORTED = (Rounding, sympy.gamma, sympy.harmonic, sympy.LambertW)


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


def _inside(low: Expr, high: Expr) -> Expr:
    ray = rays(low, high)[-1]
    return ray.origin + ray.step * sympy.Rational(709, 997)


class _Cutter:
    def __init__(self, variable: Expr, name: str) -> None:
        self.variable, self.name = variable, name

    def keeps_sign(self, expr: Expr, low: Expr, high: Expr, strict: bool) -> Sign:
        if low == -oo and high == oo:
            middle = known_sign(substitute(expr, {self.variable: sympy.S.Zero}))
            if middle not in SIGNS["positive" if strict else "nonnegative"]:
                return Sign(None if middle is None else False, sympy.S.Zero)
        return is_positive_on(expr, self.variable, rays(low, high), strict)

    def sample_sign(self, expr: Expr, low: Expr, high: Expr) -> int:
        return -1 if known_sign(substitute(expr, {self.variable: _inside(low, high)})) == -1 else 1

    def branch(self, switch: Switch, low: Expr, high: Expr) -> Expr:
        """The one branch that a switch takes all over (low, high)."""
        side = self.sample_sign(switch.decider, low, high)
        # Where the two sides are equal, a comparison may have another answer, while min and max do not.
        strict = isinstance(switch, Comparison) and switch.branch(0) != switch.branch(side)
        found = self.keeps_sign(side * switch.decider, low, high, strict)
        if not found.holds:
            raise ValueError(
                f"cannot find where {self.name} changes branch near {self.variable} = {place(found.at)}: "
                f"write it with Piecewise and conditions like {self.variable} < 1"
            )
        return switch.branch(side)

    def crossings(self, decider: Expr, low: Expr, high: Expr) -> list[Expr]:
        """Points between low and high, in order, where a switch may change. Nothing rests on the list."""
        inside: dict[Expr, None] = {}
        with precision(BITS), contextlib.suppress(ArithmeticError):
            for root in zeros(decider, self.variable, (Span(self.variable, low, high),)):
                is_inside = known_sign(root - low) == known_sign(high - root) == 1
                if is_inside and all(known_sign(root - other) for other in inside):
                    inside[root] = None
        return sorted(inside, key=lambda root: enclose(root, 100).lower)

    def cut(self, formula: Formula, low: Expr, high: Expr) -> Iterator[Piece]:
        needs = formula.requirements
        trees = (formula.expr, *(part for need in needs for part in (need.guard, need.expr)))
        switch = next((found for found in map(first_switch, map(held, trees)) if found is not None), None)
        if switch is None:
            self.check_domain(formula, low, high)
            yield Piece(low, high, formula.expr)
            return
        for start, end in itertools.pairwise([low, *self.crossings(switch.decider, low, high), high]):
            if not is_below(start, end):
                raise ValueError(f"{self.name} changes branch too fast near {self.variable} = {place(start)}")
            taken = {switch: self.branch(switch, start, end)}
            guards = [substitute(held(need.guard), taken) for need in needs]
            kept = tuple(
                Requirement(substitute(held(need.expr), taken), need.need, guard)
                for need, guard in zip(needs, guards, strict=True)
                if guard != 0
            )
            yield from self.cut(Formula(substitute(held(formula.expr), taken), kept), start, end)

    def check_domain(self, formula: Formula, low: Expr, high: Expr) -> None:
        if any(has_no_value(need.expr) for need in formula.requirements) or has_no_value(formula.expr):
            raise ValueError(f"{self.name} has no value on ({place(low)}, {place(high)})")
        for requirement in dict.fromkeys(formula.requirements):
            expr, need = requirement.expr, requirement.need
            direction = self.sample_sign(expr, low, high) if need == "nonzero" else 1
            found = self.keeps_sign(direction * expr, low, high, strict=need != "nonnegative")
            if not found.holds:
                verb = "is not" if found.holds is False else "could not be shown to be"
                raise ValueError(
                    f"{self.name} {verb} defined all over ({place(low)}, {place(high)}): "
                    f"{to_text(expr)} must be {need} there; look near {self.variable} = {place(found.at)}"
                )


def _joined(pieces: Iterable[Piece], name: str) -> tuple[Piece, ...]:
    found = tuple(itertools.islice(pieces, MOST_PIECES + 1))
    if len(found) > MOST_PIECES:
        raise ValueError(f"{name} has more than {MOST_PIECES} pieces")
    return found


def smooth_pieces(formula: Formula, variable: Expr, low: Expr, high: Expr, name: str) -> tuple[Piece, ...]:
    """The formula on (low, high), as pieces on which it is proved defined. Errors call it `name`."""
    for call in sympy.Tuple(formula.expr, *(need.expr for need in formula.requirements)).atoms(*_UNSUPPORTED):
        if call.has(variable):
            raise ValueError(f"{name} cannot hold {to_text(call)}: only constants may use {call.func}")
    for call in formula.expr.atoms(GammaTail, StudentTail):
        if call.args[0].has(variable):
            raise ValueError(f"{name} cannot hold {to_text(call)}: the first argument must be a constant")
    return _joined(_Cutter(variable, name).cut(formula, low, high), name)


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
