"""A backstop on time. Our searches count their work, but sympy counts none, and cannot be asked to stop."""

import ctypes
import functools
import threading
import time
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import mpmath
from flint import ctx

from theory.exact.balls import exclusive

SECONDS = 9.0
LATE = f"it took more than {SECONDS:.0f} seconds, or too much memory"

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_REFUSE: Any = object()


class _Late(BaseException):
    """Like KeyboardInterrupt, it passes every `except Exception` and leaves nothing in a cache."""


class _Watch(threading.Thread):
    """Interrupts the thread that made it. A busy machine does not count against it."""

    current: "_Watch | None" = None

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.watched = ctypes.c_ulong(threading.get_ident())
        self.started, self.done, self.striking = time.process_time(), threading.Event(), threading.Lock()

    def run(self) -> None:
        wait = SECONDS
        while not self.done.wait(wait):
            # An interruption that lands in a finaliser is lost, so it is repeated.
            wait = max(SECONDS - (time.process_time() - self.started), 0.25)
            with self.striking:
                if time.process_time() - self.started >= SECONDS and not self.done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(self.watched, ctypes.py_object(_Late))

    def stop(self) -> None:
        # One that is on its way lands in this call. Withdrawing it would hang Python 3.11 under a debugger.
        with self.striking:
            self.done.set()


@exclusive
def in_time(work: Callable[[], _Result], otherwise: _Result = _REFUSE) -> _Result:
    """The result of some work; if time runs out, `otherwise` or a ValueError. Work inside it shares its time."""
    if _Watch.current is not None:
        return work()
    watch, precisions = _Watch(), (ctx.prec, ctx.cap, mpmath.mp.prec)
    try:
        try:
            _Watch.current = watch
            watch.start()
            return work()
        finally:
            watch.stop()
    except (_Late, MemoryError, RecursionError):
        watch.stop()
        ctx.prec, ctx.cap, mpmath.mp.prec = precisions
        if otherwise is _REFUSE:
            raise ValueError(f"this is too hard, since {LATE}: try a simpler formula") from None
        return otherwise
    finally:
        _Watch.current = None


def timed(otherwise: Any = _REFUSE) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """`in_time` for every call of a public function."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def limited(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            result: _Result = in_time(lambda: function(*args, **kwargs), otherwise)
            return result

        return limited

    return decorate
