"""Immutable values that print as the call that makes them."""

import inspect
import itertools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, ClassVar, Self

from sympy import Expr

from theory.exact.balls import exclusive
from theory.exact.conditions import worth_stating
from theory.exact.held_functions import substitute
from theory.exact.printing import to_text
from theory.exact.symbols import p, round_scale, x


def _list_text(items: list[str]) -> str:
    """A list, with long repeats as in [0.4] + [0.5]*9."""
    groups = [(item, len(list(repeats))) for item, repeats in itertools.groupby(items)]
    parts = []
    for is_long, run in itertools.groupby(groups, key=lambda group: group[1] > 3):
        if is_long:
            parts += [f"[{item}]*{times}" for item, times in run]
        else:
            parts.append(f"[{', '.join(item for item, times in run for _ in range(times))}]")
    return " + ".join(parts) or "[]"


def argument_text(value: object) -> str:
    """An argument as both Python and the command line read it back, exactly."""
    if isinstance(value, tuple):
        return _list_text([argument_text(item) for item in value])
    if not isinstance(value, Expr):
        return f'"{value}"' if isinstance(value, str) else repr(value)
    if value.is_Integer:
        return str(value)
    if value.is_Rational and abs(value) < 1e15 and Fraction(repr(float(value))) == Fraction(value.p, value.q):
        return repr(float(value))
    return f'"{to_text(value)}"'


def _substituted(value: Any, values: Mapping[Expr, Expr]) -> Any:
    if isinstance(value, Frozen):
        return value.subs(values)
    if isinstance(value, tuple):
        return tuple(_substituted(item, values) for item in value)
    return substitute(value, values) if isinstance(value, Expr) else value


def _free_symbols(value: Any) -> set[Expr]:
    if isinstance(value, tuple):
        return set().union(*map(_free_symbols, value))
    return set(value.free_symbols) if isinstance(value, Frozen | Expr) else set()


class Frozen:
    """A value given wholly by its constructor's arguments, which `_freeze` stores under their names."""

    call_name: ClassVar[str | None] = None
    """The name that `repr` uses, where that is a function's and not the class's."""

    unnamed: ClassVar[str | None] = None
    """An optional first argument that `repr` writes without its name."""

    arguments: dict[str, Any]

    def _freeze(self, **arguments: Any) -> None:
        # A name stands for any real in a location and for a positive one elsewhere. In both, it is one symbol.
        symbols = _free_symbols(tuple(arguments.values()))
        if twins := {
            a: b for a in symbols for b in symbols if a.name == b.name and b.is_positive and not a.is_positive
        }:
            arguments = {name: _substituted(value, twins) for name, value in arguments.items()}
        self.__dict__.update(arguments, arguments=arguments)

    def demands(self) -> list[Any]:
        """The inequalities that its parameters must satisfy, those of the values inside included."""
        return [demand for part in self.arguments.values() if isinstance(part, Frozen) for demand in part.demands()]

    @property
    def conditions(self) -> tuple[Any, ...]:
        """What must be said of its symbols."""
        return worth_stating(self.demands(), self.free_symbols)

    def replace(self, **changes: Any) -> Self:
        """A copy with some arguments changed, checked like a new one."""
        return type(self)(**(self.arguments | changes))

    @exclusive
    def subs(self, values: Mapping[Expr, Expr]) -> Self:
        """A copy with values for symbols, checked like a new one."""
        if self.free_symbols.isdisjoint(values):
            return self
        return self.replace(**{name: _substituted(value, values) for name, value in self.arguments.items()})

    @property
    def left_out(self) -> list[str]:
        """The parameters that are still to be tuned, those of the values inside included."""
        inner = [name for part in self.arguments.values() if isinstance(part, Frozen) for name in part.left_out]
        return inner + [name for name, value in self.arguments.items() if value is None]

    def require_complete(self) -> None:
        """Raise if a parameter is left out."""
        if self.left_out:
            raise ValueError(f"{self} needs its {self.left_out[0]} here; only `bound` and `simulate` can tune it")

    @property
    def free_symbols(self) -> set[Expr]:
        """The symbols that the arguments leave open. The variables of formulas are no parameters."""
        return _free_symbols(tuple(self.arguments.values())) - {x, p, round_scale}

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use .replace({name}=...)")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.arguments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and type(self) is type(other) and self.arguments == other.arguments

    def __hash__(self) -> int:
        return hash((type(self), *self.arguments.values()))

    def __repr__(self) -> str:
        shown = []
        for name, parameter in inspect.signature(type(self)).parameters.items():
            value = self.arguments.get(name, parameter.default)
            if parameter.default is parameter.empty or (name == self.unnamed and value is not None):
                shown.append(argument_text(value))
            elif argument_text(value) != argument_text(parameter.default):
                shown.append(f"{name}={argument_text(value)}")
        return f"{self.call_name or type(self).__name__}({', '.join(shown)})"


def _restore(kind: type[Frozen], arguments: dict[str, Any]) -> Frozen:
    value = object.__new__(kind)
    value._freeze(**arguments)
    return value
