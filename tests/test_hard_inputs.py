"""Small inputs of the kinds that broke other bandit and statistics libraries."""

import math
import tracemalloc

import numpy as np
import pytest

import sims
import theory
from sims.play.games import Game
from theory import FTPL, FTRL, Exp3, Exp3IX, Exp3P, Tsallis, bound

FIXED = [
    Exp3(0.05),
    Exp3IX(0.05),
    Exp3P(0.05, 0.1, 0.01),
    FTRL(Tsallis(0.5), 20),
    FTPL(theory.Frechet(2), 20),
]
EXTREME = [
    *(Exp3(1000), Exp3("1000/sqrt(t)"), Exp3IX(1000), Exp3P(1000, 0.01, 0.001)),
    *(
        FTRL(regularizer, 0.001)
        for regularizer in (Tsallis(0.5), Tsallis(0.99), theory.LogBarrier(), Tsallis(0.5) + theory.Shannon())
    ),
    *(FTPL(theory.Gumbel(), 0.001, estimator) for estimator in ("exact", "resampling", "conditional")),
]


@pytest.mark.parametrize("algorithm", FIXED, ids=repr)
def test_weights_neither_overflow_nor_underflow(algorithm):
    apart, level = (sims.simulate(algorithm, sims.Bernoulli(means), 2 * 10**6, runs=1) for means in ([0, 1], [1, 1]))
    assert 0 < apart.regret[0] < 0.06 * 2 * 10**6
    assert level.regret[0] == 0
    assert level.pulls.min() > 100


def test_an_arm_whose_weight_underflowed_comes_back():
    losses = np.repeat([[0, 1], [1, 0]], [5, 3000], axis=0)
    assert sims.simulate(Exp3(1000), sims.Losses(losses), runs=20).pulls[:, 1].min() > 2900


@pytest.mark.parametrize("algorithm", EXTREME, ids=repr)
def test_one_huge_update(algorithm):
    assert (sims.simulate(algorithm, sims.Bernoulli([1, 1, 1]), 100, runs=30).regret == 0).all()
    chances = sims.probabilities(algorithm, [3, 1e6, 3.001], t=2)
    assert chances.min() >= 0
    assert chances.sum() == pytest.approx(1, abs=1e-8)


def test_exploration_is_mixed_in_rightly():
    assert sims.probabilities(Exp3P(gamma=0.3), [0, 0, 0]) == pytest.approx([1 / 3] * 3, abs=1e-15)
    assert sims.probabilities(Exp3P(1, 0.3, 0.1), [0, 1e4, 1e4]) == pytest.approx([0.8, 0.1, 0.1])


@pytest.mark.parametrize(
    ("call", "name"),
    [
        *((lambda eta=eta: Exp3(eta), "eta") for eta in (0, -1, math.nan, math.inf, "nan", True, [1], 1j)),
        *((lambda delta=delta: bound(Exp3IX(), 2, 9, delta), "delta") for delta in (0, 1, -0.1, "T")),
        *((lambda T=T: bound(Exp3(), 2, T), "T must") for T in (0, 2.5)),
        *((lambda T=T: sims.simulate(Exp3(), sims.Bernoulli([0, 1]), T), "T") for T in (0, 2.5, None, 10**13)),
        (lambda: Tsallis(1.5), "alpha"),
        (lambda: bound(Exp3(), regret="expected", oblivious="no"), "oblivious"),
        (lambda: bound(Exp3(), 1, 9), "N must"),
        (lambda: Exp3P(gamma=1.5), "gamma"),
        (lambda: bound(Exp3P(), 100, 10, 0.05), "gamma"),
        (lambda: sims.simulate(Exp3P(), sims.Bernoulli([0] * 100), 10), "gamma"),
        (lambda: sims.simulate(Exp3P(beta="1/t"), sims.Bernoulli([0, 1]), 10), "gamma.*round 1"),
        (lambda: sims.simulate(Exp3("1/log(t)"), sims.Bernoulli([0, 1]), 10), "eta.*round 1"),
        (lambda: sims.simulate(Exp3(), sims.Bernoulli([0, 1]), 9, runs=0), "runs"),
        (lambda: sims.simulate(Exp3(), sims.Bernoulli([0, 1]), 9, seed=-1), "seed"),
        (lambda: FTPL(theory.Gumbel(), cap=0), "cap"),
        (lambda: theory.mean(theory.Gumbel(), digits=10**6), "digits"),
    ],
)
def test_senseless_parameters_are_named(call, name):
    with pytest.raises(ValueError, match=name):
        call()


@pytest.mark.parametrize(
    "algorithm", [Exp3("1/sqrt(t)"), theory.TsallisINF(), FTPL(theory.Gumbel(), "t", "exact")], ids=repr
)
def test_the_estimate_divides_by_the_probability_drawn_with(algorithm):
    game = Game.checked(algorithm, sims.Bernoulli([1, 1]), 1, 0)
    estimates = game.play(range(1), 1, np.array([1]), with_history=True).history[0, :2]
    assert sorted(estimates) == ([0, pytest.approx(2, rel=1e-8)] if isinstance(algorithm, FTPL) else [0, 2])


@pytest.mark.parametrize("shift", [0, 1e9])
def test_the_normaliser_is_converged(shift):
    chances = sims.probabilities(FTRL(Tsallis("1/2"), scale=1), [shift, shift + 10])
    assert chances == pytest.approx([0.991741776875, 0.008258223125], abs=1e-12)


def test_bad_data_is_refused(tmp_path):
    (tmp_path / "losses.csv").write_text("0.1,0.2\nnan,0.3\n")
    with pytest.raises(ValueError, match="row 2, column 1 is NaN"):
        sims.read_losses(tmp_path / "losses.csv")
    with pytest.raises(ValueError, match=r"row 1, column 1 is -1.*range=.*rewards="):
        sims.Losses([[-1, 5], [2, 0]])


@pytest.mark.parametrize("algorithm", [*FIXED, FTRL(Tsallis(0.7)), theory.TsallisINF("reduced-variance")], ids=repr)
def test_workers_neither_share_nor_repeat_seeds(algorithm):
    def play(runs, workers):
        return sims.simulate(algorithm, sims.Bernoulli([0.3, 0.5, 0.6]), 400, runs, seed=7, workers=workers)

    one, two, half = play(1000, 1), play(1000, 2), play(500, 3)
    assert (one.curve.regret == two.curve.regret).all()
    assert (one.pulls == two.pulls).all()
    assert one.pseudo_regret == two.pseudo_regret
    assert (one.curve.regret[:500] == half.curve.regret).all()
    assert (one.curve.regret[:1] == play(1, 1).curve.regret).all()
    assert len(np.unique(np.c_[one.curve.regret, one.pulls], axis=0)) == 1000


@pytest.mark.parametrize("algorithm", [Exp3(), Exp3("1/sqrt(t)")], ids=repr)
def test_no_history_is_kept(algorithm):
    def peak(T):
        tracemalloc.start()
        sims.simulate(algorithm, sims.Bernoulli([0.4, 0.5]), T, runs=2, workers=1)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(10)
    assert peak(10**7) < peak(10**4) + 5 * 10**6


def test_negative_regret_is_reported():
    runs = sims.simulate(Exp3IX(0.5), sims.Phases([(0.5, [0, 1]), (0.5, [1, 0])]), 2000, runs=100)
    assert runs.regret.mean() < -100
    assert runs.curve.mean[-1] == runs.regret.mean()
    assert runs.curve.rounds[-1] == 2000


def test_regret_notions_are_kept_apart():
    runs = sims.simulate(Exp3(), sims.Bernoulli([0.5, 0.5]), 10_000, runs=4000)
    assert runs.pseudo_regret == 0
    assert runs.regret.mean() == pytest.approx(28.2, abs=4 * runs.regret.std() / math.sqrt(4000))


def test_a_label_stays_text_in_latex():
    assert r"exp3\_ix 5\% \& co" in theory.table({"exp3_ix 5% & co": theory.Exponential()})


def test_tails_are_not_computed_as_one_minus_the_cdf():
    assert float(theory.hazard(theory.Gumbel(), at=800)) == float(theory.hazard(theory.Gumbel(), at=10**6)) == 1
    assert float(theory.hazard(theory.Gaussian(), at=40)) == pytest.approx(40.0249688, abs=1e-7)
    assert float(theory.survival(theory.Frechet(2), at=10**10)) == pytest.approx(1e-20, rel=1e-15, abs=0)


def test_quadrature_misses_neither_distant_mass_nor_heavy_tails():
    line = ("-oo", "oo")
    for law, expected in (
        (theory.Gaussian(800, 1), 800),
        (theory.Law("erfc((x-800)/sqrt(2))/2", line), 800),
        (theory.Logistic(10**6), 10**6),
        (theory.Law("1/(1+exp(x-10^6))", line), 10**6),
        (theory.Pareto(1.01), 101),
        (theory.Law("x^-1.01", (1, "oo")), 101),
    ):
        assert float(theory.mean(law)) == pytest.approx(expected, rel=1e-12)
    for law in (theory.Frechet(1), theory.Law(cdf="exp(-1/x)")):
        assert theory.expected_max(law, 10).lower == math.inf
