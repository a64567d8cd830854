"""The lines of a derivation, as they are shown."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import sympy
from sympy import Expr

from theory.exact.conditions import own_symbols, with_values
from theory.exact.held_functions import substitute
from theory.exact.letters import renamed_words, renaming, unmarked
from theory.exact.printing import to_text

StepKind = Literal["cited", "identity", "inequality"]


class Line(NamedTuple):
    """Words, with any formulas between backticks, and perhaps a relation after them. A condition has no kind."""

    words: str
    formula: Any = None
    kind: StepKind | None = None
    values: tuple[tuple[Expr, Expr], ...] = ()
    """The values that its letters had by then. They are put in only when the line is shown."""

    def shown(self) -> "Line":
        """The line with its letters' values. A letter that it is about stays."""
        if not self.values:
            return self
        values, (left, right) = dict(self.values), self.formula.args
        left = substitute(left, values) if isinstance(left, sympy.Sum) else left
        return Line(self.words, self.formula.func(left, substitute(right, values), evaluate=False), self.kind)

    def as_step(self) -> "Step":
        """The same as text."""
        return Step(self.words, self.shown().formula, self.kind)


class Step(str):
    """A step or a condition, as text. `words` and `formula` are its parts.

    A step's `kind` is "cited" (a lemma or a certified constant), "identity" or "inequality".
    """

    words: str
    formula: Any
    kind: StepKind | None

    def __new__(cls, words: str, formula: Any = None, kind: StepKind | None = None) -> Self:
        words = unmarked(words)
        parts = [words] if formula is None else [words, to_text(formula)]
        step = super().__new__(cls, ": ".join(filter(None, parts)))
        step.words, step.formula, step.kind = words, formula, kind
        return step

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.words, self.formula, self.kind


def with_distinct_letters(
    conditions: Sequence[Line], steps: Sequence[Line], users: Collection[Expr], parameters: Mapping[str, Any]
) -> list[tuple[Line, ...]]:
    """Both lists of lines, with other names for our letters where the user's symbols have theirs."""
    if not own_symbols(users):
        return [tuple(conditions), tuple(steps)]
    steps = [line.shown() for line in steps]
    formulas = [line.formula for line in (*conditions, *steps) if line.formula is not None]
    new = renaming(own_symbols(sympy.Tuple(*formulas).atoms(sympy.Symbol)), own_symbols(users), parameters)

    def renamed(line: Line) -> Line:
        formula = None if line.formula is None else with_values(line.formula, new)
        return Line(renamed_words(line.words, new), formula, line.kind)

    def says_something(line: Line) -> bool:
        return not isinstance(line.formula, sympy.Eq) or line.formula.lhs != line.formula.rhs

    return [tuple(filter(says_something, map(renamed, part))) for part in (conditions, steps)]
