"""Running kernels, which release the GIL, on every core."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Semaphore
from typing import TypeVar

import numba

Chunk = TypeVar("Chunk")
# Threads beyond the cores, which wait for the disk while the others work.
_WAITING = 4


def threads() -> int:
    """Every core that the process may use, unless `NUMBA_NUM_THREADS` says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)


def spans(start: int, stop: int, size: int) -> Iterator[range]:
    """Consecutive ranges of at most `size` from `start` to `stop`."""
    return (range(first, min(first + size, stop)) for first in range(start, stop, size))


def run_spans(
    work: Callable[[range], Chunk], store: Callable[[range, Chunk], None], pieces: Iterable[range],
    workers: int | None = None,
) -> Generator[range, None, None]:  # fmt: skip
    """Call `work` on each of `pieces`, one to a core or so many `workers` at once, and `store` what it gives.

    Yields each piece when it is stored. Closing this waits for those that have begun.
    """
    pending: deque[Future[range]] = deque()
    workers = workers or threads()
    cores = Semaphore(workers)

    def run(records: range) -> range:
        with cores:
            chunk = work(records)
        store(records, chunk)
        return records

    pool = ThreadPoolExecutor(workers + _WAITING)
    try:
        for records in pieces:
            pending.append(pool.submit(run, records))
            if len(pending) > 2 * (workers + _WAITING):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
