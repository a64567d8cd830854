"""The engine's parts against numpy, scipy and mpmath."""

import math

import mpmath
import numba
import numpy as np
import pytest
from scipy import special, stats

import sims
import theory
from sims.engine import floats, loop, streams
from sims.engine.tables import look_up
from sims.policies import exponential_weights, ftpl, ftrl
from sims.policies.noise import DEPTH_IN_PLAY, QUANTILE, noise_at, noise_tables
from tests.reference import plain
from tests.reference.laws import NAMES, PAIRS
from theory.smoothing.potentials import log_odds_curve


def started(seed, lanes, first_run=0):
    words = np.zeros((4, lanes), dtype=np.uint64)
    streams.start(words, streams.keys(seed)[streams.LEARNER], first_run)
    return words


def test_the_generator_is_numpys_sfc64_bit_for_bit():
    words, bits = started(5, 4), plain.generator(5, run=3)
    assert [streams.uniform(words, 3) for _ in range(2000)] == [plain.uniform(bits) for _ in range(2000)]


def test_neighbouring_runs_are_unrelated():
    words = started(0, 20_000)
    first = np.array([streams.uniform(words, lane) for lane in range(20_000)])
    assert stats.kstest(first, "uniform").pvalue > 1e-3
    assert stats.pearsonr(first[1:], first[:-1]).pvalue > 1e-3


@numba.njit
def binomials(words, trials, chance, count):
    return np.array([streams.binomial(words, 0, trials, chance) for _ in range(count)])


@pytest.mark.parametrize(
    ("trials", "chance"),
    [(1, 0.3), (7, 0.5), (64, 0.93), (65, 0.02), (300, 0.99), (100, 0.1), (5000, 0.4), (10**9, 0.75)],
)
def test_binomial_draws_follow_the_law(trials, chance):
    drawn, law = binomials(started(1, 1), trials, chance, 200_000), stats.binom(trials, chance)
    edges = np.unique(law.ppf(np.linspace(0.001, 0.999, 60)))
    edges = edges[edges < trials]
    counts = np.bincount(np.searchsorted(edges, drawn), minlength=len(edges) + 1)
    assert stats.chisquare(counts, len(drawn) * np.diff([0, *law.cdf(edges), 1])).pvalue > 1e-4


def test_exp_and_log():
    random = np.random.default_rng(0)
    for ours, exact, points in (
        (floats.exp, math.exp, [*random.uniform(-707, 700, 3000), *random.normal(size=3000), 0.0]),
        (
            floats.log,
            math.log,
            [*np.exp(random.uniform(-700, 700, 3000)), *random.uniform(0.5, 2, 3000), 1.0],
        ),
        (floats.log1p, math.log1p, np.exp(random.uniform(-60, 60, 3000))),
    ):
        assert [ours(point) for point in points] == pytest.approx([exact(point) for point in points], rel=5e-16, abs=0)
    assert floats.exp(-800.0) == floats.exp(-1e300) == floats.exp(-math.inf) == 0


@pytest.mark.parametrize(("law", "scipy_law"), PAIRS, ids=NAMES)
def test_noise_follows_the_law(law, scipy_law):
    table, anchor = noise_tables(law, DEPTH_IN_PLAY, False)[QUANTILE:], log_odds_curve(law).anchor
    survivals = np.concatenate(
        [np.random.default_rng(0).random(300), np.geomspace(1e-4, 0.1, 20), 1 - np.geomspace(1e-6, 0.1, 20)]
    )
    drawn = np.array([noise_at(table, survival) for survival in survivals]) + anchor
    assert drawn == pytest.approx(scipy_law.isf(survivals), rel=1e-10, abs=1e-11)


@pytest.mark.parametrize(
    ("law", "upper", "lower"),
    [
        (theory.Gaussian(), lambda u: -special.ndtri(u), special.ndtri),
        (theory.Gamma(0.5), lambda u: special.gammainccinv(0.5, u), lambda u: special.gammaincinv(0.5, u)),
        (
            theory.Law("1 - exp(-1/x^2)"),
            lambda u: (-math.log1p(-u)) ** -0.5,
            lambda u: (-math.log(u)) ** -0.5,
        ),
        (theory.Weibull(0.1), lambda u: math.log(u) ** 10, lambda u: math.log1p(-u) ** 10),
        (
            theory.Law("(1+x)*exp(-x)"),
            lambda u: float(-1 - mpmath.lambertw(-u / mpmath.e, -1)),
            lambda u: special.gammaincinv(2, u),
        ),
    ],
    ids=lambda item: repr(item)[:20] if isinstance(item, theory.Distribution) else "",
)
def test_far_tails_are_inverted_to_twelve_digits(law, upper, lower):
    table, anchor = noise_tables(law, DEPTH_IN_PLAY, False)[QUANTILE:], log_odds_curve(law).anchor
    for mass in np.geomspace(2.0**-53, 0.4, 200):
        assert look_up(table, mass) + anchor == pytest.approx(upper(mass), rel=1e-12, abs=0)
        assert look_up(table, -mass) + anchor == pytest.approx(lower(mass), rel=1e-12, abs=0)


def test_a_gap_and_a_spike_in_the_law():
    gapped = theory.mirror(theory.Pareto(2))
    table, anchor = noise_tables(gapped, DEPTH_IN_PLAY, False)[QUANTILE:], log_odds_curve(gapped).anchor
    assert [noise_at(table, 0.5 + side * 1e-9) + anchor for side in (-1, 1)] == pytest.approx([1, -1])
    spiked = theory.Law("0.99/(1+exp(x/100)) + 0.01/(1+exp(10000*(x-456.7)))", ("-oo", "oo"))
    table, anchor = noise_tables(spiked, DEPTH_IN_PLAY, False)[QUANTILE:], log_odds_curve(spiked).anchor
    assert noise_at(table, 0.99 / (1 + math.exp(4.567)) + 0.005) + anchor == pytest.approx(456.7, rel=1e-12)


def test_new_parameters_compile_nothing():
    def play(shape):
        for algorithm in (
            theory.Exp3(shape),
            theory.FTRL(theory.Tsallis(1 / shape)),
            theory.FTPL(theory.Frechet(shape)),
        ):
            sims.simulate(algorithm, sims.Bernoulli([0.5] * shape), 10, runs=shape)

    kernels = (loop.play, exponential_weights.learn_in_tree, ftrl.choose, ftpl.learn_by_resampling)
    play(2)
    before = [len(kernel.overloads) for kernel in kernels]
    play(3)
    assert [len(kernel.overloads) for kernel in kernels] == before == [1] * 4
