"""Running kernels, which release the GIL, on every core."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import TypeVar

import numba
import numpy as np

from seastate_core.observer import Observer

Chunk = TypeVar("Chunk")
# Threads beyond the cores, which wait for the disk while the others work.
_WAITING = 4


def threads() -> int:
    """Every core that the process may use, unless `NUMBA_NUM_THREADS` says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)


def spans(start: int, stop: int, size: int) -> Iterator[range]:
    """Consecutive ranges of at most `size` from `start` to `stop`."""
    return (range(first, min(first + size, stop)) for first in range(start, stop, size))


def run_chunks(
    work: Callable[[range], Chunk], store: Callable[[range, Chunk], None], total: int, size: int, *,
    task: str, observer: Observer,
) -> None:  # fmt: skip
    """Call `work` on each span of `size` records, as many at once as there are cores, and `store` what it gives."""
    pending: deque[tuple[Future[None], int]] = deque()
    cores = Semaphore(threads())

    def run(records: range) -> None:
        with cores:
            chunk = work(records)
        store(records, chunk)

    def finish_oldest() -> None:
        future, stop = pending.popleft()
        future.result()
        observer.progress(task, stop, total)

    # Once it has freed a block this large, glibc keeps smaller ones instead of faulting them in on every use.
    np.empty(30 << 20, np.uint8)
    observer.progress(task, 0, total)
    pool = ThreadPoolExecutor(threads() + _WAITING)
    try:
        for records in spans(0, total, size):
            pending.append((pool.submit(run, records), records.stop))
            if len(pending) > 2 * (threads() + _WAITING):
                finish_oldest()
        while pending:
            finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)
