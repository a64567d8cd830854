"""What an adversary provides."""

from collections.abc import Iterable
from typing import Any, ClassVar

from sympy import Expr

from sims.engine.players import AdversaryKernels
from theory.exact.frozen import Frozen
from theory.exact.parameters import exact, invalid, is_positive
from theory.exact.symbols import N, T

MOST_ARMS = 100_000


class Adversary(Frozen):
    """A source of losses in [0, 1] for N arms. It fixes each round's losses before the learner draws."""

    oblivious: ClassVar[bool] = True
    """Whether the losses are independent of the learner's play."""

    N: int

    @property
    def rounds(self) -> int | None:
        """The most rounds that it can play, if there is a limit."""
        return None

    def kernels(self, T: int) -> AdversaryKernels:
        """Its kernels for a game of T rounds."""
        raise NotImplementedError

    def best_arm(self, T: int) -> int | None:
        """An arm with the least expected total loss, if one is known whatever the learner does."""
        return None

    def pseudo_regret_range(self, T: int) -> tuple[float, float]:
        """Sure limits on one run's sample of the pseudo-regret. Narrow ones save runs in a check."""
        return -T, T

    def best_loss(self, T: int) -> float:
        """The least L such that some fixed arm surely loses at most L."""
        return T


def unit_loss(value: Any, name: str) -> Expr:
    """A loss or mean loss in [0, 1]. It may mention N and T."""
    loss = exact(value, name, may_use=(N, T))
    if loss.free_symbols - {N, T} or False in (
        is_positive(loss, or_zero=True),
        is_positive(1 - loss, or_zero=True),
    ):
        raise invalid(name, value, "from 0 to 1")
    return loss


def loss_vector(values: Any, name: str) -> tuple[Expr, ...]:
    """One `unit_loss` for each arm."""
    items = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not 2 <= len(items) <= MOST_ARMS:
        raise invalid(name, values, f"a list of 2 to {MOST_ARMS:,} numbers, one for each arm")
    known: dict[tuple[type, str], Expr] = {}
    for item in items:
        if (type(item), str(item)) not in known:
            known[type(item), str(item)] = unit_loss(item, f"each of {name}")
    return tuple(known[type(item), str(item)] for item in items)


def as_adversary(adversary: object) -> Adversary:
    """The argument, if it is an adversary."""
    if not isinstance(adversary, Adversary):
        raise invalid("adversary", adversary, "an adversary, such as Bernoulli([0.4, 0.5]) or Losses(matrix)")
    return adversary
