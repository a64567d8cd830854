"""How far rounding can move a measured regret. The bound is model-derived.

Let u = 2^-53. A run's regret is the difference of two sums, what the learner paid and an arm's total.

1. Each round's term is within 8u of the number that it stands for: 0.1 is not quite 1/10.
2. A sum of n nonzero terms, whose sizes total at most T, is off by at most T·nu/(1 − nu) in whatever order it is
   added, since no term goes through more than n roundings. As n ≤ T ≤ 10^12, that is under
   1.001·nuT. With 1, each sum is off by at most E = (1.001n + 8)uT.
3. The difference is off by 2E + uT. Where the best arm is picked in advance, from two such sums, the pick may be
   worse than the best by 2E more.
4. The ends of a sample's sure range are such differences too, so clipping to them does not add to the error.

So no sample is off by more than 4E + uT, and then neither is a mean, a largest mean or a quantile. 5(n + 8)uT covers
that, and the rounding of the interval's own ends.
"""

import numpy as np

from sims.adversaries.base import Adversary
from sims.adversaries.matrix import Losses
from sims.adversaries.pacer import Pacer
from sims.adversaries.phases import Phased
from sims.adversaries.traps import AdaptiveTrap
from sims.checks.worst_case import WorstCaseAdversary

UNIT_ROUNDOFF = 2.0**-53

EXACT_STEPS = 1024
"""Floats hold the multiples of 1/1024 exactly, and so every sum of up to 10^12 such losses."""


def _adds_exactly(adversary: Adversary, T: int, regret: str) -> bool:
    """Whether every term is known to be a multiple of 1/EXACT_STEPS."""
    if isinstance(adversary, Losses):
        return not np.any(adversary.matrix[:T] * EXACT_STEPS % 1)
    if isinstance(adversary, Phased):
        if adversary.is_random and regret != "pseudo":  # the terms are the draws, and not their means
            return True
        distinct = {mean for _, means in adversary.schedule(T) for mean in means}
        return all((mean * EXACT_STEPS).is_Integer for mean in distinct)
    return isinstance(adversary, Pacer | AdaptiveTrap | WorstCaseAdversary)  # their losses are 0 and 1


def rounding_error(adversary: Adversary, T: int, regret: str) -> float:
    """The most that rounding can move one run's regret, in the sense `regret`."""
    if _adds_exactly(adversary, T, regret):
        return 0.0
    terms = T
    if isinstance(adversary, Phased) and regret == "pseudo":  # one term for each arm in each phase
        terms = min(T, adversary.N * len(list(adversary.schedule(T))))
    return 5 * (terms + 8) * UNIT_ROUNDOFF * T
