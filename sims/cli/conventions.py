"""What every command shares: exit statuses, options and printing."""

import enum
import functools
import json
from collections.abc import Callable, Iterable, Sequence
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


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several options as one decorator."""
    return lambda command: functools.reduce(lambda inner, add: add(inner), reversed(decorators), command)


guarantee_options = options(
    click.option("-N", "N", help="The number of arms."),
    click.option("-T", "T", help="The number of rounds."),
    click.option("--delta", help="The failure probability of a tail bound."),
    click.option("--regret", type=click.Choice(["pseudo", "expected", "tail"]), help="The sense of regret."),
    click.option("--theorem", help="The theorem's id, such as ls.eq-12.5."),
    click.option("--oblivious", is_flag=True, help="Cover only losses that are fixed in advance."),
    click.option("--best-loss", help="A limit on the best arm's total loss, for the first-order bound."),
)


def status_of(outcomes: Iterable[str]) -> Status:
    """The exit status for some outcomes: the worst of them decides."""
    found = set(outcomes)
    if "refuted" in found:
        return Status.REFUTED
    return Status.UNDECIDED if found & {"inconclusive", "vacuous", "undecided", "skipped"} else Status.DONE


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
