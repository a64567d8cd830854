"""Inputs that tempt a wrong constant, proof or bound, each with the right answer from another route."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from scipy import special

import sims
import theory
from sims.engine.batch import rate_rows
from sims.engine.players import Rate
from theory import (
    FTPL,
    FTRL,
    Exp3,
    Exp3IX,
    Gumbel,
    Law,
    LogBarrier,
    N,
    Pareto,
    Regularizer,
    T,
    Tsallis,
    bound,
    expected_max,
    hazard,
    hazard_sup,
    mean,
    prove,
    survival,
    theorem,
)
from theory.bounds.catalogue import RANKED, read_algorithm
from theory.exact.formula import parse
from theory.exact.parameters import exact
from theory.exact.printing import to_text


def test_a_term_that_is_negligible_in_one_sum_still_counts_elsewhere():
    assert float(mean(Law("0.9*GammaTail(100,x)+0.1/(exp(x)+x)"))) == pytest.approx(
        90 + mpmath.quad(lambda x: 0.1 / (mpmath.exp(x) + x), [0, 5, 100]), rel=1e-11
    )

    def beyond(z):
        return 1 - (1 - (mpmath.erfc(z) + 1 / (mpmath.exp(10**4 * z * z) + z)) / 2) ** 10

    wanted = mpmath.quad(lambda z: 2e4 * z * beyond(z), [0, 0.01, 0.03, 0.1, 1, 3, 8])
    found = expected_max(Law("(erfc(sqrt(x)/100)+1/(exp(x)+sqrt(x)/100))/2"), 10)
    assert float(found) == pytest.approx(wanted, rel=1e-10)


@pytest.mark.parametrize(
    ("inequality", "where", "outcome"),
    [
        ("max(0, log(tanh(10))) < 0", None, "refuted"),
        ("floor(erf(30)) >= 1", None, "refuted"),
        ("max(log(1+1e-10),1e-11) <= 1e-11", None, "refuted"),
        ("sqrt(log(1+1e-10)^2) <= 0", None, "refuted"),
        ("sin(log(1+1e-10)) <= 0", None, "refuted"),
        ("(1 if log(1+1e-10) > 0 else 0) < 1", None, "refuted"),
        ("floor(log(8)/log(2)) >= 3", None, "proved"),
        ("floor(tanh(x)) < 1", None, "proved"),
        ("ceil(log(1+exp(x))) > x", None, "proved"),
        ("floor(log(2^n-1)/log(2)) < n", "n positive integer", "proved"),
        ("max(0,min(max(1,x),max(2,x,y))) <= max(0,x)", None, "refuted"),
        ("(0 if x == 1/3 else 1) > 0", None, "refuted"),
        ("y >= 0", ["y = (0 if x != 0 else -1)", "0 <= x <= 1"], "refuted"),
        ("(x*log(x) if x != 0 else 0) >= x - 1", "x >= 0", "proved"),
        ("(1 if x > 0 and log(x) > 1 else 2) >= 1", None, "proved"),
        ("ℓ <= l", None, "refuted"),
        ("lambda <= lambda_", None, "refuted"),
        ("log(x,3) <= log2(x)", "x >= 1", "proved"),
        ("log10(x) >= log(x, 3)", "x >= 1", "refuted"),
        ("x^0 >= 1", "x > 0", "proved"),
        ("atan(tan(1e31*log(1+1e-30))) > 2", None, "refuted"),
        ("atan(tan(x)) < 2", "x = 1e200", "proved"),
        ("sin(x) >= 0", "0 <= x <= π", "proved"),
        ("x^max(2,-y^2) >= 0", None, "proved"),
        ("(x if exp(x) > 0 else max(x,y)) >= x", None, "proved"),
        ("floor(floor(x)+y+1) > floor(x)+floor(y)", None, "proved"),
        ("abs(2*sin(x)-2*cos(y)) <= 2*abs(cos(y)-sin(x))", None, "proved"),
        ("T >= 1", "0.999^(T-10^6) <= 1/2", "proved"),
        ("x <= 1", theory.x <= sympy.Float("1.00000000000000000001", 30), "refuted"),
        ("x >= 0", "x^y >= 1, x = 0, y = 0", "undecided"),
        ("y > 0", "y = (1 if 0 < x < 1/x else 0), 0 <= x < 1", "refuted"),
        ("exp(-x) <= 0", "x >= 1e6", "refuted"),
        ("k*n >= 1", "0 < k <= n, k, n integers", "proved"),
        ("a*b >= 1", "b positive integer, a positive integer", "proved"),
        ("x*n^2 >= x*n", "0 < x <= pi, n, m integers", "proved"),
        ("y <= 1", "0 <= x, x + y <= 1", "proved"),
        (sympy.sympify("x/x >= 1", evaluate=False), None, "undecided"),
        (sympy.sympify("sqrt(x)**2 >= x", evaluate=False), None, "undecided"),
        ("p < 1", "p <= q, p, q in (0,1)", "proved"),
        ("a >= 1", "a > 0, a positive integer", "proved"),
        ("T >= 1", "1 <= T, 2*x + y <= 1", "proved"),
        (theory.x >= 0, sympy.sqrt(sympy.Symbol("w", nonnegative=True)) * sympy.sqrt(theory.x) <= 1, "proved"),
        (sympy.sympify("1/(1/x) >= x", evaluate=False), None, "undecided"),
        # These fail, but only where no witness is rational, or have no value somewhere.
        ("y >= 0", ["y = (0 if x == 0 else x*log(x))", "0 <= x <= 1"], "undecided"),
        ("log(x-pi)^2 > 0", "x > pi", "undecided"),
        ("log(log(x-pi))^2 > 0", "x > pi + 1", "undecided"),
        ("x^0 >= 1", None, "undecided"),
    ],
)
def test_verdicts(inequality, where, outcome):
    verdict = prove(inequality, where)
    assert verdict.outcome == outcome
    assert "our fault" not in str(verdict)


@pytest.mark.parametrize(
    ("inequality", "where", "cause"),
    [
        ("T <= 10", "T <= 10,000, x >= 0", "one number or two"),
        ("T <= 10", "T <= 10,500 <= x", "one number or two"),
        ("min(T, 10,500) <= 10", None, "one number or two"),
        ("x <= 1", "x in (1,000)", "without commas"),
        ("x >= 0", "x <= 0,5, y > 0", "not a comparison"),
        ("n >= 0", "n, positive integer", "which variable is whole"),
        ("x*y > 0", "real x, y > 0", "two ways"),
        ("n >= 1", "positive integers m, n <= 10", "two ways"),
        ("j >= 1", "1 <= i, j integers", "two ways"),
        ("y > 0", "0 < x, y in R", "two ways"),
        ("n <= 1", "positive integers m and n, p in [0,1]", "two ways"),
        ("n^2 >= n", "integers m and n >= 0", "two ways"),
        ("n*x >= x", "positive integer m and n, x > 0", "two ways"),
        ("p <= 0", "0 <= p <= 1\n-1 <= x <= 1", "two ways"),
        ("m*n >= 1", "1 <= m, n and m, n integers", "two ways"),
        ("x^2 >= x", "0 < n, x and n is an integer", "two ways"),
        ("abs(m*n) >= 1", "integers m, n != 0", "two ways"),
        ("a*b > 0", "0 < a, b != 1", "two ways"),
        ("x*y > 0", "0 < x, y ∈ ℝ", "two ways"),
        ("m*n >= 1", "1 <= m, n in Z", "two ways"),
        ("abs(x*y) < 1", "0 < abs(x), abs(y) < 1", "two ways"),
        ("s >= 1", "2*s >= 1 integer", "which variable is whole"),
        ("gamma(1-gamma) <= 1/4", "0 < gamma < 1", "both a variable and a function"),
        ("x^2+y^2 >= 2*xy", None, "one variable"),
        ("log(1+x) <= ln2", "0 <= x <= 1", "one variable"),
        ("𝑒^x >= 1+x", None, "looks like the constant"),
        ("abs(x) <= 1", "eps <= abs(x), abs(y) <= 1", "two ways"),
        ("eta*y >= 0", "0 <= eta*x, eta*y <= 1", "two ways"),
        ("n^2 >= n", "n >= 0; a positive integer", "two ways"),
        ("y > 0", sympy.Ne(theory.x > 0, T > 2), "truth values"),
        (sympy.Function("exp")(theory.x) > 0, None, "cannot use exp"),
        ("q <= 1/2", "0 < p, q, p <= 1/2", "two ways"),
        ("m*n*p >= p", "m, n > 0, integers, p in (0,1)", "not a comparison"),
        ("x > 0", "x > 1, 1 > 2", "no values satisfy"),
        (sympy.Piecewise((1, sympy.Xor(theory.x > 0, T > 2)), (0, True)) >= theory.x, None, "cannot read"),
        ("q >= 1/2", "0 <= p, q, n >= 1", "two ways"),
        ("a*n >= 1", "a > 0, n >= 1, a positive integer", "two ways"),
        ("n^2 >= n", "n >= 0, an integer", "used nowhere"),
        ("m*n >= 1", "m, n > 0, both positive integers", "used nowhere"),
        ("x > 0", "x^(4*sin(1)*cos(1)/sin(2)) > 1", "whole number"),
        ("(x if x^2+1 > 0 else foo(x)) >= x", None, "not one of the functions"),
        (theory.x**2 + sympy.GoldenRatio > sympy.Rational(3, 2), None, "cannot use GoldenRatio"),
        ("T >= 1", "2^(T-10^10) >= 1", "within"),
        ("(3^(1e10*x))^(1/x) >= 1", "x > 0", "within"),
        ("xⁿ <= x", None, "write the power"),
        ("0^0 >= 1", None, "undefined"),
    ],
)
def test_what_can_be_misread_is_refused(inequality, where, cause):
    with pytest.raises(ValueError, match=cause):
        prove(inequality, where)


def test_an_infinite_bound_is_no_condition():
    assert prove("x + 2 > 0", "x in (0, oo)").steps == prove("x + 2 > 0", "x > 0").steps


def test_sympy_evaluates_no_float_for_us_and_keeps_its_ways_for_others(monkeypatch):
    calls, evalf = [], sympy.Expr.evalf
    monkeypatch.setattr(sympy.Expr, "evalf", lambda self, *a, **k: calls.append(self) or evalf(self, *a, **k))
    sympy.core.cache.clear_cache()
    exact("max(log(1+1e-13), sqrt(log(tanh(11))^2)) + floor(erf(7)) + (1 if exp(pi) > pi^e else 2)", "eta")
    assert calls == []
    assert (sympy.exp(sympy.pi) - sympy.pi ** sympy.log(15)).is_positive
    assert calls


def test_a_sign_that_sympy_got_wrong_for_the_user_does_not_reach_us():
    tiny = sympy.log(1 + sympy.Rational(1, 10**10)) - sympy.Rational(1, 10**12)
    assert not tiny.is_positive  # it is
    assert prove("max(0,(log(1+1e-10)-1e-12)*exp(x)) <= 0", "x=1").steps[0].startswith("Take x = 1")
    assert exact(sympy.Abs(tiny * T, evaluate=False), "eta") == tiny * T


def test_a_small_positive_constant_stays_in_a_maximum():
    eta = bound(Exp3("max(log(1+1/T),0.1/T)"), N=2, T=10**10).algorithm.eta
    assert eta == sympy.log(1 + sympy.Rational(1, 10**10))
    theirs = sympy.Max(sympy.log(1 + 1 / T), 1 / (10 * T), evaluate=False)
    assert bound(Exp3(theirs), N=2, T=10**10).algorithm.eta == eta


def test_a_sum_is_not_taken_for_positive_at_its_largest():
    assert bound(Exp3("abs(1/(N*T) - 1/2)"), N=10, T=10).algorithm.eta == Fraction(49, 100)
    assert bound(Exp3("sqrt((1/(N*T) - 1/2)^2)"), N=10, T=10).algorithm.eta == Fraction(49, 100)


@pytest.mark.parametrize(
    "text", ["1 if t < 2 or t > 5 and t != 7 else 2", "Piecewise((1, t == 1), (t, (t > 2) | (t < 0)))", "floor(t/2)"]
)
def test_a_formula_with_switches_reads_back(text):
    assert parse(to_text(parse(text).expr)).expr == parse(text).expr


def test_the_gamma_tail_has_no_negative_argument():
    with pytest.raises(ValueError, match="undefined"):
        exact("abs(GammaTail(2,-3))", "eta")
    with pytest.raises(ValueError, match="undefined"):
        Law("GammaTail(3,x-1)/GammaTail(3,-1)")
    with pytest.raises(ValueError, match="defined"):
        Law("GammaTail(3,x-1)")
    with pytest.raises(ValueError, match="finite real"):
        bound(Exp3("abs(GammaTail(2,N-T))"), N=2, T=5)


def test_a_symbolic_law_keeps_its_support():
    assert (survival(Pareto("a"), at=0.5).expr, hazard(Pareto("a"), at=0.5).expr) == (1, 0)
    anywhere = survival(theory.Uniform("a", 2), at="z").expr
    at = {symbol.name: symbol for symbol in anywhere.free_symbols}
    assert [anywhere.subs({at["a"]: -2, at["z"]: z}) for z in (-3, 0, 3)] == [1, Fraction(1, 2), 0]


def test_a_shape_is_one_only_by_a_proof():
    assert float(hazard_sup(theory.Weibull("log(8)/log(2)/3"))) == 1
    assert float(hazard_sup(theory.Gamma("log(N)/log(2)/3").subs({N: 8}))) == 1
    assert hazard_sup(theory.Weibull("tanh(100)")).is_infinite
    assert float(hazard_sup(theory.Weibull("(sqrt(2)+10^70)^2-2*10^70*sqrt(2)-10^140-1"))) == 1
    for family in (theory.Weibull, theory.Gamma, theory.ShiftedWeibull):
        with pytest.raises(ValueError, match="could not be told from zero"):
            hazard_sup(family("2*sin(1)*cos(1)/sin(2)"))
    with pytest.raises(ValueError, match="could not be told from zero"):
        mean(theory.StudentT("2*sin(1)*cos(1)/sin(2)"))


@pytest.mark.parametrize("order", [4, 8])
def test_a_flat_peak_shows_certified_digits(order):
    # The hazard is 1 + (1 + (x − 1.3)^order)^(−1 − 1/order).
    law = Law(f"exp(-x-(x-1.3)/(1+(x-1.3)^{order})^(1/{order})-1.3/(1+1.3^{order})^(1/{order}))")
    assert Fraction(str(hazard_sup(law).at)) == Fraction(13, 10)


def test_a_peak_is_not_claimed_where_there_is_none():
    assert theory.generalized_hazard_sup(theory.Gaussian(1000, 1e25), 1).at == pytest.approx(1000, rel=1e-14)
    # The hazard comes ever nearer to 3 as it oscillates towards x = 0.
    assert hazard_sup(Law("exp(-2*x-x^2*cos(1/x)*exp(-x))"), digits=2).attained is not True


def test_a_formula_must_not_jump_at_a_single_point():
    with pytest.raises(ValueError, match="jumps"):
        Law("7 if x==1 else exp(-x)")


@pytest.mark.parametrize(
    ("formula", "support", "wanted"),
    [
        ("1-tan(x)", (0, "pi/4"), math.pi / 4 - math.log(2) / 2),
        ("(3/x)^2.37", (3, "oo"), 3 * 2.37 / 1.37),
        ("min(1, 2/x^1.3)", (0, "oo"), 2 ** (1 / 1.3) * 1.3 / 0.3),
        ("1-atan(x)", (0, "tan(1)"), -math.log(math.cos(1))),
        ("acos(x)*3/pi", (0.5, 1), 1.5 * math.sqrt(3) / math.pi),
        ("1-sin(x)^2 if x<1 else cos(1)^2*exp(1-x)", (0, "oo"), 0.5 + math.sin(2) / 4 + math.cos(1) ** 2),
        ("(1-1e-400)*exp(-x)+1e-400*exp(-x/1e400)", (0, "oo"), 2),
    ],
)
def test_means_that_need_an_identity_or_a_distant_tail(formula, support, wanted):
    assert float(mean(Law(formula, support))) == pytest.approx(wanted, rel=1e-11)


def test_a_steep_law_at_a_logarithm_expands_no_power():
    assert survival(theory.Logistic("log(3)", 1e-8), at=1).lower > 0.999


@pytest.mark.parametrize(
    ("survival_function", "peak"),
    [
        ("exp(-x-1e-9*(erf(1e9*(x-50))+erf(5e10)))", 1 + 2 / math.sqrt(math.pi)),
        ("exp(-x-0.001*(erf(100*(x-5))+erf(500)))", 1 + 0.2 / math.sqrt(math.pi)),
        ("exp(-x-(tanh(100*(x-3))+tanh(300))/10)", 11),
        ("min(exp(-x),exp(1-2*x))", 2),
    ],
)
def test_spikes_and_kinks(survival_function, peak):
    assert float(hazard_sup(Law(survival_function))) == pytest.approx(peak, rel=1e-11)


@pytest.mark.parametrize(
    "algorithm",
    [
        Exp3("Piecewise((1/100, t<20),(10,True))/sqrt(t)"),
        FTRL(Tsallis("1/2"), "sqrt(t)*(100 if t < 20 else 0.1)"),
        Exp3IX("(1/100 if t < 20 else 10)/sqrt(t)"),
        # These are powers of t, and negative or imaginary at N = 2.
        Exp3("1/sqrt(t)-2/sqrt(N*t)"),
        Exp3IX("log(N)/sqrt(t)-1/sqrt(t)"),
        FTRL(Tsallis("1/2"), "sqrt(t*log(N)-t)"),
    ],
    ids=repr,
)
def test_only_a_positive_power_of_the_round_is_a_schedule(algorithm):
    assert theory.guarantees(algorithm, N=2, T=2000) == theory.guarantees(algorithm, 2, 2000, delta=0.05) == []


@pytest.mark.parametrize(
    ("algorithm", "game", "condition"),
    [
        (Exp3("log(log(N))/sqrt(T)"), {}, "0 < log(log(N))/sqrt(T)"),
        (FTPL(theory.Uniform("a", "b")), {}, "a < b"),
        (FTRL(Tsallis("1/2"), scale="sqrt(T-N)"), {}, "0 < sqrt(-N + T)"),
        (FTPL(theory.mirror(Pareto("a"))), {}, "a > 1"),
        (FTPL(Gumbel(), cap="T-N"), {}, "1 <= -N + T"),
        (FTRL(Tsallis("1/log(N)")), {}, "1/log(N) < 1"),
        (Exp3("t^(-k)"), {}, "k < 1"),
        (Exp3IX(), {"delta": "10/T"}, "10/T < 1"),
        (Exp3(sympy.Symbol("k", integer=True, positive=True) - sympy.S.Half), {}, "1 <= k"),
        (Exp3("1+a"), {"T": "100+a"}, "0 < a"),
        (Exp3("1-delta"), {"delta": "d", "regret": "pseudo"}, "d < 1"),
    ],
    ids=str,
)
def test_a_bound_states_the_signs_that_it_needs(algorithm, game, condition):
    found = bound(algorithm, **game)
    assert any(line.endswith(condition) for line in found.conditions)
    assert condition in str(found.value)
    assert all(r"\mbox{if }" in text for text in (found.latex(), found._repr_latex_(), theory.macros({"Ours": found})))


def test_conditions_outlast_their_symbols_and_match_the_formula():
    assert str(theory.gbpa_bound(1, hazard_sup(theory.Gamma("a")), 2, 10, 1000)) == "200 if a >= 1"
    assert bound(FTRL(LogBarrier()), N=10).latex().endswith(r"\mbox{if }N < T")
    assert bound(FTRL(LogBarrier()), N="K").latex().endswith(r"\mbox{if }N < T")


def test_a_shape_that_is_one_in_this_game_has_its_bound():
    exactly = [bound(FTPL(theory.Weibull(k), estimator="exact"), 2, 1000, theorem="alt.thm-4.2") for k in ("N/2", 1)]
    assert float(exactly[0]) == pytest.approx(float(exactly[1]))


def test_a_guarantee_shows_the_losses_that_it_is_about():
    small, fixed = bound(FTRL(LogBarrier()), 2, 1000, best_loss=0), bound(Exp3(), regret="expected", oblivious=True)
    assert "best_loss=0" in repr(small)
    assert "best arm's loss" in small._repr_latex_()
    assert all("fixed in advance" in text for text in (repr(fixed), fixed._repr_latex_()))


def test_a_condition_has_the_constant_that_the_formula_has():
    found = bound(FTRL(Regularizer("-3*log(p)+p*log(p)"), "s"), N=2, T=1000, best_loss=10)
    assert "the scale: 0.33333333333334/2 < s" in found.conditions


def test_what_cannot_be_stated_truly_is_refused():
    with pytest.raises(ValueError, match="must be positive"):
        theory.gbpa_bound(1, 1, expected_max(theory.Gaussian(-10), 10), N=10, T=100, scale=10)
    with pytest.raises(ValueError, match="other symbols"):
        bound(Exp3IX(), delta="delta/N")
    with pytest.raises(ValueError, match="apart"):
        theorem(bound(FTPL(Gumbel(), scale=5, cap=10)), symbols={"N": "M"})
    with pytest.raises(ValueError, match="apart"):
        theorem(bound(Exp3("κ + kappa")))


def test_noise_of_any_size_gets_the_same_bound():
    plain, huge, tiny = (float(bound(FTPL(theory.Uniform(0, top)), N=2, T=10)) for top in (1, "1e300", "1e-400"))
    assert plain == pytest.approx(huge) == pytest.approx(tiny)


def test_delta_may_be_typed_in_greek():
    assert Exp3IX("sqrt(log(N/δ)/(N*T))") == Exp3IX("sqrt(log(N/delta)/(N*T))")


def test_a_power_of_the_round_in_disguise_keeps_its_bound():
    assert Exp3("1/sqrt(max(t,1))") == Exp3("1/sqrt(t)")
    assert float(bound(Exp3("2^(-log(t)/2)"), 10, 1000)) == pytest.approx(float(bound(Exp3("t^(-log(2)/2)"), 10, 1000)))


def test_a_constant_states_the_signs_that_it_needs():
    assert str(expected_max(theory.mirror(Pareto("a")), N)).endswith("if a > 1")
    assert str(hazard_sup(theory.Weibull("1+a"))) == "oo if 0 < a"
    assert str(mean(theory.mirror(theory.Uniform("a", 5)))) == "0 if a < 5 and 0 <= a"
    assert str(theory.lower_bound()) == "sqrt(N*T)/20 if N <= T"
    assert str(hazard_sup(Pareto("a"))) == "a"
    assert str(mean(theory.Exponential("sqrt(a^2)"))) == "1/Abs(a) if 0 < Abs(a)"
    assert str(expected_max(theory.Uniform(), "N-5")).endswith("if 1 <= N - 5")


def test_a_location_may_be_negative():
    found = mean(theory.Gaussian("abs(m)")).expr
    assert found.subs(dict.fromkeys(found.free_symbols, -3)) == 3
    assert "0 < m" not in theorem(bound(FTPL(Gumbel("m"))))
    assert len(Gumbel("a", "a").free_symbols) == 1


@pytest.mark.parametrize(
    ("algorithm", "cost"),
    [
        (FTPL(Gumbel(), cap=1), N * T / sympy.E),
        (FTRL(LogBarrier()), N),
        (FTPL(theory.Uniform(), cap=1), N * T / sympy.E),
    ],
    ids=repr,
)
def test_every_bound_in_a_derivation_has_the_cost_of_a_cap_or_a_barrier(algorithm, cost):
    bounds = [
        s.formula.rhs
        for s in bound(algorithm, N=2, T=10_000).steps
        if getattr(s.formula, "lhs", 0) == sympy.Symbol("R")
    ]
    assert len(bounds) >= 3
    assert all(cost in line.args for line in bounds)


@pytest.mark.parametrize(
    ("algorithm", "game"),
    [
        (FTRL(LogBarrier()), {"best_loss": "L"}),
        (FTRL(LogBarrier(), scale="2*s"), {}),
        (Exp3IX("2*eta", "R"), {"delta": 0.1}),
        (FTRL(Tsallis("gamma"), scale="C*D"), {}),
        (FTPL(Gumbel(), scale=5, cap=10), {"N": "M"}),
        (Exp3("2*η"), {}),
    ],
    ids=str,
)
def test_a_users_symbol_never_shares_a_name_with_ours(algorithm, game):
    found = bound(algorithm, **game)
    formulas = [sympy.S(line.formula) for line in (*found.conditions, *found.steps) if line.formula is not None]
    symbols = sympy.Tuple(*formulas).free_symbols
    for own in algorithm.free_symbols | found.game.free_symbols:
        assert {symbol for symbol in symbols if symbol.name == own.name} <= {own}
    for clash in (r"L \leq L$", "$s = 2 s$", r"$\eta = 2 \eta$", r"\[ R \leq R", "$M = 10$", r"\_0"):
        assert clash not in theorem(found)


def test_k_is_not_the_number_of_arms():
    found = bound(Exp3("sqrt(log(K)/(K*T))"), N=10, T=10_000)
    for text in (repr(found), found.conditions[0], theorem(found)):
        assert "is a free constant, not the number of arms" in text


def test_a_sum_of_regularisers_may_have_symbols():
    symbolic = Tsallis("alpha") + LogBarrier()
    (alpha,) = symbolic.free_symbols
    assert symbolic.subs({alpha: sympy.S.Half}) == Tsallis("1/2") + LogBarrier()
    assert read_algorithm(repr(FTRL(symbolic))) == FTRL(symbolic)
    at_a_half = bound(FTRL(symbolic, scale=5), N=2, T=200).value.expr.subs(alpha, sympy.S.Half)
    assert at_a_half >= sims.worst_case(FTRL(Tsallis("1/2") + LogBarrier(), scale=5), 200).regret


@pytest.mark.parametrize(
    ("rate", "plainly"),
    [
        ("GammaTail(2,t/100)", lambda t: math.exp(-t / 100) * (1 + t / 100)),
        ("StudentTail(1, t)/harmonic(t)", lambda t: math.atan(1 / t) / math.pi / sum(1 / k for k in range(1, t + 1))),
        ("LambertW(t)/gamma(1 + 1/t)", lambda t: special.lambertw(t).real / math.gamma(1 + 1 / t)),
        ("2^-floor(log(t, 3))", lambda t: 2.0 ** (1 - len(np.base_repr(t, 3)))),
        ("1/ceil(t/49) if t/10 != 0.3 else 7", lambda t: 7 if t == 3 else 1 / -(-t // 49)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_simulator_plays_the_rate_as_typed(rate, plainly):
    played = rate_rows([Rate(Exp3(rate).eta, "eta")], 1, 300)[:, 0]
    assert played == pytest.approx([plainly(t) for t in range(1, 301)], rel=1e-12)
    assert sims.simulate(Exp3(rate), sims.Bernoulli([0, 1]), T=50, runs=2).pseudo_regret >= 0


@pytest.mark.parametrize(
    ("found", "author", "status"),
    [
        (lambda: bound(theory.TsallisINF()), "Zimmert and Seldin", "re-derived"),
        (lambda: bound(FTPL(theory.Gaussian())), "Li and Tewari", "re-derived"),
        (lambda: bound(FTPL(Gumbel(), estimator="conditional")), "Chen, Lee and Honda", "re-derived"),
        (lambda: bound(Exp3("1/sqrt(t)")), "Auer, Cesa-Bianchi", "re-derived"),
        (lambda: bound(Exp3IX(), theorem="ls.note-2"), "Neu,", "re-derived"),
        (lambda: bound(FTRL(LogBarrier())), "Foster, Li", "re-derived"),
        (lambda: bound(FTRL(LogBarrier()), best_loss=10), "Foster, Li", "re-derived"),
        (lambda: bound(FTRL(Regularizer("1/p")), 5, 1000), "Abernethy", "repaired"),
        (lambda: bound(FTPL(Gumbel(-10), estimator="exact"), theorem="alt.thm-2.3"), "Abernethy", "repaired"),
        (lambda: bound(FTRL(Tsallis()), 5, 100), "Auer, Cesa-Bianchi", "printed"),
        (lambda: bound(Exp3()), "Abernethy", "printed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_theorem_says_whose_it_is(found, author, status):
    guarantee = found()
    assert guarantee.status == status
    assert author in guarantee.source
    assert author in theorem(guarantee)
    assert any(str(work).startswith(author) for work in guarantee.references)


def test_what_is_printed_in_a_source_holds_in_the_errata():
    theorems = [found for text in RANKED for found in read_algorithm(text).theorems]
    assert all(found.credit.works for found in theorems)
    printed = {found.id for found in theorems if found.credit.status == "printed"}
    assert {finding.verdict for finding in theory.audit(printed) if finding.id in printed} == {"holds"}


def test_a_regulariser_in_n_may_have_it_renamed():
    assert str(bound(FTRL(Regularizer("-log(p)/N")), N="K").value).endswith("if K < T")


def test_a_tuned_schedule_assumes_nothing():
    assert bound(FTRL(Tsallis("1/2")), theorem="anytime-ftrl").conditions == ()
