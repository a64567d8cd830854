"""The command line: results, exit statuses and one-line errors."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SEATTLE = Path(__file__).parents[1] / "docs" / "examples" / "seattle_forecasts.csv"
# A test run in the background inherits an ignored Ctrl-C.
_HEED_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
PROGRAM = [sys.executable, "-c", f"{_HEED_CTRL_C}; from sims.cli import main; main()"]


def test_the_real_loss_matrix(regretcheck):
    status, out, err = regretcheck(f"check 'Exp3IX()' --losses {SEATTLE} --delta 0.05 --json")
    verdict = json.loads(out)
    assert (status, verdict["outcome"], verdict["guarantee"]["theorem"]) == (0, "supported", "ls.eq-12.6")
    assert (
        verdict["interval"][0] <= verdict["estimate"] <= verdict["interval"][1] < verdict["guarantee"]["bound"]["value"]
    )
    assert "8591 rounds of 6 arms" in err


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check Exp3 -T 500 --claim 0.5*sqrt(N*T) --adversary 'Bernoulli([0.7, 1, 1])'", 1),
        ("check Exp3 -T 500 --adversary 'Bernoulli([0.7, 1, 1])' --max-runs 2", 3),
        ("check Exp3 -N 10 -T 20", 3),
        ("bound Exp3 -N 10 -T 20", 3),
        ("bound 'FTPL(Gamma(2.5))' --steps", 0),
        ("bound Exp3IX -N 10 -T 1e4 --delta 1/20 --all", 0),
        ("law 'Gamma(2.5)' -N 10 -T 1000", 0),
        ("law --cdf 1/(1+exp(-x)) --support -oo oo", 0),
        ("law 'StudentT(1)' -N 10 -T 100", 0),
        ("table 1/(1+x^3) -N 3 -T 100", 0),
        ("simulate Exp3 -N 3 -T 9 --adversary 'Pacer(N)'", 0),
        ("prove 'exp(x) >= 1 + x'", 0),
        ("prove 'exp(x) > 1 + x'", 1),
        ("", 0),
    ],
)
def test_exit_statuses(regretcheck, line, status):
    assert regretcheck(line)[0] == status


def test_json_holds_the_numbers(regretcheck):
    def parsed(line):
        return json.loads(regretcheck(f"{line} --json")[1])

    assert parsed("bound 'FTRL(Regularizer(-2*sqrt(p)))' -N 4 -T 100")["bound"]["value"] == pytest.approx(40)
    assert parsed("law 1/(1+x^3) --support 0 oo -N 10")["expected_max"]["value"] == pytest.approx(
        2.884957030528, rel=1e-12
    )
    assert parsed("law 'Gaussian()'")["hazard_sup"]["lower"] == "inf"
    assert parsed("simulate Exp3 -N 2 -T 1 --runs 4000")["pseudo_regret"] == pytest.approx(0.05, abs=0.004)
    ranked = [row["bound"]["value"] for row in parsed("bound -N 10 -T 10000")]
    assert ranked == sorted(ranked)


@pytest.mark.parametrize(
    "line",
    [
        "bond",
        "bound",
        "bound Exp3 -N one -T 0",
        "bound 'Exp3(' -N 2",
        "bound 'Exp3(eta=-1)'",
        "bound Exp3 --delta 0.1",
        "bound Exp3 --digits 0",
        "law exp(x)",
        "check Exp3 --losses missing.csv",
        "check Exp3 --rewards",
        "check --theorem alt.thm-3.1",
        "check Exp3 --level 2",
        "check Exp3 -N K",
        "check Exp3 --claim sqrt(K*T)",
        "simulate Exp3 -N 3 --adversary 'Bernoulli([0, 1])'",
        "simulate 'Exp3(eta=c)'",
        "simulate Exp3 --runs 1e9",
        "simulate Exp3 -N 1e9",
        "sweep missing.toml",
        "table -o table.pdf",
        "table --symbol K=N",
        "bound Exp3 --all --steps",
        "table -o missing/table.tex",
    ],
)
def test_bad_input_gets_one_line(regretcheck, line):
    status, out, err = regretcheck(line)
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(("option", "words"), [("", "K is a free"), ("--json", "K is a free"), ("--all", "own: K")])
def test_a_letter_of_your_own_is_pointed_out_once(regretcheck, option, words):
    printed = "".join(regretcheck(f"bound 'Exp3(1/K)' -N 10 -T 1000 {option}")[1:])
    assert words in printed
    assert ("K is a free" in printed) != ("own: K" in printed)


def test_help_and_the_plugin_import_nothing_heavy():
    code = "import sys, sims.cli, pytest_regretcheck; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "sims.cli" in loaded
    assert not {"sympy", "numpy", "numba", "flint", "matplotlib", "hypothesis"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("compiling", [False, True])
def test_ctrl_c_stops_a_game_that_would_take_hours(compiling, monkeypatch, tmp_path):
    if compiling:
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with subprocess.Popen(
        [*PROGRAM, "simulate", "Exp3", "-T", "1e11", "--workers", "2"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            while process.poll() is None and "numba" not in Path(f"/proc/{process.pid}/maps").read_text():
                time.sleep(0.05)
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_the_plugin_works_in_another_project(tmp_path):
    (tmp_path / "test_paper.py").write_text(
        "import sims, theory\n"
        "ADVERSARY = sims.Bernoulli([0.7, 1])\n"
        "def test_true(): sims.assert_bound(theory.bound(theory.Exp3(), 2, 300), ADVERSARY)\n"
        "def test_false(): sims.assert_bound(theory.conjecture(theory.Exp3(), 5, 2, 300), ADVERSARY, seed=9)\n"
    )
    out = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True).stdout
    for expected in (
        "1 failed, 1 passed",
        "adversary: Bernoulli([0.7, 1])",
        "seed 9",
        "interval [",
        "supported    ratio 0.",
        "refuted      ratio 3.",
    ):
        assert expected in out
