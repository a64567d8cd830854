"""Verdicts, the search for hard adversaries, and the worst case."""

import functools
import math

import numpy as np
import pytest

import sims
import theory
from sims.checks import suite
from sims.checks.catalogue import read_adversary
from sims.checks.specimens import kinds
from tests.reference import plain
from theory import FTRL, Exp3, Exp3IX, Tsallis, bound, conjecture


@functools.cache
def searched(algorithm, N):
    theorem = bound(algorithm, N, 2000)
    adversary = sims.hardest(theorem)
    return theorem, adversary, sims.simulate(algorithm, adversary, 2000, runs=20_000, seed=1).pseudo_regret


@pytest.mark.parametrize(("algorithm", "reached"), [(Exp3(), 0.75), (FTRL(Tsallis(0.5)), 0.735)], ids=repr)
def test_the_search_on_two_and_on_ten_arms(algorithm, reached):
    """On ten arms the search takes Tsallis 1/2 to 0.74 of its bound, short of 0.75. These runs measure 0.736."""
    theorem, _, regret = searched(algorithm, 10)
    assert regret >= reached * float(theorem)
    assert searched(algorithm, 2)[2] >= 0.95 * sims.worst_case(algorithm, 2000).regret
    plain_gap = sims.simulate(algorithm, sims.Bernoulli([0.7] + [1] * 9), 2000, runs=4000).pseudo_regret
    assert searched(algorithm, 10)[2] > plain_gap
    for N in (2, 10):
        theorem, adversary, _ = searched(algorithm, N)
        assert read_adversary(repr(adversary)) == adversary
        assert sims.check(theorem, adversary).outcome == "supported"
        assert sims.check(conjecture(algorithm, 0.55 * theorem.expr, N, 2000), adversary).outcome == "refuted"


def test_the_adaptive_trap_separates_expected_from_pseudo_regret():
    theorem = bound(FTRL(Tsallis(0.5)), 2, 40_000)
    misread = conjecture(theorem.algorithm, theorem.expr, 2, 40_000, regret="expected")
    assert sims.check(misread, sims.AdaptiveTrap()).outcome == "refuted"
    assert sims.check(theorem, sims.AdaptiveTrap()).outcome == "supported"


def test_not_refuted_is_not_supported():
    claim, adversary = conjecture(Exp3(), 0.5, 2, 100), sims.Losses([[0, 1]] + [[0, 0]] * 99)
    verdict = sims.check(claim, adversary, max_runs=3000)
    assert (verdict.outcome, verdict.runs, bool(verdict)) == ("inconclusive", 3000, False)
    with pytest.raises(AssertionError, match=r"(?s)inconclusive.*Losses.*interval \[.*seed 4"):
        sims.assert_bound(claim, adversary, seed=4, max_runs=300)
    with pytest.raises(AssertionError, match="vacuous"):
        sims.assert_bound(bound(Exp3(), 10, 20))


def test_verdicts_do_not_depend_on_workers():
    first, second = (sims.check(bound(Exp3IX(), 3, 500, 0.01), sims.Bernoulli([0.5, 1, 1]), workers=k) for k in (1, 3))
    assert (first.estimate, first.interval, first.runs) == (second.estimate, second.interval, second.runs)
    assert first.interval[0] <= first.estimate <= first.interval[1]
    assert first.ratio == pytest.approx(first.estimate / float(first.guarantee))


@pytest.mark.parametrize(
    ("guarantee", "adversary", "cause"),
    [
        (bound(Exp3(), 2, 500, regret="expected", oblivious=True), sims.AdaptiveTrap(), "only oblivious"),
        (bound(Exp3(), 3, 500), sims.Bernoulli([0, 1]), "2 arms"),
        (bound(Exp3(), 2, 500), sims.Losses([[0, 1]] * 9), "at most 9"),
        (bound(Exp3(), 2), sims.Bernoulli([0, 1]), "at numbers"),
        (
            bound(FTRL(theory.LogBarrier()), 2, 500, best_loss=50),
            sims.Bernoulli([0.01, 1]),
            "best_loss at most 50",
        ),
        (bound(FTRL(theory.LogBarrier()), 2, 500, best_loss=50), sims.AdaptiveTrap(), "best_loss"),
    ],
)
def test_an_adversary_outside_the_guarantee_is_refused(guarantee, adversary, cause):
    with pytest.raises(ValueError, match=cause):
        sims.check(guarantee, adversary)


def test_many_checks_share_the_level():
    case = bound(Exp3(), 2, 200), sims.Bernoulli([0.5, 1])
    assert [verdict.level for verdict in sims.check_all([case] * 4, level=0.02)] == [0.005] * 4


def test_the_table_has_a_row_for_every_theorem():
    checked = {
        (type(algorithm), found.theorem, found.regret) for algorithm, found, _ in suite._guarantees(5, 2000, 0.05)
    }
    offered = {(kind, t.id, t.regret) for kind in kinds(theory.Algorithm) for t in kind.theorems}
    assert {theorem for _, theorem, _ in offered - checked} == {"alt.thm-2.3"}  # FTRL's row stands for the framework


def test_a_theorem_with_no_row_is_found_and_searched(monkeypatch):
    rows = [row for row in suite.ROWS if "INF" not in row.algorithm and row.theorem != "first-order"]
    monkeypatch.setattr(suite, "ROWS", rows)
    searched = [found for found, adversary in suite._cases(5, 2000, None, None, None, False) if adversary is None]
    assert {"first-order", "tsallis-inf"} <= {found.theorem for found in searched}


def test_worst_case_of_the_perturbed_leader_against_plain_recursion():
    found = sims.worst_case(theory.FTPL(theory.Gumbel(), 4, "exact"), 5)
    assert found.regret == pytest.approx(plain.worst_pseudo_regret(plain.exp3(lambda t: 0.25), 5), abs=1e-6)
    assert found.error < 1e-6


def test_worst_case_values_and_its_adversary():
    algorithm = Exp3("sqrt(log(2)/T)")
    assert sims.worst_case(algorithm, 10).regret == pytest.approx(2.826643, abs=5e-7)
    assert sims.worst_case(algorithm, 10_000).regret == pytest.approx(123.2, abs=0.05)
    found = sims.worst_case(algorithm, 200)
    played = sims.simulate(algorithm, found.adversary, runs=50_000)
    assert played.pseudo_regret == pytest.approx(found.regret, abs=4 * 200 / math.sqrt(50_000) / 4)
    with pytest.raises(ValueError, match="resampling"):
        sims.worst_case(theory.FTPL(theory.Gumbel()), 10)


def test_exact_regret_is_what_runs_average_to():
    losses = np.random.default_rng(2).random((9, 3))
    runs = sims.simulate(Exp3(1), sims.Losses(losses), runs=200_000).regret
    assert runs.mean() == pytest.approx(sims.exact_regret(Exp3(1), losses), abs=4 * runs.std() / math.sqrt(len(runs)))
    with pytest.raises(ValueError, match="paths"):
        sims.exact_regret(Exp3(), np.zeros((100, 2)))
