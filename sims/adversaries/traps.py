"""An adversary that waits for the learner's estimates to go wrong."""

import numpy as np
from sympy import Expr

from sims.adversaries.base import MOST_ARMS, Adversary, unit_loss
from sims.engine.compiler import kernel
from sims.engine.players import AdversaryKernels, Opponent, opponent_rests, reveal_committed
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, whole

ERROR, LAST_BAIT = range(2)  # numbers
FAVOURED, DOUBTED, OTHERS = range(3)  # the arms, whose losses are the first rows of memory


@kernel
def commit(t: int, me: Opponent) -> int:
    """After the N rows of losses, memory says whether the trap has sprung."""
    arms = len(me.totals)
    sprung, baiting = me.memory[arms], t <= me.numbers[LAST_BAIT]
    for lane in range(len(sprung) if baiting else 0):
        error = (me.estimates[DOUBTED, lane] - me.estimates[FAVOURED, lane]) - (
            me.totals[DOUBTED, lane] - me.totals[FAVOURED, lane]
        )
        sprung[lane] = 1.0 if error > me.numbers[ERROR] else sprung[lane]
    for lane in range(len(sprung)):
        me.memory[FAVOURED, lane], me.memory[DOUBTED, lane] = sprung[lane], (1 - sprung[lane]) * baiting
    if t == 1:
        for i in range(OTHERS, arms):
            for lane in range(len(sprung)):
                me.memory[i, lane] = 1.0
    return 0


class AdaptiveTrap(Adversary):
    """Losses (0, 1) until the learner overestimates their gap by `error`·T, and (1, 0) from then on.

    If that has not happened by round `patience`·T, the losses are (0, 0) for the rest. Further arms always lose 1.
    It drives the expected regret of importance-weighted algorithms to order T, and leaves their pseudo-regret small.
    """

    oblivious = False
    error: Expr
    patience: Expr

    def __init__(self, N: Parameter = 2, error: Parameter = 0.05, patience: Parameter = 0.5) -> None:
        self._freeze(
            N=whole(N, "N", 2, MOST_ARMS),
            error=unit_loss(error, "error"),
            patience=unit_loss(patience, "patience"),
        )

    def kernels(self, T: int) -> AdversaryKernels:
        numbers = np.array([approximate(self.error * T), approximate(self.patience * T)])
        return AdversaryKernels(
            commit=commit,
            reveal=reveal_committed,
            settle=opponent_rests,
            numbers=numbers,
            rows=self.N + 1,
            nanoseconds=2 + self.N / 4,
        )
