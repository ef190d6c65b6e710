"""From a log to its windows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from seastate_core.errors import InputError
from seastate_core.flags import Flag, FlagCode
from seastate_core.logs.cleaning.stamps import LONGEST_STEP
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import CARRIERS, Samples, join, no_motion
from seastate_core.logs.sources import Named, name_of, read_log
from seastate_core.logs.timeline import Timeline
from seastate_core.logs.windowing import EDGE, at_steady_speeds, make_window
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import SHORTEST_WINDOW
from seastate_core.storage.outputs import PathLike

MOST_ROWS = 5_000_000
_MOST_SCRAPS = 0.1
_RESTARTS = "A folder's files must follow each other by name, and need `rate` if each starts from zero."


def end_of(samples: Samples) -> float:
    """One sample after the last."""
    time = next((time for name in CARRIERS if len(time := samples.track(name)[0]) > 1), samples.time)
    steps = np.diff(np.unique(time))
    return float(samples.time.max(initial=-np.inf) + (min(np.median(steps), LONGEST_STEP) if len(steps) else 0))


def clock_jump(jump: float | None) -> list[Flag]:
    """The flag, if any, for the first window after the clock jumped by so many seconds."""
    text = f"the clock went back {-(jump or 0):.0f} s just before this window"
    return [Flag(FlagCode.CLOCK_JUMP, text, ())] if (jump or 0) < 0 else []


def for_reading(options: LogOptions, *, moored: bool) -> LogOptions:
    """A moored vessel's speed column is not read, and so needs no unit."""
    return options.model_copy(update={"speed": 0.0}) if moored else options


@dataclass
class _Stretch:
    """What is left of an unbroken part of the log, from `start` on, which is in `file`."""

    start: float
    file: str
    flags: list[Flag]
    fresh: bool = True
    parts: list[Samples] = field(default_factory=list)

    def take(self, end: float) -> Samples:
        samples = join(self.parts)
        later = samples.time >= end - EDGE
        stop = int(later.argmax()) if later.any() else len(samples)
        self.parts, self.start, self.fresh, self.flags = [samples[stop:]], end, False, []
        return samples[:stop]

    @property
    def end(self) -> float:
        self.parts = [join(self.parts)]
        return max(end_of(self.parts[0]), self.start)


class _Walk:
    """Cuts a log into windows, holding one window and one batch at a time."""

    def __init__(self, name: str, options: LogOptions, length: float | None, moored: bool) -> None:
        self._name, self._options, self._length, self._moored = name, options, length or np.inf, moored
        self._zero: float | None = None
        self._fault: InputError | None = None
        self._longest, self._channels = 0.0, dict[str, None]()
        # The seconds in windows, and in stretches that are too short for one.
        self._used = self._scraps = 0.0

    def _windows(self, stretch: _Stretch, end: float) -> list[Window]:
        """One window, or one for each steady speed if it has several."""
        start, name, fresh, flags = stretch.start, stretch.file, stretch.fresh, stretch.flags
        samples, self._used = stretch.take(end), self._used + end - start
        if self._zero is None and samples.clock != "elapsed":
            self._zero = start

        def between(first: float, last: float) -> Window:
            window = make_window(
                samples, first, last, self._options, name=name, moored=self._moored, zero=self._zero,
                fresh=fresh and first == start,
            )  # fmt: skip
            return replace(window, flags=window.flags + flags)

        return at_steady_speeds(between(start, end), samples, start, end, between)

    def _leftover(self, stretch: _Stretch | None) -> Iterator[Window]:
        if stretch and (end := stretch.end) > stretch.start:
            self._longest = max(self._longest, end - stretch.start)
            if end - stretch.start >= SHORTEST_WINDOW - 0.5:
                yield from self._windows(stretch, min(end, stretch.start + self._length))
            elif stretch.fresh:
                self._scraps += end - stretch.start

    def _until_fault(self, batches: Named) -> Named:
        try:
            yield from batches
        except InputError as error:
            self._fault = error

    def windows(self, batches: Named) -> Iterator[Window]:
        """A fault in the batches is raised after the last window that came before it."""
        # A gap as long as a window can be ends one, unless the whole log is asked for.
        timeline, stretch = Timeline(SHORTEST_WINDOW if self._length < np.inf else np.inf), None
        pieces = ((file, *piece) for file, batch in self._until_fault(batches) for piece in timeline.add(batch))
        for file, samples, jump in pieces:
            if stretch is None or jump is not None:
                yield from self._leftover(stretch)
                stretch = _Stretch(float(samples.time[0]), file, clock_jump(jump))
            stretch.parts.append(samples)
            self._channels |= dict.fromkeys(name for name in samples.channels if samples.has(name))
            while samples.time.max() >= stretch.start + self._length - EDGE:
                yield from self._windows(stretch, stretch.start + self._length)
                stretch.file = file
            if sum(map(len, stretch.parts)) > MOST_ROWS:
                raise InputError(f"{self._name}: has over {MOST_ROWS:,} rows in one window. Pass a shorter `window`.")
        if self._fault:
            yield from self._leftover(stretch)
            raise self._fault
        if stretch is None:
            raise InputError(
                f"{self._name}: has under five rows with a time and values, and a sea state needs five minutes."
            )
        if not self._channels.keys() & set(CARRIERS):
            raise no_motion(self._name, f"values for {', '.join(self._channels) or 'nothing else either'}")
        yield from self._leftover(stretch)
        if not self._used:
            raise InputError(
                f"{self._name}: covers {self._longest:.3g} s without a break, and a sea state needs five minutes. "
                f"Give a longer log, or the folder if it is in several files, or check the time's unit. {_RESTARTS}"
            )
        if self._scraps > max(SHORTEST_WINDOW, _MOST_SCRAPS * (self._used + self._scraps)):
            raise InputError(
                f"{self._name}: {self._scraps / 60:.0f} minutes of it give no estimate, as they lie in stretches of "
                f"under five minutes between breaks of its clock. {_RESTARTS}"
            )


def read_windows(
    source: PathLike | pd.DataFrame, options: LogOptions, length: float | None, *, moored: bool
) -> Iterator[Window]:
    """Consecutive windows of `length` seconds, or the whole log. A leftover of five minutes or more is one too.

    Windows start afresh after a gap of five minutes, and where the clock goes back. A folder's files are one log.
    """
    batches = read_log(source, for_reading(options, moored=moored))
    return _Walk(name_of(source), options, length, moored).windows(batches)
