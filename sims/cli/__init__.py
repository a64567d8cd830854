"""The `regretcheck` command. Each subcommand imports its tools only when it runs."""

import gc

import click

from sims.cli.audit import audit
from sims.cli.bound import bound
from sims.cli.check import check
from sims.cli.law import law
from sims.cli.prove import prove
from sims.cli.report import report
from sims.cli.running import run
from sims.cli.simulate import simulate
from sims.cli.sweep import sweep
from sims.cli.table import table

group = click.Group(
    help="Derive, certify and test regret bounds for adversarial multi-armed bandits.",
    epilog="Exit status: 0 done or supported; 1 refuted or out of date; 2 bad input; "
    "3 inconclusive, vacuous, undecided or unchecked; 70 a fault in regretcheck.",
    commands=[bound, law, prove, table, audit, check, report, simulate, sweep],
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(package_name="regretcheck")(group)


def main() -> None:
    """The entry point."""
    gc.set_threshold(100_000)  # sympy and numba keep millions of objects alive, which it would scan again and again
    run(group)
