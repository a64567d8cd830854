"""FTRL's normaliser at extremes, and FTPL against a plain transcription of its pseudocode."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sims
import theory
from sims.engine import streams
from sims.play.one_round import States
from sims.policies import kernels_for
from tests.reference import plain
from tests.reference.laws import NAMES, PAIRS
from theory import FTPL, FTRL, Tsallis

LOSSES = np.random.default_rng(1).random((120, 5)) * [0.3, 1, 0.8, 1, 0.9]


@given(
    st.sampled_from([0.01, 0.3, 0.5, 0.9, 0.999]),
    st.lists(st.floats(0, 1e9) | st.floats(0, 3), min_size=2, max_size=30),
    st.sampled_from([1e-6, 1, 1e6]),
)
def test_the_normaliser_converges_anywhere(alpha, estimates, scale):
    chances = sims.probabilities(FTRL(Tsallis(alpha), scale), estimates)
    assert chances.sum() == pytest.approx(1, abs=1e-12)
    gaps, live = (np.array(estimates) - min(estimates)) / scale, chances > 1e-200
    slope = plain.tsallis_slope(alpha)
    assert slope(chances[live]) + gaps[live] == pytest.approx(
        slope(chances.max()), rel=1e-11, abs=1e-11 * gaps[live].max()
    )


def test_a_regularizer_with_finite_slope_drops_arms():
    assert sims.probabilities(FTRL(theory.Regularizer("p^2"), 2), [0, 1, 5]) == pytest.approx(
        [0.625, 0.375, 0], abs=1e-12
    )


@pytest.mark.parametrize(("law", "scipy_law"), PAIRS, ids=NAMES)
def test_perturbed_leader_probabilities(law, scipy_law):
    for estimates in (np.array([1.0, 0.2, 2.9, 0.2]), np.array([0.0, 7.0])):
        expected = [plain.lead_probability(scipy_law, estimates, 2, arm) for arm in range(len(estimates))]
        assert sims.probabilities(FTPL(law, 2), estimates) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("law", "gap", "expected"),
    [
        (theory.Gumbel(), 300, math.exp(-300)),
        (theory.Exponential(), 90, math.exp(-90) / 2),
        (theory.Gaussian(), 25, stats.norm.sf(25 / 2**0.5)),
    ],
)
def test_tiny_probabilities_keep_their_digits(law, gap, expected):
    assert sims.probabilities(FTPL(law, 1), [0, gap])[1] == pytest.approx(expected, rel=1e-8, abs=0)


def test_exact_estimator_divides_by_the_probability():
    trace = sims.record(FTPL(theory.Pareto(3), 5, "exact"), sims.Losses(LOSSES[:15]))
    for t, arm in enumerate(trace.arms):
        chance = plain.lead_probability(stats.pareto(3), trace.estimates[t], 5, arm)
        assert trace.estimates[t + 1] - trace.estimates[t] == pytest.approx(
            plain.one_hot(range(5), arm, LOSSES[t, arm] / chance), rel=1e-8
        )


def inverse_estimates(algorithm, estimates, arm, count=100_000):
    """Many independent estimates of 1/p for one arm, and the arms that `choose` draws."""
    states = States(
        kernels_for(algorithm, len(estimates), 1),
        np.repeat(np.array(estimates, float)[:, None], count, axis=1),
    )
    view = states._view
    view.estimates[:], view.rates[:] = states.estimates, float(algorithm.scale)
    streams.start(view.stream, streams.keys(0)[0], 0)
    states.kernels.choose(1, view)
    chosen = np.bincount(view.arm, minlength=len(estimates))
    view.arm[:], view.loss[:] = arm, 1
    states.kernels.learn(1, view)
    return view.estimates[arm] - estimates[arm], chosen


@pytest.mark.parametrize(
    ("estimates", "arm"), [([0, 0, 0, 0], 2), ([0, 1, 1, 3], 1), ([0, 1, 1, 3], 0), ([0, 1, 1, 3], 3)]
)
def test_resampling_is_geometric_with_ties(estimates, arm):
    chances = np.array([plain.lead_probability(stats.invweibull(2), np.array(estimates), 2, i) for i in range(4)])
    drawn, chosen = inverse_estimates(FTPL(theory.Frechet(2), 2, cap=12), estimates, arm)
    assert stats.chisquare(chosen, chances / chances.sum() * chosen.sum()).pvalue > 1e-4
    law = stats.geom(chances[arm])
    expected = np.append(law.pmf(np.arange(1, 12)), law.sf(11)) * len(drawn)
    assert stats.chisquare(np.bincount(drawn.round().astype(int), minlength=13)[1:], expected).pvalue > 1e-4

    conditional, _ = inverse_estimates(FTPL(theory.Frechet(2), 2, "conditional", "oo"), estimates, arm)
    rank = sum(other <= estimates[arm] for other in estimates)
    spread = math.sqrt(max(1 - rank * chances[arm], 0)) / chances[arm]
    assert conditional.mean() == pytest.approx(1 / chances[arm], abs=4 * spread / math.sqrt(len(conditional)) + 1e-9)
    assert conditional.std() == pytest.approx(spread, rel=0.03, abs=1e-5)


def test_resampled_games_have_the_pseudocodes_law():
    random = np.random.default_rng(0)
    theirs = [plain.resampled_run(stats.expon(), LOSSES[:40], 3, 6, random) for _ in range(600)]
    ours = sims.simulate(FTPL(theory.Exponential(), 3, cap=6), sims.Losses(LOSSES[:40]), runs=20_000).regret
    assert stats.ks_2samp(ours, theirs).pvalue > 1e-3
