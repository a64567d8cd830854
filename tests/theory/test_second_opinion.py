"""A planted fault in the first route is never returned as an answer, and no call runs for ever."""

import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq

import theory
from theory import Law, Regularizer, prove
from theory.exact import deadline
from theory.exact.balls import Enclosure
from theory.prover import deciding
from theory.second_opinion.evaluator import NoValueError, Typed
from theory.smoothing.laws import constants
from theory.smoothing.regularizers import constants as regularizer_constants


def forget_constants():
    constants.certified_hazard_sup.cache_clear()
    constants.certified_expected_max.cache_clear()
    regularizer_constants.consistency_constant.cache_clear()


@pytest.fixture(autouse=True)
def nothing_remembered():
    forget_constants()
    yield
    forget_constants()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("-x^2 + 2^-x", lambda x: -(x**2) + 2**-x),
        ("arcsin(x) + acos(x/2)*arctan(x)", lambda x: mpmath.asin(x) + mpmath.acos(x / 2) * mpmath.atan(x)),
        ("log(x, 3) + log2(x) − log10(x)", lambda x: mpmath.log(x, 3) + mpmath.log(x, 2) - mpmath.log10(x)),
        ("Max(floor(10*x), ceil(x), abs(-e))", lambda x: mpmath.mpf(3)),
        ("GammaTail(2, x)*harmonic(x)", lambda x: mpmath.exp(-x) * (1 + x) * mpmath.harmonic(x)),
        ("StudentTail(1, x) + StudentTail(1, -9*x)", lambda x: 1 + (mpmath.atan(9 * x) - mpmath.atan(x)) / mpmath.pi),
        ("Piecewise((1/0, (x > 1) & (x < 2)), (pi, x == 0.3))", lambda x: +mpmath.pi),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_evaluator_agrees_with_mpmath(text, wanted):
    with ctx.workprec(100):
        found = arb(Typed(text, ["x"]).at({"x": fmpq(3, 10)}))
    assert float(found) == pytest.approx(float(wanted(mpmath.mpf("0.3"))), rel=1e-13)


@pytest.mark.parametrize("text", ["x^0", "1/x", "0*log(x)", "(x-1)^(x+1/2)", "sqrt(x-1)^2", "Piecewise((1, x > 0))"])
def test_the_evaluator_knows_where_there_is_no_value(text):
    with pytest.raises(NoValueError):
        Typed(text, ["x"]).at({"x": fmpq(0)})


@pytest.mark.parametrize(
    ("inequality", "where"),
    [
        ("x*y < 2*l", ["l > 0", "0 <= x <= 2*l", "0 <= y <= 1"]),
        ("p*q > 0", "p + q = 1, p >= 0, q >= 0"),
        ("x < 1234.5", "x in (0, 1234.5]"),
        ("abs(3*x - 17) > 0", None),
        ("n^2 > 2*n", "n integer, n > 1.5"),
        ("x*log(x) >= -1", "x >= 0"),
        ("1 > 2", None),
    ],
)
def test_a_false_proof_is_caught_on_an_edge(monkeypatch, inequality, where):
    monkeypatch.setattr(deciding, "_counterexample", lambda *_: None)
    monkeypatch.setattr(deciding._Attempt, "over_the_reals", lambda *_: [])
    monkeypatch.setattr(deciding, "LEAST_SPOT_CHECKS", deciding.MOST_SPOT_CHECKS)
    verdict = prove(inequality, where)
    assert verdict.outcome == "undecided"
    assert "our fault" in verdict.steps[0]


@pytest.mark.parametrize(
    ("inequality", "where"), [("x > 0", None), ("x < 0", "x < 0"), ("x < 0", "x integer"), ("log(x - 1) > 0", None)]
)
def test_a_false_witness_is_caught(monkeypatch, inequality, where):
    def planted(statement, *_):
        return statement.claims[0], {statement.variables[0]: Fraction(1, 2)}

    monkeypatch.setattr(deciding, "_counterexample", planted)
    verdict = prove(inequality, where)
    assert (verdict.outcome, verdict.witness) == ("undecided", None)
    assert "our fault" in verdict.steps[0]


def scaled(ends, factor):
    return Enclosure(ends.lower * factor, ends.upper * factor)


@pytest.mark.parametrize("factor", [Fraction(98, 100), Fraction(102, 100)], ids=float)
@pytest.mark.parametrize(
    ("law", "draws"),
    [
        (lambda: Law("0.9*GammaTail(100,x)+0.1/(exp(x)+x)"), 1),
        (lambda: Law(cdf="x^3/(1+x^3)"), 10**6),
        (theory.Gaussian, 10),
        (lambda: theory.condition(theory.Gamma(3), 2), 5),
    ],
)
def test_a_wrong_integral_is_caught(monkeypatch, law, draws, factor):
    integrate = constants.integrate
    monkeypatch.setattr(constants, "integrate", lambda *args: scaled(integrate(*args), factor))
    found = theory.expected_max(law(), draws)
    assert found.evidence == "undecided"
    assert "our fault" in str(found)
    assert "our fault" in found.as_json()["remark"]


@pytest.mark.parametrize("factor", [Fraction(999, 1000), Fraction(1001, 1000)], ids=float)
@pytest.mark.parametrize(
    ("module", "constant"),
    [
        (constants, lambda: theory.hazard_sup(Law("1/(1+x^3)"))),
        (constants, lambda: theory.hazard_sup(Law("(1+x)^-3"))),
        (constants, lambda: theory.generalized_hazard_sup(theory.Gaussian(), 0.2)),
        (regularizer_constants, lambda: theory.consistency(Regularizer("-2*sqrt(p) + p*log(p)"), "5/4").C),
    ],
)
def test_a_wrong_supremum_is_caught(monkeypatch, module, constant, factor):
    supremum = module.supremum

    def planted(*args):
        peak = supremum(*args)
        return peak._replace(ends=scaled(peak.ends, factor))

    monkeypatch.setattr(module, "supremum", planted)
    assert "our fault" in str(constant())


def test_a_bound_does_not_rest_on_a_disputed_constant(monkeypatch):
    integrate = constants.integrate
    monkeypatch.setattr(constants, "integrate", lambda *args: scaled(integrate(*args), Fraction(1, 2)))
    with pytest.raises(ValueError, match="our fault"):
        theory.bound(theory.FTPL(Law("1/(1+x^3)")), N=10, T=1000)


def test_work_that_would_never_end_is_stopped_and_forgotten(monkeypatch):
    def endless(*_):
        while True:
            ctx.prec = 7

    law, before = Law("1/(1+x^4)"), ctx.prec
    with monkeypatch.context() as patch:
        patch.setattr(deadline, "SECONDS", 0.2)
        patch.setattr(constants, "integrate", endless)
        patch.setattr(deciding, "_counterexample", endless)
        assert "took more than" in str(theory.mean(law))
        assert "took more than" in prove("x^2 >= 0").steps[0]
        with pytest.raises(ValueError, match="took more than"):
            theory.bound(theory.FTPL(law), N=10, T=1000)
    assert ctx.prec == before
    assert float(theory.mean(law)) == pytest.approx(float(mpmath.pi / mpmath.sqrt(8)))


def test_a_hard_statement_ends_without_a_wrong_verdict(monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS", 1.5)
    verdict = prove("(e*n/k)^k >= gamma(n+1)/(gamma(k+1)*gamma(n-k+1))", "n,k integers, 1<=k<=n")
    assert verdict.outcome in ("proved", "undecided")


def test_the_limit_on_time_leaves_a_debugger_working():
    program = "import sys, theory; theory.prove('x^2 >= 0'); sys.settrace(lambda *_: None); print((lambda: 1)())"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=100).stdout.strip() == b"1"
