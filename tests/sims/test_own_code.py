"""Users' own policies and adversaries."""

import math
import pickle

import numpy as np
import pytest
from scipy import special

import sims
import theory

ETA = 0.05
ADVERSARY = sims.Bernoulli([0.2, 0.5, 0.9])


def start(N, T):
    return np.zeros(N)


def distribution(state, t):
    weights = np.exp(-ETA * (state - state.min()))
    return weights / weights.sum()


def update(state, t, arm, loss, probability):
    state[arm] += loss / probability


def punish_the_favourite(state, t, uniforms):
    losses = (uniforms < 0.3) * 1.0
    losses[state.argmax()] = 1.0
    return losses


def count_pulls(state, t, arm, loss):
    state[arm] += 1


def regrets(algorithm, adversary=ADVERSARY):
    return sims.simulate(algorithm, adversary, 60, runs=9, seed=1).regret.tolist()


def test_own_exp3_is_the_built_in_one_compiled_or_not():
    own = sims.Policy(start, distribution, update)
    assert regrets(own) == regrets(own.replace(compiled=False)) == regrets(theory.Exp3(ETA))
    assert regrets(pickle.loads(pickle.dumps(own.replace(start=lambda N, T: np.zeros(N))))) == regrets(own)


def test_a_changed_global_is_never_stale(monkeypatch):
    own = sims.Policy(start, distribution, update)
    before = regrets(own)
    monkeypatch.setitem(globals(), "ETA", 0.9)
    assert before != regrets(own) == regrets(theory.Exp3(0.9))


def test_own_adversary_compiled_or_not():
    own = sims.Adaptive(3, start, punish_the_favourite, count_pulls)
    assert regrets(theory.Exp3(), own) == regrets(theory.Exp3(), own.replace(compiled=False))
    trace = sims.record(theory.Exp3(), own, 60)
    favourites = [np.bincount(trace.arms[:t], minlength=3).argmax() for t in range(60)]
    assert (trace.losses[trace.arms == favourites] == 1).all()
    assert set(trace.losses) == {0, 1}


@pytest.mark.parametrize("compiled", [True, False])
def test_invalid_numbers_stop_the_run_and_name_the_round(compiled):
    def leaky(state, t):
        return np.full(3, 1 / 3 if t < 7 else math.nan)

    def cruel(state, t, uniforms):
        return uniforms + (t == 5)

    with pytest.raises(ValueError, match=r"in round 7, distribution returned \[nan"):
        regrets(sims.Policy(start, leaky, update, compiled))
    with pytest.raises(ValueError, match=r"in round 5, losses returned"):
        regrets(theory.Exp3(), sims.Adaptive(3, start, cruel, count_pulls, compiled))


def test_an_index_out_of_range_is_an_error_and_no_corruption():
    def overrunning(state, t, arm, loss, probability):
        state[arm + t // 9 * 100] += loss

    with pytest.raises(IndexError):
        regrets(sims.Policy(start, distribution, overrunning))


@pytest.mark.parametrize(
    ("functions", "cause"),
    [
        ((start, lambda state, t: special.softmax(state), update), "distribution does not compile.*compiled=False"),
        ((start, lambda state: state, update), r"must take \(state, t\)"),
        ((lambda N, T: [0] * N, distribution, update), "numpy array of floats"),
        ((start, distribution, lambda state, t, arm, loss, p: state + loss), "in place"),
        ((start, lambda state, t: np.random.dirichlet(state + 1), update), "own random numbers"),
        ((start, lambda state, t: np.full(2, 0.5), update), "2 probabilities for 3 arms"),
    ],
)
def test_mistakes_get_readable_errors(functions, cause):
    with pytest.raises(ValueError, match=cause):
        regrets(sims.Policy(*functions))
