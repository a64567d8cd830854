"""A table's cells as numbers, whatever they came from."""

from collections.abc import Sequence
from contextlib import suppress
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from sims.loss_files.cells import TRUTHS, is_label, is_number, number_in, role_of
from theory.exact.parameters import invalid
from theory.smoothing.curves import Floats

LIST_THE_ARMS, SHOWN = "list the arms with columns= (--columns)", {"": "empty", "nan": "NaN"}
Columns = Sequence[str | int] | None


class Table(NamedTuple):
    """`values` is NaN where a cell is no number. `texts` keeps the columns with such cells, or with truth values."""

    names: list[str]
    values: Floats
    texts: dict[int, list[str]]
    lines: Sequence[int]
    note: str = ""  # what else was left out, for the description

    def column(self, index: int) -> str:
        return f"column {index + 1}" + (f" ({self.names[index]})" if self.names[index] else "")

    def cell(self, row: int, column: int) -> str:
        return (self.texts.get(column, [])[row : row + 1] or [str(self.values[row, column]).removesuffix(".0")])[0]

    def find(self, columns: Columns) -> list[int]:
        """The places of some columns. Digits are names if they all can be, and else numbers from 1."""
        names, given = self.names, list(map(str, columns or ()))
        numbers = {c: int(c) - 1 for c in given if c.isdigit() and 0 < int(c) <= len(names)}
        by_name = [names.index(c) if c and names.count(c) == 1 else -1 for c in given]
        found = [numbers.get(c, place) for c, place in zip(given, by_name, strict=True)] if -1 in by_name else by_name
        if {*given} == {*numbers} and found != list(numbers.values()) and columns != given:
            raise invalid("columns", columns, "distinct names, as text, since these may be names or numbers from 1")
        if not found or -1 in found or len(set(found)) < len(found):
            raise invalid("columns", columns, f"a list of distinct numbers, 1 to {len(names)}, or of {names[:20]}")
        return found

    def take(self, arms: list[int], low: float, high: float) -> Floats:
        """A copy of some columns, which must hold numbers from `low` to `high`."""
        values = self.values.take(arms, axis=1)
        if low <= values.min() <= values.max() <= high:
            return values
        wrong = np.isnan(values) if np.isnan(values).any() else (values < low) | (values > high)
        row, arm = divmod(int(wrong.argmax()), len(arms))
        cell, is_odd = self.cell(row, arms[arm]), wrong[:, arm].mean() > 0.5 and not wrong.any(axis=0).all()
        fault = f"is {SHOWN.get(cell.lower(), repr(cell[:40]))}, but every arm needs a plain number in every round"
        if not np.isnan(values[row, arm]):
            fault = f"is {cell}, outside [{low:g}, {high:g}]. The values run from {values.min()} to {values.max()}: "
            fault += "declare their range with range=(low, high) (--range), and rewards with rewards=True (--rewards)"
        elif is_number(cell):
            fault = f"is {cell!r}, whose comma may mark decimals or thousands: remove it"
        elif is_odd and is_label(cell) and not wrong[:, arm].all():
            row, fault = int(wrong[:, arm].argmin()), "is a number among text"
        elif is_label(cell) and not wrong[1:].any() and not isinstance(self.lines, range):
            fault += ". If that row names the columns, give header=True (--header)"
        advice = f". If that column is no arm, {LIST_THE_ARMS}" if is_odd and len(arms) > 2 else ""
        raise ValueError(f"row {self.lines[row]}, {self.column(arms[arm])} {fault}{advice}")


def parse_column(cells: Any, low: float, high: float) -> tuple[Floats, list[str]]:
    """The cells' numbers, and their text unless all are numbers. 1,250 is no number if 1250 is in range."""
    with suppress(TypeError, ValueError):
        return np.fromiter(map(float, cells), float) if isinstance(cells, tuple) else cells.astype(float), []
    texts = [str(cell).strip() for cell in cells]
    values = np.fromiter(map(number_in, texts), float)
    large = np.flatnonzero((abs(values) >= 1) & (abs(values) < 1000) & (1000 * values >= low) & (1000 * values <= high))
    values[[row for row in large if texts[row][-4:-3] == "," and texts[row][-3:].isdigit()]] = np.nan
    return values, texts if np.isnan(values).any() or TRUTHS.keys() & map(str.lower, texts) else []


def from_object(given: Any, low: float, high: float) -> Table:
    """The table in an array, a list of rows or a DataFrame. An index goes last, so columns keep their numbers."""
    if hasattr(given, "iloc") and given.ndim == 2 and given.size:
        levels = map(given.index.get_level_values, range(given.index.nlevels))
        keys = [key for key in levels if key.dtype.kind in "MO" or role_of(str(key.name)) in ("round", "time", "arm")]
        names = [*map(str, given.columns), *(key.name if role_of(str(key.name)) else "index" for key in keys)]
        parts = [part for _, part in given.items()] + keys
        columns = [np.asarray(part.astype(str) if part.dtype.kind in "bcmM" else part) for part in parts]
    else:
        if isinstance(given, list | tuple) and np.ptp(sizes := [*map(length_hint, given)] or [0]):
            raise ValueError(f"row {np.diff(sizes).nonzero()[0][0] + 2} must have {sizes[0]} losses, like the first")
        array = np.asarray(given)
        if array.ndim != 2 or not array.size or array.dtype.kind in "cmM" or np.ma.is_masked(given):
            raise ValueError("matrix must be a table of reals, with a row for each round and a column for each arm")
        names, columns = [""] * array.shape[1], list(array.T)
        if array.dtype.kind in "biuf":
            return Table(names, array.astype(float, copy=False), {}, range(1, len(array) + 1))
    values, texts = zip(*(parse_column(cells, low, high) for cells in columns), strict=True)
    return Table(names, np.column_stack(values), dict(enumerate(texts)), range(1, len(given) + 1))
