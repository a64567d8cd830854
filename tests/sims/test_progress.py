"""Long work shows itself before any of it is finished."""

import io
import sys
import threading
import time

import pytest

import sims
import theory
from sims.play import progress
from sims.play.games import Game
from sims.play.progress import Progress, duration_text
from sims.sweeps import grid


class Screen(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal

    def stop_after(self, text):
        """A stand-in for work that never ends, and is interrupted once the text is shown."""

        def work(*_, **__):
            for _ in range(6000):
                if text in self.getvalue():
                    time.sleep(5 * progress.SECONDS_PER_TICK)  # a second line would come now
                    raise KeyboardInterrupt
                time.sleep(0.01)
            raise AssertionError(f"{text} was never shown")

        return work


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_PER_TICK", 0.01)
    monkeypatch.setattr(progress, "SECONDS_TO_TRUST_A_GUESS", 0)
    monkeypatch.setenv("TERM", "xterm")

    def opened(is_terminal):
        monkeypatch.setattr(sys, "stderr", Screen(is_terminal))
        return sys.stderr

    return opened


LONG_JOBS = {
    "checking": lambda _: sims.check(theory.bound(theory.Exp3(), 10, 10**9), workers=1),
    "searching": lambda _: sims.hardest(theory.bound(theory.Exp3(), 10, 10**9), workers=1),
    "playing": lambda _: sims.simulate(theory.Exp3(), sims.Pacer(10), 10**9, workers=1),
    "sweeping": lambda store: sims.sweep({"algorithms": "Exp3()", "N": [2, 10], "T": 10**9}, store, workers=1),
}


@pytest.mark.parametrize("job", LONG_JOBS)
@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_work_is_shown_before_a_round_is_played(screen, monkeypatch, tmp_path, job, is_terminal):
    shown = screen(is_terminal)
    monkeypatch.setattr(Game, "play", shown.stop_after(job))
    with pytest.raises(KeyboardInterrupt):
        LONG_JOBS[job](tmp_path)
    if not is_terminal:
        (line,) = shown.getvalue().splitlines()
        assert line.startswith(f"regretcheck: {job} will take about ")
        assert " hours" in line or " minutes" in line


def test_deriving_a_grids_bounds_is_shown(screen, monkeypatch, tmp_path):
    monkeypatch.setattr(grid, "_cell", screen(True).stop_after("deriving bounds"))
    with pytest.raises(KeyboardInterrupt):
        LONG_JOBS["sweeping"](tmp_path)


def test_short_work_says_nothing(screen):
    shown, threads = screen(False), threading.active_count()
    with Progress("playing", 2e9, threads=1):
        time.sleep(5 * progress.SECONDS_PER_TICK)
    assert shown.getvalue() == ""
    assert threading.active_count() <= threads


def test_the_time_left_follows_the_best_measured_speed(monkeypatch):
    clock = iter([0, 30, 32, 34])  # the first stretch includes compiling
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    job = Progress("playing", 104e9, threads=2)
    assert job.seconds_left() == 52
    for _ in range(4):
        job.advance(1e9)
    assert job.seconds_left() == 200


def test_games_advance_the_part_that_they_are_in():
    job = Progress("checking", 10, threads=1)
    with job.part(4):
        Progress("playing", 3, threads=1).advance(3)
        Progress("solving", 100).advance(100)
        assert job.done == 3
        Progress("playing", 3, threads=1).advance(3)
        assert job.done == 4
    with job.part():
        pass
    assert job.done == 10


def test_durations():
    texts = [duration_text(seconds) for seconds in (12.3, 119, 1234, 7200, 2000 * 3600, 1e9)]
    assert texts == ["12 seconds", "120 seconds", "21 minutes", "2 hours", "83 days", "12,000 days"]
