"""A fixed sequence of losses."""

import functools
import hashlib
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sims.adversaries.base import MOST_ARMS, Adversary
from sims.engine.compiler import kernel
from sims.engine.players import AdversaryKernels, Opponent, opponent_rests
from sims.loss_files.layout import find_arms
from sims.loss_files.table import Table, from_object
from theory.exact.balls import approximate
from theory.exact.frozen import argument_text
from theory.exact.parameters import Parameter, exact, flag, invalid
from theory.smoothing.curves import Floats

MOST_PRINTED_CELLS = 2000
Range = Sequence[Parameter] | None


@kernel
def reveal(t: int, me: Opponent) -> int:
    """The played arm's entry in this round's row."""
    row = me.numbers[(t - 1) * len(me.totals) :]
    for lane in range(len(me.arm)):
        me.loss[lane] = row[np.uint64(me.arm[lane])]
    return 0


@kernel
def settle(t: int, me: Opponent) -> int:
    """Sum the rows since the last time, once for all runs. memory[0, 0] is the last round summed."""
    arms, sums = len(me.totals), me.private[0]
    for row in range(int(me.memory[0, 0]), t):
        losses = me.numbers[row * arms :]
        for i in range(arms):
            sums[i] += losses[i]
    me.memory[0, 0] = t
    for i in range(arms):
        for lane in range(len(me.arm)):
            me.totals[i, lane] = sums[i]
    return 0


def checked_range(given: Range) -> tuple[float, float]:
    ends = [exact(end, "range", ()) for end in given] if isinstance(given, list | tuple) else []
    if given is not None and not (len(ends) == 2 and all(end.is_number for end in ends) and ends[0] < ends[1]):
        raise invalid("range", given, "two numbers in rising order")
    return (approximate(ends[0]), approximate(ends[1])) if ends else (0, 1)


def _rescaled(values: Floats, low: float, high: float, rewards: bool) -> Floats:
    """Values from `low` to `high` as losses in [0, 1], in place."""
    size, span = max(abs(low), abs(high)), high - low
    # In floats 1000.1 − 1000 is not 0.1, by more than a verdict allows for. Decimals of 14 digits are restored.
    places = 13 - math.floor(math.log10(size))
    is_short = (
        size > 2 * span and 0 < places < 23 and all(np.all(np.round(x, places) == x) for x in (values, low, high))
    )
    np.abs(np.subtract(values, high if rewards else low, out=values), out=values)
    if is_short:
        values, span = np.round(values, places, out=values), np.round(span, places)
    return np.divide(values, span, out=values)


class Losses(Adversary):
    """A fixed matrix, rounds × arms: an array, a list of rows or a DataFrame. A game may use its first rounds only.

    The values are losses in [0, 1], unless `rewards` or `range=(low, high)` declares otherwise. `columns` picks
    the arms, by name or by number from 1. `.matrix` holds the losses, and `.description` says what was read.
    """

    matrix: Floats
    description: str
    _call: str | None = None

    def __init__(
        self,
        matrix: ArrayLike | Table,
        rewards: bool = False,
        range: Range = None,
        columns: Sequence[str | int] | None = None,
    ) -> None:
        low, high = checked_range(range)
        table = matrix if isinstance(matrix, Table) else from_object(matrix, low, high)
        listed = np.array(columns, object).tolist()  # a range or a pandas Index is a list too
        if not isinstance(listed, list | None):
            raise invalid("columns", columns, "a list of distinct names, or of numbers from 1")
        values, description = find_arms(table, listed, low, high, flag(rewards, "rewards"))
        if rewards or (low, high) != (0, 1):
            values = _rescaled(values, low, high, rewards)
        if values.shape[1] > MOST_ARMS:
            raise ValueError(f"matrix must have at most {MOST_ARMS:,} arms, not {description}")
        self._keep(np.ascontiguousarray(values), None, description)

    def _keep(self, matrix: Floats, call: str | None, description: str) -> Self:
        matrix.flags.writeable = False
        self._freeze(matrix=matrix)
        self.__dict__.update(_call=call, description=description)
        return self

    def read_from(self, name: str, options: dict[str, Any] | None) -> "Losses":
        """The same losses, printing as the call that read them. A stream has no such call, and no `options`."""
        given = {key: np.array(value, object).tolist() for key, value in (options or {}).items()}
        shown = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items() if v not in (None, "utf-8-sig")}
        call = f"read_losses({name!r}{''.join(f', {k}={argument_text(v)}' for k, v in shown.items())})"
        return _restore(self.matrix, call if options else None, f"{name}: {self.description}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.matrix, self._call, self.description)

    @property
    def N(self) -> int:  # type: ignore[override]
        return int(self.matrix.shape[1])

    @property
    def rounds(self) -> int:
        return len(self.matrix)

    @functools.cached_property
    def digest(self) -> str:
        """A fingerprint of the losses."""
        return hashlib.sha256(repr(self.matrix.shape).encode() + (self.matrix + 0.0).tobytes()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Losses) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        if self._call:
            return self._call
        if self.matrix.size > MOST_PRINTED_CELLS:
            return f"Losses(<{self.rounds} rounds, {self.N} arms>)"
        return f"Losses({self.matrix.tolist()})"

    def kernels(self, T: int) -> AdversaryKernels:
        numbers = self.matrix[:T].flatten()
        return AdversaryKernels(
            commit=opponent_rests,
            reveal=reveal,
            settle=settle,
            numbers=numbers,
            private=np.zeros(self.N),
            nanoseconds=1 + self.N / 64,
        )

    def best_arm(self, T: int) -> int:
        return int(self.matrix[:T].sum(axis=0).argmin())

    def pseudo_regret_range(self, T: int) -> tuple[float, float]:
        rows, best = self.matrix[:T], self.best_loss(T)
        return rows.min(axis=1).sum() - best, rows.max(axis=1).sum() - best

    def best_loss(self, T: int) -> float:
        return float(self.matrix[:T].sum(axis=0).min())


def _restore(matrix: Floats, call: str | None, description: str) -> Losses:
    return object.__new__(Losses)._keep(matrix, call, description)
