"""Private copies of a user's functions and of all that they reach.

numba freezes a function's globals when it first compiles it, and a worker process imports them afresh. Either would
play other code than the user has now. So a copy is compiled or sent, and the user's objects stay as they are.
"""

import argparse
import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from sims.engine.reach import DATA, Reach, is_library, is_users_class, mentions


class Snapshot:
    """The copied `functions`, with `compiler` applied to them and their helpers. Equal snapshots compute alike."""

    def __init__(self, functions: Sequence[Any], compiler: Callable[[FunctionType], Any] | None = None) -> None:
        self._reach, self._compiler = Reach(*functions), compiler
        self._copies: dict[int, tuple[int, Any, Any]] = {}  # the originals are kept, so that no id is used again
        self._scopes: dict[int, dict[str, Any]] = {}
        self._contents: list[object] = []
        self.functions = tuple(map(self._copy, functions))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._contents == other._contents

    def __hash__(self) -> int:
        return hash(tuple(self._contents))

    def _remember(self, value: Any, copy: Any, *contents: object) -> Any:
        self._copies[id(value)] = len(self._copies), value, copy
        self._contents.append(contents)
        return copy

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in (bool, int, float, complex, str, bytes):
            self._contents.append(repr(value))
            return value
        if id(value) in self._copies:
            number, _, copy = self._copies[id(value)]
            self._contents.append(number)
            return copy
        if id(value) in self._reach.sources:
            return self._function(value, self._reach.sources[id(value)])
        if isinstance(value, np.ndarray | np.generic):
            copy = value.copy(order="K")
            if self._compiler and isinstance(copy, np.ndarray):
                copy.flags.writeable = False  # or numba would let a write to a module's array, or a default, go astray
            return self._remember(value, copy, kind, copy.dtype, copy.shape, hashlib.sha256(copy.tobytes()).digest())
        if kind in (tuple, set, frozenset) or (isinstance(value, tuple) and hasattr(kind, "_make")):
            return self._remember(value, getattr(kind, "_make", kind)(map(self._copy, value)), kind, len(value))
        if kind is list:
            copy = self._remember(value, [], kind, len(value))
            copy.extend(map(self._copy, value))
            return copy
        if kind is dict:
            copy = self._remember(value, {}, kind, *value)
            copy.update({key: self._copy(item) for key, item in value.items()})
            return copy
        return self._namespace(value) if self._is_namespace(value) else self._object(value)

    def _namespace(self, value: Any) -> ModuleType:
        attributes = self._reach.attributes.get(id(value), {})
        if id(value) in self._reach.values and not self._compiler:  # plain Python can compute a setting's name
            attributes = {name: item for name, item in vars(value).items() if isinstance(item, DATA)} | attributes
        copy = ModuleType(f"copy of {getattr(value, '__name__', type(value).__name__)}")
        self._remember(value, copy, *attributes)
        vars(copy).update({name: self._copy(item) for name, item in attributes.items() if not name.startswith("__")})
        return copy

    def _object(self, value: Any) -> Any:
        """Plain Python may use these too, and a worker would import their classes and functions afresh."""
        kind = type(value)
        if kind is MethodType:
            return MethodType(self._copy(value.__func__), self._copy(value.__self__))
        if kind in (staticmethod, classmethod):
            return kind(self._copy(value.__func__))
        if kind is property:
            return property(*map(self._copy, (value.fget, value.fset, value.fdel)))
        if kind is functools.partial:
            return functools.partial(self._copy(value.func), *self._copy(value.args), **self._copy(value.keywords))
        if kind is type and _is_simple(value):
            copy = self._remember(value, type(value.__name__, self._copy(value.__bases__), {}), id(value))
            for name in sorted(vars(value).keys() - {"__dict__", "__weakref__"}):
                setattr(copy, name, self._copy(vars(value)[name]))
            return copy
        if kind is SimpleNamespace or _is_simple(kind):
            copy = self._remember(value, kind() if kind is SimpleNamespace else object.__new__(self._copy(kind)), kind)
            vars(copy).update(self._copy(vars(value)))
            return copy
        self._remember(value, value, id(value))
        for item in self._reach.attributes.get(id(value), {}).values():
            if isinstance(item, DATA):
                self._copy(item)  # it stays in its library, but a change to it counts
        return value

    def _is_namespace(self, value: Any) -> bool:
        """Whether it is the user's, and serves only to hold attributes. A module can then stand for it."""
        if isinstance(value, ModuleType):
            return not is_library(value)
        if id(value) in self._reach.values or id(value) not in self._reach.attributes:
            return False
        kind = value if isinstance(value, type) else type(value)
        return kind in (SimpleNamespace, argparse.Namespace) or is_users_class(kind)

    def _function(self, value: Any, source: FunctionType) -> Any:
        code, outer = source.__code__, source.__globals__
        scope = self._scopes.setdefault(id(outer), {name: outer.get(name) for name in ("__name__", "__package__")})
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, scope, source.__name__, self._copy(source.__defaults__), cells)
        copy.__kwdefaults__ = self._copy(source.__kwdefaults__)
        copy.__module__ = "__main__"  # numba cannot link a recursive function whose module is not imported
        # A recursive function must find itself, so it is finished before what it reaches is filled in.
        finished = self._remember(value, self._compiler(copy) if self._compiler else copy, code)
        for name in dict.fromkeys(path[0] for path in mentions(code).paths if path[0] in outer):
            self._contents.append((name,))
            scope[name] = self._copy(outer[name])
        for cell, original in zip(cells, source.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet assigned
                cell.cell_contents = self._copy(original.cell_contents)
        if inspect.isfunction(value):
            used = self._reach.attributes.get(id(value), {})
            vars(copy).update({name: self._copy(item) for name, item in vars(value).items() if name in used})
        return finished


def _is_simple(kind: type) -> bool:
    """Whether the class is wholly the user's, and has nothing but attributes and methods."""
    bases = kind.__mro__[:-1]
    special = {"__slots__", "__init_subclass__", "__getstate__", "__reduce__"}
    return (
        type(kind) is type
        and bool(bases)
        and all(is_users_class(base) and not special & vars(base).keys() for base in bases)
    )
