"""A window that slides along a stream, on the stream's own clock, and which of its results describe the present."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from seastate_core.estimation.results.result import Result
from seastate_core.flags import Flag, FlagCode
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import clock_jump, end_of
from seastate_core.logs.samples import Array, Samples, join
from seastate_core.logs.timeline import Timeline
from seastate_core.logs.windowing import EDGE, at_steady_speeds, empty_window, make_window
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import SHORTEST_WINDOW

# Beyond this many rows the oldest go, and the window is shorter.
MOST_ROWS = 1_500_000
_MOST_PARTS = 256
# A window is stale if its motion stopped this many seconds before its end.
_STOPPED = 30.0
# An RTK height comes and goes, so it is watched only where nothing better is.
_WATCHED = ("heave", "acc_z", "height", "roll", "pitch")
_AFRESH = "so the window starts afresh, and the next estimate takes five minutes"
# Seconds since the last steady leg ended, beyond which its wave heading, and then all of it, is not current.
_TURNED, _OLD_LEG = 40.0, SHORTEST_WINDOW + 120


def stale(text: str) -> Flag:
    return Flag(FlagCode.STALE, text)


def _changes(samples: Samples) -> Array:
    """The times at which the main motion took a new value. A sensor that hangs may go on repeating its last."""
    for name in _WATCHED:
        time, values = samples.track(name)
        if (changed := np.diff(values) != 0).any():
            return np.asarray(time[1:][changed])
    return np.empty(0)


class Slide(NamedTuple):
    """A `window`, and the `parts` of it to estimate from, each at one speed. A blank window has none."""

    window: Window
    parts: list[Window]


class Sliding:
    """Windows of up to `length` seconds: one after five minutes, and then one `every` so many seconds.

    The first of full length is the one that `read_windows` starts with. A window with no series and a `stale` flag
    stands where there is nothing current to estimate from.
    """

    def __init__(self, name: str, options: LogOptions, length: float, every: float, *, moored: bool) -> None:
        self._name, self._options, self._length, self.every, self._moored = name, options, length, every, moored
        self._timeline, self._parts = Timeline(SHORTEST_WINDOW), list[Samples]()
        self._zero: float | None = None
        self._flags: list[Flag] = []
        # When the unbroken stretch began, its latest stamp, and the ends of the last window and of the next.
        self._start = self.latest = self._given = self._due = math.nan
        # No window can start before this, for want of rows.
        self._shed_until = math.nan

    @property
    def wait(self) -> float:
        """The seconds of stream until the next window."""
        return SHORTEST_WINDOW if math.isnan(self._due) else max(self._due - self.latest, 0)

    def _after(self, moment: float) -> float:
        """The first end of a window after `moment`."""
        full = self._start + self._length
        return full + (math.floor((moment - full + EDGE) / self.every) + 1) * self.every

    def _held(self) -> Samples:
        """The samples that a window may still need."""
        samples = join(self._parts)
        needed = samples.time >= min(self.latest, self._due) - self._length - EDGE
        self._parts = [samples if needed.all() else samples[needed]]
        return self._parts[0]

    def blank(self, flag: Flag, start: float | None = None, end: float | None = None) -> Slide:
        """A window with nothing in it: by default at the latest stamp."""
        start, end = (self.latest if each is None else each for each in (start, end))
        return Slide(replace(empty_window(self._name, start, end, self._parts[-1].clock, self._zero), flags=[flag]), [])

    def _between(self, samples: Samples, start: float, end: float) -> Window:
        fresh = start - self._start < SHORTEST_WINDOW - EDGE
        window = make_window(
            samples, start, end, self._options, name=self._name, moored=self._moored, zero=self._zero, fresh=fresh
        )
        return replace(window, flags=window.flags + (self._flags if start == self._start else []))

    def _window(self, end: float) -> Slide:
        samples, start, self._given = self._held(), max(self._shed_until, end - self._length), end
        if end - start < SHORTEST_WINDOW - 1:
            return self.blank(Flag(FlagCode.GAPS, f"five minutes have over {MOST_ROWS:,} rows; send fewer"), end, end)
        changes = _changes(samples[samples.time < end])
        if len(changes) and end - changes[-1] > _STOPPED:
            return self.blank(stale(f"the motion stopped {end - changes[-1]:.0f} s ago"), start, end)
        if len(resumed := changes[1:][np.diff(changes) > SHORTEST_WINDOW]):
            if end - resumed[-1] < SHORTEST_WINDOW:
                return self.blank(stale(f"the motion was missing for over five minutes, {_AFRESH}"), start, end)
            start = resumed[-1]
        between = partial(self._between, samples)
        return Slide(whole := between(start, end), at_steady_speeds(whole, samples, start, end, between))

    def restart(self) -> None:
        """Forget the samples so far."""
        self._timeline = Timeline(SHORTEST_WINDOW)

    def _begin(self, samples: Samples, jump: float) -> Iterator[Slide]:
        superseded, self._parts, self._flags = self._given > self._start, [samples[:0]], clock_jump(jump)
        self._start = self._shed_until = self.latest = self._given = float(samples.time[0])
        self._due = self._start + SHORTEST_WINDOW
        if self._zero is None and samples.clock != "elapsed":
            self._zero = self._start
        if superseded:
            cause = "the clock went back" if jump < 0 else "over five minutes are missing"
            yield self.blank(stale(f"{cause}, {_AFRESH}"))

    def add(self, batch: Samples, *, past: bool = False) -> Iterator[Slide]:
        """The windows that the batch completes. Of those in the `past`, only the last is given, and only later."""
        for samples, jump in self._timeline.add(batch):
            if jump is not None:
                yield from (window for window in self._begin(samples, jump) if not past)
            self._parts.append(samples)
            self.latest = max(self.latest, float(samples.time.max()))
            if past:
                self._due = max(self._due, self._after(self.latest) - self.every)
            else:
                yield from self._completed()
            if len(self._parts) > _MOST_PARTS or sum(map(len, self._parts)) > min(MOST_ROWS, 2 * len(self._parts[0])):
                self._shed()
        if not past:
            yield from self._completed()

    def _completed(self) -> Iterator[Slide]:
        while self.latest >= self._due - EDGE:
            window, self._due = self._window(self._due), self._after(self._due)
            yield window

    def _shed(self) -> None:
        if len(samples := self._held()) > MOST_ROWS:
            self._parts = [samples[np.arange(-MOST_ROWS * 9 // 10, 0)]]
            self._shed_until = float(self._parts[0].time[0])

    def finish(self) -> Iterator[Slide]:
        """The window up to the last sample, unless it is too short or has been given."""
        if self._parts and len(samples := self._held()):
            end = min(end_of(samples), self._due)
            if end - self._start >= SHORTEST_WINDOW - 0.5 and self.latest > self._given + EDGE:
                yield self._window(end)


def _age(leg: Result, window: Window) -> float:
    """The seconds from the end of a leg to the end of its window."""
    if window.origin is None:
        return window.end - float(leg.end)
    return window.end - (pd.Timestamp(leg.end) - window.origin).total_seconds()


def current(legs: list[Result], window: Window, every: float) -> list[Result]:
    """Of a window's steady legs, those that are news, and the last for as long as it describes the present."""
    *earlier, last = legs
    news, age = [leg for leg in earlier if _age(leg, window) < every], _age(last, window)
    if age < _TURNED:
        return [*news, last]
    code, held = (FlagCode.TURNING, "course") if window.turns else (FlagCode.SPEED_CHANGES, "speed")
    if age > _OLD_LEG:
        old = Result.of(window, [stale(f"the vessel has held no steady {held} for {age / 60:.0f} minutes")])
        return [*news, *([last] if age < every else []), old]
    flag = Flag(code, f"the vessel has left that {held}, so there is no wave_heading", ("wave_heading",))
    answer = {name: each for name, each in last.answer.items() if name != "wave_heading"}
    details = {name: each for name, each in last.details.items() if not name.endswith("wave_heading")}
    return [*news, replace(last, answer=answer, details=details, flags=[*last.flags, flag])]
