"""The `regretcheck` command: theory's commands and the simulator's. Each imports its tools only when it runs."""

import click

import theory.cli
from sims.cli.audit import audit
from sims.cli.check import check
from sims.cli.report import report
from sims.cli.simulate import simulate
from sims.cli.sweep import sweep
from theory.cli.running import run

group = click.Group(
    help="Derive, certify and test regret bounds for adversarial multi-armed bandits.",
    epilog="Exit status: 0 done or supported; 1 refuted or out of date; 2 bad input; "
    "3 inconclusive, vacuous, undecided or skipped; 70 a fault in regretcheck.",
    commands=[*theory.cli.COMMANDS, audit, check, report, simulate, sweep],
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(package_name="regretcheck")(group)


def main() -> None:
    """The entry point."""
    run(group)
