"""The proofs' pathwise identities, on real runs."""

import math

import numpy as np
import pytest
from scipy import special

import sims
import theory
from theory import FTPL, FTRL, Exp3, Exp3IX

ADVERSARY = sims.Phases([(0.5, [1, 0.7, 0.9]), (0.5, [0.2, 0.9, 0.5])])


@pytest.mark.parametrize(
    "algorithm",
    [
        FTRL(theory.Tsallis(0.3)),
        FTPL(theory.Frechet(2)),
        FTPL(theory.Gaussian(), estimator="exact"),
    ],
    ids=repr,
)
def test_the_three_penalties_sum_to_the_estimated_regret(algorithm):
    trace = sims.record(algorithm, ADVERSARY, 300, run=5, seed=2)
    assert trace.regret == sims.simulate(algorithm, ADVERSARY, 300, runs=6, seed=2).regret[5]
    assert sum(trace.penalties) == pytest.approx(trace.estimated_loss - trace.estimates[-1].min(), rel=1e-7)
    assert (trace.divergences >= -1e-9).all()


def test_exp3_penalties_in_closed_form():
    trace = sims.record(Exp3(0.05), ADVERSARY, 300)
    steps = trace.losses / trace.probabilities
    divergences = 20 * np.log1p(trace.probabilities * np.expm1(-steps / 20)) + trace.losses
    assert trace.divergences == pytest.approx(divergences, abs=1e-10)
    assert trace.penalties.overestimation == pytest.approx(20 * math.log(3))


def test_lemma_12_3_and_the_terms_of_12_3():
    trace = sims.record(Exp3IX(0.05, 0.02), ADVERSARY, 2000)
    assert trace.terms.learner_bias == pytest.approx(0.02 * trace.estimates[-1].sum(), rel=1e-10)
    assert trace.terms.estimated_regret <= math.log(3) / 0.05 + 0.025 * trace.estimates[-1].sum()
    assert trace.terms.arm_error == trace.estimates[-1, trace.totals.argmin()] - trace.totals.min()
    assert sum(trace.terms) == pytest.approx(trace.regret)


def test_penalties_at_a_falling_scale_in_closed_form():
    trace = sims.record(FTRL(theory.Shannon(), "40 - t/10", theory.Baseline()), ADVERSARY, 300)
    scales = 40 - np.arange(1, 301) / 10

    def potential(estimates, scales):
        return scales * special.logsumexp(-estimates / scales[:, None], axis=1)

    before, after = potential(trace.estimates[:-1], scales), potential(trace.estimates[1:], scales)
    chances = special.softmax(-trace.estimates[:-1] / scales[:, None], axis=1)
    divergence = (after - before).sum() + (chances * np.diff(trace.estimates, axis=0)).sum()
    expected = before.sum() - after[:-1].sum(), -trace.estimates[-1].min() - after[-1], divergence
    assert trace.penalties == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("algorithm", [theory.Exp3P(), FTPL(theory.Gumbel(), "sqrt(t)")], ids=repr)
def test_an_algorithm_without_a_potential_at_hand_is_refused(algorithm):
    with pytest.raises(ValueError, match="constant rate"):
        sims.record(algorithm, ADVERSARY, 300)
