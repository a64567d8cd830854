"""The adversary and the cluster that a command's options name."""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

import click

from sims.play.progress import Progress

if TYPE_CHECKING:
    from sims.adversaries.base import Adversary

FILE_OPTIONS = ("rewards", "range", "columns", "header", "encoding")


def take_adversary(arguments: dict[str, Any], N: str | None) -> "Adversary | None":
    """Remove `adversary_options` from a command's arguments, and build the adversary that they name."""
    text, path = arguments.pop("adversary"), arguments.pop("losses")
    reading = {name: value for name in FILE_OPTIONS if (value := arguments.pop(name)) is not None}
    if path is None and reading:
        raise ValueError(f"--{next(iter(reading))} describes a file: give --losses")
    if path is not None and text is not None:
        raise ValueError("give --adversary or --losses, not both")
    if path is None and text is None:
        return None
    from sims.adversaries.base import MOST_ARMS
    from sims.adversaries.files import read_losses
    from sims.adversaries.matrix import Losses
    from sims.checks.catalogue import read_adversary
    from theory.exact.parameters import whole

    if path is None:
        adversary = read_adversary(text, None if N is None else whole(N, "N", 2, MOST_ARMS))
    else:
        adversary = read_losses(path, **reading)
    if isinstance(adversary, Losses):
        click.echo(f"Read {adversary.description}", err=True)
    return adversary


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of a Dask cluster, if an address is given."""
    if address is None:
        yield None
        return
    try:
        import distributed
    except ImportError:
        raise ValueError("--scheduler needs Dask: install regretcheck with its dask extra") from None
    with contextlib.ExitStack() as stack:
        logging.disable(logging.CRITICAL)  # Dask logs a lost scheduler with tracebacks; our error says it in a line
        stack.callback(logging.disable, logging.NOTSET)
        with Progress("connecting"):
            try:
                client = stack.enter_context(distributed.Client(address, timeout=10, set_as_default=False))
            except ValueError as error:  # about the address, so it is bad input and no fault of ours
                raise ValueError(f"cannot use the scheduler {address}: {error}") from None
        yield client.get_executor()
