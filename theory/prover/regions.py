"""Turn conditions into patches, and cut patches further until a formula is smooth on each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from theory.exact.boxes import Span
from theory.exact.formula import SIGNS
from theory.exact.printing import to_text
from theory.exact.switches import Comparison, first_switch, held
from theory.prover.edges import SignOf
from theory.prover.goals import substitute
from theory.prover.patches import Patch, by_sign, obstacle
from theory.prover.statement import Relation

MOST_PATCHES = 300


class Region(NamedTuple):
    """The points of a patch that satisfy some conditions which could not be solved."""

    patch: Patch
    unsolved: tuple[Relation, ...] = ()


def without_switches(
    expr: Expr, patch: Patch, sign_of: SignOf, may_overlap: bool = False
) -> Iterator[tuple[Patch, Expr]]:
    """Patches that partition a patch, each with the branch of abs, min, max or `if` that holds there.

    `expr` is in the variables of the patch's box, and may be a test. With `may_overlap`, a switch that
    cannot be located gives every branch on the whole patch.
    """
    expr = held(expr) if expr.has(sympy.Abs) else expr  # sympy writes the root of a square with its own
    switch = first_switch(expr)
    if switch is None:
        yield patch, expr
        return
    try:
        choices = list(signed(switch.decider, Patch(patch.box), sign_of))
    except ArithmeticError:
        if not may_overlap or isinstance(switch, Comparison):
            raise
        choices = [(Patch(patch.box), 1), (Patch(patch.box), -1)]
    for part, sign in choices:
        chosen = part.pull(substitute(expr, {switch: switch.branch(sign)}))
        yield from without_switches(chosen, patch.then(part), sign_of, may_overlap)


def smooth(expr: Expr, patch: Patch, sign_of: SignOf, may_overlap: bool = False) -> Iterator[tuple[Patch, Expr]]:
    """Patches that cover a patch, each with a smooth form of a formula that is defined all over it."""
    for piece, branch in without_switches(expr, patch, sign_of, may_overlap):
        trouble = obstacle(branch, piece.box, sign_of)
        if trouble is None:
            yield piece, branch
            continue
        for part, sign in by_sign(trouble, piece.box, sign_of):
            there, vanishing = part.pull(branch), part.pull(trouble)
            if sign == 0:
                there = _without_zero_powers(there, vanishing, part, sign_of)
            if part == Patch(piece.box) and there == branch:
                raise ArithmeticError(f"{to_text(branch)} is not smooth for {piece}")
            yield from smooth(there, piece.then(part), sign_of, may_overlap)


def _without_zero_powers(expr: Expr, zero: Expr, patch: Patch, sign_of: SignOf) -> Expr:
    """The formula with 0 for each positive power of a formula that is zero on the patch."""
    powers = [node for node in expr.atoms(sympy.Pow) if node.base == zero]
    known = [node for node in powers if obstacle(node.exp, patch.box, sign_of) is None]
    return substitute(expr, {node: sympy.S.Zero for node in known if sign_of(node.exp, patch.box) == 1})


def signed(expr: Expr, patch: Patch, sign_of: SignOf, prefer: Sequence[Expr] = ()) -> Iterator[tuple[Patch, int]]:
    """Patches that partition a patch, each with the one sign of a formula that is defined all over it."""
    for piece, branch in smooth(expr, patch, sign_of):
        for part, sign in by_sign(branch, piece.box, sign_of, prefer):
            yield piece.then(part), sign


def _satisfying(condition: Relation, patch: Patch, sign_of: SignOf) -> list[Patch]:
    """The patches on which a condition is defined and holds."""
    patches = [patch]
    for need in condition.requirements:
        if need.guard != 1:
            raise ArithmeticError("a condition has branches")
        found = [pair for old in patches for pair in signed(old.pull(need.expr), old, sign_of)]
        # A user may count (-1)^n as defined, so such points are never dropped.
        if need.exponent is not None and any(sign < 0 for _, sign in found):
            raise ArithmeticError("a condition may hold a power of a negative number")
        patches = [new for new, sign in found if sign in SIGNS[need.need] or need.exponent is not None]
    alone = [side for side in condition.sides if side.is_Symbol][:1]
    found = [pair for old in patches for pair in signed(old.pull(condition.expr), old, sign_of, alone)]
    return [patch for patch, sign in found if sign in condition.signs]


def _tightened(condition: Relation, integers: Sequence[Expr]) -> Relation:
    """A condition on whole numbers, with its bound moved to the nearest whole number."""
    if not condition.expr.free_symbols:
        return condition
    constant, rest = condition.expr.as_independent(*condition.expr.free_symbols, as_Add=True)
    scale, rest = rest.primitive() if rest.is_Add else rest.as_coeff_Mul(rational=True)
    scale, rest = abs(scale), rest if scale > 0 else -rest
    is_whole = all(
        node in integers or node.is_Integer or node.is_Add or node.is_Mul for node in sympy.preorder_traversal(rest)
    )
    if not (is_whole and constant.is_Rational and condition.signs in (SIGNS["positive"], SIGNS["nonnegative"])):
        return condition
    least = sympy.ceiling(-constant / scale) if 0 in condition.signs else sympy.floor(-constant / scale) + 1
    return condition._replace(expr=rest - least, signs=SIGNS["nonnegative"])


def parts_of(
    variables: Sequence[Expr], conditions: Sequence[Relation], integers: Sequence[Expr], sign_of: SignOf
) -> list[Region]:
    """Parts that hold every point which satisfies the conditions, largest first."""
    parts = [Region(Patch(tuple(map(Span, variables))))]
    # Plain bounds come first: they make the other conditions defined, and easy to solve.
    for condition in sorted(conditions, key=lambda c: (len(c.expr.free_symbols), len(c.requirements))):
        narrowed = []
        for patch, unsolved in parts:
            try:
                patches = _satisfying(_tightened(condition, integers), patch, sign_of)
                narrowed += [Region(new, unsolved) for new in patches]
            except (ArithmeticError, ValueError):
                narrowed.append(Region(patch, (*unsolved, condition)))
        too_many = len(narrowed) > MOST_PATCHES
        parts = [Region(patch, (*unsolved, condition)) for patch, unsolved in parts] if too_many else narrowed
    return sorted(parts, key=lambda part: -len(part.patch.box))
