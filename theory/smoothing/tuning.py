"""Choose parameters. A bound is valid at any choice, so the numerical searches here need no certificate."""

import functools
import math
from collections.abc import Callable
from fractions import Fraction

import sympy
from flint import arb
from sympy import Expr

from theory.certify.rays import Ray, y
from theory.exact.balls import evaluator, precision
from theory.exact.held_functions import substitute
from theory.exact.printing import rounded

_GOLDEN = (math.sqrt(5) - 1) / 2
_LOG_DISTANCES = sorted({k / 32 for k in range(-192, 193)} | {s * 1.1**k for k in range(19, 62) for s in (-1, 1)})


@functools.cache
def _general_balance() -> tuple[tuple[Expr, Expr], Expr, Expr]:
    rising, falling, s = sympy.symbols("a b s", positive=True, cls=sympy.Dummy)
    total = rising * s + falling / s
    (best,) = (root for root in sympy.roots(sympy.numer(total.diff(s).together()), s) if root.is_positive)
    return (rising, falling), best, total.subs(s, best)


def balance(bound: Expr, parameter: Expr) -> tuple[Expr, Expr]:
    """Minimise a·parameter + b/parameter + c over positive parameters: the best one, and the minimum."""
    constant, varying = bound.as_independent(parameter, as_Add=True)
    by_power: dict[Expr, Expr] = {1: sympy.S.Zero, -1: sympy.S.Zero}
    for term in sympy.Add.make_args(varying):
        coefficient, factor = term.as_independent(parameter, as_Add=False)
        by_power[factor.as_base_exp()[1]] += coefficient
    symbols, best, least = _general_balance()
    values = dict(zip(symbols, (by_power[1], by_power[-1]), strict=True))
    return substitute(best, values), substitute(least, values) + constant


def float_function(expr: Expr, variable: Expr) -> Callable[[float], float]:
    """A formula as a function of one float, infinite where it has no value."""
    evaluate = evaluator(expr, (variable,))

    def at(point: float) -> float:
        with precision(128):
            value = evaluate([arb(point)])
            return float(value) if value.is_finite() else math.inf

    return at


def minimize(cost: Callable[[float], float], low: float, high: float) -> float:
    """Where a cost is least on [low, high], an end if it is there. The cost may be infinite in parts."""
    grid = [low + (high - low) * k / 16 for k in range(16)] + [high]
    best = min(range(len(grid)), key=lambda k: cost(grid[k]))
    left, right = grid[max(best - 1, 0)], grid[min(best + 1, 16)]
    for _ in range(28):
        lower, upper = right - _GOLDEN * (right - left), left + _GOLDEN * (right - left)
        left, right = (left, upper) if cost(lower) < cost(upper) else (lower, right)
    return min((grid[best], (left + right) / 2), key=cost)


def short_rational(number: float, digits: int = 4) -> Expr:
    """A tuned number as a short decimal, exact from then on."""
    return sympy.Rational(Fraction(rounded(Fraction(number), digits, "nearest")))


def sampled_logs(ray: Ray, *functions: Expr) -> list[tuple[float, ...]]:
    """The logarithms of positive functions of y at points all along a ray."""
    evaluators = [evaluator(function, (y,)) for function in functions]
    with precision(192):
        places = [arb(v).exp() for v in _LOG_DISTANCES if v <= 0 or ray.length == math.inf]
        rows = [[evaluate([place]).log() for evaluate in evaluators] for place in places]
        return [tuple(map(float, row)) for row in rows if all(abs(v) < 1e6 and v.rad() < 1e-9 for v in row)]
