"""A table of cells, and its formats."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from theory.exact.parameters import choice, invalid, whole
from theory.latex.booktabs import booktabs
from theory.latex.cells import Cell, Math
from theory.latex.grid import Grid, footnotes

FORMATS = ("latex", "markdown", "csv", "json")


class Rendered(str):
    """A table as text in the format asked for. Jupyter shows it typeset."""

    markdown: str
    undecided: bool
    """Whether a cell is marked as undecided."""

    def __new__(cls, text: str, markdown: str = "", undecided: bool = False) -> Self:
        rendered = super().__new__(cls, text)
        rendered.markdown, rendered.undecided = markdown, undecided
        return rendered

    def _repr_markdown_(self) -> str:
        return self.markdown


def _markdown_of(cell: Cell) -> str:
    return "".join(
        f"${part.latex(float('inf')).strip()}$"
        if isinstance(part, Math)
        else re.sub(r"([\\`*_\[\]<>|$#&~])", r"\\\1", re.sub(r"\s+", " ", part))
        for part in cell.parts
    )


def _markdown(grid: Grid, caption: Cell) -> str:
    notes = footnotes(grid.rows)

    def row(cells: Sequence[Cell]) -> str:
        marked = (_markdown_of(c) + "".join(f" {notes[n.text][0]}" for n in c.notes).rstrip() for c in cells)
        return f"| {' | '.join(marked)} |"

    rule = "|" + "|".join("--:" if is_numeric else "---" for is_numeric in grid.numeric) + "|"
    blocks = [
        _markdown_of(caption),
        "\n".join([row(list(grid.header.values())), rule, *map(row, grid.rows)]),
        *map(_markdown_of, grid.remarks),
        *(f"{mark} {_markdown_of(note)}".lstrip() for mark, note in notes.values()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first."""
    line = " ".join(text.split())
    return "'" + line if re.match("[-=+@＝＋－＠]", line) and not re.fullmatch(r"-[\d.]+(e-?\d+)?", line) else line


def _notes_text(grid: Grid, row: Sequence[Cell]) -> list[str]:
    return [f"{name}: {note.text}" for name, cell in zip(grid.header, row, strict=True) for note in cell.notes]


def csv_text(lines: Iterable[Sequence[str]]) -> str:
    """Rows as CSV in which no cell can become a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(field) for field in line] for line in lines)
    return text.getvalue()


def _csv(grid: Grid) -> str:
    rows = ([*(cell.text for cell in row), " ".join(_notes_text(grid, row))] for row in grid.rows)
    return csv_text([[*grid.header, "notes"], *rows])


def _json(grid: Grid) -> str:
    records: list[dict[str, Any]] = [
        {name: cell.text if cell.data is None else cell.data for name, cell in zip(grid.header, row, strict=True)}
        | {"notes": _notes_text(grid, row)}
        for row in grid.rows
    ]
    return json.dumps(records, indent=2, allow_nan=False) + "\n"


@dataclass(frozen=True)
class Output:
    """How a table is to be written. It is checked before anything is computed."""

    format: str
    caption: str | None
    label: str | None
    width: int

    def __post_init__(self) -> None:
        choice(self.format, "format", FORMATS)
        whole(self.width, "width", 200, 2000)
        if not isinstance(self.caption, str | None):
            raise invalid("caption", self.caption, "text")
        check_label(self.label)
        if self.label is not None and self.caption == "":
            raise invalid("label", self.label, "left out where there is no caption to refer to")

    def of(self, grid: Grid) -> Rendered:
        """The table in this format."""
        caption = grid.caption if self.caption is None else Cell.of(self.caption)
        markdown = _markdown(grid, caption)
        writers = {
            "latex": lambda: booktabs(grid, caption, self.label, int(self.width)),
            "markdown": lambda: markdown,
            "csv": lambda: _csv(grid),
            "json": lambda: _json(grid),
        }
        return Rendered(writers[self.format](), markdown, any(c.is_undecided for row in grid.rows for c in row))


def check_label(label: object) -> None:
    """Raise unless LaTeX can take this as the key of a cross-reference."""
    if label is not None and not (isinstance(label, str) and re.fullmatch(r"[\w:./+-]+", label, re.ASCII)):
        raise invalid("label", label, "a key for \\label, of letters, digits and _ : . / + -")
