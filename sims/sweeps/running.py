"""Check every cell of a grid."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from dataclasses import dataclass, replace
from typing import Any

from sims.batches import worker_count
from sims.checks.verdicts import check
from sims.progress import Progress
from sims.sweeps.grid import HARDEST, Cell, read_grid
from sims.sweeps.store import Store, fingerprint, product_version
from theory.balls import approximate
from theory.latex.tabular import csv_text
from theory.parameters import Parameter

RESULT_COLUMNS = ("outcome", "estimate", "lower", "upper", "ratio", "runs", "played")
COLUMNS = (
    *("algorithm", "adversary", "N", "T", "delta", "regret", "theorem", "bound"),
    *RESULT_COLUMNS,
    *("tuned", "level", "seed", "version", "note"),
)


@dataclass(frozen=True, repr=False)
class Sweep:
    """A tidy table with a row for each cell: `pandas.DataFrame(sweep.rows)` reads it. `reused` counts saved cells."""

    rows: list[dict[str, Any]]
    reused: int

    @property
    def outcomes(self) -> list[str]:
        """Every cell's outcome, in the order of `rows`: that of its verdict, or "skipped"."""
        return [row["outcome"] for row in self.rows]

    def to_csv(self) -> str:
        """The table as CSV."""
        return csv_text(
            [
                COLUMNS,
                *(["" if row[name] is None else str(row[name]) for name in COLUMNS] for row in self.rows),
            ]
        )

    def __repr__(self) -> str:
        return f"<sweep of {len(self.rows)} cells, {self.reused} reused>"


def _described(cell: Cell, options: Mapping[str, Any]) -> dict[str, Any]:
    """A cell's row, without its result."""
    row = dict.fromkeys(COLUMNS) | {"N": cell.N, "T": cell.T, "note": cell.note, "version": product_version()}
    row |= {
        "algorithm": repr(cell.algorithm),
        "adversary": HARDEST if cell.adversary is None else repr(cell.adversary),
    }
    row["delta"] = None if cell.delta is None else approximate(cell.delta)
    if cell.guarantee is None:
        return row | {"outcome": "skipped"}
    guarantee, value = cell.guarantee, cell.guarantee.value
    bound = float(replace(value, evidence="certified"))  # the upper end holds even where it is not sharp
    row |= {
        "regret": guarantee.regret,
        "theorem": guarantee.theorem,
        "bound": bound,
        "tuned": repr(guarantee.algorithm),
    }
    return row | {"level": options["level"], "seed": options["seed"]}


def _inputs(cell: Cell, row: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Everything that a cell's result depends on."""
    guarantee: Any = cell.guarantee
    return {
        **{name: row[name] for name in ("N", "T", "delta", "regret", "theorem", "bound", "version")},
        "algorithm": fingerprint(guarantee.algorithm),
        "adversary": HARDEST if cell.adversary is None else fingerprint(cell.adversary),
        "covers": f"oblivious={guarantee.oblivious}, best_loss={guarantee.best_loss}",
        **options,
    }


def _result(cell: Cell, options: Mapping[str, Any], workers: int, executor: Executor | None = None) -> dict[str, Any]:
    guarantee: Any = cell.guarantee
    verdict = check(guarantee, cell.adversary, workers=workers, executor=executor, **options).as_json()
    verdict["lower"], verdict["upper"] = verdict["interval"]
    verdict["played"] = verdict["adversary"] if cell.adversary is None else None
    return {name: verdict[name] for name in RESULT_COLUMNS}


def _finished(
    cells: Mapping[int, Cell], options: Mapping[str, Any], workers: int, executor: Executor | None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Results as they come. An executor takes whole cells, or the runs of a single one."""
    if executor is None or len(cells) == 1:
        yield from ((number, _result(cell, options, workers, executor)) for number, cell in cells.items())
        return
    pending = {executor.submit(_result, cell, options, 1): number for number, cell in cells.items()}
    try:
        while pending:
            # Those that succeeded come first, so that they are saved before a failure is raised.
            for future in sorted(
                wait(pending, return_when=FIRST_COMPLETED).done, key=lambda f: f.exception() is not None
            ):
                yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


def sweep(
    grid: Mapping[str, Any] | str | os.PathLike[str],
    store: str | os.PathLike[str] | None = None,
    workers: Parameter | None = None,
    executor: Executor | None = None,
) -> Sweep:
    """Check a grid of algorithms × adversaries × N × T × delta, given as a mapping or a TOML file.

    The cells share the grid's `level`. Each is saved in the directory `store` as it finishes (for a file, by default
    its name with .cells), and a saved one is reused only if nothing that it depends on has changed. A cell that no
    theorem covers is "skipped", with a note. The results are the same on any `workers` or `executor`.
    """
    threads, (cells, options) = worker_count(workers), read_grid(grid)
    if store is None and not isinstance(grid, Mapping):
        store = os.path.splitext(grid)[0] + ".cells"
    saved = None if store is None else Store(store)
    rows = [_described(cell, options) for cell in cells]
    inputs = {number: _inputs(cell, rows[number], options) for number, cell in enumerate(cells) if cell.guarantee}
    missing = {}
    for number, key in inputs.items():
        result = saved.load(key) if saved and key["algorithm"] and key["adversary"] else None
        if result is not None and result.keys() == set(RESULT_COLUMNS):
            rows[number] |= result
        else:
            missing[number] = cells[number]
    with Progress("sweeping", len(missing)) as progress:
        for number, result in _finished(missing, options, threads, executor):
            if saved:
                saved.save(inputs[number], result)
            rows[number] |= result
            progress.advance(1)
    return Sweep(rows, len(inputs) - len(missing))
