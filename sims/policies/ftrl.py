"""Follow the regularised leader, with any regulariser but Shannon's."""

import numpy as np
from sympy import Expr, S

from sims.engine.compiler import inline, kernel
from sims.engine.floats import multiply_add
from sims.engine.players import Learner, PolicyKernels, Rate
from sims.engine.programs import TIE
from sims.engine.streams import uniform
from sims.policies.estimates import learn_by_formulas
from sims.policies.normalizer import (
    BEND,
    CORRECTION,
    EXPONENT,
    FORM,
    LEVEL,
    OFFSET,
    POWER,
    RATIONAL,
    SCALE,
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
    totals,
)
from theory.bounds.algorithms.ftrl import FTRL

MOST_SCANNED = 16
# The rates after the scale: loss/(p + IMPLICIT) is the estimate, and the leader's estimate grows by about DRIFT.
IMPLICIT, DRIFT, THRESHOLD, HEIGHT = range(SCALE + 1, SCALE + 5)


@kernel
def choose(t: int, me: Learner) -> int:
    """Find the arm in the running sums: a vectorised scan of every few arms, and then bisection."""
    status = solve(me)
    if status:
        return status
    arm, arms, sums, correction, target = (
        me.arm,
        len(me.estimates),
        me.memory[SUMS:],
        me.memory[CORRECTION],
        me.memory[SCRATCH],
    )
    total, slope = totals(me)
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
    m, table, rate = me.numbers[EXPONENT], me.numbers[TABLE:], 1 / me.rates[SCALE]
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
    memory, m, table, rate = me.memory, me.numbers[EXPONENT], me.numbers[TABLE:], 1 / me.rates[SCALE]
    level, offset, correction, bend = memory[LEVEL], memory[OFFSET], memory[CORRECTION], memory[BEND]
    (total, slope), estimate, loss, implicit = totals(me), memory[SCRATCH], me.loss, me.rates[IMPLICIT] + 1e-300
    for lane in range(len(level)):
        old = response(form, m, table, multiply_add(estimate[lane] - level[lane], rate, offset[lane]))
        after = estimate[lane] + loss[lane] / (old[0] - old[1] * correction[lane] + implicit)
        new = response(form, m, table, multiply_add(after - level[lane], rate, offset[lane]))
        offset[lane] += halley(
            total[lane] + (new[0] - old[0]), slope[lane] + (new[1] - old[1]), bend[lane] + (new[2] - old[2])
        )
        estimate[lane] = after


@kernel
def learn(t: int, me: Learner) -> int:
    """Add loss/(p + gamma) to the played arm's estimate."""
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


@kernel
def learn_with_threshold(t: int, me: Learner) -> int:
    """Every arm gains b + 1{played}·(loss − b)/p, where the baseline b is HEIGHT if p ≥ THRESHOLD, and 0 otherwise."""
    threshold, height = me.rates[THRESHOLD] * (1 - TIE), me.rates[HEIGHT]
    fill_probabilities(me)
    for i in range(len(me.estimates)):
        estimate, chance = me.estimates[i], me.probabilities[i]
        for lane in range(len(estimate)):
            baseline = height if chance[lane] >= threshold else 0.0
            estimate[lane] += baseline + ((me.loss[lane] - baseline) / chance[lane] if me.arm[lane] == i else 0.0)
    follow_the_leader(me, me.rates[DRIFT])
    return 0


@kernel
def learn_anything(t: int, me: Learner) -> int:
    """Play the estimator's formulas."""
    fill_probabilities(me)
    follow_the_leader(me, me.rates[DRIFT])
    return learn_by_formulas(t, me)


def regularized_leader(algorithm: FTRL, N: int, gamma: Expr = S.Zero, drift: Expr = S.Zero) -> PolicyKernels:
    """The kernels for the estimate loss/(p + gamma). For another, `drift` helps to guess the next normaliser."""
    numbers, factor = response_numbers(algorithm.regularizer, N)
    return PolicyKernels(
        refresh=refresh,
        distribution=distribution,
        choose=choose,
        learn=learn,
        numbers=numbers,
        unbiased=gamma == 0,
        rates=(Rate(algorithm.scale * factor, "scale"), Rate(gamma, "gamma"), Rate(drift)),
        rows=SUMS + 2 * N + 2,
        nanoseconds=10 + N * (1, 4, 25)[int(numbers[FORM])],
        explain=lambda view, lane: f"the probabilities of {algorithm.label} could not be normalised to 1e-12",
    )
