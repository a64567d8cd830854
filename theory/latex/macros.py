"""Numbers as LaTeX commands, so that none is copied by hand."""

import functools
import math
import numbers
import re
from collections.abc import Mapping
from importlib import resources

from sympy import Expr

from theory.bounds.guarantee import Guarantee
from theory.exact.balls import exclusive
from theory.exact.parameters import exact, invalid
from theory.exact.printing import Names
from theory.exact.value import Value, conditions_latex
from theory.latex.cells import Cell, Style


@functools.cache
def _taken_names() -> frozenset[str]:
    lines = resources.files("theory.latex").joinpath("taken_names.txt").read_text(encoding="ascii").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z]+", name):
        raise invalid("a macro's name", name, "of the letters A to Z and a to z alone, such as ExpThreeBound")
    if name.startswith("end") or name in _taken_names():
        raise invalid("a macro's name", name, 'one that LaTeX has not defined and that does not start with "end"')
    return name


def _body(name: str, item: object, style: Style) -> str:
    if isinstance(item, str):
        return Cell.of(item).latex()
    if isinstance(item, Guarantee):
        item = item.value
    if not isinstance(item, Value | Expr | numbers.Real) or isinstance(item, bool):
        raise invalid(f"the macro {name}", item, "a Value, a Guarantee, a number, a sympy expression or text")
    if isinstance(item, numbers.Integral):
        formula = str(int(item))
    elif isinstance(item, Expr):
        formula = style.math(item).latex(math.inf)
    else:
        value = item if isinstance(item, Value) else Value.exact(exact(item, f"the macro {name}"))
        cell = style.value(value)
        formula = value.latex(style.digits) if cell.is_undecided else cell.latex().strip("$")
        formula += "" if cell.is_undecided else conditions_latex(value.conditions, style.names)
    return formula if re.fullmatch(r"[\d.]+", formula) else rf"\ensuremath{{{formula}}}"


@exclusive
def macros(values: Mapping[str, object], digits: int = 4, symbols: Names | None = None) -> str:
    r"""A \newcommand line for each name. The commands work in text and in formulas.

    A Guarantee gives its bound, rounded up, and a Value rounds in its own direction; an undecided one says
    so, and a formula keeps its conditions. An int is written in full, any other number to the nearest, a sympy
    expression as a formula and a str as text.
    """
    if not isinstance(values, Mapping):
        raise invalid("values", values, 'a mapping from names to values, such as {"ExpBound": guarantee}')
    style = Style(digits, symbols)
    return "".join(
        rf"\newcommand{{\{_checked_name(name)}}}{{{_body(name, item, style)}}}" + "\n" for name, item in values.items()
    )
