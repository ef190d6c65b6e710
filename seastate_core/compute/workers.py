"""Further processes on this machine, for work that holds the GIL. Importing this is quick, as each of them must."""

import math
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
from itertools import chain
from typing import Any, TypeVar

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


def _alone(function: Callable[[Item], Result], items: Iterator[Item], seconds: float) -> Iterator[Result]:
    """`function` of the next `items`, until it has taken so many `seconds`. The first may compile, and is not timed."""
    for place, item in enumerate(items):
        started = time.perf_counter()
        result = function(item)
        seconds -= (time.perf_counter() - started) * bool(place)
        yield result
        if seconds < 0:
            return


def _together(
    function: Callable[[Item], Result], items: Iterable[Item], pool: Executor, warming: list[Future[None]]
) -> Iterator[Result]:
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def begin(item: Item) -> Future[Result]:
        ready = sum(each.done() and not each.exception() for each in warming)
        if sum(not future.done() for _, future in pending) < _QUEUED * ready:
            with suppress(BrokenExecutor):
                return pool.submit(_apply, item)
        here: Future[Result] = Future()
        here.set_result(function(item))
        return here

    def oldest() -> Result:
        item, future = pending.popleft()
        return function(item) if future.exception() else future.result()

    for item in items:
        pending.append((item, begin(item)))
        while pending and (pending[0][1].done() or len(pending) > 4 * _QUEUED * len(warming)):
            yield oldest()
    while pending:
        yield oldest()


def shared_map(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """`function` of each of `items`, in order. If that takes long, so many `workers` join in once they have started.

    The items must pickle. What fails in a worker is done again here.
    """
    items, may_start = iter(items), workers > 0 and not multiprocessing.current_process().daemon
    yield from _alone(function, items, _SECONDS_ALONE if may_start else math.inf)
    for first in items:
        from loky import wrap_non_picklable_objects

        packed = pickle.dumps(wrap_non_picklable_objects(function, keep_wrapper=False))
        with ExitStack() as stack:
            rest = chain([first], items)
            try:
                pool = stack.enter_context(process_pool(workers, partial(_keep, packed)))
                # These only make the workers import what they need. No result waits for one that has not.
                warming = [pool.submit(_load) for _ in range(workers)]
            except (OSError, NotImplementedError):
                # Some containers allow no further processes, or no locks between them.
                yield from map(function, rest)
            else:
                yield from _together(function, rest, pool, warming)
