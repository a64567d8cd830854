"""What an algorithm and a theorem are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from sympy import Expr

from theory.bounds.derivation import Derivation
from theory.bounds.references import Credit
from theory.bounds.setting import Regret
from theory.exact.conditions import below
from theory.exact.frozen import Frozen
from theory.exact.parameters import GAME_SYMBOLS, Parameter, positive
from theory.exact.symbols import t

_Derive = TypeVar("_Derive", bound=Callable[..., Any])


@dataclass(frozen=True)
class Theorem:
    """`derive` takes an algorithm and a `Derivation`. It returns the algorithm filled in.

    The bound is the derivation's last line.
    """

    id: str
    regret: Regret
    credit: Credit
    derive: Callable[[Any, Derivation], "Algorithm"]
    estimators: tuple[type, ...] = ()
    """The kinds of estimator that it covers, where that is not importance weights alone."""


class OpenShape(NamedTuple):
    """A shape parameter that was left out: how to put it in, where to search, and what to take for a symbolic N."""

    with_shape: Callable[[Expr], "Algorithm"]
    low: float
    high: float
    default: Expr
    beyond_high: "Algorithm | None" = None


class Algorithm(Frozen):
    """A bandit algorithm with its parameters. One left out is tuned by `bound`; one in t changes with the round."""

    theorems: ClassVar[list[Theorem]]

    tuning_without_delta: ClassVar[str | None] = None
    """The theorem whose tuning `simulate` plays, where that is not `bound`'s default."""

    def __init_subclass__(cls) -> None:
        cls.theorems = [*getattr(cls, "theorems", [])]

    @classmethod
    def theorem(
        cls, id: str, regret: Regret, credit: Credit, estimators: tuple[type, ...] = ()
    ) -> Callable[[_Derive], _Derive]:
        """Register a theorem. New ones go last, so that no default bound ever changes."""

        def register(derive: _Derive) -> _Derive:
            cls.theorems.append(Theorem(id, regret, credit, derive, estimators))
            return derive

        return register

    def check_parts(self, theorem: Theorem) -> None:
        """Raise NotApplicableError if the theorem does not cover one of the parts."""

    @property
    def label(self) -> str:
        """A short name for tables: the `repr` without rates, scale or cap."""
        kept = {name: value if isinstance(value, Frozen | str) else None for name, value in self.arguments.items()}
        return repr(self.replace(**kept))

    def demands(self) -> list[Any]:
        rates = [value for value in self.arguments.values() if isinstance(value, Expr)]
        return [*super().demands(), *(below(0, value) for value in rates)]

    @property
    def composition(self) -> "Algorithm":
        """The algorithm from parts that plays as this one does. Its parameters must be filled in."""
        return self

    @property
    def tuned_as(self) -> "Algorithm":
        """The algorithm whose theorems fill in what `simulate` finds left out."""
        return self

    def with_defaults(self) -> Self:
        """The algorithm with the parameters that follow from the given ones, without any tuning."""
        return self

    def open_shape(self) -> OpenShape | None:
        """The shape parameter to tune, if one was left out."""
        return None


def rate(value: Parameter | None, name: str, or_zero: bool = False) -> Expr | None:
    """A positive parameter that may be left out, or change with the round."""
    return None if value is None else positive(value, name, (*GAME_SYMBOLS, t), or_zero)
