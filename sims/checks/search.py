"""Search families of adversaries for the one that comes closest to breaking a guarantee."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sympy import Expr, Rational, S

from sims.adversaries.base import Adversary
from sims.adversaries.pacer import Pacer
from sims.adversaries.phases import Bernoulli, Phases, StochasticallyConstrained, VarianceTrap
from sims.adversaries.traps import AdaptiveTrap
from sims.checks.measures import Measure, as_checkable, why_not_covered
from sims.checks.worst_case import WorstCaseAdversary
from sims.engine.executors import thread_count
from sims.play.batches import play_runs, work_of, worker_count
from sims.play.games import Game
from sims.play.progress import Progress
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.guarantee import Guarantee
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter
from theory.smoothing.tuning import short_rational

NANOSECONDS = 4e9
EVALUATIONS = (24, 300)
RUNS = (8, 512)
RAREST_TAIL = 0.01
FINALISTS = 7
LONGEST_SOLVED_GAME = 5000

FIRST_SEARCH_RUN = 1 << 40
"""The search plays runs that no verdict ever reaches, so choosing an adversary cannot bias one."""


class Family(NamedTuple):
    """Adversaries indexed by points of a unit cube, points worth trying first, and a share of the search."""

    build: Callable[..., Adversary]
    starts: Sequence[Sequence[float]]
    share: float


def _number(value: float) -> Expr:
    return short_rational(min(max(value, 0.0), 1.0), 3)


def _families(guarantee: Guarantee) -> Iterator[Family]:
    N, T = guarantee.N, guarantee.T
    natural = min(math.sqrt(N / T), 0.5)  # the gap that T rounds can barely detect

    def gap(place: float) -> float:
        """From a tenth of the natural gap to 1, evenly in its logarithm."""
        return float((natural / 10) ** (1 - place))

    def place_of(multiple: float) -> float:
        return min(1 - math.log(multiple * natural) / math.log(natural / 10), 1.0)

    def two_phases(share: Expr, before: tuple[Expr, Expr], after: tuple[Expr, Expr]) -> Adversary:
        first, second = ([best, *[others] * (N - 1)] for best, others in (before, after))
        return Bernoulli(second) if share == 0 else Phases([(share, first), (1 - share, second)])

    def switching(when: float, bait: float, size: float, height: float) -> Adversary:
        """The first arm looks no better than the others, or worse, and then turns out best."""
        top, lure = _number(1.25 * height), _number(gap(bait) if bait > 0.25 else 0)
        return two_phases(_number(1.1 * when - 0.12), (S.One, 1 - lure), (top - min(_number(gap(size)), top), top))

    def pacing(switch: float, pace: float, spread: float) -> Adversary:
        bunching = _number(gap(spread)) if N > 2 and spread < 0.8 else None
        return Pacer(N, _number(switch), short_rational(100 ** (pace - 0.7), 3), bunching)

    def small_best_loss(used: float, bait: float, size: float) -> Adversary:
        """The first arm spends its allowed loss at the start, and loses nothing after."""
        rounds = math.floor(min(approximate(guarantee.best_loss), T) * min(1.25 * used, 1))
        return two_phases(Rational(rounds, T), (S.One, _number(1.25 * bait)), (S.Zero, _number(gap(size))))

    if guarantee.best_loss is not None:
        yield Family(
            small_best_loss,
            [(1, 1, 1), (1, 0, 1), (1, 1, place_of(2)), (1, 0.5, place_of(1)), (0, 1, 0.5)],
            1,
        )
        return
    usual = [(when, 0, place_of(size), 1) for when, size in ((0, 2), (0.7, 7), (0.45, 4), (0, 4), (0.85, 15), (0, 1.2))]
    yield Family(
        switching,
        [*usual, (0, 0, place_of(2), 0.4), (0.4, 1, 1, 1), (0.55, place_of(4), 1, 1), (0, 0, 1, 1)],
        0.5,
    )
    yield Family(lambda size: StochasticallyConstrained(N, _number(gap(size))), [(place_of(2),), (place_of(4),)], 0.04)
    if N == 2:
        yield Family(lambda loss: VarianceTrap(_number(gap(loss))), [(place_of(8),), (place_of(20),)], 0.08)
    if not guarantee.oblivious:
        paces = [(0.76, 0.69, place_of(0.63)), (0.7, 0.55, place_of(0.63)), (0.7, 0.55, 1), (0.5, 0.4, place_of(1))]
        yield Family(pacing, paces, 0.3)
        starts = [(place_of(4), 0.5), (place_of(1), 0.5), (place_of(12), 0.7)]
        yield Family(lambda error, patience: AdaptiveTrap(N, _number(gap(error)), _number(patience)), starts, 0.1)


def _hardness(measure: Measure, played: range, workers: int, executor: Executor | None) -> float:
    """The regret on some runs, with as little noise as can be had. It only ranks adversaries."""
    game = measure.game
    if measure.guarantee.regret != "pseudo" or game.adversary.oblivious or not game.kernels[0].unbiased:
        return measure.estimate(measure.sample(played, workers, executor), RAREST_TAIL)
    # An adaptive adversary's losses follow the errors of the estimates, so the regret to an arm's estimate varies
    # far less than the regret to the arm. An estimate can miss rare huge values, so it may only refine the score.
    batches = [found for _, found in play_runs(game, played, workers, executor)]
    regrets = np.concatenate([found.paid[:, None] - found.totals for found in batches])
    best = regrets.mean(axis=0).argmax()
    steady = np.concatenate([found.paid - found.estimates[:, best] for found in batches]).mean()
    plain, error = regrets[:, best].mean(), regrets[:, best].std() / math.sqrt(len(regrets))
    return float(np.clip(steady, plain - 3 * error, plain + 3 * error))


def _explore(family: Family, evaluations: int, score: Callable[[Adversary], float], seed: int) -> None:
    from scipy.optimize import differential_evolution

    size, random = max(5, 3 * len(family.starts[0])), np.random.default_rng(seed)
    if evaluations < 2 * size:
        for start in family.starts[: max(evaluations, 1)]:
            score(family.build(*start))
        return
    population = random.random((size, len(family.starts[0])))
    population[: len(family.starts)] = family.starts[:size]
    try:
        differential_evolution(
            lambda point: -score(family.build(*point)),
            [(0, 1)] * population.shape[1],
            init=population,
            maxiter=evaluations // size - 1,
            tol=0,
            polish=False,
            rng=random,
        )
    except RuntimeError as error:  # scipy blames its own arguments for a ValueError or TypeError from a user's policy
        raise (error.__cause__ or error) from None


def _budget(guarantee: Guarantee, game: Game) -> tuple[int, int, int]:
    """How many adversaries to score, on how many runs each, and the runs for each finalist."""
    affordable = NANOSECONDS / game.nanoseconds_per_run
    fewest_runs = RUNS[0] * (8 if guarantee.regret == "tail" else 1)
    evaluations = int(np.clip(affordable / 128, *EVALUATIONS))
    runs = int(np.clip(affordable / evaluations, fewest_runs, RUNS[1]))
    return evaluations, runs, runs * max(evaluations // 32, 2)


def search_work(guarantee: Guarantee, game: Game, threads: int) -> float:
    """Roughly the nanoseconds that a search takes, among games like this one."""
    evaluations, runs, final_runs = _budget(guarantee, game)
    return evaluations * work_of(game, runs, threads) + FINALISTS * work_of(game, final_runs, threads)


def hardest(
    guarantee: Guarantee, seed: Parameter = 0, workers: Parameter | None = None, executor: Executor | None = None
) -> Adversary:
    """The adversary with the most regret, in the guarantee's own sense, among those found that it covers.

    Differential evolution searches gaps, loss levels, switch points and adaptive traps; with two arms the
    `worst_case` adversary competes too. A tail rarer than 1% is searched at 1%. The work is fixed, so the result
    repeats on any `workers` or `executor`, and its `repr` is text that makes it again.
    """
    guarantee, threads = as_checkable(guarantee), worker_count(workers)
    families = list(_families(guarantee))
    base = Measure.checked(guarantee, families[0].build(*families[0].starts[0]), seed)
    evaluations, runs, final_runs = _budget(guarantee, base.game)
    scores: dict[Adversary, float] = {}

    def measured(adversary: Adversary, played: range) -> float:
        return _hardness(replace(base, game=replace(base.game, adversary=adversary)), played, threads, executor)

    def score(adversary: Adversary) -> float:
        if adversary not in scores and not why_not_covered(guarantee, adversary):
            scores[adversary] = measured(adversary, range(FIRST_SEARCH_RUN, FIRST_SEARCH_RUN + runs))
        return scores.get(adversary, -guarantee.T)

    sharing = thread_count(threads, executor)
    with Progress("searching", search_work(guarantee, base.game, sharing), sharing) as progress, progress.part():
        # The best of many noisy scores is lucky, so each family's leaders play again, on more and fresh runs.
        finalists: list[Adversary] = []
        for family in families:
            scores.clear()
            _explore(family, round(family.share * evaluations), score, base.game.seed)
            finalists += sorted(scores, key=scores.__getitem__, reverse=True)[: math.ceil(family.share * FINALISTS)]
        solvable = isinstance(guarantee.algorithm, Algorithm) and not base.game.kernels[0].resamples
        if solvable and guarantee.N == 2 and guarantee.T <= LONGEST_SOLVED_GAME:
            solved = WorstCaseAdversary(guarantee.algorithm, guarantee.T)
            finalists += [] if why_not_covered(guarantee, solved) else [solved]
        final = range(2 * FIRST_SEARCH_RUN, 2 * FIRST_SEARCH_RUN + final_runs)
        return max(finalists, key=lambda adversary: measured(adversary, final))
