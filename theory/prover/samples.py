"""How near a goal comes to failing at a point, and a descent to where it comes nearest."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import sympy
from flint import arb
from sympy import Expr

from theory.exact.balls import evaluator
from theory.exact.boxes import Box, Ends, Values, place, sampled_signs
from theory.prover.goals import Goal

Objective = Callable[[Values], float]


def _position(ends: Ends, value: Fraction) -> float:
    low, high = ends
    if isinstance(low, float) and isinstance(high, float):
        return math.asinh(value)
    odds = Fraction(value - low if isinstance(low, Fraction) else 1)
    odds /= high - value if isinstance(high, Fraction) else 1
    return math.log(odds.numerator) - math.log(odds.denominator)


def is_plausible(goal: Goal) -> bool:
    """Whether no sample contradicts the goal."""
    return all(found >= goal.strict for found in sampled_signs(goal.expr, goal.box))


def margin(expr: Expr, variables: tuple[Expr, ...]) -> Callable[[Sequence[arb]], float]:
    """A formula relative to the size of its terms: 0 where its sign is unclear, ∞ where it has no value."""
    terms = [evaluator(term, variables) for term in sympy.Add.make_args(expr)]

    def at(point: Sequence[arb]) -> float:
        values = [term(point) for term in terms]
        total = sum(values, arb(0))
        if not total.is_finite():
            return math.inf
        if total.contains(0):
            return 0.0
        # The last term keeps the ratio informative for a formula that is a single product.
        ratio = total / (sum(map(abs, values), arb(0)) + (len(terms) == 1))
        return math.copysign(max(abs(float(ratio.mid())), 1e-300), 1 if total > 0 else -1)

    return at


def descend(objective: Objective, box: Box, start: Values, steps: int) -> Values:
    """A point near `start` where the objective is lower, by Nelder and Mead's method."""
    spans = [span.inner() for span in box]

    def vertex(position: list[float]) -> tuple[float, list[float]]:
        return objective(tuple(map(place, spans, position))), position

    def along(origin: list[float], target: list[float], share: float) -> tuple[float, list[float]]:
        return vertex([a + share * (b - a) for a, b in zip(origin, target, strict=True)])

    first = list(map(_position, spans, start))
    simplex = [vertex([z + 0.3 * (k == axis) for k, z in enumerate(first)]) for axis in range(-1, len(box))]
    for _ in range(steps):
        simplex.sort()
        best, worst = simplex[0], simplex[-1]
        if math.dist(best[1], worst[1]) < 1e-13:
            break
        centre = [sum(axis) / len(box) for axis in zip(*(v[1] for v in simplex[:-1]), strict=True)]
        trial = along(centre, worst[1], -1)
        if trial < best:
            trial = min(trial, along(centre, worst[1], -2))
        elif trial[0] >= simplex[-2][0]:
            trial = along(centre, min(trial, worst)[1], 0.5)
        if trial[0] < worst[0]:
            simplex[-1] = trial
        else:
            simplex[1:] = [along(best[1], other[1], 0.5) for other in simplex[1:]]
    return tuple(map(place, spans, min(simplex)[1]))


def valleys(objective: Objective, box: Box, most: int) -> list[Values]:
    """The lowest local minima of a function of one variable."""
    ends = box[0].inner()
    grid = [(place(ends, math.sinh(k / 16 + 0.01)),) for k in range(-64, 65)]
    heights = list(map(objective, grid))
    dips = [k for k in range(1, len(grid) - 1) if heights[k - 1] > heights[k] <= heights[k + 1]]
    return [descend(objective, box, grid[k], 60) for k in sorted(dips, key=heights.__getitem__)[:most]]


def roundings(values: Values) -> list[Values]:
    """Simpler points near this one, simplest first, and last the point itself."""

    def shortened(value: Fraction, digits: int) -> Fraction:
        unit = Fraction(10) ** (len(str(abs(value.numerator))) - len(str(value.denominator)) - digits)
        return round(value / unit) * unit

    found: list[Values] = []
    for digits in (0, 1, 2, 3, 4, 6, 9, 14, 30):
        found.append(tuple(shortened(value, digits) for value in values))
        found.append(tuple(value.limit_denominator(10**digits) for value in values))
    return list(dict.fromkeys([*found, values]))
