"""Formulas as programs, and what happens where an estimator has no value."""

import dataclasses
import pickle

import numpy as np
import pytest

import sims
import theory
from sims.engine import programs
from sims.engine.schedules import in_floats
from sims.policies import compositions, ftrl, kernels_for
from tests.reference import plain
from theory import FTRL, Baseline, Implicit, Regularizer, Shannon, Tsallis
from theory.bounds.catalogue import read_algorithm
from theory.smoothing.tuning import float_function

CHANCES = np.array([1e-30, 1e-3, 0.125, 0.25, 0.4, 0.5, 0.75, 1])
GAP = sims.Bernoulli([0.2, 0.9, 0.9])


def computed(formula):
    program = programs.Program(formula, [theory.p])
    rows = [CHANCES, *(in_floats(constant)(np.ones(len(CHANCES))) for constant in program.constants)]
    registers = np.pad(rows, [(0, program.registers - len(rows)), (0, 0)])
    programs.run(program.instructions.ravel(), registers)
    return registers[program.result]


@pytest.mark.parametrize(
    "text",
    [
        *("p", "3", "-p", "1 - p - p^2", "-p - sqrt(p)", "2*p/(1 + p)/(3 - p)^2", "p^7 + p^(5/2) + p^(-3/2)"),
        *("p^0.37", "p^-0.37", "(p - 1/2)^21", "2^p", "p^p", "max(0, p - 1/4)^0.3", "exp(-1/p)", "p*log(p)"),
        *("min(p, 1 - p, 0.3)", "max(p, 1 - p, 0.7)", "1 if 1/4 < p <= 1/2 else p", "1 if p < 1/8 or p >= 3/4 else 2"),
        *(
            "2 if p == 1/4 else 3",
            "2 if p != 1/4 else 3",
            "log(p - 1/4) if p > 1/4 else 0",
            "abs(p - 1/2)",
            "asin(p/2)",
        ),
        *(
            f"{name}(3*p)"
            for name in [
                "floor",
                "ceil",
                "sin",
                "cos",
                "tan",
                "sinh",
                "cosh",
                "tanh",
                "atan",
                "asinh",
                "erf",
                "erfc",
                "gamma",
            ]
        ),
        # These have no value somewhere, and nothing around them may hide that.
        *("min(1, 1/(p - 1/2))", "max(0, log(p - 1/4))", "min(sqrt(p - 1/4), 0.1)", "1 if log(p - 1/4) < -1 else 0"),
        *("(p - 1/2)^0.3", "exp(log(p - 1/4)/p)", "tanh(1/(p - 1/2)^2)", "2^log(p - 1/4)"),
    ],
)
def test_a_program_agrees_with_ball_arithmetic(text):
    formula = Baseline(text).formula
    expected = np.array([float_function(formula, theory.p)(chance) for chance in CHANCES])
    expected[np.isinf(expected)] = np.nan
    assert computed(formula) == pytest.approx(expected, rel=1e-13, abs=0, nan_ok=True)


@pytest.mark.parametrize("regularizer", [Shannon(), Tsallis(0.5)], ids=repr)
@pytest.mark.parametrize("text", ["sqrt(p - 0.3)", "min(1, 1/(t - 3))", "max(0, log(abs(3 - t)))", "p*exp(1000*t)"])
def test_a_baseline_without_a_value_is_an_error(regularizer, text):
    algorithm = FTRL(regularizer, 1, Baseline(text))
    for play in (
        lambda: sims.simulate(algorithm, GAP, 50),
        lambda: sims.exact_regret(algorithm, [[0, 1, 1]] * 5),
        lambda: sims.worst_case(algorithm, 5),
    ):
        with pytest.raises(ValueError, match=r"in round \d+, Baseline\(.*\) has no finite value at p = "):
            play()


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (Implicit("1/2 - t/10"), "gamma must be positive.* in round 5"),
        (Baseline("GammaTail(2, p)"), "GammaTail.* cannot be played"),
        (Baseline("c*p"), "until c is a number"),
        (Baseline("1/(N - 3)"), "the baseline must be a finite"),
    ],
    ids=repr,
)
def test_other_faults_of_an_estimator_are_named(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        sims.simulate(FTRL(Tsallis(0.5), 2, estimator), GAP, 50)


@pytest.mark.parametrize("regularizer", [Shannon(), Regularizer("p^(3/2)")], ids=repr)
def test_at_probability_zero_a_baseline_is_its_limit(regularizer):
    algorithm = FTRL(regularizer, 0.001, Baseline())
    trace = sims.record(algorithm, sims.Losses([[0, 1]] * 20))
    assert sims.probabilities(algorithm, trace.estimates[-2]).min() == 0
    assert (trace.estimates[-1] - trace.estimates[-2])[1 - trace.arms[-1]] == 0


def test_a_baseline_with_no_limit_at_a_dropped_arm_is_an_error():
    with pytest.raises(ValueError, match=r"no finite value at p = 0$"):
        sims.simulate(FTRL(Regularizer("p^2"), 1, Baseline("(t/T - 1)*log(p)/100")), GAP, 50)


def test_the_formulas_choose_the_kernels():
    def kernels(estimator):
        return kernels_for(FTRL(Tsallis(0.5), 2, estimator), 3, 50)

    assert kernels(Baseline(0)).learn is kernels(Implicit("1/t")).learn is ftrl.learn
    assert kernels(Baseline("1/3 if p >= 5/t else 0")).learn is ftrl.learn_with_threshold
    unbiased = [kernels(e).unbiased for e in (Baseline(), Baseline("s*p + t/T"), theory.Importance(), Implicit(1))]
    assert unbiased == [True, True, True, False]


def test_an_estimator_may_bring_kernels_with_a_memory_of_their_own():
    class Remembering(theory.Importance):
        pass

    @compositions.kernels_with.register
    def _(estimator: Remembering, algorithm, N, T):
        return dataclasses.replace(ftrl.regularized_leader(algorithm, N), private=np.zeros(N), remembers=True)

    algorithm = FTRL(Tsallis(0.5), 2, Remembering())
    assert sims.exact_regret(algorithm, [[0, 1]]) == pytest.approx(0.5)
    with pytest.raises(ValueError, match="state on two arms is one number"):
        sims.worst_case(algorithm, 5)


@pytest.mark.parametrize("threshold", [0.3, 0.45, 0.5])
def test_the_error_of_the_worst_case_covers_a_baseline_that_jumps(threshold):
    algorithm = FTRL(Shannon(), "4 - t/3", Baseline(f"1/2 if p >= {threshold} else 0"))
    found = sims.worst_case(algorithm, 6)
    assert abs(found.regret - plain.worst_pseudo_regret(plain.learner_of(algorithm), 6)) <= found.error


def test_the_adversary_of_the_worst_case_forces_it_at_a_falling_scale():
    algorithm = FTRL(Tsallis(0.5), "sqrt(T - t + 4)/2", Baseline("max(0, 1/2 - 1/(8*s*sqrt(p)))"))
    found = sims.worst_case(algorithm, 30)
    played = sims.simulate(algorithm, found.adversary, runs=40_000)
    assert played.pseudo_regret == pytest.approx(found.regret, abs=4 * played.regret.std() / 200)


def test_a_composition_travels_to_sweeps_and_workers():
    algorithm = FTRL(Regularizer("-2*sqrt(p) - log(p)/N"), "sqrt(T - t + 4)", Baseline("min(1, s*p) if t > 3 else 0"))
    assert read_algorithm(repr(algorithm)) == pickle.loads(pickle.dumps(algorithm)) == algorithm


def test_compositions_in_a_sweep():
    algorithms = [f"FTRL(Tsallis(1/2), sqrt(T - t + 4)/2, {part})" for part in ("Baseline()", "Implicit(1/t)")]
    grid = {"algorithms": algorithms, "adversaries": ["Bernoulli([0.5, 1])"], "T": [100], "claim": "3*sqrt(N*T)"}
    assert [row["outcome"] for row in sims.sweep(grid, workers=1).rows] == ["supported"] * 2


def test_a_composition_on_the_command_line(regretcheck):
    algorithm = "'FTRL(Tsallis(1/2), sqrt(T - t + 4)/2, Baseline())'"
    assert regretcheck(f"check {algorithm} --claim 'sqrt(N*T)/4' -N 2 -T 30")[0] == 1
    status, _, error = regretcheck("simulate 'FTRL(Shannon(), 1, Baseline(log(p - 1/2)))' -N 2 -T 9")
    assert (status, "no finite value at p = 0.5" in error) == (2, True)
