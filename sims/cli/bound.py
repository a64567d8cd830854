"""`regretcheck bound`."""

from typing import TYPE_CHECKING, Any

import click

from sims.cli.conventions import Status, print_json, print_rows
from sims.cli.options import given, guarantee_options, json_option

if TYPE_CHECKING:
    from theory.bounds.guarantee import Guarantee


def _print_one(guarantee: "Guarantee", digits: int, steps: bool) -> None:
    from theory.bounds.guarantee import REGRET_NAMES
    from theory.bounds.references import LOWER_BOUND, STATUSES
    from theory.exact.printing import to_text
    from theory.exact.value import Value

    decimals = [
        f"{name} ~ {Value.exact(value).text(digits)}"
        for name, value in guarantee.algorithm.arguments.items()
        if getattr(value, "is_number", False) and value.is_finite and not value.is_Rational
    ]
    rows = [
        ("algorithm", repr(guarantee.algorithm)),
        *([("that is", ", ".join(decimals))] if decimals else []),
        ("regret", REGRET_NAMES[guarantee.regret].rstrip(",")),
        ("formula", to_text(guarantee.expr)),
        ("theorem", f"{guarantee.theorem} ({STATUSES[guarantee.status]})"),
        ("source", guarantee.source),
        *(("condition", condition) for condition in guarantee.conditions),
        *(("step", step) for step in guarantee.steps if steps),
    ]
    if ratio := _ratio(guarantee):
        rows.insert(3, ("ratio", f"{ratio} times the lower bound sqrt(N*T)/20 of {LOWER_BOUND.source}"))
    print_rows(("bound", guarantee.value.text(digits) + (" (vacuous: at least T)" if guarantee.vacuous else "")), rows)


def _ratio(guarantee: "Guarantee") -> str:
    numeric = guarantee.value.lower is not None and guarantee.game.is_numeric
    return guarantee.ratio_to_lower_bound.text(3) if numeric and guarantee.T >= guarantee.N else ""


def _print_many(found: list["Guarantee"], digits: int) -> None:
    from theory.exact.symbols import SHARED

    # A single guarantee says this among its conditions, for which the table has no room.
    if own := sorted(map(str, found[0].algorithm.free_symbols - {*SHARED.values()})):
        click.echo(f"Taken as symbols of your own: {', '.join(own)}. The arms are N and the rounds are T.", err=True)
    rows = [
        (g.algorithm.label, g.theorem, g.regret, g.value.text(digits), _ratio(g), "vacuous" if g.vacuous else "")
        for g in found
    ]
    print_rows(("algorithm", "theorem", "regret", "bound", "over lower bound", ""), rows)


@click.command()
@click.argument("algorithm", required=False)
@guarantee_options
@click.option("--all", "every", is_flag=True, help="List every guarantee that applies, the tightest first.")
@click.option("--steps", is_flag=True, help="Show the derivation.")
@click.option("--digits", default=6, show_default=True, help="Significant digits; bounds round up.")
@json_option
def bound(algorithm: str | None, every: bool, steps: bool, digits: int, as_json: bool, **game: Any) -> Status:
    """Derive a regret bound, as in: bound "FTPL(Frechet(2))" -N 10 -T 10000.

    N and T that are left out stay symbols. With no ALGORITHM, rank them all by their guarantees.
    """
    from theory.bounds import catalogue, choosing

    asked, single = given(game), algorithm is not None and not every
    chosen = [name for name in ("oblivious", "regret", "theorem") if name in asked] + (["steps"] if steps else [])
    if chosen and not single:
        raise ValueError(f"--{chosen[0]} needs one ALGORITHM, without --all")
    if algorithm is not None:
        named = catalogue.read_algorithm(algorithm)
        found = choosing.guarantees(named, **asked) if every else []
        found = found or [choosing.bound(named, **asked)]  # which says why, if there is none
    elif {"N", "T"} <= asked.keys():
        found = catalogue.ranking(**asked)
    else:
        raise ValueError("give an ALGORITHM, or -N and -T to rank them all")
    if as_json:
        print_json(found[0].as_json() if single else [guarantee.as_json() for guarantee in found])
    elif single:
        _print_one(found[0], digits, steps)
    else:
        _print_many(found, digits)
    is_undecided = found[0].value.evidence == "undecided" and found[0].value.lower is not None
    return Status.UNDECIDED if found[0].vacuous or is_undecided else Status.DONE
