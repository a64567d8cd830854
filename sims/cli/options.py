"""The options that several commands share."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: functools.reduce(lambda inner, add: add(inner), reversed(decorators), command)


def comma_separated(text: str) -> list[str]:
    """The type of an option such as --columns a,b."""
    return [name.strip() for name in text.split(",")]


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in options.items() if value not in (None, False)}


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="The seed of all random numbers.")
force_option = click.option(
    "--force", is_flag=True, help="Let -o replace an input, or a file that regretcheck did not write."
)
check_option = click.option(
    "--check", is_flag=True, help="Write nothing, and exit with status 1 if what was written is out of date."
)
file_type = click.Path(dir_okay=False, readable=False, path_type=Path)

guarantee_options = _together(
    click.option("-N", "N", help="The number of arms."),
    click.option("-T", "T", help="The number of rounds."),
    click.option("--delta", help="The failure probability of a tail bound."),
    click.option("--regret", type=click.Choice(["pseudo", "expected", "tail"]), help="The sense of regret."),
    click.option("--theorem", help="The theorem's id, such as ls.eq-12.5."),
    click.option("--oblivious", is_flag=True, help="Cover only losses that are fixed in advance."),
    click.option("--best-loss", help="A limit on the best arm's total loss, for the first-order bound."),
)

adversary_options = _together(
    click.option("--adversary", metavar="TEXT", help='An adversary, such as "Bernoulli([0.4] + [0.5]*9)".'),
    click.option(
        "--losses",
        metavar="FILE",
        help="A loss matrix, rounds by arms: delimited text (also compressed), .npy, .npz, .xlsx, .parquet, "
        "or - for standard input.",
    ),
    click.option("--rewards", is_flag=True, default=None, help="The file holds rewards, not losses."),
    click.option("--range", nargs=2, metavar="LOW HIGH", help="The range of the file's values.  [default: 0 1]"),
    click.option(
        "--columns", type=comma_separated, metavar="A,B,...", help="The file's arms, by name or by number from 1."
    ),
    click.option("--header/--no-header", default=None, help="Whether the file's first row names the columns."),
    click.option("--encoding", help="The file's text encoding.  [default: utf-8]"),
)

worker_options = _together(
    click.option("--workers", type=int, help="Threads to play on.  [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster (needs the dask extra)."),
)
