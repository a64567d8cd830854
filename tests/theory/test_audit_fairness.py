"""The audit accuses real authors: it counts a defect once, says what a verdict means, and gives credit."""

import dataclasses
import re

import pytest

import theory
from theory.claims import ls_exp3p
from theory.claims.alt_framework import FIXED_LOSSES
from theory.claims.errata import summary


@pytest.fixture(scope="module")
def found():
    return {finding.id: finding for finding in theory.audit()}


def test_every_regret_bound_of_the_paper_is_read_for_fixed_losses(found):
    about_regret = {id for id in found if id.startswith("alt.") and re.search("[Rr]egret|minimax", found[id].printed)}
    conjectures = {"alt.conj-4.5", "alt.sec-1.necessity"}
    identities = {"alt.lemma-a.1", "alt.lemma-2.1.def"}
    read_so = {id for id in found if FIXED_LOSSES in found[id].given}
    assert read_so == about_regret - conjectures - identities - {FIXED_LOSSES.id}
    assert [id for id in read_so if found[id].verdict == "fails"] == []
    assert {found[id].verdict for id in ("alt.lemma-2.1", "alt.thm-3.1", "alt.cor-3.2", "alt.thm-4.2")} == {"holds"}
    assert found[FIXED_LOSSES.id].is_defect


def test_a_proviso_is_displayed_and_points_to_its_record(found):
    for finding in found.values():
        for proviso in finding.given:
            assert found[proviso.id].is_defect or found[proviso.id].kind == "doubtful copy"
            assert f"{proviso.words} (see {proviso.id})" in str(finding)
            assert proviso.words in finding.verdict_text or finding.verdict == "undecided"


def test_a_failure_with_the_cause_of_another_is_not_counted_again(found):
    repeated = {id: finding.same_defect_as for id, finding in found.items() if finding.same_defect_as}
    assert repeated == {"ls.ex-12.1a": "ls.ex-12.1e.second", "ls.ex-12.1c": "ls.ex-12.1e.second"}
    three = [found[id] for id in (*repeated, "ls.ex-12.1e.second")]
    assert "Fail as printed: 3. Undecided: 0. Distinct defects among the failures: 1." in summary(three)
    assert three[0].verdict_text == "fails for the same reason as ls.ex-12.1e.second"


def test_every_game_of_exercise_12_1_has_one_number_for_rate_and_bias(found, monkeypatch):
    played = []

    def recorded(*arguments):
        played.append(theory.Exp3P(*arguments))
        return played[-1]

    monkeypatch.setattr(ls_exp3p, "Exp3P", recorded)
    for part in (ls_exp3p.estimator, ls_exp3p.part_a, ls_exp3p.part_c, ls_exp3p.part_d, ls_exp3p.part_e_second):
        assert dataclasses.replace(part).finding == found[part.id]
    assert [algorithm.eta == algorithm.beta for algorithm in played] == [True] * 4


@pytest.mark.parametrize(
    ("claim_id", "verdict", "kind", "words"),
    [
        ("alt.sec-3.inf", "undecided", "unproved", "(−η x)^(−q), q > 1"),
        ("alt.sec-3.eta-limit", "fails", "misprint", "changed places"),
        ("alt.sec-3.alpha-one-suboptimal", "holds", "asymptotic", "N ≥ 8"),
        ("alt.abstract.families", "holds", "correct", "Table 1"),
        ("alt.def-4.1.removable", "undecided", "not checkable", "No theorem rests on this remark"),
        ("alt.thm-4.2.scaling", "undecided", "doubtful copy", "extraction"),
        ("alt.thm-4.2.horizon", "undecided", "doubtful copy", "extraction"),
        ("alt.app-b.1.step", "undecided", "doubtful copy", "extraction"),
        ("ls.ex-12.1.estimator", "holds", "notation", "never defined"),
        ("ls.note-3", "undecided", "not checkable", "terms of lower order"),
        ("ls.note-4", "undecided", "not checkable", "terms of lower order"),
    ],
)
def test_a_statement_is_read_as_it_is_meant(found, claim_id, verdict, kind, words):
    assert (found[claim_id].verdict, found[claim_id].kind) == (verdict, kind)
    assert words in str(found[claim_id])


def test_the_conjecture_falls_by_a_derivation_and_is_no_defect(found):
    conjecture = found["alt.conj-4.5"]
    assert (conjecture.verdict, conjecture.basis, conjecture.is_defect) == ("fails", "a derivation", False)
    assert "derivation" in conjecture.verdict_text
    assert "counterexample" not in str(conjecture)


@pytest.mark.parametrize(
    ("claim_id", "authors"),
    [
        ("alt.conj-4.5", "Li and Tewari"),
        ("alt.def-4.1.removable", "Li and Tewari"),
        ("alt.sec-3.inf", "Audibert and Bubeck"),
        ("alt.abstract.minimax", "Auer, Cesa-Bianchi, Freund and Schapire"),
        ("alt.sec-4.1.gr-bias", "Neu and Bartók"),
        ("ls.eq-12.4", "Kocák, Neu, Valko and Munos"),
        ("ls.eq-12.6", "Neu, “Explore no more"),
        ("ls.note-2", "Neu, “Explore no more"),
        ("ls.ex-12.1f", "Auer, Cesa-Bianchi, Freund and Schapire"),
    ],
)
def test_a_known_result_is_credited(found, claim_id, authors):
    assert authors in str(found[claim_id])
    assert authors in found[claim_id].as_json()["credit"]


def test_holds_is_never_displayed_bare_or_as_a_proof(found):
    for finding in found.values():
        if finding.verdict == "holds":
            assert finding.basis == "supporting algebra"
            for shown in (str(finding).splitlines()[0], repr(finding), finding.as_json()["verdict_text"]):
                assert "only its supporting algebra was checked" in shown


def test_the_totals_say_what_a_simulation_would_change(found):
    assert "for want of a simulation: ls.ex-12.3." in summary(list(found.values()))
    assert "simulation" not in summary([found["ls.eq-12.1"]])
