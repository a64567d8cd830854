"""The adversaries deal the losses that they say."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import sims
import theory
from sims.checks.catalogue import read_adversary
from sims.play.games import Game
from sims.play.simulation import curve_rounds


def totals(adversary, T, runs=1):
    game = Game.checked(theory.Exp3(0.2), adversary, T, 0)
    return game.play(range(runs), min(runs, 50), curve_rounds(game)).totals


def test_bernoulli_totals_are_binomial_however_often_an_arm_is_played():
    found = totals(sims.Bernoulli([0.1, 0.5, 0.97]), 400, runs=20_000)
    for column, mean in zip(found.T, (0.1, 0.5, 0.97), strict=True):
        law = stats.binom(400, mean)
        assert column.mean() == pytest.approx(law.mean(), abs=4 * law.std() / len(column) ** 0.5)
        assert column.std() == pytest.approx(law.std(), rel=0.02)
    assert abs(np.corrcoef(found.T)[0, 1]) < 0.03


def test_phases_end_where_their_shares_say():
    assert totals(sims.Phases([(0.7, [1, 0]), (0, [1, 1]), (0.3, [0, 1])]), 10).tolist() == [[7, 3]]
    assert totals(sims.Phases([(1 / 3, [1, 0]), (1 / 3, [0, 1]), (1 / 3, [1, 1])]), 9).tolist() == [[6, 6]]
    assert totals(sims.VarianceTrap(0.25), 9).tolist() == [[5, 1]]
    assert totals(sims.StochasticallyConstrained(3, 0), 1 + 2 + 3 + 5).tolist() == [[7, 7, 7]]
    assert totals(sims.StochasticallyConstrained(3, 1), 11).tolist() == [[0, 11, 11]]
    assert totals(sims.Bernoulli(["1 - 4/T", 1]), 4).tolist() == [[0, 4]]


def test_the_adaptive_trap_follows_its_rule():
    T, sprung = 400, 0
    for run in range(12):
        trace = sims.record(theory.FTRL(theory.Tsallis(0.5)), sims.AdaptiveTrap(), T, run)
        true, is_sprung = np.zeros(2), False
        for t in range(1, T + 1):
            is_sprung |= t <= T / 2 and np.diff(trace.estimates[t - 1] - true)[0] > T / 20
            losses = (1, 0) if is_sprung else (0, 1) if t <= T / 2 else (0, 0)
            assert trace.losses[t - 1] == losses[trace.arms[t - 1]]
            true += losses
        assert trace.totals.tolist() == true.tolist()
        sprung += is_sprung
    assert 0 < sprung < 12


@pytest.mark.parametrize("spread", [None, 0.03])
def test_the_pacer_follows_its_rule(spread):
    trace, t = sims.record(theory.Exp3(), sims.Pacer(3, 0.6, 0.5, spread), 300), np.arange(1, 301)
    lags = trace.estimates[:-1] - trace.estimates[:-1, 1:].min(axis=1, keepdims=True)
    losses = np.c_[lags[:, 0] < 0.5 * (180 - t), (lags[:, 1:] < (9 if spread else np.inf)) | (t >= 153)[:, None]]
    assert trace.totals.tolist() == losses.sum(axis=0).tolist()
    assert (trace.losses == losses[t - 1, trace.arms]).all()
    assert losses[:, 1:].all() == (spread is None)


def test_the_variance_trap_catches_exp3_and_not_exp3_ix():
    trap, eta = sims.VarianceTrap("0.2801164280"), "sqrt(log(2)/T)"
    caught = [
        (sims.simulate(a, trap, 10_000, runs=4000).regret >= 2500).mean()
        for a in (theory.Exp3(eta), theory.Exp3IX(eta))
    ]
    assert 0.002 < caught[0] < 0.02
    assert caught[1] == 0


@given(st.integers(2, 12).flatmap(sims.strategies.adversaries))
def test_adversaries_are_values_that_print_as_their_call(adversary):
    assert read_adversary(repr(adversary)) == adversary == pickle.loads(pickle.dumps(adversary))
    assert hash(read_adversary(repr(adversary))) == hash(adversary)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Bernoulli([0.5])", "means must be a list of 2"),
        ("Bernoulli([0.5, 1.5])", "from 0 to 1, not '1.5'"),
        ("Bernoulli([0.5, nan])", "not a number"),
        ("Bernoulli([0.5]*10^9)", "repeat"),
        ("Phases([(0.5, [0, 1])])", "sum of the shares"),
        ("Phases([(0.5, [0, 1]), (0.5, [0, 1, 1])])", "same number of arms"),
        ("Phases([0, 1])", "a list of"),
        ("Losses([[0, 1], [0]])", "row 2"),
        ("Losses([0, 1])", "a row for each round"),
        ("Exp3()", "must be an adversary"),
    ],
)
def test_bad_adversaries_are_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_adversary(text)
