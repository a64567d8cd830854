"""Printing never changes a value: text and LaTeX are read back and compared with the formula."""

import math
import re
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import E, EulerGamma, Rational, ceiling, exp, log, sqrt

import theory
from theory import N, T, delta, x
from theory.bounds.catalogue import RANKED, read_algorithm
from theory.exact.balls import enclose
from theory.exact.formula import parse
from theory.exact.held_functions import GammaTail, HeldDecimal, gamma, harmonic, lambert, power
from theory.exact.printing import number_text, to_latex, to_text
from theory.exact.printing.decimals import shortened

alpha = sympy.Symbol("alpha", positive=True)
POINT = {N: Fraction(7), T: Fraction(1234), delta: Fraction(1, 13), x: Fraction(-3, 7), alpha: Fraction(5, 3)}
SYMBOLS = {symbol.name: symbol for symbol in POINT}


class LatexReader:
    """Evaluates LaTeX as a mathematician reads it, and refuses what could be read in two ways."""

    def __init__(self, latex):
        silent = r"\\(?:left|right|bigl|bigr|allowbreak)(?![a-z])|\\,"
        plain = re.sub(silent, " ", latex).replace(r"\gamma_{0}", r"\euler")
        self.tokens = [*re.findall(r"\\[a-zA-Z]+|[\d.]+|\S", plain), "}"]
        self.atoms = {(s.name if len(s.name) == 1 else "\\" + s.name): mpmath.mpmathify(v) for s, v in POINT.items()}
        self.atoms |= {"e": mpmath.e, r"\pi": mpmath.pi, r"\euler": mpmath.euler}
        self.value = self.until("}")
        assert not self.tokens

    def takes(self, *tokens):
        return self.tokens.pop(0) if self.tokens[0] in tokens else None

    def until(self, end):
        total = -self.term() if self.takes("-") else self.term()
        while sign := self.takes("+", "-"):
            total += self.term() if sign == "+" else -self.term()
        assert self.takes(end)
        return total

    def term_ends(self):
        return self.tokens[0] in ("+", "-", ")", "]", "}", r"\rceil")

    def term(self):
        product = self.power()
        while not self.term_ends():
            if self.takes("/"):
                product /= self.power()
                assert self.term_ends(), "a/bc is ambiguous"
            else:
                assert not self.tokens[0][0].isdigit(), "digits run together"
                self.takes(r"\cdot", r"\times")
                product *= self.power()
        return product

    def power(self):
        base = self.atom()
        return base ** self.atom() if self.takes("^") else base

    def atom(self):
        token = self.tokens.pop(0)
        closing = {"(": ")", "[": "]", "{": "}"}
        functions = {r"\sqrt": mpmath.sqrt, r"\exp": mpmath.exp, r"\Gamma": mpmath.gamma}
        if token in closing:
            return self.until(closing[token])
        if token in functions:
            return functions[token](self.atom())
        if token == r"\log":
            is_bare, argument = self.tokens[0] != "(", self.atom() if self.tokens[0] == "(" else self.power()
            assert self.term_ends() or not is_bare, "log N x is ambiguous"
            assert self.tokens[0] != "^", "log(x)^2 is ambiguous"
            return mpmath.log(argument)
        if token == r"\frac":
            return self.atom() / self.atom()
        if token == r"\lceil":
            return mpmath.ceil(self.until(r"\rceil"))
        if token in "HW" and self.takes("_"):
            index = self.atom()
            return mpmath.harmonic(index) if token == "H" else mpmath.lambertw(self.atom(), int(index)).real
        return self.atoms[token] if token in self.atoms else mpmath.mpf(token)


def assert_prints_its_value(expr, width):
    lower, upper = enclose(expr, 30, POINT, most_bits=1024)
    read_lower, read_upper = enclose(parse(to_text(expr), SYMBOLS).expr, 30, POINT)
    assert max(abs(read_lower - lower), abs(read_upper - upper)) <= abs(lower) / 10**25, to_text(expr)
    with mpmath.workdps(150):
        latex = to_latex(expr, width=width)
        assert abs(LatexReader(latex).value / mpmath.mpmathify(lower) - 1) < 1e-25, latex


NUMBERS = st.builds(
    Rational, st.sampled_from([1, 2, 3, 17, 113, 10**4, 70029107]), st.sampled_from([1, 2, 3, 125, 10**9])
)
EXPONENTS = st.sampled_from(
    [2, -1, -2, "1/2", "-1/2", "3/2", "1/3", "113/125", alpha / 2, -1 / alpha, 1 / (1 + 1 / (1 + 1 / alpha))]
)
POSITIVE = st.recursive(
    st.sampled_from([N, T, delta, alpha, E, exp(-1), EulerGamma, log(N), harmonic(N), 2 * N - 1, alpha - 1, 1 - x])
    | NUMBERS
    | st.sampled_from(
        [
            HeldDecimal(Rational("1.5874010519683")),
            HeldDecimal(Rational("3.1e-9")),
            HeldDecimal(Rational(1, 3)),
        ]
    ),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=4).map(lambda factors: sympy.Mul(*factors)),
        st.builds(lambda a, b, c: sqrt(a) * sqrt(b) / sqrt(c), inner, inner, inner),
        st.builds(lambda a, b: a + b, inner, inner),
        st.builds(lambda a, b: a / b, inner, inner),
        st.builds(lambda a, b: power(a, sympy.S(b)), inner, EXPONENTS),
        inner.map(lambda a: log(1 + a)),
        inner.map(lambda a: exp(-1 / (1 + a))),
    ),
    max_leaves=7,
)
WIDTHS = st.sampled_from([math.inf, 12, 5])


@settings(max_examples=max(settings().max_examples, 150))
@given(POSITIVE, POSITIVE, st.sampled_from([0, 1, -1, x, -N - T]), WIDTHS)
def test_any_formula_prints_its_value(first, second, weight, width):
    lower, upper = enclose(expr := weight * first - second, 30, POINT, most_bits=1024)
    assume(1e-60 < abs(lower) < 1e60 and upper - lower < abs(lower) / 10**28)
    assert_prints_its_value(expr, width)


@pytest.mark.parametrize("algorithm", [*RANKED, 'FTRL(Tsallis("1/alpha"))', 'FTPL(Gamma("alpha"))'])
def test_every_symbolic_bound_prints_its_value(algorithm):
    for failure in (None, delta):
        for guarantee in theory.guarantees(read_algorithm(algorithm), delta=failure):
            for width in (math.inf, 10):
                assert_prints_its_value(guarantee.expr, width)


@pytest.mark.parametrize(
    ("expr", "latex"),
    [
        (sqrt(2 * N * T * log(N)), r"\sqrt{2NT\logN}"),
        (sqrt(T / 2), r"\sqrt{\frac{T}{2}}"),
        (1 / sqrt(N * T), r"\frac{1}{\sqrt{NT}}"),
        (N * T / (E * ceiling(sqrt(N * T))), r"\frac{NT}{e\left\lceil\sqrt{NT}\right\rceil}"),
        (sqrt(Rational(17, 2) * N * T * log(N + 1)), r"\sqrt{8.5NT\log(N+1)}"),
        (harmonic(N) - 1, "H_{N}-1"),
        (log(N) + EulerGamma, r"\logN+\gamma_{0}"),
        (N ** (1 / alpha) * gamma(1 - 1 / alpha), r"N^{1/\alpha}\,\Gamma(1-1/\alpha)"),
        (lambert(-exp(-alpha), sympy.S(-1)), r"W_{-1}(-e^{-\alpha})"),
        (gamma(alpha) * GammaTail(alpha, N), r"\Gamma(\alpha,N)"),
        (sympy.Dummy("h^*") ** 2, "(h^{*})^{2}"),
        (sympy.Symbol("Lhat_i") - sympy.Symbol("over"), r"\hat{L}_{i}-\mathrm{over}"),
        (sympy.Symbol("λ"), r"\lambda"),
    ],
)
def test_formulas_look_as_a_person_sets_them(expr, latex):
    assert to_latex(expr).replace(" ", "") == latex


def test_long_decimals_are_decimals_and_short_fractions_are_fractions():
    assert to_text(Rational("0.280116428") * N + Rational(1, 128)) == "0.280116428*N + 1/128"


def test_text_keeps_the_domain_of_two_roots():
    assert len(parse(to_text(sqrt(x) * sqrt(x - 1))).requirements) == 2


def test_only_decimals_that_a_bound_grows_with_are_shortened():
    c, up = HeldDecimal(Rational("1.23401")), HeldDecimal(Rational("1.235"))
    others = N / c - c * T + c * x + delta**c
    assert shortened(sqrt(c * N) + others, 4) == sqrt(up * N) + others


@pytest.mark.parametrize("digits", [1, 2, 4, 6])
def test_each_link_of_a_printed_guarantee_is_true(digits):
    guarantee = theory.bound(theory.FTPL(theory.Gamma(2.5)), N=7, T=1234)
    _, formula, value = re.split(r"\\leq? ", guarantee.latex(digits))
    assert guarantee.value.lower <= float(LatexReader(formula).value) <= float(value)
    assert len(formula) < len(to_latex(guarantee.expr))


@given(st.fractions(-(10**9), 10**9), st.integers(1, 12))
def test_numbers_round_outward(number, digits):
    assert Fraction(number_text(number, digits, "down")) <= number <= Fraction(number_text(number, digits, "up"))
