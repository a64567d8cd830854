"""Run a user's function as plain Python, helpers included, and refuse code whose runs would not repeat."""

import functools
import os
import random
import threading
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.ccallback import CFunc
from numba.experimental.jitclass._box import Box
from numba.experimental.jitclass.base import JitClassType
from numba.extending import is_jitted
from numba.np.ufunc.dufunc import DUFunc
from numba.np.ufunc.gufunc import GUFunc
from numba.stencils.stencil import StencilFunc

from sims.engine.reach import Reach

_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator)
_SEEDABLE = (*_GENERATORS, np.random.SeedSequence)
_COMPILED_ONCE = (Box, CFunc, DUFunc, GUFunc, JitClassType, StencilFunc)
_ADVICE = "so runs would not repeat; the engine does the drawing"
_ONE_AT_A_TIME = threading.RLock()


def _draws(value: Any) -> bool:
    if not callable(value):
        return False
    if isinstance(getattr(value, "__self__", None), _GENERATORS) or value is os.urandom or value is uuid.uuid4:
        return True
    module = f"{getattr(value, '__module__', '')}."
    is_scipys = module.startswith("scipy.") and getattr(value, "__name__", "") in ("rvs", "random")
    return is_scipys or module.startswith(("random.", "secrets.", "numpy.random."))


def generator_makers(reach: Reach) -> dict[int, str]:
    """What the code uses to make new generators, which repeat if it seeds them, and how it names each."""
    return {
        key: label
        for key, (value, label) in reach.values.items()
        if value is np.random.default_rng or (isinstance(value, type) and issubclass(value, _SEEDABLE))
    }


def check_repeatable(reach: Reach, name: str, may_seed: bool = False) -> None:
    """Refuse what draws random numbers, and what numba compiled in a way that cannot be renewed or checked.

    With `may_seed`, new generators and their methods pass, and the caller must see that they were seeded.
    """
    makers = generator_makers(reach) if may_seed else {}
    allowed = {*makers, *(id(method) for key in makers for method in reach.attributes.get(key, {}).values())}
    for key, (value, label) in reach.values.items():
        if _draws(value) and key not in allowed:
            raise ValueError(f"{name} draws its own random numbers, with {label}, {_ADVICE}")
        if isinstance(value, _COMPILED_ONCE):
            raise ValueError(
                f"{name} uses {label}, which numba compiles once and with no check of its indices; "
                "write it as a function, plain or with @numba.njit"
            )


def _uncompiled(helper: Any, source: Callable[..., Any]) -> type:
    """A class for a compiled helper, under which calling it runs its source."""
    return type(type(helper).__name__, (type(helper),), {"__call__": staticmethod(source)})


def _numpys_place() -> tuple[Any, ...]:
    """It changes whenever numpy's global generator draws."""
    state: Any = np.random.get_state(legacy=False)
    return state["has_gauss"], *(np.asarray(part).tobytes() for part in state["state"].values())


class PlainPython:
    """Runs the user's own function, not a copy, so that it may keep notes in its globals.

    Meanwhile its compiled helpers run their source: their machine code may be old, and checks no index.
    """

    def __init__(self, function: Callable[..., Any], name: str, may_seed: bool = False) -> None:
        self.name, self.reach = name, Reach(function)
        check_repeatable(self.reach, name, may_seed)
        helpers = ((self.reach.values[key][0], source) for key, source in self.reach.sources.items())
        with _ONE_AT_A_TIME:
            self._compiled = {helper: _uncompiled(helper, source) for helper, source in helpers if is_jitted(helper)}

    def run(self, caller: Callable[..., Any], *arguments: Any) -> Any:
        """Call the function, or something that calls it."""
        with _ONE_AT_A_TIME:
            kinds, place = list(map(type, self._compiled)), _numpys_place()
            try:
                for helper, kind in self._compiled.items():
                    helper.__class__ = kind
                result = caller(*arguments)
            finally:
                for helper, kind in zip(self._compiled, kinds, strict=True):
                    helper.__class__ = kind
            if place != _numpys_place():  # a library drew for it
                raise ValueError(f"{self.name} draws its own random numbers, from numpy's generator, {_ADVICE}")
        return result

    def around(self, kernel: Callable[..., Any]) -> Callable[..., Any]:
        """A kernel that calls the function, made to do so through `run`."""
        return functools.partial(self.run, kernel)
