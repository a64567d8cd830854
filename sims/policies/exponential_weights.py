"""Exponential weights, which is FTRL with Shannon's entropy."""

import dataclasses

import numpy as np
from sympy import Expr, S

from sims.engine.compiler import inline, kernel
from sims.engine.floats import exp
from sims.engine.players import Learner, PolicyKernels, Rate, draw, learner_rests
from sims.engine.streams import uniform
from theory.exact import symbols

ETA, IMPLICIT, UNIFORM_SHARE = range(3)  # the rates
LEVEL, SCRATCH, CHOSEN, TOTAL, SO_FAR, TREE = range(6)  # rows of memory

SMALLEST_TOTAL = 1e-100
MOST_ROOTS = 32


# At a fixed rate one weight changes a round, so the weights are the leaves of trees of sums. With M leaves,
# node k is row TREE + k, its children are 2k and 2k + 1, and arm i is node M + i. The top levels are left out:
# a vectorised scan of up to 32 roots is faster than walking down to them.
# The estimates are the truth: the trees are rebuilt from them before they underflow, so any arm can come back.


@inline
def _shape(me: Learner) -> tuple[int, int, int]:
    """The number of leaves, the first root, and the node after the last root that has an arm."""
    leaves = (len(me.memory) - TREE) // 2
    first = min(leaves, MOST_ROOTS)
    return leaves, first, first + (len(me.estimates) - 1) // (leaves // first) + 1


@kernel
def _rebuild(me: Learner, lane: int) -> None:
    (leaves, first, stop), tree, least = _shape(me), me.memory[TREE:], np.inf
    for i in range(len(me.estimates)):
        least = min(least, me.estimates[i, lane])
    for i in range(len(me.estimates)):
        tree[leaves + i, lane] = exp(me.rates[ETA] * (least - me.estimates[i, lane]))
    for node in range(leaves - 1, first - 1, -1):
        tree[node, lane] = tree[2 * node, lane] + tree[2 * node + 1, lane]
    me.memory[LEVEL, lane], me.memory[TOTAL, lane] = least, 0.0
    for node in range(first, stop):
        me.memory[TOTAL, lane] += tree[node, lane]


@kernel
def refresh_tree(t: int, me: Learner) -> int:
    """Weights relative to the leader's."""
    for lane in range(len(me.arm)):
        _rebuild(me, lane)
    return 0


@kernel
def choose_from_tree(t: int, me: Learner) -> int:
    """Scan the roots and walk down one tree, never into a branch of weight zero."""
    (leaves, width, stop), tree, node = _shape(me), me.memory[TREE:], me.arm
    passed, within, total = me.memory[SCRATCH], me.memory[CHOSEN], me.memory[TOTAL]
    total_so_far = me.memory[SO_FAR]
    for lane in range(len(node)):
        within[lane] = uniform(me.stream, lane) * total[lane]
    for lane in range(len(node)):
        node[lane], passed[lane], total_so_far[lane] = width, 0.0, 0.0
    # The sums are those that made the total, in the same order, so the scan cannot run off the end.
    for root in range(width, stop - 1):
        weights = tree[root]
        for lane in range(len(node)):
            so_far = total_so_far[lane] = total_so_far[lane] + weights[lane]
            node[lane] += so_far <= within[lane]
            passed[lane] += weights[lane] * (so_far <= within[lane])
    for lane in range(len(node) if width < leaves else 0):
        within[lane] -= passed[lane]
    while width < leaves:
        for lane in range(len(node)):
            child = np.uint64(2 * node[lane])
            weight = tree[child, lane]
            turns = (within[lane] >= weight) & (tree[child + np.uint64(1), lane] > 0)
            within[lane], node[lane] = within[lane] - weight * turns, 2 * node[lane] + turns
        width *= 2
    for lane in range(len(node)):
        node[lane] -= leaves
    return 0


@kernel
def learn_in_tree(t: int, me: Learner) -> int:
    """Add loss/(p + gamma) to the played arm's estimate, and pass its new weight up its tree."""
    (leaves, first, stop), tree, arm, loss = _shape(me), me.memory[TREE:], me.arm, me.loss
    level, weight, estimate, total = me.memory[LEVEL], me.memory[SCRATCH], me.memory[CHOSEN], me.memory[TOTAL]
    eta, implicit, weights = me.rates[ETA], me.rates[IMPLICIT], tree[leaves:]
    for lane in range(len(arm)):
        played = np.uint64(arm[lane])
        weight[lane], estimate[lane] = weights[played, lane], me.estimates[played, lane]
    for lane in range(len(arm)):
        estimate[lane] += loss[lane] * total[lane] / (weight[lane] + implicit * total[lane])
        weight[lane], total[lane] = exp(eta * (level[lane] - estimate[lane])), 0.0
    for lane in range(len(arm)):
        played = np.uint64(arm[lane])
        weights[played, lane], me.estimates[played, lane] = weight[lane], estimate[lane]
    height = 0
    while leaves >> height > first:
        for lane in range(len(arm)):
            node = np.uint64((leaves + arm[lane]) >> height)
            weight[lane] += tree[node ^ np.uint64(1), lane]
            tree[node >> np.uint64(1), lane] = weight[lane]
        height += 1
    for root in range(first, stop):
        sums = tree[root]
        for lane in range(len(arm)):
            total[lane] += sums[lane]
    faded = 0
    for lane in range(len(arm)):
        faded += total[lane] < SMALLEST_TOTAL
    if faded:
        for lane in range(len(arm)):
            if total[lane] < SMALLEST_TOTAL:
                _rebuild(me, lane)
    return 0


@kernel
def distribution(t: int, me: Learner) -> int:
    """Every weight afresh at today's rate, mixed with the uniform distribution."""
    least, total, arms = me.memory[LEVEL], me.memory[SCRATCH], len(me.estimates)
    eta, share = me.rates[ETA], me.rates[UNIFORM_SHARE]
    for lane in range(len(least)):
        least[lane], total[lane] = np.inf, 0.0
    for i in range(arms):
        estimate = me.estimates[i]
        for lane in range(len(least)):
            least[lane] = estimate[lane] if estimate[lane] < least[lane] else least[lane]
    for i in range(arms):
        estimate, weight = me.estimates[i], me.probabilities[i]
        for lane in range(len(least)):
            weight[lane] = exp(eta * (least[lane] - estimate[lane]))
            total[lane] += weight[lane]
    for lane in range(len(least)):
        total[lane] = (1 - share) / total[lane]
    for i in range(arms):
        weight = me.probabilities[i]
        for lane in range(len(least)):
            weight[lane] = weight[lane] * total[lane] + share / arms
    return 0


@kernel
def choose(t: int, me: Learner) -> int:
    """Draw from `distribution`."""
    distribution(t, me)
    draw(me, me.memory[SCRATCH])
    return 0


@kernel
def learn(t: int, me: Learner) -> int:
    """Add loss/(p + gamma) to the played arm's estimate."""
    implicit = me.rates[IMPLICIT]
    for lane in range(len(me.arm)):
        arm = np.uint64(me.arm[lane])
        me.estimates[arm, lane] += me.loss[lane] / (me.probabilities[arm, lane] + implicit)
    return 0


def every_weight(N: int, eta: Expr, gamma: Expr = S.Zero, share: Expr = S.Zero) -> PolicyKernels:
    """The kernels for p ∝ exp(−eta·estimates) that compute every weight in every round."""
    return PolicyKernels(
        refresh=learner_rests,
        distribution=distribution,
        choose=choose,
        learn=learn,
        rates=(Rate(eta, "eta"), Rate(gamma, "gamma"), Rate(share, "gamma (the share of exploration)", most=1)),
        unbiased=gamma == 0,
        rows=TREE,
        nanoseconds=5 + 1.5 * N,
    )


def exponential_weights(N: int, eta: Expr, gamma: Expr) -> PolicyKernels:
    """The kernels for the estimate loss/(p + gamma). At a fixed rate a round costs O(log N)."""
    kernels = every_weight(N, eta, gamma)
    if eta.has(symbols.t):
        return kernels
    depth = (N - 1).bit_length()
    return dataclasses.replace(
        kernels,
        refresh=refresh_tree,
        choose=choose_from_tree,
        learn=learn_in_tree,
        rows=TREE + 2 * 2**depth,
        nanoseconds=3 + 2.5 * depth,
    )
