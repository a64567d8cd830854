"""A guarantee as a theorem, with its derivation."""

from sympy import Expr

from theory.bounds.guarantee import Guarantee
from theory.bounds.lemmas import REGRET
from theory.bounds.steps import Line
from theory.exact.balls import exclusive
from theory.exact.conditions import at_most
from theory.exact.letters import renamed_words
from theory.exact.parameters import invalid, whole
from theory.exact.printing import Names
from theory.exact.printing.widths import SCRIPT_SIZE, width_of
from theory.exact.symbols import t
from theory.exact.value import Value
from theory.latex.booktabs import ARTICLE_WIDTH, POINTS_PER_EM
from theory.latex.bound_cells import citation, settings
from theory.latex.cells import Cell, Math, Part, Style
from theory.latex.tabular import check_label
from theory.latex.titles import algorithm_name, listed, parameters_of

LONGEST_EXACT_PARAMETER = 7
"""In em. A longer number is shown in decimals."""

_CLAIMS = {
    "pseudo": "the pseudo-regret `R`, which is the largest expected regret to one fixed arm, satisfies",
    "expected": "the expected regret `R` to the best arm in hindsight satisfies",
    "tail": "with probability at least `1 - delta` the regret `R` to the best arm in hindsight satisfies",
}


def _parameter(letter: Expr, value: Expr, style: Style, line: float) -> Math:
    exactly = style.parameter(value, letter)
    if value.free_symbols or width_of(style.math(value).latex(line), in_math=True) <= LONGEST_EXACT_PARAMETER:
        return exactly
    near, name = Style(style.digits + 2).number(Value.exact(value)), style.math(letter)
    return Math.fixed(f"{name.text} ~ {near.text}", rf"{name.latex(line)} \approx {near.latex(line)}")


def _assumptions(guarantee: Guarantee, style: Style) -> list[list[Part]]:
    lines = [Line("", at_most(2, guarantee.game.N))] if guarantee.game.N.is_Symbol else []
    # Equations fix the parameters, and the setting says if the losses are fixed.
    lines += [line for line in guarantee.condition_lines if line.formula is not None and line.formula.rel_op != "=="]
    return [[style.math(formula), *(style.prose(f" ({words})") if words else [])] for words, formula, *_ in lines]


def _setting(guarantee: Guarantee, style: Style, line: float) -> Cell:
    parameters = parameters_of(guarantee.algorithm, guarantee.game.free_symbols)
    sizes = settings(guarantee.game.values, style)
    of_game: list[Part] = [", with ", *sizes] if sizes else []
    of_round: list[Part] = [" in round ", style.math(t)] if any(v.has(t) for v in parameters.values()) else []
    parts: list[Part] = [
        *style.prose("Consider `N` arms, `T` rounds and losses in "),
        Math.fixed("[0, 1]"),
        " that are fixed in advance" if guarantee.oblivious else " that may depend on earlier rounds",
        *of_game,
        ". Play ",
        *algorithm_name(guarantee.algorithm, style),
        ", at " if parameters else "",
        *listed([_parameter(letter, value, style, line)] for letter, value in parameters.items()),
        *of_round,
        ". ",
    ]
    if assumed := _assumptions(guarantee, style):
        parts += ["Assume ", *listed(assumed), ". "]
    claim = renamed_words(_CLAIMS[guarantee.regret], {REGRET: guarantee.regret_symbol})
    return Cell.of(*parts, "Then ", *style.prose(claim))


def _display(guarantee: Guarantee, style: Style, line: float) -> str:
    whole_line = guarantee.inequality_latex(style.digits, style.names)
    # A display sets its fractions at full size, and cannot break.
    if width_of(whole_line, in_math=True) <= SCRIPT_SIZE * line:
        return rf"\[ {whole_line}. \]"
    broken = guarantee.inequality_latex(style.digits, style.names, line - 2)
    return "\n".join([r"\begin{center}", f"${broken}$.", r"\end{center}"])


def _derivation(guarantee: Guarantee, style: Style, line: float) -> list[str]:
    source = Cell.of("Source: ", *citation(guarantee, style))
    steps = [
        Cell.of(*style.prose(step.words), ": ", style.math(step.shown().formula)).latex(line - 5)
        for step in guarantee.step_lines
    ]
    return [
        r"\begin{proof}[Derivation]\raggedright",
        source.latex(line),
        "The steps are a model-derived outline. Lemmas and equations are numbered as in the papers.",
        r"\begin{enumerate}",
        "\n".join(rf"\item {step}." for step in steps) + r"\qedhere",
        r"\end{enumerate}",
        r"\end{proof}",
    ]


@exclusive
def theorem(
    guarantee: Guarantee,
    *,
    title: str | None = None,
    label: str | None = None,
    derivation: bool = True,
    digits: int = 4,
    symbols: Names | None = None,
    width: int = ARTICLE_WIDTH,
) -> str:
    """The guarantee in a `theorem` environment, with its conditions, and then its derivation in a `proof`.

    A conjecture goes in a `conjecture` environment and has no derivation. The options are those of `table`.
    """
    if not isinstance(guarantee, Guarantee):
        raise invalid("guarantee", guarantee, "a Guarantee, such as bound(Exp3())")
    check_label(label)
    style, line = Style(digits, symbols), whole(width, "width", 200, 2000) / POINTS_PER_EM * 0.95
    stated = (*guarantee.condition_lines, *(guarantee.step_lines if derivation else ()))
    formulas = [
        *parameters_of(guarantee.algorithm, guarantee.game.free_symbols),
        *(s.shown().formula for s in stated if s.formula is not None),
    ]
    style.distinct_names(guarantee.regret_symbol, guarantee.expr, *guarantee.game.values, *formulas)
    kind = "conjecture" if guarantee.status == "conjecture" else "theorem"
    heading = "" if title is None else f"[{{{Cell.of(title).latex()}}}]"
    lines = [
        rf"% Generated by regretcheck. It needs amsthm and \newtheorem{{{kind}}}{{{kind.title()}}}.",
        rf"\begin{{{kind}}}{heading}"
        + (rf"\label{{{label}}}" if label else "")
        + r"\setlength{\emergencystretch}{\linewidth}",
        _setting(guarantee, style, line).latex(line),
        _display(guarantee, style, line),
        rf"\end{{{kind}}}",
        *(_derivation(guarantee, style, line) if derivation and guarantee.step_lines else []),
    ]
    return "\n".join(lines) + "\n"
