"""`--scheduler`, whose address only Dask can judge."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor

from sims.cli.common import cluster


@contextlib.contextmanager
def executor_at(address: str | None) -> Iterator[Executor | None]:
    """`cluster`, where a ValueError of Dask's about the address is bad input, and no fault of ours."""
    with contextlib.ExitStack() as stack:
        try:
            executor = stack.enter_context(cluster(address))
        except ValueError as error:
            raise ValueError(f"cannot use the scheduler {address}: {error}") from None
        yield executor
