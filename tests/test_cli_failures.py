"""Status 1 means refuted or out of date, and nothing else; and output survives where it goes."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

import theory

COMMAND = Path(sys.executable).with_name("regretcheck")


def throw(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (lambda *_, **__: sympy.Max(sympy.I, 1), 70),  # a library's raise statement
        (lambda *_, **__: theory.Exp3(eta=-1), 2),  # ours
        (throw(ValueError("unforeseen")), 70),
        (throw(EOFError()), 70),
        (throw(SystemExit(1)), 70),
        (throw(AssertionError()), 70),
        (throw(PermissionError(13, "Permission denied")), 2),
        (throw(MemoryError()), 2),
        (throw(KeyboardInterrupt()), 130),
    ],
)
def test_each_failure_has_its_status_also_in_json(regretcheck, monkeypatch, fault, status):
    monkeypatch.setattr("theory.bounds.choosing.bound", fault)
    code, out, err = regretcheck("bound Exp3 --json")
    assert (code, json.loads(out)["status"], "Traceback" in err) == (status, status, status == 70)
    assert json.loads(out)["error"]


def test_a_value_error_in_our_own_line_is_a_fault_unless_we_raised_it(regretcheck, monkeypatch):
    monkeypatch.setattr("theory.bounds.catalogue.read_algorithm", int)
    status, _, err = regretcheck("bound Exp3")
    assert (status, "ValueError: invalid literal" in err) == (70, True)


@pytest.mark.parametrize(("call", "status"), [(lambda: theory.Exp3(eta=-1), 2), (lambda: sympy.Max(sympy.I, 1), 70)])
def test_an_error_keeps_its_status_on_its_way_from_a_dask_worker(regretcheck, monkeypatch, call, status):
    core = pytest.importorskip("distributed.core")
    try:
        call()
    except ValueError as raised:
        sent = core.error_message(raised)
    error, trace = (pickle.loads(sent[part].data) for part in ("exception", "traceback"))
    monkeypatch.setattr("theory.bounds.choosing.bound", throw(error.with_traceback(trace)))
    assert regretcheck("bound Exp3")[0] == status


@pytest.mark.parametrize(
    "line",
    [
        "bond",
        "bound --no-such-option",
        "bound Exp3 -N one -T 0",
        f"bound Exp3 -N {'9' * 5000}",
        "prove 'x >'",
        "check Exp3 --losses missing.csv",
        "check Exp3 --losses binary",
        "check Exp3 --losses binary --encoding hex",
        "check Exp3 --losses .",
        "simulate Exp3 --adversary 'Losses([[0, 1], [1]])'",
        "simulate Exp3 --scheduler bogus://",
        "sweep binary",
        "report -o binary/folder",
        f"table Exp3 -o {'x' * 400}",
    ],
    ids=lambda line: line[:50],
)
def test_bad_input_is_status_2_and_a_json_object(regretcheck, line):
    Path("binary").write_bytes(bytes(range(256)))
    status, out, err = regretcheck(f"{line} --json")
    assert (status, json.loads(out)) == (2, {"error": err.removeprefix("regretcheck: ")[:-1], "status": 2})


def test_an_argument_that_is_no_text_is_bad_input(regretcheck):
    assert regretcheck("table Exp3 --caption \udcff -o table.md")[0] == 2


@pytest.mark.parametrize("command", ["check Exp3", "simulate Exp3 --runs 2"])
def test_json_describes_the_loss_file(regretcheck, command):
    Path("losses.csv").write_text("left,right\n" + "0.1,0.9\n" * 50)
    assert "50 rounds of 2 arms" in json.loads(regretcheck(f"{command} --losses losses.csv --json")[1])["description"]


@pytest.mark.parametrize(("claim", "status", "outcome"), [("1e400", 3, "vacuous"), ("1e-400", 1, "refuted")])
def test_a_claim_beyond_floats(regretcheck, claim, status, outcome):
    code, out, _ = regretcheck(f"check Exp3 --claim {claim} -T 200 --adversary 'Bernoulli([0, 1])' --json")
    assert (code, json.loads(out)["outcome"]) == (status, outcome)


@pytest.mark.parametrize(("axis", "wanted"), [("N = [2, 3]", 3), ("delta = ['none', 0.05]", 0)])
def test_a_skipped_cell_is_status_3_if_it_has_a_bound(regretcheck, axis, wanted):
    Path("grid.toml").write_text(f"algorithms = ['Exp3()']\nadversaries = ['Bernoulli([0, 1])']\n{axis}\nT = [50]\n")
    status, _, err = regretcheck("sweep grid.toml")
    assert (status, "1 supported, 1 skipped" in err) == (wanted, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe otherwise")
@pytest.mark.parametrize(
    ("arguments", "closed", "status"),
    [(["prove", "x^2>=0"], "stdout", 141), (["--help"], "stdout", 141), ([], "stdout", 141), (["bond"], "stderr", 2)],
)
def test_a_closed_pipe(arguments, closed, status):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writing}
    done = subprocess.run([COMMAND, *arguments], **streams)
    os.close(writing)
    assert (done.returncode, done.stdout or done.stderr or b"") == (status, b"")


def test_a_windows_code_page(tmp_path):
    def output(*arguments):
        legacy = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        names = legacy if "-o" in arguments else {"PYTHONIOENCODING": "cp1252"}
        return subprocess.check_output([COMMAND, *arguments], env=os.environ | names).decode("cp1252")

    assert "\\u03bb" in output("prove", "λ^2>=0")
    audit = ["audit", "ls.eq-12.1", "--no-simulations"]
    assert "\\u2265" in output(*audit)
    output(*audit, "-o", tmp_path / "audit.txt")
    assert "≥" in (tmp_path / "audit.txt").read_text(encoding="utf-8")
