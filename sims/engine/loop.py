"""The one game loop. Kernels reach it as typed function pointers, so it is compiled once for all of them."""

import functools
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from sims.engine import streams
from sims.engine.compiler import inline, kernel
from sims.engine.players import EXCESS, Integers, Learner, LearnerKernel, Opponent, OpponentKernel
from sims.engine.streams import Words
from theory.smoothing.curves import Floats

FINE, POLICY_STOPPED, ADVERSARY_STOPPED = 0, 1, 2


class Plan(NamedTuple):
    """What is the same for every block of a batch."""

    keys: Words
    first_run: int
    checkpoints: Integers  # rising rounds; the last is T
    learner_start: Floats
    opponent_start: Floats


class Results(NamedTuple):
    """One row for each run."""

    regret: Floats  # at each checkpoint
    paid: Floats
    totals: Floats
    pulls: Integers
    estimates: Floats
    excess: Floats
    history: Floats  # empty, or for the first run a row a round: the estimates after it, the arm, the loss


@inline
def _fill(rows: Any, value: Any) -> None:
    for i in range(rows.shape[0]):
        for lane in range(rows.shape[1]):
            rows[i, lane] = value


@inline
def _copy_into_rows(rows: Floats, values: Floats) -> None:
    for lane in range(len(rows)):
        for i in range(len(values)):
            rows[lane, i] = values[i]


@inline
def _reset(me: Learner, them: Opponent, plan: Plan, first_run: int) -> None:
    for rows in (me.estimates, me.memory, them.totals, them.memory):
        _fill(rows, 0.0)
    _fill(them.pulls, 0)
    _copy_into_rows(me.private, plan.learner_start)
    _copy_into_rows(them.private, plan.opponent_start)
    streams.start(me.stream, plan.keys[streams.LEARNER], first_run)
    streams.start(them.stream, plan.keys[streams.OPPONENT], first_run)


@inline
def _report(them: Opponent, out: Results, row: int, checkpoint: int) -> None:
    is_last = checkpoint == out.regret.shape[1] - 1
    for lane in range(len(them.arm)):
        least = np.inf
        for i in range(len(them.totals)):
            least = min(least, them.totals[i, lane])
            if is_last:
                out.totals[row + lane, i], out.pulls[row + lane, i] = (
                    them.totals[i, lane],
                    them.pulls[i, lane],
                )
                out.estimates[row + lane, i] = them.estimates[i, lane]
        out.regret[row + lane, checkpoint] = out.paid[row + lane] - least
        out.excess[row + lane] = them.memory[EXCESS, lane]


@kernel
def play(
    refresh: LearnerKernel,
    choose: LearnerKernel,
    learn: LearnerKernel,
    commit: OpponentKernel,
    reveal: OpponentKernel,
    settle: OpponentKernel,
    me: Learner,
    them: Opponent,
    plan: Plan,
    out: Results,
    rates: Floats,
    first: int,
    last: int,
) -> tuple[int, int, int]:
    """Play rounds `first` to `last` of every block. Only a batch of one block can be resumed.

    `rates` has a row for each of these rounds, or one for all. Returns who stopped the game, when, and its status.
    """
    lanes, arm, loss, pulls = len(me.arm), me.arm, me.loss, them.pulls
    for row in range(0, len(out.paid), lanes):
        paid, checkpoint = out.paid[row : row + lanes], 0
        while plan.checkpoints[checkpoint] < first:
            checkpoint += 1
        for t in range(first, last + 1):
            if t == first or len(rates) > 1:
                for k in range(len(me.rates)):
                    me.rates[k] = rates[t - first, k]
            if t == 1:
                _reset(me, them, plan, plan.first_run + row)
                refresh(t, me)
            status = commit(t, them)
            if status:
                return ADVERSARY_STOPPED, t, status
            status = choose(t, me)
            if status:
                return POLICY_STOPPED, t, status
            reveal(t, them)
            for lane in range(lanes):
                paid[lane] += loss[lane]
                pulls[np.uint64(arm[lane]), lane] += 1
            status = learn(t, me)
            if status:
                return POLICY_STOPPED, t, status
            if len(out.history):
                for i in range(len(me.estimates)):
                    out.history[t - 1, i] = me.estimates[i, 0]
                out.history[t - 1, -2], out.history[t - 1, -1] = arm[0], loss[0]
            if t == plan.checkpoints[checkpoint]:
                settle(t, them)
                _report(them, out, row, checkpoint)
                checkpoint += 1
    return FINE, last, 0


@functools.cache
def _compiled(*views: Any) -> Any:
    learner, opponent = (types.FunctionType(types.int64(types.int64, view)) for view in views[:2])
    signature = (*[learner] * 3, *[opponent] * 3, *views, types.float64[:, ::1], types.int64, types.int64)
    return play.compile(signature)  # type: ignore[attr-defined]


def compiled_play(me: Learner, them: Opponent, plan: Plan, out: Results) -> Any:
    """`play` at the one signature that serves every policy and adversary."""
    return _compiled(*map(numba.typeof, (me, them, plan, out)))
