"""A user's own algorithm, from three plain functions for one run."""

import functools

import numpy as np

from sims.engine import own_code
from sims.engine.own_code import Function, OwnCode
from sims.engine.plain_python import PlainPython
from sims.engine.players import Learner, PolicyKernels, draw, learner_rests
from sims.engine.snapshot import Snapshot
from sims.policies.registry import kernels_for
from theory.smoothing.curves import Floats

SUM_TOLERANCE = 1e-9
SCRATCH, RETURNED, ROWS = range(3)  # rows of memory; RETURNED is how many probabilities a faulty round had


class Policy(OwnCode):
    """An algorithm of your own, written for one run and compiled with numba into the engine.

    `start(N, T)` returns the state, a numpy array of floats. `distribution(state, t)` returns the N
    probabilities of round t, from 1. `update(state, t, arm, loss, probability)` changes the state in place.
    `compiled=False` runs them as plain Python, for debugging, with the same random numbers.
    """

    start: Function
    distribution: Function
    update: Function
    compiled: bool

    def __init__(self, start: Function, distribution: Function, update: Function, compiled: bool = True) -> None:
        self._freeze(
            start=own_code.plain(start, "start", "N, T"),
            distribution=own_code.plain(distribution, "distribution", "state, t"),
            update=own_code.plain(update, "update", "state, t, arm, loss, probability"),
            compiled=bool(compiled),
        )


@functools.lru_cache(maxsize=32)
def _compiled(code: Snapshot, dimensions: int) -> tuple[Function, ...]:
    (distribution, update), example = code.functions, np.zeros((1,) * dimensions)
    own_code.compile_for(distribution, "distribution", example, 1)
    own_code.compile_for(update, "update", example, 1, 0, 0.0, 0.0, returns_nothing=True)
    return _wrapped(distribution, update, True, dimensions)


def _interpreted(policy: Policy, trial: Floats, N: int) -> tuple[Function, ...]:
    choosing, learning = PlainPython(policy.distribution, "distribution"), PlainPython(policy.update, "update")
    choosing.run(policy.distribution, trial, 1)
    own_code.check_in_place(learning.run(policy.update, trial, 1, 0, 0.5, 1 / N), "update")
    distribution, choose, learn = _wrapped(policy.distribution, policy.update, False, trial.ndim)
    return choosing.around(distribution), choosing.around(choose), learning.around(learn)


def _wrapped(
    own_distribution: Function, own_update: Function, is_compiled: bool, dimensions: int
) -> tuple[Function, ...]:
    state_of = own_code.state_reader(dimensions, is_compiled)

    def find(t: int, me: Learner) -> int:
        for lane in range(len(me.arm)):
            chances, total, least = own_distribution(state_of(me.private, me.numbers, lane), t), 0.0, 0.0
            for i in range(min(len(chances), len(me.probabilities))):
                me.probabilities[i, lane] = chances[i]
                total, least = total + chances[i], min(least, chances[i])
            if len(chances) != len(me.probabilities) or not (least >= 0 and abs(total - 1) <= SUM_TOLERANCE):
                me.memory[RETURNED, lane] = len(chances)
                return 1 + lane
        return 0

    distribution = own_code.as_kernel(find, is_compiled)

    def choose(t: int, me: Learner) -> int:
        status = distribution(t, me)
        if status:
            return int(status)
        draw(me, me.memory[SCRATCH])
        return 0

    def learn(t: int, me: Learner) -> int:
        for lane in range(len(me.arm)):
            arm, loss = me.arm[lane], me.loss[lane]
            own_update(state_of(me.private, me.numbers, lane), t, arm, loss, me.probabilities[arm, lane])
            me.estimates[arm, lane] += loss / me.probabilities[arm, lane]  # for adversaries that watch them
        return 0

    return distribution, own_code.as_kernel(choose, is_compiled), own_code.as_kernel(learn, is_compiled)


def _explain(me: Learner, lane: int) -> str:
    chances, returned = me.probabilities[:, lane], me.memory[RETURNED, lane]
    if returned != len(chances):
        return f"distribution returned {returned:.0f} probabilities for {len(chances)} arms"
    shown = np.array2string(chances, threshold=12, precision=6)
    return f"distribution returned {shown}, with sum {chances.sum():.12g}; they must be at least 0 and sum to 1"


@kernels_for.register
def _own(policy: Policy, N: int, T: int) -> PolicyKernels:
    state = own_code.initial_state(policy.start, N, T)
    if policy.compiled:
        code = own_code.snapshot(distribution=policy.distribution, update=policy.update)
        distribution, choose, learn = _compiled(code, state.ndim)
    else:
        distribution, choose, learn = _interpreted(policy, state.copy(), N)
    return PolicyKernels(
        refresh=learner_rests,
        distribution=distribution,
        choose=choose,
        learn=learn,
        numbers=np.array(state.shape, dtype=float),
        private=state.ravel(),
        rows=ROWS,
        remembers=True,
        nanoseconds=50 + 10 * N,
        compiled=policy.compiled,
        explain=_explain,
    )
