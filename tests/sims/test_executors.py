"""Every executor gives the same results. A Dask cluster says when it waits, stops when told, and may be lost."""

import concurrent.futures
import multiprocessing
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import sims
import theory
from sims.checks import search
from sims.cli.game_options import cluster
from sims.engine import executors
from sims.play.games import Game

GRID = {"algorithms": ["Exp3()", "Exp3IX()"], "adversaries": "Bernoulli([0.7, 1])", "T": 300, "delta": ["none", 0.1]}
ARMS = sims.Bernoulli([0.3, 0.5])


def local_cluster(workers, processes=False):
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "silence_logs": 100}
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers, threads_per_worker=1, processes=processes, **options
    )


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(executors, "SECONDS_BETWEEN_LOOKS", 0.05)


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


def test_a_dask_cluster_gives_the_same_results_when_a_worker_is_killed(tmp_path):
    with local_cluster(2, processes=True) as local, cluster(local.scheduler_address) as executor:
        assert_same_runs(executor, theory.FTPL(theory.Law("1/(1+x^3)")), 300, 100)
        assert_same_runs(executor, own_policy(), 30, 20)
        assert sims.sweep(GRID, tmp_path / "a", executor=executor).rows == sims.sweep(GRID, tmp_path / "b").rows
        victim, killed = local.workers[0], []

        def kill_when_busy():
            wait_until(lambda: local.scheduler.workers[victim.worker_address].processing)
            killed.append(victim.pid)
            os.kill(victim.pid, 9)

        killer = threading.Thread(target=kill_when_busy)
        killer.start()
        assert_same_runs(executor, theory.Exp3(), 20_000, 4000)
        killer.join()
        assert killed


def test_it_says_once_that_it_waits_for_a_worker(capsys):
    with local_cluster(0) as local, cluster(local.scheduler_address) as executor, ThreadPoolExecutor(1) as aside:
        runs = aside.submit(sims.simulate, theory.Exp3(), ARMS, 10, 4, executor=executor)
        wait_until(lambda: local.scheduler.tasks)
        local.scale(1)
        assert runs.result().regret.shape == (4,)
    assert capsys.readouterr().err.count("waiting for a worker") == 1


@pytest.mark.parametrize("job", ["simulate", "sweep"])
def test_workers_stop_after_an_interruption(tmp_path, monkeypatch, job):
    with local_cluster(1) as local, cluster(local.scheduler_address) as executor:
        state = local.workers[0].state

        def interrupted(*_):
            wait_until(lambda: state.executing)
            raise KeyboardInterrupt

        jobs = {
            "simulate": lambda: sims.simulate(theory.Exp3(), ARMS, 10**10, 8, executor=executor),
            "sweep": lambda: sims.sweep(GRID | {"T": 10**10}, tmp_path, executor=executor),
        }
        monkeypatch.setattr(concurrent.futures, "wait", interrupted)
        with pytest.raises(KeyboardInterrupt):
            jobs[job]()
        wait_until(lambda: not state.tasks)


def test_a_lost_scheduler_is_one_line(regretcheck):
    with local_cluster(0) as local, ThreadPoolExecutor(1) as aside:
        address, scheduler = local.scheduler_address, local.scheduler
        aside.submit(lambda: (wait_until(lambda: scheduler.tasks), local.close()))
        status, out, err = regretcheck(f"simulate Exp3 -T 10 --scheduler {address}")
    assert (status, out) == (2, "")
    assert err.splitlines()[1:] == [f"regretcheck: the Dask scheduler at {address} was lost, or cancelled the work"]


def test_a_loss_matrix_is_sent_once(tmp_path, monkeypatch):
    losses, sizes = sims.Losses(np.random.default_rng(0).random((5000, 10))), []
    grid = {"algorithms": "Exp3()", "adversaries": losses, "T": [4000, 5000]}
    with local_cluster(2) as local, cluster(local.scheduler_address) as executor:
        import distributed.client

        real = distributed.client.Client._send_to_scheduler

        def measured(client, message):
            sizes.append(sum(memoryview(frame).nbytes for frame in distributed.protocol.dumps(message)))
            return real(client, message)

        monkeypatch.setattr(distributed.client.Client, "_send_to_scheduler", measured)
        there = sims.simulate(theory.Exp3(), losses, runs=2000, executor=executor)
        swept = sims.sweep(grid, tmp_path / "a", executor=executor)
    assert losses.matrix.nbytes < sum(sizes) < 1.5 * losses.matrix.nbytes
    assert (there.regret == sims.simulate(theory.Exp3(), losses, runs=2000).regret).all()
    assert swept.rows == sims.sweep(grid, tmp_path / "b").rows


def test_the_search_plays_on_the_executor(monkeypatch):
    monkeypatch.setattr(search, "EVALUATIONS", (24, 24))
    guarantee, threads, real = theory.bound(theory.Exp3(), 3, 100), set(), Game.play
    here = sims.check(guarantee)

    def noted(*arguments, **options):
        threads.add(threading.current_thread().name)
        return real(*arguments, **options)

    monkeypatch.setattr(Game, "play", noted)
    with ThreadPoolExecutor(1, "theirs") as pool:
        assert sims.check(guarantee, executor=pool) == here
    assert threads == {"theirs_0"}


def test_a_worker_with_other_code_is_refused(monkeypatch):
    class Older(concurrent.futures.Executor):
        def submit(self, function, *arguments):
            monkeypatch.setattr(executors, "LOADED_EDITION", "older")
            return pool.submit(function, *arguments)

    with ThreadPoolExecutor(1) as pool, pytest.raises(ValueError, match="a worker runs other code"):
        sims.simulate(theory.Exp3(), ARMS, 10, 4, executor=Older())
