"""One run in full, split into the terms that the proofs bound, to show which step is loose."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import theory
from sims.adversaries.base import Adversary
from sims.engine.players import Integers
from sims.play.games import MOST_RUNS, Game
from sims.play.one_round import States
from sims.play.simulation import curve_rounds
from sims.policies import kernels_for
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats

MOST_RECORDED_NUMBERS = 2 * 10**7
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)


class Penalties(NamedTuple):
    """Lemma 2.1's three penalties on one run. By Lemma A.1 they sum to the regret in estimated losses."""

    overestimation: float
    underestimation: float
    divergence: float


class Terms(NamedTuple):
    """The three terms of (12.3), which sum to the regret to the best arm."""

    learner_bias: float  # the learner's true loss less its estimated loss
    estimated_regret: float  # the learner's estimated loss less that arm's
    arm_error: float  # that arm's estimated loss less its true loss


@dataclass(frozen=True, repr=False, eq=False)
class Trace:
    """One run. `estimates[t]` is after round t and `estimates[0]` is zero; `arms` and `losses` start with round 1."""

    algorithm: Any
    arms: Integers
    losses: Floats
    estimates: Floats
    totals: Floats

    @property
    def regret(self) -> float:
        """The regret to the best arm in hindsight."""
        return float(self.losses.sum() - self.totals.min())

    def _chances(self, estimates: Floats, arms: Integers) -> Floats:
        """The probability of one arm at each row of estimates."""
        exact = (
            self.algorithm.replace(estimator="exact", cap=None)
            if isinstance(self.algorithm, theory.FTPL)
            else self.algorithm
        )
        kernels = kernels_for(exact, len(self.totals), len(self.arms))
        parts = np.array_split(estimates, 1 + estimates.size // 20_000)
        every = np.hstack([States(kernels, part.T).probabilities(1) for part in parts])
        found: Floats = every[arms, np.arange(len(arms))]
        return found

    @functools.cached_property
    def probabilities(self) -> Floats:
        """The probability with which each round's arm was played."""
        return self._chances(self.estimates[:-1], self.arms)

    @property
    def _increments(self) -> Floats:
        steps: Floats = np.diff(self.estimates, axis=0).sum(axis=1)
        return steps

    @property
    def estimated_loss(self) -> float:
        """The learner's loss as the estimates have it: Σ⟨p, estimate⟩."""
        return float(self.probabilities @ self._increments)

    @functools.cached_property
    def divergences(self) -> Floats:
        """Each round's Bregman divergence: the integral of the fall in the arm's probability along its update."""
        found, steps, start, end = (
            np.zeros(len(self.arms)),
            self._increments,
            0.0,
            _smoothing(self.algorithm)[1] / 2,
        )
        while (rounds := np.flatnonzero(steps > start)).size:
            half = (np.minimum(steps[rounds], end) - start) / 2
            for node, weight in zip(_NODES, _WEIGHTS, strict=True):
                moved = self.estimates[rounds]
                moved[np.arange(len(rounds)), self.arms[rounds]] += start + half * (1 + node)
                found[rounds] += weight * half * (self.probabilities[rounds] - self._chances(moved, self.arms[rounds]))
            start, end = end, 1.5 * end
        return found

    @functools.cached_property
    def penalties(self) -> Penalties:
        """Lemma 2.1 of Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness"."""
        smoothing, scale = _smoothing(self.algorithm)
        first, last = (theory.potential(smoothing, row, scale).value for row in self.estimates[[0, -1]])
        return Penalties(first, float(-self.estimates[-1].min() - last), float(self.divergences.sum()))

    @property
    def terms(self) -> Terms:
        """(12.3) of Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12)."""
        best, learner = int(self.totals.argmin()), self.estimated_loss
        arm = float(self.estimates[-1, best])
        return Terms(float(self.losses.sum()) - learner, learner - arm, arm - float(self.totals[best]))


def _smoothing(algorithm: Any) -> tuple[Any, float]:
    if theory.t not in getattr(algorithm, "free_symbols", {theory.t}):
        match algorithm:
            case theory.Exp3() | theory.Exp3IX():
                return theory.Shannon(), 1 / approximate(algorithm.eta)
            case theory.FTRL():
                return algorithm.regularizer, approximate(algorithm.scale)
            case theory.FTPL():
                return algorithm.law, approximate(algorithm.scale)
    raise invalid("algorithm", algorithm, "Exp3, Exp3IX, FTRL or FTPL at a constant rate, which has one potential")


def record(
    algorithm: Any, adversary: Adversary, T: Parameter | None = None, run: Parameter = 0, seed: Parameter = 0
) -> Trace:
    """Run number `run` of `simulate` with the same arguments, in full, with its `.penalties` and `.terms`."""
    game, number = Game.checked(algorithm, adversary, T, seed), whole(run, "run", 0, MOST_RUNS)
    _smoothing(game.algorithm)
    if game.T * game.adversary.N > MOST_RECORDED_NUMBERS:
        raise invalid("N × T", game.T * game.adversary.N, f"at most {MOST_RECORDED_NUMBERS:,} to be recorded")
    found = game.play(range(number, number + 1), 1, curve_rounds(game), with_history=True)
    estimates = np.vstack([np.zeros(game.adversary.N), found.history[:, :-2]])
    return Trace(
        game.algorithm,
        found.history[:, -2].astype(np.int64),
        found.history[:, -1],
        estimates,
        found.totals[0],
    )
