"""`regretcheck check`."""

from typing import TYPE_CHECKING, Any

import click

from sims.cli.conventions import Status, print_json, print_rows, status_of
from sims.cli.game_options import cluster, take_adversary
from sims.cli.options import adversary_options, given, guarantee_options, json_option, seed_option, worker_options

if TYPE_CHECKING:
    from sims.checks.verdicts import Verdict


def _print_table(verdicts: list["Verdict"], level: str, with_adversaries: bool) -> None:
    from theory.exact.printing import to_text

    first, deltas = verdicts[0].guarantee, {v.guarantee.delta for v in verdicts} - {None}
    tail = "".join(f", delta = {to_text(delta)}" for delta in deltas)
    game = f"N = {first.N}, T = {first.T}{tail}, seed {verdicts[0].seed}"
    click.echo(f"{game}. Any verdict errs with probability at most {level}.")
    rows = [
        (
            v.guarantee.algorithm.label,
            v.guarantee.theorem,
            v.guarantee.regret,
            v.guarantee.value.text(4),
            *((f"{v.estimate:.4g}", v.interval_text, f"{v.ratio:.2f}", str(v.runs)) if v.runs else ("-",) * 4),
            v.outcome,
        )
        for v in verdicts
    ]
    print_rows(("algorithm", "theorem", "regret", "bound", "measured", "interval", "ratio", "runs", "verdict"), rows)
    for verdict in verdicts:
        if with_adversaries and verdict.adversary is not None:
            named = f" for {verdict.guarantee.algorithm.label}, {verdict.guarantee.theorem}" if verdicts[1:] else ""
            click.echo(f"adversary{named}: {verdict.adversary!r}")


@click.command()
@click.argument("algorithm", required=False)
@guarantee_options
@click.option("--claim", metavar="FORMULA", help='Check your own bound, such as "0.5*sqrt(N*T)".')
@adversary_options
@click.option("--search", is_flag=True, help="Search anew for each row's hardest adversary, and print it.")
@click.option("--level", default="0.001", show_default=True, help="The probability that any verdict is wrong.")
@click.option("--max-runs", type=int, help="The most runs for each verdict.")
@seed_option
@worker_options
@json_option
def check(
    algorithm: str | None,
    claim: str | None,
    search: bool,
    scheduler: str | None,
    as_json: bool,
    **arguments: Any,
) -> Status:
    """Check measured regret against its bound.

    With no ALGORITHM, check every guarantee against the hardest adversary known for it. With one and no adversary,
    search for the hardest. N and T come from the loss file, or are 5 and 2000.
    """
    import theory
    from sims.checks import suite, verdicts
    from theory.bounds.catalogue import read_algorithm

    playing = {name: arguments.pop(name) for name in ("level", "seed", "max_runs", "workers")}
    adversary = take_adversary(arguments, arguments["N"])
    sizes = {"N": getattr(adversary, "N", suite.ARMS), "T": getattr(adversary, "rounds", None) or suite.ROUNDS}
    asked: dict[str, Any] = sizes | given(arguments)
    if search and adversary is not None:
        raise ValueError("--search looks for an adversary, so it cannot be given one")
    for name in ("theorem", "best_loss") if algorithm else ("theorem", "best_loss", "regret", "oblivious"):
        if name in asked and (claim is not None or algorithm is None):
            raise ValueError(f"--{name.replace('_', '-')} needs an ALGORITHM{', and no --claim' if algorithm else ''}")
    with cluster(scheduler) as executor:
        if algorithm is None:
            found = suite.check_suite(
                **asked, adversary=adversary, claim=claim, search=search, executor=executor, **playing
            )
        else:
            named = read_algorithm(algorithm)
            guarantee = theory.bound(named, **asked) if claim is None else theory.conjecture(named, claim, **asked)
            found = [verdicts.check(guarantee, adversary, executor=executor, **playing)]
    if as_json:
        records = [verdict.as_json() | {"description": getattr(adversary, "description", None)} for verdict in found]
        print_json(records if algorithm is None else records[0])
    else:
        _print_table(found, playing["level"], with_adversaries=search or algorithm is not None)
    return status_of(verdict.outcome for verdict in found)
