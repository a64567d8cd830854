"""`regretcheck report`."""

from pathlib import Path

import click

from sims.cli.conventions import Status, print_json, status_of
from sims.cli.options import check_option, force_option, json_option, seed_option
from sims.cli.output import deliver
from sims.cli.report_folder import require_renewable, with_checksum


@click.command()
@click.option(
    "-o", "--output", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write."
)
@seed_option
@force_option
@check_option
@json_option
def report(output: Path, seed: int, force: bool, check: bool, as_json: bool) -> Status:
    """Write the tables, the errata, the checks and the figures, with a report.tex for pdflatex.

    --check compares the .tex files, and not the figures.
    """
    import sims
    from sims.play.games import seed_of
    from sims.report.document import FIGURES, draw_figures, report_texts
    from theory.claims.errata import errata_latex

    seed = seed_of(seed)
    if not check:
        output.mkdir(parents=True, exist_ok=True)
        require_renewable(output, FIGURES, force)
    verdicts = sims.check_suite(seed=seed)
    named = report_texts(verdicts, errata_latex(sims.audit(seed=seed)), seed)
    named["report.tex"] = with_checksum(named["report.tex"])
    stale = max(deliver(text, output / name, check) for name, text in named.items())
    paths = [output / name for name in named] + ([] if check else draw_figures(output, seed))
    outcomes = [verdict.outcome for verdict in verdicts]
    if as_json:
        print_json({"files": list(map(str, paths)), "up_to_date": not stale, "outcomes": outcomes})
    elif not check:
        click.echo(f"Wrote {len(paths)} files. For the PDF, run pdflatex twice on report.tex in {output}.")
    return stale if check else status_of(outcomes)
