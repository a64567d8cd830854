"""What a theorem writes as it is applied: its conditions, its steps and its certified constants."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self

import sympy
from sympy import Expr

from theory.bounds.references import Credit
from theory.certify.pieces import are_equal
from theory.exact.balls import Enclosure, enclose
from theory.exact.conditions import assumed_of, at_most, below, equal, is_evident, own_symbols, with_values
from theory.exact.held_functions import HeldDecimal, substitute
from theory.exact.letters import letter, renamed_words, renaming
from theory.exact.parameters import Parameter, count, invalid, is_positive, positive, proportion
from theory.exact.printing import rounded, to_text
from theory.exact.switches import has_no_value
from theory.exact.symbols import N, T, delta, t
from theory.exact.value import Value
from theory.smoothing.tuning import balance

Regret = Literal["pseudo", "expected", "tail"]
REGRETS = ("pseudo", "expected", "tail")

CONSTANT_DIGITS = 14
VALUE_DIGITS = 12

REGRET = sympy.Symbol("R")


class NotApplicableError(ValueError):
    """A condition of a theorem fails."""


class OtherKindError(NotApplicableError):
    """A theorem is about another estimator or regulariser, so its failure explains nothing."""


class Line(NamedTuple):
    """Words, and perhaps a formula after them."""

    words: str
    formula: Any = None


def with_distinct_letters(
    conditions: Sequence[Line], steps: Sequence[Line], users: Collection[Expr], parameters: Mapping[str, Any]
) -> list[tuple[Line, ...]]:
    """Both lists of lines, with other names for our letters where the user's symbols have theirs."""
    if not own_symbols(users):
        return [tuple(conditions), tuple(steps)]
    formulas = [sympy.S(line.formula) for line in (*conditions, *steps) if line.formula is not None]
    new = renaming(own_symbols(sympy.Tuple(*formulas).atoms(sympy.Symbol)), own_symbols(users), parameters)

    def renamed(formula: Any) -> Any:
        if isinstance(formula, sympy.Rel):
            return with_values(formula, new)
        return None if formula is None else substitute(sympy.S(formula), new)

    def says_something(line: Line) -> bool:
        return not isinstance(line.formula, sympy.Eq) or line.formula.lhs != line.formula.rhs

    found = (
        [Line(renamed_words(words, new), renamed(formula)) for words, formula in part] for part in (conditions, steps)
    )
    return [tuple(filter(says_something, part)) for part in found]


class Step(str):
    """One line of a derivation, as text. `words` and `formula` are its parts, for typesetting."""

    words: str
    formula: Any

    def __new__(cls, words: str, formula: Any = None) -> Self:
        parts = [words] if formula is None else [words, to_text(formula)]
        step = super().__new__(cls, ": ".join(filter(None, parts)))
        step.words, step.formula = words, formula
        return step

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.words, self.formula


@dataclass(frozen=True)
class Setting:
    """What a bound is asked about. N, T and delta are numbers or symbols."""

    N: Expr
    T: Expr
    delta: Expr | None = None
    best_loss: Expr | None = None

    @classmethod
    def checked(
        cls,
        arms: Parameter,
        rounds: Parameter,
        failure: Parameter | None = None,
        best_loss: Parameter | None = None,
    ) -> Self:
        """From a user's arguments. delta and best_loss may mention N and T."""
        sizes = {N: count(arms, "N", 2, may_use=(N,)), T: count(rounds, "T", 1, may_use=(T,))}
        for symbol, size in sizes.items():
            if size != symbol and size.has(symbol):
                raise invalid(symbol.name, size, "a number, or a formula in other symbols")
        if failure is not None:
            failure = proportion(substitute(proportion(failure, "delta"), sizes), "delta")
            if failure != delta and sympy.S(failure).has(delta):
                raise invalid("delta", failure, "a number, or a formula in other symbols")
        if best_loss is not None:
            best_loss = positive(best_loss, "best_loss", (N, T), or_zero=True)
            if is_positive(substitute(best_loss, sizes), or_zero=True) is False:
                raise invalid("best_loss", best_loss, "at least 0")
        return cls(sizes[N], sizes[T], failure, best_loss)

    @property
    def values(self) -> dict[Expr, Expr]:
        """What stands for each of the symbols N, T and delta."""
        return {N: self.N, T: self.T} | ({} if self.delta is None else {delta: self.delta})

    @property
    def free_symbols(self) -> set[Expr]:
        """The symbols in its values."""
        return set().union(*(v.free_symbols for v in (self.N, self.T, self.delta, self.best_loss) if v is not None))

    @property
    def names(self) -> set[Expr]:
        """The symbols that only name one of its values, and so need no word on their sign."""
        return {
            value for value in (self.N, self.T, self.delta, self.best_loss) if value is not None and value.is_Symbol
        }

    def demands(self) -> list[Any]:
        """What must hold of the values that are formulas."""
        found = [at_most(least, size) for least, size in ((2, self.N), (1, self.T)) if not size.is_Symbol]
        found += [] if self.delta in (None, delta) else [below(0, self.delta), below(self.delta, 1)]
        return found + ([] if self.best_loss is None else [at_most(0, self.best_loss)])

    @property
    def is_numeric(self) -> bool:
        """Whether no symbol is left."""
        return not any(value.free_symbols for value in self.values.values())

    def at(self, expr: Expr) -> Expr:
        """A formula at this game's values."""
        return substitute(expr, self.values)


class Derivation:
    """A theorem's workspace. The theorem reasons in the symbols N, T and delta; conditions are checked at the game."""

    def __init__(self, game: Setting) -> None:
        self.game = game
        self.conditions: list[Line] = []
        self.steps: list[Line] = []
        self.enclosures: dict[Expr, Enclosure] = {}
        self.only_for: dict[Expr, Expr] = {}
        self.best_loss: Expr | None = None
        self.credit: Credit | None = None  # where this use of a theorem departs from its source

    def step(self, words: str, formula: Any = None) -> None:
        """Add a line to the derivation."""
        self.steps.append(Line(words, formula))

    def conclude(self, words: str, bound: Expr) -> Expr:
        """Add the line R ≤ bound."""
        self.step(words, at_most(REGRET, bound))
        return bound

    def require(self, relation: Any, words: str = "") -> None:
        """A condition a < b or a ≤ b. With numbers it must be certified; with symbols it is recorded."""
        margin = self.game.at(substitute(relation.gts - relation.lts, self.ends("upper")))
        try:
            holds = not has_no_value(margin) and is_positive(margin, or_zero="=" in relation.rel_op)
        except ValueError:
            holds = False
        if holds is False:
            raise NotApplicableError(f"it needs {to_text(relation)}" + (f" ({words})" if words else ""))
        self.conditions.append(Line(words, with_values(relation, self.decimals)))

    def open_conditions(self) -> tuple[Any, ...]:
        """The inequalities among the conditions that this game's values do not settle."""
        stated = (line.formula for line in self.conditions if line.formula is not None and line.formula.rel_op != "==")
        there = (with_values(relation, self.game.values) for relation in stated)
        # The sign that we assumed of a user's symbol is evident only because we assumed it.
        return tuple(
            dict.fromkeys(
                r
                for r in there
                if r.free_symbols and (r in map(assumed_of, own_symbols(r.free_symbols)) or not is_evident(r))
            )
        )

    def fix(self, name: str, given: Expr | None, value: Expr) -> Expr:
        """A parameter that the theorem prescribes. One that the user gave must be exactly that."""
        if given is not None:
            ratio = self.game.at(given / value)
            if not (
                sympy.powsimp(sympy.expand_log(ratio)) == 1 if ratio.free_symbols else are_equal(ratio, sympy.S.One)
            ):
                raise NotApplicableError(f"it needs {name} = {to_text(value)}, not {to_text(given)}")
            if given != value:
                self.only_for |= self.game.values
        self.conditions.append(Line("", equal(letter(name), value)))
        return value

    def require_constant(self, **parameters: Expr | None) -> None:
        """The parameters must not change with the round."""
        for name, value in parameters.items():
            if value is not None and value.has(t):
                raise NotApplicableError(f"it needs a constant {name}, not one that changes with t")

    def tune(self, bound: Expr, symbol: Expr, given: Expr | None) -> tuple[Expr, Expr]:
        """The given value of a parameter, or else the one that minimises a·symbol + b/symbol + c; and the bound."""
        if given is not None:
            self.step("The given parameter", equal(symbol, given))
            return given, self.conclude("With it", substitute(bound, {symbol: given}))
        best, least = balance(bound, symbol)
        self.step("The derivative vanishes at", equal(symbol, best))
        return best, self.conclude("There", least)

    def constant(self, name: str, words: str, value: Value) -> Expr:
        """A positive constant that the bound grows with: its closed form, or a symbol for its enclosure."""
        symbol = sympy.Dummy(name, positive=True)
        if value.is_infinite or any(form is not None and form.has(sympy.oo) for form in (value.expr, value.at_most)):
            raise NotApplicableError(f"{words} is not finite")
        for condition in value.conditions:
            self.require(condition)
        if value.expr is not None or (value.lower is not None and value.lower == value.upper):
            closed = sympy.Rational(value.lower) if value.expr is None else value.expr
            self.step(words[0].upper() + words[1:], equal(symbol, closed))
            return closed
        if value.lower is None and value.at_most is not None:
            self.step(words[0].upper() + words[1:], at_most(symbol, value.at_most))
            return value.at_most
        if value.lower is None:
            raise NotApplicableError(f"{words} has no closed form, so N and the parameters must be numbers")
        if value.upper == math.inf:
            cause = f"is undecided ({value.remark})" if value.remark else "could not be shown to be finite"
            raise NotApplicableError(f"{words} {cause}")
        if value.enclosure.upper <= 0:
            raise NotApplicableError(f"{words} must be positive, not {value}")
        lower, upper = max(value.enclosure.lower, Fraction(0)), Fraction(value.enclosure.upper)
        self.enclosures[symbol] = Enclosure(lower, Fraction(rounded(upper, CONSTANT_DIGITS, "up")))
        self.step(f"{words[0].upper()}{words[1:]}, {value.evidence}", at_most(symbol, self.decimals[symbol]))
        return symbol

    def ends(self, side: str) -> dict[Expr, Expr]:
        """The "lower" or "upper" end of each enclosed constant."""
        return {symbol: sympy.Rational(getattr(ends, side)) for symbol, ends in self.enclosures.items()}

    @property
    def decimals(self) -> Mapping[Expr, Expr]:
        """The upper ends, to be shown in formulas."""
        return {symbol: HeldDecimal(end) for symbol, end in self.ends("upper").items()}

    def formula(self, bound: Expr) -> Expr:
        """The bound in symbols. In each term, the factors that hold an enclosure become one decimal, rounded up."""
        terms = []
        for term in sympy.Add.make_args(substitute(bound, {**self.decimals, **self.only_for})):
            factor, rest = term.as_independent(*term.free_symbols, as_Add=False)
            if factor.has(HeldDecimal) and is_positive(factor):
                upper = rounded(Fraction(enclose(factor).upper), CONSTANT_DIGITS, "up")
                factor = HeldDecimal(sympy.Rational(Fraction(upper)))
            terms.append(factor * rest)
        return sympy.Add(*terms)

    def value(self, bound: Expr) -> Value:
        """The bound at the game. Parameters are tuned to the constants' upper ends, so its upper end holds."""
        if not bound.has(*self.enclosures):
            return Value.exact(self.game.at(bound), rounding="up")
        lowest, highest = (self.game.at(substitute(bound, self.ends(side))) for side in ("lower", "upper"))
        if highest.free_symbols:
            return Value(None, None, None, "undecided", self.game.at(substitute(bound, self.decimals)), "up")
        return Value.enclosed(Enclosure(enclose(lowest).lower, enclose(highest).upper), VALUE_DIGITS, rounding="up")
