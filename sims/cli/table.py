"""`regretcheck table`."""

from pathlib import Path
from typing import Any

import click

from sims.cli.conventions import Status
from sims.cli.options import check_option, comma_separated, file_type, force_option, given, json_option
from sims.cli.output import deliver, output_format, require_replaceable
from sims.cli.recognising import is_ours
from theory.latex.files import is_stream

_FORMATS = ("latex", "markdown", "csv", "json")


def _names(pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise ValueError(f"--symbol must be like N=K, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs)


def _names_an_algorithm(item: str) -> bool:
    from theory.bounds.algorithms.base import Algorithm
    from theory.bounds.catalogue import constructors

    kind = constructors().get(name) if (name := item.partition("(")[0].strip()) else None
    return isinstance(kind, type) and issubclass(kind, Algorithm)


def _build(
    items: tuple[str, ...], printed: bool, columns: list[str] | None, game: dict[str, Any], **options: Any
) -> Any:
    import theory
    from theory.claims.table_one import table_one_laws

    if printed:
        if items or columns or game:
            raise ValueError("--printed is the paper's own table: it takes no laws, --columns, -N, -T or --delta")
        return theory.table_one(**options)
    if any(map(_names_an_algorithm, items)):
        if columns:
            raise ValueError("--columns is for a table of laws; with algorithms the columns are the values of -T")
        sizes = {name: value.split(",") if name != "delta" else value for name, value in game.items()}
        return theory.guarantee_table(items, **sizes, **options)
    if "delta" in game:
        raise ValueError("--delta is for a table of algorithms, such as Exp3IX()")
    return theory.table(items or table_one_laws(tuned="N" in game), **game, columns=columns, **options)


@click.command()
@click.argument("items", nargs=-1, metavar="[LAW... | ALGORITHM...]")
@click.option("-N", "N", help="The number of arms; with algorithms, a list such as 2,10.")
@click.option("-T", "T", help="The number of rounds; with algorithms, a list such as 1e3,1e4.")
@click.option("--delta", help="The failure probability, for algorithms' tail bounds.")
@click.option("--printed", is_flag=True, help="Set Table 1 as printed beside its recomputed entries.")
@click.option(
    "--columns", type=comma_separated, metavar="A,B,...", help="Such as hazard_sup,mean,expected_max,bound_exact."
)
@click.option("--digits", default=4, show_default=True, help="Significant digits; bounds round up.")
@click.option("--symbol", "symbols", multiple=True, metavar="N=K", help="Rename a symbol. Repeatable.")
@click.option("--caption", help="The caption. An empty one gives a table that does not float.")
@click.option("--label", help="The key for \\ref.")
@click.option("--width", default=345, show_default=True, help="The width of a line of your paper, in points.")
@click.option("--format", type=click.Choice(_FORMATS), help="[default: by the file's ending, or latex]")
@click.option("-o", "--output", type=file_type, help="The file to write.")
@force_option
@check_option
@json_option
def table(
    output: Path | None,
    format: str | None,
    force: bool,
    check: bool,
    as_json: bool,
    symbols: tuple[str, ...],
    **options: Any,
) -> Status:
    """Write a table of laws' constants and bounds, or of algorithms' guarantees.

    With no arguments it is Table 1 of Abernethy, Lee and Tewari, recomputed. With -N its laws take the
    parameters that the paper recommends.

    \b
    regretcheck table -o table.tex
    regretcheck table "Frechet(2)" "Gamma(2.5)" -N 10 -T 10000 --format markdown
    regretcheck table "Exp3()" "Exp3IX()" -N 2,10 -T 1e3,1e4 -o bounds.csv
    """
    if check and (output is None or is_stream(output)):
        raise ValueError("--check needs -o, the file to compare with")
    if as_json and format not in (None, "json"):
        raise ValueError(f"--json and --format {format} exclude each other")
    implied = output_format(output, _FORMATS, json=as_json)
    if not check:
        require_replaceable(output, is_ours, force)
    game = given({name: options.pop(name) for name in ("N", "T", "delta")})
    text = _build(game=game, format=format or implied or "latex", symbols=_names(symbols), **options)
    status = deliver(text, output, check)
    return Status.UNDECIDED if text.undecided and not check else status
