"""A guarantee in a table, and the words that say what it is about."""

import re
from dataclasses import replace

from sympy import Expr

from theory.bounds.derivation import Setting
from theory.bounds.guarantee import Guarantee
from theory.bounds.references import STATUSES
from theory.exact.value import Value
from theory.latex.cells import Cell, Part, Style
from theory.latex.titles import listed

SENSES = {"pseudo": "pseudo-regret", "expected": "expected regret", "tail": "regret"}


def formula_of(value: Value) -> Expr | None:
    """The formula that stands for a value with symbols: its closed form, or else its upper bound."""
    return value.at_most if value.expr is None else value.expr


def with_formula(value: Value, formula: Expr) -> Value:
    """The value with another way of writing that formula."""
    return replace(value, at_most=formula) if value.expr is None else replace(value, expr=formula)


def bound_cell(guarantee: Guarantee, style: Style, formula: Expr | None = None) -> Cell:
    """The bound, rounded up. `formula` is a neater form of one that has symbols."""
    value = guarantee.value if formula is None else with_formula(guarantee.value, formula)
    cell = replace(style.value(value), data=guarantee.value.as_json() | {"theorem": guarantee.theorem})
    return cell.noting(*style.prose("Vacuous: the regret never exceeds T.")) if guarantee.vacuous else cell


def citation(guarantee: Guarantee, style: Style) -> list[Part]:
    """The source of a guarantee, and how far it can be trusted."""
    source = re.sub('"(.*?)"', r"“\1”", guarantee.source)
    return [*style.prose(source), f" ({STATUSES[guarantee.status]})."]


def no_bound(error: ValueError, style: Style) -> Cell:
    """The cell for a bound that was refused, with the reasons as its note."""
    reasons = re.sub(r"^no theorem applies to .*?\)\. ", "", str(error)).split("; ")
    # Theorems about another estimator say nothing of why this one has no bound.
    kept = dict.fromkeys(re.sub(r"^[\w.-]+( and [\w.-]+)*: ", "", r) for r in reasons if "needs estimator=" not in r)
    cell = Cell(("no bound",), data={"value": None, "reason": str(error)}, is_number=True)
    words = f"None was derived: {'; '.join(kept)}."
    return cell.noting(*([words] if "*" in words else style.prose(words)))  # a formula in it stays as typed


def settings(values: dict[Expr, Expr], style: Style) -> list[Part]:
    """Like "N = 10, T = 10⁴", for the symbols that have values."""
    return listed([style.parameter(value, symbol)] for symbol, value in values.items() if symbol != value)


def at_game(game: Setting, style: Style) -> list[Part]:
    """Like " at N = 10, T = 10⁴", or nothing if all are symbols."""
    given = settings(game.values, style)
    return [" at ", *given] if given else []
