"""Bounds beside measured regret."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

import sympy

from sims.checks.verdicts import Verdict
from theory.bounds.guarantee import Guarantee
from theory.exact.balls import exclusive
from theory.exact.parameters import invalid
from theory.exact.printing import Names, Rounding, number_text
from theory.latex.booktabs import ARTICLE_WIDTH
from theory.latex.bound_cells import bound_cell, settings
from theory.latex.cells import Cell, Math, Part, Style
from theory.latex.grid import Grid, chosen_columns
from theory.latex.tabular import Output, Rendered
from theory.latex.titles import algorithm_name, labelled, listed

USUAL_COLUMNS = ("bound", "estimate", "interval", "ratio", "outcome")


def _number(number: Fraction | float, digits: int, rounding: Rounding = "nearest") -> Math:
    return Math.fixed(*(number_text(Fraction(number), digits, rounding, latex) for latex in (False, True)))


def _name(guarantee: Guarantee, cells: dict[str, Cell], names: list[str], style: Style) -> Cell:
    """The algorithm, with its theorem and its sense of regret unless they have columns."""
    details = [cells[name].parts for name in ("theorem", "regret") if name not in names]
    return Cell.of(*listed([algorithm_name(guarantee.algorithm, style), *details], "; "))


def _cells(verdict: Verdict, style: Style) -> dict[str, Cell]:
    guarantee = verdict.guarantee
    regret: list[Part] = [guarantee.regret]
    if guarantee.delta is not None:
        regret += [", ", style.parameter(guarantee.delta, sympy.Symbol("delta"))]
    cells = {
        "theorem": Cell.of(guarantee.theorem),
        "regret": Cell.of(*regret),
        "adversary": Cell.of("–" if verdict.adversary is None else repr(verdict.adversary)),
        "N": Cell((style.math(guarantee.N),), is_number=True),
        "T": Cell((style.math(guarantee.T),), is_number=True),
        "bound": bound_cell(guarantee, style),
        **dict.fromkeys(("estimate", "interval", "ratio"), Cell(("–",), is_number=True)),
        "runs": Cell((Math.fixed(str(verdict.runs)),), is_number=True),
        "outcome": Cell.of(verdict.outcome),
    }
    if verdict.runs:  # a vacuous bound is not played
        cells["estimate"] = Cell((_number(verdict.estimate, style.digits),), is_number=True)
        cells["interval"] = Cell((style.interval(*map(Fraction, verdict.interval)),), is_number=True)
    if not math.isnan(verdict.ratio):
        cells["ratio"] = Cell((Math.fixed(f"{verdict.ratio:.2f}"),), is_number=True)
    return cells


@exclusive
def verdict_table(
    verdicts: Iterable[Verdict] | Mapping[str, Verdict],
    *,
    columns: Iterable[str] | None = None,
    digits: int = 4,
    symbols: Names | None = None,
    caption: str | None = None,
    label: str | None = None,
    format: str = "latex",
    width: int = ARTICLE_WIDTH,
) -> Rendered:
    """Each verdict's bound, rounded up, beside the measured regret and its interval, rounded outward.

    `verdicts` is a list, or a mapping from your labels to verdicts. `columns` are some of theorem, regret,
    adversary, N, T, bound, estimate, interval, ratio, runs and outcome. The other options are those of
    `theory.table`.
    """
    output, style = Output(format, caption, label, width), Style(digits, symbols)
    pairs = labelled(verdicts, "verdicts", "[check(guarantee)]")
    for _, verdict in pairs:
        if not isinstance(verdict, Verdict):
            raise invalid("each of verdicts", verdict, "the result of check")
    games = {(verdict.guarantee.N, verdict.guarantee.T) for _, verdict in pairs}
    cells = [_cells(verdict, style) for _, verdict in pairs]
    usual = [
        *(("N", "T") if len(games) > 1 else ()),
        *(["regret"] if isinstance(verdicts, Mapping) else []),
        *USUAL_COLUMNS,
    ]
    names = chosen_columns(usual if columns is None else columns, cells[0])
    rows = [
        [
            own_label or _name(verdict.guarantee, row, names, style),
            *(row[name] for name in names),
        ]
        for (own_label, verdict), row in zip(pairs, cells, strict=True)
    ]
    header = {
        name: Cell.of(style.math(sympy.Symbol(name)) if name in ("N", "T") else name.title())
        for name in ("algorithm", *names)
    }
    sizes = dict(zip(sympy.symbols("N T"), map(sympy.S, min(games)), strict=True))
    title = Cell.of("Bounds and measured regret", *([" at ", *settings(sizes, style)] if len(games) == 1 else []), ".")
    remark = Cell.of(
        *style.prose("The estimate is the mean regret, or for a tail its `1 - delta` quantile. "),
        "Each interval errs with probability at most ",
        _number(Fraction(str(max(verdict.level for _, verdict in pairs))), 2, "up"),
        ". Support is for the adversary that was played, and is no proof.",
    )
    return output.of(Grid(header, rows, title, [remark]))
