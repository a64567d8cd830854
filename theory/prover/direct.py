"""Ways to settle a goal outright: enclosures, positive coefficients, and branch and bound."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx
from sympy import Expr, S

from theory.certify.intervals import Interval, range_of
from theory.certify.rays import Budget, rays
from theory.certify.signs import is_positive_on, satisfies
from theory.exact.balls import End, rational
from theory.exact.boxes import Box, Values, place
from theory.exact.normal_form import Quotient, derivative, is_zero, sign, tidy
from theory.prover.goals import Goal, Reduction, charge, intervals, size, substitute
from theory.prover.samples import margin, roundings, valleys

MOST_COEFFICIENTS = 20_000
RAY_WORK = 12_000
MOST_BOXES = 1500


def by_enclosure(goal: Goal) -> Reduction | None:
    """Interval arithmetic over the whole box."""
    if not goal.box:
        found = sign(goal.expr)
        return Reduction("by evaluation") if found is not None and found >= goal.strict else None
    return (
        Reduction("by interval arithmetic")
        if satisfies(range_of(goal.expr, intervals(goal.box)), goal.strict)
        else None
    )


def _has_open_range(kernel: Expr) -> bool:
    """Whether a kernel attains no extreme on an open box: it uses each variable once, and never turns."""
    nodes = [node for node in sympy.preorder_traversal(kernel) if node.free_symbols]
    symbols = [node for node in nodes if node.is_Symbol]
    scales = [part for node in nodes if node.is_Mul for part in node.args if not part.free_symbols]
    return (
        len(symbols) == len(set(symbols))
        and all(map(sign, scales))
        and all(
            node.is_Symbol
            or isinstance(node, sympy.Add | sympy.Mul | sympy.exp | sympy.log | sympy.erf | sympy.atan)
            or (node.is_Pow and node.exp.is_Rational and not node.exp.is_even)
            for node in nodes
        )
    )


def _kernel_range(kernel: Expr, box: Box) -> tuple[End, End]:
    """Rationals, or infinities, that a kernel stays between; strictly so for a constant."""
    for span in box:
        if span.variable == kernel:
            return span.outer()
    grid, slack = 2**80, 0 if kernel.free_symbols else 1
    low, high = range_of(kernel, intervals(box)).enclosure()
    return (
        Fraction(math.floor(low * grid) - slack, grid) if -grid < low < grid else -math.inf,
        Fraction(math.ceil(high * grid) + slack, grid) if -grid < high < grid else math.inf,
    )


def _weights(low: End, high: End, a: Any, b: Any) -> tuple[Any, Any] | None:
    """A number of the range as a quotient of two forms in weights a, b ≥ 0, the second of them positive."""
    start, end = (fmpq(e.numerator, e.denominator) if isinstance(e, Fraction) else None for e in (low, high))
    if start is None or end is None:
        return None if start is end else (end * a - b if start is None else start * a + b, a)
    return start * a + end * b, a + b


def by_coefficients(goal: Goal) -> Reduction | None:
    """Write each kernel by its distances from the ends of its range, and see no negative coefficient."""
    quotient = Quotient(goal.expr)
    degrees = [max(0, int(degree)) for degree in quotient.numerator.degrees()]
    if not quotient.denominator.is_constant() or math.prod(d + 1 for d in degrees) > MOST_COEFFICIENTS:
        return None
    count = len(degrees)
    ring, polynomial = fmpq_mpoly_ctx.get(("w", 2 * count), "lex"), quotient.numerator / quotient.denominator
    forms, is_free = [], []
    for k, kernel in enumerate(quotient.kernels):
        weights = _weights(*_kernel_range(kernel, goal.box), ring.gen(k), ring.gen(count + k))
        forms.append(weights or (ring.gen(count + k), ring.gen(k)))
        is_free.append(weights is None)
    if len(forms) < count:
        return None
    homogeneous = {(*p, *(d - k for d, k in zip(degrees, p, strict=True))): c for p, c in polynomial.terms()}
    terms = list(ring.from_dict(homogeneous).compose(*(f[0] for f in forms), *(f[1] for f in forms)).terms())
    if any(c < 0 or any(p[count + k] % 2 for k in range(count) if is_free[k]) for p, c in terms):
        return None
    if goal.strict:
        # A kernel that may sit at an end of its range has a zero weight there, and some term must survive.
        touching = [k for k in range(count) if is_free[k] or not _has_open_range(quotient.kernels[k])]
        patterns = {tuple(p[count + k] for k in touching) for p, _ in terms}
        ends = [(0, degrees[k]) if _is_bounded(quotient.kernels[k], goal.box) else (0,) for k in touching]
        if not patterns.issuperset(itertools.product(*ends)):
            return None
    return Reduction("written in the distances of its parts from their bounds, it has no negative term")


def _is_bounded(kernel: Expr, box: Box) -> bool:
    return all(isinstance(end, Fraction) for end in _kernel_range(kernel, box))


def _tight_points(goal: Goal) -> Iterator[Expr]:
    """Rational points inside the span at which the formula is exactly zero."""
    ((variable, _, _),) = goal.box
    low, high = goal.box[0].inner()
    relative = margin(goal.expr, (variable,))

    def height(values: Values) -> float:
        return relative([rational(values[0])])

    for bottom in valleys(height, goal.box, 4):
        for (value,) in roundings(bottom) if height(bottom) < 1e-12 else ():
            if low < value < high and value.denominator <= 10**6 and height((value,)) == 0:
                if is_zero(substitute(goal.expr, {variable: sympy.Rational(value)}), ()):
                    yield sympy.Rational(value)
                break


def on_a_line(goal: Goal, budget: Budget) -> Iterator[Reduction]:
    """One variable: expansions at the ends and at the zeros, and Taylor forms between them."""
    if len(goal.box) != 1:
        return
    ((variable, low, high),) = goal.box
    charge(budget, 20 * size(goal.expr))
    tight = sorted(set(_tight_points(goal)))
    stops = tight or ([S.Zero] if low.is_infinite and high.is_infinite else [])
    if tight and goal.strict:
        return
    for start, end in itertools.pairwise([low, *stops, high]):
        charge(budget, 1500)
        if not is_positive_on(goal.expr, variable, rays(start, end), goal.strict, RAY_WORK).holds:
            charge(budget, RAY_WORK // 2)
            return
    at_zero = [] if tight else [Goal(substitute(goal.expr, {variable: s}), (), goal.strict) for s in stops]
    zero = f"it is zero at {variable} = {', '.join(['{}'] * len(tight))}; elsewhere " if tight else ""
    yield Reduction(
        zero + "by series with bounded remainders at the ends, and Taylor enclosures between", tight, at_zero
    )


def by_bisection(goal: Goal, budget: Budget) -> Iterator[Reduction]:
    """Several variables, with room to spare: bisect, with the mean value theorem on each part."""
    if len(goal.box) < 2:
        return
    expr, variables = tidy(goal.expr, goal.box), [span.variable for span in goal.box]
    slopes = [derivative(expr, variable) for variable in variables]
    queue = deque([([span.outer() for span in goal.box], 0)])
    # The mean value theorem needs a centre inside the box, where the formula is smooth.
    inner = [span.inner() for span in goal.box]
    for count in range(MOST_BOXES):
        if not queue:
            yield Reduction(f"by interval arithmetic on {count} boxes")
            return
        charge(budget, size(expr) // 3)
        sides, depth = queue.popleft()
        ranges = {v: Interval.between(*side) for v, side in zip(variables, sides, strict=True)}
        if satisfies(range_of(expr, ranges), goal.strict):
            continue
        middle = [_middle(*side) for side in sides]
        centre = {v: Interval(rational(value)) for v, value in zip(variables, middle, strict=True)}
        values = range_of(expr, dict(centre))
        if not values.low > 0:
            return
        if all(low < mid < high for (low, high), mid in zip(inner, middle, strict=True)):
            for variable, slope in zip(variables, slopes, strict=True):
                values += range_of(slope, ranges) * (ranges[variable] - centre[variable])
            if satisfies(values, goal.strict):
                continue
        k = depth % len(sides)
        for half in ((sides[k][0], middle[k]), (middle[k], sides[k][1])):
            queue.append(([*sides[:k], half, *sides[k + 1 :]], depth + 1))


def _middle(low: End, high: End) -> Fraction:
    """The middle of a bounded side; of a half-line, a point that doubles the distance from zero."""
    finite = [abs(end) for end in (low, high) if isinstance(end, Fraction)]
    if len(finite) == 1:
        return Fraction(low + finite[0] + 1 if high == math.inf else high - finite[0] - 1)
    return place((low, high), 0)
