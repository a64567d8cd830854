"""One battery for every law, and what is particular to some."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import pytest
import sympy
from scipy import integrate, optimize, stats

import theory
from tests.reference.laws import NAMES, PAIRS
from theory import Exponential, Frechet, Gamma, Gaussian, Law, expected_max, hazard, hazard_sup, mean, x
from theory.bounds.catalogue import read_law
from theory.smoothing.laws.constants import certified_expected_max, certified_hazard_sup

every_law = pytest.mark.parametrize(("law", "scipy_law"), PAIRS, ids=NAMES)


@every_law
def test_hazard_is_density_over_survival(law, scipy_law):
    top = hazard_sup(law)
    for point in scipy_law.isf([0.99, 0.7, 0.4, 0.01, 1e-6]).round(5):
        if scipy_law.sf(point) > 0:
            rate = scipy_law.pdf(point) / scipy_law.sf(point)
            assert float(hazard(law, at=point)) == pytest.approx(rate, rel=1e-8)
            assert float(hazard(law).subs(x, point)) == pytest.approx(rate, rel=1e-7)
            assert rate <= top.upper * (1 + 1e-9)
    if top.attained:
        assert float(hazard(law, at=top.at)) == pytest.approx(float(top), rel=1e-11)


@every_law
@pytest.mark.parametrize("draws", [1, 7])
def test_expected_max_matches_an_integral_over_quantiles(law, scipy_law, draws):
    def part(low, high):
        return integrate.tanhsinh(lambda u: scipy_law.isf(u) * draws * (1 - u) ** (draws - 1), low, high).integral

    value = expected_max(law, draws)
    assert float(value) == pytest.approx(part(0, 0.5) + part(0.5, 1), rel=1e-8, abs=1e-8)
    if value.at_most is not None:
        assert float(value.at_most) >= float(value) - 1e-12


@every_law
def test_closed_forms_lie_in_the_certified_enclosures(law, scipy_law):
    pairs = [(hazard_sup(law), certified_hazard_sup(law, sympy.S.Zero, 12))]
    pairs += [(expected_max(law, draws), certified_expected_max(law, draws, 12)) for draws in (1, 3, 1000)]
    for stated, certified in pairs:
        assert certified.evidence == "certified"
        assert certified.lower <= stated.upper
        assert stated.lower <= certified.upper
    assert pairs[0][0].attained == pairs[0][1].attained


@every_law
def test_no_law_beats_the_exponential(law, scipy_law):
    gain = expected_max(law, 7).upper - mean(law).lower
    assert hazard_sup(law).upper * gain >= sum(Fraction(1, k) for k in range(2, 8))


@every_law
def test_shifting_and_scaling_leave_the_bound_unchanged(law, scipy_law):
    low, high = law.ends
    moved = Law(law.survival.subs(x, (x - 5) / 3), (3 * low + 5, 3 * high + 5))
    first, second = (theory.bound(theory.FTPL(noise, estimator="exact"), 7, 5000) for noise in (law, moved))
    assert first.theorem == second.theorem
    # The generalised hazard's exponent is chosen from samples, which move with the law.
    assert float(first) == pytest.approx(float(second), rel=1e-3 if first.theorem == "generalized-hazard" else 1e-11)


@every_law
def test_laws_are_immutable_values(law, scipy_law):
    assert read_law(repr(law)) == law == pickle.loads(pickle.dumps(law))
    assert hazard(pickle.loads(pickle.dumps(law))) == hazard(law)
    with pytest.raises(AttributeError, match="immutable"):
        law.shape = 3


def test_frechet_supremum_against_mpmath():
    with mpmath.workdps(40):
        rate = lambda z: 3 * z**-4 / mpmath.expm1(z**-3)  # noqa: E731
        at = mpmath.findroot(lambda z: mpmath.diff(rate, z), 1.1)
        top = hazard_sup(Frechet(3), digits=30)
        assert top.lower - Fraction(1, 10**35) <= Fraction(str(rate(at))) <= top.upper + Fraction(1, 10**35)
        assert float(top.at) == pytest.approx(float(at), rel=1e-14)


def test_symbols_stay_symbols():
    alpha, N = sympy.Symbol("alpha", positive=True), theory.N
    assert expected_max(Frechet(alpha), N).expr == N ** (1 / alpha) * sympy.gamma(1 - 1 / alpha)
    assert expected_max(Exponential(), sympy.Symbol("N")).expr == sympy.harmonic(N)
    assert hazard_sup(Frechet(alpha)).expr.has(sympy.LambertW)
    unknown = expected_max(Gamma(2.5, 0.5), N)
    assert (unknown.expr, unknown.lower) == (None, None)
    assert float(unknown.at_most.subs(N, 1000)) == pytest.approx(27.30, abs=0.005)
    assert float(expected_max(Frechet("log(N)"), 3)) == pytest.approx(28.94, abs=0.005)


@pytest.mark.parametrize(
    ("survival", "support", "attained", "at"),
    [
        ("1/(1+x^3)", (0, "oo"), True, 2 ** (1 / 3)),
        ("(1+x)*exp(-2*x)", (0, "oo"), False, math.inf),
        ("x^-2", (1, "oo"), True, 1),
        ("exp(-sqrt(x))", (0, "oo"), False, 0),
        ("(1 - tanh(x))/2", ("-oo", "oo"), False, math.inf),
        ("Min(1, exp(2 - x))", ("-oo", "oo"), True, 2),
    ],
)
def test_where_the_supremum_is(survival, support, attained, at):
    top = hazard_sup(Law(survival, support))
    assert (top.attained, float(top.at)) == (attained, pytest.approx(at))


@pytest.mark.parametrize(
    ("survival", "support", "cause"),
    [
        ("1/2 + exp(-x)/2", (0, "oo"), "must end at 0"),
        ("exp(-x)*(1+3*x)", (0, "oo"), "increases at x"),
        ("1/(1+exp(x))", (0, "oo"), "must start at 1"),
        ("1 - x/4 if x < 1 else exp(-x)", (0, "oo"), "jumps from 3/4"),
        ("exp(-x)*(x-3)/(x-3)", (0, "oo"), "defined"),
        ("exp(-sqrt(x-1)^2-1)", (0, "oo"), "x - 1 must be nonnegative"),
        ("exp(-floor(x))", (0, "oo"), "floor"),
        ("exp(-a*x)", (0, "oo"), "a is unknown"),
        ("1 - x", (1, 0), "support"),
        ("exp(-x) + x^2*exp(-10^6*(x-7)^2)/10^6", (0, "oo"), "increases at x = 6.99"),
    ],
)
def test_a_formula_that_is_no_law_is_refused(survival, support, cause):
    with pytest.raises(ValueError, match=cause):
        Law(survival, support)


def test_a_closed_form_in_symbols_carries_its_conditions():
    assert (str(hazard_sup(Gamma("k"))), hazard_sup(Gamma("k")).lower) == ("1 if k >= 1", None)
    assert str(mean(Frechet("a"))).endswith(" if a > 1")
    assert str(mean(Gamma("k"))) == "k"


def test_a_peak_far_out_in_a_light_tail():
    best = optimize.minimize_scalar(lambda z: stats.t.logsf(z, 1000) - stats.t.logpdf(z, 1000), bounds=(20, 40))
    assert float(hazard_sup(theory.StudentT(1000))) == pytest.approx(math.exp(-best.fun), rel=1e-10)


def test_numbers_beyond_floats_and_limits():
    huge = mean(theory.Weibull("1/200"))
    assert (huge.text(4), huge.as_json()["value"]) == ("7.887e374", None)
    with pytest.raises(ValueError, match="too large for a float"):
        float(huge)
    with pytest.raises(ValueError, match="at most 100,000"):
        expected_max(Gamma(10**9), 2)
    assert float(mean(Law("+".join(f"exp(-{k}*x)/50" for k in range(1, 51))))) == pytest.approx(4.499205338329425 / 50)


def test_many_draws_from_a_formula_that_cancels():
    # Student's law with 2 degrees of freedom has Z = (2U − 1)/√(2U(1 − U)) for a uniform U.
    draws = 10**12
    with mpmath.workdps(40):
        half = mpmath.mpf(1) / 2
        truth = draws * (2 * mpmath.beta(draws + half, half) - mpmath.beta(draws - half, half)) / mpmath.sqrt(2)
    student = Law("1/2 - x/(2*sqrt(2 + x^2))", ("-oo", "oo"))
    assert float(expected_max(student, draws)) == pytest.approx(float(truth), rel=1e-12)
    secant = Law(cdf="2/pi*atan(exp(x))", support=("-oo", "oo"))
    assert float(expected_max(secant, draws)) == pytest.approx(
        math.log(2 * draws / math.pi) + 0.5772156649015, rel=1e-11
    )


def test_the_arcsine_law():
    assert float(expected_max(Law(cdf="2/pi*asin(sqrt(x))", support=(0, 1)), 2)) == pytest.approx(0.5 + 2 / math.pi**2)


def test_heavy_tails():
    assert mean(Law("1/(1+x)")).lower == math.inf
    assert expected_max(theory.StudentT(1), 2).lower == math.inf
    assert mean(Law(cdf="1/(1-x)", support=("-oo", 0))).upper == -math.inf
    assert float(expected_max(Law(cdf="1/(1-x)", support=("-oo", 0)), 3)) == pytest.approx(-0.5)
    with pytest.raises(ValueError, match="undefined"):
        mean(Law("1/2 - atan(x)/pi", ("-oo", "oo")))


def test_undecided_is_still_a_true_enclosure():
    # The hazard 2 + sin(x) − 1/(1+x) climbs towards 3 and has no limit.
    top = hazard_sup(Law("(1+x)*exp(cos(x) - 1 - 2*x)", (0, "oo")), digits=30)
    assert top.lower <= 3 <= top.upper
    assert top.evidence == "undecided"
    with pytest.raises(ValueError, match="undecided"):
        float(top)


def test_mirror_and_condition():
    assert float(hazard_sup(theory.mirror(theory.Pareto(2)))) == 2
    assert float(expected_max(theory.mirror(Exponential()), 2)) == pytest.approx(0.75)
    assert float(mean(theory.condition(Gaussian(), above=0))) == pytest.approx(math.sqrt(2 / math.pi))
    assert float(mean(theory.condition(theory.Pareto(2), above=0.5))) == pytest.approx(1.5)
    assert float(mean(theory.condition(theory.mirror(Frechet(2)), 0))) == pytest.approx(math.sqrt(math.pi))
    with pytest.raises(ValueError, match=r"\[0, oo\)"):
        theory.mirror(Gaussian())
    with pytest.raises(ValueError, match="above"):
        theory.condition(theory.Uniform(), above=1)


def test_threads_agree_and_leave_precision_alone():
    def constants(shape):
        law = Law(f"1/(1+x^({shape}))")
        return hazard_sup(law).enclosure, expected_max(law, 5).enclosure

    shapes = [f"{k}/7" for k in range(15, 21)]
    with mpmath.workprec(77), flint.ctx.workprec(99):
        cap = flint.ctx.cap
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(constants, shapes))
        assert (mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap) == (77, 99, cap)
    certified_hazard_sup.cache_clear()
    certified_expected_max.cache_clear()
    assert together == list(map(constants, shapes))
