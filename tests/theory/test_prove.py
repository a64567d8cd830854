"""The prover's interface: what it reads, what it returns, and its command."""

import json
import pickle
from fractions import Fraction

import pytest
import sympy
from click.testing import CliRunner

import theory
from sims.cli.conventions import Status
from sims.cli.prove import prove as command
from theory import prove
from theory.prover import deciding


@pytest.mark.parametrize(
    ("inequality", "where", "outcome"),
    [
        ("x^2 >= 0", None, "proved"),
        ("x^2 > 0", None, "refuted"),
        ("x^2 > 0", "x != 0", "proved"),
        ("(7*x - 3)^2*exp(x) > 0", None, "refuted"),
        ("log(1+x) < x", "x > 0", "proved"),
        ("log(1+x) < x", "x >= 0", "refuted"),
        ("x/(1+x) <= log(1+x) <= x", "x > -1", "proved"),
        ("x/(1+x) <= log(1+x) <= x/2", "x > -1", "refuted"),
        ("log(6) <= log(2) + log(3)", None, "proved"),
        ("log(6) < log(2) + log(3)", None, "refuted"),
        ("N + T + t + p + delta > 0", None, "refuted"),
        ("n^2 >= n", None, "refuted"),
        ("n >= 1", "n positive integer", "proved"),
        ("n + 1 <= m", "m, n integers, n < m", "proved"),
        ("n^2 > n", "integer n >= 1", "refuted"),
        ("x*y*z <= 1", "x, y, z in (0, 1]", "proved"),
        ("p*q <= 1/4", "p + q = 1", "proved"),
        ("x*y < 1", "0 < x < oo and 0 < y < 1/x", "proved"),
        ("x + y <= sqrt(2)", "x^2 + y^2 <= 1", "proved"),
        ("y >= 1", "y + exp(y) >= exp(y) + x^2 + 1", "proved"),
        ("(x if x > 0 else -2*x) >= abs(x)", None, "proved"),
        ("(1 if x > 0 else 0) + (1 if x < 0 else 0) >= 1", None, "refuted"),
        ("abs(sin(x)) <= abs(x)", None, "proved"),
        ("x <= ceil(x) < x + 1", None, "proved"),
        ("floor(x) < x", None, "refuted"),
        ("gamma(n+1) >= (n/e)^n", "n >= 1", "proved"),
        ("a/(b+c) + b/(a+c) >= 0", "a, b, c > 0", "proved"),
        ("erfc(x) <= exp(-x^2)/(x*sqrt(pi))", "x > 0", "proved"),
    ],
)
def test_outcomes(inequality, where, outcome):
    assert prove(inequality, where).outcome == outcome


@pytest.mark.parametrize("where", ["n integer", "n is an integer", "integer n", "n in Z", "n ∈ ℤ", "n: int"])
def test_spellings_of_an_integer(where):
    assert prove("n^2 >= n", where).outcome == "proved"


def test_a_witness_names_every_variable_with_a_fraction():
    witness = prove("2^n >= n^2 + 0*y", ["n integer", "n >= 0", "y = 1/3"]).witness
    assert witness == {"n": 3, "y": Fraction(1, 3)}
    assert all(type(value) is Fraction for value in witness.values())


def test_sympy_symbols_bring_their_assumptions_and_floats_are_decimals():
    verdict = prove(sympy.log(theory.N) <= theory.N - 1)
    assert (verdict.outcome, verdict.where) == ("proved", ("N > 0", "N integer"))
    y = sympy.Symbol("y")
    assert prove(y <= sympy.Rational(1, 10), y <= 0.1).outcome == "proved"


def test_only_a_decided_verdict_has_a_truth_value(monkeypatch):
    assert prove("exp(x) > 0")
    assert not prove("exp(x) > 1")
    monkeypatch.setattr(deciding, "FIRST_PROOF_WORK", 1)
    monkeypatch.setattr(deciding, "PROOF_WORK", 1)
    verdict = prove("exp(x) >= 1 + x")
    assert "budget" in str(verdict)
    with pytest.raises(ValueError, match="undecided"):
        bool(verdict)


def test_a_verdict_repeats_and_pickles():
    verdict = prove("exp(x) >= 1 + x")
    assert pickle.loads(pickle.dumps(verdict)) == prove("exp(x) >= 1 + x")


@pytest.mark.parametrize(
    ("inequality", "where", "cause"),
    [
        ("x + 1", None, "not a comparison"),
        ("x == 1", None, "not a comparison"),
        ("2x > 1", None, r"write a product with \*"),
        ("f(x) > 1", None, "f is not one of the functions"),
        ("x > 0", "x is large", "not a comparison"),
        ("x > 0", 3, "text or a sympy relation"),
        (sympy.true, None, "evaluated to True"),
        (sympy.Symbol("k", even=True) > 1, None, "may assume only"),
        (sympy.Symbol("k") > sympy.Symbol("k", real=True), None, "two different symbols"),
        ("log(1+e) <= e", "e > 0", "e, E and pi are constants"),
        ("p*q <= 1", "0 <= p, q <= 1", "two ways"),
        ("x > 5", ["x > 1", "x < 0"], "no values satisfy"),
        ("x > 5", ["x < y", "y < z", "z < x"], "no values satisfy"),
        ("n > 5", ["n integer", "0 < n < 1"], "no values satisfy"),
        ("Piecewise((1, x > 0)) > 0", None, "must be True"),
        ("LambertW(x) >= LambertW(x)", None, "cannot use LambertW"),
    ],
)
def test_bad_input_names_its_cause(inequality, where, cause):
    with pytest.raises(ValueError, match=cause):
        prove(inequality, where)


@pytest.mark.parametrize(
    ("arguments", "status", "outcome"),
    [
        (["-log(x) >= 1 - x", "--where", "x > 0"], Status.DONE, "proved"),
        (["--where", "-1 <= x", "--where", "x <= 1", "-x < 1"], Status.REFUTED, "refuted"),
        (["x/x >= 1"], Status.UNDECIDED, "undecided"),
    ],
)
def test_the_command(arguments, status, outcome):
    result = CliRunner().invoke(command, arguments, standalone_mode=False)
    assert (result.return_value, result.output.partition(":")[0]) == (status, outcome)
    data = json.loads(CliRunner().invoke(command, [*arguments, "--json"], standalone_mode=False).output)
    assert (data["outcome"], data["witness"]) == (outcome, {"x": "-1"} if outcome == "refuted" else None)


def test_a_tower_of_constants_is_never_built():
    assert "too large" in str(prove("x^x^x^x >= x", "x >= 1000"))
