"""What a proof is made of: goals on open boxes, and steps.

Every formula in a goal is *smooth* on its box: no denominator vanishes, and every logarithm and root is of
something positive. `cases` establishes that, and each tactic keeps it.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, oo

from theory.certify.intervals import Interval
from theory.certify.rays import Budget, size_of
from theory.exact import held_functions
from theory.exact.balls import enclose
from theory.exact.boxes import BITS, Box, restricted
from theory.exact.printing import to_text

LARGEST_EXPONENT = 10**40

_EXPONENTIAL = (sympy.Pow, sympy.exp, sympy.sinh, sympy.cosh, sympy.erfc)


class OutOfWorkError(Exception):
    """The budget is spent."""


def charge(budget: Budget, terms: int) -> None:
    """Pay for some work, or end the search."""
    budget.spend(terms)
    if budget.is_spent:
        raise OutOfWorkError


size = functools.lru_cache(maxsize=8192)(size_of)


def moderate(exponent: Expr) -> Expr:
    """An exponent, unless it is a constant so large that sympy would never return from its power."""
    if not exponent.free_symbols and not exponent.has(sympy.nan, sympy.zoo, sympy.I, oo, -oo):
        lower, upper = enclose(exponent, 1, most_bits=BITS)
        if lower < -LARGEST_EXPONENT or upper > LARGEST_EXPONENT:
            raise ArithmeticError("an exponent is too large")
    return exponent


def substitute(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitute, or raise ArithmeticError at a tower of constants or a comparison of non-reals."""
    fixed = {old for old, new in values.items() if not new.free_symbols}
    try:
        for node in sympy.postorder_traversal(expr) if fixed else ():
            if isinstance(node, _EXPONENTIAL) and node.args[-1].free_symbols <= fixed:
                moderate(held_functions.substitute(node.args[-1], values))
        return held_functions.substitute(expr, values)
    except (TypeError, ValueError):
        raise ArithmeticError(f"{to_text(expr)} has no real value at a point") from None


def intervals(box: Box) -> dict[Expr, Interval]:
    """The box as `range_of` wants it."""
    return {span.variable: Interval.between(*span.outer()) for span in box}


class Goal(NamedTuple):
    """expr > 0 (if strict) or expr ≥ 0, all over a box."""

    expr: Expr
    box: Box
    strict: bool

    @classmethod
    def of(cls, expr: Expr, box: Box, strict: bool) -> "Goal":
        """The goal, without the variables that it does not use."""
        return cls(expr, restricted(box, expr), strict)

    def __str__(self) -> str:
        region = " for " + ", ".join(map(str, self.box)) if self.box else ""
        return f"{to_text(self.expr)} {'>' if self.strict else '>='} 0{region}"


class Reduction(NamedTuple):
    """Why a goal holds if some others do. `reason` has a {} for each formula, printed only if needed."""

    reason: str
    formulas: Sequence[Expr] = ()
    subgoals: Sequence[Goal] = ()


class ProofLine(NamedTuple):
    """A line of a proof, and the lines that it rests on."""

    text: str
    because: Sequence["ProofLine"] = ()

    def lines(self, depth: int = 0) -> Iterator[str]:
        """The proof as an indented outline."""
        yield "  " * depth + self.text
        for step in self.because:
            yield from step.lines(depth + 1)
