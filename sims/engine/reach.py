"""Everything that a user's functions reach: helpers, globals, closures, defaults, and the attributes of those."""

import contextlib
import dis
import functools
import gc
import importlib
import inspect
import io
import itertools
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba.extending import is_jitted

from sims.engine.declared_types import source_of_helper

_OURS = tuple(str(Path(__file__).parents[2] / package / "_")[:-1] for package in ("sims", "theory"))
_INSTALLED = ("<frozen", sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), *_OURS)
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "scipy", "sims", "theory"}
_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_CLASSDEREF"}
_LOOK_UPS = {"LOAD_ATTR", "LOAD_METHOD"}
DATA = (int, float, complex, str, bytes, type(None), np.generic, np.ndarray)
_MISSING = object()


class Mentions(NamedTuple):
    """What one function's code names, its inner functions included."""

    paths: list[list[str]]  # `np.random.beta` is one path, of three names
    imports: list[str]
    names: set[str]  # whatever it may look up on a value that it holds


@functools.lru_cache(maxsize=1024)
def mentions(code: CodeType) -> Mentions:
    """Read off the bytecode, so that it works where there is no source."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    found = Mentions([], [], set(code.co_names))
    for place, step in enumerate(steps):
        if step.opname in _LOADS:
            look_ups = itertools.takewhile(lambda later: later.opname in _LOOK_UPS, steps[place + 1 :])
            found.paths.append([step.argval, *(later.argval for later in look_ups)])
        elif step.opname == "IMPORT_NAME":
            found.imports.append("." * steps[place - 2].argval + step.argval)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner = mentions(constant)
            found.paths.extend(inner.paths)
            found.imports.extend(inner.imports)
            found.names.update(inner.names)
        elif isinstance(constant, str) and "getattr" in code.co_names:
            found.names.add(constant)
    return found


def is_library(module: ModuleType | None) -> bool:
    """Whether it is part of Python, of this package or of one that it computes with."""
    if module is None or sys.modules.get(module.__name__) is not module:
        return False
    file = getattr(module, "__file__", None)
    return module.__name__.partition(".")[0] in _LIBRARIES and (file is None or file.startswith(_INSTALLED))


def is_users_class(kind: type) -> bool:
    """Whether no library defines it."""
    return not is_library(sys.modules.get(kind.__module__))


def _package(value: Any) -> str:
    return str(value.__module__).partition(".")[0]


class Reach:
    """What some functions reach at this moment. It errs towards too much. Values are filed under their `id`."""

    def __init__(self, *functions: Any) -> None:
        self.values: dict[int, tuple[Any, str]] = {}  # those that are used whole, and how the code names them
        self.sources: dict[int, FunctionType] = {}  # the user's functions, plain or compiled, as plain ones
        self.attributes: dict[int, dict[str, Any]] = {}
        self._names: set[str] = set()
        self._packages = set(map(_package, functions))  # the user's code may itself be installed
        for function in functions:
            self._enter(function, function.__name__)
        # A value that is used whole can go anywhere, so any name in any of the functions may be looked up on it.
        size = None
        while size != (size := (len(self.values), len(self._names))):
            for value, label in list(self.values.values()):
                for name in sorted(self._names):
                    if not name.startswith("__") and name not in self.attributes.get(id(value), ()):
                        self._enter(self._attribute(value, name, label), f"{label}.{name}")

    def _enter(self, value: Any, label: str) -> None:
        if value is _MISSING or isinstance(value, DATA) or id(value) in self.values:
            return
        self.values[id(value)] = value, label
        if is_jitted(value) and not value.py_func.__code__.co_filename.startswith(_OURS):
            self._packages.add(_package(value.py_func))
            self._read(value, source_of_helper(value))
        elif isinstance(value, FunctionType) and self._is_users(value):
            self._read(value, value)
        else:
            for part in _parts(value):
                self._enter(part, label)

    def _is_users(self, function: FunctionType) -> bool:
        return _package(function) in self._packages or not function.__code__.co_filename.startswith(_INSTALLED)

    def _read(self, value: Any, function: FunctionType) -> None:
        self.sources[id(value)] = function
        found, scope = mentions(function.__code__), dict(function.__globals__)
        self._names |= found.names
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not yet assigned
                scope[name] = cell.cell_contents
        for path in found.paths:
            self._follow(scope.get(path[0], _MISSING), path)
        for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
            if parameter.default is not parameter.empty:
                self._enter(parameter.default, name)
        for name in found.imports:
            with contextlib.suppress(ImportError, TypeError):
                for module in (name, name.partition(".")[0] or name):
                    self._enter(importlib.import_module(module, scope.get("__package__")), module)

    def _follow(self, value: Any, path: list[str]) -> None:
        label = path[0]
        for name in path[1:]:
            if isinstance(value, ModuleType):
                getattr(value, name, None)  # it may load its parts on first use
            found = self._attribute(value, name, label)
            if found is _MISSING or isinstance(value, FunctionType | tuple) or is_jitted(value):
                break
            value, label = found, f"{label}.{name}"
        self._enter(value, label)

    def _attribute(self, holder: Any, name: str, label: str) -> Any:
        """The attribute, found without running a property."""
        is_method = inspect.isroutine(holder) and hasattr(holder, "__self__")  # made anew each time, without end
        if holder is _MISSING or isinstance(holder, DATA) or is_method:
            return _MISSING
        found = inspect.getattr_static(holder, name, _MISSING)
        if inspect.ismemberdescriptor(found):
            found = getattr(holder, name, _MISSING)
        elif isinstance(found, functools.cached_property) or inspect.isdatadescriptor(found):
            self._enter(holder, label)  # the code behind the attribute gets it whole
        elif inspect.isroutine(found):
            found = getattr(holder, name, _MISSING)
        if found is not _MISSING:
            self.attributes.setdefault(id(holder), {})[name] = found
        return found


def _parts(value: Any) -> Iterator[Any]:
    """What using a value may run or yield, with no name in the code."""
    if isinstance(value, dict):
        yield from list(value.values())
    elif isinstance(value, tuple | list | set | frozenset):
        yield from list(value)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, functools.partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, functools.cached_property):
        yield value.func
    elif isinstance(value, np.vectorize):
        yield value.pyfunc
    elif isinstance(value, Iterator) and not isinstance(value, io.IOBase):
        yield from gc.get_referents(value)  # what it takes its items from
    yield inspect.getattr_static(value, "__wrapped__", None)
    for kind in filter(is_users_class, (value if isinstance(value, type) else type(value)).__mro__):
        yield kind
        yield from (method for name, method in vars(kind).items() if name.startswith("__") and callable(method))
