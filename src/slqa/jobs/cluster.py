"""Spread a job's tasks over a Dask cluster."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from slqa.errors import InputError, SlqaError
from slqa.extras import require

if TYPE_CHECKING:
    from distributed import Client, Future

Label = TypeVar("Label")
Task = TypeVar("Task")

CONNECT_SECONDS = 5.0
WORKERLESS_SECONDS = 60.0  # time enough for a cluster that scales on demand, or restarts a worker
_TASKS_A_THREAD = 2  # one running, and one waiting beside it
_BYTES_IN_FLIGHT = 256_000_000
_RESUME = "run the command again to resume"

_LOST = object()

_loading = threading.Lock()


class ClusterError(SlqaError):
    """The cluster stopped doing the work."""


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    require("cluster")
    import dask.config
    from distributed import Client

    # A document travels inside its task. Sent apart, it would be lost with the worker that held it.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS))
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # whatever else holds the port may reply with anything
            raise InputError(
                f"no Dask scheduler answers at {address!r}; check that one is running, "
                "and give its address as tcp://HOST:PORT"
            ) from error
        with _without_tracebacks(), client:
            yield client


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs one when it loses its scheduler, which `ClusterError` tells in a line."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


async def _greet(address: str) -> None:
    """`Client` would wait for ever on a port that is open but silent."""
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        if "workers" not in await peer.identity():
            raise ConnectionError("not a scheduler")


def spread(
    client: "Client", work: Callable[[Task], object], tasks: Iterable[tuple[Label, Task]]
) -> Generator[tuple[Label, object], None, None]:
    """Yield each task's label and result as it ends. Dask reruns a dead worker's tasks."""
    flight: _Flight[Label] = _Flight(client, pickle.dumps(work))
    for label, task in tasks:
        flight.send(label, pickle.dumps(task))
        while flight.is_full():
            yield flight.receive()
    while flight.tasks:
        yield flight.receive()


class _Flight(Generic[Label]):
    """The tasks that were sent and have not come back."""

    def __init__(self, client: "Client", work: bytes) -> None:
        self.tasks: dict[Future[object], tuple[Label, int]] = {}  # and each one's size
        self._client = client
        self._work = work
        self._ended: SimpleQueue[Future[object]] = SimpleQueue()
        self._threads = self._count_threads()

    def send(self, label: Label, task: bytes) -> None:
        with _explained():
            future = self._client.submit(_run, self._work, task, pure=False)
            future.add_done_callback(self._ended.put)
        self.tasks[future] = label, len(task)

    def is_full(self) -> bool:
        size = sum(size for _, size in self.tasks.values())
        return len(self.tasks) >= _TASKS_A_THREAD * max(self._threads, 1) or size > _BYTES_IN_FLIGHT

    def receive(self) -> tuple[Label, object]:
        deadline = time.monotonic() + WORKERLESS_SECONDS
        while True:
            self._threads = self._count_threads()
            if self._threads:
                deadline = time.monotonic() + WORKERLESS_SECONDS
            elif time.monotonic() > deadline:
                raise ClusterError(f"the cluster has no workers; start some, and {_RESUME}")
            try:
                future = self._ended.get(timeout=0.5)
            except Empty:
                continue
            with _explained():
                result = _fetch(future)
            if result is _LOST:
                future.add_done_callback(self._ended.put)
                continue
            label, _ = self.tasks.pop(future)
            future.release()
            return label, result

    def _count_threads(self) -> int:
        with _explained():
            if self._client.status != "running":
                raise ConnectionError
            return sum(self._client.nthreads().values())


def _fetch(future: "Future[object]") -> object:
    """A result goes with a worker that dies before it is fetched, and is then made again."""
    try:
        return future.result(timeout=1)
    except TimeoutError:
        if future.status == "error":  # the task's own
            raise
        return _LOST


@contextmanager
def _explained() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except SlqaError as error:
        raise ClusterError(f"on a worker: {error}") from error
    except KilledWorker as error:
        raise ClusterError(
            f"one task ended several workers in turn; give them more memory, and {_RESUME}"
        ) from error
    except (OSError, CancelledError) as error:
        raise ClusterError(f"the connection to the scheduler was lost; {_RESUME}") from error
    except Exception as error:
        raise ClusterError(
            f"the cluster failed with {error!r:.200}; check that all its machines have this "
            f"version of slqa, and {_RESUME}"
        ) from error


def _run(work: bytes, task: bytes) -> object:
    with _loading:
        function = _load(work)
    return function(pickle.loads(task))


@lru_cache(maxsize=2)
def _load(work: bytes) -> Any:
    """Unpickling loads the model, so a worker does it once a job, for all its threads."""
    return pickle.loads(work)
