"""`regretcheck law`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from sims.cli.conventions import Status, print_json, print_rows, status_of
from sims.cli.options import json_option

if TYPE_CHECKING:
    from theory.exact.value import Value


def _note(value: "Value") -> str:
    """Where a supremum is, or a number's closed form."""
    from theory.exact.printing import to_text
    from theory.exact.value import Supremum

    if isinstance(value, Supremum) and value.at is not None:
        how = {True: "attained at", False: "approached at", None: "near"}[value.attained]
        return f"{how} x = {to_text(value.at)}"
    return "" if value.expr is None or value.lower is None else f"= {to_text(value.expr)}"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("formula")
@click.option("--support", nargs=2, metavar="LOW HIGH", help="The formula's support.  [default: 0 oo]")
@click.option("--cdf", is_flag=True, help="The formula is the cdf, not the survival function.")
@click.option("-N", "arms", help="The number of arms, for the expected maximum.")
@click.option("-T", "rounds", help="The number of rounds, for FTPL's bounds.")
@click.option("--digits", default=12, show_default=True, help="Significant digits to certify.")
@json_option
def law(
    formula: str,
    support: tuple[str, str] | None,
    cdf: bool,
    arms: str | None,
    rounds: str | None,
    digits: int,
    as_json: bool,
) -> Status:
    """Certify a law's constants, as in: law "1/(1+x^3)" --support 0 oo -N 10.

    FORMULA is a survival function in x, or a named law such as "Gamma(2.5)".
    """
    import theory
    from theory.bounds.catalogue import is_named_law, read_law
    from theory.bounds.derivation import NotApplicableError
    from theory.exact.parameters import count
    from theory.exact.printing import to_text
    from theory.smoothing.laws.constants import UndefinedError

    if (support or cdf) and is_named_law(formula):
        raise ValueError("--support and --cdf are for a formula in x, not for a named law")
    if rounds is not None and arms is None:
        raise ValueError("-T needs -N")
    typed = {"cdf" if cdf else "survival": formula}
    noise = theory.Law(**typed, support=support or (0, "oo")) if support or cdf else read_law(formula)
    noise = noise if arms is None else noise.subs({theory.N: count(arms, "N")})

    def tuned_bound(estimator: str) -> "Value":
        return theory.bound(theory.FTPL(noise, estimator=estimator), arms, rounds).value

    asked: dict[str, Callable[[], Value]] = {
        "hazard_sup": partial(theory.hazard_sup, noise, digits),
        "mean": partial(theory.mean, noise, digits),
    }
    asked |= {"expected_max": partial(theory.expected_max, noise, arms, digits)} if arms else {}
    asked |= {f"bound_{name}": partial(tuned_bound, name) for name in ("exact", "resampling") if rounds}
    rate, data, rows = to_text(theory.hazard(noise)), {}, []
    for name, compute in asked.items():
        try:
            value = compute()
        except (UndefinedError, NotApplicableError) as error:  # an answer about the law, and no bad input
            data[name] = {"value": None, "reason": str(error)}
            rows.append((name, "none", "", str(error)))
        else:
            data[name] = value.as_json()
            rows.append((name, value.text(digits), value.evidence, _note(value)))
    if as_json:
        print_json({"law": repr(noise), "hazard": rate} | data)
    else:
        click.echo(f"{noise!r}, with hazard rate {rate}")
        print_rows(("quantity", "value", "evidence", ""), rows)
    return status_of(evidence for _, _, evidence, _ in rows)
