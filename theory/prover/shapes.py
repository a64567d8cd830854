"""Reduce a goal by where its formula is least: at an end, at a turning point, or part by part."""

import itertools
from collections.abc import Iterator

from sympy import Expr, oo

from theory.exact.boxes import Span, replaced, sampled_signs
from theory.exact.normal_form import (
    derivative,
    factored,
    is_zero,
    tidy,
)
from theory.prover.edges import SignOf, limit_at_end
from theory.prover.goals import Goal, Reduction, substitute
from theory.prover.patches import Patch, cuts
from theory.prover.samples import is_plausible


def _at_end(goal: Goal, span: Span, upper: bool, strict: bool, sign_of: SignOf) -> Goal | None:
    value = limit_at_end(goal.expr, goal.box, span, upper, sign_of)
    return None if value is None else Goal.of(value, goal.box, strict)


def _strictness(goal: Goal) -> tuple[tuple[bool, bool], ...]:
    """For a strict goal either the shape or the ends must be strict."""
    return ((True, False), (False, True)) if goal.strict else ((False, False),)


def by_monotonicity(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """A formula that is monotone in a variable is least at one end."""
    expr = tidy(goal.expr, goal.box)
    for span, side in itertools.product(goal.box, (1, -1)):
        slope = side * derivative(expr, span.variable)
        for steep, clear in _strictness(goal):
            shape = Goal.of(slope, goal.box, steep)
            if is_plausible(shape) and (end := _at_end(goal, span, side < 0, clear, sign_of)):
                verb, place = ("increases", span.low) if side > 0 else ("decreases", span.high)
                reason = f"it {verb} with {span.variable}, so check the slope and the limit at {{}}"
                yield Reduction(reason, [place], [shape, end])


def by_concavity(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """A formula that is concave in a variable is least at one of the two ends."""
    expr = tidy(goal.expr, goal.box)
    for span in goal.box:
        if span.low == -oo or span.high == oo:
            continue
        bend = -derivative(derivative(expr, span.variable), span.variable)
        options = [(True, False, False), (False, True, False), (False, False, True)]
        for curved, *clear in options if goal.strict else [(False, False, False)]:
            shape = Goal.of(bend, goal.box, curved)
            if is_plausible(shape):
                low, high = (_at_end(goal, span, upper, clear[upper], sign_of) for upper in (False, True))
                if low and high:
                    reason = f"it is concave in {span.variable}, so check that and the limits at {{}} and {{}}"
                    yield Reduction(reason, [span.low, span.high], [shape, low, high])


def _changes_sign(expr: Expr, goal: Goal) -> bool:
    return {1, -1} <= set(sampled_signs(expr, goal.box))


def by_turning_point(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """A formula that falls and then rises in a variable is least where it turns."""
    expr = tidy(goal.expr, goal.box)
    for span in goal.box:
        slope = derivative(expr, span.variable)
        if not _changes_sign(slope, goal):
            continue
        for parts in itertools.islice(cuts(slope, goal.box, [span], sign_of), 2):
            if len(parts) != 3 or parts[1].box != replaced(goal.box, span.variable):
                continue
            below, turn, above = parts
            simple = factored(slope, goal.box).product()
            falls, rises = -below.pull(simple), above.pull(simple)
            subgoals = [Goal.of(falls, below.box, False), Goal.of(rises, above.box, False)]
            reason = f"it is least at {span.variable} = {{}}: check the slope before and after, and the value"
            least = Goal.of(turn.pull(expr), turn.box, goal.strict)
            yield Reduction(reason, [turn.pull(span.variable)], [*subgoals, least])


def split_into(goal: Goal, parts: list[Patch]) -> Reduction:
    """The goal on each part of a partition of its box."""
    # The formula is continuous, so a weak inequality on the open parts holds on the cuts between them.
    kept = [part for part in parts if goal.strict or len(part.box) == len(goal.box)]
    subgoals = [Goal.of(part.pull(goal.expr), part.box, goal.strict) for part in kept]
    moves = [move for part in parts for move in part.values]
    reason = "split the range, with " + " or ".join(f"{variable} = {{}}" for variable, _ in moves)
    return Reduction(reason, [value for _, value in moves], subgoals)


def by_cases(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Cut the box where a factor, a slope or a curvature changes sign, or else at a zero."""
    expr = tidy(goal.expr, goal.box)
    for span in goal.box:
        slope = derivative(expr, span.variable)
        for function in (expr, slope, derivative(slope, span.variable)):
            may_vanish = function is expr or _changes_sign(function, goal)
            if may_vanish and (parts := next(cuts(function, goal.box, [span], sign_of), None)):
                yield split_into(goal, parts)
                break


def by_ordering(goal: Goal, sign_of: SignOf) -> Iterator[Reduction]:
    """Say which of two interchangeable variables is the larger."""
    for first, second in itertools.combinations(goal.box, 2):
        a, b = first.variable, second.variable
        if first[1:] == second[1:] and is_zero(goal.expr - substitute(goal.expr, {a: b, b: a}), goal.box):
            for parts in itertools.islice(cuts(a - b, goal.box, [first], sign_of), 1):
                kept = parts[1:] if goal.strict else parts[2:]
                subgoals = [Goal.of(part.pull(goal.expr), part.box, goal.strict) for part in kept]
                yield Reduction(f"by symmetry {a} >= {b}, so put {a} = {{}}", [parts[2].pull(a)], subgoals)
