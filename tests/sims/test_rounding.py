"""A claim that holds on every path is never refuted, and one that fails by more than rounding is."""

import json
from fractions import Fraction

import numpy as np
import pytest

import sims
from sims.checks.rounding import rounding_error
from sims.checks.sequences import mean_interval
from theory import Exp3, Exp3IX, conjecture

SENSES = [{"regret": "pseudo"}, {"regret": "expected"}, {"delta": 0.05}]


def verdict_on(claim, adversary, T, sense, **options):
    verdict = sims.check(conjecture(Exp3("1e-9"), claim, adversary.N, T, **sense), adversary, **options)
    assert verdict.interval[0] <= verdict.estimate <= verdict.interval[1]
    return verdict


@pytest.mark.parametrize("sense", SENSES, ids=str)
@pytest.mark.parametrize(("loss", "T"), [(0.1, 1000), (0.7, 1000), (1 / 3, 77), (1e-300, 10), (0.1, 100_000)])
def test_equal_arms_have_no_regret(sense, loss, T):
    equal = sims.Losses(np.full((T, 2), loss))
    assert verdict_on(0, equal, T, sense, max_runs=256).outcome != "refuted"
    assert verdict_on("-T/10", equal, T, sense).outcome == "refuted"


@pytest.mark.parametrize("sense", SENSES, ids=str)
@pytest.mark.parametrize(
    ("adversary", "claim"),
    [(sims.Losses([[0, 0.1]] * 3), "T/10"), (sims.Losses([[0.1, 0.3]] * 3), "T/5"), (sims.VarianceTrap(0.1), 2)],
    ids=["tenths", "fifths", "phases"],
)
def test_the_largest_possible_regret_is_not_refuted(sense, adversary, claim):
    verdict = sims.check(conjecture(Exp3IX(), claim, 2, 3, **sense), adversary, max_runs=2000)
    assert verdict.outcome != "refuted"


def test_a_claim_just_beyond_rounding_is_decided():
    tenths, equal = sims.Losses([[0, 0.1]] * 3), sims.Losses([[0.1, 0.1]] * 1000)
    claims = ("0.3 - 1e-13", "0.3", "0.3 + 1e-13")
    assert [verdict_on(c, tenths, 3, {"delta": 0.05}).outcome for c in claims] == [
        "refuted",
        "inconclusive",
        "supported",
    ]
    verdicts = [verdict_on(claim, equal, 1000, {}) for claim in ("-1e-8", "0", "1e-8")]
    assert [(v.outcome, v.runs) for v in verdicts] == [("refuted", 256), ("inconclusive", 256), ("supported", 256)]


@pytest.mark.parametrize(
    "adversary", [sims.Losses([[0.25, 0.25]] * 50), sims.Bernoulli([1, 1])], ids=["fixed", "drawn"]
)
def test_exact_sums_need_no_allowance(adversary):
    verdict = verdict_on(0, adversary, 50, {"delta": 0.05})
    assert (verdict.outcome, verdict.interval) == ("supported", (0, 0))


def test_arms_that_tie_only_in_exact_arithmetic():
    tied = sims.Phases([("1/3", [0.1, 0.3]), ("1/3", [0.7, 0.1]), ("1/3", [0.2, 0.6])])
    # Both arms' means total 1, and the worse arm in each round totals 1.6.
    assert verdict_on(0.6, tied, 3, {}, max_runs=1000).outcome != "refuted"


@pytest.mark.parametrize("T", [10, 1000, 2_000_000])
def test_the_allowance_covers_the_error_against_fractions(T):
    """The error of a long sum of one number grows like T², as its roundings all go one way."""
    runs = sims.simulate(Exp3("1e-9"), sims.VarianceTrap(0.1), T, runs=1, points=1)
    halves = sims.simulate(Exp3("1e-9"), sims.Losses(np.tile([0, 0.1], (T // 2, 1))), runs=1, points=1)
    early = int(halves.pulls[0, 1])
    late = int(runs.pulls[0, 0]) - (T // 2 - early)
    truth = Fraction(early, 10) + late - Fraction(T // 2, 10)
    assert abs(Fraction(runs.regret[0]) - truth) <= rounding_error(runs.adversary, T, "expected") < 1e-8 * T


def test_the_longest_game_of_drawn_losses_needs_almost_no_allowance():
    arms = sims.Bernoulli([0.1, 0.3])
    assert rounding_error(arms, 10**12, "tail") == 0 < rounding_error(arms, 10**12, "pseudo") < 0.01


@pytest.mark.parametrize("value", [-1e-12, 0.3, 1 + 1e-12])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.3, 0.3), (0.3, 0.1 + 0.2)])
def test_an_interval_is_never_inverted(value, low, high):
    lower, upper = mean_interval(np.full((300, 2), value), low, high, 1e-3)
    assert lower <= upper


@pytest.mark.parametrize(
    ("claim", "status", "outcome"), [("1e400", 3, "vacuous"), ("-1e400", 1, "refuted"), ("1e-320", 1, "refuted")]
)
def test_a_claim_beyond_floats(regretcheck, claim, status, outcome):
    line = f"check Exp3 --claim={claim} -T 100 --adversary 'Bernoulli([0, 1])'"
    code, out, _ = regretcheck(line + " --json")
    assert (code, json.loads(out)["outcome"], json.loads(out)["ratio"]) == (status, outcome, None)
    assert regretcheck(line)[0] == status
    verdict = sims.check(conjecture(Exp3(), claim, 2, 100), sims.Bernoulli([0, 1]))
    assert outcome in str(verdict)
    assert outcome in str(sims.verdict_table([verdict]))
