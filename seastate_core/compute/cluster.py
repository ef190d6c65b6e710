"""Running functions on Dask workers, here or on other machines."""

import logging
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from seastate_core.compute.parallel import threads
from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.observer import SILENT, Observer

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough for a thousand cores. The scheduler never hears of more, however long the job.
IN_FLIGHT = 2000
_SECONDS_TO_CONNECT = 10


def _apply(function: Callable[[Any], Any], item: bytes) -> Any:
    return function(pickle.loads(item))


class Cluster:
    """Workers, with the `map` of a `concurrent.futures.Executor`."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`function` of each of `items`, in their order. Both must pickle, and an error is raised here as it was.

        `function` travels once, so bind what the items share to it with `functools.partial`. The work of a lost
        worker is done again by another.
        """
        killed = require("distributed", extra="cluster").KilledWorker
        # As a task, and not as scattered data, the function outlives the workers that hold it.
        shared = self._client.submit(pickle.loads, pickle.dumps(function), pure=False)
        pending: deque[Any] = deque()
        try:
            for item in items:
                # Dask would look inside an item, and take a tuple that starts with a function for a task.
                pending.append(self._client.submit(_apply, shared, pickle.dumps(item), pure=False))
                if len(pending) >= IN_FLIGHT:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except killed:
            raise InputError("Several workers died on the same task. Give each more memory, and run again.") from None
        finally:
            for future in (*pending, shared):
                future.release()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Processes that start meanwhile go on ignoring it, and so print no traceback while this one stops them."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and (before := signal.getsignal(signal.SIGINT)):
            stack.callback(signal.signal, signal.SIGINT, before)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield


@contextmanager
def connect(scheduler: str, observer: Observer = SILENT) -> Iterator[Cluster]:
    """The workers of the scheduler at an address or, for "local", a new process for each core."""
    distributed = require("distributed", extra="cluster")
    with ExitStack() as stack:
        target = scheduler
        if scheduler == "local":
            # Even without its dashboard, a scheduler serves HTTP, by default to every network.
            loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            with _ignoring_ctrl_c():
                local = distributed.LocalCluster(
                    n_workers=threads(), threads_per_worker=1, memory_limit=0, host="127.0.0.1",
                    dashboard_address=None, scheduler_kwargs=loopback, silence_logs=logging.CRITICAL,
                )  # fmt: skip
            target = stack.enter_context(local)
        try:
            client = stack.enter_context(distributed.Client(target, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
        except (OSError, ValueError):
            raise InputError(
                f'`scheduler="{scheduler}"`: no Dask scheduler answers there. Give its address, as in '
                "tcp://10.0.0.1:8786, or local."
            ) from None
        if not client.nthreads():
            observer.note(f"Waiting for a worker. Start one with: dask worker {client.scheduler.address}")
        yield Cluster(client)
