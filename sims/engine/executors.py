"""Run tasks on any executor, and stop them when nobody waits for them any more."""

import concurrent.futures
import io
import pickle
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor
from contextvars import ContextVar
from types import TracebackType
from typing import Any, Self

import cloudpickle
import numpy as np

from sims.engine.edition import LOADED_EDITION

SECONDS_BETWEEN_LOOKS = 1.0
SECONDS_FOR_AN_ANSWER = 60
LEAST_SHARED_BYTES = 4096

_is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)


def stop_if_abandoned() -> None:
    """End the task that this thread runs, if it is no longer wanted. No executor can stop a running task itself."""
    if _is_abandoned.get()():
        raise CancelledError


def _run(is_abandoned: Callable[[], bool], function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    token = _is_abandoned.set(is_abandoned)
    try:
        return function(*arguments)
    finally:
        _is_abandoned.reset(token)


def _dask_has_cancelled() -> bool:
    import distributed

    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a task without its large read-only arrays, such as a loss matrix, which it lists instead."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.arrays: list[Any] = []

    def persistent_id(self, value: object) -> int | None:
        if type(value) is not np.ndarray or value.flags.writeable or value.nbytes < LEAST_SHARED_BYTES:
            return None
        self.arrays.append(value)
        return len(self.arrays) - 1


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, arrays: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(packed))
        self.arrays = arrays

    def persistent_load(self, number: int) -> Any:
        return self.arrays[number]


def _run_packed(edition: str, on_dask: bool, packed: bytes, *arrays: Any) -> Any:
    if edition != LOADED_EDITION:
        raise ValueError("a worker runs other code of regretcheck than this process: install the same, and restart it")
    return _run(_dask_has_cancelled if on_dask else lambda: False, *_Unpacker(packed, arrays).load())


class _Cluster:
    """What is known of the Dask cluster behind an executor."""

    def __init__(self, client: Any) -> None:
        self.client, self.threads = client, -1
        self.address = getattr(client.scheduler, "address", "its address")
        self._sent: dict[int, Any] = {}
        self.look()

    def lost(self) -> ConnectionError:
        return ConnectionError(f"the Dask scheduler at {self.address} was lost, or cancelled the work")

    def look(self) -> None:
        """Count the workers' threads, and say so when there come to be none."""
        if self.client.status != "running":
            raise self.lost()
        try:
            threads = sum(self.client.nthreads(callback_timeout=SECONDS_FOR_AN_ANSWER).values())
        except OSError:
            raise self.lost() from None
        if self.threads and not threads:
            print(f"regretcheck: waiting for a worker to join the Dask scheduler at {self.address}", file=sys.stderr)
        self.threads = threads

    def shared(self, array: Any) -> Any:
        """The array's stand-in on the cluster. It is a task's result, since scattered data dies with its worker."""
        if id(array) not in self._sent or self._sent[id(array)].cancelled():
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._sent[id(array)] = self.client.submit(np.asarray, array, pure=False)
            weakref.finalize(array, self._sent.pop, id(array), None)
        return self._sent[id(array)]


_CLUSTERS: weakref.WeakKeyDictionary[Executor, _Cluster] = weakref.WeakKeyDictionary()


def _cluster_of(executor: Executor | None) -> _Cluster | None:
    dask = sys.modules.get("distributed.cfexecutor")
    if executor is None or dask is None or not isinstance(executor, dask.ClientExecutor):
        return None
    if executor not in _CLUSTERS:
        _CLUSTERS[executor] = _Cluster(vars(executor)["_client"])  # it has no public way to its client
    return _CLUSTERS[executor]


def thread_count(workers: int, executor: Executor | None) -> int:
    """How many threads share the work, as far as can be told."""
    cluster = _cluster_of(executor)
    return workers if cluster is None else max(cluster.threads, 1)


class Tasks:
    """One job's tasks on an executor. Leaving the `with` block drops those that wait, and stops those that run."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._cluster = executor, _cluster_of(executor)
        self._pending: set[Future[Any]] = set()
        self._left = threading.Event()

    def __enter__(self) -> Self:
        return self

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start `function(*arguments)`."""
        if isinstance(self._executor, ThreadPoolExecutor):
            future = self._executor.submit(_run, self._left.is_set, function, arguments)
        else:
            packer = _Packer(packed := io.BytesIO())
            packer.dump((function, arguments))
            task = (LOADED_EDITION, self._cluster is not None, packed.getvalue())
            future = self._send(task, packer.arrays)
        self._pending.add(future)
        return future

    def _send(self, task: tuple[Any, ...], arrays: list[Any]) -> Future[Any]:
        run: Callable[..., Any] = _run_packed
        if self._cluster is None:
            return self._executor.submit(run, *task, *arrays)
        if self._cluster.client.status != "running":
            raise self._cluster.lost()
        return self._executor.submit(run, *task, *map(self._cluster.shared, arrays), pure=False)

    def wait(self, futures: Collection[Future[Any]]) -> list[Future[Any]]:
        """Those of the tasks that have ended, once there is one. Any that failed come last."""
        while not (ended := concurrent.futures.wait(futures, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done):
            if self._cluster:
                self._cluster.look()
        return sorted(ended, key=lambda future: future.cancelled() or future.exception() is not None)

    def result(self, future: Future[Any]) -> Any:
        """Wait for one task's result."""
        self.wait([future])
        self._pending.remove(future)
        if self._cluster and future.cancelled():
            raise self._cluster.lost()
        if self._cluster and isinstance(future.exception(), sys.modules["distributed"].KilledWorker):
            raise ChildProcessError("every Dask worker that took up this work died; they may need more memory")
        return future.result()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._left.set()
        if self._cluster is None or self._cluster.client.status == "running":
            for future in self._pending:
                future.cancel()
