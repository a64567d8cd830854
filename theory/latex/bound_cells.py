"""A guarantee in a table, and the words that say what it is about."""

from dataclasses import replace
from typing import Any

from sympy import Expr

from theory.bounds.derivation import NotApplicableError
from theory.bounds.guarantee import Guarantee
from theory.bounds.references import STATUSES
from theory.bounds.setting import Setting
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
    return cell.noting(*style.prose("Vacuous: the regret never exceeds `T`.")) if guarantee.vacuous else cell


def citation(guarantee: Guarantee, style: Style) -> list[Part]:
    """The source of a guarantee, and how far it can be trusted."""
    return [*style.prose(guarantee.credit.cited), f" ({STATUSES[guarantee.status]})."]


def no_bound(error: NotApplicableError, style: Style) -> Cell:
    """The cell for a bound that was refused, with the reasons as its note."""

    def typeset(part: Any) -> list[Part]:
        return style.prose(part) if isinstance(part, str) else [style.math(part)]

    reasons = listed(([piece for part in reason for piece in typeset(part)] for reason in error.reasons), "; ")
    cell = Cell(("no bound",), data={"value": None, "reason": str(error)}, is_number=True)
    return cell.noting("None was derived: ", *reasons, ".")


def settings(values: dict[Expr, Expr], style: Style) -> list[Part]:
    """Like "N = 10, T = 10⁴", for the symbols that have values."""
    return listed([style.parameter(value, symbol)] for symbol, value in values.items() if symbol != value)


def in_setting(setting: Setting, style: Style) -> list[Part]:
    """Like " at N = 10, T = 10⁴", or nothing if all are symbols."""
    given = settings(setting.values, style)
    return [" at ", *given] if given else []
