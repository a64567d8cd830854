"""Sweeps go on after any interruption, reuse what is finished, and never reuse a stale cell."""

import errno
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import sims
import theory
from sims.checks import measures, verdicts
from sims.sweeps import inputs, running
from sims.sweeps.grid import files_read
from theory.exact.refusals import is_refusal

RELEASED = Path(__file__).parents[1] / "reference" / "released"
GRID = {
    "algorithms": ["Exp3()", theory.Exp3IX()],
    "adversaries": ["Bernoulli([0.7] + [1]*(N-1))", sims.VarianceTrap(0.3)],
    "N": [2, 4],
    "T": 300,
    "delta": ["none", 0.1],
}
ONE_CELL = {"algorithms": "Exp3()", "adversaries": "Bernoulli([0.7, 1])", "T": 100}


@pytest.fixture
def played(monkeypatch):
    """The horizon and the runs of everything that is played."""
    found, real = [], measures.play_runs

    def noted(game, runs, *options):
        found.append((game.T, runs))
        return real(game, runs, *options)

    monkeypatch.setattr(measures, "play_runs", noted)
    return found


def contents(store):
    return {path.name: path.read_bytes() for path in store.iterdir()}


def test_the_table_is_tidy_and_shares_the_level():
    found = sims.sweep(GRID)
    table = pd.read_csv(io.StringIO(found.to_csv()))
    assert table.outcome.value_counts().to_dict() == {"supported": 9, "skipped": 7}
    assert found.outcomes == list(table.outcome)
    assert table.level.sum() == pytest.approx(1e-3)
    assert table.note.notna().equals(table.outcome == "skipped")
    first = sims.check(theory.bound(theory.Exp3(), 2, 300), sims.Bernoulli([0.7, 1]), level=found.rows[0]["level"])
    assert (found.rows[0]["estimate"], found.rows[0]["bound"]) == (first.estimate, float(first.guarantee))


@pytest.mark.parametrize(
    ("module", "name", "fault"),
    [(running, "judge", KeyboardInterrupt()), (os, "fsync", OSError(errno.ENOSPC, "No space left"))],
)
def test_an_interrupted_sweep_goes_on(tmp_path, monkeypatch, module, name, fault):
    real, calls = getattr(module, name), iter(range(99))

    def failing(*args, **kwargs):
        if next(calls) == 4:
            raise fault
        return real(*args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(module, name, failing)
        with pytest.raises(type(fault)):
            sims.sweep(GRID, tmp_path)
    saved = [json.loads(path.read_text()) for path in tmp_path.iterdir()]
    assert [(cell["format"], cell["inputs"]["seed"], cell["inputs"]["version"]) for cell in saved] == [
        (2, 0, inputs.product_version())
    ] * 4
    resumed = sims.sweep(GRID, tmp_path)
    assert (resumed.reused, resumed.rows) == (4, sims.sweep(GRID).rows)


def test_no_stale_or_damaged_cell_is_reused(tmp_path):
    grid, losses = tmp_path / "grid.toml", tmp_path / "losses.csv"
    text = "\ufeffalgorithms = ['Exp3()']\r\nadversaries = ['read_losses(\"losses.csv\")']\r\n"
    grid.write_text(text)
    losses.write_text("0.1,0.9\n" * 200)
    assert [sims.sweep(grid).reused for _ in range(2)] == [0, 1]
    (cell,) = (tmp_path / "grid.cells").iterdir()
    cell.write_text(cell.read_text()[:50])
    assert sims.sweep(grid).reused == 0
    losses.write_text("0.1,0.8\n" * 200)
    assert sims.sweep(grid).reused == 0
    for change in ("seed = 1", "level = 0.01", "T = 100", "claim = '50'", "max_runs = 300"):
        grid.write_text(text + change)
        assert sims.sweep(grid).reused == 0


def test_a_larger_grid_reuses_the_runs_and_keeps_the_level(tmp_path, played):
    # The claim is so close that a smaller share of the level needs more runs.
    grid = ONE_CELL | {"claim": "0.985*sqrt(T)"}
    larger = grid | {"T": [100, *range(10, 29)]}
    first = sims.sweep(grid, tmp_path / "a")
    before, runs = contents(tmp_path / "a"), first.rows[0]["runs"]
    played.clear()
    grown = sims.sweep(larger, tmp_path / "a")
    assert [batch for T, batch in played if T == 100] == [range(runs, 2 * runs)]
    assert (grown.reused, grown.rows) == (1, sims.sweep(larger, tmp_path / "b").rows)
    assert sum(row["level"] for row in grown.rows) == pytest.approx(1e-3)
    alone = sims.check(theory.conjecture(theory.Exp3(), 9.85, 2, 100), sims.Bernoulli([0.7, 1]), level=1e-3 / 20)
    assert (grown.rows[0]["lower"], grown.rows[0]["upper"]) == alone.interval
    assert before.items() <= contents(tmp_path / "a").items()
    assert sims.read_sweep(tmp_path / "a").rows == sorted(grown.rows, key=lambda row: row["T"])
    played.clear()
    assert sims.sweep(grid, tmp_path / "a").rows == first.rows
    assert sims.sweep(grid | {"T": [100, 10]}, tmp_path / "a").reused == 2
    assert played == []


def test_a_larger_grid_does_not_search_again(tmp_path, monkeypatch):
    searches, found = [], sims.Pacer(3, spread=0.1)
    monkeypatch.setattr(verdicts, "hardest", lambda guarantee, *_: searches.append(guarantee.T) or found)
    grid = {"algorithms": "Exp3IX()", "N": 3, "delta": ["none", 0.1]}
    sims.sweep(grid | {"T": [2, 300]}, tmp_path / "a")
    grown = sims.sweep(grid | {"T": [2, 300, 400]}, tmp_path / "a")
    assert (grown.reused, searches, grown.outcomes[0]) == (4, [300, 300, 400, 400], "vacuous")
    assert grown.rows == sims.sweep(grid | {"T": [2, 300, 400]}, tmp_path / "b").rows


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"supported"', '"refuted"'),
        ('"estimate": ', '"estimate": 1'),
        ('"level": 0.001', '"level": 0.002'),
        ('"samples": "e', '"samples": "f'),
        ('"format": 2', '"format": 1'),
        ('"checksum"', '"sum"'),
        ("{", "["),
    ],
)
def test_an_altered_cell_is_computed_again_and_kept(tmp_path, old, new):
    rows = sims.sweep(ONE_CELL, tmp_path).rows
    (cell,) = tmp_path.iterdir()
    assert old in cell.read_text()
    cell.write_text(cell.read_text().replace(old, new, 1))
    before, again = contents(tmp_path), sims.sweep(ONE_CELL, tmp_path)
    assert (again.reused, again.rows) == (0, rows)
    assert before.items() < contents(tmp_path).items()
    with pytest.warns(UserWarning, match=cell.name):
        assert sims.read_sweep(tmp_path).rows == rows


def test_a_new_version_number_keeps_the_cells(tmp_path, monkeypatch):
    sims.sweep(ONE_CELL, tmp_path)
    monkeypatch.setattr(inputs, "product_version", lambda: "7.0")
    assert sims.sweep(ONE_CELL, tmp_path).reused == 1


def test_the_code_that_bounds_or_plays_has_a_fingerprint(tmp_path):
    for package in (sims, theory):
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)
    script = """
from pathlib import Path
from sims.engine.edition import LOADED_EDITION, edition_on_disk
print(LOADED_EDITION)
names = "sims/policies/ftrl sims/checks/sequences theory/smoothing/curves theory/bounds/choosing sims/cli/check"
for name in names.split():
    before, path = edition_on_disk(), Path(name + ".py")
    path.write_bytes(path.read_bytes() + b"edited = 1")
    print(edition_on_disk() != before)
"""
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.split() == [inputs.LOADED_EDITION, *["True"] * 4, "False"], done.stderr


def test_code_that_was_edited_after_its_import_has_no_fingerprint(tmp_path):
    for package in (sims, theory):
        shutil.copytree(package.__path__[0], tmp_path / package.__name__)
    script = """
import time, theory.smoothing.curves
time.sleep(0.05)  # the file system's clock is coarse
with open(theory.smoothing.curves.__file__, "a") as file:
    file.write("edited = 1")
from sims.engine.edition import LOADED_EDITION
print(LOADED_EDITION)
"""
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.startswith("unknown"), done.stderr


def test_no_cell_of_other_code_is_reused(tmp_path, monkeypatch):
    sims.sweep(ONE_CELL, tmp_path)
    monkeypatch.setattr(inputs, "edition_on_disk", lambda: "edited")
    assert sims.sweep(ONE_CELL, tmp_path).reused == 0  # in a process that loaded the code before the edit
    monkeypatch.setattr(inputs, "LOADED_EDITION", "edited")
    assert [sims.sweep(ONE_CELL, tmp_path).reused for _ in range(2)] == [0, 1]
    assert len(sims.read_sweep(tmp_path).rows) == 3


def test_no_cell_with_a_users_class_is_reused(tmp_path):
    class Mine(theory.Shannon):
        pass

    class Arms(sims.Bernoulli):
        pass

    assert inputs.has_own_code(theory.FTRL(Mine()))
    assert [sims.sweep(ONE_CELL | {"adversaries": Arms([0.7, 1])}, tmp_path).reused for _ in range(2)] == [0, 0]


def test_a_dict_is_saved_in_the_cache(own_cache):
    first, second = sims.sweep(ONE_CELL), sims.sweep(ONE_CELL)
    assert (first.reused, second.reused, first.store) == (0, 1, own_cache / "regretcheck" / "cells")
    assert sims.read_sweep(first.store).rows == first.rows


def test_a_dict_that_cannot_be_saved_says_so(own_cache):
    (own_cache / "regretcheck").write_text("a file in the way")
    with pytest.warns(UserWarning, match="no cell will be saved"):
        assert sims.sweep(ONE_CELL).outcomes == ["supported"]


def test_a_store_of_format_1_opens(tmp_path):
    store = Path(shutil.copytree(RELEASED / "grid.cells", tmp_path / "cells"))
    before, found = contents(store), sims.read_sweep(store)
    printed = pd.read_csv(RELEASED.parents[1] / "released_outputs" / "sweep.csv").assign(
        algorithm=lambda table: table.tuned
    )
    expected = printed.sort_values(["algorithm", "adversary"], ignore_index=True)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(found.to_csv())), expected, check_exact=True)
    assert sims.plot_sweep(found, "N").get_lines()
    new = sims.sweep({"algorithms": "Exp3()", "adversaries": "Bernoulli([0.8, 1])", "T": 400, "level": 1.25e-4}, store)
    for name in ("bound", "estimate", "lower", "upper"):
        assert new.rows[0][name] == pytest.approx(printed[name][0], rel=1e-12)
    assert (new.reused, len(sims.read_sweep(store).rows)) == (0, 9)
    assert before.items() < contents(store).items()


@pytest.mark.parametrize(("old", "new"), [("supported", "refuted"), ("supported", "fine"), ('"T": 400', '"T": 40')])
def test_an_altered_cell_of_format_1_is_left_out(tmp_path, old, new):
    first, second, *_ = Path(shutil.copytree(RELEASED / "grid.cells", tmp_path / "cells")).iterdir()
    first.write_text(first.read_text().replace(old, new))
    second.rename(second.with_stem("renamed"))
    with pytest.warns(UserWarning, match=first.name):
        assert sims.read_sweep(tmp_path / "cells").outcomes == ["supported"] * 7


def test_cells_skipped_for_a_wrong_n_show_in_the_status(regretcheck, tmp_path):
    grid = "algorithms = 'Exp3()'\nadversaries = 'Bernoulli([0.7, 1])'\nT = 100\nN = [2, 3, 4]"
    (tmp_path / "grid.toml").write_text(grid)
    status, out, _ = regretcheck("sweep grid.toml")
    assert (status, out.count("the adversary has 2 arms")) == (3, 2)


def test_reading_makes_no_store(tmp_path):
    with pytest.raises(ValueError, match="not a directory"):
        sims.read_sweep(tmp_path / "missing")
    assert sims.read_sweep(tmp_path).rows == list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("claim", "outcome"), [("1e400", "vacuous"), ("-1e400", "refuted")])
def test_a_claim_beyond_floats_has_a_row(tmp_path, claim, outcome):
    (row,) = json.loads(json.dumps(sims.sweep(ONE_CELL | {"claim": claim}, tmp_path).rows, allow_nan=False))
    assert (row["outcome"], row["bound"]) == (outcome, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("algoritms = ['Exp3()']", "did you mean algorithms"),
        ("algorithms = ['Exp3()']\nn = 2", "did you mean N"),
        ("algorithms = ['Exp3()']\nN = 2", "T must be given"),
        ("algorithms = ['Exp3()']\nN = []\nT = 9", "N must be"),
        ("algorithms = ['Exp3()']\nN = 2\nT = 90\ntheorem = 'alt.thm-3.2'", "did you mean alt.thm"),
        ("algorithms = [Exp3()]", "line 1"),
        ("N = 2", "algorithms must be given"),
    ],
)
def test_bad_grids_are_named(tmp_path, text, cause):
    (tmp_path / "grid.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        sims.sweep(tmp_path / "grid.toml")


def test_the_loss_files_of_a_grid_are_known_before_any_is_read(tmp_path):
    texts = ["hardest", "Pacer(N)", 'read_losses("a b.csv", True)', 'read_losses(path="d/N.npy")', "read_losses(c.csv)"]
    (tmp_path / "grid.toml").write_text(f"adversaries = {json.dumps(texts)}")
    assert files_read(tmp_path / "grid.toml") == [tmp_path / name for name in ("a b.csv", "d/N.npy", "c.csv")]


def test_a_fault_of_ours_is_neither_a_skipped_cell_nor_a_bad_grid(tmp_path, monkeypatch):
    (tmp_path / "grid.toml").write_text('algorithms = "Exp3()"\nadversaries = "Bernoulli([0.7, 1])"\nT = 100')
    monkeypatch.setattr(measures, "why_not_covered", lambda *_: int("x"))
    with pytest.raises(ValueError, match=r"^invalid literal") as caught:
        sims.sweep(tmp_path / "grid.toml")
    assert not is_refusal(caught.value)


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_grid_from_a_pipe_is_stored_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(running.platformdirs, "user_cache_path", lambda name: tmp_path)
    out, into = os.pipe()
    with open(into, "w") as writer:
        writer.write('algorithms = "Exp3()"\nadversaries = "Bernoulli([0.7, 1])"\nT = 100')
    with open(out):
        assert sims.sweep(f"/dev/fd/{out}").store == tmp_path / "cells"
