"""The limit of a smooth formula as one variable goes to an end of its span, the others staying fixed."""

from collections.abc import Callable
from typing import NamedTuple

import sympy
from sympy import Expr, S, oo

from theory.exact.boxes import Box, Span, fresh_variable, replaced
from theory.exact.held_functions import exponential, power
from theory.exact.normal_form import derivative, factored, is_zero, tidy
from theory.prover.goals import moderate, size, substitute

MOST_CANCELLATIONS = 4
LARGEST_DIFFERENTIATED = 120
FASTER_THAN_POWERS = sympy.Integer(1000)

_HORIZONS = {sympy.erf: S.One, sympy.atan: sympy.pi / 2}

SignOf = Callable[[Expr, Box], int | None]
"""The certified sign that a smooth formula has all over a box, if one is found."""


class _Order(NamedTuple):
    """As w → 0, the formula over w^degree·log(1/w)^logs tends to `coefficient`, which may be zero."""

    coefficient: Expr
    degree: Expr = S.Zero
    logs: Expr = S.Zero

    @property
    def growth(self) -> tuple[Expr, Expr]:
        return -self.degree, self.logs

    def limit(self) -> Expr:
        if self.growth > (0, 0):
            raise ArithmeticError("no finite limit was found")
        return self.coefficient if self.growth == (0, 0) else S.Zero


class _Approach:
    def __init__(self, small: Expr, others: Box, sign_of: SignOf) -> None:
        self.small, self.others, self.sign_of = small, others, sign_of
        self.cancellations = 0

    def order(self, expr: Expr) -> _Order:
        if not expr.has_free(self.small):
            return _Order(expr)
        if expr == self.small:
            return _Order(S.One, S.One)
        if expr.is_Mul:
            coefficients, degrees, logs = zip(*map(self.order, expr.args), strict=True)
            return _Order(sympy.Mul(*coefficients), sum(degrees), sum(logs))
        if expr.is_Add:
            parts = list(map(self.order, expr.args))
            top = max(parts, key=lambda part: part.growth)
            total = sympy.Add(*(part.coefficient for part in parts if part.growth == top.growth))
            return top._replace(coefficient=total)
        if expr.is_Pow and expr.exp.is_Rational:
            is_polynomial = expr.exp.is_Integer and expr.exp > 0
            base = self.order(expr.base) if is_polynomial else self.exact_order(expr.base)
            return _Order(power(base.coefficient, expr.exp), base.degree * expr.exp, base.logs * expr.exp)
        if isinstance(expr, sympy.log):
            inner = self.exact_order(expr.args[0])
            if inner.degree != 0:
                return _Order(-inner.degree, S.Zero, S.One)
            if inner.logs == 0:
                return _Order(sympy.log(inner.coefficient))
        if isinstance(expr, sympy.exp):
            inner = self.order(expr.args[0])
            if inner.growth > (0, 0) and self.sign_of(inner.coefficient, self.others) == -1:
                return _Order(S.Zero, FASTER_THAN_POWERS if inner.degree < 0 else S.Zero)
            return _Order(exponential(moderate(self.limit(expr.args[0]))))
        if expr.func in _HORIZONS:
            inner = self.order(expr.args[0])
            if inner.growth > (0, 0) and (side := self.sign_of(inner.coefficient, self.others)):
                return _Order(side * _HORIZONS[expr.func])
        if isinstance(expr, sympy.sin | sympy.cos | sympy.atan | sympy.erf | sympy.asinh):
            return _Order(expr.func(self.limit(expr.args[0])))
        raise ArithmeticError("no rule gives this limit")

    def sharp_order(self, expr: Expr) -> _Order:
        """The order, looking past leading terms that cancel, by l'Hôpital's rule."""
        found = self.order(expr)
        if expr.is_Mul:
            coefficients, degrees, logs = zip(*map(self.sharp_order, expr.args), strict=True)
            return _Order(sympy.Mul(*coefficients), sum(degrees), sum(logs))
        is_small = self.cancellations < MOST_CANCELLATIONS and size(expr) <= LARGEST_DIFFERENTIATED
        may_go_on = is_small and expr.has_free(self.small)
        if may_go_on and found.growth <= (0, 0) and is_zero(found.coefficient, self.others):
            self.cancellations += 1
            slope = self.sharp_order(derivative(expr, self.small))
            self.cancellations -= 1
            if slope.degree > -1:
                return _Order(slope.coefficient / (slope.degree + 1), slope.degree + 1, slope.logs)
        return found

    def exact_order(self, expr: Expr) -> _Order:
        """An order whose coefficient never vanishes, so that its powers and its logarithm are smooth."""
        found = self.sharp_order(expr)
        if not self.sign_of(found.coefficient, self.others):
            raise ArithmeticError("a leading term may vanish")
        return found

    def limit(self, expr: Expr) -> Expr:
        found = self.order(expr)
        return (found if found.growth <= (0, 0) else self.sharp_order(expr)).limit()


def limit_at_end(expr: Expr, box: Box, span: Span, upper: bool, sign_of: SignOf) -> Expr | None:
    """The finite limit at one end of a span, as a smooth formula on the rest of the box, if it is found."""
    small = fresh_variable(span.variable, box)
    side, (end, other) = (-1, (span.high, span.low)) if upper else (1, (span.low, span.high))
    if end in (oo, -oo):
        path, reach = (S.Zero if other in (oo, -oo) else other) - side / small, oo
    else:
        path, reach = end + side * small, span.high - span.low
    near = replaced(box, span.variable, Span(small, S.Zero, reach))
    approach = _Approach(small, replaced(box, span.variable), sign_of)
    for rewritten in (tidy, lambda formula, where: factored(formula, where).product()):
        try:
            return approach.limit(rewritten(substitute(expr, {span.variable: path}), near))
        except ArithmeticError:
            continue
    return None
