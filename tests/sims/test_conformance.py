"""One battery for every algorithm and composition: against a plain transcription, and against `worst_case`.

The public kinds and their parts are found from their constructors. A new one needs only its entry in `plain`.
FTPL joins with exact probabilities. Its resampling and its other laws are in `test_kernels.py`.
"""

import functools
import math

import numpy as np
import pytest
import sympy

import sims
import theory
from sims.checks.specimens import kinds, specimens
from sims.play.games import playable
from tests.reference import plain
from theory import FTRL, Baseline, Exp3, Exp3IX, Implicit, LogBarrier, Regularizer, Shannon, Tsallis
from theory.bounds.algorithms.estimators import Estimate
from theory.exact.switches import Max
from theory.exact.symbols import loss, p

LOSSES = np.random.default_rng(1).random((60, 5)) * [0.3, 1, 0.8, 1, 0.9]
IN_PIECES = Regularizer("p*log(p) if p < 0.3 else p*log(0.3) + (p - 0.3) + 2*(p - 0.3)^2")
FALLING = "sqrt(T - t + 4)/2"


class Logarithmic(theory.Estimator):
    """An estimator of which the simulator knows nothing."""

    def __init__(self, rate):
        self._freeze(rate=sympy.Rational(rate))

    def estimate(self, regularizer):
        b = Max(sympy.S.Zero, sympy.S.Half - self.rate / (10 * p))
        return Estimate(b + sympy.log(1 + self.rate * (loss - b) / p) / self.rate, b)


def logarithmic(estimator, regularizer, scale):
    def estimate(chances, arm, seen, t):
        rate = float(estimator.rate)
        b = np.maximum(0, 0.5 - rate / (10 * chances))
        return b + plain.one_hot(chances, arm, math.log1p(rate * (seen - b[arm]) / chances[arm]) / rate)

    return estimate


class Sharing(theory.Estimator):
    """The arms that are passed over get a part of the loss."""

    def __init__(self):
        self._freeze()

    def estimate(self, regularizer):
        return Estimate(loss / p, loss * p / 2)


def sharing(estimator, regularizer, scale):
    return lambda chances, arm, seen, t: np.where(np.arange(len(chances)) == arm, seen / chances, seen * chances / 2)


class Cautious(theory.Algorithm):
    """An algorithm of which the simulator knows nothing."""

    def __init__(self):
        self._freeze()

    @property
    def composition(self):
        return FTRL(LogBarrier(), "sqrt(T/N)", Implicit("1/t"))


def cautious(N, T):
    return plain.ftrl(lambda p: -1 / p, lambda t: math.sqrt(T / N))[0], plain.implicit(lambda t: 1 / t)


@pytest.fixture(autouse=True)
def transcribe_ours(monkeypatch):
    monkeypatch.setitem(plain.ESTIMATORS, "Logarithmic", logarithmic)
    monkeypatch.setitem(plain.ESTIMATORS, "Sharing", sharing)


FOUND = [found for kind in kinds(theory.Algorithm) if kind is not theory.FTPL for found in specimens(kind)]
CHOSEN = [
    Exp3("1/sqrt(N*t)"),
    Exp3IX("1/sqrt(t)"),
    Exp3IX(0.2, "1/t"),
    theory.Exp3P(0.1, 0.2, 0.03),
    theory.Exp3P(0.1, 0.2, 0),
    theory.TsallisINF("reduced-variance"),
    FTRL(Tsallis(0.85), "sqrt(t)"),
    FTRL(Tsallis(0.5), FALLING, Implicit("1/sqrt(N*t)")),
    FTRL(Tsallis(0.5) + 0.3 * Shannon(), FALLING, Baseline()),
    FTRL(Regularizer("-2*sqrt(p) - N*log(p)"), 1, Implicit(0.1)),
    FTRL(IN_PIECES, "2 + t/10", Baseline()),
    FTRL(Regularizer("p^2"), 3, Baseline("p")),
    FTRL(Shannon(), FALLING, Baseline("min(1, p*s/N + t/T) if p > 0.21 else max(0, 1/4 - p)")),
    FTRL(Tsallis(0.5), 3, Baseline("3/4 if p >= 0.7/t else 0")),
    FTRL(Tsallis(0.5), FALLING, Logarithmic("1/5")),
    FTRL(Shannon(), 4, Sharing()),
]
PERTURBED = [theory.FTPL(law, 5, "exact") for law in (theory.Gumbel(), theory.Exponential())]
EVERY = FOUND + CHOSEN + PERTURBED
each_algorithm = pytest.mark.parametrize("algorithm", EVERY, ids=repr)


@functools.cache
def tuned(algorithm, N, T):
    """Tuned for a long game, since a short one is outside some theorems, but with this T in its own formulas."""
    return playable(algorithm.subs({theory.T: sympy.S(T)}), N, 200)


def both(algorithm, N, T):
    played = tuned(algorithm, N, T)
    return played, plain.learner_of(played)


def test_every_public_kind_is_found():
    assert {type(found) for found in FOUND} == set(kinds(theory.Algorithm)) - {theory.FTPL} > {FTRL, Exp3}
    parts = {(type(found.regularizer), type(found.estimator)) for found in FOUND if isinstance(found, FTRL)}
    assert parts >= {(kind, estimator) for kind in (Shannon, Tsallis) for estimator in kinds(theory.Estimator)}


@pytest.mark.parametrize("algorithm", FOUND + CHOSEN, ids=repr)
def test_runs(algorithm):
    played, learner = both(algorithm, 5, len(LOSSES))
    runs = sims.simulate(played, sims.Losses(LOSSES), runs=70, seed=3)
    regret, pulls = plain.play(learner, LOSSES, seed=3, run=69)
    assert runs.pulls[69].tolist() == pulls.tolist()
    assert runs.regret[69] == pytest.approx(regret, abs=1e-10)


@pytest.mark.parametrize("algorithm", PERTURBED, ids=repr)
def test_runs_that_draw_noise(algorithm):
    played, learner = both(algorithm, 5, len(LOSSES))
    regret = sims.simulate(played, sims.Losses(LOSSES[:3]), runs=20_000).regret
    assert abs(regret.mean() - plain.expected_regret(learner, LOSSES[:3])) < 4 * regret.std() / math.sqrt(len(regret))


@each_algorithm
def test_probabilities(algorithm):
    played, (distribution, _) = both(algorithm, 5, len(LOSSES))
    estimates = np.array([3, 0, 40, 7.5, 0.01])
    assert sims.probabilities(played, estimates, t=50) == pytest.approx(distribution(estimates, 50), rel=1e-11)


@each_algorithm
def test_exact_regret(algorithm):
    played, learner = both(algorithm, 5, len(LOSSES))
    accuracy = 1e-8 if algorithm in PERTURBED else 1e-11  # FTPL's probabilities are stated to be right to 1e-8
    assert sims.exact_regret(played, LOSSES[:3]) == pytest.approx(plain.expected_regret(learner, LOSSES[:3]), accuracy)


@each_algorithm
def test_worst_case(algorithm):
    played, learner = both(algorithm, 2, 4)
    found = sims.worst_case(played, 4)
    assert abs(found.regret - plain.worst_pseudo_regret(learner, 4)) <= found.error < 1e-6
    assert sims.exact_regret(played, [[1, 1], [1, 0], [0, 1], [0, 1]]) <= found.regret + found.error


@pytest.mark.parametrize("algorithm", [a for a in EVERY if not isinstance(a, theory.Exp3P)], ids=repr)
def test_the_record(algorithm):
    played, (distribution, estimate) = both(algorithm, 5, len(LOSSES))
    trace = sims.record(played, sims.Losses(LOSSES))
    for t in (1, 30, 60):
        chances, arm = distribution(trace.estimates[t - 1], t), trace.arms[t - 1]
        assert trace.probabilities[t - 1] == pytest.approx(chances[arm], rel=1e-10)
        step = estimate(chances, arm, LOSSES[t - 1, arm], t)
        assert trace.estimates[t] - trace.estimates[t - 1] == pytest.approx(step, rel=1e-9, abs=1e-10)
    assert sum(trace.penalties) == pytest.approx(trace.estimated_loss - trace.estimates[-1].min(), rel=1e-7)
    assert (trace.divergences >= -1e-9).all()


def test_an_algorithm_needs_only_its_composition():
    expected = plain.expected_regret(cautious(5, 3), LOSSES[:3])
    assert sims.exact_regret(Cautious(), LOSSES[:3]) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(("N", "sign", "nudged"), [(10, ">", "1/N + 1e-9"), (9, ">=", "1/N - 1e-9")])
def test_rounding_does_not_decide_a_baseline_at_equal_estimates(N, sign, nudged):
    losses = np.array([[0] + [1] * (N - 1)] * 2, dtype=float)
    on, beside = (FTRL(Tsallis("1/2"), 1, Baseline(f"1/2 if p {sign} {level} else 0")) for level in ("1/N", nudged))
    expected = plain.expected_regret(both(beside, N, 2)[1], losses)
    assert sims.exact_regret(on, losses) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(("regularizer", "scale"), [(LogBarrier(), "2/t"), (Shannon(), 1)], ids=str)
def test_the_error_covers_a_jump_at_a_tie(regularizer, scale):
    on, beside = (FTRL(regularizer, scale, Baseline(f"1 if p >= {level} else 0")) for level in ("1/2", "1/2 - 1e-11"))
    found = sims.worst_case(on, 6)
    assert abs(found.regret - plain.worst_pseudo_regret(both(beside, 2, 6)[1], 6)) <= found.error
