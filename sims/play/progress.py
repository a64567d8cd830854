"""Long work shows a bar on standard error. Off a terminal it says there, once, how long it will take."""

import contextlib
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from types import TracebackType
from typing import Self

SECONDS_PER_TICK = 0.5
SECONDS_TO_MEASURE = 1.0
NANOSECONDS_TO_MEASURE = 2e8  # less play than this says more of what surrounds it than of its own speed
SECONDS_TO_TRUST_A_GUESS = 4.0
SECONDS_WORTH_SAYING = 10.0

_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
_SHOWING = threading.Lock()  # one job at a time shows its progress: the outermost
_enclosing: ContextVar["Progress | None"] = ContextVar("enclosing", default=None)
_hidden = ContextVar("hidden", default=False)


def duration_text(seconds: float) -> str:
    """A rough length of time, to two digits."""
    name, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return f"{float(f'{seconds / size:.2g}'):,.0f} {name}"


@contextlib.contextmanager
def hidden() -> Iterator[None]:
    """Show nothing of the work inside, which is a piece of a job that some other thread or process shows."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


class Progress:
    """Counts work towards `total`, which may be set later. Any thread may `advance` it.

    Games are counted in nanoseconds of one thread, as their kernels guess them, and then `threads` says how many
    share the work. Such counts also advance the `part` of a larger job that they are in. `caveat` follows the time.
    """

    def __init__(self, description: str, total: float = 0.0, threads: int | None = None, caveat: str = "") -> None:
        self.description, self.total, self.done = description, total, 0.0
        self._threads, self._caveat = threads, caveat
        self._enclosing = _enclosing.get() if threads else None
        self._part_ends = math.inf
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._watcher: threading.Thread | None = None
        self._stretch: tuple[float, float] | None = None  # since when the speed is being measured, and the work since
        self._speeds: list[float] = []

    def __enter__(self) -> Self:
        if sys.stderr is not None and not _hidden.get() and _SHOWING.acquire(blocking=False):
            self._watcher = threading.Thread(target=self._draw if sys.stderr.isatty() else self._announce, daemon=True)
            self._watcher.start()
        return self

    def advance(self, amount: float) -> None:
        """Count some finished work."""
        with self._lock:
            self.done = min(self.done + amount, self._part_ends)
            now = time.monotonic()
            since, work = (now, 0.0) if self._stretch is None else (self._stretch[0], self._stretch[1] + amount)
            if now - since >= SECONDS_TO_MEASURE and work > NANOSECONDS_TO_MEASURE * (self._threads or 0):
                self._speeds = [*self._speeds[-9:], work / (now - since)]
                since, work = now, 0.0
            self._stretch = since, work
        if self._enclosing:
            self._enclosing.advance(amount)

    @contextlib.contextmanager
    def part(self, amount: float | None = None) -> Iterator[None]:
        """The games played inside count as `amount` of this job, or as all the rest, however many they are."""
        self._part_ends = self.total if amount is None else self.done + amount
        token = _enclosing.set(self)
        try:
            yield
        finally:
            _enclosing.reset(token)
            self.done, self._part_ends = self._part_ends, math.inf

    def seconds_left(self) -> float | None:
        """At the best recent speed, since compiling makes some stretches slow; until two are measured, by the guess."""
        speed = max(self._speeds) if len(self._speeds) > 1 else 1e9 * (self._threads or 0)
        return max(self.total - self.done, 0.0) / speed if speed and self.total else None

    def _announce(self) -> None:
        started = time.monotonic()
        while not self._ended.wait(SECONDS_PER_TICK):
            is_known = len(self._speeds) > 1 or time.monotonic() - started >= SECONDS_TO_TRUST_A_GUESS
            if is_known and (left := self.seconds_left()) is not None and left >= SECONDS_WORTH_SAYING:
                line = f"regretcheck: {self.description} will take about {duration_text(left)}{self._caveat}"
                with contextlib.suppress(OSError):  # nobody reads it
                    print(line, file=sys.stderr, flush=True)
                return

    def _draw(self) -> None:
        if self._ended.wait(SECONDS_PER_TICK):
            return
        from rich import console, progress

        columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
        with progress.Progress(
            "{task.description}",
            *columns,
            "{task.fields[left]}",
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task(self.description, total=None, left="")
            while not self._ended.is_set():
                left = self.seconds_left() or 0
                text = f"about {duration_text(left)} left" if left >= 2 else ""
                bar.update(task, total=self.total or None, completed=self.done, left=text)
                self._ended.wait(SECONDS_PER_TICK)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._watcher:
            try:
                self._ended.set()
                self._watcher.join()
            finally:
                _SHOWING.release()
