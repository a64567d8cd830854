"""Everything that a cell's result depends on. A saved cell is reused only where all of it is the same."""

import importlib.metadata
import secrets
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sims.adversaries.matrix import Losses
from sims.engine.edition import LOADED_EDITION, edition_on_disk
from sims.engine.own_code import OwnCode
from sims.sweeps.grid import HARDEST, Grid, GridCell
from theory.exact.balls import approximate
from theory.exact.frozen import Frozen


def product_version() -> str:
    """The installed version."""
    return importlib.metadata.version("regretcheck")


def has_own_code(value: object) -> bool:
    """Whether a value holds users' functions or classes. No text stands for those, since they may call anything."""
    if isinstance(value, tuple):
        return any(map(has_own_code, value))
    if not isinstance(value, Frozen):
        return False
    if isinstance(value, OwnCode) or type(value).__module__.partition(".")[0] not in ("theory", "sims"):
        return True
    return has_own_code(tuple(value.arguments.values()))


def described(cell: GridCell) -> dict[str, Any]:
    """The columns that every row has, a skipped one too."""
    return {
        "algorithm": repr(cell.algorithm),
        "adversary": HARDEST if cell.adversary is None else repr(cell.adversary),
        "N": cell.N,
        "T": cell.T,
        "delta": None if cell.delta is None else approximate(cell.delta),
    }


def cell_inputs(grid: Grid) -> Iterator[tuple[int, dict[str, Any]]]:
    """The place in the grid and the inputs of each cell that is not skipped."""
    # After an edit, this process may hold old modules beside new ones.
    is_edited, version = edition_on_disk() != LOADED_EDITION, product_version()
    for number, cell in enumerate(grid.cells):
        if (guarantee := cell.guarantee) is None:
            continue
        inputs, value = described(cell) | {"algorithm": repr(guarantee.algorithm)}, guarantee.value
        if isinstance(cell.adversary, Losses):
            inputs["adversary"] = f"Losses(sha256 {cell.adversary.digest})"
        is_known = not is_edited and not has_own_code((guarantee.algorithm, cell.adversary))
        inputs |= {
            "regret": guarantee.regret,
            "theorem": guarantee.theorem,
            # The upper end holds even where it is not sharp.
            "bound": float(replace(value, evidence="certified"))
            if value.enclosure.size <= sys.float_info.max
            else None,
            "exact_bound": value.as_json()["upper"],
            "covers": f"oblivious={guarantee.oblivious}, best_loss={guarantee.best_loss}",
            "code": LOADED_EDITION if is_known else f"unknown {secrets.token_hex(8)}",  # which matches no other cell
            "version": version,
            "grid_level": grid.level,
            **grid.options,
        }
        yield number, inputs
