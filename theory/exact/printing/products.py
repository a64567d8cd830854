"""Arrange a product as a person would: one fraction, one root, numbers first and logarithms last."""
# mypy: disable-error-code="misc"

import math
from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Expr, S

from theory.exact.held_functions import HeldDecimal, HeldPower
from theory.exact.printing.decimals import reads_as_decimal


class Root(sympy.Function):
    """A square root that sympy does not split."""


class Product(NamedTuple):
    """A sign, and the factors of a numerator and a denominator."""

    negative: bool
    above: list[Expr]
    below: list[Expr]

    @property
    def minus(self) -> str:
        """The sign, as it is written."""
        return "-" if self.negative else ""


def _factors(expr: Expr, inverted: bool = False) -> Iterator[tuple[Expr, bool]]:
    """Each factor, and whether it divides."""
    if expr.is_Mul:
        for factor in expr.args:
            yield from _factors(factor, inverted)
    elif expr == sympy.exp(-1):
        yield sympy.E, not inverted
    elif expr.is_Pow and expr.exp == -1:
        yield from _factors(expr.base, not inverted)
    elif expr.is_Pow and expr.exp.is_Rational and expr.exp < 0:
        yield sympy.Pow(expr.base, -expr.exp, evaluate=False), not inverted
    else:
        yield expr, inverted


def _place(factor: Expr) -> int:
    """Numbers, constants, letters, sums, a derivation's own constants, roots, other functions, logarithms."""
    is_power = factor.is_Pow or isinstance(factor, HeldPower)
    base = factor.args[0] if is_power else factor
    if factor.is_Number or isinstance(factor, HeldDecimal):
        return 0
    if isinstance(factor, Root) or (is_power and factor.args[1] == S.Half):
        return 5
    if base.is_number and (base.is_Atom or isinstance(base, HeldDecimal | sympy.exp)):
        return 1
    if base.is_Symbol or base.is_Add:
        return 4 if base.is_Dummy else 3 if base.is_Add else 2
    return 7 if isinstance(base, sympy.log) else 6


def _roots_to_join(factors: list[tuple[Expr, bool]], keep_domain: bool) -> list[tuple[Expr, bool]]:
    roots = [(f, inverted) for f, inverted in factors if f.is_Pow and f.exp == S.Half and not f.base.is_negative]
    # The root of a product is also defined where two of its factors are negative.
    unsure = [root for root in roots if not root[0].base.is_nonnegative]
    return [root for root in roots if root not in unsure] if keep_domain and len(unsure) > 1 else roots


def _one_root(roots: list[tuple[Expr, bool]], coefficient: Expr) -> tuple[tuple[Expr, bool], Expr]:
    """The roots as one factor, and what remains of the coefficient."""
    divides = all(inverted for _, inverted in roots)
    parts = [sympy.Pow(root.base, -1, evaluate=False) if inverted != divides else root.base for root, inverted in roots]
    # sympy writes sqrt(T/2) as sqrt(2)*sqrt(T)/2.
    inside = math.gcd(math.prod(int(part) for part in parts if part.is_Integer), coefficient.q)
    if inside > 1 and not divides:
        parts, coefficient = [*parts, sympy.Rational(1, inside**2)], coefficient * inside
    return (Root(sympy.Mul(*parts, evaluate=False)), divides), coefficient


def arranged(product: Expr, keep_domain: bool) -> Product:
    """The product, rearranged. With `keep_domain`, it is also undefined wherever it was."""
    coefficient, factors = S.One, []
    for factor, inverted in _factors(product):
        if factor.is_Rational and factor != 0:
            coefficient *= 1 / factor if inverted else factor
        else:
            factors.append((factor, inverted))
    if len(roots := _roots_to_join(factors, keep_domain)) > 1:
        root, coefficient = _one_root(roots, coefficient)
        factors = [factor for factor in factors if factor not in roots] + [root]
    size = abs(coefficient)
    top, bottom = (HeldDecimal(size), S.One) if reads_as_decimal(size) else (S(size.p), S(size.q))
    above, below = (
        ([] if number == 1 else [number])
        + sorted((f for f, inverted in factors if inverted == side), key=lambda f: (_place(f), f.sort_key()))
        for number, side in ((top, False), (bottom, True))
    )
    return Product(bool(coefficient < 0), above or [S.One], below)
