"""For every guarantee, random games whose measured regret must fall under the symbolic bound."""

import itertools
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import sims
import theory
from sims.checks.specimens import guarantees_of, kinds, specimens
from sims.checks.suite import unlisted_theorems
from sims.strategies import adversaries, laws, regularizers
from theory import FTPL, FTRL, Exp3, Exp3IX, Exp3P, Tsallis, TsallisINF

LEVEL = 1e-6
"""Of each check. Even the thorough profile then has under a 1% chance of one false alarm."""

alphas = st.integers(10, 95).map(lambda k: Fraction(k, 100))
factors = st.sampled_from(["1/3", "1/2", "2", "3"])
rates = st.none() | factors.map("{}/sqrt(N*T)".format)
scales = st.none() | factors.map("{}*sqrt(N*T)/3".format)
exponents = st.sampled_from(["1/3", "1/2", "3/5"])
hybrids = st.sampled_from(["p*log(p) - 2*sqrt(p)", "-2*sqrt(p) - log(p)/4", "p*log(p) + (1-p)*log(1-p)"]).map(
    theory.Regularizer
)
entropies = st.builds(Tsallis, alphas) | st.just(theory.Shannon())
any_rate_ix = st.builds(Exp3IX, rates, rates)


def perturbed(estimator, noise):
    caps = st.none() if estimator == "exact" else st.none() | st.integers(40, 400)
    return st.builds(FTPL, noise, st.none(), st.just(estimator), caps)


CASES = [
    ("alt.thm-2.3", "pseudo", st.builds(FTRL, regularizers() | hybrids)),
    ("alt.thm-3.1", "pseudo", st.builds(Exp3, rates)),
    ("alt.thm-3.1", "pseudo", st.builds(FTRL, entropies, scales)),
    ("alt.thm-3.1", "expected", st.builds(FTRL, entropies, scales)),
    ("alt.cor-3.2", "pseudo", st.builds(FTRL, st.builds(Tsallis, alphas))),
    ("alt.thm-4.2", "pseudo", perturbed("exact", laws())),
    ("alt.cor-4.4", "pseudo", perturbed("resampling", laws())),
    ("conditional-resampling", "pseudo", perturbed("conditional", laws())),
    ("generalized-hazard", "pseudo", perturbed("exact", laws(bounded_hazard=False))),
    ("generalized-hazard", "pseudo", perturbed("resampling", laws(bounded_hazard=None))),
    ("anytime-exp3", "pseudo", st.builds(Exp3, st.none() | exponents.map("(N*t)^(-{})".format))),
    ("anytime-ftrl", "pseudo", st.builds(FTRL, entropies, st.none() | exponents.map("t^({})".format))),
    ("tsallis-inf", "pseudo", st.builds(TsallisINF, st.sampled_from(["importance", "reduced-variance"]))),
    ("log-barrier", "pseudo", st.builds(FTRL, st.just(theory.LogBarrier()), scales)),
    ("ls.thm-12.1", "tail", any_rate_ix),
    ("ls.thm-12.1.sharp", "tail", any_rate_ix),
    ("ls.ex-12.4", "pseudo", any_rate_ix),
    ("ls.ex-12.4", "expected", any_rate_ix),
    *((theorem, "tail", st.just(Exp3IX())) for theorem in ("ls.eq-12.5", "ls.eq-12.6", "ls.note-2")),
    ("ls.note-2.sharp", "tail", st.builds(Exp3IX, st.none() | exponents.map("(N*t)^(-{})".format))),
    ("ls.note-1", "expected", st.just(Exp3IX())),
    ("ls.ex-12.1", "tail", st.builds(Exp3P, rates)),
    ("ls.ex-12.1h", "tail", st.just(Exp3P())),
    ("ls.ex-12.1h.mean", "expected", st.just(Exp3P())),
]
examples = settings(max_examples=max(settings().max_examples // 4, 1))


@pytest.mark.parametrize(
    ("theorem", "regret", "algorithms"), CASES, ids=[f"{name}-{regret}" for name, regret, _ in CASES]
)
@examples
@given(data=st.data())
def test_regret_is_under_the_bound(theorem, regret, algorithms, data):
    algorithm = data.draw(algorithms)
    is_slow = getattr(algorithm, "estimator", None) == "exact"
    N = data.draw(st.integers(2, 3 if is_slow else 8), label="N")
    T = data.draw(st.integers(100, 250) if is_slow else st.integers(800, 3000), label="T")
    delta = data.draw(st.sampled_from([0.01, 0.05, 0.2, 0.5]), label="delta") if regret == "tail" else None
    oblivious = (theorem, regret) == ("alt.thm-3.1", "expected")
    guarantee = theory.bound(algorithm, N, T, delta, regret, theorem, oblivious)
    assume(not guarantee.vacuous)  # discarded and drawn again, never counted as a pass
    sims.assert_bound(guarantee, data.draw(adversaries(N, oblivious)), LEVEL)


@examples
@given(
    st.integers(2, 6),
    st.integers(1000, 4000),
    st.integers(0, 200),
    st.integers(0, 10),
    st.none() | st.integers(1, 9),
)
def test_regret_is_under_the_first_order_bound(N, T, best_loss, bait, scale):
    guarantee = theory.bound(FTRL(theory.LogBarrier(), scale), N, T, best_loss=best_loss)
    share = Fraction(best_loss, T)
    adversary = sims.Phases([(share, [1] + [Fraction(bait, 10)] * (N - 1)), (1 - share, [0] + [1] * (N - 1))])
    sims.assert_bound(guarantee, adversary, LEVEL)


def test_a_theorem_with_no_case_is_drawn_from_the_specimens():
    """A theorem of a new algorithm, or a new theorem, is tested here until it has a case above."""
    listed = {(theorem, regret) for theorem, regret, _ in CASES}
    unlisted = [(kind, t) for kind in kinds(theory.Algorithm) for t in kind.theorems if (t.id, t.regret) not in listed]
    for kind, theorem in unlisted + unlisted_theorems():
        found = list(itertools.islice(guarantees_of(kind, theorem, 3, 2000, 0.05, 100), 4))
        assert found, f"{theorem.id} applies to no specimen of {kind.__name__}"
        for guarantee in found:
            sims.assert_bound(guarantee, sims.Phases([(0.05, [1, 0.5, 0.5]), (0.95, [0, 0.2, 0.2])]), LEVEL)


DETERMINED = {kind.__name__: st.sampled_from(list(specimens(kind))) for kind in kinds(theory.Algorithm)} | {
    "Exp3": st.builds(Exp3, rates | exponents.map("t^(-{})".format)),
    "Exp3IX": any_rate_ix,
    "FTRL": st.builds(FTRL, regularizers() | hybrids, scales),
    "anytime FTRL": st.builds(FTRL, entropies, exponents.map("t^({})".format)),
    "TsallisINF": st.builds(TsallisINF, st.sampled_from(["importance", "reduced-variance"])),
    "FTPL": perturbed("exact", laws(bounded_hazard=None)),
}


@pytest.mark.parametrize("family", DETERMINED)
@settings(max_examples=max(settings().max_examples // 6, 1))
@given(data=st.data(), T=st.integers(10, 600))
def test_no_guarantee_lies_below_the_worst_case(family, data, T):
    guarantees = theory.guarantees(data.draw(DETERMINED[family]), 2, T)
    assert guarantees
    for guarantee in guarantees:
        worst = sims.worst_case(guarantee.algorithm, T)
        assert worst.regret + worst.error <= guarantee.value.lower
        assert worst.regret - worst.error >= theory.lower_bound(2, T).upper
