"""What a bound is asked about."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import sympy
from sympy import Expr

from theory.exact.conditions import at_most, below
from theory.exact.held_functions import substitute
from theory.exact.parameters import Parameter, count, invalid, is_positive, positive, proportion
from theory.exact.symbols import N, T, delta

Regret = Literal["pseudo", "expected", "tail"]
REGRETS = ("pseudo", "expected", "tail")


@dataclass(frozen=True)
class Setting:
    """The numbers of arms and rounds, and what else limits a claim. N, T and delta are numbers or symbols."""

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
        """A formula at its values."""
        return substitute(expr, self.values)
