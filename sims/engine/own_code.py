"""Users' own functions, compiled or not, played as they are now."""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

import cloudpickle
import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from sims.engine.compiler import require_compiler
from sims.engine.index_checks import checked
from sims.engine.plain_python import PlainPython, check_repeatable, generator_makers
from sims.engine.reach import Reach
from sims.engine.snapshot import Snapshot
from theory.exact.frozen import Frozen
from theory.exact.parameters import invalid
from theory.smoothing.curves import Floats

Function = Callable[..., Any]

SEEDED_TRIALS = 30
"""An unseeded `start` that only tosses a coin gives the same state so often once in 10^9 times."""


class OwnCode(Frozen):
    """A value made of users' functions. It pickles with all that they reach, even where they are local or lambdas."""

    def __reduce__(self) -> tuple[Any, ...]:
        functions = {name: value for name, value in self.arguments.items() if inspect.isfunction(value)}
        copies = dict(zip(functions, Snapshot(list(functions.values())).functions, strict=True))
        return _unpickled, (type(self), cloudpickle.dumps(self.arguments | copies))

    def __repr__(self) -> str:
        shown = (
            getattr(value, "__name__", repr(value)) for name, value in self.arguments.items() if name != "compiled"
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@functools.lru_cache(maxsize=64)
def _unpickled(kind: type[OwnCode], arguments: bytes) -> OwnCode:
    return kind(**cloudpickle.loads(arguments))  # cached, so that a worker compiles once for all its batches


def plain(function: object, name: str, parameters: str) -> Function:
    """The Python function, which must take these parameters and draw no random numbers of its own."""
    found = getattr(function, "py_func", function)
    if not inspect.isfunction(found):
        raise invalid(name, function, f"a function ({parameters})")
    try:
        inspect.signature(found).bind(*parameters.split(", "))
    except TypeError:
        raise ValueError(f"{name} must take ({parameters}), not {inspect.signature(found)}") from None
    check_repeatable(Reach(found), name, may_seed=name == "start")
    return found


def initial_state(start: Function, N: int, T: int) -> Floats:
    """What `start` returns, which must be an array of floats, and the same each time."""
    require_compiler()
    python = PlainPython(start, "start", may_seed=True)
    state = python.run(start, N, T)
    if not isinstance(state, np.ndarray) or state.dtype != np.float64 or state.ndim not in (1, 2):
        raise invalid("the result of start", state, "a numpy array of floats, with one or two dimensions")
    state = state.copy()

    def repeats() -> bool:
        return np.array_equal(state, python.run(start, N, T), equal_nan=True)

    if maker := next(iter(generator_makers(python.reach).values()), None):
        if not all(repeats() for _ in range(SEEDED_TRIALS)):
            raise ValueError(
                f"start draws its own random numbers, with {maker}, and they do not repeat: give it a seed"
            )
    elif not any(id(scratch) in python.reach.values for scratch in (np.empty, np.empty_like)) and not repeats():
        raise ValueError("start returned two different states, so runs would not repeat; it may draw no random numbers")
    return state


def _flat_state(private: Floats, shape: Floats, lane: int) -> Any:
    return private[lane]


def _square_state(private: Floats, shape: Floats, lane: int) -> Any:
    return private[lane].reshape(int(shape[0]), int(shape[1]))


def state_reader(dimensions: int, is_compiled: bool) -> Function:
    """A function that gives one run's state, in the shape that `start` gave it."""
    return as_kernel(_flat_state if dimensions == 1 else _square_state, is_compiled)


def snapshot(**functions: Function) -> Snapshot:
    """The named functions as they are now, ready to be compiled."""
    for name, function in functions.items():
        check_repeatable(Reach(function), name)
    roots = {function.__code__ for function in functions.values()}
    return Snapshot(list(functions.values()), lambda copy: checked(copy, forceinline=copy.__code__ in roots))


@contextlib.contextmanager
def _checks_allowed() -> Iterator[None]:
    """NUMBA_BOUNDSCHECK=0 would override them."""
    with global_compiler_lock:
        numba.config.reload_config()
        saved, numba.config.BOUNDSCHECK = numba.config.BOUNDSCHECK, numba.config.BOUNDSCHECK or None
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK = saved


def compile_for(function: Any, name: str, *example: object, returns_nothing: bool = False) -> None:
    """Compile one of a snapshot's functions for arguments like `example`."""
    try:
        with _checks_allowed():
            function.get_call_template(tuple(map(numba.typeof, example)), {})  # this fills in default arguments
    except Exception as error:  # numba refuses code with errors of many kinds
        lines = [line.strip() for line in re.sub(r"\x1b\[\d*m", "", str(error)).splitlines()]
        cause = next((line for line in lines if line and not line.startswith("Failed in nopython")), repr(error))
        cause += next((f"{line.removeprefix('>>>')}." for line in lines if line.startswith(">>>")), "")
        where = next((f" ({line.rstrip(':')})" for line in lines if line.startswith("File ")), "")
        raise ValueError(
            f"{name} does not compile{where}: {cause} Use numbers, loops and numpy arrays, "
            "or pass compiled=False to run it as plain Python."
        ) from None
    result = function.nopython_signatures[0].return_type
    if returns_nothing:
        check_in_place(None if isinstance(result, numba.types.NoneType | numba.types.Optional) else result, name)
    elif not (isinstance(result, numba.types.Array) and result.ndim == 1):
        raise ValueError(f"{name} must return a numpy array with one number for each arm, not {result}")


def check_in_place(result: object, name: str) -> None:
    """A function that changes the state must do so in place: a returned state would be lost."""
    if result is not None:
        raise ValueError(f"{name} must change the state in place and return nothing")


def as_kernel(function: Function, is_compiled: bool) -> Function:
    """A wrapper around users' functions, compiled if they are."""
    wrapped: Function = (
        numba.njit(nogil=True, error_model="numpy", forceinline=True)(function) if is_compiled else function
    )
    return wrapped
