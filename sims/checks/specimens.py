"""Some algorithms of every public kind, found from their constructors, so that no check needs a list of them."""

import inspect
import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

from theory.bounds.algorithms.base import Algorithm, Theorem
from theory.bounds.catalogue import constructors
from theory.bounds.choosing import bound
from theory.bounds.derivation import NotApplicableError
from theory.bounds.guarantee import Guarantee
from theory.exact.frozen import Frozen
from theory.exact.parameters import Parameter

_Kind = TypeVar("_Kind", bound=Frozen)

NUMBERS = ("1/20", 2)
"""Tried in turn where a constructor needs a number: a rate, and a law's shape."""


def kinds(base: type[_Kind]) -> list[type[_Kind]]:
    """The public classes of algorithms, estimators, regularisers or laws."""
    return [kind for kind in constructors().values() if isinstance(kind, type) and issubclass(kind, base)]


def _choices(parameter: inspect.Parameter) -> list[Any]:
    if isinstance(part := parameter.annotation, type) and issubclass(part, Frozen):
        return [example for kind in kinds(part) for example in itertools.islice(specimens(kind), 1)]
    if parameter.default is parameter.empty:
        return list(NUMBERS)
    return [parameter.default, not parameter.default] if isinstance(parameter.default, bool) else [parameter.default]


def specimens(kind: type[_Kind]) -> Iterator[_Kind]:
    """Values of a class, with every choice of its parts and flags. What may be left out is left out."""
    parameters = inspect.signature(kind).parameters
    for arguments in itertools.product(*map(_choices, parameters.values())):
        try:
            yield kind(**dict(zip(parameters, arguments, strict=True)))
        except ValueError:  # a number outside its range, or a constructor that needs a formula
            continue


def guarantees_of(
    kind: type[Algorithm], theorem: Theorem, N: Parameter, T: Parameter, delta: Parameter, best_loss: Parameter
) -> Iterator[Guarantee]:
    """What a theorem gives for the specimens that it covers. A theorem that needs no `best_loss` ignores it."""
    asked = (N, T, delta if theorem.regret == "tail" else None, theorem.regret, theorem.id)
    for algorithm in specimens(kind):
        try:
            yield bound(algorithm, *asked, best_loss=best_loss)
        except NotApplicableError:
            continue
