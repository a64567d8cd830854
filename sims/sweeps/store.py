"""Finished cells on disk, as JSON files that are only ever added."""

import base64
import collections
import hashlib
import io
import json
import os
import re
import secrets
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from theory.latex.files import write_whole
from theory.smoothing.curves import Floats

FORMAT = 2
RESULT_COLUMNS = ("outcome", "estimate", "lower", "upper", "ratio", "runs", "played")


class Record(NamedTuple):
    """What one file holds: a cell's result at one share of the level, and its `samples` if it played any runs.

    `labels` are the algorithm and the adversary as the grid gave them. Format 1 has only `inputs` and `result`.
    """

    inputs: dict[str, Any]
    result: dict[str, Any]
    labels: dict[str, str]
    samples: str | None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def cell_name(inputs: Mapping[str, Any]) -> str:
    """A name for all that a cell's runs and its question depend on: not its share of the level, nor the version."""
    return _digest({name: value for name, value in inputs.items() if name not in ("level", "version")})


def packed(samples: Floats) -> str:
    """Samples as text, exactly: a .npy file, compressed by zlib, in base64."""
    np.save(file := io.BytesIO(), samples)
    return base64.b64encode(zlib.compress(file.getbuffer())).decode()


def unpacked(text: str) -> Floats:
    """The samples that were `packed`."""
    samples: Floats = np.load(io.BytesIO(zlib.decompress(base64.b64decode(text))))
    return samples


def _outcome_fits(inputs: Mapping[str, Any], result: Mapping[str, Any]) -> bool:
    """Whether the outcome is what the interval says. The stored bound was rounded up, so a tie fits either way."""
    bound, lower, upper = inputs["bound"], result["lower"], result["upper"]
    fits = {
        "supported": upper <= bound,
        "refuted": lower >= bound,
        "inconclusive": lower <= bound <= upper,
        "vacuous": bound >= inputs["T"],
    }
    return bool(fits[result["outcome"]]) and (result["outcome"] == "vacuous") == (result["runs"] == 0)


def read_record(path: Path) -> Record | None:
    """The record in a file of any format, or None if it is damaged. In format 1 not all damage can be told."""
    try:
        saved = json.loads(path.read_bytes())
        result = {name: saved["result"][name] for name in RESULT_COLUMNS}
        if saved["format"] == 1 and "checksum" not in saved:
            is_renamed = not re.fullmatch("[0-9a-f]{32}", path.stem)  # else its name is a checksum of its inputs
            is_whole = (is_renamed or path.stem == _digest(saved["inputs"])) and _outcome_fits(saved["inputs"], result)
        else:
            is_whole = saved.pop("checksum") == _digest(saved)
        return Record(saved["inputs"], result, saved.get("labels", {}), saved.get("samples")) if is_whole else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


class Store:
    """A directory of records. A file's name is its cell's and a random ending, so none ever replaces another."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory)
        self._paths = collections.defaultdict(list)
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            for path in sorted(self.directory.glob("*-*.json")):
                self._paths[path.stem.partition("-")[0]].append(path)
        except OSError as error:
            raise OSError(f"cannot keep cells in {directory}: {error.strerror}") from error

    def records(self, inputs: Mapping[str, Any]) -> list[Record]:
        """The undamaged records of this cell, at any share of the level."""
        name = cell_name(inputs)
        return [found for found in map(read_record, self._paths[name]) if found and cell_name(found.inputs) == name]

    def add(self, record: Record) -> None:
        """Keep a record."""
        saved = {"format": FORMAT, **record._asdict()}
        path = self.directory / f"{cell_name(record.inputs)}-{secrets.token_hex(8)}.json"
        write_whole(path, json.dumps(saved | {"checksum": _digest(saved)}, indent=1))
