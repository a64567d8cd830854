"""The largest pseudo-regret that an adversary with 0/1 losses can force on two arms, by backward induction.

The learner's state is one number, the difference d of its two estimates. With the first arm as the comparator,
    V_t(d) = max over l of [−p₁·l + p₀·V_{t+1}(after arm 0 loses l)]
           + max over l of [p₁·l + p₁·V_{t+1}(after arm 1 loses l)].
The probabilities and the moves come from the algorithm's own kernels, on a grid that is even in asinh(d/unit).
"""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sims.adversaries.base import Adversary
from sims.engine.batch import is_varying
from sims.engine.compiler import inline, kernel
from sims.engine.floats import bits_of
from sims.engine.players import (
    AdversaryKernels,
    Integers,
    Opponent,
    PolicyKernels,
    opponent_rests,
    reveal_committed,
)
from sims.play.games import playable
from sims.play.one_round import States, determined_kernels
from sims.play.progress import Progress
from theory.bounds.algorithms.base import Algorithm
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats

MOST_ROUNDS = 10**6
NANOSECONDS = 6e8
QUARTER_GRID_SIZES = (256, 25_000)
UNIT, SPACING, NODES, DECISIONS = range(4)  # the adversary's numbers
NODES_PER_WORD = 32
FIRST_LOSS, SECOND_LOSS, ROWS = range(3)  # the adversary's memory
FURTHER_STRIDES, MARGIN = (3, 4, 5), 4


@inline
def _interpolate(values: Floats, place: float) -> float:
    """The cubic through the four nodes around a place on the grid."""
    start = min(max(int(place) - 1, 0), len(values) - 4)
    node = np.uint64(start)
    a, b, c, d = (
        values[node],
        values[node + np.uint64(1)],
        values[node + np.uint64(2)],
        values[node + np.uint64(3)],
    )
    x = place - start
    value: float = a + x * (b - a + (x - 1) * ((c - 2 * b + a) / 2 + (x - 2) * (d - 3 * (c - b) - a) * (1 / 6)))
    return value


@kernel
def _step_back(later: Floats, now: Floats, chances: Floats, places: Floats, stride: int, decisions: Integers) -> None:
    """One round of the induction on every `stride`-th node. Two bits a node record the losses chosen."""
    shrink = 1 / stride
    for node in range(len(now)):
        fine = np.uint64(node * stride)
        first, second = chances[0, fine], chances[1, fine]
        spare_first = first * _interpolate(later, places[0, fine] * shrink)
        hit_first = first * _interpolate(later, places[1, fine] * shrink) - second
        spare_second = second * _interpolate(later, places[2, fine] * shrink)
        hit_second = second * _interpolate(later, places[3, fine] * shrink) + second
        now[node] = max(spare_first, hit_first) + max(spare_second, hit_second)
        if stride == 1:
            chosen = (hit_first > spare_first) + 2 * (hit_second >= spare_second)
            decisions[node // NODES_PER_WORD] |= chosen << (2 * (node % NODES_PER_WORD))


@kernel
def commit(t: int, me: Opponent) -> int:
    """The losses decided for the node nearest to the learner's state."""
    nodes = int(me.numbers[NODES])
    words = me.numbers[DECISIONS + (t - 1) * (nodes // NODES_PER_WORD + 1) :]
    for lane in range(len(me.arm)):
        place = math.asinh((me.estimates[1, lane] - me.estimates[0, lane]) / me.numbers[UNIT]) / me.numbers[SPACING]
        node = int(min(max(place + nodes / 2, 0), nodes - 1))
        chosen = bits_of(words[node // NODES_PER_WORD]) >> (2 * (node % NODES_PER_WORD))
        me.memory[FIRST_LOSS, lane], me.memory[SECOND_LOSS, lane] = chosen & 1, (chosen >> 1) & 1
    return 0


class _Solution(NamedTuple):
    regret: float
    error: float
    numbers: Floats


def _states(kernels: PolicyKernels, differences: Floats) -> States:
    return States(kernels, np.stack([np.maximum(-differences, 0), np.maximum(differences, 0)]))


def _sharpens(kernels: PolicyKernels, difference: float, T: int) -> bool:
    """Whether the trailing arm's chance is seen to fall from one round to a later one, as with a falling scale."""
    states = _states(kernels, np.array([difference]))
    chances = [states.probabilities(t)[1, 0] for t in np.linspace(1, T, 9, dtype=int).tolist()]
    return bool((np.diff(chances) < -1e-9).any())


class _CoarserGrid:
    """The same induction on every `stride`-th node, for the estimate of the error."""

    def __init__(self, middle: int, stride: int) -> None:
        self._middle, self._first, self._stride = middle // stride, middle % stride, stride
        self._later, self._now = np.zeros((2, 2 * self._middle + 1))
        self._unused_decisions = np.zeros(len(self._now), dtype=np.int64)

    def take_moves(self, chances: Floats, places: Floats) -> None:
        own = np.s_[:, self._first :: self._stride]
        self._chances = chances[own].copy()
        self._places = ((places[own] - self._first) / self._stride).clip(0, 2 * self._middle)

    def step_back(self) -> None:
        self._later, self._now = self._now, self._later
        _step_back(self._later, self._now, self._chances, self._places, 1, self._unused_decisions)

    @property
    def regret(self) -> float:
        return float(self._now[self._middle])


@functools.lru_cache(maxsize=4)
def _solve(algorithm: Algorithm, T: int) -> _Solution:
    kernels = determined_kernels(algorithm, 2, T, "worst_case")
    if kernels.remembers:
        raise invalid("algorithm", algorithm, "one whose state on two arms is one number")
    varying, trials = is_varying(kernels.rates), np.geomspace(1e-6, 1e12, 200)
    # The grid is finest where the probabilities move, and reaches far beyond what T rounds can undo.
    chances = _states(kernels, trials).probabilities(T)[1]
    reaction = float(trials[np.argmax(chances - chances[-1] < 0.4 * (0.5 - chances[-1]) + 1e-9)])
    unit = min(max(reaction, 0.25), T) / 2
    cost = 12 * T + 6 * kernels.nanoseconds * (T / 4 if varying else 1)
    middle = 2 * int(np.clip(NANOSECONDS / cost / 4, *QUARTER_GRID_SIZES))
    spacing = math.asinh(1e6 * max(T, reaction) / unit) / middle
    states = _states(kernels, unit * np.sinh(spacing * np.arange(-middle, middle + 1)))
    nodes = 2 * middle + 1
    numbers = np.zeros(DECISIONS + T * (nodes // NODES_PER_WORD + 1))
    numbers[:DECISIONS] = unit, spacing, nodes
    decisions = numbers[DECISIONS:].view(np.int64).reshape(T, -1)
    fine, coarse = np.zeros((2, nodes)), np.zeros((2, middle + 1))
    # Where the moves jump or the scale falls, the error does not shrink steadily with the spacing, and two grids may
    # agree by chance. So there are more grids then, and a margin: a finer grid has moved by 1.5 times their change.
    is_regular = kernels.smooth and not (varying and _sharpens(kernels, reaction, T))
    further = [] if is_regular else [_CoarserGrid(middle, stride) for stride in FURTHER_STRIDES]
    unseen = 0.0
    with Progress("solving", T) as progress:
        for t in range(T, 0, -1):
            if varying or t == T:
                chances = states.probabilities(t)
                moved = np.array([states.after(arm, loss)[0] for arm in (0, 1) for loss in (0, 1)])
                places = (np.arcsinh((moved[:, 1] - moved[:, 0]) / unit) / spacing + middle).clip(0, nodes - 1)
                jumps_at_a_tie = (
                    not kernels.smooth and np.abs(np.diff(moved[:, :, middle - 1 : middle + 2], 2)).max() > 0.05
                )
                for grid in further:
                    grid.take_moves(chances, places)
            for grid in further:
                grid.step_back()
            for stride, values in ((1, fine), (2, coarse)):
                _step_back(values[(t + 1) % 2], values[t % 2], chances, places, stride, decisions[t - 1])
            if jumps_at_a_tie:  # play may return to d = 0 exactly, where V then has a value that no grid interpolates
                unseen += float(np.abs(np.diff(fine[t % 2, middle - 1 : middle + 2])).max())
            progress.advance(1)
    regret = float(fine[1, middle])
    others = [float(coarse[1, middle // 2]), *(grid.regret for grid in further)]
    change = max(abs(regret - other) for other in others)
    return _Solution(regret, change * (1 if is_regular else MARGIN) + unseen + 1e-9 * regret, numbers)


class WorstCaseAdversary(Adversary):
    """The adversary that `worst_case` finds for an algorithm and T. It watches the learner's estimates."""

    oblivious = False
    N = 2
    algorithm: Algorithm
    T: int

    def __init__(self, algorithm: Algorithm, T: Parameter) -> None:
        if not isinstance(algorithm, Algorithm):
            raise invalid("algorithm", algorithm, "a built-in algorithm, whose state on two arms is one number")
        rounds = whole(T, "T", 1, MOST_ROUNDS)
        self._freeze(algorithm=playable(algorithm, 2, rounds), T=rounds)

    @property
    def rounds(self) -> int:
        return self.T

    def kernels(self, T: int) -> AdversaryKernels:
        numbers = _solve(self.algorithm, self.T).numbers
        return AdversaryKernels(
            commit=commit,
            reveal=reveal_committed,
            settle=opponent_rests,
            numbers=numbers,
            rows=ROWS,
            nanoseconds=15,
        )


@dataclass(frozen=True)
class WorstCase:
    """The largest pseudo-regret, an estimate of its `error` (from coarser grids), and who forces it."""

    regret: float
    error: float
    adversary: WorstCaseAdversary


def worst_case(algorithm: Any, T: Parameter) -> WorstCase:
    """For two arms, the largest pseudo-regret that any adversary with losses in {0, 1} can force in T rounds.

    The algorithm is a built-in one that does not resample. No valid bound on its pseudo-regret lies below this.
    """
    adversary = WorstCaseAdversary(algorithm, T)
    regret, error, _ = _solve(adversary.algorithm, adversary.T)
    return WorstCase(regret, error, adversary)
