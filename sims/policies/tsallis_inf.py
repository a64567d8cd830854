"""Tsallis-INF."""

import dataclasses

from sims.engine.compiler import kernel
from sims.engine.players import Learner, PolicyKernels
from sims.policies.ftrl import fill_probabilities, regularized_leader
from sims.policies.normalizer import follow_the_leader
from sims.policies.registry import kernels_for
from theory.bounds.algorithms.tsallis_inf import TsallisINF


@kernel
def learn_with_reduced_variance(t: int, me: Learner) -> int:
    """Every arm gains B + 1{played}·(loss − B)/p, where B = ½ if p ≥ η_t² = 16/t and 0 otherwise."""
    threshold = 16 / t
    fill_probabilities(me)
    for i in range(len(me.estimates)):
        estimate, chance = me.estimates[i], me.probabilities[i]
        for lane in range(len(estimate)):
            baseline = 0.5 if chance[lane] >= threshold else 0.0
            estimate[lane] += baseline + ((me.loss[lane] - baseline) / chance[lane] if me.arm[lane] == i else 0.0)
    follow_the_leader(me, 0.5)
    return 0


@kernels_for.register
def _tsallis_inf(algorithm: TsallisINF, N: int, T: int) -> PolicyKernels:
    kernels = regularized_leader(algorithm.composition, N)
    if algorithm.estimator == "importance":
        return kernels
    return dataclasses.replace(kernels, learn=learn_with_reduced_variance)
