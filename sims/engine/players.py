"""What the two sides of a game see, and what each must provide.

A block of runs is played in lockstep. Arrays have the run (its lane) as their last index, so that a kernel's
inner loop vectorises; only `private` has it first, for kernels that work on one run at a time.
A kernel takes the round, from 1, and its side's view. It returns 0, or stops the game with an error by
returning 1 + the lane at fault.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from sims.engine.by_reference import by_reference
from sims.engine.compiler import inline, kernel, require_compiler
from sims.engine.streams import Words, uniform
from theory.smoothing.curves import Floats

Integers = NDArray[np.int64]

EXCESS = 0


@by_reference
class Learner(NamedTuple):
    """The policy's view. Of the losses it has only its own."""

    estimates: Floats  # (N, lanes) cumulative loss estimates
    probabilities: Floats  # (N, lanes) written by `distribution`
    memory: Floats  # (rows, lanes)
    private: Floats  # (lanes, size)
    numbers: Floats  # constants and tables
    rates: Floats  # this round's values of the parameters that may change with the round
    stream: Words
    arm: Integers
    loss: Floats


@by_reference
class Opponent(NamedTuple):
    """The adversary's view. Until `reveal`, `arm` and `estimates` are those of the round before."""

    estimates: Floats
    totals: Floats  # (N, lanes) each arm's total loss, up to date after `settle`
    pulls: Integers  # (N, lanes)
    memory: Floats
    private: Floats
    numbers: Floats
    stream: Words
    arm: Integers
    loss: Floats


LearnerKernel = Callable[[int, Learner], int]
OpponentKernel = Callable[[int, Opponent], int]


class Rate(NamedTuple):
    """A number that kernels read and that may change with the round. One with a `name` must lie in (0, `most`]."""

    formula: Expr
    name: str | None = None
    most: float = 1e150


def _nothing() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True, kw_only=True)
class Side:
    """What both sides state: their constants, the memory they need, and roughly what a round costs."""

    numbers: Floats = field(default_factory=_nothing)
    rows: int = 0
    private: Floats = field(default_factory=_nothing)  # each run starts with a copy
    nanoseconds: float  # it also sets a check's limit on runs and `worst_case`'s grid, so a change moves their digits
    compiled: bool = True
    explain: Callable[[Any, int], str] = lambda view, lane: "a kernel failed"  # why it stopped the game

    def __post_init__(self) -> None:
        require_compiler()

    def failure(self, t: int, view: Any, status: int) -> ValueError:
        """The error for a kernel that stopped the game in round t, by returning `status`."""
        return ValueError(f"in round {t}, {self.explain(view, status - 1)}")


@dataclass(frozen=True, kw_only=True)
class PolicyKernels(Side):
    """`refresh` rebuilds any memory from the estimates. `choose` sets `arm`. `learn` takes in `loss`.

    `distribution` sets `probabilities`. After it, `learn` must work for any arm, without `choose`.
    """

    refresh: LearnerKernel
    distribution: LearnerKernel
    choose: LearnerKernel
    learn: LearnerKernel
    rates: tuple[Rate, ...] = ()
    unbiased: bool = False  # whether each estimate's expectation is its arm's total loss
    resamples: bool = False  # whether `learn` draws random numbers
    remembers: bool = False  # whether `private` carries more than the estimates from round to round
    smooth: bool = True  # whether `learn` is known to have no jump or kink, as a function of the probabilities


@dataclass(frozen=True, kw_only=True)
class AdversaryKernels(Side):
    """`commit` fixes the round's losses before the arm is drawn. `reveal` sets `loss`. `settle` updates `totals`."""

    commit: OpponentKernel
    reveal: OpponentKernel
    settle: OpponentKernel
    tracks_excess: bool = False  # whether the row EXCESS of its memory holds the learner's regret in mean losses


@kernel
def learner_rests(t: int, me: Learner) -> int:
    """For a step that a policy does not need."""
    return 0


@kernel
def opponent_rests(t: int, me: Opponent) -> int:
    """For a step that an adversary does not need."""
    return 0


@inline
def draw(me: Learner, left: Floats) -> None:
    """Draw each run's arm from `probabilities`, never one of probability zero. `left` is a row of scratch."""
    arm = me.arm
    for lane in range(len(arm)):
        left[lane] = uniform(me.stream, lane)
    for i in range(len(me.probabilities)):
        chance = me.probabilities[i]
        for lane in range(len(arm)):
            arm[lane] = i if (left[lane] >= 0) & (chance[lane] > 0) else arm[lane]
            left[lane] -= chance[lane]


@kernel
def reveal_committed(t: int, me: Opponent) -> int:
    """For an adversary that commits its whole loss vector to the first N rows of its memory."""
    for lane in range(len(me.arm)):
        me.loss[lane] = me.memory[me.arm[lane], lane]
    for i in range(len(me.totals)):
        total, loss = me.totals[i], me.memory[i]
        for lane in range(len(total)):
            total[lane] += loss[lane]
    return 0
