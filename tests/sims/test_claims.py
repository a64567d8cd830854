"""The simulated claims, and the command that shows every claim."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import sims
import theory
from sims.cli.audit import audit
from sims.report.claims import SIMULATIONS, compare
from theory.claims.findings import KINDS


def run(*arguments):
    return CliRunner().invoke(audit, arguments, standalone_mode=False, catch_exceptions=False)


def test_simulations_decide_one_claim_and_bear_out_two():
    found = sims.audit(SIMULATIONS)
    assert [finding.verdict for finding in found] == ["fails", "holds", "undecided"]
    assert all(step.confirmed for finding in found for step in finding.steps)
    assert all(finding.verdict == KINDS[finding.kind].verdict for finding in found)
    assert found[1].basis == "simulation, not a proof"
    assert found[1].verdict_text == "holds in the games simulated, which is no proof"
    assert "Decided here by simulation: ls.ex-12.3." in theory.errata_latex(found)
    (alone,) = theory.audit("ls.ex-12.3")
    assert alone.verdict == "undecided"
    assert "simulation" in alone.evidence


def test_a_comparison_needs_a_clear_difference():
    rng = np.random.default_rng(0)
    low, same, high = (rng.binomial(1, mean, 2000).astype(float) for mean in (0.3, 0.3, 0.5))
    assert compare("{} {}", high, low, 1e-3).confirmed
    for larger, smaller in ((low, high), (low, same), (same, low), (high[:10], low[:10])):
        assert not compare("{} {}", larger, smaller, 1e-3).confirmed


def test_a_failing_claim_is_no_error():
    result = run("ls.eq-12.1")
    assert result.return_value == 0
    assert result.stdout.startswith("ls.eq-12.1: fails (needs a condition)")


def test_json_holds_the_findings():
    shown = json.loads(run("--json", "--no-simulations", "ls.ex-12.3", "ls.eq-12.1").stdout)
    assert [(row["id"], row["verdict"]) for row in shown] == [
        ("ls.eq-12.1", "fails"),
        ("ls.ex-12.3", "undecided"),
    ]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--latex"], ["--markdown"]])
def test_every_format_says_what_holds_means(flags):
    shown = run("alt.thm-3.1", *flags).stdout
    assert "holds for losses fixed in advance; only its supporting algebra was checked" in shown
    assert "Audibert and Bubeck" in shown


@pytest.mark.parametrize(("name", "flag"), [("a.json", "--json"), ("a.tex", "--latex"), ("a.md", "--markdown")])
def test_the_file_name_implies_the_format(tmp_path, name, flag):
    assert run("ls.eq-12.1", "-o", str(tmp_path / name)).stdout == ""
    assert (tmp_path / name).read_text(encoding="utf-8") == run("ls.eq-12.1", flag).stdout


@pytest.mark.parametrize(("arguments", "message"), [(["--json", "--latex"], "only one"), (["lemma"], "no claim")])
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        run(*arguments)
