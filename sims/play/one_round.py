"""An algorithm's own kernels at chosen estimates, outside any game."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import S

import theory
from sims.adversaries.base import MOST_ARMS
from sims.engine.batch import learner_view, rate_rows
from sims.engine.players import PolicyKernels
from sims.play.games import MOST_ROUNDS
from sims.policies import kernels_for
from sims.policies.ftpl import to_full_depth
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.ftpl import FTPL
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats
from theory.smoothing.potentials import estimate_vector


class States:
    """Many states of one algorithm at once: `estimates` is arms × states, and `private` has a row for each state."""

    def __init__(self, kernels: PolicyKernels, estimates: Floats, private: Floats | None = None) -> None:
        self.kernels, self.estimates = kernels, estimates
        self._view = learner_view(kernels, *estimates.shape)
        self._private = self._view.private.copy() if private is None else private
        self._memory: Floats | None = None
        self._round = 0

    def _restore(self) -> None:
        self._view.estimates[:], self._view.private[:] = self.estimates, self._private
        if self._memory is None:
            self.kernels.refresh(self._round, self._view)
        else:
            self._view.memory[:] = self._memory

    def probabilities(self, t: int) -> Floats:
        """The distribution in round t, arms × states."""
        view, self._round = self._view, t
        view.rates[:] = rate_rows(self.kernels.rates, t, t)[0]
        self._restore()
        if status := self.kernels.distribution(t, view):
            raise self.kernels.failure(t, view, status)
        self._memory, self._private = view.memory.copy(), view.private.copy()
        return view.probabilities.copy()

    def after(self, arm: int, loss: float) -> tuple[Floats, Floats]:
        """The estimates and private rows if this arm is played and has this loss, in the round last asked about."""
        view = self._view
        self._restore()
        view.arm[:], view.loss[:] = arm, loss
        if status := self.kernels.learn(self._round, view):
            raise self.kernels.failure(self._round, view, status)
        # An arm of probability zero is never played, and its update means nothing.
        return np.where(np.isfinite(view.estimates), view.estimates, self.estimates), view.private.copy()


def determined_kernels(algorithm: Any, N: int, T: int, purpose: str) -> PolicyKernels:
    """The kernels of an algorithm whose next state follows from the arm drawn and its loss."""
    kernels = kernels_for(algorithm, N, T)
    if kernels.resamples:
        raise ValueError(f'{purpose} needs an estimate that the draw determines: use estimator="exact", not resampling')
    return kernels


def probabilities(algorithm: Algorithm, estimates: ArrayLike, t: Parameter = 1) -> Floats:
    """The distribution that an algorithm plays in round t, given its cumulative loss estimates.

    The parameters that shape the distribution must be given; they may mention N. FTRL's is accurate to 1e-12,
    and FTPL's to a relative 1e-8.
    """
    vector, now = estimate_vector(estimates, MOST_ARMS), whole(t, "t", 1, MOST_ROUNDS)
    if not isinstance(algorithm, Algorithm):
        raise invalid("algorithm", algorithm, "a built-in algorithm, such as Exp3(eta=0.1)")
    if isinstance(algorithm, FTPL):
        algorithm = algorithm.replace(estimator="exact", cap=None)
    elif isinstance(algorithm, theory.FTRL):
        algorithm = algorithm.replace(estimator=theory.Importance())  # which has no say in the distribution
    filled = algorithm.with_defaults().subs({theory.N: S(len(vector))})
    filled.require_complete()
    if unknown := filled.free_symbols - {theory.t}:
        raise ValueError(f"probabilities needs a number in place of {min(map(str, unknown))} in {filled}")
    kernels = to_full_depth(filled, len(vector)) if isinstance(filled, FTPL) else kernels_for(filled, len(vector), now)
    return States(kernels, (vector - vector.min())[:, None]).probabilities(now)[:, 0]
