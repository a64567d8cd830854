"""A value never prints on the wrong side."""

import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import theory
from theory.exact.balls import Enclosure
from theory.exact.value import Value


@given(st.integers(2, 10**6), st.integers(-12, 12), st.integers(1, 40))
def test_bounds_round_outward(number, exponent, digits):
    square = number * Fraction(100) ** exponent
    root = sympy.sqrt(sympy.Rational(square))
    up, down = Value.exact(root, rounding="up"), Value.exact(root, rounding="down")
    assert Fraction(down.text(digits)) ** 2 <= square <= Fraction(up.text(digits)) ** 2
    assert Fraction(float(down)) ** 2 <= square <= Fraction(float(up)) ** 2
    assert Fraction(up.text(digits)) <= Fraction(down.text(digits)) * (1 + Fraction(10, 10**digits))


def test_each_kind_of_value_has_its_direction():
    assert theory.bound(theory.Exp3(), 10, 10_000).value.latex(4) == "678.7"  # 678.614...
    assert theory.lower_bound(2, 1000).latex(2) == "2.2"  # 2.236...
    assert theory.lower_bound(10, 10_000).latex(2) == "15"  # 15.81...
    assert theory.mean(theory.Gumbel()).latex(2) == "0.58"
    assert theory.bound(theory.FTRL(theory.Tsallis(0.5)), 2, 100, theorem="alt.cor-3.2").value.latex() == "40"


def test_only_known_digits_are_printed():
    value = Value.enclosed(Enclosure(Fraction("1.23449"), Fraction("1.23451")), 4)
    assert value.evidence == "certified"
    assert len(value.text(12)) <= len("1.2345")


def test_a_value_too_small_to_tell_from_zero_does_not_print_as_zero():
    assert theory.mean(theory.Law("1/(1+exp(x - 10^-35))", ("-oo", "oo"))).text().startswith("0 +- ")
    assert theory.survival(theory.Gumbel(), at=10**6).text().startswith("0 +- ")
    assert theory.mean(theory.Gaussian()).text() == "0"


def test_undecided_never_passes_for_a_number():
    value = Value.enclosed(Enclosure(Fraction(1), math.inf), 12)
    assert "undecided" in value.latex()
    assert value.as_json()["value"] is None
    for use in (float, "{:.2f}".format):
        with pytest.raises(ValueError, match=r"undecided|format"):
            use(value)
