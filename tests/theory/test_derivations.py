"""Every step of every theorem goes through the prover, and planted faults are caught."""

import functools
import pickle
from pathlib import Path

import pytest
from sympy import S, Symbol, log, sqrt

import theory
from sims.checks.specimens import kinds, specimens
from tests.derivations import TRUSTED, FlawError, check
from theory import FTPL, FTRL, Exp3, Exp3IX, Gumbel, N, Shannon, T, bound, delta
from theory.bounds.algorithms import exp3_ix, exp3_ix_lemmas, ftpl, ftpl_lemmas, ftrl, ftrl_lemmas
from theory.bounds.algorithms.base import Algorithm
from theory.bounds.algorithms.gbpa import CONSISTENT_DIVERGENCE, C, D, exponent
from theory.bounds.catalogue import RANKED, read_algorithm
from theory.bounds.choosing import derived
from theory.bounds.derivation import Derivation, NotApplicableError
from theory.bounds.lemmas import FIXED_LOSSES, INTEGRATED_TAIL, REGRET, Lemma, M, gamma, s
from theory.bounds.setting import Setting
from theory.exact.conditions import at_most
from theory.exact.symbols import eta

# With the ranked algorithms, which are tuned, these take every path through the theorems.
IN_SYMBOLS = (
    *RANKED,
    'Exp3("eta")',
    'Exp3("c*t^(-k)")',
    'FTRL(Tsallis("alpha"))',
    'FTRL(Tsallis("alpha"), "s")',
    'FTRL(Tsallis("alpha"), "c*t^k")',
    'FTRL(Tsallis("1/2"), "sqrt(T/2)")',
    'FTRL(LogBarrier(), "s")',
    'FTRL(Regularizer("-2*sqrt(p) - N*log(p)"))',
    'FTRL(Regularizer("-2*sqrt(p) - N*log(p)"), "s")',
    'FTPL(Frechet("alpha"), "s", "exact")',
    'FTPL(Gumbel(0, "b"), "s", cap="M")',
    'FTPL(Gamma("alpha"), cap="oo")',
    'FTPL(Pareto("alpha"), estimator="conditional", cap="M")',
    'FTPL(Uniform(), "s", "conditional", "M")',
    'Exp3IX("eta")',
    'Exp3IX("eta", "gamma")',
    'Exp3IX(gamma="gamma")',
    'Exp3IX("c*t^(-k)")',
    'Exp3P(beta="beta")',
    'Exp3P(gamma="gamma")',
)
# Constants without a closed form, and shapes and exponents that are tuned, need numbers.
AT_NUMBERS = (
    "FTRL(Tsallis())",
    'FTRL(Regularizer("p*log(p) - 2*sqrt(p)"))',
    'FTRL(Regularizer("-2*sqrt(p) - log(p)"))',
    'FTPL(Law("1/(1+x^3)"))',
    'FTPL(Gaussian(), estimator="exact")',
)
# A new kind of algorithm joins by itself.
UNLISTED = [
    repr(specimen)
    for kind in kinds(Algorithm)
    if kind.theorems and not any(text.startswith(f"{kind.__name__}(") for text in IN_SYMBOLS)
    for specimen in specimens(kind)
]
CASES = [(text, N, T) for text in (*IN_SYMBOLS, *UNLISTED)] + [(text, 10, 10_000) for text in AT_NUMBERS]
SENSES = {"pseudo": ("pseudo", "expected"), "expected": ("expected", "pseudo"), "tail": ("tail",)}


@functools.cache
def derivations(text, arms, rounds):
    """Each theorem that applies, with each sense of regret that it can be asked for."""
    algorithm, found = read_algorithm(text), []
    for theorem in algorithm.theorems:
        setting = Setting.checked(arms, rounds, delta if theorem.regret == "tail" else None, "L")
        try:
            found += [(theorem, r, *derived(theorem, algorithm, setting, r)) for r in SENSES[theorem.regret]]
        except NotApplicableError:
            continue
    return found


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]} at {case[1]}")
def test_every_step_is_proved(case):
    assert derivations(*case)
    for _, regret, filled, proof in derivations(*case):
        check(filled, proof, regret)


def test_the_cases_reach_every_theorem_and_every_lemma():
    found = [derivation for case in CASES for derivation in derivations(*case)]
    assert {theorem for kind in kinds(Algorithm) for theorem in kind.theorems} == {theorem for theorem, *_ in found}
    assert {move.cites for *_, proof in found for move in proof.moves} - {None} == TRUSTED


def test_the_manual_lists_every_lemma():
    page = (Path(__file__).parents[2] / "docs" / "derivations.md").read_text(encoding="utf-8")
    assert [lemma.name for lemma in TRUSTED if isinstance(lemma, Lemma) and f"*{lemma.name}*" not in page] == []


@pytest.mark.parametrize("text", RANKED)
def test_a_guarantee_is_the_last_line_of_its_steps(text):
    algorithm = read_algorithm(text)
    for found in theory.guarantees(algorithm) + theory.guarantees(algorithm, delta=delta):
        assert found.steps[-1].formula == at_most(Symbol("R"), found.expr)
        assert {step.kind for step in found.steps} <= {"cited", "identity", "inequality"}
        assert not any("`" in line for line in (*found.steps, *found.conditions, found.source))


def test_steps_keep_their_parts_when_pickled():
    step = pickle.loads(pickle.dumps(bound(Exp3()).steps[-1]))
    assert (step.words, step.kind, step.formula.lhs) == ("There", "identity", REGRET)


def exp3(proof, gamma=S.One, regularizer=None):
    """The lemmas of Exp3's theorem."""
    proof.let(exponent, gamma)
    proof.let(ftrl_lemmas.epsilon, S.Zero)
    for constant in (ftrl_lemmas.CONSISTENCY, ftrl_lemmas.RANGE):
        proof.certify(constant, regularizer or Shannon())
    for lemma in (ftrl_lemmas.CONSISTENT, ftrl_lemmas.PENALTIES, ftrl_lemmas.FIXED_SCALE):
        proof.cite(lemma)


def tuned_exp3(proof, together=s * D + CONSISTENT_DIVERGENCE, **changes):
    exp3(proof, **changes)
    proof.inequality("Together", together)
    return FTRL(Shannon(), proof.tune(s, None))


def then(step, derive=tuned_exp3):
    def planted(proof):
        filled = derive(proof)
        step(proof)
        return filled

    return planted


def announces(proof):
    proof.inequality("Clearly", sqrt(T) / 100)
    return Exp3(1)


def skips_the_cap(proof):
    proof.certify(ftpl_lemmas.HAZARD, Gumbel())
    proof.certify(ftpl_lemmas.GAIN, Gumbel())
    proof.let(M, S(5))
    for lemma in (ftpl_lemmas.RESAMPLED, ftpl_lemmas.CAPPED, ftpl_lemmas.FIXED_SCALE):
        proof.cite(lemma)
    proof.inequality("Together", s * ftpl_lemmas.W + ftpl_lemmas.RESAMPLED.statement.rhs)
    return FTPL(Gumbel(), proof.tune(s, None), cap=5)


def makes_up_a_constant(proof):
    proof.let(C, S.One / 100)
    proof.let(exponent, S.One)
    proof.cite(ftrl_lemmas.CONSISTENT)
    return FTRL(Shannon(), 1)


def spends_delta_twice(proof):
    proof.cite(exp3_ix_lemmas.PATHWISE)
    proof.cite(exp3_ix_lemmas.EVERY_ARM, delta)
    proof.cite(exp3_ix_lemmas.ALL_ARMS, delta)
    kappa = gamma + eta / 2
    proof.inequality("So", log(N) / eta + kappa * N * T + (1 + kappa) * log(N / delta) / (2 * gamma))
    return Exp3IX(proof.fix("eta", None, 1 / T), proof.fix("gamma", None, 1 / T))


def on(theorem, algorithm, **changes):
    """A true theorem, which returns another algorithm than the one that it is about."""
    return lambda proof: theorem(algorithm, proof).replace(**changes)


MADE_UP = Lemma("made up", "nobody", "Clearly", at_most(REGRET, sqrt(T) / 100))
PLANTED = {
    "only announces": (announces, "pseudo", "no bound on R comes before"),
    "announces at the end": (then(lambda p: p.inequality("So", sqrt(T) / 100)), "pseudo", "So: .* refuted"),
    "false only past 1096 arms": (then(lambda p: p.inequality("So", sqrt(14 * N * T))), "pseudo", "So: .* refuted"),
    "a false identity": (then(lambda p: p.identity("So", 2 * sqrt(N * T * log(N)))), "pseudo", "So: .* refuted"),
    "skips a penalty": (lambda p: tuned_exp3(p, s * D + 1 / s), "pseudo", "Together: .* refuted"),
    "skips the cap": (skips_the_cap, "pseudo", "Together: .* refuted"),
    "gives T a value": (then(lambda p: p.let(T, S.One)), "pseudo", "T is not the theorem's to choose"),
    "a made-up lemma": (then(lambda p: p.cite(MADE_UP)), "pseudo", "cites nothing"),
    "a made-up constant": (makes_up_a_constant, "pseudo", "C, which was not certified"),
    "a smaller constant": (then(lambda p: p.enlarge("So", ftrl_lemmas.RANGE, S.One)), "pseudo", "So: .* refuted"),
    "another's constants": (lambda p: tuned_exp3(p, regularizer=theory.Tsallis(0.5)), "pseudo", "is that of Tsallis"),
    "an unmet need": (lambda p: tuned_exp3(p, gamma=S.Half), "pseudo", "consistency needs"),
    "a false premise": (then(lambda p: p.cite(FIXED_LOSSES, sqrt(T) / 100)), "expected", "the premise of"),
    "another sense": (tuned_exp3, "expected", "do not bound the expected regret"),
    "delta spent twice": (spends_delta_twice, "tail", "probability of failure"),
    "a tail for one delta": (
        then(lambda p: p.cite(INTEGRATED_TAIL, p.bound, S.Zero), lambda p: exp3_ix.any_rate_tail(Exp3IX(), p)),
        "expected",
        "integrated tail does not cover",
    ),
    "another estimator": (
        on(ftpl.exact_probabilities, FTPL(Gumbel(), 1, "exact"), estimator="conditional"),
        "pseudo",
        "does not cover",
    ),
    "another scale": (on(ftrl.any_regularizer, FTRL(Shannon()), scale=1), "pseudo", "the algorithm's scale"),
}


def test_the_theorem_that_the_faults_are_planted_in_is_sound():
    proof = Derivation(Setting.checked(N, T))
    check(tuned_exp3(proof), proof, "pseudo")
    assert proof.formula() == bound(Exp3()).expr


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_caught(fault):
    (derive, regret, flaw), proof = PLANTED[fault], Derivation(Setting.checked(N, T, delta))
    filled = derive(proof)
    with pytest.raises(FlawError, match=flaw):
        check(filled, proof, regret)
