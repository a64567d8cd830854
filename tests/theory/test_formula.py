"""Reading users' text: exactly, or with a clear refusal, and never by running it."""

import contextlib
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import theory
from theory.bounds.catalogue import read_algorithm
from theory.exact.formula import parse
from theory.exact.parameters import exact


@pytest.mark.parametrize(
    ("given_value", "expected"),
    [
        (0.1, Rational(1, 10)),
        (1.0000000000000002, Rational(10**16 + 2, 10**16)),
        (np.float32(0.1), Rational(1, 10)),
        (np.int64(3), 3),
        (Decimal("0.25"), Rational(1, 4)),
        (Fraction(2, 7), Rational(2, 7)),
        ("0.12345678901234567890123", Rational(12345678901234567890123, 10**23)),
        ("1e-3", Rational(1, 1000)),
        ("2^-1 × 3 − 1", Rational(1, 2)),
        ("-2^2", -4),
        ("ln(N)", sympy.log(theory.N)),
        (sympy.Symbol("T") * 0.1, theory.T / 10),
    ],
)
def test_parameters_are_exact(given_value, expected):
    assert exact(given_value, "eta") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os').getcwd()", "is not a number"),
        ("x.real", "is not a number"),
        ("[x for x in (1,)]", "is not a number"),
        ("eval(1)", "not one of the functions"),
        ("2x", r"write a product with \*"),
        ("1/(1+x", "cannot read"),
        ("", "cannot read"),
        ("1 # x", "without #"),
        ("1/0", "undefined"),
        ("log(-1)", "undefined"),
        ("(-8)^(1/3)", "undefined"),
        ("9^9^9^9", "within"),
        ("1e999999999", "within"),
        ("log(exp(exp(exp(20)))-1)", "within"),
        ("gamma(10^9)", "within"),
        ("((2*x)^1000)^1000", "within"),
        ("(x^10000)^10000", "power is larger"),
        ("x+" * 3000 + "x", "characters"),
        ("sin(" * 60 + "x" + ")" * 60, "too large"),
        ("(" * 1000 + "x" + ")" * 1000, "cannot read"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


def test_numbers_that_sympy_would_expand_for_ever():
    assert float(theory.Value.exact(exact("12^0.123456789012345", "eta"))) == pytest.approx(12**0.123456789012345)
    assert float(theory.bound(theory.FTRL(theory.Tsallis(0.123456789012345)), 12, 10**9)) > 0
    assert float(theory.expected_max(theory.Exponential(), 10**18)) == pytest.approx(42.0237473)


TOKENS = [
    *"xNTp012789.,+-*/^()()[]<='\" ",
    "1e300",
    "1e-300",
    "oo",
    " if ",
    " else ",
    "True",
    "None",
    "scale=",
]
TOKENS += [
    f"{name}(" for name in ("exp", "log", "sqrt", "gamma", "Min", "Abs", "Piecewise", "LambertW", "tan", "ceiling")
]
TOKENS += [f"{name}(" for name in ("Exp3", "FTPL", "FTRL", "Frechet", "Tsallis", "Law", "Regularizer", "mirror")]

well_formed = st.recursive(
    st.sampled_from(["x", "N", "0", "1", "-1", "2", "0.5", "999", "1e300", "1e-300", "pi", "e", "oo"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/^"), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(["exp", "log", "sqrt", "gamma", "harmonic", "LambertW", "tan", "floor", "erfc"]),
            inner,
        )
        | st.builds("({} if {} < {} else {})".format, inner, inner, inner, inner)
        | st.builds("Max({}, {})".format, inner, inner)
    ),
    max_leaves=8,
)


@given(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join) | well_formed | st.text(max_size=20))
@settings(max_examples=20 * settings().max_examples)
def test_any_text_gives_a_result_or_a_value_error(text):
    for template in ("{}", "Exp3({})", "FTPL(Frechet({}))", "FTPL(Law({}))"):
        with contextlib.suppress(ValueError):
            assert isinstance(read_algorithm(template.format(text)), theory.Algorithm)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Exp4()", "did you mean Exp3"),
        ("FTPL(Freshet(2))", "did you mean Frechet"),
        ("Exp3(rate=1)", r"Exp3 takes \(eta\)"),
        ("Exp3(eta=1, eta=2)", "twice"),
        ("FTPL()", "missing"),
        ("Frechet(2)", "must be an algorithm"),
        ("FTPL(Tsallis(0.5))", "law must be"),
    ],
)
def test_bad_algorithms_are_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_algorithm(text)
