"""Where the kernels' machine code is kept. The cache only saves time: whatever is wrong with it, a run goes on."""
# mypy: disable-error-code="misc"

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps
from numba.extending import is_jitted

from theory.smoothing import curves


@functools.cache
def source_digest() -> str:
    """A hash of the kernels' source and of what compiles it, since numba misses a change in another file."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    compiled = [source for source in sources if b"sims.engine.compiler" in source or b"numba" in source]
    tools = repr((numba.__version__, np.__version__, numba.config.BOUNDSCHECK, numba.config.OPT)).encode()
    return hashlib.sha256(b"".join([*compiled, Path(curves.__file__).read_bytes(), tools])).hexdigest()[:16]


@functools.cache
def cache_directory() -> str:
    """A directory for this version of the kernels."""
    return str(Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("regretcheck")) / source_digest())


def _constants(function: Callable[..., Any], seen: set[str]) -> Iterator[bytes]:
    """The globals that compiling freezes into a function and its callees. Any file may have computed them."""
    for name in function.__code__.co_names:
        value, place = function.__globals__.get(name), f"{function.__module__}.{name}"
        if place in seen:
            continue
        seen.add(place)
        if is_jitted(value):
            yield from _constants(function.__globals__[name].py_func, seen)
        elif isinstance(value, np.ndarray):
            yield repr((value.dtype, value.shape)).encode() + value.tobytes()
        elif isinstance(value, int | float | tuple | np.generic):
            yield repr(value).encode()


class _CheckedFiles(IndexDataCacheFile):
    """numba's index and data files, with a checksum: damaged machine code would crash, or give a wrong number."""

    def save(self, key: str, data: object) -> None:
        payload = dumps(data)
        super().save(key, (self._checksum(key, payload), payload))

    def load(self, key: str) -> object:
        try:
            checksum, payload = super().load(key)
            return pickle.loads(payload) if checksum == self._checksum(key, payload) else None
        except Exception:  # missing, or garbage, on which pickle may raise anything
            return None

    @staticmethod
    def _checksum(key: str, payload: bytes) -> bytes:
        # With the key, since after a failed write the index may name another signature's file.
        return hashlib.sha256(key.encode() + payload).digest()


class _HealingCache(FunctionCache):
    """What cannot be read is compiled and written again. What cannot be written is left for the next process."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_digest())

    def _index_key(self, signature: object, codegen: object) -> str:
        constants = hashlib.sha256(b"\0".join(_constants(self._py_func, set()))).hexdigest()
        return repr((super()._index_key(signature, codegen), source_digest(), constants))

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:  # the index is damaged, or the disk is full
            with contextlib.suppress(OSError):
                self.flush()
                super().save_overload(signature, compiled)


def keep_on_disk(dispatcher: Any) -> None:
    """Let a compiled function use the cache, if there is anywhere to write."""
    directory = cache_directory()
    saved, numba.config.CACHE_DIR = numba.config.CACHE_DIR, directory
    try:
        with contextlib.suppress(RuntimeError, OSError):
            dispatcher._cache = _HealingCache(dispatcher.py_func)
    finally:
        numba.config.CACHE_DIR = saved
