"""An algorithm against an adversary for T rounds."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import sympy

import theory
from sims.adversaries.base import Adversary, as_adversary
from sims.engine.batch import nanoseconds_per_round, play_batch
from sims.engine.loop import Results
from sims.engine.players import AdversaryKernels, Integers, PolicyKernels
from sims.policies import kernels_for
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.choosing import tuned
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats

MOST_ROUNDS = 10**12
MOST_RUNS = 10**8


def playable(algorithm: Any, N: int, T: int) -> Any:
    """The algorithm with numbers for all of its parameters."""
    if not isinstance(algorithm, Algorithm):
        return algorithm
    filled = tuned(algorithm, N, T)
    if unknown := filled.free_symbols - {theory.t}:
        raise ValueError(f"{filled.label} cannot be played until {min(map(str, unknown))} is a number")
    return filled


def seed_of(seed: Parameter) -> int:
    """A checked seed."""
    return whole(seed, "seed", 0, 2**64 - 1)


@dataclass(frozen=True)
class Game:
    """A fully specified algorithm and adversary, the horizon, and the seed of all runs."""

    algorithm: Any
    adversary: Adversary
    T: int
    seed: int

    @classmethod
    def checked(cls, algorithm: Any, adversary: object, T: Parameter | None, seed: Parameter) -> Self:
        """From a user's arguments. Parameters left out are tuned."""
        opponent = as_adversary(adversary)
        if T is None and opponent.rounds is None:
            raise ValueError("T, the number of rounds, must be given for this adversary")
        rounds = whole(opponent.rounds if T is None else T, "T", 1, MOST_ROUNDS)
        if opponent.rounds is not None and rounds > opponent.rounds:
            raise invalid("T", T, f"at most {opponent.rounds}, the rounds that the adversary has")
        opponent = opponent.subs({theory.N: sympy.S(opponent.N), theory.T: sympy.S(rounds)})
        return cls(playable(algorithm, opponent.N, rounds), opponent, rounds, seed_of(seed))

    def __getstate__(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}  # workers build their own kernels

    @functools.cached_property
    def kernels(self) -> tuple[PolicyKernels, AdversaryKernels]:
        """Both sides' kernels."""
        return kernels_for(self.algorithm, self.adversary.N, self.T), self.adversary.kernels(self.T)

    @property
    def nanoseconds_per_run(self) -> float:
        """Roughly what one run costs."""
        return self.T * nanoseconds_per_round(*self.kernels) + 20 * self.adversary.N

    def play(self, runs: range, lanes: int, checkpoints: Integers, **options: Any) -> Results:
        """Play whole blocks of runs on this thread."""
        return play_batch(*self.kernels, self.adversary.N, checkpoints, self.seed, runs, lanes, **options)

    @functools.cached_property
    def _best_arm(self) -> int | None:
        return self.adversary.best_arm(self.T)

    def pseudo_regrets(self, results: Results) -> Floats:
        """A column for each arm that may be the best; the pseudo-regret is the largest of their expectations.

        Where the mean losses are known they stand for the drawn ones, which keeps the expectation and drops noise.
        """
        if self.kernels[1].tracks_excess:
            return results.excess[:, None]
        totals = results.totals if self._best_arm is None else results.totals[:, [self._best_arm]]
        return results.paid[:, None] - totals
