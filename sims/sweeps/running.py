"""Check every cell of a grid."""

import contextlib
import itertools
import os
import warnings
from collections.abc import Generator, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from sims.adversaries.base import Adversary
from sims.checks.catalogue import read_adversary
from sims.checks.effort import CLOSE_CALLS, least_work
from sims.checks.verdicts import judge
from sims.engine.executors import Tasks, thread_count
from sims.play.batches import worker_count
from sims.play.progress import Progress, hidden
from sims.sweeps.grid import GridCell, read_grid
from sims.sweeps.inputs import cell_inputs, described, has_own_code, product_version
from sims.sweeps.results import COLUMNS, Sweep, row_of
from sims.sweeps.store import RESULT_COLUMNS, Record, Store, packed, unpacked
from theory.exact.parameters import Parameter
from theory.latex.files import is_stream

NANOSECONDS_PER_CELL = 1e7  # beside its games
MOST_CELLS_SUBMITTED = 4096
LABELS = ("algorithm", "adversary")


class _Job(NamedTuple):
    """A cell that has no result at this share of the level. `earlier` holds the most runs that were saved for it."""

    number: int
    cell: GridCell
    inputs: dict[str, Any]
    earlier: Record | None

    def work(self, threads: int) -> float:
        if self.earlier or self.cell.guarantee is None:
            return NANOSECONDS_PER_CELL
        level, max_runs = self.inputs["level"], self.inputs["max_runs"]
        return NANOSECONDS_PER_CELL + least_work(self.cell.guarantee, self.cell.adversary, level, max_runs, threads)


def _record(cell: GridCell, inputs: dict[str, Any], result: dict[str, Any], samples: str | None = None) -> Record:
    return Record(inputs, result, {name: described(cell)[name] for name in LABELS}, samples)


def _judged(job: _Job, workers: int, executor: Executor | None) -> Record:
    """Judge a cell on its saved runs, and on as many more as it needs."""
    cell, inputs, earlier = job.cell, job.inputs, job.earlier
    guarantee: Any = cell.guarantee
    adversary: Adversary | None = cell.adversary
    saved = unpacked(earlier.samples) if earlier and earlier.samples else None
    if earlier and earlier.result["played"]:
        with contextlib.suppress(ValueError):  # text that is too long to read: the search finds the same one again
            adversary = read_adversary(earlier.result["played"])
    level, seed, max_runs = inputs["level"], inputs["seed"], inputs["max_runs"]
    verdict, samples = judge(guarantee, adversary, level, seed, max_runs, workers, executor, saved)
    found = verdict.as_json()
    found["lower"], found["upper"] = found["interval"]
    found["played"] = found["adversary"] if cell.adversary is None else None
    result = {name: found[name] for name in RESULT_COLUMNS}
    if samples is None or samples is saved or has_own_code((cell.algorithm, cell.adversary)):
        return _record(cell, inputs, result)
    return _record(cell, inputs, result, packed(samples))


def _judged_elsewhere(job: _Job) -> Record:
    with hidden():
        return _judged(job, 1, None)


def _finished(jobs: list[_Job], workers: int, executor: Executor | None) -> Generator[tuple[int, Record], None, None]:
    """Records as they come. An executor takes whole cells, or the runs of a single one."""
    threads, is_by_cell = thread_count(workers, executor), executor is not None and len(jobs) > 1
    with Progress("sweeping", threads=min(threads, len(jobs)) if is_by_cell else threads, caveat=CLOSE_CALLS) as bar:
        works = {job.number: job.work(1 if is_by_cell else threads) for job in jobs}
        bar.total = sum(works.values())
        if executor is None or not is_by_cell:
            for job in jobs:
                with bar.part(works[job.number]):
                    record = _judged(job, workers, executor)
                yield job.number, record
            return
        with Tasks(executor) as tasks:
            submitted = ((tasks.submit(_judged_elsewhere, job), job.number) for job in jobs)
            pending = dict(itertools.islice(submitted, MOST_CELLS_SUBMITTED))
            while pending:
                for future in tasks.wait(pending):  # those that succeeded are saved before a failure is raised
                    number = pending.pop(future)
                    yield number, tasks.result(future)
                    bar.advance(works[number])
                pending.update(itertools.islice(submitted, MOST_CELLS_SUBMITTED - len(pending)))


def _default_store(grid: Mapping[str, Any] | str | os.PathLike[str]) -> Path | None:
    if not isinstance(grid, Mapping) and not is_stream(Path(grid)):
        return Path(os.path.splitext(grid)[0] + ".cells")
    directory = platformdirs.user_cache_path("regretcheck") / "cells"
    with contextlib.suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
    if os.access(directory, os.W_OK):
        return directory
    warnings.warn(f"no cell will be saved, since {directory} cannot be written: give store=", stacklevel=3)
    return None


def sweep(
    grid: Mapping[str, Any] | str | os.PathLike[str],
    store: str | os.PathLike[str] | None = None,
    workers: Parameter | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Check a grid of algorithms × adversaries × N × T × delta, given as a mapping or a TOML file.

    The cells share the grid's `level`. Each is saved in the directory `store` as it finishes: by default a file's
    name with .cells, and for a mapping a directory in the user's cache. A saved cell is reused, in a larger grid too,
    unless something that it depends on has changed. A cell that no theorem covers is "skipped", with a note. The
    results are the same whatever was saved, and on any `workers` or `executor`.
    """
    threads, checked = worker_count(workers), read_grid(grid)
    directory = _default_store(grid) if store is None else Path(store).expanduser()
    saved = None if directory is None else Store(directory)
    rows, jobs, reused = {}, [], 0
    with Progress("reading saved cells", len(checked.cells)) as progress:
        for number, inputs in cell_inputs(checked):
            cell, records = checked.cells[number], saved.records(inputs) if saved else []
            if same := next((record for record in records if record.inputs["level"] == inputs["level"]), None):
                rows[number] = row_of(_record(cell, inputs, same.result))
                reused += 1
            else:
                usable = (record for record in records if record.samples or record.result["outcome"] == "vacuous")
                earlier = max(usable, key=lambda record: record.result["runs"], default=None)
                jobs.append(_Job(number, cell, inputs, earlier))
                reused += earlier is not None
            progress.advance(1)
    with contextlib.closing(_finished(jobs, threads, executor)) as finished:  # an error here stops the executor's work
        for number, record in finished:
            if saved:
                saved.add(record)
            rows[number] = row_of(record)
    skipped: dict[str, Any] = dict.fromkeys(COLUMNS) | {"outcome": "skipped", "version": product_version()}
    table = [rows.get(n) or skipped | described(cell) | {"note": cell.note} for n, cell in enumerate(checked.cells)]
    values = {row[name]: getattr(cell, name) for row, cell in zip(table, checked.cells, strict=True) for name in LABELS}
    return Sweep(table, reused, directory, values, sum(not cell.fits for cell in checked.cells))
