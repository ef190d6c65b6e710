"""Samples a few times a second, from a live source or from a recorded log."""

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from threading import Condition, Event, Thread
from typing import NamedTuple, Protocol, Self

import numpy as np

from seastate_core.live.streams.decoder import Decoder
from seastate_core.live.streams.sources import Mark, Source
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples
from seastate_core.logs.sources import read_log

# The reader waits while this many bytes are held, and a chunk counts for this many more than it has.
_MOST_HELD, _OVERHEAD = 1 << 22, 150
# The wall clock is this many seconds ahead only if the computer slept or the clock was set.
_SLIP = 10.0

Arrival = tuple[bytes | Mark, float]
# In seconds. Each call of a parser costs milliseconds, however little it is given.
TICK = 0.5
# A replay skips the rest of a longer gap, in seconds.
_LONGEST_PAUSE = 10.0


class ArrivalClock:
    """Seconds since 1970 that never go back. A monotonic clock alone would hide the hours that a laptop slept."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def __call__(self) -> float:
        steady = time.monotonic()
        if (offset := time.time() - steady) > self._offset + _SLIP:
            self._offset = offset
        return steady + self._offset


class Inbox:
    """Reads a source in a thread of its own, so that bytes get their time of arrival while an estimate is made.

    While it is full, a pipe or a connection is made to wait, and the system drops datagrams.
    """

    def __init__(self, source: Source) -> None:
        self.source, self.clock = source, ArrivalClock()
        self._held: list[Arrival] = []
        self._size, self._ended = 0, False
        self._error: Exception | None = None
        self._changed, self._stop = Condition(), Event()
        self._thread = Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self) -> None:
        try:
            for chunk in self.source.chunks(self._stop):
                with self._changed:
                    self._held.append((chunk, self.clock()))
                    self._size += _OVERHEAD + (len(chunk) if isinstance(chunk, bytes) else 0)
                    if self._size >= _MOST_HELD:
                        self._changed.notify()
                        self._changed.wait_for(lambda: not self._size or self._stop.is_set())
        except Exception as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify()

    def take(self, wait: float) -> list[Arrival] | None:
        """What has arrived after `wait` seconds, or sooner if that is much. None once the stream has ended."""
        with self._changed:
            self._changed.wait_for(lambda: self._ended or self._size >= _MOST_HELD, wait)
            held, self._held, self._size = self._held, [], 0
            self._changed.notify()
            if self._error and not held:
                raise self._error
            return None if self._ended and not held else held

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        with self._changed:
            self._changed.notify()
        # A read from a pipe cannot be broken off.
        self._thread.join(0.3)


class Batch(NamedTuple):
    """`past` samples were there before the watch began."""

    samples: Samples
    past: bool = False


class Link(NamedTuple):
    """How a source fares. `bad` counts lines or messages, and `lack` says why it may give no motion."""

    state: str
    kind: str = ""
    bad: int = 0
    breaks: int = 0
    lack: str = "has no heave, roll, pitch or acceleration"


class Feed(Protocol):
    @property
    def link(self) -> Link: ...

    def __iter__(self) -> Iterator[Batch]:
        """A batch every `TICK` or sooner, even an empty one."""


class LiveFeed:
    def __init__(self, inbox: Inbox, options: LogOptions, header: str | None) -> None:
        self._inbox, self._decoder = inbox, Decoder(inbox.source.name, options, header)

    @property
    def link(self) -> Link:
        source, decoder = self._inbox.source, self._decoder
        return Link(source.state, decoder.kind, decoder.bad, source.breaks, decoder.lack)

    def __iter__(self) -> Iterator[Batch]:
        past = self._inbox.source.has_past
        while (arrivals := self._inbox.take(TICK)) is not None:
            for mark, group in groupby(arrivals, lambda each: each[0] if isinstance(each[0], Mark) else None):
                if mark is Mark.BREAK:
                    self._decoder.interrupt()
                past = past and mark is not Mark.PRESENT
                pieces = [(data, np.nan if past else now) for data, now in group if isinstance(data, bytes)]
                yield Batch(self._decoder.feed(pieces), past)
            if not arrivals:
                yield Batch(Samples(), past)
        yield Batch(self._decoder.feed([(b"\n", self._inbox.clock())]))


class Replay:
    """A log at `speed` times its own pace, or as fast as it can be read if that is 0."""

    def __init__(self, path: Path, options: LogOptions, speed: float) -> None:
        self._path, self._options, self._speed = path, options, speed or np.inf
        self.link = Link(f"replaying at {speed:g} times its pace" if self._speed < np.inf else "replaying")

    def __iter__(self) -> Iterator[Batch]:
        clock, last = time.monotonic(), np.nan
        for samples in filter(len, (batch for _, batch in read_log(self._path, self._options))):
            steps = np.nan_to_num(np.diff(samples.time, prepend=last)).clip(0, _LONGEST_PAUSE)
            due, first = clock + steps.cumsum() / self._speed, 0
            clock, last = due[-1], samples.time[-1]
            while first < len(samples):
                time.sleep(min(max(clock - time.monotonic(), 0), TICK))
                stop = int(np.searchsorted(due, time.monotonic(), "right"))
                yield Batch(samples[first:stop])
                first = stop
