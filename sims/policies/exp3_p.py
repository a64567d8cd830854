"""Exp3.P, which is no composition: it does not play the leader's own probabilities."""

import dataclasses

from sims.engine.compiler import kernel
from sims.engine.players import Learner, PolicyKernels, Rate
from sims.policies.exponential_weights import UNIFORM_SHARE, every_weight, learn
from sims.policies.registry import kernels_for
from theory.bounds.algorithms.exp3_p import Exp3P

BIAS = UNIFORM_SHARE + 1  # the last rate


@kernel
def learn_with_bias(t: int, me: Learner) -> int:
    """Add loss/p to the played arm's estimate, and take beta/p from every arm's."""
    learn(t, me)
    bias = me.rates[BIAS]
    for i in range(len(me.estimates)):
        estimate, chance = me.estimates[i], me.probabilities[i]
        for lane in range(len(estimate)):
            estimate[lane] -= bias / chance[lane]
    return 0


@kernels_for.register
def _exp3_p(algorithm: Exp3P, N: int, T: int) -> PolicyKernels:
    kernels = every_weight(N, algorithm.eta, share=algorithm.gamma)
    if algorithm.beta == 0:
        return kernels
    rates = (*kernels.rates, Rate(algorithm.beta, "beta"))
    return dataclasses.replace(kernels, learn=learn_with_bias, rates=rates, unbiased=False)
