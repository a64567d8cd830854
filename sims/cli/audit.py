"""`regretcheck audit`."""

import json
from pathlib import Path

import click

from sims.cli.conventions import Status
from sims.cli.options import file_type, force_option, json_option
from sims.cli.output import deliver, output_format, require_replaceable
from sims.cli.recognising import is_ours


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--no-simulations", is_flag=True, help="Leave undecided what only a simulation can decide.")
@click.option("--latex", is_flag=True, help="Print the errata as a LaTeX fragment.")
@click.option("--markdown", is_flag=True, help="Print the errata as Markdown.")
@click.option("-o", "--output", type=file_type, help="Write to a file; .json, .tex and .md imply the format.")
@force_option
@json_option
def audit(
    ids: tuple[str, ...],
    no_simulations: bool,
    latex: bool,
    markdown: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> Status:
    """Check the two papers' claims by machine.

    IDS picks claims, such as ls.eq-12.5, or alt.table-1 for all under it. A claim that fails is a finding
    and no error, so a finished audit exits with status 0.
    """
    form = output_format(output, ("json", "latex", "markdown"), json=as_json, latex=latex, markdown=markdown)
    require_replaceable(output, is_ours, force)

    import sims
    import theory
    from theory.claims.errata import errata_latex, errata_markdown, summary

    findings = theory.audit(ids or None) if no_simulations else sims.audit(ids or None)
    if form == "json":
        text = json.dumps([finding.as_json() for finding in findings], indent=2, allow_nan=False) + "\n"
    elif form is None:
        text = "\n\n".join([*map(str, findings), summary(findings)]) + "\n"
    else:
        text = (errata_latex if form == "latex" else errata_markdown)(findings)
    return deliver(text, output)
