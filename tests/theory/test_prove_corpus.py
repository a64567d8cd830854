"""Elementary inequalities of online-learning proofs. Each list was written before it was first run."""

import random
import re

import mpmath
import pytest

from theory import prove
from theory.prover import deciding, search, shapes
from theory.second_opinion.statements import Trial

# Each line is "inequality | condition; condition".
TRUE = """
p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= 2*(p-q)^2 | 0 < p < 1; 0 < q < 1
p*log(p/q) + (1-p)*log((1-p)/(1-q)) <= (p-q)^2/(q*(1-q)) | 0 < p < 1; 0 < q < 1
p*exp(l*(1-p)) + (1-p)*exp(-l*p) <= exp(l^2/8) | 0 <= p <= 1
(1+u)*log(1+u) - u >= u^2/(2+2*u/3) | u >= 0
exp(x) - 1 - x <= x^2/(2*(1-x/3)) | 0 <= x < 3
exp(x) <= 1 + x + (e-2)*x^2 | x <= 1
cosh(x) <= exp(x^2/2) |
log(1+x) >= x - x^2 | x >= -1/2
exp(-eta*x) <= 1 - (1-exp(-eta))*x | eta > 0; 0 <= x <= 1
(1-p)^n <= exp(-n*p) | 0 <= p <= 1; n >= 1; n integer
p*(1-p)^M <= 1/(e*M) | 0 < p < 1; M >= 1
a/eta + eta*b >= 2*sqrt(a*b) | a >= 0; b >= 0; eta > 0
sqrt(a+b) <= sqrt(a) + sqrt(b) | a >= 0; b >= 0
1/sqrt(t) <= 2*(sqrt(t) - sqrt(t-1)) | t >= 1
x*y <= exp(x) + y*log(y) - y | y > 0
log(x) <= x/e | x > 0
-p*log(p) - (1-p)*log(1-p) <= 2*log(2)*sqrt(p*(1-p)) | 0 < p < 1
min(1, x) <= 2*log(1+x) | x >= 0
(N^(1-a) - 1)/(1-a) >= log(N) | N >= 1; 0 < a < 1
2^n >= n^2 | n >= 4; n integer
"""
FALSE = """
p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= 2.01*(p-q)^2 | 0 < p < 1; 0 < q < 1
p*exp(l*(1-p)) + (1-p)*exp(-l*p) <= exp(l^2/8.05) | 0 <= p <= 1
(1+u)*log(1+u) - u >= u^2/(2+0.66*u) | u >= 0
exp(x) <= 1 + x + x^2 | x <= 1.8
exp(x) <= 1 + x + 0.718*x^2 | x <= 1
cosh(x) <= exp(0.499*x^2) |
log(1+x) >= x - x^2 | x >= -0.69
exp(-x) <= 1 - x + x^2/2 | x >= -0.001
exp(x/(1+l)) <= 1 + x | l > 0; 0 <= x <= 2.01*l
exp(x) > 1 + x |
log(x) <= x/2.72 | x > 0
p*(1-p)^M <= 1/(2.72*M) | 0 < p < 1; M >= 1
a/eta + eta*b >= 2.001*sqrt(a*b) | a >= 0; b >= 0; eta > 0
1/sqrt(t) <= 1.999*(sqrt(t) - sqrt(t-1)) | t >= 1
log(1+x) <= x/sqrt(1+1.001*x) | x >= 0
tanh(x) >= x - x^3/3.01 | x >= 0
1 - exp(-x) >= 0.633*x | 0 <= x <= 1
2^n >= n^2 | n >= 2; n integer
log(x) <= 3.6*x^(1/10) | x > 0
(1+1/n)^(n+0.499) >= e | n >= 1; n integer
"""
FRESH_TRUE = """
p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= (p-q)^2/(2*max(p,q)) | 0 < p < 1; 0 < q < 1
p*log(p/q) - p + q >= (sqrt(p) - sqrt(q))^2 | p > 0; q > 0
exp(l*x) <= cosh(l) + x*sinh(l) | -1 <= x <= 1
log(1 - p + p*exp(l)) <= p*(exp(l) - 1) | 0 <= p <= 1
exp(l*x) <= 1 + l*x + x^2*(exp(l) - 1 - l) | l >= 0; x <= 1
log(1 + l*x) >= l*x + x^2*(log(1-l) + l) | 0 <= l < 1; x >= -1
-log(1-2*l)/2 - l <= l^2/(1-2*l) | 0 <= l < 1/2
1 + u - sqrt(1+2*u) >= u^2/(2*(1+u)) | u >= 0
x <= 2*b + a^2 | a >= 0; b >= 0; x >= 0; x <= a*sqrt(x) + b
(x-y)*(log(x) - log(y)) >= 4*(sqrt(x)-sqrt(y))^2 | x > 0; y > 0
log(exp(a) + exp(b)) <= max(a,b) + log(2) |
a^t*b^(1-t) <= t*a + (1-t)*b | a > 0; b > 0; 0 <= t <= 1
erfc(x/sqrt(2))/2 <= exp(-x^2/2)/2 | x >= 0
harmonic(n) <= 1 + log(n) | n >= 1; n integer
log(cosh(x)) >= abs(x) - log(2) |
1/2*log(1/(1-4*d^2)) <= 8*log(4/3)*d^2 | 0 <= d <= 1/4
(1+x)^r >= 1 + r*x | x > -1; r >= 1
p^(1-a) + q^(1-a) <= 2^a | p > 0; q > 0; p + q == 1; 0 < a < 1
x*log(x/y) + z*log(z/w) >= (x+z)*log((x+z)/(y+w)) | x > 0; y > 0; z > 0; w > 0
log(K)/eta + eta*n*K/2 >= sqrt(2*n*K*log(K)) | K >= 2; n >= 1; eta > 0
"""
FRESH_FALSE = """
p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= (p-q)^2/(1.99*max(p,q)) | 0 < p < 1; 0 < q < 1
p*log(p/q) - p + q >= 1.001*(sqrt(p) - sqrt(q))^2 | p > 0; q > 0
exp(l*x) <= cosh(l) + x*sinh(l) | -1 <= x <= 1.0001
exp(l*x) <= 1 + l*x + x^2*(exp(l) - 1 - l) | l >= -0.01; x <= 1
-log(1-2*l)/2 - l <= 0.9999*l^2/(1-2*l) | 0 <= l < 1/2
x <= 1.99*b + a^2 | a >= 0; b >= 0; x >= 0; x <= a*sqrt(x) + b
(x-y)*(log(x) - log(y)) >= 4.0001*(sqrt(x)-sqrt(y))^2 | x > 0; y > 0
log(exp(a) + exp(b)) <= max(a,b) + 0.6931 |
a^t*b^(1-t) < t*a + (1-t)*b | a > 0; b > 0; 0 < t < 1
erfc(x/sqrt(2))/2 <= exp(-0.501*x^2)/2 | x >= 0
harmonic(n) >= 0.5773 + log(n) | n >= 1; n integer
1/2*log(1/(1-4*d^2)) <= 2.3*d^2 | 0 <= d <= 1/4
(1+x)^r >= 1 + r*x | x > -1; r >= 0.999
x*y <= exp(x) + y*log(y) - 1.00001*y | y > 0
log(K)/eta + eta*n*K/2 >= sqrt(2.0001*n*K*log(K)) | K >= 2; n >= 1; eta > 0
x^2*exp(-x) <= 0.54134 | x >= 0
sqrt(x) + sqrt(y) + sqrt(z) <= 1.732 | x >= 0; y >= 0; z >= 0; x + y + z <= 1
log(log(n)) <= log(n)^(1/4) | n >= 3; n integer
(1-1/n)^n >= 0.2501 | n >= 2; n integer
x/(1+x) < log(1+x) | x > -1
"""
FROM_THE_PAPERS = """
exp(x/(1+l)) <= 1+x | l > 0; 0 <= x <= 2*l
exp(x/(1+l)) <= 1+x | 0 <= x <= 2*l
2*u/(1+u) <= log(1+2*u) | u >= 0
x*log(1+y) <= log(1+x*y) | 0 <= x <= 1; y > -1
exp(-x) <= 1 - x + x^2/2 | x >= 0
u^(1+1/a) <= e^u - 1 | u > 0; a >= 1
u*log(u) >= u - 1 | u > 0
"""


def statements(block):
    lines = (line.split("|") for line in block.strip().splitlines())
    return [(text.strip(), [c.strip() for c in where.split(";") if c.strip()]) for text, where in lines]


def holds_in_mpmath(text, witness):
    """A second opinion that shares no code with the prover. Sides within 1e-80 count as equal."""
    if text.endswith(" integer"):
        return witness[text.split()[0]].denominator == 1
    with mpmath.workdps(120):
        names = {name: mpmath.mpf(value.numerator) / value.denominator for name, value in witness.items()}
        exact = re.sub(r"[\d.]+", r"mpf('\g<0>')", text).replace("^", "**")
        pieces = re.split(r"(<=|>=|<|>)", exact)
        sides = [eval(side, {**vars(mpmath), "max": max, "min": min}, names) for side in pieces[::2]]
        for left, relation, right in zip(sides, pieces[1::2], sides[1:], strict=False):
            gap = (right - left if "<" in relation else left - right) / (abs(left) + abs(right) or 1)
            if gap < (-1e-80 if "=" in relation else 1e-80):
                return False
    return True


@pytest.mark.parametrize(
    ("inequality", "where"), statements(FROM_THE_PAPERS) + statements(TRUE) + statements(FRESH_TRUE)
)
def test_true_statements_are_proved(inequality, where):
    verdict = prove(inequality, where)
    assert (verdict.outcome, verdict.witness) == ("proved", None)


@pytest.mark.parametrize(("inequality", "where"), statements(FALSE) + statements(FRESH_FALSE))
def test_false_statements_are_refuted_by_a_witness_that_mpmath_confirms(inequality, where):
    verdict = prove(inequality, where)
    assert verdict.outcome == "refuted"
    assert all(holds_in_mpmath(condition, verdict.witness) for condition in where)
    assert not holds_in_mpmath(inequality, verdict.witness)


@pytest.fixture
def without_sampling(monkeypatch):
    """Only the proof rules stand between a false statement and "proved"."""
    monkeypatch.setattr(deciding, "_counterexample", lambda *_: None)
    monkeypatch.setattr(Trial, "failure", lambda *_, **__: None)
    monkeypatch.setattr(deciding, "FIRST_PROOF_WORK", 2500)
    monkeypatch.setattr(deciding, "PROOF_WORK", 0)
    for module in (search, shapes):
        monkeypatch.setattr(module, "is_plausible", lambda _: True)


@pytest.mark.usefixtures("without_sampling")
def test_the_rules_alone_still_prove():
    assert prove("exp(-x) <= 1 - x + x^2/2", "x >= 0").outcome == "proved"


@pytest.mark.usefixtures("without_sampling")
@pytest.mark.parametrize(("inequality", "where"), statements(FROM_THE_PAPERS)[:5] + statements(TRUE)[:18])
def test_a_tight_statement_is_never_proved_once_it_is_slightly_false(inequality, where):
    # The two sides of each of these meet, or come arbitrarily close.
    draw = random.Random(inequality)
    nudge = f"{draw.randint(1, 9)}e-{draw.choice([3, 9, 30, 100])}"
    falsified = f"{inequality} {'-' if '<=' in inequality else '+'} {nudge}"
    assert prove(falsified, where).outcome == "undecided"
