"""A user's own adaptive adversary, from three plain functions for one run."""

import functools

import numpy as np

from sims.adversaries.base import MOST_ARMS, Adversary
from sims.engine import own_code
from sims.engine.own_code import Function, OwnCode
from sims.engine.plain_python import PlainPython
from sims.engine.players import AdversaryKernels, Opponent, opponent_rests, reveal_committed
from sims.engine.snapshot import Snapshot
from sims.engine.streams import uniform
from theory.exact.parameters import Parameter, whole
from theory.smoothing.curves import Floats

RETURNED = -1  # after the N rows of losses, the row for how many there were in a faulty round


class Adaptive(OwnCode, Adversary):
    """An adversary of your own, written for one run and compiled with numba into the engine.

    `start(N, T)` returns the state, a numpy array of floats. `losses(state, t, uniforms)` returns the N losses of
    round t, from 1, before the learner draws; `uniforms` is N fresh uniform numbers, its only randomness.
    `observe(state, t, arm, loss)` changes the state in place. `compiled=False` runs them as plain Python.
    """

    oblivious = False
    start: Function
    losses: Function
    observe: Function
    compiled: bool

    def __init__(
        self, N: Parameter, start: Function, losses: Function, observe: Function, compiled: bool = True
    ) -> None:
        self._freeze(
            N=whole(N, "N", 2, MOST_ARMS),
            start=own_code.plain(start, "start", "N, T"),
            losses=own_code.plain(losses, "losses", "state, t, uniforms"),
            observe=own_code.plain(observe, "observe", "state, t, arm, loss"),
            compiled=bool(compiled),
        )

    def kernels(self, T: int) -> AdversaryKernels:
        state = own_code.initial_state(self.start, self.N, T)
        if self.compiled:
            commit, reveal = _compiled(own_code.snapshot(losses=self.losses, observe=self.observe), state.ndim)
        else:
            commit, reveal = _interpreted(self, state.copy())
        return AdversaryKernels(
            commit=commit,
            reveal=reveal,
            settle=opponent_rests,
            numbers=np.array(state.shape, dtype=float),
            private=state.ravel(),
            rows=self.N + 1,
            nanoseconds=50 + 5 * self.N,
            compiled=self.compiled,
            explain=_explain,
        )


@functools.lru_cache(maxsize=32)
def _compiled(code: Snapshot, dimensions: int) -> tuple[Function, ...]:
    (losses, observe), example = code.functions, np.zeros((1,) * dimensions)
    own_code.compile_for(losses, "losses", example, 1, np.zeros(1))
    own_code.compile_for(observe, "observe", example, 1, 0, 0.0, returns_nothing=True)
    return _wrapped(losses, observe, True, dimensions)


def _interpreted(adversary: Adaptive, trial: Floats) -> tuple[Function, ...]:
    committing, observing = PlainPython(adversary.losses, "losses"), PlainPython(adversary.observe, "observe")
    committing.run(adversary.losses, trial, 1, np.full(adversary.N, 0.5))
    own_code.check_in_place(observing.run(adversary.observe, trial, 1, 0, 0.5), "observe")
    commit, reveal = _wrapped(adversary.losses, adversary.observe, False, trial.ndim)
    return committing.around(commit), observing.around(reveal)


def _wrapped(own_losses: Function, own_observe: Function, is_compiled: bool, dimensions: int) -> tuple[Function, ...]:
    state_of = own_code.state_reader(dimensions, is_compiled)

    def commit(t: int, me: Opponent) -> int:
        uniforms = np.empty(len(me.totals))
        for lane in range(len(me.arm)):
            for i in range(len(uniforms)):
                uniforms[i] = uniform(me.stream, lane)
            losses = own_losses(state_of(me.private, me.numbers, lane), t, uniforms)
            valid = len(losses) == len(uniforms)
            for i in range(min(len(losses), len(uniforms))):
                me.memory[i, lane] = losses[i]
                valid = valid and 0 <= losses[i] <= 1
            if not valid:
                me.memory[RETURNED, lane] = len(losses)
                return 1 + lane
        return 0

    def reveal(t: int, me: Opponent) -> int:
        reveal_committed(t, me)
        for lane in range(len(me.arm)):
            own_observe(state_of(me.private, me.numbers, lane), t, me.arm[lane], me.loss[lane])
        return 0

    return own_code.as_kernel(commit, is_compiled), own_code.as_kernel(reveal, is_compiled)


def _explain(me: Opponent, lane: int) -> str:
    losses, returned = me.memory[:RETURNED, lane], me.memory[RETURNED, lane]
    if returned != len(losses):
        return f"losses returned {returned:.0f} numbers for {len(losses)} arms"
    return f"losses returned {np.array2string(losses, threshold=12, precision=6)}; each must lie in [0, 1]"
