"""`regretcheck simulate`."""

from typing import Any

import click

from sims.cli.conventions import Status, print_json, print_rows
from sims.cli.game_options import cluster, take_adversary
from sims.cli.options import adversary_options, json_option, seed_option, worker_options


@click.command()
@click.argument("algorithm")
@click.option("-N", "arms", help="The arms of the default adversary, Bernoulli([0.4, 0.5, ...]).  [default: 10]")
@click.option("-T", "T", help="The number of rounds.  [default: all of a loss file, or 10000]")
@adversary_options
@click.option("--runs", default="1000", show_default=True, help="The number of independent runs.")
@seed_option
@worker_options
@json_option
def simulate(
    algorithm: str, arms: str | None, T: str | None, scheduler: str | None, as_json: bool, **arguments: Any
) -> Status:
    """Play an algorithm and summarise its regret, as in: simulate "Exp3()" -N 10 -T 10000."""
    import sims
    from sims.adversaries.base import MOST_ARMS
    from theory.bounds.catalogue import read_algorithm
    from theory.exact.parameters import whole

    named, count = read_algorithm(algorithm), whole(arms or 10, "N", 2, MOST_ARMS)
    adversary = take_adversary(arguments, arms) or sims.Bernoulli([0.4] + [0.5] * (count - 1))
    if arms is not None and count != adversary.N:
        raise ValueError(f"-N is {count}, but the adversary has {adversary.N} arms")
    with cluster(scheduler) as executor:
        summary = sims.simulate(
            named, adversary, T or adversary.rounds or 10_000, executor=executor, **arguments
        ).as_json()
    if as_json:
        print_json(summary | {"description": getattr(adversary, "description", None)})
        return Status.DONE
    rows = [
        ("adversary", summary["adversary"]),
        ("game", "N = {N}, T = {T}, {runs} runs, seed {seed}".format(**summary)),
        ("pseudo-regret", f"{summary['pseudo_regret']:.4g}"),
        ("mean regret", f"{summary['mean_regret']:.4g}"),
        *((f"{float(level):.0%} quantile", f"{value:.4g}") for level, value in summary["quantiles"].items()),
        ("largest", f"{summary['largest_regret']:.4g}"),
    ]
    print_rows(("algorithm", summary["algorithm"]), rows)
    return Status.DONE
