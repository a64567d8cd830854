"""A fixed sequence of losses."""

import functools
import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sims.adversaries.base import MOST_ARMS, Adversary
from sims.engine.compiler import kernel
from sims.engine.players import AdversaryKernels, Opponent, opponent_rests
from sims.loss_files.layout import find_arms
from sims.loss_files.table import Columns, Range, Table, checked_range, from_object
from theory.exact.parameters import flag
from theory.smoothing.curves import Floats

MOST_PRINTED_CELLS = 2000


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


def _rescaled(values: Floats, low: float, high: float, rewards: bool) -> Floats:
    """Values from `low` to `high` as losses in [0, 1]."""
    distances, span, size = abs(values - (high if rewards else low)), high - low, max(abs(low), abs(high))
    # In floats 1000.1 − 1000 is not 0.1, by more than a verdict allows for. Decimals of 14 digits are restored.
    places = 13 - int(np.floor(np.log10(size)))
    if size > 2 * span and 0 < places < 23 and all(np.all(np.round(x, places) == x) for x in (values, low, high)):
        distances, span = np.round(distances, places), np.round(span, places)
    return np.divide(distances, span, out=distances)


class Losses(Adversary):
    """A fixed matrix, rounds × arms: an array, a list of rows or a DataFrame. A game may use its first rounds only.

    The values are losses in [0, 1], unless `rewards` or `range=(low, high)` declares otherwise. `columns` picks
    the arms, by name or by number from 1. `.matrix` holds the losses, and `.description` says what was read.
    """

    matrix: Floats
    description: str
    rounds: int = 0
    call: str | None = None  # of `read_losses`, if a file holds the matrix
    __reduce__ = object.__reduce__  # type: ignore[assignment]  # the description and the call travel with it

    def __init__(self, matrix: ArrayLike | Table, rewards: bool = False, range: Range = None, columns: Columns = None):
        table = matrix if isinstance(matrix, Table) else from_object(matrix, *checked_range(range))
        listed = None if columns is None else [*np.array(columns, object).flat]  # from a range or a pandas Index too
        values, description = find_arms(table, listed, flag(rewards, "rewards"))
        if rewards or (table.low, table.high) != (0, 1):
            values = _rescaled(values, table.low, table.high, rewards)
        if values.shape[1] > MOST_ARMS:
            raise ValueError(f"matrix must have at most {MOST_ARMS:,} arms, not {description}")
        self.__setstate__({"matrix": np.ascontiguousarray(values), "description": description})

    def __setstate__(self, state: dict[str, Any]) -> None:
        (matrix := state["matrix"]).flags.writeable = False
        vars(self).update(state, arguments={"matrix": matrix}, rounds=len(matrix), N=matrix.shape[1])

    @functools.cached_property
    def digest(self) -> str:
        """A fingerprint of the losses."""
        return hashlib.sha256(repr(self.matrix.shape).encode() + (self.matrix + 0.0).tobytes()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Losses) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        if self.call is None and self.matrix.size > MOST_PRINTED_CELLS:
            return f"Losses(<{self.rounds} rounds, {self.N} arms>)"
        return self.call or f"Losses({self.matrix.tolist()})"

    def kernels(self, T: int) -> AdversaryKernels:
        return AdversaryKernels(
            commit=opponent_rests,
            reveal=reveal,
            settle=settle,
            numbers=self.matrix[:T].flatten(),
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
