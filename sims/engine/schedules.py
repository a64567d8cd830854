"""A formula in the round t, for many rounds at once in floating point."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Expr, Float, Function, Pow, S, lambdify, log

from theory.exact.balls import approximate, exclusive
from theory.exact.held_functions import SAFE, substitute
from theory.exact.switches import Comparison, If, Rounding, Unequal
from theory.exact.symbols import t
from theory.smoothing.curves import Floats

TOO_CLOSE = 1e-13
"""Rounding may put a number this near a jump on either side of it."""


@functools.cache
def _functions() -> dict[str, Callable[..., Any]]:
    """By name, which ours share with sympy's."""
    from scipy import special

    same = ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "floor")
    return {name: getattr(np, name) for name in same} | {
        "Add": lambda *terms: functools.reduce(operator.add, terms),
        "Mul": lambda *factors: functools.reduce(operator.mul, factors),
        "Min": lambda *parts: functools.reduce(np.minimum, parts),
        "Max": lambda *parts: functools.reduce(np.maximum, parts),
        "Pow": np.power,
        "Abs": np.abs,
        "If": lambda test, then, otherwise: np.where(test == 1, then, np.where(test == 0, otherwise, np.nan)),
        "atan": np.arctan,
        "asinh": np.arcsinh,
        "ceiling": np.ceil,
        "erf": special.erf,
        "erfc": special.erfc,
        "gamma": special.gamma,
        "harmonic": lambda index: special.digamma(index + 1) + np.euler_gamma,
        "LambertW": lambda z, branch=0: np.where(z >= -1 / np.e, special.lambertw(z, int(branch)).real, np.nan),
        "GammaTail": special.gammaincc,
        "StudentTail": lambda df, z: special.stdtr(df, -z),
    }


def _is_exact(expr: Expr) -> bool:
    """Whether floats compute it without rounding, as they do 2·t + 1."""
    return bool(expr == t or expr.is_Integer or isinstance(expr, Rounding)) or (
        bool(expr.is_Add or expr.is_Mul) and all(map(_is_exact, expr.args))
    )


def _settled(jump: Expr, rounds: Floats, values: Floats, gaps: Floats, sizes: Floats) -> Floats:
    """The values of a function that jumps, with those that rounding leaves in doubt computed exactly."""
    if not all(map(_is_exact, jump.args)):
        for k in np.flatnonzero(np.abs(gaps) <= TOO_CLOSE * np.abs(sizes)):
            exactly = substitute(jump, {t: S(int(rounds[k]))})
            values[k] = float(exactly) if exactly.is_Integer else values[k]
    return values


def _is_elementary(expr: Expr, variable: Expr) -> bool:
    return all(isinstance(call, log) or not call.has(variable) for call in expr.atoms(Function))


def _compiled(expr: Expr, variable: Expr) -> Callable[[Floats], Any]:
    if not expr.has(variable):
        value = np.nan if expr is S.NaN else approximate(expr)
        return lambda rounds: value
    if _is_elementary(expr, variable):  # the order of the operations counts: a rate's last bit can change a seeded run
        constants = {part: Float(approximate(part), 17) for part in expr.atoms(Function, Pow) if part.is_number}
        function: Callable[[Floats], Any] = lambdify(variable, expr.xreplace(constants), "numpy")
        return function
    if isinstance(expr, Rounding) and (fraction := expr.args[0].as_numer_denom())[1].is_Integer:
        top, bottom = fraction
        if _is_exact(top):  # one division of whole numbers rounds to the right side
            above, whole = _compiled(top, variable), _functions()[type(expr).__name__]
            return lambda rounds: whole(above(rounds) / int(bottom))
    parts = [_compiled(argument, variable) for argument in expr.args]

    def at(rounds: Floats) -> Any:
        values = [part(rounds) for part in parts]
        if isinstance(expr, Comparison):
            gaps = values[0] - values[1]
            holds = np.where(np.isnan(gaps), np.nan, np.isin(np.sign(gaps), expr.sides))
            return _settled(expr, rounds, holds, gaps, values[0])
        found = _functions()[type(expr).__name__](*values)
        if isinstance(expr, Rounding):
            return _settled(expr, rounds, found, values[0] - np.rint(values[0]), np.minimum(np.abs(values[0]), 1e6))
        return found

    return at


def without_poles(expr: Expr) -> Expr:
    """The formula with NaN for 1/0 and log 0. Floats take those for infinity, which a min or a max would hide."""
    if not expr.has(t) or expr == t:
        return expr
    first, *others = map(without_poles, expr.args)
    rebuilt = SAFE.get(expr.func, expr.func)(first, *others)
    has_pole = isinstance(expr, log) or (expr.is_Pow and expr.exp.is_negative)
    return If(Unequal(first, S.Zero), rebuilt, S.NaN) if has_pole else rebuilt


@exclusive
@functools.lru_cache(maxsize=256)
def in_floats(rate: Expr, variable: Expr = t) -> Callable[[Floats], Floats]:
    """The formula as a function of an array of rounds. It is NaN where it has no value.

    A formula that does not jump may be in another `variable`.
    """
    function = _compiled(rate, variable)
    return lambda rounds: np.broadcast_to(function(rounds), rounds.shape)
