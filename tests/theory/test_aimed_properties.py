"""Random inputs of the kinds that go wrong: shared subterms, switches beside their thresholds, schedules in pieces."""

import itertools
import math
import operator
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import sims
import theory
from theory.certify.expansions import u
from theory.certify.taylor import TaylorForm
from theory.exact.balls import precision
from theory.exact.held_functions import GammaTail
from theory.prover import deciding

seeds = st.integers(0, 10**9)


def exactly(number):
    mantissa, exponent = number.man_exp
    return int(mpmath.sign(number)) * abs(mantissa) * Fraction(2) ** exponent


@given(seeds)
def test_a_taylor_form_holds_a_term_that_is_negligible_in_one_sum_only(seed):
    choose = random.Random(seed).choice
    shared = choose([u / 200, sympy.sqrt(u) / 20, sympy.log(u) / 5])
    outer = choose([sympy.erf, sympy.erfc, sympy.asinh, lambda z: GammaTail(sympy.Rational(5, 2), z)])
    # In the second, a term that hardly moves its sum is magnified afterwards.
    formula = choose(
        [
            outer(shared) + 1 / (sympy.exp(u) + shared),
            outer(10**40 * sympy.log(1 + shared / 10**40)) * outer(shared),
            outer(shared + sympy.exp(-u)) + sympy.log(sympy.exp(u) + shared) / u,
        ]
    )
    low = Fraction(choose([150, 250, 400]))
    high = low + low / choose([4, 50, 1000])
    with precision(128):
        values = TaylorForm(formula, u, low, high, 6).range().enclosure()
    function = sympy.lambdify(u, formula, "mpmath")
    with mpmath.workdps(120):
        for point in (low + (high - low) * step / 4 for step in range(5)):
            assert values.lower <= exactly(function(mpmath.mpf(point.numerator) / point.denominator)) <= values.upper


with mpmath.workdps(500):
    NEAR_A_SWITCH = {
        "log(tanh(10))": exactly(mpmath.log(mpmath.tanh(10))),
        "tanh(60)": exactly(mpmath.tanh(60)),
        "erf(20)": exactly(mpmath.erf(20)),
        "log(1+1e-10)": exactly(mpmath.log1p(mpmath.mpf(10) ** -10)),
        "1e-11": Fraction(1, 10**11),
        "0": 0,
        "1": 1,
    }
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq, "!=": operator.ne}


def formula_and_function(choose, depth, variables):
    """A formula, and its value in exact fractions. Each constant is one fraction, so equal sides stay equal."""
    if depth == 0:
        name = choose([*NEAR_A_SWITCH, *variables * 4])
        return name, lambda point: (NEAR_A_SWITCH | point)[name]
    (a, f), (b, g), (c, h) = (formula_and_function(choose, choose(range(depth)), variables) for _ in range(3))
    sign, test = choose(list(COMPARISONS.items()))
    return choose(
        [
            (f"max({a}, {b})", lambda point: max(f(point), g(point))),
            (f"min({a}, {b}, {c})", lambda point: min(f(point), g(point), h(point))),
            (f"abs({a} - {b})", lambda point: abs(f(point) - g(point))),
            (f"floor({a})", lambda point: math.floor(f(point))),
            (f"ceil({a})", lambda point: math.ceil(f(point))),
            (f"({a} if {b} {sign} {c} else -{a})", lambda point: f(point) if test(g(point), h(point)) else -f(point)),
        ]
    )


@pytest.mark.parametrize("variables", [[], ["x"], ["x", "y"]], ids=len)
@given(seeds)
@settings(max_examples=2 * settings().max_examples)
def test_a_verdict_on_switches_agrees_with_exact_values(variables, seed):
    choose = random.Random(seed).choice
    (left, f), (right, g) = (formula_and_function(choose, depth, variables) for depth in (2, choose([0, 1])))
    sign = choose(["<", "<=", ">"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deciding, "FIRST_PROOF_WORK", 3000)
        patch.setattr(deciding, "PROOF_WORK", 0)
        patch.setattr(deciding, "SAMPLING_WORK", 3000)
        verdict = theory.prove(f"{left} {sign} {right}")
    assert "our fault" not in str(verdict)
    assert variables or verdict.outcome != "undecided"
    if verdict.outcome == "refuted":
        assert not COMPARISONS[sign](f(verdict.witness), g(verdict.witness)), verdict
    if verdict.outcome == "proved":
        places = [*NEAR_A_SWITCH.values(), -1, Fraction(-1, 2), Fraction(1, 2), 2]
        for values in itertools.product(places, repeat=len(variables)):
            point = dict(zip(variables, values, strict=True))
            assert COMPARISONS[sign](f(point), g(point)), (verdict, point)


@given(seeds)
def test_no_schedule_gets_a_bound_below_its_worst_case(seed):
    choose = random.Random(seed).choice
    first, later, turn = choose(["1/100", "1/3", "1"]), choose(["1/3", "1", "10"]), choose([3, 20, 100])
    factor = choose(
        [
            f"({first} if t < {turn} else {later})",
            f"Piecewise(({first}, t <= {turn}), ({later}, True))",
            f"min({later}, {first}*ceil(t/{turn}))",
            f"max({first}, {later}*floor(t/{turn}))",
            later,
        ]
    )
    rate = f"{factor}/t^({choose(['1/2', '1/3'])})"
    algorithm = choose([theory.Exp3(rate), theory.FTRL(theory.Tsallis("1/2"), f"1/({rate})")])
    found = theory.guarantees(algorithm, N=2, T=200)
    assert found or factor != later
    for guarantee in found:
        assert float(guarantee) >= sims.worst_case(algorithm, 200).regret, guarantee
