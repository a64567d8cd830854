"""The claims that need a simulation, added to those that `theory` decides."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from sympy import S, log, sqrt

from sims.adversaries.base import Adversary
from sims.adversaries.phases import Bernoulli, VarianceTrap
from sims.adversaries.traps import AdaptiveTrap
from sims.checks.sequences import mean_interval
from sims.checks.verdicts import check, error_level
from sims.play.games import seed_of
from sims.play.simulation import Runs, simulate
from theory.bounds.algorithms.exp3 import Exp3
from theory.bounds.algorithms.exp3_ix import Exp3IX
from theory.bounds.algorithms.ftrl import FTRL
from theory.bounds.choosing import bound, conjecture
from theory.bounds.guarantee import Guarantee
from theory.claims import audit as without_simulations
from theory.claims.findings import SIMULATION, Computation, Finding
from theory.exact.parameters import Parameter
from theory.exact.printing import number_text
from theory.exact.symbols import N, T
from theory.smoothing.curves import Floats
from theory.smoothing.regularizers.separable import Tsallis

ROUNDS = 10_000


def compare(words: str, larger: Floats, smaller: Floats, level: float) -> Computation:
    """The first true mean is above the second, for values in [0, 1]. It errs with probability ≤ `level`."""
    at_least, at_most = mean_interval(larger, 0, 1, level / 2)[0], mean_interval(smaller, 0, 1, level / 2)[1]
    text = words.format(number_text(at_least, 3, "down"), number_text(at_most, 3, "up"))
    text += f", from {len(larger)} runs each at level {level:.2g}"
    return Computation(at_least > at_most, SIMULATION, text, (at_least, at_most))


def _exploration(level: float, seed: int) -> Iterator[Computation]:
    """Both algorithms play at one rate, so that they differ only in their estimates."""

    def sample(adversary: Adversary, runs: int, statistic: Callable[[Runs], Floats]) -> list[Floats]:
        rate = sqrt(2 * log(N) / (N * T))
        return [statistic(simulate(kind(rate), adversary, ROUNDS, runs, seed)) for kind in (Exp3IX, Exp3)]

    implicit, plain = sample(Bernoulli([0.5, *[0.75] * 4]), 2048, lambda runs: 1 - runs.pulls[:, 0] / ROUNDS)
    words = (
        "at `Δ = 1/4` and `η = √(2 log K/(n K))`, Exp3-IX gives the worse arms a share of at least {} of "
        "the rounds, and Exp3 at most {}"
    )
    yield compare(words, implicit, plain, level / 2)
    implicit, plain = sample(
        VarianceTrap("0.2801164280"), 10_240, lambda runs: np.where(runs.regret >= ROUNDS / 4, 1.0, 0.0)
    )
    words = (
        "on two arms that lose about (0, 0.28) for half the rounds and then (1, 0), Exp3's regret reaches "
        "`n/4` with probability at least {}, and that of Exp3-IX at most {}"
    )
    yield compare(words, plain, implicit, level / 2)


def _beside(
    words: str, outcome: str, guarantee: Guarantee, adversary: Adversary, level: float, seed: int
) -> Computation:
    found = check(guarantee, adversary, level, seed)
    text = (
        f"{words.format(guarantee.value)} is {found.outcome} against {adversary!r}, with the interval "
        f"{found.interval_text} from {found.runs} runs at level {level:.2g}"
    )
    return Computation(found.outcome == outcome, SIMULATION, text, found.interval, "beside")


def _tuned_trap(level: float, seed: int) -> Iterator[Computation]:
    tuned = bound(FTRL(Tsallis(S.Half)), 2, 10**5, theorem="alt.cor-3.2")
    as_printed = conjecture(tuned.algorithm, tuned.expr, N=tuned.N, T=tuned.T, regret="expected")
    words = "at `T = 10^5` and the `η` of Corollary 3.2, the bound {} on the expected regret"
    yield _beside(words, "refuted", as_printed, AdaptiveTrap(), level, seed)


def _anytime(level: float, seed: int) -> Iterator[Computation]:
    guarantee = bound(Exp3IX(), 2, ROUNDS, delta="1/20", theorem="ls.note-2")
    words = "at `K = 2`, `n = 10^4`, `δ = 0.05`, the tail bound {}, re-derived here,"
    yield _beside(words, "supported", guarantee, AdaptiveTrap(), level, seed)


SIMULATIONS = {"alt.sec-2.adversary": _tuned_trap, "ls.ex-12.3": _exploration, "ls.note-2": _anytime}


def _with_simulation(finding: Finding, level: float, seed: int) -> Finding:
    found = replace(finding, steps=(*finding.steps, *SIMULATIONS[finding.id](level, seed)))
    if (finding.verdict, found.verdict) == ("undecided", "holds"):
        return replace(
            found, kind="correct", assumed="any game but those simulated; the second stands in for Exercise 11.5"
        )
    return found


def audit(ids: str | Iterable[str] | None = None, level: Parameter = 1e-3, seed: Parameter = 0) -> list[Finding]:
    """`theory.audit` with the simulations added. Any of them at all errs with probability at most `level`."""
    share, stream = error_level(level) / len(SIMULATIONS), seed_of(seed)
    return [
        _with_simulation(finding, share, stream) if finding.id in SIMULATIONS else finding
        for finding in without_simulations.audit(ids)
    ]
