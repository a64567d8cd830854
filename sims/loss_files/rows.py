"""Delimited text or a sheet: which rows are titles, which is the header, and which are rounds."""

import array
import csv
import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from statistics import median_high, mode

import numpy as np

from sims.loss_files.cells import COUNTERS, DATE, MISSING, is_label, is_number, number_in, role_of
from sims.loss_files.table import Table, parse_column

SAMPLE_ROWS, CELLS_PER_CHUNK = 300, 20_000
PROSE = {"of", "for", "per", "the", "=", "losses"}  # words of a comment that names no columns


def split(lines: Iterator[str]) -> Iterator[list[str]]:
    """The rows, under the first delimiter that finds two numbers in most of them, or else one."""
    head = [line.removeprefix("\ufeff") for line in islice(lines, SAMPLE_ROWS)]
    last = [line.replace('"', "")[:2000] for line in head if re.search(r"(?i)\d|true|false", line)][-40:] or [""]
    mark = max("\t;|, ", key=lambda mark: min(2, median_high(sum(map(is_number, s.split(mark))) for s in last)))
    return csv.reader(map(str.strip if mark == " " else str, chain(head, lines)), delimiter=mark, skipinitialspace=True)


def _is_header(rows: list[list[str]], numeric: list[int], low: float, high: float) -> bool:
    """Whether a first row with numbers names the columns. If it may be losses but is unlike the rest, it is a doubt."""
    first, cells = rows[0], [[row[c] for c in numeric if is_number(rows[0][c])] for row in rows]
    top, below = np.array([*map(number_in, cells[0])]), np.array([[*map(number_in, row)] for row in cells[1:]])
    counts = len(top) > 1 and top[0] in (0, 1) and all(np.diff(top) == 1) and "".join(cells[0]).isdigit()  # 0,1,2
    if role_of(first[0]) in COUNTERS or (counts and not (first[0] and low <= top[0] < top[-1] <= high)):
        return True
    unlike = first[0].isalpha() and all(is_label(row[0]) and row[0][-1].isdigit() for row in rows[1:])  # eta over run1
    unlike |= counts and (top[-1] > 1 or not np.isin(below, top).all(axis=-1).any())
    if len(set(top)) == len(top) > 1 and len(below) > 2 and not (below == top).all(axis=1).any():
        digits, *others = (max(len(re.sub(r"[eE].*|\D", "", cell).lstrip("0")) for cell in row[:20]) for row in cells)
        is_ladder = len(top) > 2 and min(top) > 0 and np.ptp(np.diff(np.log(top))) < 1e-9 and {*top} - {*below.flat}
        is_rounder = (digits <= 2 or not np.ptp(np.sign(np.diff(top)))) and np.mean(np.array(others) <= digits) < 0.02
        is_apart = min(top) > max(below.max(), 1) or (sum(top % 1 > 0) > 1 and not np.any(below % 1))  # years; rates
        unlike |= bool(digits <= 4 and (is_ladder or (len(below) >= 8 and (is_rounder or is_apart))))  # names are short
    if unlike and len(below):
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
    if header and not names:
        count, names = count + 1, rows[count]
    if count == len(rows) or any(names[width:]):
        raise ValueError(f"the header names {len(names)} columns, but no rows of so many losses follow it")
    if len(names) == width - 1 and rows[count][-1]:  # R leaves the column of row names out of the header
        names.insert(0, "")
    return count, [name.lstrip("# ") for name in names + [""] * width][:width]


def from_rows(given: Iterator[list[str]], header: bool | None, low: float, high: float) -> Table:
    """The table in rows of text. They are read once, a chunk at a time, so that a large file is never held as text."""
    values, lines, texts = array.array("d"), array.array("q"), dict[int, list[str]]()
    rows = ((line, row) for line, row in enumerate(given, 1) if row[1:] or "".join(row).strip())  # no blank lines
    sample = list(islice(rows, SAMPLE_ROWS))
    filled = [place for place, (_, row) in enumerate(sample) if "".join(row).strip()]
    preamble, names = _head([[cell.strip() for cell in sample[place][1]] for place in filled], header, low, high)
    rounds = takewhile(lambda entry: any(map(str.strip, entry[1])), rest := chain(sample[filled[preamble] :], rows))
    while chunk := dict(islice(rounds, 8 + CELLS_PER_CHUNK // len(names))):
        if line := next((line for line, row in chunk.items() if len(row) != len(names)), None):
            raise ValueError(f"row {line} has {len(chunk[line])} columns, where the others have {len(names)}")
        numbers, words = zip(*(parse_column(c, low, high) for c in zip(*chunk.values(), strict=True)), strict=True)
        for column in (column for column, text in enumerate(words) if text):  # earlier chunks may have kept none
            texts.setdefault(column, []).extend(["nan"] * (len(lines) - len(texts[column])) + words[column])
        values.frombytes(np.transpose(numbers).tobytes())
        lines.extend(chunk)
    if any("".join(row).strip() for _, row in rest):
        raise ValueError(f"row {lines[-1] + 1} is empty, between rounds: fill in its losses, or remove it")
    note = f"{preamble} row{'s' if preamble > 1 else ''} of title and header" if preamble else ""
    return Table(names, np.frombuffer(values).reshape(len(lines), -1), texts, lines, low, high, note)
