"""Whether measured regret is under a guarantee, with a stated probability of error."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from sims.adversaries.base import Adversary
from sims.checks import journal
from sims.checks.effort import CLOSE_CALLS, least_work, run_limit, sample_sizes
from sims.checks.measures import Measure, as_checkable
from sims.checks.search import hardest
from sims.engine.executors import thread_count
from sims.play.batches import worker_count
from sims.play.games import seed_of
from sims.play.progress import Progress
from theory.bounds.guarantee import Guarantee
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, invalid, proportion
from theory.exact.printing import Rounding, number_text
from theory.smoothing.curves import Floats

Outcome = Literal["supported", "refuted", "inconclusive", "vacuous"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of a check against one adversary.

    `estimate` is the mean regret, or for a tail the (1 − delta) quantile. `interval` holds its true value, except
    with probability `level`, and allows for rounding. The outcome is "supported" if the interval is under the bound,
    "refuted" if it is above, "inconclusive" if the runs ran out first or only rounding parts the regret from the
    bound, and "vacuous" (with no runs) if the bound is at least T.
    """

    guarantee: Guarantee
    adversary: Adversary | None
    outcome: Outcome
    estimate: float
    interval: tuple[float, float]
    runs: int
    level: float
    seed: int

    @property
    def ratio(self) -> float:
        """estimate / bound, or NaN where no float holds that."""
        try:
            ratio = self.estimate / float(self.guarantee.value.enclosure.upper)
        except (OverflowError, ZeroDivisionError):
            return math.nan
        return ratio if math.isfinite(ratio) else math.nan

    @property
    def interval_text(self) -> str:
        """The interval, rounded outward."""
        ends: tuple[tuple[float, Rounding], ...] = ((self.interval[0], "down"), (self.interval[1], "up"))
        return "[" + ", ".join(number_text(Fraction(end), 4, rounding) for end, rounding in ends) + "]"

    def __bool__(self) -> bool:
        return self.outcome == "supported"

    def as_json(self) -> dict[str, Any]:
        """The verdict for JSON."""
        return {
            "outcome": self.outcome,
            "estimate": None if math.isnan(self.estimate) else self.estimate,
            "interval": list(self.interval),
            "ratio": None if math.isnan(self.ratio) else self.ratio,
            "runs": self.runs,
            "level": self.level,
            "seed": self.seed,
            "adversary": None if self.adversary is None else repr(self.adversary),
            "guarantee": self.guarantee.as_json(),
        }

    def __str__(self) -> str:
        measured = f"{self.estimate:.4g}, interval {self.interval_text} at level {self.level:g}, ratio {self.ratio:.3f}"
        lines = [f"{self.outcome}: {self.guarantee!r}", f"algorithm: {self.guarantee.algorithm!r}"]
        if self.runs:
            lines += [
                f"adversary: {self.adversary!r}",
                f"measured:  {measured}",
                f"runs:      {self.runs}, seed {self.seed}",
            ]
        return "\n  ".join(lines)

    def __repr__(self) -> str:
        return f"<{self.outcome}: {self.estimate:.4g} in {self.interval_text}, bound {self.guarantee.value}>"


def error_level(level: Parameter) -> float:
    """A checked probability of error."""
    exact = proportion(level, "level", may_use=())
    if exact.free_symbols or approximate(exact) < 1e-300:
        raise invalid("level", level, "a number between 1e-300 and 1")
    return approximate(exact)


def outcome_of(interval: tuple[float, float], bound: Fraction | float) -> Outcome:
    """What an interval says of a bound."""
    return "supported" if interval[1] <= bound else "refuted" if interval[0] > bound else "inconclusive"


def judge(
    guarantee: Guarantee,
    adversary: Adversary | None,
    level: float,
    seed: int,
    max_runs: int | None,
    workers: int,
    executor: Executor | None = None,
    samples: Floats | None = None,
) -> tuple[Verdict, Floats | None]:
    """`check` for checked arguments, with the samples of every run so far.

    `samples` are those of the same game's first runs. They are not played again, and the verdict is the same.
    """
    measure = None if adversary is None else Measure.checked(guarantee, adversary, seed)
    if guarantee.vacuous:
        return Verdict(guarantee, adversary, "vacuous", math.nan, (-guarantee.T, guarantee.T), 0, level, seed), None
    if measure is None:
        adversary = hardest(guarantee, seed, workers, executor)
        measure = Measure.checked(guarantee, adversary, seed)
    for runs in sample_sizes(guarantee, measure.game, level, max_runs):
        if samples is None:
            samples = measure.sample(range(runs), workers, executor)
        elif len(samples) < runs:
            samples = np.concatenate([samples, measure.sample(range(len(samples), runs), workers, executor)])
        looked_at = samples[:runs]
        lower, upper = interval = measure.interval(looked_at, level)
        outcome = outcome_of(interval, guarantee.value.enclosure.upper)
        if outcome != "inconclusive" or upper - lower <= 3 * measure.rounding:  # more runs do not lessen rounding
            break
    return Verdict(guarantee, adversary, outcome, measure.estimate(looked_at), interval, runs, level, seed), samples


def check(
    guarantee: Guarantee,
    adversary: Adversary | None = None,
    level: Parameter = 1e-3,
    seed: Parameter = 0,
    max_runs: Parameter | None = None,
    workers: Parameter | None = None,
    executor: Executor | None = None,
) -> Verdict:
    """Play the guarantee's algorithm against an adversary until the verdict is clear or `max_runs` are spent.

    With no adversary, `hardest` searches for one, on other random numbers than the verdict's. A verdict of
    "supported" or "refuted" is wrong with probability at most `level`. Support is for this adversary alone.
    An adversary that the guarantee does not cover is a ValueError.
    """
    cases = [(guarantee, adversary)]
    return check_all(cases, level, seed=seed, max_runs=max_runs, workers=workers, executor=executor)[0]


def check_all(
    cases: Iterable[tuple[Guarantee, Adversary | None]],
    level: Parameter = 1e-3,
    *,
    seed: Parameter = 0,
    max_runs: Parameter | None = None,
    workers: Parameter | None = None,
    executor: Executor | None = None,
) -> list[Verdict]:
    """Check (guarantee, adversary) pairs that share `level`, the probability that any verdict is wrong."""
    chance, stream, most, threads = error_level(level), seed_of(seed), run_limit(max_runs), worker_count(workers)
    sharing, verdicts = thread_count(threads, executor), []
    with Progress("checking", threads=sharing, caveat=CLOSE_CALLS) as progress:
        pairs = [(as_checkable(guarantee), adversary) for guarantee, adversary in cases]
        share = chance / max(len(pairs), 1)
        works = [least_work(*pair, share, most, sharing) for pair in pairs]
        progress.total = sum(works)
        for pair, work in zip(pairs, works, strict=True):
            with progress.part(work):
                verdicts.append(judge(*pair, share, stream, most, threads, executor)[0])
    return verdicts


def assert_bound(
    guarantee: Guarantee,
    adversary: Adversary | None = None,
    level: Parameter = 1e-3,
    seed: Parameter = 0,
    **options: Any,
) -> Verdict:
    """`check`, with an AssertionError unless the outcome is "supported". Not refuted is not enough."""
    __tracebackhide__ = True
    verdict = check(guarantee, adversary, level, seed, **options)
    for listener in journal.listeners:
        listener(
            {
                "theorem": guarantee.theorem,
                "regret": guarantee.regret,
                "algorithm": getattr(guarantee.algorithm, "label", repr(guarantee.algorithm)),
                "bound": guarantee.value.text(4),
                "ratio": verdict.ratio if verdict.runs else 0.0,
                "outcome": verdict.outcome,
            }
        )
    if not verdict:
        raise AssertionError(str(verdict))
    return verdict
