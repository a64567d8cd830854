"""What a table holds, whatever its format."""

import itertools
import string
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from theory.exact.parameters import choice, invalid
from theory.latex.cells import Cell


@dataclass(frozen=True)
class Grid:
    """Rows of cells under a `header`, whose keys name the columns in CSV and JSON.

    The first `keys` columns say what a row is about. `remarks` hold for the whole table.
    """

    header: dict[str, Cell]
    rows: list[list[Cell]]
    caption: Cell
    remarks: Sequence[Cell] = ()
    keys: int = 1

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers."""
        return [all(cell.is_number for cell in column) for column in zip(*self.rows, strict=True)]


def footnotes(rows: Iterable[Iterable[Cell]]) -> dict[str, tuple[str, Cell]]:
    """The different notes of these rows by their text, each with its mark: [a], [b], ..., or none."""
    notes = {note.text: note for row in rows for cell in row for note in cell.notes}
    words = (word for n in itertools.count(1) for word in itertools.product(string.ascii_lowercase, repeat=n))
    return {
        note.text: ("" if note.is_definition else f"[{''.join(next(words))}]", note)
        for note in sorted(notes.values(), key=lambda note: not note.is_definition)
    }


def chosen_columns(columns: Iterable[str], known: Collection[str]) -> list[str]:
    """The author's columns, checked."""
    names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else []
    if not names:
        raise invalid("columns", columns, f"a list of some of {', '.join(known)}")
    return list(dict.fromkeys(choice(name, "each of columns", known) for name in names))
