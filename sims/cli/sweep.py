"""`regretcheck sweep`."""

from collections.abc import Iterator
from pathlib import Path

import click

from sims.cli.conventions import Status, json_option, print_json, status_of
from sims.cli.game_options import cluster, worker_options
from sims.cli.output import file_type, force_option, output_format, require_replaceable
from sims.cli.recognising import csv_records

_FIRST_VERSIONS_HEADER = (
    "algorithm,adversary,N,T,delta,regret,theorem,bound,outcome,estimate,lower,upper,ratio,runs,played,"
    "tuned,level,seed,version,note"
)
_OUTCOMES = ("supported", "refuted", "inconclusive", "vacuous", "skipped")


def _is_our_table(text: str) -> bool:
    """It has our columns and no other, and we write a note only on a skipped cell."""
    from sims.sweeps.results import COLUMNS

    rows = csv_records(text)
    return (
        bool(rows)
        and ",".join(rows[0]) in (_FIRST_VERSIONS_HEADER, ",".join(COLUMNS))
        and all(row["outcome"] in _OUTCOMES and bool(row["version"]) for row in rows)
        and all(row["outcome"] == "skipped" for row in rows if row["note"])
    )


def _inputs(grid: Path) -> Iterator[Path]:
    from sims.sweeps.grid import files_read

    yield grid
    if grid.is_file():  # a pipe can be read only once
        yield from files_read(grid)


@click.command()
@click.argument("grid")
@click.option("-o", "--output", type=file_type, help="Write the table to this CSV file.")
@click.option("--store", metavar="DIR", help="Where finished cells are kept.  [default: GRID's name with .cells]")
@force_option
@worker_options
@json_option
def sweep(
    grid: str,
    output: Path | None,
    store: str | None,
    force: bool,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> Status:
    """Check a TOML grid of algorithms, adversaries, N, T and delta, and print a CSV table.

    Finished cells are saved at once, so after an interruption the same command goes on where it stopped.
    """
    from collections import Counter

    import sims
    from theory.latex.files import write_whole

    output_format(output, ("csv",))
    if output is not None:
        require_replaceable(output, _is_our_table, force, _inputs(Path(grid)))
    with cluster(scheduler) as executor:
        table = sims.sweep(grid, store, workers, executor)
    if output is not None:
        require_replaceable(output, _is_our_table, force)  # again, since hours may have passed
        write_whole(output, table.to_csv())
    if as_json:
        print_json(table.rows)
    elif output is None:
        click.echo(table.to_csv(), nl=False)
    outcomes = Counter(table.outcomes)
    click.echo(
        ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()) + f"; {table.reused} reused",
        err=True,
    )
    return status_of(outcomes)
