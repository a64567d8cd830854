"""A table of laws: their constants, and the regret bound of following the leader that they perturb."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Expr

from theory.bounds.algorithms.ftpl import FTPL
from theory.bounds.catalogue import read_law
from theory.bounds.choosing import bound
from theory.bounds.derivation import NotApplicableError
from theory.bounds.references import CHEN, NEU_BARTOK
from theory.bounds.setting import Setting
from theory.exact.balls import exclusive
from theory.exact.conditions import equal
from theory.exact.letters import free_name
from theory.exact.parameters import MOST_DIGITS, Parameter, exact
from theory.exact.printing import Names, to_latex
from theory.exact.symbols import N, T
from theory.exact.value import Value
from theory.latex.booktabs import ARTICLE_WIDTH
from theory.latex.bound_cells import bound_cell, citation, formula_of, in_setting, no_bound, with_formula
from theory.latex.cells import Cell, Math, Part, Style
from theory.latex.grid import Grid, chosen_columns
from theory.latex.tabular import Output, Rendered
from theory.latex.titles import labelled, law_name, listed
from theory.smoothing.laws import constants
from theory.smoothing.laws.distribution import Distribution, as_law

SPARE_DIGITS = 3
"""Certified beyond those shown, so that the last one shown is rounded rightly."""

_ESTIMATORS = {
    "exact": "with exact probabilities (Theorem 4.2)",
    "resampling": f"with geometric resampling (Corollary 4.4; the estimator is that of {NEU_BARTOK.authors})",
    "conditional": f"with conditional resampling (the estimator is that of {CHEN})",
}


HEADINGS = {
    "hazard": Cell.of(Math.fixed("h(x)")),
    "hazard_sup": Cell.of(Math.fixed("sup h", r"\sup h")),
    "hazard_at": Cell.of("Reached at"),
    "mean": Cell.of(Math.fixed("E Z", r"\mathrm{E}\,Z")),
    "expected_max": Cell.of(Math.fixed("E max Z_i", r"\mathrm{E}\max Z_i")),
    **{f"bound_{estimator}": Cell.of(f"Bound, {estimator}") for estimator in _ESTIMATORS},
}


def _neatest(formula: Expr) -> Expr:
    return min(formula, sympy.factor_terms(formula), key=lambda form: len(to_latex(form)))


class LawRow:
    """The cells about one law in one game. The rows of a table share their `letters`."""

    def __init__(self, law: Distribution, setting: Setting, style: Style, letters: dict[Expr, Expr]) -> None:
        self.given, self.law, self.setting, self.style = law, law.subs(setting.values), setting, style
        self.digits = min(style.digits + SPARE_DIGITS, MOST_DIGITS)
        self.letters = letters

    def name(self, label: Cell | None = None) -> Cell:
        """The law, with the conditions on its symbolic parameters."""
        parts = label.parts if label else law_name(self.given, self.style)
        conditions = [[self.style.math(relation)] for relation in self.law.assumptions()]
        plain = [label.text if label else repr(self.given), *(part.text for (part,) in conditions)]
        return Cell(tuple(listed([parts, *conditions])), plain=", ".join(plain))

    def _with_short_names(self, formula: Expr, cell_of: Callable[[Expr], Cell]) -> Cell:
        """A formula's cell, with a letter for each value of Lambert's function, which a note defines."""
        notes = []
        for call in sorted(formula.atoms(sympy.LambertW), key=sympy.default_sort_key):
            name = free_name(f"w_{len(self.letters) + 1}", formula.free_symbols)
            letter = self.letters.setdefault(call, sympy.Dummy(name, real=True))
            parts = (self.style.math(equal(letter, call)), ", with Lambert's function ", Math.fixed("W"), ".")
            notes.append(Cell(parts, is_definition=True))
        cell = cell_of(formula.xreplace(self.letters))
        return replace(cell, notes=(*cell.notes, *notes))

    def _value(self, compute: Callable[[], Value]) -> Cell:
        try:
            value = compute()
        except constants.UndefinedError:
            cell = Cell(("undefined",), data={"value": None, "reason": "undefined"}, is_number=True)
            return cell.noting("Both tails have infinite integrals.")
        if value.lower is not None or formula_of(value) is None:
            return self.style.value(value)
        cell = self._with_short_names(formula_of(value), lambda short: self.style.value(with_formula(value, short)))
        return replace(cell, data=value.as_json())

    def hazard(self) -> Cell:
        """The hazard rate on the support."""
        return Cell.of(self.style.math(constants.hazard(self.law)))

    def hazard_sup(self) -> Cell:
        """Its supremum."""
        return self._value(lambda: constants.hazard_sup(self.law, self.digits))

    def hazard_at(self) -> Cell:
        """Where that is attained or approached."""
        peak = constants.hazard_sup(self.law, self.digits)
        if peak.at is None or peak.evidence == "undecided":
            return Cell(("undecided",), is_undecided=True)
        if peak.at.is_Float or peak.attained is None:
            near = Style(3).number(Value.exact(exact(peak.at, "at", infinite=True)))
            return Cell.of("near ", near).noting(
                "Located numerically: a peak whose height is the supremum, to its digits."
            )
        place = self._value(lambda: Value.exact(peak.at))
        is_rounded = place.is_number and not peak.at.is_Integer
        text, latex = ("->", r"\to") if not peak.attained else ("~", r"\approx") if is_rounded else ("=", "=")
        return Cell((Math.fixed(f"x {text} ", f"x {latex} {{}}"), *place.parts), place.notes)

    def mean(self) -> Cell:
        """The mean."""
        return self._value(lambda: constants.mean(self.law, self.digits))

    def expected_max(self) -> Cell:
        """The expected maximum of N draws."""
        return self._value(lambda: constants.expected_max(self.law, self.setting.N, self.digits))

    def bound(self, estimator: str) -> Cell:
        """FTPL's bound on the pseudo-regret, at the best scale."""
        try:
            found = bound(FTPL(self.given, estimator=estimator), self.setting.N, self.setting.T)
        except NotApplicableError as error:
            return no_bound(error, self.style)
        if found.value.lower is None:
            cell = self._with_short_names(
                formula_of(found.value), lambda short: bound_cell(found, self.style, _neatest(short))
            )
        else:
            cell = bound_cell(found, self.style)
        if found.theorem == "generalized-hazard":
            return cell.noting("By the generalised hazard rate of ", *citation(found, self.style))
        return cell


def legend(rows: list[list[Cell]], style: Style) -> Cell:
    """What the letters in a table of laws mean."""
    draws = style.template("Z_1, ..., Z_N", r"Z_1, \ldots, Z_{N}")
    parts: list[Part] = [Math.fixed("h"), " is the hazard rate; ", draws, " are independent draws"]
    texts = " ".join(cell.text for row in rows for cell in row)
    if "EulerGamma" in texts:
        parts += ["; ", style.math(sympy.EulerGamma), " is Euler's constant"]
    if "harmonic(" in texts:
        parts += ["; ", style.math(sympy.harmonic(N)), " is a harmonic number"]
    return Cell.of(*parts, ".")


def _remarks(columns: list[str]) -> list[Cell]:
    estimators: list[list[Part]] = [[words] for name, words in _ESTIMATORS.items() if f"bound_{name}" in columns]
    if not estimators:
        return []
    return [
        Cell.of(
            "Bounds are on the pseudo-regret of FTPL at its best scale, ",
            *listed(estimators, " and "),
            ", for losses in ",
            Math.fixed("[0, 1]"),
            ". They repair those of Abernethy, Lee and Tewari; ",
            "the repairs are model-derived and unrefereed. ",
            "Bounds round up, constants to the nearest.",
        )
    ]


@exclusive
def table(
    laws: Iterable[Distribution | str] | Mapping[str, Distribution | str],
    N: Parameter = N,
    T: Parameter = T,
    *,
    columns: Iterable[str] | None = None,
    digits: int = 4,
    symbols: Names | None = None,
    caption: str | None = None,
    label: str | None = None,
    format: str = "latex",
    width: int = ARTICLE_WIDTH,
) -> Rendered:
    """Each law's constants and FTPL's tuned bound: formulas, or numbers where no symbol is left.

    `laws` is a list, or a mapping from your labels to laws. `columns` are some of hazard, hazard_sup,
    hazard_at, mean, expected_max, bound_exact, bound_resampling and bound_conditional. `symbols` renames, as
    in {"N": "K", "T": "n"}. `format` is "latex" (booktabs, for a line of `width` points), "markdown", "csv"
    or "json". An upper bound on a constant is marked ≤, and an undecided value is never printed as a number.
    """
    output, style, setting = Output(format, caption, label, width), Style(digits, symbols), Setting.checked(N, T)
    usual = ["hazard_sup", "expected_max", "bound_exact"]
    if setting.is_numeric:
        usual = ["hazard_sup", "mean", "expected_max", "bound_exact", "bound_resampling"]
    names = chosen_columns(usual if columns is None else columns, HEADINGS)
    rows = []
    letters: dict[Expr, Expr] = {}
    for own_label, given in labelled(laws, "laws", "[Gumbel(), Frechet(2)]"):
        row = LawRow(as_law(read_law(given) if isinstance(given, str) else given), setting, style, letters)
        cells: list[Any] = [
            row.bound(name.removeprefix("bound_")) if name.startswith("bound_") else getattr(row, name)()
            for name in names
        ]
        rows.append([row.name(own_label), *cells])
    title = Cell.of("Perturbations and their constants", *in_setting(setting, style), ".")
    header = {"law": Cell.of("Law")} | {name: HEADINGS[name] for name in names}
    return output.of(Grid(header, rows, title, [legend(rows, style), *_remarks(names)]))
