"""A check can fail, and what is not confirmed decides nothing."""

import dataclasses
import itertools
import math
import sys
import traceback
import types
from pathlib import Path

import pytest
import sympy
from flint import arb
from sympy import S, exp, log, oo, sqrt

import theory
from theory.claims import alt_hazards, alt_tsallis, alt_tuning, ls_chapter
from theory.claims.audit import CLAIMS
from theory.claims.computations import agrees, beside, by, counterexample, exceeds, identity, inequality, tends, y, z
from theory.claims.enumeration import BITS, ShortGame
from theory.claims.findings import Claim
from theory.exact.balls import ends, precision
from theory.exact.value import Value


def claim(*steps, kind="correct"):
    return Claim("test", kind, "A statement.", check=lambda: steps)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: identity("", sqrt(y**2 + z**2), y + z),
        lambda: identity("", log(y * z), log(y) + log(z) + S(10) ** -30),
        lambda: inequality("exp(x/(1 + λ)) ≤ 1 + x", "λ > 0", "0 ≤ x ≤ 2.01*λ"),
        lambda: tends("", y / (1 + y), y, S.Zero),
        lambda: tends("", sqrt(2) + 1 / y, y, sqrt(2) + S(10) ** -400),
        lambda: tends("", exp(-y), y, oo),
        lambda: tends("", -y, y, oo),
        lambda: counterexample("{} {}", 1, 1),
        lambda: counterexample("{} {}", arb(1, 0.5), arb(0.9)),
        lambda: exceeds("{} {}", arb("nan"), 0),
        lambda: agrees("{} {}", sqrt(2), S(141421) / 100000),
        lambda: agrees("{} {}", arb(1, 0.5), 1),
        lambda: by(claim()),
        lambda: by(claim(counterexample("{} {}", 2, 1))),
    ],
)
def test_a_wrong_step_is_not_confirmed(wrong):
    step = wrong()
    found = claim(inequality("1 < 2"), step._replace(role="support")).finding
    assert not step.confirmed
    assert found.verdict == "undecided"
    assert "NOT CONFIRMED" in found.evidence


def test_the_kind_has_no_say_in_the_verdict():
    assert claim(counterexample("{} {}", 2, 1), kind="correct").finding.verdict == "fails"
    assert claim(inequality("1 < 2"), kind="misprint").finding.verdict == "holds"
    assert claim(*beside(inequality("1 < 2"))).finding.verdict == "undecided"


def test_no_check_lets_sympy_simplify_or_round_a_constant(monkeypatch):
    theory.audit()
    # The prover answers for its own arithmetic, and is most of the cost.
    monkeypatch.setattr("theory.claims.computations.prove", lambda *_: types.SimpleNamespace(outcome="proved"))
    claims, package = Path(theory.claims.__file__).parent, Path(theory.__file__).parent
    # sympy asks itself whether 1/π is whole when it builds an exponential.
    harmless, offences = {sympy.pi, -sympy.pi, sympy.pi - 1, 1 - sympy.pi}, []

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(expr, *arguments, **options):
            files = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(sys._getframe()))
            is_ours = next(file for file in files if package in file.parents).parent == claims
            if is_ours and not expr.is_Rational and expr not in harmless:
                offences.append(f"{name}: {sympy.srepr(expr, order='none')}")
            return original(expr, *arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    watch(sympy, "simplify")
    watch(sys.modules["sympy.core.evalf"], "evalf")
    for function in (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function):
        watch(function, "_eval_evalf")
    sympy.core.cache.clear_cache()
    for checked in CLAIMS.values():
        assert dataclasses.replace(checked).finding.verdict == checked.finding.verdict
    assert offences == []


def test_an_instance_alone_proves_nothing():
    assert claim(agrees("{} {}", sqrt(2), sqrt(2))).finding.verdict == "undecided"


@pytest.mark.parametrize(
    ("module", "name", "replacement", "checked"),
    [
        (alt_tuning, "EQUATION_6", 2 * alt_tsallis.EQUATION_6, alt_tuning.tsallis_corollary),
        (alt_tsallis, "EQUATION_6", 100 * alt_tsallis.EQUATION_6, alt_tsallis.tsallis_theorem),
        (alt_hazards, "ShiftedPareto", theory.Pareto, alt_hazards.pareto_hazard),
        (ls_chapter, "LAST_DISPLAY", ls_chapter.CORRECTED_DISPLAY, ls_chapter.last_display),
        (ls_chapter, "CORRECTED_DISPLAY", ls_chapter.LAST_DISPLAY, ls_chapter.bound_for_every_delta),
    ],
)
def test_changing_the_mathematics_changes_the_verdict(monkeypatch, module, name, replacement, checked):
    assert checked.finding.verdict != "undecided"
    monkeypatch.setattr(module, name, replacement)
    assert dataclasses.replace(checked).finding.verdict == "undecided"


LOSSES = [(1, 0, 0.5), (0.25, 1, 0), (0, 0.75, 1), (1, 1, 0)]


def expected_regret(algorithm, losses):
    with precision(BITS):
        return Value.enclosed(ends(ShortGame(algorithm, losses).expectation(lambda path: path.regret())), 20)


@pytest.mark.parametrize(
    ("algorithm", "rate", "mixing", "implicit", "bias"),
    [
        (theory.Exp3(0.3), lambda t: 0.3, 0, 0, 0),
        (theory.Exp3("1/(N*t)"), lambda t: 1 / (3 * t), 0, 0, 0),
        (theory.Exp3IX(0.5), lambda t: 0.5, 0, 0.25, 0),
        (theory.Exp3P(0.4, 0.2, 0.1), lambda t: 0.4, 0.2, 0, 0.1),
    ],
)
def test_enumeration_matches_a_plain_loop(algorithm, rate, mixing, implicit, bias):
    expected = -min(map(sum, zip(*LOSSES, strict=True)))
    for arms in itertools.product(range(3), repeat=len(LOSSES)):
        estimates, chance, loss = [0.0] * 3, 1.0, 0.0
        for t, (arm, row) in enumerate(zip(arms, LOSSES, strict=True), 1):
            weights = [math.exp(-rate(t) * estimate) for estimate in estimates]
            p = [(1 - mixing) * weight / sum(weights) + mixing / 3 for weight in weights]
            estimates = [estimates[i] + ((i == arm) * row[i] - bias) / (p[i] + implicit) for i in range(3)]
            chance, loss = chance * p[arm], loss + row[arm]
        expected += chance * loss
    assert float(expected_regret(algorithm, LOSSES)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("algorithm", "losses", "message"),
    [
        (theory.Exp3(), LOSSES, "algorithm"),
        (theory.TsallisINF(), LOSSES, "algorithm"),
        (theory.Exp3(1), [], "losses"),
        (theory.Exp3(1), [(0, 2)], "losses"),
        (theory.Exp3(1), [(0, 1), (0, 1, 1)], "losses"),
        (theory.Exp3(1), [(0, 1)] * 40, "paths"),
    ],
)
def test_enumeration_refuses_bad_input(algorithm, losses, message):
    with pytest.raises(ValueError, match=message):
        expected_regret(algorithm, losses)
