"""Every algorithm, law and adversary through `simulate`, and the checks built on it."""

import functools
import math

import numpy as np

import sims
import theory
from sims.play.games import Game
from tests.benchmarks.timing import header, row, seconds
from tests.reference.laws import PAIRS
from theory.bounds.catalogue import read_algorithm

ALGORITHMS = (
    "Exp3()",
    "Exp3IX()",
    "Exp3(1/sqrt(N*t))",
    "Exp3P(1e-3, 0.1, 1e-3)",
    "FTRL(Tsallis(1/2))",
    "FTRL(Regularizer(-2*sqrt(p)))",
    "FTRL(Tsallis(0.37))",
    "FTRL(LogBarrier(), 20)",
    "FTRL(Regularizer(-2*sqrt(p) - log(p)), 20)",
    "TsallisINF()",
    "TsallisINF('reduced-variance')",
    "FTRL(Tsallis(1/2), sqrt(T - t + 4)/2, Baseline())",
    "FTPL(Frechet(2))",
    "FTPL(Law(1 - exp(-x^-2)), 100)",
    "FTPL(Frechet(2), estimator='conditional')",
    "FTPL(Frechet(2), estimator='exact')",
)
ARMS = (2, 10, 100, 1000, 10_000)
NANOSECONDS = 3e8


def gap(N):
    return sims.Bernoulli([0.4] + [0.5] * (N - 1))


def per_round(algorithm, adversary, T=10_000):
    """Nanoseconds a round on one thread, or nothing where one block of runs would take over half a minute."""
    affordable = NANOSECONDS / Game.checked(algorithm, adversary, T, 0).nanoseconds_per_run
    runs = 32 * int(np.clip(affordable // 32, 1, 32))
    if affordable * 100 < runs:
        return ""
    sims.simulate(algorithm, adversary, min(T, 20), 1)
    return seconds(lambda: sims.simulate(algorithm, adversary, T, runs, workers=1)) * 1e9 / (T * runs)


def plain_exp3(eta):
    def softmax(state, t):
        weights = np.exp(-eta * (state - state.min()))
        return weights / weights.sum()

    def add_estimate(state, t, arm, loss, probability):
        state[arm] += loss / probability

    def normalized(state, t):
        return state / state.sum()

    def shrink_weight(state, t, arm, loss, probability):
        state[arm] *= math.exp(-eta * loss / probability)

    return {
        "keeping weights": sims.Policy(lambda N, T: np.ones(N), normalized, shrink_weight),
        "keeping estimates": sims.Policy(lambda N, T: np.zeros(N), softmax, add_estimate),
    }


def main():
    header("Nanoseconds a round, T = 10^4, one thread", "algorithm", *(f"N = {N}" for N in ARMS))
    for text in ALGORITHMS:
        row(f"`{text}`", *(per_round(read_algorithm(text), gap(N)) for N in ARMS))
    for name, policy in plain_exp3(0.007).items():
        row(f"Exp3 as a `Policy`, {name}", *(per_round(policy, gap(N)) for N in ARMS[:3]), "", "")

    header("FTPL's nanoseconds a round, N = 10", "law", "resampling", "exact")
    for law, _ in PAIRS:
        name = "a piecewise `Law`" if "Piecewise" in repr(law) else f"`{law}`"
        row(name, *(per_round(theory.FTPL(law, 30, e), gap(10), 1000) for e in ("resampling", "exact")))

    header("Exp3's nanoseconds a round", "adversary", "ns")
    for adversary in (
        sims.Phases([(0.7, [1] * 10), (0.3, [0] + [1] * 9)]),
        sims.StochasticallyConstrained(10, 0.1),
        sims.Losses(np.random.default_rng(0).random((10_000, 10))),
        sims.VarianceTrap(0.3),
        sims.AdaptiveTrap(10),
        sims.Pacer(10),
        sims.worst_case(theory.Exp3(), 10_000).adversary,
    ):
        row(type(adversary).__name__, per_round(theory.Exp3(), adversary))

    header("Seconds, on all cores", "call", "s")
    tsallis = theory.FTRL(theory.Tsallis("1/2"))
    for name, call in {
        "one run of T = 10^8, Exp3, N = 10": lambda: sims.simulate(theory.Exp3(), gap(10), 10**8, 1),
        "10^6 runs of T = 100, Exp3, N = 10": lambda: sims.simulate(theory.Exp3(), gap(10), 100, 10**6),
        "`check` with search, Exp3, N = 2, T = 2000": lambda: sims.check(theory.bound(theory.Exp3(), 2, 2000)),
        "`check` with search, Tsallis, N = 10, T = 2000": lambda: sims.check(theory.bound(tsallis, 10, 2000)),
        "`check` with search, Tsallis, N = 300, T = 10^5": lambda: sims.check(theory.bound(tsallis, 300, 10**5)),
        "`check` with search, Exp3-IX, N = 10, T = 10^4, δ = 10^-4": lambda: sims.assert_bound(
            theory.bound(theory.Exp3IX(), 10, 10**4, 1e-4)
        ),
        "`worst_case`, Tsallis, T = 10^4": lambda: sims.worst_case(tsallis, 10**4),
        "`worst_case`, Tsallis-INF, T = 10^4": lambda: sims.worst_case(theory.TsallisINF(), 10**4),
        "`exact_regret`, N = 2, T = 20": lambda: sims.exact_regret(theory.Exp3(), np.tile([0.2, 0.9], (20, 1))),
    }.items():
        row(name, seconds(call))

    header("Seconds for 20,000 runs of Tsallis, N = 10, T = 10^4", "workers", "s")
    for workers in (1, 2):
        play = functools.partial(sims.simulate, tsallis, gap(10), 10**4, 20_000, workers=workers)
        row(workers, seconds(play, repeats=3))
