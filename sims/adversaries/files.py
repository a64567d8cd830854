"""Read a loss matrix from a file."""

import codecs
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sims.adversaries.matrix import Losses
from sims.loss_files.cells import is_number
from sims.loss_files.rows import from_rows, split
from sims.loss_files.table import Columns, Table, checked_range, from_object
from theory.frozen import argument_text
from theory.parameters import Parameter


def _only(parts: Any, kind: str) -> Any:
    if len(parts) != 1:
        raise ValueError(f"it must hold one {kind}, not {list(parts)}: load the right one, and give it to Losses")
    return next(iter(parts.values()))


def _table(file: Any, suffix: str, header: bool | None, encoding: str, low: float, high: float) -> Table:
    if suffix in (".npy", ".npz"):
        return from_object(np.load(file) if suffix == ".npy" else _only(np.load(file), "array"), low, high)
    if suffix in (".parquet", ".xlsx", ".xlsm"):
        import pandas as pd

        if suffix == ".parquet":
            return from_object(pd.read_parquet(file, engine="pyarrow"), low, high)
        sheets = pd.read_excel(file, sheet_name=None, header=None, dtype=object, na_filter=False, engine="openpyxl")
        sheets = {name: cells for name, cells in sheets.items() if any(map(is_number, map(str, cells.values.flat)))}
        return from_rows((list(map(str, row)) for row in _only(sheets, "sheet of numbers").values), header, low, high)
    if isinstance(file, Path):
        with np.lib.npyio.DataSource().open(str(file.absolute()), "rt", encoding, "") as text:  # it decompresses
            return from_rows(split(text), header, low, high)
    return from_rows(split(file if file.read(0) == "" else codecs.getreader(encoding)(file)), header, low, high)


def read_losses(
    path: Any,
    rewards: bool = False,
    range: Sequence[Parameter] | None = None,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8-sig",
) -> Losses:
    """The losses in delimited text (also .gz, .bz2, .xz), .npy, .npz, .xlsx, .parquet, an open file or "-" for stdin.
    The options are those of `Losses`, and `header` says whether a first row of numbers names the columns."""
    if hasattr(path, "iloc") or not (isinstance(path, str | os.PathLike) or hasattr(path, "read")):
        return Losses(path, rewards, range, columns)
    name = str(getattr(path, "name", "<stream>")) if hasattr(path, "read") else os.fspath(path)
    file = sys.stdin.buffer if path == "-" else path if hasattr(path, "read") else Path(os.path.expanduser(name))
    try:
        table = _table(file, Path(name).suffix.lower(), header, encoding, *checked_range(range))
        losses = Losses(table, rewards, range, columns)
    except UnicodeError:
        raise ValueError(f"{name} is in another format or encoding: use UTF-8, or encoding= (--encoding)") from None
    except ImportError:
        raise ValueError(f"reading {name} needs more packages: install regretcheck with its tables extra") from None
    except Exception as error:  # each format's library has its own errors for a damaged file
        raise ValueError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
    given = {"rewards": rewards or None, "range": range, "columns": columns, "header": header, "encoding": encoding}
    shown = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items() if v not in (None, "utf-8-sig")}
    call = f"read_losses({name!r}{''.join(f', {k}={argument_text(v)}' for k, v in shown.items())})"
    return losses.from_source(call if isinstance(file, Path) else None, f"{name}: {losses.description}")
