"""Cut a box along curves. Each piece is mapped from a box again, so the tactics only ever meet boxes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, S, oo

from theory.exact.boxes import Box, Span, fresh_variable, replaced, restricted
from theory.exact.formula import Requirement
from theory.exact.held_functions import GammaTail, HeldPower, StudentTail
from theory.exact.normal_form import factored
from theory.exact.printing import to_text
from theory.prover.edges import SignOf
from theory.prover.goals import substitute
from theory.prover.roots import zeros

MOST_CUTS = 6

_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.asinh)
_ALWAYS_SMOOTH = (sympy.Add, sympy.Mul, sympy.Symbol, sympy.erf, sympy.erfc, HeldPower, StudentTail, *_ENTIRE)


class Patch(NamedTuple):
    """The image of an open box. `values` gives each variable that is no longer one of the box's own."""

    box: Box
    values: tuple[tuple[Expr, Expr], ...] = ()

    def pull(self, expr: Expr) -> Expr:
        """A formula in the old variables as one on the box."""
        return substitute(expr, dict(self.values)) if self.values else expr

    def then(self, part: "Patch") -> "Patch":
        """A patch of this patch's box, as a patch in the old variables."""
        values = {old: part.pull(value) for old, value in self.values}
        return Patch(part.box, tuple((values | {k: v for k, v in part.values if k not in values}).items()))

    def __str__(self) -> str:
        fixed = [f"{old} = {to_text(value)}" for old, value in self.values if not old.name.endswith("'")]
        return ", ".join([*fixed, *map(str, self.box)])


def smoothness(expr: Expr) -> Iterator[Requirement]:
    """What must hold, innermost first, for a formula to be smooth. Raises if nothing will do."""
    if expr.has(sympy.nan, sympy.zoo, sympy.I, oo, -oo):
        raise ArithmeticError(f"{to_text(expr)} is not a real number")
    for node in dict.fromkeys(sympy.postorder_traversal(expr)):
        if isinstance(node, sympy.log) or (node.is_Pow and not node.exp.is_Integer):
            yield Requirement(node.args[0], "positive")
        elif node.is_Pow:
            yield from [Requirement(node.base, "nonzero")] if node.exp < 0 else []
        elif isinstance(node, sympy.tan):
            yield Requirement(sympy.cos(node.args[0]), "nonzero")
        elif isinstance(node, GammaTail):
            yield Requirement(node.args[1], "positive")
        elif node.free_symbols and not isinstance(node, _ALWAYS_SMOOTH):
            raise ArithmeticError(f"no method covers {to_text(node)}")


def obstacle(expr: Expr, box: Box, sign_of: SignOf) -> Expr | None:
    """The innermost part, itself smooth, whose sign keeps a formula from being shown smooth on the box."""
    for requirement in smoothness(expr):
        if sign_of(requirement.expr, box) not in ((1,) if requirement.need == "positive" else (1, -1)):
            return requirement.expr
    return None


def _between(box: Box, variable: Expr, low: Expr, high: Expr) -> Patch:
    if not (low.free_symbols or high.free_symbols):
        return Patch(replaced(box, variable, Span(variable, low, high)))
    new = fresh_variable(variable, box)
    if low == -oo or high == oo:
        value, span = high - new if low == -oo else low + new, Span(new, S.Zero, oo)
    else:
        value, span = low + (high - low) * new, Span(new, S.Zero, S.One)
    return Patch(replaced(box, variable, span), ((variable, value),))


def _clearances(span: Span, curve: Expr) -> list[Expr]:
    """The formulas that are positive where the curve is inside the span."""
    return [gap for gap, end in ((curve - span.low, span.low), (span.high - curve, span.high)) if end not in (oo, -oo)]


def _cut(box: Box, span: Span, curve: Expr, sign_of: SignOf, may_prepare: bool, depth: int) -> list[Patch] | None:
    """The parts below, on and above a curve; or, to prepare for that, parts on which the curve behaves."""
    rest = replaced(box, span.variable)
    trouble = obstacle(curve, rest, sign_of)
    if trouble is None:
        curve = factored(curve, rest).product()
        signs = {gap: sign_of(gap, rest) for gap in _clearances(span, curve)}
        if 0 in signs.values() or -1 in signs.values():
            return None
        trouble = next((gap for gap, found in signs.items() if found is None), None)
    if trouble is None:
        below, above = (_between(box, span.variable, *ends) for ends in ((span.low, curve), (curve, span.high)))
        return [below, Patch(rest, ((span.variable, curve),)), above]
    if not may_prepare or sign_of(trouble, rest) is not None:
        return None
    return [patch for patch, _ in by_sign(trouble, box, sign_of, depth=depth + 1)]


def cuts(expr: Expr, box: Box, spans: Sequence[Span], sign_of: SignOf, depth: int = 0) -> Iterator[list[Patch]]:
    """Partitions of the box along guessed zeros of a smooth formula, the simplest first."""
    guesses = [(span, curve) for span in spans for curve in zeros(expr, span.variable, box)]
    guesses.sort(key=lambda guess: not guess[1].is_rational_function())
    for may_prepare in (False, True):
        for span, curve in list(guesses):
            try:
                parts = _cut(box, span, curve, sign_of, may_prepare, depth)
            except ArithmeticError:
                continue
            if parts:
                guesses.remove((span, curve))
                yield parts


def by_sign(
    expr: Expr, box: Box, sign_of: SignOf, prefer: Sequence[Expr] = (), depth: int = 0
) -> list[tuple[Patch, int]]:
    """A partition of the box into patches, each with the one sign of a smooth formula on it."""
    if (found := sign_of(expr, box)) is not None:
        return [(Patch(box), found)]
    spans = sorted(restricted(box, expr), key=lambda span: span.variable not in prefer)
    parts = next(cuts(expr, box, spans, sign_of, depth), None) if depth < MOST_CUTS else None
    if parts is None:
        raise ArithmeticError(f"the sign of {to_text(expr)} was not settled")
    return [
        (part.then(patch), sign)
        for part in parts
        for patch, sign in by_sign(part.pull(expr), part.box, sign_of, prefer, depth + 1)
    ]
