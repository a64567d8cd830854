"""Every guarantee against its formula, typed again here in plain floats."""

import pickle
from math import ceil, e, gamma, log, sqrt

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import theory
from theory import FTPL, FTRL, Exp3, Exp3IX, Exp3P, Frechet, Gaussian, LogBarrier, Tsallis, TsallisINF, bound
from theory.bounds.catalogue import RANKED, read_algorithm


def formulas(N, T, d):
    """(algorithm, theorem, regret, the bound)."""
    a, s, eta, g, M = 0.3, 40, 0.004, 0.003, ceil(sqrt(N * T))
    Lambda, ell, kappa, c, H = (
        log(N + 1),
        log((N + 1) / d),
        g + eta / 2,
        log(N * (N + 1)),
        sum(1 / k for k in range(1, N + 1)),
    )
    W, h, beta = gamma(N + 1) * gamma(2 / 3) / gamma(N + 2 / 3) - 1.5, 3, 0.001
    pareto, barrier = theory.Pareto(3), N * log(T / N)
    ix_rate, ix_wide = sqrt(log(N) / (N * T)), sqrt(2 * log(N) / (N * T))
    return [
        (Exp3(), "alt.thm-3.1", "pseudo", sqrt(2 * N * T * log(N))),
        (Exp3(eta), "alt.thm-3.1", "pseudo", log(N) / eta + eta * N * T / 2),
        (Exp3(), "anytime-exp3", "pseudo", 2 * sqrt(N * T * log(N))),
        (FTRL(theory.Shannon(), s), "alt.thm-2.3", "pseudo", s * log(N) + N * T / (2 * s)),
        (
            FTRL(Tsallis(a), s),
            "alt.thm-3.1",
            "pseudo",
            s * (N ** (1 - a) - 1) / (1 - a) + N**a * T / (2 * s * a),
        ),
        (FTRL(Tsallis(a)), "alt.thm-3.1", "pseudo", sqrt(2 * T * (N - N**a) / (a * (1 - a)))),
        (FTRL(Tsallis(a)), "alt.cor-3.2", "pseudo", sqrt(2 * T * N / (a * (1 - a)))),
        (
            FTRL(Tsallis(0.5), "3*sqrt(t)"),
            "anytime-ftrl",
            "pseudo",
            6 * sqrt(T) * (sqrt(N) - 1) + 2 * sqrt(N * T) / 3,
        ),
        (FTRL(theory.Regularizer("-2*sqrt(p)")), "alt.thm-2.3", "pseudo", 2 * sqrt(2 * T * (N - sqrt(N)))),
        (FTRL(LogBarrier()), "log-barrier", "pseudo", N + sqrt(2 * T * barrier)),
        (
            FTRL(LogBarrier(), s),
            "first-order",
            "pseudo",
            (s * barrier + N + 50 / (2 * s)) / (1 - 1 / (2 * s)),
        ),
        (
            FTRL(LogBarrier()),
            "first-order",
            "pseudo",
            barrier + N + sqrt(barrier**2 + 2 * barrier * (N + 50)),
        ),
        (TsallisINF(), "tsallis-inf", "pseudo", 4 * sqrt(N * T) + 1),
        (TsallisINF("reduced-variance"), "tsallis-inf", "pseudo", 2 * sqrt(N * T) + 14 * N * log(T) + 16),
        (FTPL(pareto, s, "exact"), "alt.thm-4.2", "pseudo", s * W + N * T * h / (2 * s)),
        (FTPL(pareto, None, "exact"), "alt.thm-4.2", "pseudo", sqrt(2 * N * T * h * W)),
        (
            FTPL(pareto, s, cap=77),
            "alt.cor-4.4",
            "pseudo",
            s * W + (2 * N - 1) * T * h / (2 * s) + N * T / (e * 77),
        ),
        (FTPL(pareto), "alt.cor-4.4", "pseudo", sqrt(2 * (2 * N - 1) * T * h * W) + N * T / (e * M)),
        (
            FTPL(pareto, None, "conditional", 9),
            "conditional-resampling",
            "pseudo",
            sqrt(2 * (2 * N - 1) * T * h * W) + H * T / (e * 9),
        ),
        (
            FTPL(theory.Uniform(), s, "exact"),
            "generalized-hazard",
            "pseudo",
            s * (N / (N + 1) - 0.5) + N * T / sqrt(2 * s),
        ),
        (
            FTPL(theory.Uniform(), s),
            "generalized-hazard",
            "pseudo",
            s * (N / (N + 1) - 0.5) + N * T / sqrt(s) + N * T / (e * M),
        ),
        (Exp3IX(eta, g), "ls.thm-12.1", "tail", log(N) / eta + kappa * N * T + (1 + kappa) * ell / (2 * g)),
        (
            Exp3IX(eta, g),
            "ls.thm-12.1.sharp",
            "tail",
            log(N) / eta + kappa * N * T + (1 + kappa) * log(N / d) / (2 * g),
        ),
        (Exp3IX(), "ls.thm-12.1", "tail", 2 * sqrt(N * T * (log(N) + ell)) + ell),
        (
            Exp3IX(),
            "ls.eq-12.5",
            "tail",
            sqrt(8.5 * N * T * Lambda) + (sqrt(N * T / (2 * Lambda)) + 1) * log(1 / d),
        ),
        (Exp3IX(), "ls.eq-12.6", "tail", 2 * sqrt((2 * Lambda + log(1 / d)) * N * T) + ell),
        (Exp3IX(), "ls.note-1", "expected", sqrt(8.5 * N * T * Lambda) + sqrt(N * T / (2 * Lambda)) + 1),
        (
            Exp3IX(),
            "ls.note-2",
            "tail",
            4 * sqrt(N * T * log(N)) + (2 * sqrt(N * T / log(N)) + 1) * log(2 / d),
        ),
        (
            Exp3IX(),
            "ls.note-2.sharp",
            "tail",
            4 * sqrt(N * T * log(N)) + (sqrt(N * T / log(N)) + 1) * log(2 / d),
        ),
        (Exp3IX(eta, g), "ls.ex-12.4", "pseudo", log(N) / eta + kappa * N * T / (1 + N * g)),
        (
            Exp3IX(eta, g),
            "ls.ex-12.4",
            "expected",
            log(N) / eta + kappa * N * T / (1 + N * g) + log(N) / (2 * g),
        ),
        (Exp3IX(), "ls.ex-12.4", "pseudo", log(N) / ix_rate + ix_rate * N * T / (1 + N * ix_rate / 2)),
        (Exp3IX(), "ls.ex-12.4", "expected", 2 * log(N) / ix_wide + ix_wide * N * T / (1 + N * ix_wide / 2)),
        (Exp3P(beta=beta), "ls.ex-12.1", "tail", (log(N) + ell) / beta + 3.75 * N * T * beta + 1.6 * ell),
        (Exp3P(), "ls.ex-12.1", "tail", sqrt(15 * N * T * (log(N) + ell)) + 1.6 * ell),
        (
            Exp3P(),
            "ls.ex-12.1h",
            "tail",
            sqrt(15 * N * T * c) + 1.6 * Lambda + (sqrt(3.75 * N * T / c) + 1.6) * log(1 / d),
        ),
        (
            Exp3P(),
            "ls.ex-12.1h.mean",
            "expected",
            sqrt(15 * N * T * c) + 1.6 * Lambda + sqrt(3.75 * N * T / c) + 1.6,
        ),
    ]


@pytest.mark.parametrize("game", [(2, 1000, 0.3), (12, 54_321, 0.001)])
@pytest.mark.parametrize("row", range(len(formulas(2, 10, 0.1))))
def test_formulas(game, row):
    (N, T, delta), (algorithm, theorem, regret, expected) = game, formulas(*game)[row]
    asked = {"regret": regret, "theorem": theorem, "best_loss": 50 if theorem == "first-order" else None}
    found = bound(algorithm, N, T, delta if regret == "tail" else None, **asked)
    assert float(found) == pytest.approx(expected, rel=1e-11)
    values = {theory.N: N, theory.T: T, theory.delta: delta}
    for formula in (found.expr, bound(algorithm, **asked).expr):
        assert float(formula.subs(values)) == pytest.approx(expected, rel=1e-11)
    # The algorithm that it names is whole, and has this very bound.
    assert not found.algorithm.left_out
    again = bound(read_algorithm(repr(found.algorithm)), N, T, found.delta, **asked)
    assert float(again) == pytest.approx(expected, rel=1e-11)
    assert pickle.loads(pickle.dumps(found)).steps == found.steps


def test_every_theorem_has_a_formula_above():
    tested = {(type(algorithm), theorem, regret) for algorithm, theorem, regret, _ in formulas(2, 10, 0.1)}
    offered = {(kind, t.id, t.regret) for kind in theory.Algorithm.__subclasses__() for t in kind.theorems}
    assert {row for row in offered - tested if row[1] != "alt.thm-2.3"} == set()


@pytest.mark.parametrize(
    ("algorithm", "asked", "theorem"),
    [
        (Exp3(), {}, "alt.thm-3.1"),
        (Exp3("1/sqrt(t)"), {}, "anytime-exp3"),
        (FTRL(Tsallis(0.5)), {}, "alt.thm-3.1"),
        (FTRL(LogBarrier()), {}, "log-barrier"),
        (FTRL(LogBarrier()), {"best_loss": 9}, "first-order"),
        (FTRL(Tsallis(0.5) + LogBarrier()), {}, "alt.thm-2.3"),
        (FTPL(Frechet(2), estimator="exact"), {}, "alt.thm-4.2"),
        (FTPL(theory.Gamma(2.5)), {}, "alt.cor-4.4"),
        (FTPL(Gaussian()), {}, "generalized-hazard"),
        (Exp3IX(), {"delta": 0.05}, "ls.eq-12.6"),
        (Exp3IX(0.01), {"delta": 0.05}, "ls.thm-12.1"),
        (Exp3IX("sqrt(log(N)/(N*t))"), {"delta": 0.05}, "ls.note-2"),
        (Exp3IX(), {}, "ls.ex-12.4"),
        (Exp3P(), {"delta": 0.05}, "ls.ex-12.1"),
    ],
)
def test_default_theorems_never_change(algorithm, asked, theorem):
    assert bound(algorithm, 10, 10_000, **asked).theorem == theorem


@pytest.mark.parametrize(
    ("algorithm", "asked", "cause"),
    [
        (Exp3(), {"delta": 0.05}, "tail regret of Exp3"),
        (Exp3(), {"regret": "expected"}, "oblivious=True"),
        (Exp3(), {"theorem": "alt.thm-3.2"}, "did you mean"),
        (Exp3("1/t"), {}, "0 < k < 1"),
        (Exp3("log(N) - 5"), {}, "eta must be positive"),
        (Exp3IX(0.01), {"delta": 0.05, "theorem": "ls.eq-12.6"}, "needs eta"),
        (Exp3P(0.01, 0.5, 0.01), {"delta": 0.05}, "needs gamma"),
        (FTPL(Frechet(2)), {"theorem": "alt.thm-4.2"}, 'estimator="exact"'),
        (FTPL(Gaussian()), {"theorem": "alt.cor-4.4"}, "not finite"),
        (FTPL(Frechet(1)), {}, "not finite"),
        (FTPL(Frechet("log(N)")), {"N": 2}, "log.N. > 1"),
        (FTPL(theory.StudentT(1)), {}, "not finite"),
        (FTPL(theory.Weibull(0.5)), {}, "not finite"),
        (FTRL(theory.Regularizer("p^2")), {}, "not finite"),
        (FTRL(LogBarrier()), {"T": 10, "theorem": "log-barrier"}, "N < T"),
        (FTRL(LogBarrier(), 0.5), {"best_loss": 3, "theorem": "first-order"}, "1/2 < 1/2"),
    ],
)
def test_a_failed_condition_is_named(algorithm, asked, cause):
    with pytest.raises(ValueError, match=cause):
        bound(algorithm, **{"N": 10, "T": 10_000, **asked})


def test_a_bound_without_closed_form_encloses_the_truth_and_is_tied_to_its_N():
    found = bound(FTPL(theory.Law("1/(1+x^3)"), estimator="exact"), 10, 10_000)
    truth = sqrt(2e5 * 2 ** (2 / 3) * (2.884957030528158497 - 1.209199576156145234))
    assert (found.value.evidence, found.value.expr) == ("certified", None)
    assert found.value.lower - 1e-12 <= truth <= found.value.upper + 1e-12
    assert found.expr.free_symbols == {theory.T}
    assert bound(found.algorithm, 10, 10_000).value.upper <= found.value.upper + 1e-25


@pytest.mark.parametrize(("N", "T", "expected"), [(2, 10**4, 251.8), (10, 10**4, 945.0), (10, 10**6, 10435.2)])
def test_gaussian_noise(N, T, expected):
    def tuned(a):
        C = -optimize.minimize_scalar(lambda z: -stats.norm.pdf(z) / stats.norm.sf(z) ** (1 - a), bounds=(0, 12)).fun
        W = stats.norm.expect(lambda z: z * N * stats.norm.cdf(z) ** (N - 1))
        return optimize.minimize_scalar(lambda s: s * W + N * T * (C / (2 * s)) ** (1 / (1 + a)), bounds=(1, T)).fun

    found = float(bound(FTPL(Gaussian(), estimator="exact"), N, T))
    assert found == pytest.approx(expected, rel=3e-4)
    assert found == pytest.approx(
        optimize.minimize_scalar(tuned, bounds=(0.01, 1), options={"xatol": 1e-3}).fun, rel=2e-4
    )
    assert float(bound(FTPL(Gaussian(), estimator="exact")).expr.subs({theory.N: N, theory.T: T})) > found


def test_bounded_noise_gets_two_thirds():
    assert bound(FTPL(theory.Uniform(), estimator="exact"), 10).expr.as_coeff_exponent(theory.T)[1] == sympy.Rational(
        2, 3
    )


def test_shapes_are_tuned():
    assert float(bound(FTRL(Tsallis()), 10, 10_000).algorithm.regularizer.alpha) == pytest.approx(0.9024, abs=1e-4)
    assert float(bound(FTRL(Tsallis()), 100).algorithm.regularizer.alpha) == pytest.approx(0.6080, abs=1e-4)
    assert float(bound(FTRL(Tsallis()), 8, 10_000).algorithm.regularizer.alpha) == pytest.approx(0.9714, abs=2e-4)
    assert bound(FTRL(Tsallis()), 7, 10_000).algorithm.regularizer == theory.Shannon()
    best = float(bound(FTPL(Frechet()), 10, 10_000))
    assert best <= min(float(bound(FTPL(Frechet(shape)), 10, 10_000)) for shape in (2, 8, 12, 14, 20, 500))


@given(st.integers(100, 200), st.integers(1, 50), st.integers(1, 50), st.integers(1, 500))
def test_gbpa_bound_is_least_when_tuned(percent, C, D, scale):
    exponent = percent / 100
    given_scale = theory.gbpa_bound(exponent, C, D, 7, 900, scale)
    assert float(given_scale) == pytest.approx(scale * D + 900 * C * 7 ** (2 - exponent) / (2 * scale))
    assert float(theory.gbpa_bound(exponent, C, D, 7, 900)) == pytest.approx(
        sqrt(2 * D * C * 900 * 7 ** (2 - exponent))
    )


@pytest.mark.parametrize("rate", ["sqrt(-log(1/N)/(N*t))", "sqrt((1 - N)*log(N)/(N*t*(1 - N)))", "(N*t/log(N))^(-1/2)"])
def test_a_schedule_means_the_same_however_it_is_written(rate):
    assert float(bound(Exp3(rate), 10, 10_000)) == pytest.approx(2 * sqrt(1e5 * log(10)))


@pytest.mark.parametrize("letter", ["s", "eta", "gamma", "beta", "epsilon", "alpha", "D", "C", "W"])
def test_a_users_symbol_is_never_taken_for_one_of_the_proofs(letter):
    for make, asked in (
        (lambda z: FTPL(Frechet(z), 10), {}),
        (lambda z: FTPL(theory.Gumbel(0, z), cap=z), {}),
        (lambda z: FTRL(Tsallis(f"1/(1 + {z})"), 10), {}),
        (lambda z: Exp3IX(gamma=f"1/{z}"), {"delta": 0.1}),
        (lambda z: Exp3P(beta=f"1/({z}*N)"), {"delta": 0.1}),
    ):
        formula = bound(make(letter), 10, 1000, **asked).value.expr
        expected = float(bound(make(3), 10, 1000, **asked))
        assert float(formula.subs(sympy.Symbol(letter, positive=True), 3)) == pytest.approx(expected)


def test_a_regularizers_value_at_a_joint_does_not_matter():
    pieces = "Piecewise((p*log(p), p < 1/2), (p*log(p) + (p - 1/2)^2, p > 1/2), (0, True))"
    assert float(bound(FTRL(theory.Regularizer(pieces)), 2, 1000)) == pytest.approx(sqrt(4000 * (0.25 + log(2))))


def test_steps_pass_through_the_three_penalties():
    steps = "\n".join(bound(FTRL(Tsallis("alpha"))).steps)
    assert (
        steps.index("p**(2 - alpha)")
        < steps.index("Theorem 2.3")
        < steps.index("Lemma 2.1")
        < steps.index("derivative vanishes")
    )


def test_lists_are_tightest_first():
    tails, ranked = theory.guarantees(Exp3IX(), 10, 10_000, 0.05), theory.ranking(10, 10_000)
    assert tails[0].theorem == "ls.thm-12.1.sharp"
    assert len(ranked) == len(RANKED)
    for found in (tails, ranked):
        assert list(map(float, found)) == sorted(map(float, found))
    assert float(ranked[0].ratio_to_lower_bound) == pytest.approx(float(ranked[0]) / (sqrt(1e5) / 20))


def test_vacuous_and_lower_bound():
    assert bound(Exp3(), 10, 46).vacuous
    assert not bound(Exp3(), 10, 47).vacuous
    with pytest.raises(ValueError, match="at least N"):
        theory.lower_bound(10, 9)
