"""A sweep's table, and the table of a whole store."""

import contextlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sims.checks.catalogue import read_adversary
from sims.sweeps.store import RESULT_COLUMNS, Record, cell_name, read_record
from theory.bounds.catalogue import read_algorithm
from theory.exact.parameters import invalid
from theory.latex.tabular import csv_text

COLUMNS = (
    *("algorithm", "adversary", "N", "T", "delta", "regret", "theorem", "bound"),
    *RESULT_COLUMNS,
    *("tuned", "level", "seed", "version", "note"),
)


@dataclass(frozen=True, repr=False)
class Sweep:
    """A tidy table with a row for each cell: `pandas.DataFrame(sweep.rows)` reads it.

    `reused` counts the cells whose saved runs were used, and `store` is the directory that holds the cells.
    `misfits` counts the cells that have a bound, and were skipped because their adversary does not fit it.
    """

    rows: list[dict[str, Any]]
    reused: int
    store: Path | None = field(default=None, compare=False)
    _values: Mapping[str, Any] = field(default_factory=dict, compare=False)  # the grid's, by their texts in the rows
    misfits: int = 0

    def value_of(self, row: Mapping[str, Any], column: str) -> Any:
        """A row's "algorithm" or "adversary" as a value. A store holds only text, which may name none: then None."""
        if row[column] in self._values:
            return self._values[row[column]]
        with contextlib.suppress(ValueError):  # someone's own code, a matrix, or the word for the hardest adversary
            return read_algorithm(row[column]) if column == "algorithm" else read_adversary(row[column])
        return None

    @property
    def outcomes(self) -> list[str]:
        """Every cell's outcome, in the order of `rows`: that of its verdict, or "skipped"."""
        return [row["outcome"] for row in self.rows]

    def to_csv(self) -> str:
        """The table as CSV."""
        lines = (["" if row[name] is None else str(row[name]) for name in COLUMNS] for row in self.rows)
        return csv_text([COLUMNS, *lines])

    def __repr__(self) -> str:
        return f"<sweep of {len(self.rows)} cells, {self.reused} reused>"


def row_of(record: Record) -> dict[str, Any]:
    """A played cell's row."""
    row = {name: record.inputs.get(name) for name in COLUMNS}
    return row | record.result | record.labels | {"tuned": record.inputs["algorithm"], "note": ""}


def read_sweep(store: str | os.PathLike[str]) -> Sweep:
    """Every cell in a store, whichever version saved it. Nothing is played or written.

    A cell that was judged at several shares of the level is shown at the smallest. The cells may come from several
    grids, so each row errs with its own `level`. Damaged files are left out, with a warning that names them.
    """
    if not isinstance(store, str | os.PathLike):
        raise invalid("store", store, "the name of a directory of cells")
    if not (directory := Path(store).expanduser()).is_dir():
        raise ValueError(f"cannot read cells from {store}: it is not a directory")
    strictest: dict[str, dict[str, Any]] = {}
    damaged = []
    for path in sorted(directory.glob("*.json")):
        if (record := read_record(path)) is None:
            damaged.append(path.name)
            continue
        # Only a fingerprint of the code shows two files to be of one cell, and format 1 has none.
        name, row = cell_name(record.inputs) if "code" in record.inputs else path.name, row_of(record)
        if name not in strictest or row["level"] < strictest[name]["level"]:
            strictest[name] = row
    if damaged:
        warnings.warn(f"left out of {store}, as damaged or no cells: {', '.join(damaged)}", stacklevel=2)
    rows = sorted(strictest.values(), key=lambda r: (r["algorithm"], r["adversary"], r["N"], r["T"], r["delta"] or 0))
    return Sweep(rows, len(rows), directory)
