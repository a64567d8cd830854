"""Set a table with booktabs alone, so that it fits the page: cells wrap, columns go on in a panel below
and rows on the next page.
"""

import math
import re
from collections.abc import Iterator, Sequence

from theory.exact.printing.widths import width_of
from theory.latex.cells import Cell
from theory.latex.grid import Grid, footnotes

ARTICLE_WIDTH = 345
"""The line of LaTeX's article class, in points."""

# Widths are in em of the table's small type.
POINTS_PER_EM = 9.7
COLUMN_GAP = 1.0
MARK_WIDTH = 1.5
NARROWEST_NAME = 8.0
NARROWEST_FORMULA = 10.5
WIDEST_NUMBER = 14.0
MOST_LINES = 46


def _width(cell: Cell) -> float:
    return width_of(cell.latex()) + MARK_WIDTH * sum(not note.is_definition for note in cell.notes)


def _limits(heading: Cell, cells: Sequence[Cell], is_key: bool) -> tuple[float, float]:
    """The least width that a column can do with, and the width at which nothing in it wraps."""
    narrowest = NARROWEST_NAME if is_key else NARROWEST_FORMULA
    least = (min(_width(cell), WIDEST_NUMBER if cell.is_number else narrowest) for cell in cells)
    words = re.findall(r"(?:\$.*?\$|\S)+", heading.latex())
    return max(*least, *(min(width_of(word), narrowest) for word in words)), max(map(_width, (heading, *cells)))


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + COLUMN_GAP * (len(widths) - 1)


def _column_groups(limits: Sequence[tuple[float, float]], keys: int, line: float) -> Iterator[list[int]]:
    """Columns that fit side by side. Every group starts with the keys."""
    group = list(range(keys))
    for column in range(keys, len(limits)):
        if len(group) > keys and _total([limits[j][0] for j in (*group, column)]) > line:
            yield group
            group = list(range(keys))
        group.append(column)
    yield group


def _shared_out(limits: Sequence[tuple[float, float]], line: float) -> list[float]:
    """Widths that fill at most the line: the widest columns give way first."""
    for tenths in range(round(10 * line), 0, -1):
        widths = [max(least, min(natural, tenths / 10)) for least, natural in limits]
        if _total(widths) <= line:
            break
    return widths


def _lines(cell: Cell, width: float) -> float:
    return 1 if _width(cell) <= width else math.ceil(1.1 * _width(cell) / width)


def _pages(
    rows: list[list[Cell]], panels: list[dict[int, float]], line: float, room: float
) -> Iterator[list[list[Cell]]]:
    """Rows that fit on one page, in all of the panels and with their notes."""
    page: list[list[Cell]] = []
    used, noted = 0.0, set[str]()
    for row in rows:
        notes = {note.text: math.ceil(0.9 * _width(note) / line) for cell in row for note in cell.notes}
        height = sum(max(_lines(row[j], width) for j, width in panel.items()) + 0.4 for panel in panels)
        if page and used + height + sum(lines for text, lines in notes.items() if text not in noted) > room:
            yield page
            page, used, noted = [], 0.0, set()
        page.append(row)
        used += height + sum(lines for text, lines in notes.items() if text not in noted)
        noted |= notes.keys()
    yield page


def _mark(mark: str) -> str:
    return mark and rf"\textsuperscript{{{mark}}}"


def _tabular(grid: Grid, rows: list[list[Cell]], panel: dict[int, float]) -> str:
    notes, numeric = footnotes(rows), grid.numeric

    def text(cell: Cell, column: int, anchor: str) -> str:
        width, marks = panel[column], _mark("".join(notes[note.text][0] for note in cell.notes))
        wraps = _width(cell) > width
        body = cell.latex(width - 0.5 if wraps else math.inf)
        if marks:  # in front of a number, so that the digits stay aligned
            body = f"{marks} {body}" if numeric[column] else f"{body} {marks}"
        ragged = r"\raggedleft" if numeric[column] else r"\raggedright"
        return rf"\parbox[{anchor}]{{{width:.1f}em}}{{{ragged}\strut {body}\strut}}" if wraps else body

    def line(cells: list[Cell], anchor: str) -> str:
        return " & ".join(text(cells[column], column, anchor) for column in panel) + r" \\"

    body = [line(row, "t") for row in rows]
    is_tall = any(command in row for row in body for command in (r"\parbox", r"\frac"))
    return "\n".join(
        [
            rf"\begin{{tabular}}{{@{{}}{''.join('r' if numeric[column] else 'l' for column in panel)}@{{}}}}",
            r"\toprule",
            line(list(grid.header.values()), "b"),
            r"\midrule",
            ("\n\\addlinespace\n" if is_tall else "\n").join(body),
            r"\bottomrule",
            r"\end{tabular}\par\medskip",
        ]
    )


def _notes(remarks: Sequence[Cell], rows: list[list[Cell]], line: float) -> list[str]:
    texts = [remark.latex(line - 2) for remark in remarks]
    texts += [f"{_mark(mark)} {note.latex(line - 2)}".lstrip() for mark, note in footnotes(rows).values()]
    return [r"\footnotesize\raggedright", *(text + r"\par" for text in texts)] if texts else []


def booktabs(grid: Grid, caption: Cell, label: str | None, width: int) -> str:
    """The table for a line of `width` points: a float for each page, or with an empty caption none."""
    line, columns = (
        width / POINTS_PER_EM,
        zip(grid.header.values(), zip(*grid.rows, strict=True), strict=True),
    )
    limits = [_limits(heading, cells, place < grid.keys) for place, (heading, cells) in enumerate(columns)]
    panels = [
        dict(zip(group, _shared_out([limits[column] for column in group], line), strict=True))
        for group in _column_groups(limits, grid.keys, line)
    ]
    room = MOST_LINES - sum(_lines(text, line) for text in (caption, *grid.remarks)) - 3 * len(panels)
    lines = [r"% Generated by regretcheck. It needs \usepackage{booktabs}."]
    for page, rows in enumerate(_pages(grid.rows, panels, line, room)):
        if not caption.text:
            lines.append(r"\begin{center}")
        elif page:
            lines.append(r"\begin{table}[htbp]\centering \tablename~\thetable, continued\par\medskip")
        else:
            key = rf"\label{{{label}}}" if label else ""
            lines += [r"\begin{table}[htbp]\centering", rf"\caption{{{caption.latex(line)}}}{key}\medskip"]
        lines.append(rf"\small\setlength{{\tabcolsep}}{{{COLUMN_GAP / 2}em}}")
        lines += [_tabular(grid, rows, panel) for panel in panels]
        lines += [
            *_notes(() if page else grid.remarks, rows, line),
            r"\end{table}" if caption.text else r"\end{center}",
        ]
    return "\n".join(lines) + "\n"
