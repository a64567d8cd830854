"""Play a game's runs in batches, on threads or on an executor."""

import collections
import contextlib
import itertools
import math
import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from sims.engine.batch import NANOSECONDS_PER_CALL
from sims.engine.executors import Tasks, stop_if_abandoned, thread_count
from sims.engine.loop import Results
from sims.engine.players import Integers
from sims.play.games import Game
from sims.play.progress import Progress
from theory.exact.parameters import Parameter, whole

MOST_WORKERS = 1024

LANES = 128
VECTOR_LANES = 32  # shorter loops are not vectorised
MOST_CELLS_PER_BLOCK = 1 << 18
MOST_CELLS_PER_BATCH = 1 << 20
NANOSECONDS_PER_REMOTE_BATCH = 5e8
NANOSECONDS_WORTH_A_THREAD = 2e6
NANOSECONDS_WORTH_SENDING = 2e7
NANOSECONDS_PER_BLOCK_ROUND = 100  # what a round costs however few runs share it


def worker_count(workers: Parameter | None) -> int:
    """The threads to use: by default, one for each core that this process may run on."""
    if workers is not None:
        return whole(workers, "workers", 1, MOST_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def work_of(game: Game, runs: int, threads: int) -> float:
    """Roughly the nanoseconds that some runs take, summed over the threads."""
    blocks = max(min(threads, runs), runs / LANES)
    return runs * game.nanoseconds_per_run + blocks * game.T * NANOSECONDS_PER_BLOCK_ROUND


def _batches(game: Game, runs: range, workers: int, nanoseconds: float) -> Iterator[tuple[range, int]]:
    """Cut the runs into (runs, lanes). No result depends on the cut."""
    widest = min(LANES, max(MOST_CELLS_PER_BLOCK // game.adversary.N // VECTOR_LANES, 1) * VECTOR_LANES)
    blocks = workers * math.ceil(len(runs) / widest / workers)
    lanes = math.ceil(len(runs) / blocks)
    lanes += -lanes % VECTOR_LANES if lanes > VECTOR_LANES else 0
    fitting = min(nanoseconds / game.nanoseconds_per_run, MOST_CELLS_PER_BATCH / game.adversary.N)
    size = lanes * max(1, int(min(fitting, len(runs) / (8 * workers - 7)) / lanes))
    whole_blocks = len(runs) - len(runs) % lanes
    for start in range(0, whole_blocks, size):
        yield runs[start : min(start + size, whole_blocks)], lanes
    if whole_blocks < len(runs):
        yield runs[whole_blocks:], len(runs) - whole_blocks


def _play(game: Game, checkpoints: Integers, advance: Callable[[int], None] | None, runs: range, lanes: int) -> Results:
    def on_progress(rounds: int) -> None:
        stop_if_abandoned()
        if advance:
            advance(rounds)

    return game.play(runs, lanes, checkpoints, on_progress=on_progress)


def play_runs(
    game: Game, runs: range, workers: int, executor: Executor | None = None, checkpoints: Integers | None = None
) -> Generator[tuple[range, Results], None, None]:
    """The runs in batches, in order. Closing it stops the work."""
    rounds = np.array([game.T]) if checkpoints is None else checkpoints
    threads = thread_count(workers, executor)
    with contextlib.ExitStack() as stack:
        progress = stack.enter_context(Progress("playing", threads=threads))
        progress.total, cost = work_of(game, len(runs), threads), len(runs) * game.nanoseconds_per_run

        def advance(played: int) -> None:
            progress.advance(progress.total * played / (len(runs) * game.T))

        if executor is not None:
            pieces = int(np.clip(cost / NANOSECONDS_WORTH_SENDING, 1, max(threads, 8)))
            batches = _batches(game, runs, pieces, NANOSECONDS_PER_REMOTE_BATCH)
            for batch, found in _in_order(stack.enter_context(Tasks(executor)), (game, rounds, None), batches, 4096):
                advance(len(batch) * game.T)
                yield batch, found
        elif workers == 1 or not all(side.compiled for side in game.kernels) or cost < NANOSECONDS_WORTH_A_THREAD:
            for batch, lanes in _batches(game, runs, 1, NANOSECONDS_PER_CALL):
                yield batch, _play(game, rounds, advance, batch, lanes)
        else:
            tasks = stack.enter_context(Tasks(stack.enter_context(ThreadPoolExecutor(workers))))
            batches = _batches(game, runs, workers, NANOSECONDS_PER_CALL)
            yield from _in_order(tasks, (game, rounds, advance), batches, 4 * workers)


def _in_order(
    tasks: Tasks, common: tuple[object, ...], batches: Iterator[tuple[range, int]], ahead: int
) -> Iterator[tuple[range, Results]]:
    """Keep `ahead` batches submitted, so that finished ones do not pile up in memory."""
    submitted = ((runs, tasks.submit(_play, *common, runs, lanes)) for runs, lanes in batches)
    pending = collections.deque(itertools.islice(submitted, ahead))
    while pending:
        pending.extend(itertools.islice(submitted, 1))
        runs, future = pending.popleft()
        yield runs, tasks.result(future)
