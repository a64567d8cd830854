"""`-o` renews our files, and loses nobody's work. `released_outputs` holds files that version 0.1.0 wrote."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import sims
import theory
from sims.cli.recognising import is_ours
from sims.cli.report_folder import TEXT_FILES
from sims.report.document import FIGURES, report_texts

RELEASED = Path(__file__).parent / "released_outputs"
TABLE, AUDIT, SWEEP = "table Exp3 -N 2 -T 77", "audit ls.eq-12.1 ls.ex-12.3 --no-simulations", "sweep grid.toml"
COMMANDS = {path.name: {"audit": AUDIT, "sweep": SWEEP}.get(path.stem, TABLE) for path in sorted(RELEASED.glob("*.*"))}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and devices")


def released(name):
    return (RELEASED / name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def grid(tmp_path):
    (tmp_path / "data.csv").write_text("0.1,0.9\n" * 50)
    (tmp_path / "grid.toml").write_text("algorithms = ['Exp3()']\nadversaries = ['read_losses(\"data.csv\")']\n")


@pytest.fixture
def refusal(regretcheck, monkeypatch, tmp_path):
    """The one line with which a command refuses, before any work and with every file as it was."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(line):
        before = files()
        with monkeypatch.context() as patch:
            for work in ("theory.guarantee_table", "theory.audit", "sims.sweep", "sims.check_suite"):
                patch.setattr(work, None)
            status, out, err = regretcheck(line)
        assert (status, out, err.count("\n"), files()) == (2, "", 1, before)
        return err

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_released_files_are_renewed_and_then_renewed_again(regretcheck, name):
    Path(name).write_bytes(released(name).replace("\n", "\r\n").encode())  # as Git leaves it on Windows
    for _ in range(2):
        assert regretcheck(f"{COMMANDS[name]} -o {name}")[0] == 0
    assert Path(name).read_text(encoding="utf-8") != released(name)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_file_with_ours_pasted_into_it_is_kept(refusal, name):
    ours, theirs = released(name), "# Our results\n\nWe prove a new bound.\n"
    for text in (ours + theirs, ours + "\nWe discuss this below.\n", theirs + ours, ours + "\n" + ours):
        Path(name).write_text(text, encoding="utf-8")
        assert "--force" in refusal(f"{COMMANDS[name]} -o {name}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("paper.tex", "\\documentclass{article}\n"),
        ("paper.tex", released("laws.tex") + "\\begin{table}[htbp]\\centering\n\\caption{Mine}\n\\end{table}\n"),
        ("paper.tex", released("laws.tex").replace("\\end{table}", "Our own remark.\n\\end{table}")),
        ("notes.md", "My results\n\n| Algorithm | $N$ | Bound |\n|---|--:|--:|\n| Mine | $2$ | $3$ |\n"),
        ("notes.md", "As we found:\n\n" + released("algs.md")),
        ("notes.md", "# Results\n\n" + released("algs_sym.md")),
        ("mine.csv", "law,mean,notes\nGumbel,0.58,\n"),
        ("mine.csv", "law,mean,notes\nGumbel(),0.58,measured on Monday\n"),
        ("mine.csv", "law,mean,variance,notes\nGumbel(),0.58,1.6,\n"),
        ("mine.csv", "algorithm,N,T=1000,notes\nExp3(),2,31.5,\n"),
        ("mine.csv", "algorithm,N,T=10,measured,notes\nExp3(),2,5.266,3.1,algorithm: Theorem 3.1\n"),
        ("mine.csv", "law,mean,notes\n"),
        ("mine.csv", released("algs.csv") + "Mine(),2,4,40,\n"),
        ("mine.json", '[{"law": "Gumbel", "mean": 0.58, "notes": []}]'),
        ("mine.json", json.dumps([row | {"checked by": "me"} for row in json.loads(released("audit.json"))])),
        ("mine.json", "[]"),
        ("mine.json", "[" * 100_000),
        ("binary", "\0\udcff"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_file_that_only_resembles_ours_needs_force(regretcheck, refusal, name, text):
    Path(name).write_text(text, encoding="utf-8", errors="surrogateescape")
    assert name in refusal(f"{TABLE} -o {name}")
    assert regretcheck(f"{TABLE} -o {name} --force")[0] == 0
    assert "Exp3" in Path(name).read_text(encoding="utf-8")


def test_a_sweep_keeps_a_table_that_someone_has_added_to(regretcheck, refusal):
    ours = released("sweep.csv")
    for text in (ours.replace("\n", ",mine\n"), ours[:-1] + "ask about this\n", "algorithm,adversary,N,T\na,b,2,3\n"):
        Path("mine.csv").write_text(text)
        assert "did not write" in refusal(f"{SWEEP} -o mine.csv")
    assert regretcheck(f"{SWEEP} -o mine.csv --force")[0] == 0


@posix_only
def test_a_sweep_keeps_its_inputs_by_any_name(refusal, tmp_path):
    Path("link.csv").symlink_to("data.csv")
    Path("hard.csv").hardlink_to("data.csv")
    for name in ("grid.toml", "data.csv", "link.csv", "hard.csv", tmp_path / "data.csv"):
        assert "is an input" in refusal(f"{SWEEP} -o {name}")
    shutil.copy(RELEASED / "sweep.csv", "data.csv")
    assert "is an input" in refusal(f"{SWEEP} -o data.csv")


@posix_only
@pytest.mark.parametrize("command", [TABLE, AUDIT, SWEEP])
def test_what_cannot_be_written_is_refused_before_any_work(refusal, command):
    Path("loop").symlink_to("loop")
    Path("astray").symlink_to("missing/file")
    for name in (".", "''", "loop", "astray", "missing/file", "data.csv/file"):
        refusal(f"{command} -o {name} --force")


def test_tables_of_every_layout_are_recognised():
    laws = ["Law(exp(-x))", "mirror(Exponential(1))", "Frechet(a)", *(f"Exponential({n})" for n in range(1, 40))]
    for form in ("latex", "markdown", "csv", "json"):
        for caption in (None, "", "# 5% of *my*\nlaws"):
            columns = ["hazard", "hazard_sup", "hazard_at", "mean", "expected_max"]
            assert is_ours(theory.table(laws, columns=columns, caption=caption, format=form, width=200))
        assert is_ours(theory.guarantee_table(["Exp3()", "Exp3IX()"], delta=0.05, format=form))
        assert is_ours(theory.table(["Gumbel()"], columns=["bound_conditional"], format=form))


def test_the_whole_errata_are_recognised():
    assert is_ours((Path(__file__).parents[1] / "docs" / "errata.md").read_text(encoding="utf-8"))


@posix_only
def test_modes_and_links_stay(regretcheck):
    Path("real.tex").touch(mode=0o600)
    Path("link.tex").symlink_to("real.tex")
    assert regretcheck(f"{TABLE} -o link.tex")[0] == 0
    assert Path("link.tex").is_symlink()
    assert stat.S_IMODE(Path("real.tex").stat().st_mode) == 0o600
    Path("hard.tex").hardlink_to("real.tex")
    assert regretcheck(f"{TABLE} --caption Mine -o hard.tex")[0] == 0
    assert "Mine" in Path("real.tex").read_text()


@posix_only
@pytest.mark.parametrize("command", [TABLE, AUDIT, SWEEP])
def test_pipes_and_devices_are_written_through(regretcheck, command):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as reader:
        assert regretcheck(f"{command} -o pipe")[0] == 0
        assert reader.read() == regretcheck(command)[1]
    assert Path("pipe").is_fifo()


@posix_only
def test_a_log_behind_standard_output_goes_on(tmp_path):
    log = tmp_path / "log"
    log.write_text("yesterday\n")
    with log.open("a") as appended:
        program = [Path(sys.executable).with_name("regretcheck"), *TABLE.split(), "-o", "/dev/stdout"]
        subprocess.run(program, stdout=appended, check=True)
    assert log.read_text() == "yesterday\n" + theory.guarantee_table(["Exp3"], 2, 77)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = sorted(tmp_path.iterdir())
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"data\.csv: No space"):
        theory.save(tmp_path / "data.csv", "new")
    assert sorted(tmp_path.iterdir()) == before
    assert (tmp_path / "data.csv").read_text() == "0.1,0.9\n" * 50


@posix_only
def test_a_script_replaces_what_it_names_and_keeps_the_mode(tmp_path):
    from matplotlib.figure import Figure

    text, figure = tmp_path / "numbers.tex", tmp_path / "figure.svg"
    for path in (text, figure):
        path.write_text("old")
        path.chmod(0o640)
    theory.save(text, "λ")
    sims.save_figure(Figure().subplots(), figure)
    assert (text.read_bytes(), figure.read_bytes()[:5]) == (b"\xce\xbb", b"<?xml")
    assert {stat.S_IMODE(path.stat().st_mode) for path in (text, figure)} == {0o640}


def test_a_released_report_is_renewed_and_then_renewed_again(regretcheck, refusal, monkeypatch):
    verdict = sims.check(theory.bound(theory.Exp3(), 2, 200), sims.Bernoulli([0.6, 1]))
    monkeypatch.setattr(sims, "check_suite", lambda seed: [verdict])
    monkeypatch.setattr(sims, "audit", lambda seed: theory.audit("ls.eq-12.1"))
    monkeypatch.setattr("sims.report.document.FIGURES", {"scales": FIGURES["scales"]._replace(draw=lambda *_: None)})
    texts = report_texts([verdict], theory.errata_latex(sims.audit(seed=0)), 0)
    monkeypatch.setattr("sims.report.document.report_texts", lambda *_: dict(texts))  # computed once for three runs
    folder = shutil.copytree(RELEASED / "report", Path("report"))
    (folder / "mine.tex").write_text("mine")
    for _ in range(2):
        assert regretcheck("report -o report")[0] == 0
    assert {path.name for path in folder.iterdir()} == {*TEXT_FILES, "scales.pdf", "mine.tex"}
    document = folder / "report.tex"
    document.write_text(document.read_text().replace("\\author{}", "\\author{Me}"))
    assert "report.tex" in refusal("report -o report")
    assert regretcheck("report -o report --force")[0] == 0
    assert "{Me}" not in document.read_text()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report.tex", b"\\section{Checks}", b"\\section{Checks}\nOur own words."),
        ("numbers.tex", b"{0}\n", b"{0}\n\\newcommand{\\Mine}{3}\n"),
        ("theorem.tex", b"\\end{proof}\n", b"\\end{proof}\n\\begin{proof}\nMine.\n\\end{proof}\n"),
        ("scales.pdf", b"/Producer", b"/CreationDate (D:2025) /Producer"),
    ],
)
def test_a_report_keeps_what_someone_has_changed(refusal, name, old, new):
    path = shutil.copytree(RELEASED / "report", Path("report")) / name
    path.write_bytes(path.read_bytes().replace(old, new))
    assert name in refusal("report -o report")


def test_a_report_keeps_a_figure_that_belongs_to_no_report(refusal):
    shutil.copy(RELEASED / "report" / "scales.pdf", "regret.pdf")
    assert "regret.pdf" in refusal("report -o .")
