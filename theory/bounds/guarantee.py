"""A regret bound, with everything that it is about."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr

from theory.bounds.derivation import CONSTANT_DIGITS, VALUE_DIGITS
from theory.bounds.lemmas import REGRET
from theory.bounds.references import Credit, Status, Work
from theory.bounds.setting import Regret, Setting
from theory.bounds.steps import Line, Step
from theory.exact.balls import Enclosure, enclose, exclusive
from theory.exact.conditions import at_most, equal, own_symbols, with_values, worth_stating
from theory.exact.held_functions import HeldDecimal
from theory.exact.letters import free_name, unmarked
from theory.exact.parameters import Parameter, digit_count, invalid, is_positive
from theory.exact.printing import Names, number_text, rounded, to_latex, to_text
from theory.exact.printing.decimals import shortened
from theory.exact.symbols import N, T
from theory.exact.value import Value, conditions_latex

REGRET_NAMES = {
    "pseudo": "pseudo-regret",
    "expected": "expected regret",
    "tail": "regret, with probability 1 - delta,",
}


@dataclass(frozen=True, repr=False)
class Guarantee:
    """The statement that `algorithm` has at most `value` regret, in the sense `regret`, on losses in [0, 1].

    `regret` is "pseudo" (the largest expected regret to one arm), "expected" (the expected regret to the best
    arm in hindsight) or "tail" (that regret, with probability at least 1 − delta). It covers every adversary,
    unless `oblivious` or `best_loss` narrows that. `expr` is the bound in the symbols N, T and delta; a
    number stands in it wherever the bound rests on that number.
    """

    algorithm: Any
    regret: Regret
    expr: Expr
    value: Value
    game: Setting
    theorem: str
    credit: Credit
    oblivious: bool = False
    condition_lines: tuple[Line, ...] = ()
    step_lines: tuple[Line, ...] = ()

    @property
    def status(self) -> Status:
        """Whether it is "printed" in its source, "repaired", "re-derived" here, our "own", or a "conjecture"."""
        return self.credit.status

    @property
    def source(self) -> str:
        """Whose result it is, in words."""
        return self.credit.source

    @property
    def references(self) -> tuple[Work, ...]:
        """The works that `source` cites."""
        return self.credit.works

    @property
    def free_constants(self) -> list[Expr]:
        """The user's symbols in the algorithm that are no part of the game."""
        return own_symbols(getattr(self.algorithm, "free_symbols", set()) - self.game.free_symbols)

    @property
    def regret_symbol(self) -> Expr:
        """R, unless a symbol of the user's has that name."""
        return sympy.Symbol(free_name(REGRET.name, [*self.free_constants, *self.game.free_symbols]))

    @property
    def N(self) -> Expr:
        """The number of arms: an int, or a symbol."""
        return _plain(self.game.N)

    @property
    def T(self) -> Expr:
        """The number of rounds: an int, or a symbol."""
        return _plain(self.game.T)

    @property
    def delta(self) -> Expr | None:
        """The failure probability of a tail bound, and None for any other."""
        return self.game.delta if self.regret == "tail" else None

    @property
    def best_loss(self) -> Expr | None:
        """The most that some fixed arm may lose, where the bound needs such a limit."""
        return None if self.game.best_loss is None else self.game.at(self.game.best_loss)

    @property
    def vacuous(self) -> bool | None:
        """Whether the bound is at least T, which every algorithm achieves. None with symbols."""
        return None if self.value.upper is None or not self.game.T.is_number else self.value.upper >= self.T

    @functools.cached_property
    def conditions(self) -> tuple[Step, ...]:
        """What the statement assumes. Those with numbers have been certified."""
        return tuple(line.as_step() for line in self.condition_lines)

    @functools.cached_property
    def steps(self) -> tuple[Step, ...]:
        """The derivation, line by line. The last line is the bound."""
        return tuple(line.as_step() for line in self.step_lines)

    @property
    @exclusive
    def ratio_to_lower_bound(self) -> Value:
        """The bound over `lower_bound(N, T)`, rounded up."""
        floor = lower_bound(self.game.N, self.game.T)
        conditions = tuple(dict.fromkeys(self.value.conditions + floor.conditions))
        if self.value.expr is not None:
            return Value.exact(self.value.expr / floor.expr, rounding="up", conditions=conditions)
        if self.value.at_most is not None:
            return Value(None, None, None, "undecided", self.value.at_most / floor.expr, "up", conditions)
        (lower, upper), (least, most) = self.value.enclosure, floor.enclosure
        return Value.enclosed(Enclosure(lower / most, upper / least), VALUE_DIGITS, rounding="up")

    def __float__(self) -> float:
        return float(self.value)

    @exclusive
    def latex(self, digits: int = 4, symbols: Names | None = None, width: float = math.inf) -> str:
        """The bound for LaTeX's math mode: R ≤ the formula, and then its value at this game or its conditions.

        The value is rounded up. `symbols` renames, as in {"N": "K", "T": "n"}. Parts wider than `width`, in em, can
        break across lines.
        """
        # The formula is in N, T and delta, whatever their values, so its conditions must be too.
        stated = (line.formula for line in self.condition_lines if line.formula is not None)
        still_open = [r for r in stated if with_values(r, self.game.values) in self.value.conditions]
        return self.inequality_latex(digits, symbols, width) + conditions_latex(still_open, symbols)

    @exclusive
    def inequality_latex(self, digits: int, symbols: Names | None, width: float = math.inf) -> str:
        """`latex` without the conditions, for a statement that has given them."""
        digits = digit_count(digits)
        if self.value.upper is None:
            return to_latex(at_most(self.regret_symbol, shortened(self.expr, digits)), symbols, width)
        formula = to_latex(at_most(self.regret_symbol, self._short_formula(digits)), symbols, width)
        # Even where the value is undecided, its upper end is a bound.
        caveat = r"\ \mbox{(undecided: it may be far less)}" if self.value.evidence == "undecided" else ""
        return rf"{formula} \le {number_text(self.value.upper, digits, 'up', latex=True)}{caveat}"

    def _short_formula(self, digits: int) -> Expr:
        """The formula with as few digits in its constants as keep it below the value that is printed."""
        if self.expr.has(HeldDecimal) and self.value.upper != math.inf:
            printed = Fraction(rounded(Fraction(self.value.enclosure.upper), digits, "up"))
            for shown in range(digits, CONSTANT_DIGITS):
                if enclose(self.game.at(short := shortened(self.expr, shown))).upper <= printed:
                    return short
        return self.expr

    def as_json(self) -> dict[str, Any]:
        """The guarantee for JSON."""
        game = {"N": self.N, "T": self.T, "delta": self.delta, "best_loss": self.best_loss}
        return {
            "algorithm": repr(self.algorithm),
            "theorem": self.theorem,
            "source": self.source,
            "status": self.status,
            "references": [work._asdict() for work in self.references],
            "regret": self.regret,
            "oblivious": self.oblivious,
            **{name: _json_number(value) for name, value in game.items()},
            "expr": to_text(self.expr),
            "bound": self.value.as_json(),
            "vacuous": self.vacuous,
            "conditions": list(self.conditions),
            "steps": list(self.steps),
        }

    @property
    def _given(self) -> dict[Expr, Expr]:
        """The values that the bound is at."""
        limit = {} if self.best_loss is None else {sympy.Symbol("best_loss"): self.best_loss}
        return {symbol: value for symbol, value in self.game.values.items() if symbol != value} | limit

    def __repr__(self) -> str:
        game = ", ".join(f"{symbol}={to_text(value)}" for symbol, value in self._given.items())
        statement = f"{REGRET_NAMES[self.regret]} at most {str(self.value).removeprefix('at most ')}"
        remarks = [
            *(["on losses fixed in advance"] if self.oblivious else []),
            *(unmarked(free_constant_remark(symbol)) for symbol in self.free_constants),
        ]
        return f"<{self.theorem}: {'; '.join([f'{statement} at {game}' if game else statement, *remarks])}>"

    def _repr_latex_(self) -> str:
        given = [to_latex(equal(symbol, value)) for symbol, value in self._given.items() if symbol in self.game.values]
        given += [] if self.best_loss is None else [rf"\mbox{{best arm's loss}} \le {to_latex(self.best_loss)}"]
        given += [r"\mbox{losses fixed in advance}"] if self.oblivious else []
        setting = r",\ ".join(given)
        return f"${self.latex()}" + (rf" \quad ({setting})$" if given else "$")


def free_constant_remark(symbol: Expr) -> str:
    """Many papers call the number of arms K, and that of rounds n."""
    mistaken = {"k": ", not the number of arms", "n": ", not the number of arms or of rounds"}
    kind = "whole number" if symbol.is_integer else "constant"
    return f"`{symbol.name}` is a free {kind}{mistaken.get(symbol.name.lower(), '')}"


def _plain(size: Expr) -> Expr:
    return int(size) if size.is_Integer else size


def _json_number(value: Any) -> Any:
    if not isinstance(value, Expr):
        return value
    return float(value) if value.is_Rational else to_text(value)


@exclusive
def lower_bound(N: Parameter = N, T: Parameter = T) -> Value:
    """√(NT)/20: for T ≥ N, some fixed loss sequence forces this much expected regret on any algorithm.

    It prints rounded down. The result is that of Auer, Cesa-Bianchi, Freund and Schapire, "The Nonstochastic
    Multiarmed Bandit Problem", and is re-derived in docs/derivations.md.
    """
    setting = Setting.checked(N, T)
    if is_positive(setting.T - setting.N, or_zero=True) is False:
        raise invalid("T", T, f"at least N = {setting.N} for the lower bound")
    conditions = worth_stating(
        [*setting.demands(), at_most(setting.N, setting.T)], setting.free_symbols - setting.names
    )
    return Value.exact(sympy.sqrt(setting.N * setting.T) / 20, rounding="down", conditions=conditions)
