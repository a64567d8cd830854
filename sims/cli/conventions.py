"""How every command answers: its exit status, and its result as JSON or as aligned columns."""

import enum
import json
from collections.abc import Iterable, Sequence
from typing import Any

import click


class Status(enum.IntEnum):
    """Exit statuses."""

    DONE = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    CRASHED = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def status_of(outcomes: Iterable[str]) -> Status:
    """The exit status for some outcomes: the worst of them decides."""
    found = set(outcomes)
    if "refuted" in found:
        return Status.REFUTED
    return Status.UNDECIDED if found & {"inconclusive", "vacuous", "undecided"} else Status.DONE


def print_json(data: Any) -> None:
    """Print strict JSON, which has no NaN and no infinity."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def print_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print aligned columns. No cell is ever cut or wrapped, so numbers can be copied and piped."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        text = "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        click.secho(text.rstrip(), bold=number == 0)
