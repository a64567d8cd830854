"""The regret that a guarantee speaks of, measured on runs of a game."""

import contextlib
import functools
import math
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self

import numpy as np

from sims.adversaries.base import Adversary, as_adversary
from sims.checks.rounding import rounding_error
from sims.checks.sequences import mean_interval, quantile_interval
from sims.play.batches import play_runs
from sims.play.games import Game
from theory.bounds.guarantee import Guarantee
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, invalid
from theory.smoothing.curves import Floats


def as_checkable(guarantee: object) -> Guarantee:
    """The argument, if it is a guarantee with no symbols left."""
    if not isinstance(guarantee, Guarantee):
        raise invalid("guarantee", guarantee, "the result of theory.bound or theory.conjecture")
    if not guarantee.game.is_numeric or guarantee.value.upper is None:
        raise ValueError(f"only a guarantee at numbers can be played: give N, T and every parameter of {guarantee}")
    return guarantee


def why_not_covered(guarantee: Guarantee, adversary: Adversary) -> str | None:
    """The reason that the guarantee says nothing about this adversary, if there is one."""
    if guarantee.oblivious and not adversary.oblivious:
        return f"the guarantee covers only oblivious adversaries, and {adversary!r} is adaptive"
    if guarantee.best_loss is not None:
        limit, sure = approximate(guarantee.best_loss), adversary.best_loss(guarantee.T)
        if sure > limit * (1 + 1e-12) + rounding_error(adversary, guarantee.T, "pseudo"):
            return f"the guarantee needs best_loss at most {limit:g}, and the adversary's best arm can lose {sure:g}"
    return None


@dataclass(frozen=True)
class Measure:
    """A guarantee's sense of regret, in one game."""

    guarantee: Guarantee
    game: Game

    @classmethod
    def checked(cls, guarantee: Guarantee, adversary: Adversary, seed: Parameter) -> Self:
        """From a user's arguments. The guarantee must cover the adversary."""
        if as_adversary(adversary).N != guarantee.N:
            raise ValueError(f"the adversary has {adversary.N} arms, and the guarantee is for N = {guarantee.N}")
        game = Game.checked(guarantee.algorithm, adversary, guarantee.T, seed)
        if reason := why_not_covered(guarantee, game.adversary):
            raise ValueError(reason)
        return cls(guarantee, game)

    @property
    def delta(self) -> float:
        """The failure probability of a tail bound."""
        return approximate(self.guarantee.delta)

    def sample(self, runs: range, workers: int, executor: Executor | None = None) -> Floats:
        """One row for each run. Only pseudo-regret against an adaptive adversary needs a column for each arm."""
        pseudo = self.guarantee.regret == "pseudo"
        with contextlib.closing(play_runs(self.game, runs, workers, executor)) as batches:
            return np.concatenate([self.game.pseudo_regrets(found) if pseudo else found.regret for _, found in batches])

    def estimate(self, samples: Floats, rarest: float = 0.0) -> float:
        """The largest column mean; for a tail the (1 − delta) quantile, with delta no smaller than `rarest`."""
        if self.guarantee.regret != "tail":
            return float(samples.mean(axis=0).max())
        rank = math.ceil((1 - max(self.delta, rarest)) * len(samples) - 1e-9)
        return float(np.sort(samples[:, 0])[max(rank, 1) - 1])

    @functools.cached_property
    def rounding(self) -> float:
        """The most that rounding can move a sample."""
        return rounding_error(self.game.adversary, self.game.T, self.guarantee.regret)

    def interval(self, samples: Floats, level: float) -> tuple[float, float]:
        """Limits on the true value of `estimate`, valid however the number of runs was chosen, and after rounding."""
        T = float(self.game.T)
        if self.guarantee.regret == "tail":
            lower, upper = quantile_interval(samples[:, 0], self.delta, -T, T, level)
        else:
            ends = (
                self.game.adversary.pseudo_regret_range(self.game.T) if self.guarantee.regret == "pseudo" else (-T, T)
            )
            lower, upper = mean_interval(samples, float(min(ends)), float(max(ends)), level)
        return max(lower - self.rounding, -T), min(upper + self.rounding, T)
