"""Delimited text or a sheet: which rows are titles, which is the header, and which are rounds."""

import array
import csv
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_high, mode

import numpy as np

from sims.loss_files.cells import COUNTERS, DATE, MISSING, PADDED, is_label, is_number, number_in, role_of
from sims.loss_files.table import Table, parse_column

SAMPLE_ROWS, CELLS_PER_CHUNK = 300, 20_000
SIGNS, PROSE = (*"0123456789", "true", "false"), {"of", "for", "per", "the", "=", "losses"}  # of numbers; of titles


def split(lines: Iterator[str]) -> Iterator[list[str]]:
    """The rows, under the first delimiter that finds two numbers in most of them, or else one."""
    head = [line.removeprefix("\ufeff") for line in islice(lines, SAMPLE_ROWS)]
    last = [line.replace('"', "")[:2000] for line in head if any(s in line.lower() for s in SIGNS)][-40:] or [""]
    mark = max("\t;|, ", key=lambda mark: min(2, median_high(sum(map(is_number, s.split(mark))) for s in last)))
    return csv.reader(map(str.strip if mark == " " else str, chain(head, lines)), delimiter=mark, skipinitialspace=True)


def _is_header(rows: list[list[str]], numeric: list[int], low: float, high: float) -> bool:
    """Whether a first row with numbers names the columns. If it may be losses but is unlike the rest, it is a doubt."""
    first, cells = rows[0], np.array([[number_in(row[c]) for c in numeric if is_number(rows[0][c])] for row in rows])
    top, below, steps = cells[0], cells[1:], np.diff(cells[0])
    counts = len(top) > 1 and top[0] in (0, 1) and all(steps == 1) and "".join(first[-len(top) :]).isdigit()
    if role_of(first[0]) in COUNTERS or (counts and not (first[0] and low <= top[0] < top[-1] <= high)):
        return True
    unlike = first[0].isalpha() and all(is_label(row[0]) and row[0][-1].isdigit() for row in rows[1:])
    unlike |= counts and (top[-1] > 1 or not np.isin(below, top).all(axis=1).any())
    if len(set(top)) == len(top) > 1 and len(below) > 2 and not (below == top).all(axis=1).any():
        digits = np.array([max(len(f"{x:e}".split("e")[0].strip("-0")) for x in row) for row in cells[:, :20]])
        is_rounder = digits[0] <= (2 if np.ptp(np.sign(steps)) else 4) and np.mean(digits[1:] <= digits[0]) < 0.02
        is_ladder = len(top) > 2 and min(top) > 0 and np.ptp(np.diff(np.log(top))) < 1e-9 and {*top} - {*below.flat}
        is_apart = min(top) > max(below.max(), 1) or (sum(top % 1 > 0) > 1 and not np.any(below % 1))  # years; rates
        unlike |= bool(is_ladder or (len(below) >= 8 and (is_rounder or is_apart)))
    if unlike and len(below) and not all(map(PADDED.fullmatch, first)):
        options = "say which with header=False or header=True (--no-header or --header)"
        raise ValueError(f"the first row, {','.join(first)[:60]}, may be losses or the columns' names: {options}")
    return False


def _head(rows: list[list[str]], header: bool | None, low: float, high: float) -> tuple[int, list[str]]:
    """The number of title and header rows, and the columns' names."""
    if not (last := [row for row in rows if any(map(is_number, row))][-9:]):
        raise ValueError("it holds no numbers")
    count, names, width = 0, list[str](), mode(map(len, reversed(last)))
    numeric = [c for c in range(width) if 2 * sum(is_number(row[c]) for row in last if c < len(row)) >= len(last)]
    for index, row in enumerate(rows[:-1]):
        filled, cells = list(filter(None, row)), [row[c] for c in numeric if c < len(row)]
        is_comment = row[0].startswith("#") and (is_label(row[0]) or row[0][1:2] in " ")
        is_words = not any(map(is_number, cells)) and not all(map(MISSING.fullmatch, cells or row))
        is_words &= len(names) != width or len({*cells}) > 1 or "---" in filled[0]  # timeout,timeout may be a round
        if is_comment and len(row) != width:  # as numpy.savetxt writes names, or prose
            words = " ".join(row).lstrip("#").split()
            count, names = index + 1, words if len(words) == width and not PROSE & {*words} else names
        elif is_comment or is_words or (len(filled) == 1 and role_of(row[0]) in COUNTERS):
            is_units = len(names) == width and len({*row}) < len({*names})
            count, names = index + 1, row if len(filled) >= max(len(numeric) - 1, 2) and not is_units else names
        elif names or len(filled) > 2 or not is_label(filled[0]) or DATE.fullmatch(filled[0]):
            break  # Notes such as "Seed:,7" are passed over, and are titles only if a header follows.
    if header is not False and not (header or names) and len(rows[count]) == width:  # pandas' header=0 is no False
        header = _is_header([row for row in rows[count:] if len(row) == width], numeric, low, high)
    if header and not (names and any(is_number(cell) for cell in rows[count][1:])):
        count, names = count + 1, names or rows[count]
    if count == len(rows) or any(names[width:]):
        raise ValueError(f"the header names {len(names)} columns, but no rows of so many losses follow it")
    if len(names) == width - 1 and rows[count][-1]:  # R leaves the column of row names out of the header
        names.insert(0, "")
    return count, [name.lstrip("# ") for name in names + [""] * width][:width]


def _filled(rows: Iterator[list[str]], empty: list[int]) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, by number. Blank lines are only spacing, but rows of empty cells go to `empty`."""
    for line, row in enumerate(rows, 1):
        if any(map(str.strip, row)):
            yield line, row
        elif len(row) > 1:
            empty.append(line)


def from_rows(given: Iterator[list[str]], header: bool | None, low: float, high: float) -> Table:
    """The table in rows of text. They are read once, a chunk at a time, so that a large file is never held as text."""
    empty, values, lines, texts = list[int](), array.array("d"), array.array("q"), dict[int, list[str]]()
    sample = list(islice(rows := _filled(given, empty), SAMPLE_ROWS))
    preamble, names = _head([[cell.strip() for cell in row] for _, row in sample], header, low, high)
    rows = chain(sample[preamble:], rows)
    while chunk := dict(islice(rows, 8 + CELLS_PER_CHUNK // len(names))):
        if line := next((line for line, row in chunk.items() if len(row) != len(names)), None):
            raise ValueError(f"row {line} has {len(chunk[line])} columns, where the others have {len(names)}")
        parsed = [parse_column(column, low, high) for column in zip(*chunk.values(), strict=True)]
        for index, text in ((index, text) for index, (_, text) in enumerate(parsed) if text):
            texts.setdefault(index, []).extend(["nan"] * (len(lines) - len(texts[index])) + text)
        values.frombytes(np.transpose([numbers for numbers, _ in parsed]).tobytes())
        lines.extend(chunk)
    if line := next((line for line in empty if lines[0] < line < lines[-1]), None):
        raise ValueError(f"row {line} is empty, between rounds: fill in its losses, or remove it")
    note = f"{preamble} row{'s' if preamble > 1 else ''} of title and header" if preamble else ""
    return Table(names, np.frombuffer(values).reshape(len(lines), -1), texts, lines, note)
