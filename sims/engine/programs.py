"""Any formula in several variables as a list of instructions, which one kernel runs for a block of runs at once.

So no formula needs compiling. An instruction reads and writes whole rows of numbers, its registers, and its loop
over the runs vectorises. NaN stands for no value: it passes through every operation but a branch that is not taken.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np
from sympy import Expr, Mul, S

from sims.engine.compiler import inline, kernel
from sims.engine.floats import exp, log
from theory.exact.printing import to_text
from theory.exact.switches import Comparison
from theory.smoothing.curves import Floats

OPERATION, TARGET, FIRST, SECOND, THIRD, WIDTH = range(6)  # an instruction's numbers
ADD, SUBTRACT, MULTIPLY, DIVIDE, LEAST, MOST, COMPARE, SELECT, ROOT, POWER, EXP, LOG, LIBRARY = range(13)

_FOLDED = {"Min": LEAST, "Max": MOST}
_DIRECT = {"If": SELECT, "exp": EXP, "log": LOG}
_LIBRARY = (
    "Abs",
    "floor",
    "ceiling",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "atan",
    "asinh",
    "erf",
    "erfc",
    "gamma",
)
ABS, FLOOR, CEILING, SIN, COS, TAN, SINH, COSH, TANH, ATAN, ASINH, ERF, ERFC, GAMMA = range(
    LIBRARY, LIBRARY + len(_LIBRARY)
)
LARGEST_MULTIPLIED_POWER = 16

TIE = 1e-12
"""Probabilities are no more accurate than this, so closer sides count as equal. Every game starts at p = 1/N."""


class Program:
    """Instructions for a formula. The registers are the `variables`, then the `constants`, then the results.

    A constant is any part without the variables. It may change with the round, and whoever runs the program sets it.
    """

    def __init__(self, formula: Expr, variables: Sequence[Expr]) -> None:
        self._variables = variables
        self.constants: list[Expr] = []
        self._steps: dict[tuple[int, tuple[object, ...], int], object] = {}
        result = self._value(formula)
        registers = {held: k for k, held in enumerate([*variables, *self.constants, *self._steps])}
        self.registers, self.result = len(registers), registers[result]
        self.instructions = np.zeros((len(self._steps), WIDTH))
        for row, step in zip(self.instructions, self._steps, strict=True):
            operation, operands, option = step
            row[THIRD] = option
            row[: FIRST + len(operands)] = operation, registers[step], *(registers[held] for held in operands)

    def _step(self, operation: int, *operands: object, option: int = 0) -> object:
        """A result is known by how it is made, so that what occurs twice is computed once."""
        step = operation, operands, option
        return self._steps.setdefault(step, step)

    def _fold(self, operation: int, parts: Sequence[Expr]) -> object:
        return functools.reduce(functools.partial(self._step, operation), map(self._value, parts))

    def _value(self, expr: Expr) -> object:
        name = type(expr).__name__
        if expr in self._variables:
            return expr
        if not expr.has(*self._variables):
            if expr not in self.constants:
                self.constants.append(expr)
            return expr
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
            return self._product(expr)
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, Comparison):
            return self._step(COMPARE, *map(self._value, expr.args), option=sum(2 ** (1 + k) for k in expr.sides))
        if name in _FOLDED:
            return self._fold(_FOLDED[name], expr.args)
        if name in _DIRECT:
            return self._step(_DIRECT[name], *map(self._value, expr.args))
        if name in _LIBRARY:
            return self._step(LIBRARY + _LIBRARY.index(name), self._value(expr.args[0]))
        raise ValueError(
            f"{to_text(expr)} cannot be played: that function may mention the round, but not p or the loss"
        )

    def _sum(self, expr: Expr) -> object:
        constant, rest = expr.as_independent(*self._variables, as_Add=True)
        terms = rest.as_ordered_terms() if constant == 0 else [constant, *rest.as_ordered_terms()]
        first, *others = sorted(terms, key=lambda term: term.as_coeff_Mul()[0] == -1)
        total = self._value(first)
        for term in others:
            is_negated = term.as_coeff_Mul()[0] == -1
            total = self._step(SUBTRACT if is_negated else ADD, total, self._value(-term if is_negated else term))
        return total

    def _product(self, expr: Expr) -> object:
        constant, rest = expr.as_independent(*self._variables, as_Add=False)
        above, below = [] if constant == 1 else [constant], []
        for factor in Mul.make_args(rest):
            if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(factor)
        return functools.reduce(functools.partial(self._step, DIVIDE), below, self._fold(MULTIPLY, above or [S.One]))

    def _power(self, base: Expr, exponent: Expr) -> object:
        if exponent == 1:
            return self._value(base)
        if exponent == S.Half:
            return self._step(ROOT, self._value(base))
        if (2 * exponent).is_Integer and 0 < exponent <= LARGEST_MULTIPLIED_POWER:
            part = exponent // 2 if exponent.is_Integer else S.Half
            return self._step(MULTIPLY, self._power(base, part), self._power(base, exponent - part))
        return self._step(POWER, self._value(base), self._value(exponent))


@inline
def _from_library(operation: int, x: float) -> float:
    """Functions that are too rare in a formula to be worth vectorising."""
    if operation == ABS:
        return abs(x)
    if operation <= CEILING:
        slack = TIE * min(abs(x), 1e6)
        return float(np.floor(x + slack) if operation == FLOOR else np.ceil(x - slack))
    if operation <= TAN:
        return math.sin(x) if operation == SIN else math.cos(x) if operation == COS else math.tan(x)
    if operation <= TANH:
        return math.sinh(x) if operation == SINH else math.cosh(x) if operation == COSH else math.tanh(x)
    if operation <= ASINH:
        return math.atan(x) if operation == ATAN else math.asinh(x)
    if operation <= ERFC:
        return math.erf(x) if operation == ERF else math.erfc(x)
    return math.gamma(x) if x > 0 else np.nan


@inline
def _exp(x: float) -> float:
    return np.inf if x > 709 else exp(x)


@inline
def _is_ordinary(x: float) -> bool:
    """Whether our own `log` takes it."""
    return (x > 1e-300) & (x < 1e300)


@kernel
def run(instructions: Floats, registers: Floats) -> None:
    """Carry out a program's instructions, which are laid end to end."""
    for at in range(0, len(instructions), WIDTH):
        operation, third = int(instructions[at + OPERATION]), int(instructions[at + THIRD])
        out = registers[int(instructions[at + TARGET])]
        a, b = registers[int(instructions[at + FIRST])], registers[int(instructions[at + SECOND])]
        if operation == ADD:
            for k in range(len(out)):
                out[k] = a[k] + b[k]
        elif operation == SUBTRACT:
            for k in range(len(out)):
                out[k] = a[k] - b[k]
        elif operation == MULTIPLY:
            for k in range(len(out)):
                out[k] = a[k] * b[k]
        elif operation == DIVIDE:
            for k in range(len(out)):
                out[k] = a[k] / (b[k] if b[k] != 0 else np.nan)
        elif operation == LEAST:
            for k in range(len(out)):
                out[k] = a[k] if (a[k] < b[k]) | math.isnan(a[k]) else b[k]
        elif operation == MOST:
            for k in range(len(out)):
                out[k] = a[k] if (a[k] > b[k]) | math.isnan(a[k]) else b[k]
        elif operation == COMPARE:  # `third` has a bit for each of below, equal and above
            below, equal, above = float(third & 1), float(third >> 1 & 1), float(third >> 2)
            for k in range(len(out)):
                gap, slack = a[k] - b[k], TIE * min(abs(a[k]), abs(b[k]))
                out[k] = below if gap < -slack else above if gap > slack else np.nan if math.isnan(gap) else equal
        elif operation == SELECT:
            c = registers[third]
            for k in range(len(out)):
                then, otherwise = b[k], c[k]
                out[k] = then if a[k] == 1 else otherwise if a[k] == 0 else np.nan
        elif operation == ROOT:
            for k in range(len(out)):
                out[k] = math.sqrt(a[k])
        elif operation == POWER:
            for k in range(len(out)):
                out[k] = _exp(b[k] * log(a[k]))
            for k in range(len(out)):
                if not _is_ordinary(a[k]):
                    has_value = (a[k] != 0 or b[k] > 0) and not math.isnan(a[k])
                    out[k] = a[k] ** b[k] if has_value else np.nan
        elif operation == EXP:
            for k in range(len(out)):
                out[k] = _exp(a[k])
        elif operation == LOG:
            for k in range(len(out)):
                out[k] = log(a[k])
            for k in range(len(out)):
                if not _is_ordinary(a[k]):
                    out[k] = math.log(a[k]) if a[k] > 0 else np.nan
        else:
            for k in range(len(out)):
                out[k] = _from_library(operation, a[k])
