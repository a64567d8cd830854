"""Which columns of a table are arms. A column is left out only if it cannot be losses, and a doubt is an error."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from sims.loss_files.cells import COUNTERS, DATE, MISSING, SUMMARY, TRUTHS, is_label, is_number, role_of
from sims.loss_files.table import Columns, Table
from theory.smoothing.curves import Floats

LOG = "a log of the played arm alone will not do, as regret needs every arm's loss in every round"
ONE_RUN = "give one run, sorted from first to last. In a long table, name the losses with columns= (--columns)"
CLOCKS, KEYS = ("round", "date", "time", "index"), ("arm", "text")
DOUBTS = dict.fromkeys(COUNTERS, "count the rounds") | {"setting": "describe the run", "summary": "sum up the others"}
DOUBTS |= dict.fromkeys(("arm", "outcome", "propensity"), f"tell of the played arm ({LOG})")


def _classify(table: Table, column: int) -> tuple[str | None, bool]:
    """A column's role, and whether it may be losses."""
    name, values, cells = table.names[column], table.values[:, column], table.texts.get(column, [])[:300]
    role = "index" if column == 0 and not name and any(table.names) else role_of(name)
    role = "arm" if name == "a" and "r" in table.names and "b" not in table.names else role  # a log's t, a, r
    role = None if role == "arm" and "control" in map(str.lower, table.names) else role  # beside a treatment
    if cells and np.isnan(values).all():
        if 2 * sum(map(is_label, cells)) > sum(not MISSING.fullmatch(cell) for cell in cells) or role == "arm":
            return "date" if all(map(DATE.fullmatch, filter(None, cells))) else role or "text", False
        return None, any([name, *table.texts[column]]) or (0 < column < len(table.names) - 1 and not any(table.names))
    if role is None and column > bool(table.texts.get(0)):  # an index comes first, or after one column of text
        return None, True
    steps, whole, outside = np.diff(values), not any(values % 1), values.min() < table.low or values.max() > table.high
    if role in COUNTERS:
        rises = all(steps > 0) and (whole or (role != "index" and (outside or (column == 0 and len(values) > 3))))
        return role, not (rises or (whole and outside))
    if role is None and whole and len(values) > 2 and (all(steps == 1) or all(steps == -1)):
        return "index", not outside
    is_noisy = not whole and any(steps > 0) and any(steps < 0) and len(set(values)) > len(values) / 2
    return None if (role == "arm" and not whole) or (role == "setting" and is_noisy) else role, True


def _pivot(table: Table, clock: int, arm: int, loss: int) -> Table:
    """The wide form of a table with a row for each round and arm. Both are sorted, as pandas sorts them."""
    keys = [np.array(table.texts.get(column) or table.values[:, column]) for column in (clock, arm)]
    (rounds, row), (arms, column) = (np.unique(key, return_inverse=True) for key in keys)
    if rounds.dtype.kind == "U" and not all(re.match(r"\d{4}\W\d\d(\W\d\d|$)", name) for name in rounds):
        raise ValueError(f"{table.column(clock)} must hold numbers, or dates like 2024-01-31, to order the rounds")
    places, names = row * len(arms) + column, [str(name).removesuffix(".0") for name in arms]
    counts = np.bincount(places[places <= len(places)], minlength=len(places) + 1)[: len(rounds) * len(arms)]
    if counts[wrong := np.argmax(counts != 1)] != 1:
        fault = f"{'more than one' if counts[wrong] else 'no'} loss for arm {names[wrong % len(arms)]}"
        raise ValueError(f"round {str(rounds[wrong // len(arms)]).removesuffix('.0')} has {fault}: {LOG}")
    wide = table.take([loss])[np.argsort(places)].reshape(len(rounds), -1)
    note = f"all but {table.column(loss)}, which was pivoted by {table.column(clock)} and {table.column(arm)}"
    return table._replace(names=names, values=wide, texts={}, lines=range(1, len(wide) + 1), note=note)


def _check_rows(table: Table, roles: Sequence[str | None], clocks: list[int]) -> None:
    """No row may be a total. Rounds must rise, and dates not fall, day or month first. Hours may start again."""
    for column, cells in table.texts.items():
        totals = [cell for cell in cells if cell[:2].isalpha() and re.fullmatch(SUMMARY, cell.lower().rstrip(":."))]
        if totals := totals or (cells[-1:] if column in clocks and all(cells[:-1]) and not all(cells) else []):
            raise ValueError(f"row {table.lines[cells.index(totals[0])]} is labelled {totals[0]!r}: remove that row")
    if not (moving := [c for c in clocks if table.cell(0, c) != table.cell(len(table.values) - 1, c)]):
        return
    column = min(moving, key=lambda c: (roles[c] == "index", c))
    steps, sample = np.diff(table.values[:, column]), table.texts.get(column, [])[:: len(table.values) // 5000 + 1]
    may_restart = any(steps > 0) and (roles[column] == "index" or table.values[:, column].max() <= 366)
    is_wrong = any(steps <= 0) if roles[column] == "round" else any(steps < 0) and not may_restart
    if roles[column] == "date":
        dates = [list(map(int, re.findall(r"\d+", cell))) for cell in sample if DATE.fullmatch(cell)]
        readings = [[d[:3] if d[0] > 31 else [d[2], d[k], d[1 - k]] for d in dates] for k in (0, 1)]
        is_wrong = all(days != sorted(days) for days in readings) or sorted(dates) == dates[::-1] != dates
    if is_wrong:
        raise ValueError(f"{table.column(column)} does not rise from row to row: {ONE_RUN}")


def _doubts(table: Table, roles: Sequence[str | None], arms: list[int]) -> Iterator[str]:
    """Each reason to think that the columns which may be losses are not all arms."""
    suspects = [(c, role) for c, role in enumerate(roles) if role in DOUBTS and (role == "arm" or c in arms)]
    yield from (f"{table.column(c)} may {DOUBTS[role]} or be an arm" for c, role in suspects)
    values, small = table.values, (table.values.min(axis=0) >= -1) & (table.values.max(axis=0) <= 1)
    odd = [c for c in arms if table.cell(0, c).lower() in TRUTHS]
    if np.any(values[:300, [c for c in arms if small[c]]] % 1):  # counts or times, beside fractions
        odd += [c for c in arms if not small[c] and (not any(values[:, c] % 1) or sum(np.diff(values[:9, c]) > 0) == 8)]
    if 0 < len(odd) < len(arms) and not np.isnan(values[:, odd]).any():
        yield f"row {table.lines[0]}, {table.column(odd[0])} is {table.cell(0, odd[0])}, unlike the other columns"
    has_key = len(arms) == 2 or "text" in roles
    if has_key and len(values) > 2 and roles[0] in ("date", "time") and table.cell(0, 0) == table.cell(1, 0):
        yield f"{table.column(0)} repeats, so this may be a long table: then name its columns round, arm and loss"
    has_one_loss = len(arms) == 2 and {*roles} & {*CLOCKS} and len({*values[:, arms[1]]}) > 2
    if (has_one_loss or table.names[arms[0]] == "k") and {*values[:, arms[0]]} in ({0, 1}, {1, 2}):  # t, k, x
        yield f"{table.column(arms[0])} may {DOUBTS['arm']} or be an arm"
    labels = [roles[c] for c in (0, len(roles) - 1) if is_label(table.cell(0, c)) and roles[c] != "date"]
    if len(arms) > len(values) and labels and (labels[0] not in CLOCKS[:3] or is_number(table.names[arms[0]])):
        yield "its rows have names and are fewer than its columns, so they may be the arms: then transpose it"


@np.errstate(invalid="ignore")  # infinite cells are looked at before they are refused
def find_arms(table: Table, columns: Columns, rewards: bool) -> tuple[Floats, str]:
    """The arms' values, with a row for each round, and a description of what was read and left out."""
    roles, may_be_losses = zip(*(_classify(table, c) for c in range(len(table.names))), strict=True)
    arms = [column for column, may_be in enumerate(may_be_losses) if may_be]
    clocks, keys = ([c for kind in kinds for c, role in enumerate(roles) if role == kind] for kinds in (CLOCKS, KEYS))
    plain, outcomes = ([c for c in arms if roles[c] == role] for role in (None, "outcome"))
    is_one = len(columns or ()) == 1  # a single column names the losses of a long table
    losses = table.find(columns or ()) if is_one else (outcomes or plain) if len(plain) < 2 else []
    if keys and clocks and len(losses) == 1 and (is_one or table.names[losses[0]] not in (columns or ())):
        return find_arms(_pivot(table, clocks[0], keys[0], losses[0]), None if is_one else columns, rewards)
    arms = arms if columns is None else table.find(columns)
    _check_rows(table, roles, [c for c in clocks if c not in arms])
    if len(arms) < 2 or ("arm" in roles and outcomes and len(plain) < 2):
        raise ValueError(f"there must be at least two columns of losses; {LOG}")
    if columns is None and (doubt := next(_doubts(table, roles, arms), None)):
        raise ValueError(f"{doubt}. If each arm has a column, list the arms with columns= (--columns)")
    values, names = table.take(arms), [table.names[column] for column in arms]
    if not rewards and ("reward" in table.note.lower() or (not columns and all("reward" in s.lower() for s in names))):
        raise ValueError("its names say that it holds rewards: give rewards=True (--rewards), or rename them")
    text = f" ({', '.join(names[:12])}{', ...' if names[12:] else ''})" if all(names) else ""
    text += f", as {'rewards' if rewards else 'losses'} in [{table.low:g}, {table.high:g}]"
    text += ", mapped to losses in [0, 1]" if rewards or (table.low, table.high) != (0, 1) else ""
    left = ", ".join(filter(None, [*map(table.column, sorted({*range(len(table.names))} - {*arms})), table.note]))
    return values, f"{len(values)} rounds of {len(arms)} arms{text}" + (f"; not losses: {left}" if left else "")
