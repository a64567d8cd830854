"""Follow the regularised leader."""

import numpy as np

from sims.engine.compiler import inline, kernel
from sims.engine.floats import multiply_add
from sims.engine.players import Learner, PolicyKernels
from sims.engine.streams import uniform
from sims.policies.exponential_weights import exponential_weights
from sims.policies.normalizer import (
    BEND,
    CORRECTION,
    EXPONENT,
    FORM,
    LEVEL,
    OFFSET,
    POWER,
    RATIONAL,
    SCRATCH,
    SUMS,
    TABLE,
    TABULATED,
    follow_the_leader,
    halley,
    refresh,
    response,
    response_numbers,
    solve,
)
from sims.policies.registry import kernels_for
from theory.bounds.algorithms.estimators import Importance
from theory.bounds.algorithms.ftrl import FTRL

MOST_SCANNED = 16


@kernel
def choose(t: int, me: Learner) -> int:
    """Find the arm in the running sums: a vectorised scan of every few arms, and then bisection."""
    if solve(me):
        return 1
    arm, arms, sums, correction, target = (
        me.arm,
        len(me.estimates),
        me.memory[SUMS:],
        me.memory[CORRECTION],
        me.memory[SCRATCH],
    )
    total, slope = sums[-2], sums[-1]
    for lane in range(len(arm)):
        target[lane] = uniform(me.stream, lane)
    for lane in range(len(arm)):
        arm[lane], target[lane] = 0, target[lane] * (total[lane] - slope[lane] * correction[lane])
    stride = 1
    while stride * MOST_SCANNED < arms:
        stride *= 2
    for i in range(stride, arms, stride):
        total, slope = sums[2 * i], sums[2 * i + 1]
        for lane in range(len(arm)):
            arm[lane] += stride * (total[lane] - slope[lane] * correction[lane] <= target[lane])
    while stride > 1:
        stride //= 2
        for lane in range(len(arm)):
            row = np.uint64(2 * min(arm[lane] + stride, arms))
            arm[lane] += stride * (sums[row, lane] - sums[row + np.uint64(1), lane] * correction[lane] <= target[lane])
    return 0


@inline
def _fill_as(form: int, me: Learner) -> None:
    m, table, rate = me.numbers[EXPONENT], me.numbers[TABLE:], 1 / me.rates[0]
    level, offset, correction = me.memory[LEVEL], me.memory[OFFSET], me.memory[CORRECTION]
    for i in range(len(me.estimates)):
        estimates, chances = me.estimates[i], me.probabilities[i]
        for lane in range(len(level)):
            chance, fall, _ = response(form, m, table, multiply_add(estimates[lane] - level[lane], rate, offset[lane]))
            chance -= fall * correction[lane]
            chances[lane] = min(max(chance, 0.0), 1.0) if form == TABULATED else chance


@kernel
def fill_probabilities(me: Learner) -> None:
    """Write out what `solve` found. Tsallis-INF needs that every round, so its form has a loop of its own."""
    if me.numbers[FORM] == RATIONAL:
        _fill_as(RATIONAL, me)
    else:
        _fill_as(int(me.numbers[FORM]), me)


@kernel
def distribution(t: int, me: Learner) -> int:
    """Every arm's probability."""
    failed = solve(me)
    fill_probabilities(me)
    return failed


@inline
def _learn_as(form: int, me: Learner) -> None:
    """Update the played arm's estimate in scratch, and move the offset for it without looking at the others."""
    memory, m, table, rate = me.memory, me.numbers[EXPONENT], me.numbers[TABLE:], 1 / me.rates[0]
    level, offset, correction, bend = memory[LEVEL], memory[OFFSET], memory[CORRECTION], memory[BEND]
    total, slope, estimate, loss = memory[-2], memory[-1], memory[SCRATCH], me.loss
    for lane in range(len(level)):
        old = response(form, m, table, multiply_add(estimate[lane] - level[lane], rate, offset[lane]))
        after = estimate[lane] + loss[lane] / (old[0] - old[1] * correction[lane] + 1e-300)
        new = response(form, m, table, multiply_add(after - level[lane], rate, offset[lane]))
        offset[lane] += halley(
            total[lane] + (new[0] - old[0]), slope[lane] + (new[1] - old[1]), bend[lane] + (new[2] - old[2])
        )
        estimate[lane] = after


@kernel
def learn(t: int, me: Learner) -> int:
    """Add loss/p to the played arm's estimate."""
    estimate = me.memory[SCRATCH]
    for lane in range(len(estimate)):
        estimate[lane] = me.estimates[np.uint64(me.arm[lane]), lane]
    if me.numbers[FORM] == RATIONAL:
        _learn_as(RATIONAL, me)
    elif me.numbers[FORM] == POWER:
        _learn_as(POWER, me)
    else:
        _learn_as(TABULATED, me)
    for lane in range(len(estimate)):
        me.estimates[np.uint64(me.arm[lane]), lane] = estimate[lane]
    follow_the_leader(me, 0.0)
    return 0


def regularized_leader(algorithm: FTRL, N: int) -> PolicyKernels:
    """The kernels for a regulariser other than Shannon's."""
    numbers, factor = response_numbers(algorithm.regularizer, N)
    return PolicyKernels(
        refresh=refresh,
        distribution=distribution,
        choose=choose,
        learn=learn,
        numbers=numbers,
        unbiased=True,
        rates={"scale": algorithm.scale * factor},
        rows=SUMS + 2 * N + 2,
        nanoseconds=10 + N * (1, 4, 25)[int(numbers[FORM])],
        explain=lambda view: f"the probabilities of {algorithm.label} could not be normalised to 1e-12",
    )


@kernels_for.register
def _ftrl(algorithm: FTRL, N: int, T: int) -> PolicyKernels:
    if not isinstance(algorithm.estimator, Importance):
        raise ValueError(f"{algorithm.estimator} cannot be played")
    match algorithm.regularizer.power_law:
        case (coefficient, 1):
            return exponential_weights(N, 1 / (algorithm.scale * coefficient))
    return regularized_leader(algorithm, N)
