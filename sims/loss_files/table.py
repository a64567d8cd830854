"""A table's cells as numbers, whatever they came from."""

from collections.abc import Sequence
from contextlib import suppress
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from sims.loss_files.cells import TRUTHS, is_label, is_number, number_in, role_of
from theory.exact.balls import approximate
from theory.exact.parameters import Parameter, exact, invalid
from theory.smoothing.curves import Floats

Columns = Sequence[str | int] | None
Range = Sequence[Parameter] | None


def checked_range(given: Range) -> tuple[float, float]:
    ends = [exact(end, "range", ()) for end in given] if isinstance(given, list | tuple) else []
    if given is not None and not (len(ends) == 2 and all(end.is_number for end in ends) and ends[0] < ends[1]):
        raise invalid("range", given, "two numbers in rising order")
    return (approximate(ends[0]), approximate(ends[1])) if ends else (0, 1)


class Table(NamedTuple):
    """`values` is NaN where a cell is no number. `texts` keeps the columns with such cells, or with truth values."""

    names: list[str]
    values: Floats
    texts: dict[int, list[str]]
    lines: Sequence[int]
    low: float
    high: float
    note: str = ""  # what else was left out, for the description

    def column(self, index: int) -> str:
        return f"column {index + 1}" + (f" ({self.names[index]})" if self.names[index] else "")

    def cell(self, row: int, column: int) -> str:
        texts = self.texts.get(column, [])
        return texts[row] if row < len(texts) else str(self.values[row, column]).removesuffix(".0")

    def find(self, columns: Sequence[str | int]) -> list[int]:
        """The places of some columns. Digits are names if they all can be, and else numbers from 1."""
        named = {name: place for place, name in enumerate(self.names) if name and self.names.count(name) == 1}
        numbered = {str(place + 1): place for place in range(len(self.names))}
        given = list(map(str, columns))
        by_name, by_number = [named.get(c, -1) for c in given], [(named | numbered).get(c, -1) for c in given]
        found = by_number if -1 in by_name else by_name
        if found != by_number and {*given} <= {*numbered} and given != list(columns):
            raise invalid("columns", columns, "distinct names, as text, since these may be names or numbers from 1")
        if not found or -1 in found or len(set(found)) < len(found):
            raise invalid("columns", columns, f"a list of distinct numbers to {len(numbered)}, or of {[*named][:20]}")
        return found

    def take(self, arms: list[int]) -> Floats:
        """A copy of some columns, which must hold numbers from `low` to `high`."""
        values = self.values.take(arms, axis=1)
        if self.low <= values.min() <= values.max() <= self.high:
            return values
        wrong = np.isnan(values) if np.isnan(values).any() else (values < self.low) | (values > self.high)
        row, arm = divmod(int(wrong.argmax()), len(arms))
        cell = self.cell(row, arms[arm])
        if not np.isnan(values[row, arm]):
            fault = f"{cell}, outside [{self.low:g}, {self.high:g}]. The values run from {values.min()} to "
            fault += f"{values.max()}: declare range=(low, high) (--range), and rewards with rewards=True (--rewards)"
        elif is_number(cell):
            fault = f"{cell!r}, whose comma may mark decimals or thousands: remove it"
        elif is_label(cell) and 0.5 < wrong[:, arm].mean() < 1:
            row, fault = int(wrong[:, arm].argmin()), "a number among text: list the arms with columns= (--columns)"
        else:
            fault = {"": "empty", "nan": "NaN"}.get(cell.lower(), repr(cell[:40]))
            fault += ", but every arm needs a plain number in every round (columns= or --columns picks the arms)"
        raise ValueError(f"row {self.lines[row]}, {self.column(arms[arm])} is {fault}")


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
        is_list = isinstance(given, list | tuple)
        if is_list and np.ptp(sizes := [*map(length_hint, given)] or [0]):
            raise ValueError(f"row {np.diff(sizes).nonzero()[0][0] + 2} must have {sizes[0]} losses, like the first")
        array = np.asarray(given, object if is_list else None)  # a list's cell may hold anything, even a list
        if array.ndim != 2 or not array.size or array.dtype.kind in "cmM" or np.ma.is_masked(given):
            raise ValueError("matrix must be a table of reals, with a row for each round and a column for each arm")
        names, columns = [""] * array.shape[1], list(array.T)
        if array.dtype.kind in "biuf":  # with no copy
            return Table(names, array.astype(float, copy=False), {}, range(1, len(array) + 1), low, high)
    values, texts = zip(*(parse_column(cells, low, high) for cells in columns), strict=True)
    return Table(names, np.column_stack(values), dict(enumerate(texts)), range(1, len(given) + 1), low, high)
