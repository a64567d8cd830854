"""A theorem's proof as data: a chain of bounds on R, each of which follows from the one before.

Nothing is proved here, so `bound` does not pay for it. The tests put every move through the prover.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from theory.bounds.lemmas import PARAMETERS, REGRET, Constant, L, Lemma
from theory.bounds.references import Credit
from theory.bounds.setting import Setting
from theory.bounds.steps import Line, StepKind
from theory.certify.pieces import are_equal
from theory.exact.balls import Enclosure, enclose
from theory.exact.conditions import assumed_of, at_most, equal, is_evident, own_symbols, with_values
from theory.exact.held_functions import HeldDecimal, substitute
from theory.exact.letters import letter, unmarked
from theory.exact.parameters import is_positive
from theory.exact.printing import rounded, to_text
from theory.exact.switches import has_no_value, held
from theory.exact.symbols import t
from theory.exact.value import Value
from theory.smoothing.tuning import balance

CONSTANT_DIGITS = 14
VALUE_DIGITS = 12

Reason = tuple[Any, ...]
"""Words and sympy formulas, which read as one clause."""


def reason_text(reason: Reason) -> str:
    """A reason in plain text."""
    return "".join(unmarked(part) if isinstance(part, str) else to_text(part) for part in reason)


class NotApplicableError(ValueError):
    """A condition of a theorem fails. `reasons` holds the cause, or one for each theorem that was tried."""

    def __init__(self, *clause: Any, reasons: Sequence[Reason] = ()) -> None:
        super().__init__(reason_text(clause))
        self.reasons = tuple(reasons) or (clause,)


class OtherKindError(NotApplicableError):
    """A theorem is about another estimator or regulariser, so its failure explains nothing."""


class Move(NamedTuple):
    """A step in letters, with what it rests on."""

    line: Line
    cites: Lemma | Constant | None = None
    at: Any = None
    """The values of a lemma's free letters, or the part that a constant is of."""
    since: Any = None
    """A relation that an inequality uses, and that must be proved too."""
    case: Any = None
    """A relation, such that an inequality is proved apart where it holds and where it does not."""
    minimises: Expr | None = None
    """What is stationary at the value that a parameter is given."""


class Derivation:
    """A theorem's workspace. The theorem reasons in letters and in N, T and delta; conditions are checked at numbers.

    A letter gets its value once: a constant's from `certify`, and any other's from `let` or `choose`.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.conditions: list[Line] = []
        self.assumed: list[Any] = []  # the inequalities among the conditions, in letters
        self.moves: list[Move] = []
        self.definitions: dict[Expr, Expr] = {}  # in other letters
        self.values: dict[Expr, Expr] = {}
        self.enclosures: dict[Expr, Enclosure] = {}
        self.only_for: dict[Expr, Expr] = {}
        self.credit: Credit | None = None  # where this use of a theorem departs from its source

    @property
    def bound(self) -> Expr:
        """The last bound on R, in letters. It is what the theorem states."""
        return next(move.line.formula.rhs for move in reversed(self.moves) if move.line.formula.lhs == REGRET)

    @property
    def best_loss(self) -> Expr | None:
        """The limit on the best arm's loss, if the theorem uses one."""
        return self.values.get(L)

    def known(self, expr: Expr) -> Expr:
        """A formula with its letters' values."""
        return substitute(expr, self.values)

    def _add(self, kind: StepKind, words: str, formula: Any, **grounds: Any) -> None:
        self.moves.append(Move(Line(words, formula, kind, tuple(self.values.items())), **grounds))

    def let(self, symbol: Expr, definition: Expr) -> None:
        """Give a letter its value, without a line."""
        if self.definitions.setdefault(symbol, definition) != definition:
            raise RuntimeError(f"the letter {symbol.name} has a value already")
        given = {symbol: self.known(definition)}
        self.values = {name: substitute(v, given) if v.has(symbol) else v for name, v in self.values.items()} | given

    def choose(self, words: str, symbol: Expr, definition: Expr, minimises: Expr | None = None) -> None:
        """Give a letter its value, and say so."""
        self._add("identity", words, equal(symbol, definition), minimises=minimises)
        self.let(symbol, definition)

    def cite(self, lemma: Lemma, *free: Expr) -> None:
        """State a lemma, at these values of its free letters."""
        self._add("cited", *lemma.stated_at(free), cites=lemma, at=dict(zip(lemma.free, free, strict=True)))

    def identity(self, words: str, bound: Expr) -> None:
        """The last bound on R equals this one."""
        self._add("identity", words, at_most(REGRET, bound))

    def inequality(self, words: str, bound: Expr, since: Any = None, case: Any = None) -> None:
        """The last bound on R is at most this one, given the lemmas cited so far. See `Move` for the rest."""
        self._add("inequality", words, at_most(REGRET, bound), since=since, case=case)

    def enlarge(self, words: str, constant: Constant, larger: Expr) -> None:
        """Go on with a simpler and larger value of a constant."""
        self._add("inequality", words, at_most(constant.letter, larger))
        self.definitions[constant.letter] = larger
        self.values = self.values | {constant.letter: self.known(larger)}

    def tune(self, symbol: Expr, given: Expr | None) -> Expr:
        """Take the given value of a parameter, or else the one that minimises a bound a·symbol + b/symbol + c."""
        if given is None or given.is_Rational:  # the bound is printed with numbers multiplied into sums
            self.values = {name: sympy.Mul(*sympy.Mul.make_args(value)) for name, value in self.values.items()}
        if given is None:
            best, least = balance(self.bound, symbol)
            self.choose("The derivative vanishes at", symbol, best, minimises=self.bound)
            self.identity("There", least)
        else:
            self.choose("The given parameter", symbol, given)
            self.identity("With it", self.bound)
        return self.values[symbol]

    def require(self, relation: Any, words: str = "") -> None:
        """A condition a < b or a ≤ b. With numbers it must be certified; with symbols it is recorded."""
        self.assumed.append(relation)
        relation = with_values(relation, self.values)
        margin = self.setting.at(substitute(relation.gts - relation.lts, self.ends("upper")))
        try:
            holds = not has_no_value(margin) and is_positive(margin, or_zero="=" in relation.rel_op)
        except ValueError:
            holds = False
        if holds is False:
            raise NotApplicableError("it needs ", relation, f" ({words})" if words else "")
        self.conditions.append(Line(words, with_values(relation, self.decimals)))

    def open_conditions(self) -> tuple[Any, ...]:
        """The inequalities among the conditions that the setting's values do not settle."""
        stated = (line.formula for line in self.conditions if line.formula is not None and line.formula.rel_op != "==")
        there = (with_values(relation, self.setting.values) for relation in stated)
        # The sign that we assumed of a user's symbol is evident only because we assumed it.
        return tuple(
            dict.fromkeys(
                r
                for r in there
                if r.free_symbols and (r in map(assumed_of, own_symbols(r.free_symbols)) or not is_evident(r))
            )
        )

    def fix(self, name: str, given: Expr | None, prescribed: Expr) -> Expr:
        """A parameter that the theorem prescribes. One that the user gave must be exactly that."""
        value = self.known(prescribed)
        if given is not None:
            ratio = self.setting.at(given / value)
            if not (
                sympy.powsimp(sympy.expand_log(ratio)) == 1 if ratio.free_symbols else are_equal(ratio, sympy.S.One)
            ):
                raise NotApplicableError("it needs ", equal(letter(name), value), ", not ", given)
            if given != value:
                self.only_for |= self.setting.values
        self.conditions.append(Line("", equal(letter(name), value)))
        if PARAMETERS[name] not in self.values:
            self.let(PARAMETERS[name], prescribed)
        return value

    def require_constant(self, **parameters: Expr | None) -> None:
        """The parameters must not change with the round."""
        for name, value in parameters.items():
            if value is not None and value.has(t):
                raise NotApplicableError(f"it needs a constant {name}, not one that changes with `t`")

    def certify(self, constant: Constant, part: Any) -> None:
        """Give a constant's letter its closed form, or else an enclosure, in which case the letter stays."""
        symbol, words, value = constant.letter, constant.words, constant.find(part, self)
        if isinstance(value.expr, sympy.Piecewise) and value.expr.has(sympy.oo):  # finite only at some values
            if not (there := self.setting.at(held(value.expr))).is_Rational:
                raise NotApplicableError(f"{words} {'may be infinite' if there.free_symbols else 'is not finite'}")
            self.only_for |= self.setting.values
            value = Value.exact(there)
        if value.is_infinite or any(form is not None and form.has(sympy.oo) for form in (value.expr, value.at_most)):
            raise NotApplicableError(f"{words} is not finite")
        for condition in value.conditions:
            self.require(condition)
        if value.expr is not None or (value.lower is not None and value.lower == value.upper):
            relation = equal(symbol, sympy.Rational(value.lower) if value.expr is None else value.expr)
        elif value.lower is None and value.at_most is not None:
            relation = at_most(symbol, value.at_most)
        else:
            self.enclosures[symbol] = _enclosure(words, value)
            words, relation = f"{words}, {value.evidence}", at_most(symbol, self.decimals[symbol])
        for line in (*constant.working(part), Line(words[0].upper() + words[1:], relation)):
            self._add("cited", line.words, line.formula, cites=constant, at=part)
        self.let(symbol, symbol if symbol in self.enclosures else relation.rhs)

    def ends(self, side: str) -> dict[Expr, Expr]:
        """The "lower" or "upper" end of each enclosed constant."""
        return {symbol: sympy.Rational(getattr(ends, side)) for symbol, ends in self.enclosures.items()}

    @property
    def decimals(self) -> Mapping[Expr, Expr]:
        """The upper ends, to be shown in formulas."""
        return {symbol: HeldDecimal(end) for symbol, end in self.ends("upper").items()}

    def formula(self) -> Expr:
        """The bound in symbols. In each term, the factors that hold an enclosure become one decimal, rounded up."""
        terms = []
        for term in sympy.Add.make_args(substitute(self.known(self.bound), {**self.decimals, **self.only_for})):
            factor, rest = term.as_independent(*term.free_symbols, as_Add=False)
            if factor.has(HeldDecimal) and is_positive(factor):
                upper = rounded(Fraction(enclose(factor).upper), CONSTANT_DIGITS, "up")
                factor = HeldDecimal(sympy.Rational(Fraction(upper)))
            terms.append(factor * rest)
        return sympy.Add(*terms)

    def value(self) -> Value:
        """The bound in the setting. Parameters are tuned to the constants' upper ends, so its upper end holds."""
        bound = self.known(self.bound)
        if not bound.has(*self.enclosures):
            return Value.exact(self.setting.at(bound), rounding="up")
        lowest, highest = (self.setting.at(substitute(bound, self.ends(side))) for side in ("lower", "upper"))
        if highest.free_symbols:
            return Value(None, None, None, "undecided", self.setting.at(substitute(bound, self.decimals)), "up")
        return Value.enclosed(Enclosure(enclose(lowest).lower, enclose(highest).upper), VALUE_DIGITS, rounding="up")


def _enclosure(words: str, value: Value) -> Enclosure:
    """The ends of a positive constant that has no closed form, with a short decimal for the upper one."""
    if value.lower is None:
        raise NotApplicableError(f"{words} has no closed form, so `N` and the parameters must be numbers")
    if value.upper == math.inf:
        cause = f"is undecided ({value.remark})" if value.remark else "could not be shown to be finite"
        raise NotApplicableError(f"{words} {cause}")
    lower, upper = value.enclosure
    if upper <= 0:
        raise NotApplicableError(f"{words} must be positive, not {value}")
    return Enclosure(max(lower, Fraction(0)), Fraction(rounded(Fraction(upper), CONSTANT_DIGITS, "up")))
