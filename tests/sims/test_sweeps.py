"""Sweeps go on after any interruption, never reuse a stale cell, and agree on every executor."""

import errno
import io
import json
import multiprocessing
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import sims
import theory
from sims.cli.common import cluster
from sims.sweeps import running
from sims.sweeps.grid import files_read

GRID = {
    "algorithms": ["Exp3()", theory.Exp3IX()],
    "adversaries": ["Bernoulli([0.7] + [1]*(N-1))", sims.VarianceTrap(0.3)],
    "N": [2, 4],
    "T": 300,
    "delta": ["none", 0.1],
}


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
    [(running, "check", KeyboardInterrupt()), (os, "fsync", OSError(errno.ENOSPC, "No space left"))],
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
        (1, 0, running.product_version())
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


def test_a_cell_of_format_1_keeps_opening(tmp_path):
    inputs = {"N": 2, "T": 100, "seed": 0}
    store = running.Store(tmp_path)
    store._path(inputs).write_text('{"format": 1, "inputs": {"N": 2, "T": 100, "seed": 0}, "result": {"runs": 256}}')
    assert store.load(inputs) == {"runs": 256}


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


def own_policy():
    def update(state, t, arm, loss, probability):
        state[arm] *= np.exp(-0.05 * loss / probability)

    return sims.Policy(lambda N, T: np.ones(N), lambda state, t: state / state.sum(), update, compiled=False)


def assert_same_runs(executor, algorithm, T, runs):
    here, there = (
        sims.simulate(algorithm, sims.Bernoulli([0.3, 0.5, 0.6]), T, runs, executor=e) for e in (None, executor)
    )
    assert (here.curve.regret == there.curve.regret).all()
    assert (here.pulls == there.pulls).all()
    assert here.pseudo_regret == there.pseudo_regret


def test_a_process_pool_gives_the_same_runs():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_same_runs(pool, own_policy(), 30, 20)


def test_a_dask_cluster_gives_the_same_results_when_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 100,
    }
    with distributed.LocalCluster(**options) as local, cluster(local.scheduler_address) as executor:
        assert_same_runs(executor, theory.FTPL(theory.Law("1/(1+x^3)")), 300, 100)
        assert_same_runs(executor, own_policy(), 30, 20)
        assert sims.sweep(GRID, executor=executor).rows == sims.sweep(GRID).rows
        victim, killed = local.workers[0], []

        def kill_when_busy():
            for _ in range(20_000):
                if local.scheduler.workers[victim.worker_address].processing:
                    killed.append(victim.pid)
                    return os.kill(victim.pid, 9)
                time.sleep(0.001)
            return None

        killer = threading.Thread(target=kill_when_busy)
        killer.start()
        assert_same_runs(executor, theory.Exp3(), 20_000, 4000)
        killer.join()
        assert killed
