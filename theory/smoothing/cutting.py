"""Cut a typed law or regulariser into smooth pieces with the prover's cutter, and show that each is defined."""

from collections.abc import Iterator

import sympy
from sympy import Expr, oo

from theory.certify.pieces import Piece, place
from theory.certify.rays import rays
from theory.certify.signs import Sign, is_positive_on
from theory.exact.balls import precision
from theory.exact.boxes import BITS, Box, Span, restricted, sampled_signs
from theory.exact.formula import SIGNS, Formula, Requirement
from theory.exact.held_functions import GammaTail, StudentTail, substitute
from theory.exact.normal_form import is_zero
from theory.exact.printing import to_text
from theory.exact.switches import Rounding, has_no_value, known_sign
from theory.prover.patches import Patch
from theory.prover.regions import without_switches

MOST_PIECES = 40


def _is_positive(expr: Expr, span: Span, strict: bool) -> Sign:
    variable, low, high = span
    if (low, high) == (-oo, oo):  # the rays leave out the middle
        middle = known_sign(substitute(expr, {variable: sympy.S.Zero}))
        if middle not in SIGNS["positive" if strict else "nonnegative"]:
            return Sign(None if middle is None else False, sympy.S.Zero)
    return is_positive_on(expr, variable, rays(low, high), strict)


def _sign_of(expr: Expr, box: Box) -> int | None:
    if not restricted(box, expr):
        return known_sign(expr)
    seen = set(sampled_signs(expr, box))
    if seen <= {0}:
        return 0 if is_zero(expr, box) else None
    side = seen.pop()
    return side if not seen and _is_positive(side * expr, box[0], strict=True).holds else None


def _branches(expr: Expr, span: Span) -> Iterator[tuple[Span, Expr]]:
    """The open intervals on which a formula takes one branch, from left to right."""
    for patch, branch in without_switches(expr, Patch((span,)), _sign_of):
        if patch.box:
            yield patch.box[0], branch


def _check_domain(requirement: Requirement, whole: Span, name: str) -> None:
    guarded = (span for span, applies in _branches(requirement.guard, whole) if applies != 0)
    for span, expr in (pair for part in guarded for pair in _branches(requirement.expr, part)):
        side = next(filter(None, sampled_signs(expr, (span,))), 1) if requirement.need == "nonzero" else 1
        found = _is_positive(side * expr, span, strict=requirement.need != "nonnegative")
        if not found.holds:
            verb = "is not" if found.holds is False else "could not be shown to be"
            raise ValueError(
                f"{name} {verb} defined all over ({place(span.low)}, {place(span.high)}): "
                f"{to_text(expr)} must be {requirement.need} there; look near {span.variable} = {place(found.at)}"
            )


def smooth_pieces(formula: Formula, variable: Expr, low: Expr, high: Expr, name: str) -> tuple[Piece, ...]:
    """The formula on (low, high), as pieces on which it is proved defined. Errors call it `name`."""
    parts = sympy.Tuple(formula.expr, *(need.expr for need in formula.requirements))
    for call in parts.atoms(Rounding, sympy.gamma, sympy.harmonic, sympy.LambertW, GammaTail, StudentTail):
        if call.args[0].has(variable):
            raise ValueError(f"{name} cannot hold {to_text(call)}: that argument of {call.func} must be a constant")
    whole = Span(variable, low, high)
    pieces: list[Piece] = []
    with precision(BITS):
        try:
            # Inner parts come first, so each switch is known to be defined before it is located.
            for requirement in dict.fromkeys(formula.requirements):
                _check_domain(requirement, whole, name)
            for span, branch in _branches(formula.expr, whole):
                if has_no_value(branch):
                    raise ValueError(f"{name} has no value on ({place(span.low)}, {place(span.high)})")
                if len(pieces) == MOST_PIECES:
                    raise ValueError(f"{name} has more than {MOST_PIECES} pieces")
                pieces.append(Piece(span.low, span.high, branch))
        except ArithmeticError as error:
            raise ValueError(
                f"cannot find where {name} changes branch, since {error}: "
                f"write it with Piecewise and conditions like {variable} < 1"
            ) from None
    return tuple(pieces)
