"""Guess where a formula is zero. A guess only says where to cut a box, so nothing rests on it."""

import math
from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Expr, S

from theory.exact.balls import enclose
from theory.exact.boxes import Box, place, restricted, sampled_signs
from theory.exact.held_functions import exponential, power
from theory.exact.normal_form import Quotient, factored, linear_in

MOST_NESTING = 3


def _kernel_values(coefficients: dict[int, Expr]) -> list[Expr]:
    """The zeros of a polynomial with these coefficients, if it has two terms or is a quadratic in a power."""
    top = max(coefficients)
    if set(coefficients) <= {0, top}:
        value, root = -coefficients.get(0, S.Zero) / coefficients[top], sympy.Rational(1, top)
        return [value] if top == 1 else [power(value, root), -power(value if top % 2 == 0 else -value, root)]
    if top % 2 or set(coefficients) != {0, top // 2, top}:
        return []
    c, b, a = (coefficients[degree] for degree in (0, top // 2, top))
    halves = [(-b + side * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]
    return [value for half in halves for value in _kernel_values({0: -half, top // 2: S.One})]


def _merged(expr: Expr, kernels: list[Expr]) -> Expr | None:
    """An equation without the kernels, if they are logarithms that add up, or roots or exponentials in two terms."""
    if all(isinstance(kernel, sympy.log) for kernel in kernels):
        weights, rest = [], expr
        for kernel in kernels:
            weight, rest = linear_in(rest, kernel)
            weights.append(weight)
        if 0 in weights:
            return None
        shares = [Quotient(weight / weights[0]).as_formula() for weight in weights]
        if all(share.is_Rational for share in shares):
            product = sympy.Mul(*(power(k.args[0], s) for k, s in zip(kernels, shares, strict=True)))
            return product - exponential(-rest / weights[0])
    if all(isinstance(kernel, sympy.exp) for kernel in kernels) and expr.is_Add and len(expr.args) == 2:
        constant, ratio = (-expr.args[0] / expr.args[1]).as_independent(*expr.free_symbols, as_Add=False)
        if all(isinstance(factor, sympy.exp) for factor in sympy.Mul.make_args(ratio)) and constant.is_positive:
            return sympy.Add(sympy.log(constant), *(factor.args[0] for factor in sympy.Mul.make_args(ratio)))
    roots = [kernel.exp.q for kernel in kernels if kernel.is_Pow and kernel.exp.is_Rational]
    if roots and expr.is_Add and len(expr.args) == 2:
        first, second = expr.args
        return first ** math.lcm(*roots) - (-second) ** math.lcm(*roots)
    return None


def _solve(expr: Expr, variable: Expr, nesting: int) -> Iterator[Expr]:
    quotient = Quotient(expr)
    degrees = quotient.numerator.degrees()
    moving = [k for k, kernel in enumerate(quotient.kernels) if degrees[k] > 0 and kernel.has_free(variable)]
    if not moving or nesting > MOST_NESTING:
        return
    if len(moving) > 1:
        simpler = _merged(quotient.formula(quotient.numerator), [quotient.kernels[k] for k in moving])
        yield from () if simpler is None else _solve(simpler, variable, nesting + 1)
        return
    index, kernel = moving[0], quotient.kernels[moving[0]]
    parts: dict[int, dict[tuple[int, ...], object]] = {}
    for powers, c in quotient.numerator.terms():
        parts.setdefault(int(powers[index]), {})[(*powers[:index], 0, *powers[index + 1 :])] = c
    for value in _kernel_values({d: quotient.formula(quotient.ring.from_dict(p)) for d, p in parts.items()}):
        if value.has(sympy.I) or value.is_extended_real is False:
            continue
        if kernel == variable:
            yield value
        elif isinstance(kernel, sympy.log):
            yield from _solve(kernel.args[0] - exponential(value), variable, nesting + 1)
        elif isinstance(kernel, sympy.exp) and not value.is_nonpositive:
            yield from _solve(kernel.args[0] - sympy.log(value), variable, nesting + 1)
        elif kernel.is_Pow and not value.is_negative:
            yield from _solve(kernel.base - power(value, 1 / kernel.exp), variable, nesting + 1)


def _evident_zeros(expr: Expr, variable: Expr, box: Box) -> Iterator[Expr]:
    """Values at which the formula seems to cancel, among 0, ±1 and the other variables."""
    anywhere = {s.variable: place(s.inner(), 0.37 / k) for k, s in enumerate(restricted(box, expr), start=1)}
    guesses = {sympy.Integer(number): Fraction(number) for number in (0, 1, -1)}
    guesses |= {side * v: side * value for side in (1, -1) for v, value in anywhere.items() if v != variable}
    for guess, value in guesses.items():
        if all(-1e-30 < end < 1e-30 for end in enclose(expr, 30, anywhere | {variable: value}, most_bits=0)):
            yield guess


def zeros(expr: Expr, variable: Expr, box: Box) -> list[Expr]:
    """Values of one variable, in terms of the others, at which a smooth formula may vanish."""
    found: list[Expr] = []
    for factor, multiplicity in factored(expr, box).powers:
        if multiplicity > 0 and factor.has_free(variable):
            solved = list(_solve(factor, variable, 0))
            if not solved and len(set(sampled_signs(factor, box))) > 1:
                solved = list(_evident_zeros(factor, variable, box))
            found += solved
    return list(dict.fromkeys(found))
