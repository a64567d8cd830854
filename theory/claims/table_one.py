"""Table 1 of Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness"."""

from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import EulerGamma, Expr, Rational, S, log

from theory.bounds.setting import Setting
from theory.exact.balls import exclusive
from theory.exact.held_functions import substitute
from theory.exact.printing import Names
from theory.exact.symbols import N, T
from theory.exact.value import Value
from theory.latex.booktabs import ARTICLE_WIDTH
from theory.latex.bound_cells import settings
from theory.latex.cells import Cell, Math, Part, Style
from theory.latex.grid import Grid
from theory.latex.laws import HEADINGS, LawRow, legend
from theory.latex.tabular import Output, Rendered
from theory.smoothing.laws.constants import expected_max, hazard, hazard_sup
from theory.smoothing.laws.distribution import Distribution
from theory.smoothing.laws.families import Exponential, Frechet, Gamma, Gumbel, ShiftedPareto, ShiftedWeibull

alpha, beta, k = sympy.symbols("alpha beta k", positive=True)

# As printed. The claims check these same formulas.
GUMBEL_MAXIMUM = log(N) + EulerGamma
PARETO_MAXIMUM = alpha * N ** (1 / alpha) / (alpha - 1)
GAMMA_MAXIMUM = log(N) + (alpha - 1) * log(log(N)) - log(sympy.gamma(alpha)) + EulerGamma / beta


def table_one_laws(tuned: bool) -> list[Distribution]:
    """The table's families, with symbols for their parameters, or `tuned` as in its last column."""
    if tuned:
        return [Gumbel(), Frechet(log(N)), ShiftedWeibull(1), ShiftedPareto(log(N)), Gamma(1, 1)]
    return [
        Gumbel(),
        Frechet(alpha),
        ShiftedWeibull(k),
        ShiftedPareto(alpha),
        Gamma(alpha, beta),
        Exponential(),
    ]


class _Printed(NamedTuple):
    """A row as printed, with a note on each entry that differs from ours."""

    law: Distribution
    hazard_sup: list[Part]
    hazard_note: list[Part]
    maximum: Math
    maximum_note: list[Part]


def _both(law: Distribution, printed: Expr, values: dict[Expr, Expr], style: Style) -> list[Part]:
    """The true expected maximum and the printed one, at some numbers."""
    true = expected_max(law.subs(values), values[N], style.digits + 1)
    numbers = [style.number(value) for value in (true, Value.exact(substitute(printed, values)))]
    return [
        "At ",
        *settings(values, style),
        " the value is ",
        numbers[0],
        " and the printed one ",
        numbers[1],
        ".",
    ]


def _printed_rows(style: Style) -> list[_Printed]:
    def tending(value: Expr, place: str, latex: str) -> list[Part]:
        return [style.math(value), " as ", Math.fixed(f"x -> {place}", rf"x \to {latex}")]

    def at_zero(value: Expr) -> list[Part]:
        return [style.math(value), " at ", Math.fixed("x = 0")]

    gumbel, frechet, pareto, gamma = Gumbel(1, 1), Frechet(alpha), ShiftedPareto(alpha), Gamma(alpha, beta)
    return [
        _Printed(
            gumbel,
            tending(S.One, "0", "0"),
            [
                "The supremum is approached at infinity; at 0 the hazard rate is ",
                style.number(hazard(gumbel, 0)),
                ".",
            ],
            style.math(GUMBEL_MAXIMUM),
            ["The printed value is for location 0. ", *_both(gumbel, GUMBEL_MAXIMUM, {N: S(2)}, style)],
        ),
        _Printed(
            frechet,
            [style.at_most(2 * alpha)],
            [
                "True, but loose: at ",
                *settings({alpha: S(2)}, style),
                " the supremum is ",
                style.number(hazard_sup(Frechet(2))),
                ".",
            ],
            style.math(N ** (1 / alpha) * sympy.gamma(1 - 1 / alpha)),
            [],
        ),
        _Printed(
            ShiftedWeibull(k),
            at_zero(k),
            [],
            style.template("O((1/k)! log(N)**(1/k))", r"O((1/k)!\,\allowbreak(\log N)^{1/k})"),
            style.prose("The printed entry is an order of growth; ours is an upper bound for every `N`."),
        ),
        _Printed(
            pareto,
            at_zero(alpha),
            [],
            style.math(PARETO_MAXIMUM),
            [
                "The printed entry is an upper bound. ",
                *_both(pareto, PARETO_MAXIMUM, {alpha: S(2), N: S(10)}, style),
            ],
        ),
        _Printed(
            gamma,
            tending(beta, "oo", r"\infty"),
            [],
            style.math(GAMMA_MAXIMUM),
            [
                *style.prose("The printed entry is only asymptotic, and `1/beta` should multiply every term. "),
                *_both(gamma, GAMMA_MAXIMUM, {alpha: Rational(5, 2), beta: S.Half, N: S(1000)}, style),
            ],
        ),
    ]


def _noted(parts: list[Part], note: list[Part]) -> Cell:
    return Cell.of(*parts).noting(*note) if note else Cell.of(*parts)


@exclusive
def table_one(
    *,
    digits: int = 4,
    symbols: Names | None = None,
    caption: str | None = None,
    label: str | None = None,
    format: str = "latex",
    width: int = ARTICLE_WIDTH,
) -> Rendered:
    """Table 1 of Abernethy, Lee and Tewari as printed, beside its entries recomputed.

    Each difference has a note. The options are those of `table`.
    """
    output, style = Output(format, caption, label, width), Style(digits, symbols)
    rows = []
    letters: dict[Expr, Expr] = {}
    for printed in _printed_rows(style):
        ours = LawRow(printed.law, Setting(N, T), style, letters)
        peak, place = ours.hazard_sup(), ours.hazard_at()
        located = replace(
            peak, parts=(*peak.parts, " as " if "->" in place.text else " at ", *place.parts), is_number=False
        )
        hazards = [_noted(printed.hazard_sup, printed.hazard_note), located]
        rows.append([ours.name(), *hazards, _noted([printed.maximum], printed.maximum_note), ours.expected_max()])
    header = {"law": Cell.of("Law")} | {
        f"{name}_{version}": Cell.of(*HEADINGS[name].parts, f", {version}")
        for name in ("hazard_sup", "expected_max")
        for version in ("printed", "recomputed")
    }
    title = Cell.of("Table 1 of Abernethy, Lee and Tewari, as printed and as recomputed.")
    remark = Cell.of("The printed entries follow a text copy of the paper, which may differ from other versions.")
    return output.of(Grid(header, rows, title, [legend(rows, style), remark]))
