"""`regretcheck sweep`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from sims.cli.conventions import Status, print_json, status_of
from sims.cli.game_options import cluster
from sims.cli.options import file_type, force_option, json_option, worker_options
from sims.cli.output import deliver, output_format, require_replaceable
from sims.cli.recognising import is_our_sweep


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
    import sims

    output_format(output, ("csv",))
    require_replaceable(output, is_our_sweep, force, _inputs(Path(grid)))
    with cluster(scheduler) as executor:
        table = sims.sweep(grid, store, workers, executor)
    require_replaceable(output, is_our_sweep, force)  # again, since hours may have passed
    if output is not None or not as_json:
        deliver(table.to_csv(), output)
    if as_json:
        print_json(table.rows)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(table.outcomes).items())
    click.echo(f"{counts}; {table.reused} reused", err=True)
    # A cell that no theorem covers claims nothing. One whose adversary does not fit leaves a bound unchecked.
    return status_of([*table.outcomes, "undecided"] if table.misfits else table.outcomes)
