"""How many runs a check plays, and roughly what they cost."""

from collections.abc import Iterator

import numpy as np

from sims.adversaries.base import Adversary
from sims.adversaries.pacer import Pacer
from sims.checks.measures import Measure
from sims.checks.search import search_work
from sims.checks.sequences import runs_to_support
from sims.play.batches import work_of
from sims.play.games import MOST_RUNS, Game
from theory.bounds.guarantee import Guarantee
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, whole

FIRST_RUNS = 256
USUAL_RUNS = (4096, 200_000)
USUAL_NANOSECONDS = 1e10
NANOSECONDS_FOR_A_RARE_TAIL = 1e12
MOST_SAMPLES = 10**8

CLOSE_CALLS = ", and longer where the regret is near its bound"


def run_limit(max_runs: Parameter | None) -> int | None:
    """A checked `max_runs`."""
    return None if max_runs is None else whole(max_runs, "max_runs", 1, MOST_RUNS)


def _runs_for_a_tail(guarantee: Guarantee, level: float) -> int:
    """The fewest runs that can support a tail bound; 0 for any other."""
    return runs_to_support(approximate(guarantee.delta), level) if guarantee.regret == "tail" else 0


def sample_sizes(guarantee: Guarantee, game: Game, level: float, max_runs: int | None) -> Iterator[int]:
    """The numbers of runs at which to look. They depend on no clock, so verdicts repeat."""
    cost, milestone = game.nanoseconds_per_run, _runs_for_a_tail(guarantee, level)
    most = int(np.clip(USUAL_NANOSECONDS / cost, *USUAL_RUNS))
    if milestone * cost <= NANOSECONDS_FOR_A_RARE_TAIL:
        most = min(max(most, 2 * milestone), MOST_RUNS)
    if max_runs is not None:
        most = max_runs
    if not game.adversary.oblivious:
        most = min(most, MOST_SAMPLES // game.adversary.N)
    size = FIRST_RUNS
    while size < most:
        yield size
        size = milestone if size < milestone < 3 * size else 2 * size
    yield most


def least_runs(guarantee: Guarantee, game: Game, level: float, max_runs: int | None) -> int:
    """The runs that a check plays if its bound is far above the regret."""
    sizes, needed = list(sample_sizes(guarantee, game, level, max_runs)), _runs_for_a_tail(guarantee, level)
    return next((size for size in sizes if size >= needed), sizes[-1])


def least_work(
    guarantee: Guarantee, adversary: Adversary | None, level: float, max_runs: int | None, threads: int
) -> float:
    """The nanoseconds that such a check takes, its search included. They only feed the progress that is shown."""
    if guarantee.vacuous:
        return 0.0
    if adversary is None:  # a Pacer stands for what the search will find
        game = Game.checked(guarantee.algorithm, Pacer(guarantee.N), guarantee.T, 0)
        searching = search_work(guarantee, game, threads)
    else:
        game, searching = Measure.checked(guarantee, adversary, 0).game, 0.0
    return searching + work_of(game, least_runs(guarantee, game, level, max_runs), threads)
