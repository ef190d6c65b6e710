"""Further processes on this machine, for work that holds the GIL. Importing this is quick, as each of them must."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import Any, Generic, Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process takes about a second to start, which a job that has not yet lasted this long would not repay.
_SECONDS_ALONE = 0.4
# Enough for a worker to go on while this process makes the next items.
_QUEUED = 6
_function: Callable[[], Callable[[Any], Any]]


def _begin(parent: int, start: Callable[[], None]) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # Ctrl-C is the parent's to answer. A worker that outlived it would keep its outputs locked.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    start()


@contextmanager
def process_pool(workers: int, start: Callable[[], None]) -> Iterator[Executor]:
    """Processes that each call `start` first. They are killed on leaving, and a script needs no guard for them."""
    from loky import ProcessPoolExecutor

    earlier = set(threading.enumerate())
    pool = ProcessPoolExecutor(workers, initializer=_begin, initargs=(os.getpid(), start))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)
        # If the program ends while this thread frees its locks, they are reported as leaked.
        for thread in set(threading.enumerate()) - earlier:
            if thread.name == "QueueFeederThread" and thread.is_alive():
                thread.join(0.2)


def _keep(function: bytes) -> None:
    global _function
    # Each worker has one core.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    _function = cache(partial(pickle.loads, function))


def _load() -> None:
    _function()


def _apply(item: Any) -> Any:
    return _function()(item)


class Share(Protocol):
    """Does the tasks, perhaps in other processes, and gives their outcomes in order."""

    def __call__(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]: ...


def alone(tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    return (task() for task in tasks)


class Sharing(ExitStack, Generic[Item, Result]):
    """Applies a `function` to items. If that takes long, so many `workers` join in once they have started.

    They get the function once, and stay until this is closed. The items must pickle. What fails in a worker is done
    again here.
    """

    def __init__(self, function: Callable[[Item], Result], workers: int) -> None:
        super().__init__()
        self._function, self._workers = function, 0 if multiprocessing.current_process().daemon else workers
        self._pool: Executor | None = None
        self._warming: list[Future[None]] = []
        # The first item may compile, and is not timed.
        self._seconds: float | None = None

    def start(self) -> None:
        """Start the workers now, as much work is known to come."""
        if self._pool or self._workers < 1:
            return
        from loky import wrap_non_picklable_objects

        packed = pickle.dumps(wrap_non_picklable_objects(self._function, keep_wrapper=False))
        try:
            pool = self.enter_context(process_pool(self._workers, partial(_keep, packed)))
            # These only make the workers import what they need. No result waits for one that has not.
            self._pool, self._warming = pool, [pool.submit(_load) for _ in range(self._workers)]
        except (OSError, NotImplementedError):
            # Some containers allow no further processes, or no locks between them.
            self._workers = 0

    def _begun(self, item: Item, waiting: int, queued: int) -> Future[Result]:
        if self._seconds is not None and self._seconds > _SECONDS_ALONE:
            self.start()
        if self._pool and waiting < queued * sum(each.done() and not each.exception() for each in self._warming):
            with suppress(BrokenExecutor):
                return self._pool.submit(_apply, item)
        here, started = Future[Result](), time.perf_counter()
        here.set_result(self._function(item))
        self._seconds = 0.0 if self._seconds is None else self._seconds + time.perf_counter() - started
        return here

    def map(self, items: Iterable[Item], *, queued: int = _QUEUED) -> Iterator[Result]:
        """The outcomes, in order. So many items are `queued` for each worker: few, if each takes long."""
        pending: deque[tuple[Item, Future[Result]]] = deque()

        def oldest() -> Result:
            item, future = pending.popleft()
            return self._function(item) if future.exception() else future.result()

        for item in items:
            pending.append((item, self._begun(item, sum(not future.done() for _, future in pending), queued)))
            while pending and (pending[0][1].done() or len(pending) > 4 * _QUEUED * len(self._warming)):
                yield oldest()
        while pending:
            yield oldest()
