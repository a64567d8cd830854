"""Words and formulas side by side, ready for LaTeX, Markdown and plain text alike."""

import math
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import sympy

from theory.exact.balls import End
from theory.exact.held_functions import HeldDecimal
from theory.exact.letters import marked_parts, with_names
from theory.exact.parameters import digit_count, invalid
from theory.exact.printing import Names, Rounding, number_text, to_latex, to_text
from theory.exact.printing.decimals import exact_decimal, shortened
from theory.exact.printing.letters import symbol_latex
from theory.exact.printing.widths import width_of
from theory.exact.value import Value
from theory.latex.escaping import escape

LONGEST_UNBROKEN = 6
"""In characters, of a word or a number that is wider than its cell."""


class TeX(str):
    """A caption or label that is already LaTeX, and is not to be escaped."""


class Math(NamedTuple):
    """A formula as plain text, and as LaTeX for a line of a given width in em."""

    text: str
    latex: Callable[[float], str]

    @classmethod
    def fixed(cls, text: str, latex: str | None = None) -> Self:
        """One that is the same at every width."""
        return cls(text, lambda width: text if latex is None else latex)


Part = str | Math


def _part_latex(part: Part, width: float) -> str:
    if isinstance(part, TeX):
        return part
    if isinstance(part, Math):
        formula = part.latex(width)
        if any(width_of(number) > width - 2 for number in re.findall(r"\d+", formula)):
            formula = re.sub(rf"(\d{{{LONGEST_UNBROKEN}}})(?=\d)", r"\1\\allowbreak ", formula)
        return f"${formula}$"
    words = re.split(r"(\s+)", part)
    return "".join(
        escape(word)
        if width_of(escape(word)) <= width
        else r"\allowbreak{}".join(map(escape, textwrap.wrap(word, LONGEST_UNBROKEN)))
        for word in words
    )


@dataclass(frozen=True)
class Cell:
    """A cell, a note or a sentence. JSON gets `data`, and CSV gets `plain`, in place of the text."""

    parts: tuple[Part, ...]
    notes: tuple["Cell", ...] = ()
    data: Any = None
    plain: str | None = None
    is_number: bool = False
    is_undecided: bool = False
    is_definition: bool = False
    """Of a note: it defines a letter, and so needs no mark."""

    @classmethod
    def of(cls, *parts: Part) -> Self:
        """From its parts."""
        return cls(parts)

    def noting(self, *parts: Part) -> Self:
        """The same with one more footnote."""
        return replace(self, notes=(*self.notes, Cell(parts)))

    @property
    def text(self) -> str:
        """As plain text."""
        return self.plain or "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def latex(self, width: float = math.inf) -> str:
        """For LaTeX's text mode, such that lines of this width in em can break it."""
        return "".join(_part_latex(part, width) for part in self.parts)


class Style:
    """The author's choice of significant digits and of names for the symbols."""

    def __init__(self, digits: int = 4, symbols: Names | None = None) -> None:
        self.digits = digit_count(digits)
        given = {} if symbols is None else symbols
        if not isinstance(given, Mapping) or not all(isinstance(n, str) and n.strip() for n in given.values()):
            raise invalid("symbols", symbols, 'a mapping of symbols to names, such as {"N": "K", "T": "n"}')
        self.names = {str(symbol): name for symbol, name in given.items()}
        for old, new in self.names.items():
            if new in ("N", "T") and old not in ("N", "T") and new not in self.names:
                raise invalid("symbols", symbols, f"from our names to yours, as in {{{new!r}: {old!r}}}")

    def distinct_names(self, *formulas: Any) -> dict[str, str]:
        """What the author calls each symbol of some formulas. Two symbols must not get one name."""
        names = {symbol.name for symbol in sympy.Tuple(*formulas).atoms(sympy.Symbol)}
        shown = {name: self.names.get(name, name).lstrip("\\") for name in names}
        if len({symbol_latex(name).replace(" ", "") for name in shown.values()}) < len(shown):
            raise invalid("symbols", self.names, f"names that keep {', '.join(sorted(shown))} apart")
        return shown

    def math(self, expr: Any) -> Math:
        """A formula in the author's symbols."""
        formula = sympy.S(expr)
        shown = self.distinct_names(formula)
        text = with_names(to_text(formula), lambda name: shown.get(name, name))
        return Math(text, lambda width: to_latex(formula, self.names, width))

    def parameter(self, value: Any, letter: Any = None) -> Math:
        """A value that someone gave, in decimals if they end, and after its letter if it has one."""
        if value.is_Rational and value > 0 and value.q > 1 and exact_decimal(value):
            value = HeldDecimal(value)
        return self.math(value if letter is None else sympy.Eq(letter, value, evaluate=False))

    def template(self, text: str, latex: str | None = None) -> Math:
        """A formula that sympy cannot hold. The words N, T and delta in it take the author's names."""

        def renamed(formula: str, show: Callable[[str], str]) -> str:
            return re.sub(r"(?<![A-Za-z\\])(N|T|delta)(?![A-Za-z])", lambda name: show(name[0]), formula)

        return Math.fixed(
            renamed(text, lambda name: self.math(sympy.Symbol(name)).text),
            renamed(latex or text, lambda name: to_latex(sympy.Symbol(name), self.names)),
        )

    def prose(self, words: str) -> list[Part]:
        """A sentence whose formulas stand between backticks, as in "at least `1 - delta`"."""
        return [self._marked(part) if is_formula else part for part, is_formula in marked_parts(words)]

    def _marked(self, formula: str) -> Math:
        def typeset(name: str) -> str:
            return r"\log" if name == "log" else to_latex(sympy.Symbol(name), self.names)

        text = with_names(formula, lambda name: self.names.get(name, name).lstrip("\\"))
        return Math.fixed(text, with_names(formula, typeset).replace("*", " "))

    def number(self, value: Value) -> Math:
        """A value with no symbols, rounded in its own direction."""
        return Math.fixed(value.text(self.digits), value.latex(self.digits))

    def at_most(self, bound: Any) -> Math:
        """A formula marked as an upper bound."""
        formula = self.math(shortened(bound, self.digits))
        return Math(f"at most {formula.text}", lambda width: r"\le " + formula.latex(width))

    def value(self, value: Value) -> Cell:
        """A number, a formula, an upper bound marked as one, or the word undecided with what is known."""
        if value.lower is None and value.expr is not None:
            cell = Cell.of(self.math(value.expr))
        elif value.lower is None and value.at_most is not None:
            cell = Cell.of(self.at_most(value.at_most))
        elif value.evidence != "undecided":
            cell = Cell((self.number(value),), is_number=True)
        else:
            cell = Cell(("undecided",), is_number=True, is_undecided=True).noting(*self._what_is_known(value))
        return replace(cell, data=value.as_json())

    def _what_is_known(self, value: Value) -> list[Part]:
        if value.remark:
            return [f"It is undecided: {value.remark}."]
        if value.lower is None:
            return ["No closed form is known; it can be computed once its symbols are numbers."]
        return ["It is known only to lie in ", self.interval(*value.enclosure), "."]

    def interval(self, lower: End, upper: End) -> Math:
        """An interval, rounded outward."""
        ends: list[tuple[End, Rounding]] = [(lower, "down"), (upper, "up")]
        text, latex = (
            "[" + ", ".join(number_text(end, self.digits, way, as_latex) for end, way in ends) + "]"
            for as_latex in (False, True)
        )
        return Math.fixed(text, latex)
