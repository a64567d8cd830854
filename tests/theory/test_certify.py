"""Random formulas against mpmath's point values. A method may give up; it may never miss."""

import functools
import math
import random
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, S, atan, cos, erfc, exp, log, sin, sqrt, tanh

import theory
from theory.certify.expansions import LOGS, u
from theory.certify.integrals import _monomial_integral
from theory.certify.intervals import EVERYTHING
from theory.certify.rays import Ray, rays, y
from theory.certify.signs import is_positive_on
from theory.certify.suprema import Profile, supremum
from theory.certify.tails import limit, range_beyond
from theory.certify.taylor import TaylorForm
from theory.exact.balls import precision
from theory.exact.held_functions import GammaTail, StudentTail

FORMULAS_PER_EXAMPLE = 6


def positive_formula(choose, depth):
    """A formula that is defined and positive for u > 0."""
    if depth == 0:
        return choose([u, u, u, 1 / u, S(2), Rational(1, 3), u + 1])
    a, b = positive_formula(choose, depth - 1), positive_formula(choose, choose(range(depth)))
    forms = [
        lambda: a + b,
        lambda: a * b,
        lambda: a / b,
        lambda: a ** choose([S.Half, S(2), Rational(-3, 2), S(5)]),
        lambda: exp(-a),
        lambda: log(1 + a),
        lambda: 1 - exp(-a),
        lambda: sqrt(a**2 + b) - a,
        lambda: 2 + choose([sin, cos])(a),
        lambda: choose([atan, tanh, erfc])(a),
        lambda: GammaTail(choose([S.Half, Rational(7, 2)]), a),
        lambda: StudentTail(S(3), a - b),
    ]
    return choose(forms)()


def formulas(seed):
    choose = random.Random(seed).choice
    drawn = (
        positive_formula(choose, 2) - choose([0, 1]) * positive_formula(choose, 2) for _ in range(FORMULAS_PER_EXAMPLE)
    )
    return [formula for formula in drawn if formula.has(u)]


def gamma_tail(shape, z):
    halves = (mpmath.mpf(k) + 0.5 for k in range(int(shape)))
    return mpmath.erfc(mpmath.sqrt(z)) + sum(z**a * mpmath.exp(-z) / mpmath.gamma(a + 1) for a in halves)


def student_3_tail(df, z):
    return 0.5 - (mpmath.atan(z / mpmath.sqrt(3)) + z * mpmath.sqrt(3) / (3 + z * z)) / mpmath.pi


def in_mpmath(formula):
    """With elementary forms of the two tails, which mpmath's general ones can take minutes over."""
    return sympy.lambdify(
        u, formula, [{"GammaTail": gamma_tail, "StudentTail": student_3_tail}, "mpmath"], use_imps=False
    )


@functools.cache
def gauss_rule():
    with mpmath.workdps(60):
        return mpmath.gauss_quadrature(24, "legendre01")


def assert_holds(interval, formula, point):
    function = in_mpmath(formula)
    with mpmath.workdps(300):
        value = function(mpmath.mpf(point.numerator) / point.denominator)
        low, high = (
            mpmath.mpf(end.numerator) / end.denominator if isinstance(end, Fraction) else end for end in interval
        )
        slack = mpmath.mpf(10) ** -150
        assert low - slack <= value <= high + slack, (formula, point)


@given(st.integers(0, 10**9), st.sampled_from([1, 3, 20, 1000]))
@settings(max_examples=2 * settings().max_examples)
def test_tail_ranges_hold_every_later_value(seed, start):
    for formula in formulas(seed):
        with precision(200):
            found = range_beyond(formula, Fraction(start)).enclosure()
        for factor in (1, Fraction(11, 10), 2, 7, 100):
            assert_holds(found, formula, Fraction(start) * factor)


@given(
    st.integers(0, 10**9),
    st.sampled_from([Fraction(1, 50), Fraction(1), Fraction(30)]),
    st.sampled_from([2, 9, 200]),
)
def test_taylor_forms_hold_the_box(seed, low, parts):
    high = low + low / parts
    for formula in formulas(seed):
        with precision(200):
            form = TaylorForm(formula, u, low, high, 6)
            values, average = form.range().enclosure(), form.average().enclosure()
        for step in range(5):
            assert_holds(values, formula, low + (high - low) * step / 4)
        if average.upper - average.lower < 1e-3:
            with mpmath.workdps(60):
                nodes, weights = gauss_rule()
                function = in_mpmath(formula)
                mean = sum(
                    w * function(low.numerator * (1 + z / parts) / low.denominator)
                    for z, w in zip(nodes, weights, strict=True)
                )
            assert (
                float(average.lower) - 1e-14 * (1 + abs(mean)) <= mean <= float(average.upper) + 1e-14 * (1 + abs(mean))
            )


@given(st.integers(0, 10**9))
@settings(max_examples=settings().max_examples // 4)
def test_suprema_and_signs_agree_with_point_values(seed):
    halves = rays(S.One, S(5))
    for formula in formulas(seed)[:3]:
        peak = supremum([Profile(ray, ray.pull(formula, u)) for ray in halves], 8)
        sign = is_positive_on(formula, u, halves, strict=True)
        for step in range(1, 13):
            assert_holds((0 if sign.holds else -math.inf, peak.ends.upper), formula, 1 + Fraction(step, 3))
        if peak.attained:
            at, slack = Fraction(str(peak.at)), abs(peak.ends.lower) / 10**9
            assert_holds((peak.ends.lower - slack - Fraction(1, 10**20), math.inf), formula, at)
        if sign.holds is False:
            assert_holds((-math.inf, 0), formula, Fraction(str(sign.at)))


@given(st.integers(2, 9), st.integers(11, 60), st.integers(1, 99), st.integers(1, 10**6))
@settings(max_examples=settings().max_examples // 2)
def test_integrals_match_beta_functions(power, tenths, percent, draws):
    # A Dagum law's maximum is a Dagum law, and the mean of a mixture is the mixture of the means.
    shape, share = Rational(tenths, 10), Rational(percent, 100)
    dagum = theory.Law(cdf=f"(1 + x^(-{shape}))^(-{power})")
    mixture = theory.Law(f"{share}*(1+x)^(-{shape}) + {1 - share}*exp(-(x/{power})^2)")
    with mpmath.workdps(40):
        a = mpmath.mpf(tenths) / 10
        top = draws * power * mpmath.beta(draws * power + 1 / a, 1 - 1 / a)
        mixed = (percent / (a - 1) + (100 - percent) * power * mpmath.sqrt(mpmath.pi) / 2) / 100
        for value, truth in ((theory.expected_max(dagum, draws), top), (theory.mean(mixture), mixed)):
            assert value.evidence == "certified"
            assert value.lower <= Fraction(str(truth)) <= value.upper


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (u * (sqrt(u**2 + 1) - u), S.Half),
        ((1 + 1 / u) ** u, sympy.E),
        (u**3 * (1 - (1 + u**-3) ** -2), 2),
        (exp(2 * u) * (1 - tanh(u)), 2),
        (u * exp(u**2) * erfc(u), 1 / sqrt(sympy.pi)),
        (exp(u) * (1 - exp(-exp(-u))), 1),
        (log(u + 1) / log(u), 1),
        (u ** Rational(1, 1000) / log(u) ** 9, sympy.oo),
        (log(log(u)) - log(log(u**2)), -log(2)),
        (sin(u) / u, 0),
    ],
)
def test_limits(formula, expected):
    assert limit(formula).exact == expected


def test_no_limit_is_claimed_for_an_oscillation():
    assert limit(sin(u)).exact is None
    assert limit(u * sin(u)).interval.enclosure() == EVERYTHING.enclosure()
    assert limit(u * (1 + sin(u))).exact is None


def test_a_double_zero_is_not_positive():
    ray = [Ray(S.Zero, S.One, math.inf)]
    assert is_positive_on(y**2 - 6 * y + 9, y, ray, strict=False).holds
    assert not is_positive_on(y**2 - 6 * y + 9, y, ray, strict=True).holds
    assert is_positive_on(y**2 - 6 * y + 9 - Rational(1, 10**12), y, ray, strict=False).holds is False


def slow_maximum(a, k, N):
    """E max for the survival function (1+x)^−a·(1+log(1+x))^k, by mpmath in v = log(1+x)."""

    def integrand(v):
        return -mpmath.expm1(N * mpmath.log1p(-mpmath.exp(-a * v) * (1 + v) ** k)) * mpmath.exp(v)

    # Beyond v = 200 the maximum's tail is N times the law's, to 60 digits.
    near = mpmath.quad(integrand, [0, 0.01, 0.1, *range(1, 41), 60, 100, 200])
    if a == 1:
        return near - N * 201 ** (k + 1) / (k + 1)
    return near + N * mpmath.quad(lambda v: mpmath.exp((1 - a) * v) * (1 + v) ** k, [200 * 2**j for j in range(12)])


@pytest.mark.parametrize(
    ("a", "k", "N"), [("1", "-2", 1), ("1", "-1.5", 10**12), ("1.001", "1", 10), ("1.01", "-0.5", 1000)]
)
def test_tails_that_are_barely_integrable(a, k, N):
    value = theory.expected_max(theory.Law(f"(1+x)^(-{a}) * (1+log(1+x))^({k})"), N)
    assert value.evidence == "certified"
    with mpmath.workdps(30):
        assert value.lower <= Fraction(str(slow_maximum(mpmath.mpf(a), mpmath.mpf(k), N))) <= value.upper


@pytest.mark.parametrize(("a", "k"), [(-2, -1), (-1.25, 3), (-3, 0.5)])
def test_the_integral_of_a_tail_with_an_iterated_logarithm(a, k):
    monomial = -LOGS[0] + Rational(a) * LOGS[1] + Rational(k) * LOGS[2]  # (log u)^a·(log log u)^k / u
    with precision(200):
        found = _monomial_integral(monomial, Fraction(100)).enclosure()
    with mpmath.workdps(30):
        ends = [mpmath.log(mpmath.log(100)), 5, 20, 100, mpmath.inf]
        truth = float(mpmath.quad(lambda v: mpmath.exp((a + 1) * v) * v**k, ends))
    assert (float(found.lower), float(found.upper)) == pytest.approx((truth, truth), rel=1e-14)


def test_a_tail_range_holds_a_hump_that_is_yet_to_come():
    formula = log(u) ** 3 / sqrt(sqrt(u))  # rises until u = e^12
    with precision(200):
        found = range_beyond(formula, Fraction(3)).enclosure()
    assert float(found.upper) == pytest.approx((12 / math.e) ** 3, rel=1e-12)
    assert found.lower == 0


def test_many_draws_of_a_law_whose_left_tail_cancels():
    larger_of_two = theory.Law("erfc(x/sqrt(2)) * (1 - erfc(x/sqrt(2))/4)", ("-oo", "oo"))
    value, same = theory.expected_max(larger_of_two, 10**12), theory.expected_max(theory.Gaussian(), 2 * 10**12, 20)
    assert value.evidence == "certified"
    assert value.lower <= same.upper
    assert same.lower <= value.upper
