"""Read a loss matrix from a file."""

import codecs
import csv
import os
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sims.adversaries.matrix import Losses
from sims.loss_files.cells import is_number
from sims.loss_files.rows import from_rows, split
from sims.loss_files.table import Columns, Range, Table, checked_range, from_object
from theory.exact.frozen import argument_text
from theory.exact.refusals import refusals_about

ARRAYS, WORKBOOKS = (".npy", ".npz", ".parquet"), (".xlsx", ".xlsm")


def _contents(file: Any, suffix: str, encoding: str) -> Iterator[Any]:
    """What the format's library reads: lines of text, or else one dict of arrays or sheets. No rule of ours is here."""
    try:
        if suffix in ARRAYS:
            read = import_module("pandas").read_parquet if suffix == ".parquet" else np.load
            yield dict(read(file)) if suffix == ".npz" else {"": read(file)}
        elif suffix in WORKBOOKS:
            sheets = import_module("pandas").read_excel(file, None, header=None, dtype=object, na_filter=False)
            yield {name: sheet.map(str).values for name, sheet in sheets.items()}
        elif isinstance(file, Path):
            file.stat()  # or numpy, which decompresses, would take x.csv.gz for a missing x.csv
            with np.lib.npyio.DataSource().open(str(file.absolute()), "rt", encoding, "") as text:
                yield from text
        else:
            yield from iter((file if file.read(0) == "" else codecs.getreader(encoding)(file)).readline, "")
    except UnicodeError:
        raise ValueError("it is in another format or encoding: use UTF-8, or encoding= (--encoding)") from None
    except ImportError:
        raise ValueError("that needs more packages: install regretcheck with its tables extra") from None
    except Exception as error:  # each library has its own errors for a damaged file
        raise ValueError(getattr(error, "strerror", None) or str(error)) from error


def _table(file: Any, name: str, encoding: str, header: bool | None, low: float, high: float) -> Table:
    contents = _contents(file, suffix := Path(name).suffix.lower(), encoding)
    if suffix not in ARRAYS + WORKBOOKS:
        return from_rows(split(contents), header, low, high)
    parts = {key: part for key, part in next(contents).items() if suffix in ARRAYS or any(map(is_number, part.flat))}
    if len(parts) != 1:
        raise ValueError(f"it must hold one table, not {list(parts)}: load the right one, and give it to Losses")
    (part,) = parts.values()
    return from_object(part, low, high) if suffix in ARRAYS else from_rows(map(list, part), header, low, high)


def read_losses(
    path: Any,
    rewards: bool = False,
    range: Range = None,
    columns: Columns = None,
    header: bool | None = None,
    encoding: str = "utf-8-sig",
) -> Losses:
    """The `Losses` in a path, an open file or "-" (stdin). `header` says whether a first row of numbers is names."""
    if hasattr(path, "iloc") or not (isinstance(path, str | os.PathLike) or hasattr(path, "read")):
        return Losses(path, rewards, range, columns)
    if path == "-" and sys.stdin is None:
        raise ValueError("cannot read -: standard input is closed")
    name = str(getattr(path, "name", "<stream>")) if hasattr(path, "read") else os.fspath(path)
    file = sys.stdin.buffer if path == "-" else path if hasattr(path, "read") else Path(os.path.expanduser(name))
    with refusals_about(f"cannot read {name}", csv.Error):
        losses = Losses(_table(file, name, encoding, header, *checked_range(range)), rewards, range, columns)
    options = {"rewards": rewards or None, "range": range, "columns": columns, "header": header, "encoding": encoding}
    given = {key: tuple(items) if (items := np.array(v, object)).ndim else v for key, v in options.items()}
    shown = "".join(f", {key}={argument_text(v)}" for key, v in given.items() if v not in (None, "utf-8-sig"))
    call = f"read_losses({name!r}{shown})" if isinstance(file, Path) else None  # a stream cannot be read again
    vars(losses).update(description=f"{name}: {losses.description}", call=call)
    return losses
