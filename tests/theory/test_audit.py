"""The audit's verdicts and counterexamples, against numbers that were computed apart from it."""

import json
import math

import mpmath
import pytest

import theory
from theory.claims.audit import CLAIMS
from theory.claims.findings import KINDS

FINDINGS = pytest.mark.parametrize("claim_id", CLAIMS)


def finding(claim_id):
    (found,) = theory.audit(claim_id)
    return found


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


BINOMIAL_TAIL = float(mpmath.betainc(12, 39, 0, 0.1, regularized=True))
EULER = float(mpmath.euler)

# The two numbers of each failing claim's first counterexample.
COUNTEREXAMPLES = {
    "alt.app-b.2.cdf": (math.exp(-0.1), -math.expm1(-0.1)),
    "alt.app-c.3": (26.25, 19.9815),
    "alt.app-c.3.u": (31.0973, 24.1390),
    "alt.lemma-2.1.def": (1, 0.75 + sigmoid(-2) / 2),
    "alt.lemma-2.1.jensen": (-0.5, -0.5 / sigmoid(2)),
    "alt.lemma-4.3": (0.433781, 0.02),
    "alt.sec-2.adversary": (1.60555, 0.95046),
    "alt.sec-3.eta-limit": (1.04199e6, 959.705),
    "alt.sec-3.shannon-conjugate": (1.38629, 0.346574),
    "alt.table-1.gamma-mean": (21.8176, 10.6765),
    "alt.table-1.gumbel-hazard": (1, math.e / math.expm1(math.e)),
    "alt.table-1.gumbel-mean": (2.27036, 1.27036),
    "alt.thm-3.1.divergence": (0.50249, 0.0100985),
    "alt.thm-3.1.hessian-s": (8, 4),
    "alt.thm-4.2.underestimation": (10 - math.log(2) - EULER, 0),
    "ls.alg-9": (sigmoid(1), 0.5),
    "ls.eq-12.1": (50, 11.9315),
    "ls.ex-12.1a": (0.9199, 0.1),
    "ls.ex-12.1c": (19988.9, 4629.3),
    "ls.ex-12.1d": (379.939, 370.875),
    "ls.ex-12.1e.second": (1 / 20, 1 / 90),
    "ls.ex-12.2b": (1.112843, 1.098296),
    "ls.lemma-12.1.card": (BINOMIAL_TAIL, math.exp(-6)),
    "ls.lemma-12.1.sign": (BINOMIAL_TAIL, math.exp(-6)),
    "ls.thm-12.1.last-display": (214.824, 91.433),
}

# The two numbers of the first comparison beside a claim that is not decided.
DOUBTS = {
    "alt.app-b.1.step": (math.exp(-0.1) / (2 - math.exp(-0.1)), math.expm1(0.1)),
    "alt.thm-4.2.scaling": (1 / math.e, 0.5 / math.e),
    "ls.note-3": (0.5, 0),
}


def counterexample(claim_id):
    return next(step for step in finding(claim_id).steps if step.role == "counterexample")


@FINDINGS
def test_the_verdict_is_the_one_that_the_kind_presumes(claim_id):
    found = finding(claim_id)
    assert found.verdict == KINDS[found.kind].verdict
    assert [step for step in found.steps if not step.confirmed] == []
    assert found.printed
    assert found.evidence
    assert found.corrected or found.verdict == "undecided" or found.kind == "correct"
    assert json.loads(json.dumps(found.as_json(), allow_nan=False)) == found.as_json()


def test_nearly_every_claim_is_decided():
    verdicts = [found.verdict for found in theory.audit()]
    assert (len(verdicts), verdicts.count("undecided")) == (108, 14)


def test_every_failure_has_a_test_here():
    failing = {found.id for found in theory.audit() if found.verdict == "fails"}
    assert failing == {*COUNTEREXAMPLES, "alt.conj-4.5"}


@pytest.mark.parametrize("claim_id", COUNTEREXAMPLES)
def test_counterexample(claim_id):
    assert counterexample(claim_id).numbers == pytest.approx(COUNTEREXAMPLES[claim_id], rel=1e-5)


@pytest.mark.parametrize("claim_id", DOUBTS)
def test_the_numbers_beside_a_doubt(claim_id):
    assert finding(claim_id).steps[0].numbers == pytest.approx(DOUBTS[claim_id])


def test_part_d_with_the_parameters_that_the_exercise_allows():
    arms, rate, mixing = 20, 1 / 40, 1 / 2
    totals, left, right = [0.0] * arms, 0.0, arms**3 * rate**2 / mixing
    for drawn in range(arms):
        weights = [math.exp(-rate * total) for total in totals]
        weights = [weight / sum(weights) for weight in weights]
        chances = [(1 - mixing) * weight + mixing / arms for weight in weights]
        estimates = [((arm == drawn) - rate) / chance for arm, chance in enumerate(chances)]
        totals = [total + estimate for total, estimate in zip(totals, estimates, strict=True)]
        left += sum(weight * estimate**2 for weight, estimate in zip(weights, estimates, strict=True))
        right += 1 / chances[drawn]
    assert counterexample("ls.ex-12.1d").numbers == pytest.approx((left, right), rel=1e-12)


def test_theorem_4_2_without_its_horizon():
    # The exact law of the number of draws, where the audit uses a bound.
    gap, chances = 0.0, []
    for _ in range(4):
        chances.append(sigmoid(-gap / 2))
        gap += 1 / chances[-1]
    step = mpmath.eye(5)
    for draws, chance in enumerate(chances):
        step[draws, draws], step[draws, draws + 1] = 1 - mpmath.mpf(chance), chance
    spread = step**10**7
    at_least, printed = finding("alt.thm-4.2.horizon").steps[-1].numbers
    assert printed == pytest.approx(2 * (math.log(2) + EULER) + 1)
    assert printed < at_least <= sum(draws * spread[0, draws] for draws in range(5))


def test_theorem_3_1_against_an_adaptive_adversary():
    def chance(gap):
        def excess(v):  # v = p^(−1/2)
            return 1000 * (v - (1 - v**-2) ** -0.5) - gap

        return float(mpmath.findroot(excess, 1.4 + gap / 1000)) ** -2

    before = after = 0.0
    while before <= 2e7:
        before, after = after, after + 1 / chance(after)
    bait, punishment = 2 * before + after / 16, after / 4
    springs = -math.expm1(after / 16 * math.log1p(-chance(before))) / 2
    printed = 2000 * (math.sqrt(2) - 1) + math.sqrt(2) * (bait + punishment) / 1000
    expected = (springs * (punishment - bait), printed)
    assert finding("alt.sec-2.adversary").steps[-1].numbers == pytest.approx(expected, rel=1e-5)


def test_the_last_display_is_no_tail_bound():
    gap, chance = 0.0, 1.0
    for losing in [1] * 5 + [-1] * 75:
        drawn = sigmoid(-losing * gap / 4)
        gap, chance = gap + losing / (drawn + 1e-6), chance * drawn
    likely, regret = (step.numbers for step in finding("ls.thm-12.1.last-display").steps[1:3])
    assert likely == pytest.approx((chance, 1e-5))
    assert regret == pytest.approx((75, 4 * math.log(2) + 0.125001 * 160 + 1.125001 * math.log(3e5)))


def test_the_remarks_that_are_limits_or_ranges():
    assert float(theory.hazard(theory.Weibull("1/2"), at=1e-6)) == pytest.approx(500)
    assert float(theory.hazard(theory.mirror(theory.Uniform()), at=0.999)) == pytest.approx(1000)
    assert finding("alt.conj-4.5").steps[-1].numbers[1] < 5038

    def beats_the_limit(N):
        return any((N - N ** (k / 100)) / (k / 100 * (1 - k / 100)) < N * math.log(N) for k in range(1, 100))

    assert [N for N in range(2, 12) if beats_the_limit(N)] == [8, 9, 10, 11]


def test_ids_select_claims():
    assert len(theory.audit("alt.table-1")) == 15
    assert [found.id for found in theory.audit(["ls.note-1", "alt.thm-3.1"])] == ["alt.thm-3.1", "ls.note-1"]
    with pytest.raises(ValueError, match=r"ls\.eq-12\.55"):
        theory.audit("ls.eq-12.55")
    with pytest.raises(ValueError, match="ids"):
        theory.audit(3)
