"""`regretcheck prove`."""

import click

from sims.cli.conventions import Status, print_json, status_of
from sims.cli.options import json_option


# Unknown options pass through as the argument, so that an inequality may start with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("inequality")
@click.option("--where", multiple=True, metavar="CONDITION", help='Such as "0 <= x < 1" or "n integer". Repeatable.')
@json_option
def prove(inequality: str, where: tuple[str, ...], as_json: bool) -> Status:
    """Prove or refute an inequality.

    \b
    regretcheck prove "exp(x/(1+l)) <= 1+x" --where "l > 0" --where "0 <= x <= 2*l"
    """
    from theory.prover import deciding

    verdict = deciding.prove(inequality, where)
    if as_json:
        print_json(verdict.as_json())
    else:
        click.echo(verdict)
    return status_of([verdict.outcome])
