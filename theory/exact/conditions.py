"""What a result with symbols must say of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy
from sympy import Expr

from theory.exact.balls import exclusive
from theory.exact.held_functions import substitute
from theory.exact.symbols import SHARED, N, delta

# There are at least two arms, and delta is below 1.
_IN_A_GAME = {N: 2 + sympy.Dummy(integer=True, nonnegative=True), delta: 1 / (1 + sympy.Dummy(positive=True))}


def at_most(left: Expr, right: Expr) -> Any:
    """left ≤ right, kept as written."""
    return sympy.Le(left, right, evaluate=False)


def below(left: Expr, right: Expr) -> Any:
    """left < right, kept as written."""
    return sympy.Lt(left, right, evaluate=False)


def equal(left: Expr, right: Expr) -> Any:
    """left = right, kept as written."""
    return sympy.Eq(left, right, evaluate=False)


def with_values(relation: Any, values: Mapping[Expr, Expr]) -> Any:
    """A relation with values for symbols, still kept as written."""
    return relation.func(*(substitute(side, values) for side in relation.args), evaluate=False)


@exclusive
def is_evident(relation: Any) -> bool:
    """Whether an inequality plainly holds in every game, at all values that its symbols can take."""
    margin = substitute(relation.gts - relation.lts, _IN_A_GAME)
    forms = (margin, sympy.factor_terms(sympy.together(margin)))
    return any(form.is_nonnegative if "=" in relation.rel_op else form.is_positive for form in forms)


def own_symbols(symbols: Iterable[Expr]) -> list[Expr]:
    """Those that the user made up, in order."""
    return sorted(set(symbols).difference(SHARED.values()), key=str)


def _positive_with(expr: Expr) -> list[Expr]:
    """The user's symbol, if a formula is positive only where that is, as c/√T is."""
    own = own_symbols(expr.free_symbols)
    rest, factor = expr.as_independent(*own, as_Add=False)
    base, exponent = factor.as_base_exp()
    return own if own == [base] and exponent.is_Rational and not exponent.is_even and is_evident(below(0, rest)) else []


def assumed_of(symbol: Expr) -> Any:
    """The bound that a symbol's own assumptions put on it, which sympy uses without a word. None if there is none."""
    if symbol.is_positive:
        return at_most(1, symbol) if symbol.is_integer else below(0, symbol)
    if symbol.is_negative:
        return at_most(symbol, -1) if symbol.is_integer else below(symbol, 0)
    return at_most(0, symbol) if symbol.is_nonnegative else at_most(symbol, 0) if symbol.is_nonpositive else None


def worth_stating(demands: Iterable[Any], symbols: Iterable[Expr]) -> tuple[Any, ...]:
    """The demands that symbols leave open, and the signs that we assumed of the user's symbols.

    It goes without saying that a shape called a is positive, but not that a is where the shape is 1 + a.
    """
    demands = [demand for demand in demands if demand.free_symbols]
    obvious = {s for demand in demands if demand.lts == 0 for s in _positive_with(demand.gts)}
    unsaid = (s for s in own_symbols(symbols) if s not in obvious or s.is_integer)
    assumed = [relation for relation in map(assumed_of, unsaid) if relation is not None]
    return tuple(dict.fromkeys([*assumed, *(demand for demand in demands if not is_evident(demand))]))
