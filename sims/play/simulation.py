"""Play an algorithm against an adversary, many times."""

import contextlib
import functools
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sims.adversaries.base import Adversary
from sims.engine.players import Integers
from sims.play.batches import play_runs, worker_count
from sims.play.games import MOST_RUNS, Game
from theory.exact.parameters import Parameter, invalid, whole
from theory.smoothing.curves import Floats

MOST_STORED_NUMBERS = 10**9
CURVE_POINTS = 16
MANY_ARMS = 64
QUANTILE_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True, repr=False, eq=False)
class RegretCurve:
    """The regret so far, to the best arm so far, at log-spaced `rounds`. `regret` has a row for each run."""

    rounds: Integers
    regret: Floats

    @functools.cached_property
    def mean(self) -> Floats:
        """The mean over the runs, at each of `rounds`."""
        return np.array([column.mean() for column in self.regret.T])

    def quantile(self, level: ArrayLike) -> Floats:
        """The runs' quantile at each of `rounds`; for several levels, a row for each."""
        return np.array([np.quantile(column, np.asarray(level, dtype=float)) for column in self.regret.T]).T

    @functools.cached_property
    def quantiles(self) -> dict[float, Floats]:
        """The quantiles at the levels 0.05, 0.25, 0.5, 0.75 and 0.95."""
        return dict(zip(QUANTILE_LEVELS, self.quantile(QUANTILE_LEVELS), strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class Runs:
    """What `simulate` measured. These are sample values with no error statement; `check` makes one.

    `regret` is each run's regret to its best arm in hindsight, which may be negative. `pseudo_regret` is the largest
    mean regret to one fixed arm. `pulls` counts each arm's plays in each run. `algorithm` is as it was played.
    """

    algorithm: Any
    adversary: Adversary
    T: int
    seed: int
    regret: Floats
    pseudo_regret: float
    pulls: Integers
    curve: RegretCurve

    def as_json(self) -> dict[str, Any]:
        """A summary for JSON."""
        return {
            "algorithm": repr(self.algorithm),
            "adversary": repr(self.adversary),
            "N": self.adversary.N,
            "T": self.T,
            "runs": len(self.regret),
            "seed": self.seed,
            "pseudo_regret": self.pseudo_regret,
            "mean_regret": float(self.regret.mean()),
            "quantiles": {str(level): float(row[-1]) for level, row in self.curve.quantiles.items()},
            "largest_regret": float(self.regret.max()),
            "mean_pulls": self.pulls.mean(axis=0).tolist(),
            "curve": {"rounds": self.curve.rounds.tolist(), "mean": self.curve.mean.tolist()},
        }

    def __repr__(self) -> str:
        means = f"mean regret {self.regret.mean():.4g}, pseudo-regret {self.pseudo_regret:.4g}"
        return f"<{len(self.regret)} runs of {self.T} rounds: {means}>"


def curve_rounds(game: Game, points: int = CURVE_POINTS) -> Integers:
    """Log-spaced rounds that end with T."""
    rounds = np.unique(np.geomspace(game.T, 1, points).round().astype(np.int64))
    # A point costs O(N), and says little before every arm could have been tried.
    return rounds[rounds >= min(game.adversary.N, game.T // 8)] if game.adversary.N > MANY_ARMS else rounds


def simulate(
    algorithm: Any,
    adversary: Adversary,
    T: Parameter | None = None,
    runs: Parameter = 1000,
    seed: Parameter = 0,
    workers: Parameter | None = None,
    executor: Executor | None = None,
    points: Parameter = CURVE_POINTS,
) -> Runs:
    """Play independent runs of T rounds. For a loss matrix, T is by default its length.

    Parameters left out of `algorithm` get `bound`'s tuning (for Exp3IX and Exp3P, the one that needs no delta).
    Run k is the same whatever `runs`, `workers` (threads; by default all cores) or `executor` (any
    `concurrent.futures` executor). `points` is the most rounds in `.curve`.
    """
    count, threads = whole(runs, "runs", 1, MOST_RUNS), worker_count(workers)
    game = Game.checked(algorithm, adversary, T, seed)
    rounds = curve_rounds(game, whole(points, "points", 1, 10_000))
    if (stored := count * (game.adversary.N + len(rounds))) > MOST_STORED_NUMBERS:
        raise invalid("runs × (N + points)", stored, "at most 10^9, for the results to fit in memory")
    curve, pulls = np.empty((len(rounds), count)).T, np.empty((count, game.adversary.N), dtype=np.int64)
    pseudo: Floats | None = None
    with contextlib.closing(play_runs(game, range(count), threads, executor, rounds)) as batches:  # stops the workers
        for batch, found in batches:
            samples, rows = game.pseudo_regrets(found), slice(batch.start, batch.stop)
            pseudo = np.empty((samples.shape[1], count)) if pseudo is None else pseudo
            curve[rows], pulls[rows], pseudo[:, rows] = found.regret, found.pulls, samples.T
    largest = float(np.max(np.mean(np.asarray(pseudo), axis=1)))
    return Runs(
        game.algorithm,
        game.adversary,
        game.T,
        game.seed,
        curve[:, -1],
        largest,
        pulls,
        RegretCurve(rounds, curve),
    )
