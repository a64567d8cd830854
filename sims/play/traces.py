"""One run in full, split into the terms that the proofs bound, to show which step is loose."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sims.adversaries.base import Adversary
from sims.engine.players import Integers
from sims.play.games import MOST_RUNS, Game
from sims.play.potentials import Smoothed, smoothed
from sims.play.simulation import curve_rounds
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats

MOST_RECORDED_NUMBERS = 2 * 10**7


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

    @functools.cached_property
    def _smoothed(self) -> Smoothed:
        return smoothed(self.algorithm, len(self.totals), len(self.arms))

    @functools.cached_property
    def _distributions(self) -> Floats:
        return self._smoothed.gradients(self.estimates[:-1], self._smoothed.scales)

    @property
    def probabilities(self) -> Floats:
        """The probability with which each round's arm was played."""
        found: Floats = self._distributions[np.arange(len(self.arms)), self.arms]
        return found

    @property
    def estimated_loss(self) -> float:
        """The learner's loss as the estimates have it: Σ⟨p, estimate⟩."""
        return float((self._distributions * np.diff(self.estimates, axis=0)).sum())

    @functools.cached_property
    def divergences(self) -> Floats:
        """Each round's Bregman divergence, of that round's potential, along its update."""
        return self._smoothed.divergences(self.estimates, self._distributions, self.arms)

    @functools.cached_property
    def penalties(self) -> Penalties:
        """Lemma 2.1 of Abernethy, Lee and Tewari, "Fighting Bandits with a New Kind of Smoothness".

        Where the scale changes, the overestimation also has what each change adds to the potential.
        """
        excess, scales = self._smoothed.excess, self._smoothed.scales
        first, last = excess(self.estimates[[0, -1]], scales[[0, -1]])
        changes = np.flatnonzero(np.diff(scales)) + 1
        if changes.size:
            before = self.estimates[changes]
            first += (excess(before, scales[changes]) - excess(before, scales[changes - 1])).sum()
        return Penalties(float(first), float(-last), float(self.divergences.sum()))

    @property
    def terms(self) -> Terms:
        """(12.3) of Lattimore and Szepesvári, "Bandit Algorithms" (draft of chapter 12)."""
        best, learner = int(self.totals.argmin()), self.estimated_loss
        arm = float(self.estimates[-1, best])
        return Terms(float(self.losses.sum()) - learner, learner - arm, arm - float(self.totals[best]))


def record(
    algorithm: Any, adversary: Adversary, T: Parameter | None = None, run: Parameter = 0, seed: Parameter = 0
) -> Trace:
    """Run number `run` of `simulate` with the same arguments, in full, with its `.penalties` and `.terms`."""
    game, number = Game.checked(algorithm, adversary, T, seed), whole(run, "run", 0, MOST_RUNS)
    smoothed(game.algorithm, game.adversary.N, game.T)  # refuses before the run is played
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
