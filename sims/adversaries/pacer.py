"""An adversary that keeps the learner guessing for as long as the first arm can still win."""

import math

import numpy as np
from sympy import Expr

from sims.adversaries.base import MOST_ARMS, Adversary, unit_loss
from sims.engine.compiler import kernel
from sims.engine.players import AdversaryKernels, Opponent, opponent_rests, reveal_committed
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, positive, whole

SWITCH, PACE, SPREAD = range(3)  # numbers
BUNCHING_SHARE = 0.85


@kernel
def commit(t: int, me: Opponent) -> int:
    """After the N rows of losses, memory holds the other arms' least estimate."""
    arms, least = len(me.totals), me.memory[-1]
    for lane in range(len(least)):
        least[lane] = np.inf
    for i in range(1, arms):
        estimate = me.estimates[i]
        for lane in range(len(least)):
            least[lane] = estimate[lane] if estimate[lane] < least[lane] else least[lane]
    spread = me.numbers[SPREAD] if t < BUNCHING_SHARE * me.numbers[SWITCH] else np.inf
    for i in range(arms):
        estimate, loss = me.estimates[i], me.memory[i]
        allowed = spread if i else me.numbers[PACE] * (me.numbers[SWITCH] - t)
        for lane in range(len(least)):
            loss[lane] = 1.0 if estimate[lane] - least[lane] < allowed else 0.0
    return 0


class Pacer(Adversary):
    """Every arm loses 1, but the first loses 0 whenever it has fallen too far behind in the learner's estimates.

    In round t it may trail the best of the others by `pace`·(`switch`·T − t). So it is the adaptive form of
    "all ones, then a gap": the gap opens early in the runs where the first arm has been unlucky. With a `spread`,
    another arm that trails by spread·T also loses 0, until round 0.85·switch·T, which keeps the play near uniform.
    """

    oblivious = False
    switch: Expr
    pace: Expr
    spread: Expr | None

    def __init__(
        self, N: Parameter, switch: Parameter = 0.7, pace: Parameter = 1, spread: Parameter | None = None
    ) -> None:
        self._freeze(
            N=whole(N, "N", 2, MOST_ARMS),
            switch=unit_loss(switch, "switch"),
            pace=positive(pace, "pace"),
            spread=None if spread is None else unit_loss(spread, "spread"),
        )

    def kernels(self, T: int) -> AdversaryKernels:
        spread = math.inf if self.spread is None else approximate(self.spread * T)
        return AdversaryKernels(
            commit=commit,
            reveal=reveal_committed,
            settle=opponent_rests,
            numbers=np.array([approximate(self.switch * T), approximate(self.pace), spread]),
            rows=self.N + 1,
            nanoseconds=2 + self.N / 2,
        )

    def best_arm(self, T: int) -> int | None:
        return 0 if self.spread is None else None

    def pseudo_regret_range(self, T: int) -> tuple[float, float]:
        return (0, T) if self.spread is None else (-T, T)
