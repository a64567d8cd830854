"""From FTRL's parts to kernels. The formulas choose them, and never the class of a part."""

import dataclasses
import functools
import math

from sympy import Expr, Rational, S

from sims.engine.players import PolicyKernels, Rate
from sims.policies import estimates, ftrl
from sims.policies.exponential_weights import every_weight, exponential_weights
from sims.policies.registry import kernels_for
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.estimators import Estimate, Estimator
from theory.bounds.algorithms.ftrl import FTRL
from theory.exact import symbols
from theory.exact.balls import exclusive
from theory.exact.held_functions import substitute
from theory.exact.switches import AtLeast, If


def _step(estimate: Estimate) -> tuple[Expr, Expr] | None:
    """The threshold and the height of a baseline that is a constant from some p on, and 0 below."""
    if isinstance(estimate.passed, If) and estimates.is_unbiased(estimate):
        test, height, below = estimate.passed.args
        if isinstance(test, AtLeast) and test.args[0] == symbols.p and height.is_Rational and below == 0:
            threshold = test.args[1]
            # The kernel has no way to report a threshold without a value.
            if (threshold * symbols.t).is_Rational or threshold.is_Rational:
                return threshold, height
    return None


@functools.singledispatch
def kernels_with(estimator: Estimator, algorithm: FTRL, N: int, T: int) -> PolicyKernels:
    """The kernels of FTRL with this estimator. Register one here only if its formulas do not say it all.

    Two shapes of formula have kernels of their own, for speed: loss/(p + gamma), and a baseline with one step.
    """
    game = {symbols.round_scale: algorithm.scale, symbols.N: S(N), symbols.T: S(T)}
    estimate = Estimate(*(substitute(formula, game) for formula in algorithm.estimate))
    gamma = estimates.implicit_exploration(estimate)
    match algorithm.regularizer.power_law:
        case (coefficient, 1):
            eta = 1 / (algorithm.scale * coefficient)
            if gamma is not None:
                return exponential_weights(N, eta, gamma)
            return estimates.with_formulas(every_weight(N, eta), estimates.learn_by_formulas, estimator, estimate, N, T)
    if gamma is not None:
        return ftrl.regularized_leader(algorithm, N, gamma)
    if step := _step(estimate):
        kernels = ftrl.regularized_leader(algorithm, N, drift=step[1])
        rates = (*kernels.rates, *map(Rate, step))
        return dataclasses.replace(kernels, learn=ftrl.learn_with_threshold, rates=rates, smooth=False)
    drift = estimates.passed_at(estimate, estimates.NEARLY_ONE, T)
    kernels = ftrl.regularized_leader(algorithm, N, drift=Rational(drift) if math.isfinite(drift) else S.Zero)
    return estimates.with_formulas(kernels, ftrl.learn_anything, estimator, estimate, N, T)


@kernels_for.register(Algorithm)
@exclusive
@functools.lru_cache(maxsize=16)  # a search asks for the same kernels hundreds of times
def _composed(algorithm: Algorithm, N: int, T: int) -> PolicyKernels:
    parts = algorithm.composition.subs({symbols.N: S(N), symbols.T: S(T)})
    if not isinstance(parts, FTRL):
        if parts == algorithm:
            raise ValueError(f"{algorithm.label} cannot be played: it has neither a composition nor kernels")
        return kernels_for(parts, N, T)
    return kernels_with(parts.estimator, parts, N, T)
