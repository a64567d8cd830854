"""Look for rational points that satisfy a statement's conditions and break it. Finding none means nothing."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import sympy
from sympy import Expr

from theory.certify.rays import Budget
from theory.exact.balls import enclose, evaluator, rational
from theory.exact.boxes import Point, Values, points
from theory.exact.formula import SIGNS
from theory.exact.switches import known_sign
from theory.prover.goals import charge, size, substitute
from theory.prover.regions import Region
from theory.prover.samples import descend, margin, roundings, valleys
from theory.prover.statement import Relation, Statement

MOST_BITS = 4096
LARGEST_VALUE = 10**1001
MOST_CANDIDATES = 8


def value_at(expr: Expr, point: Point) -> Expr:
    """A formula at a point, as an exact constant."""
    return substitute(expr, {name: sympy.Rational(value) for name, value in point.items()})


def sign_at(expr: Expr, point: Point) -> int:
    """The certified sign of a formula at a point where it is defined. Raises if it is unclear."""
    ball = evaluator(expr, tuple(point))(list(map(rational, point.values())))
    if ball > 0 or ball < 0:  # it may be too small for the ends of an enclosure
        return 1 if ball > 0 else -1
    lower, upper = enclose(expr, 1, point, MOST_BITS)
    if lower > 0 or upper < 0 or lower == upper:
        return (lower > 0) - (upper < 0)
    found = known_sign(value_at(expr, point))
    if found is None:
        raise ArithmeticError("the sign is unclear")
    return found


def holds_at(relation: Relation, point: Point) -> bool | None:
    """Whether a relation holds at a point. None if it is undefined there, or too close to tell."""
    try:
        for need in relation.requirements:
            if sign_at(need.guard, point) == 0:
                continue
            sign = sign_at(need.expr, point)
            is_zero_power = sign == 0 and need.exponent is not None and sign_at(need.exponent, point) > 0
            if sign not in SIGNS[need.need] and not is_zero_power:
                return None
        return sign_at(relation.expr, point) in relation.signs
    except (ArithmeticError, ValueError, TypeError):
        return None


class Explorer:
    """Searches one part of a statement's region."""

    def __init__(self, statement: Statement, part: Region, budget: Budget) -> None:
        self.statement, self.box, self.budget = statement, part.patch.box, budget
        self.coordinates = tuple(span.variable for span in self.box)
        self.formulas = [part.patch.pull(variable) for variable in statement.variables]
        self.maps = [evaluator(formula, self.coordinates) for formula in self.formulas]
        # A patch satisfies the solved conditions, until rounding to integers moves a point off it.
        checked = statement.conditions if statement.integers else part.unsolved
        self.checks = [(condition, margin(condition.expr, statement.variables)) for condition in checked]

    def _objective(self, claim: Relation) -> Callable[[Values], float]:
        """The claim's margin at a point of the box; ∞ where a condition fails."""
        height, statement = margin(claim.expr, self.statement.variables), self.statement
        is_whole = [variable in statement.integers for variable in statement.variables]

        def at(values: Values) -> float:
            charge(self.budget, size(claim.expr))
            coordinates = list(map(rational, values))
            balls = [image(coordinates) for image in self.maps]
            if not all(abs(ball) < LARGEST_VALUE for ball in balls):
                return math.inf
            balls = [(b + 0.5).mid().floor() if whole else b for b, whole in zip(balls, is_whole, strict=True)]
            for condition, check in self.checks:
                found = check(balls)
                if found == math.inf or (found > 0) - (found < 0) not in condition.signs:
                    return math.inf
            return height(balls)

        return at

    def _admissible(self, values: Values) -> Iterator[Point]:
        """Points that are certified to satisfy the conditions, near the image of a point of the box."""
        statement, at = self.statement, dict(zip(self.coordinates, values, strict=True))
        exact = {variable: sympy.Rational(value) for variable, value in at.items()}
        image = []
        for variable, formula in zip(statement.variables, self.formulas, strict=True):
            value = substitute(formula, exact) if formula.is_rational_function() else formula
            number = enclose(value, 40, at).lower
            if not -LARGEST_VALUE < number < LARGEST_VALUE:
                return
            image.append(Fraction(math.floor(number + Fraction(1, 2)) if variable in statement.integers else number))
        for near in roundings(tuple(image)):
            charge(self.budget, 100)
            point = dict(zip(statement.variables, near, strict=True))
            is_whole = all(point[n].denominator == 1 for n in statement.integers)
            if is_whole and all(holds_at(condition, point) for condition in statement.conditions):
                yield point

    def example(self) -> Point | None:
        """A point that satisfies the conditions."""
        height = self._objective(Relation(sympy.S.One, SIGNS["positive"]))
        inside = (values for values in itertools.islice(points(self.box), 300) if height(values) < math.inf)
        candidates = itertools.islice(inside, MOST_CANDIDATES)
        return next((point for values in candidates for point in self._admissible(values)), None)

    def _suspects(self, claim: Relation, effort: int) -> Iterator[Values]:
        """Points of the box at which the claim fails, or nearly does."""
        height, seen = self._objective(claim), []
        is_strict, zeros = 0 not in claim.signs, 0
        for values in itertools.islice(points(self.box), 100 * effort * max(1, len(self.box))):
            seen.append((found := height(values), values))
            zeros += found == 0
            # Sides that look equal refute a strict claim, and may differ at more digits where this point is all.
            if found < 0 or (found == 0 and (is_strict or not self.box) and zeros <= 3):
                yield values
        if len(self.box) == 1:
            bottoms: Iterator[Values] = iter(valleys(height, self.box, 2 + effort))
        else:
            usable = [pair for pair in seen if 0 < pair[0] < math.inf] if self.box and effort > 1 else []
            starts = [*usable[: 3 * effort : 2], *sorted(usable)[: 20 * effort : 20]]
            bottoms = (descend(height, self.box, values, 50 * len(self.box)) for _, values in starts)
        for values in bottoms:
            if height(values) < (1e-12 if is_strict else 0):
                yield values

    def counterexample(self, claim: Relation, effort: int) -> Point | None:
        """A point that satisfies the conditions, at which the claim is defined and certified to fail."""
        for values in itertools.islice(self._suspects(claim, effort), MOST_CANDIDATES * effort):
            for point in self._admissible(values):
                if holds_at(claim, point) is False:
                    return point
        return None
