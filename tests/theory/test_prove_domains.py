"""A statement is never proved where it has no value."""

import pytest

from theory import prove
from theory.exact.formula import parse
from theory.exact.symbols import t


def test_a_power_records_the_exponent_that_lets_its_base_be_zero():
    assert [need.exponent for need in parse("x^t + log(x)").requirements] == [t, None]


@pytest.mark.parametrize(
    ("inequality", "where"),
    [
        ("x/x >= 1", None),
        ("sqrt(x)^2 >= x", None),
        ("exp(log(x)) >= x", "x >= 0"),
        ("x*log(x) >= x - 1", "x >= 0"),
        ("1/(x^2 - 2)^2 > 0", None),
        ("1/(x - y)^2 > 0", "x > 0, y > 0"),
        ("tan(x)^2 >= 0", "0 <= x <= 2"),
        ("x^y >= 0", "x >= 0, y >= -1"),
        ("(log(x)^2 if x > -1 else 0) >= 0", None),
        ("1/floor(x) > 0", "x >= 1/2"),
    ],
)
def test_a_statement_with_no_value_somewhere_is_undecided(inequality, where):
    verdict = prove(inequality, where)
    assert verdict.outcome == "undecided"
    assert "defined only where" in verdict.steps[0]


@pytest.mark.parametrize(
    ("inequality", "where"),
    [
        ("x^y >= 0", "x >= 0, y > 0"),
        ("(x*log(x) if x > 0 else 0) >= x - 1", "x >= 0"),
        ("sqrt((x - y)^2 + z^2) >= z", None),
        ("x >= e", "log(x) >= 1"),
    ],
)
def test_the_edge_of_a_domain_is_allowed(inequality, where):
    assert prove(inequality, where).outcome == "proved"


def test_a_slope_proves_nothing_across_a_pole():
    assert prove("1/(1-u) - 1 >= 0", "0 <= u <= 2").witness["u"] > 1


@pytest.mark.parametrize("where", [["exp(x) + x^2 + cos(x) < x - 5*sin(x) - 4"], ["x integer", "x^2 = 2"]])
def test_conditions_that_nothing_satisfies_prove_nothing(where):
    try:
        outcome = prove("x^2 >= 0", where).outcome
    except ValueError as error:
        outcome = str(error)
    assert outcome.startswith(("undecided", "no values satisfy"))


def test_a_condition_keeps_the_powers_of_negative_numbers():
    assert prove("x > 0", ["n integer", "n >= 1", "x^n >= 1"]).outcome != "proved"
