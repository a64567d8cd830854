"""Tell our refusals of bad input from errors that we did not foresee."""

import contextlib
import linecache
from collections.abc import Iterator
from importlib.util import find_spec


def is_refusal(error: BaseException) -> bool:
    """Whether it is a ValueError from a `raise` statement of ours, which is how we refuse bad input.

    One that comes from a library, or from a call such as `int(text)`, is one that we did not foresee.
    """
    origin = error.__traceback__
    if not isinstance(error, ValueError) or origin is None:
        return False
    while origin.tb_next is not None:
        origin = origin.tb_next
    # A traceback from a Dask worker has no bytecode and that machine's paths, so look the line up by its module.
    module = str(origin.tb_frame.f_globals.get("__name__"))
    spec = find_spec(module) if module.partition(".")[0] in ("theory", "sims") else None
    return spec is not None and linecache.getline(str(spec.origin), origin.tb_lineno).lstrip().startswith("raise ")


@contextlib.contextmanager
def refusals_about(subject: str, *also: type[Exception]) -> Iterator[None]:
    """Put the subject before the message of a refusal, or of an error of the kinds `also`. Others pass unchanged."""
    try:
        yield
    except Exception as error:
        if is_refusal(error) or isinstance(error, also):
            raise ValueError(f"{subject}: {error}") from None
        raise
