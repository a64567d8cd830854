"""How the engine's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from sims.engine.cache import keep_on_disk

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No reference counting: kernels allocate nothing. No fast math: a run must not depend on its neighbours.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def require_compiler() -> None:
    """Kernels use machine instructions that Python lacks."""
    if numba.config.DISABLE_JIT:
        raise ValueError(
            "the simulator needs numba's compiler: unset NUMBA_DISABLE_JIT "
            "(to debug a Policy or an Adaptive, pass compiled=False)"
        )


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the result on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return cast(_Function, dispatcher)


def inline(function: _Function) -> _Function:
    """Compile into every caller, so that loops around it vectorise."""
    return cast(_Function, numba.njit(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function))
