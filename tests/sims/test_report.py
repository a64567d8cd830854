"""`regretcheck report`, with short games and a few of the checks and claims."""

import json

import pytest
from click.testing import CliRunner

import sims
import theory
from sims.cli.report import report
from tests.pdflatex import compile_file, needs_pdflatex


@pytest.fixture(scope="module", autouse=True)
def short():
    def few_checks(seed):
        algorithms = (theory.Exp3(), theory.FTPL(theory.Frechet(2)))
        return [sims.check(theory.bound(a, 2, 200), sims.Bernoulli([0.6, 1]), seed=seed) for a in algorithms]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sims.report.document.T", 300)
        patch.setattr(sims, "check_suite", few_checks)
        patch.setattr(sims, "audit", lambda **options: theory.audit("alt.table-1"))
        yield


def invoke(*arguments):
    return CliRunner().invoke(report, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "new" / "folder"
    result = invoke("-o", path, "--json")
    assert result.return_value == 0
    assert sorted(json.loads(result.stdout)["files"]) == sorted(map(str, path.iterdir()))
    return path


@needs_pdflatex
def test_the_report_compiles(folder):
    compile_file(folder / "report.tex", passes=2)


def test_check_passes_until_the_numbers_change(folder):
    assert invoke("-o", folder, "--check").return_value == 0
    before = (folder / "checks.tex").read_text()
    result = invoke("-o", folder, "--check", "--seed", 1)
    assert result.return_value == 1
    assert "checks.tex is out of date" in result.stderr
    assert (folder / "checks.tex").read_text() == before


def test_a_refuted_bound_is_reported(tmp_path, monkeypatch):
    false = theory.conjecture(theory.Exp3(), "1", 2, 200)
    monkeypatch.setattr(sims, "check_suite", lambda seed: [sims.check(false, sims.Bernoulli([0.6, 1]))])
    monkeypatch.setattr("sims.report.document.FIGURES", {})
    assert invoke("-o", tmp_path).return_value == 1
    assert r"\newcommand{\Refuted}{1}" in (tmp_path / "numbers.tex").read_text()
