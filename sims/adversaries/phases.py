"""Adversaries whose mean losses are constant over stretches of rounds."""

import itertools
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import ClassVar

import numpy as np
from sympy import Add, Expr, S

from sims.adversaries.base import MOST_ARMS, Adversary, loss_vector, unit_loss
from sims.engine.compiler import kernel
from sims.engine.players import EXCESS, AdversaryKernels, Opponent
from sims.engine.streams import binomial, uniform
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, invalid, positive, whole
from theory.smoothing.curves import Floats

# numbers: a header, then for each phase its last round and its N means
IS_RANDOM, BEST_ARM, PHASES = range(3)
# memory after EXCESS: where the phase starts in numbers; the last round settled; pulls then
PHASE, SETTLED, SCRATCH, SETTLED_PULLS = range(EXCESS + 1, EXCESS + 5)


@kernel
def settle(t: int, me: Opponent) -> int:
    """Add the losses of the rounds in which an arm was not played: for Bernoulli arms, one binomial draw."""
    means, rounds = me.numbers[PHASES + int(me.memory[PHASE, 0]) + 1 :], t - int(me.memory[SETTLED, 0])
    best = means[int(me.numbers[BEST_ARM])]
    for i in range(len(me.totals)):
        for lane in range(len(me.arm)):
            played = me.pulls[i, lane] - int(me.memory[SETTLED_PULLS + i, lane])
            me.memory[SETTLED_PULLS + i, lane] = me.pulls[i, lane]
            me.memory[EXCESS, lane] += played * (means[i] - best)
            if me.numbers[IS_RANDOM]:
                me.totals[i, lane] += binomial(me.stream, lane, rounds - played, means[i])
            else:
                me.totals[i, lane] += (rounds - played) * means[i]
    me.memory[SETTLED, 0] = t
    return 0


@kernel
def commit(t: int, me: Opponent) -> int:
    """Move on when a phase is over."""
    if t > me.numbers[PHASES + int(me.memory[PHASE, 0])]:
        settle(t - 1, me)
        me.memory[PHASE, 0] += len(me.totals) + 1
    return 0


@kernel
def reveal(t: int, me: Opponent) -> int:
    """Draw the played arm's loss alone. Its law does not depend on which arm that is."""
    means, arm, loss, drawn = (
        me.numbers[PHASES + int(me.memory[PHASE, 0]) + 1 :],
        me.arm,
        me.loss,
        me.memory[SCRATCH],
    )
    is_random = me.numbers[IS_RANDOM] != 0
    for lane in range(len(arm)):
        drawn[lane] = uniform(me.stream, lane)
    for lane in range(len(arm)):
        mean = means[np.uint64(arm[lane])]
        loss[lane] = (1.0 if drawn[lane] < mean else 0.0) if is_random else mean
        me.totals[np.uint64(arm[lane]), lane] += loss[lane]
    return 0


class Phased(Adversary):
    """In each phase an arm's losses are independent Bernoulli draws with a fixed mean, or that mean itself."""

    is_random: ClassVar[bool] = True

    def schedule(self, T: int) -> Iterable[tuple[int, Sequence[Expr]]]:
        """Each phase's last round and mean losses."""
        raise NotImplementedError

    def _table(self, T: int) -> tuple[Floats, Floats]:
        """The lengths of the phases that have rounds, and their means."""
        phases = list(self.schedule(T))
        numbers = {mean: approximate(mean) for mean in {mean for _, means in phases for mean in means}}
        lengths = np.diff([0, *(min(end, T) for end, _ in phases)]).astype(float)
        return lengths[lengths > 0], np.array([[numbers[mean] for mean in means] for _, means in phases])[lengths > 0]

    def kernels(self, T: int) -> AdversaryKernels:
        lengths, means = self._table(T)
        numbers = np.concatenate([[self.is_random, self.best_arm(T)], np.c_[lengths.cumsum(), means].ravel()])
        cost = 2 + 30 * self.N * (len(lengths) + 16) / T
        return AdversaryKernels(
            commit=commit,
            reveal=reveal,
            settle=settle,
            numbers=numbers,
            rows=SETTLED_PULLS + self.N,
            tracks_excess=True,
            nanoseconds=cost,
        )

    def best_arm(self, T: int) -> int:
        lengths, means = self._table(T)
        return int((lengths @ means).argmin())

    def pseudo_regret_range(self, T: int) -> tuple[float, float]:
        lengths, means = self._table(T)
        best = (lengths @ means).min()
        return lengths @ means.min(axis=1) - best, lengths @ means.max(axis=1) - best

    def best_loss(self, T: int) -> float:
        lengths, means = self._table(T)
        return float((lengths @ (np.ceil(means) if self.is_random else means)).min())


class Bernoulli(Phased):
    """Arm i loses 1 with probability means[i] and 0 otherwise, independently in every round."""

    means: tuple[Expr, ...]

    def __init__(self, means: Iterable[Parameter]) -> None:
        self._freeze(means=loss_vector(means, "means"))

    @property
    def N(self) -> int:  # type: ignore[override]
        return len(self.means)

    def schedule(self, T: int) -> Iterable[tuple[int, Sequence[Expr]]]:
        return [(T, self.means)]


class Phases(Phased):
    """Bernoulli arms whose means change: a list of (share of the rounds, mean losses). The shares sum to 1.

    A phase ends with round ⌊T × the shares so far⌋.
    """

    phases: tuple[tuple[Expr, tuple[Expr, ...]], ...]

    def __init__(self, phases: Iterable[tuple[Parameter, Iterable[Parameter]]]) -> None:
        pairs = list(phases) if isinstance(phases, Iterable) else []
        if not pairs or any(not isinstance(pair, list | tuple) or len(pair) != 2 for pair in pairs):
            raise invalid("phases", phases, "a list of (share of the rounds, mean losses)")
        checked = tuple(
            (positive(share, "a share", (), or_zero=True), loss_vector(means, "means")) for share, means in pairs
        )
        total = Add(*(share for share, _ in checked))
        # Floats such as 1/3 are not the fractions that they stand for.
        if total.free_symbols or abs(approximate(total) - 1) > 1e-12:
            raise invalid("the sum of the shares", total, "1")
        if len(sizes := sorted({len(means) for _, means in checked})) > 1:
            raise ValueError(f"every phase must have the same number of arms, not {sizes[0]} and {sizes[-1]}")
        self._freeze(phases=checked)

    @property
    def N(self) -> int:  # type: ignore[override]
        return len(self.phases[0][1])

    def schedule(self, T: int) -> Iterable[tuple[int, Sequence[Expr]]]:
        shares = itertools.accumulate(share for share, _ in self.phases[:-1])
        ends = [*(math.floor(approximate(share * T) * (1 + 1e-15)) for share in shares), T]
        return zip(ends, (means for _, means in self.phases), strict=True)


class VarianceTrap(Phased):
    """Two arms with the fixed losses (0, `loss`) for half of the rounds, and then (1, 0).

    Exp3 sometimes all but drops the second arm before it becomes the best, and then has regret of order T.
    """

    is_random = False
    N = 2
    loss: Expr

    def __init__(self, loss: Parameter) -> None:
        self._freeze(loss=unit_loss(loss, "loss"))

    def schedule(self, T: int) -> Iterable[tuple[int, Sequence[Expr]]]:
        return [(T // 2, (S.Zero, self.loss)), (T, (S.One, S.Zero))]


class StochasticallyConstrained(Phased):
    """The first arm is always better by `gap`, while the mean losses swing.

    They alternate between (0, gap) and (1 − gap, 1), for the best arm and the others, in phases that grow by 1.6.
    """

    gap: Expr

    def __init__(self, N: Parameter, gap: Parameter) -> None:
        self._freeze(N=whole(N, "N", 2, MOST_ARMS), gap=unit_loss(gap, "gap"))

    def schedule(self, T: int) -> Iterable[tuple[int, Sequence[Expr]]]:
        end, length, best = 0, Fraction(1), 1 - self.gap
        while end < T:
            end, length, best = end + math.ceil(length), length * Fraction(8, 5), 1 - self.gap - best
            yield end, (best, *[best + self.gap] * (self.N - 1))
