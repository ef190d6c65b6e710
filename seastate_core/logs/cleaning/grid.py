"""A window's even grid, and each channel on it, filtered first where that lowers its rate."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seastate_core.flags import Flag, FlagCode, Unusable
from seastate_core.logs.cleaning.gaps import bridged, drift
from seastate_core.logs.cleaning.screening import Faults, find_faults, fresh_readings
from seastate_core.logs.cleaning.stamps import LONGEST_STEP, in_order, sample_step
from seastate_core.logs.samples import Array, Samples
from seastate_core.quantities import SHORTEST_WINDOW

# From this rate on, in Hz, waves are straight between samples. Nor does a hole of this many seconds hide anything.
_FAST, _HARMLESS = 15.0, 0.35
_POINTS = 6
# No grid has over this many times as many points as there are samples.
SPARSEST = 10
# The filter's reach on each side in steps of the output, and its Kaiser window's shape.
_REACH, _BETA = 10, 7.0
_HIGHEST_RATE = 5.1
# Longer gaps are shortened to this many seconds: enough to part the two sides, and too few to pass for data.
_LONGEST_GAP = 20.0
_LEAST_DATA = 0.8 * SHORTEST_WINDOW
_MOST_BRIDGED, _MOST_CLIPPED = 0.35, 0.1
# A channel that is slower than the first must have this rate, in Hz.
_SLOWEST_OTHER = 0.9
_WORDS = {"height": "the RTK height", "acc": "the acceleration", "gyro": "the gyro", "mag": "the magnetometer"}


@np.errstate(divide="ignore", invalid="ignore")
def _interpolated(time: Array, values: Array, grid: Array) -> Array:
    """By a polynomial through six neighbours, or by a line where their spacing would amplify noise."""
    first = (np.searchsorted(time, grid) - _POINTS // 2).clip(0, len(time) - _POINTS)
    offsets = [time[first + n] - grid for n in range(_POINTS)]
    result, gain = np.zeros(len(grid)), np.zeros(len(grid))
    for n, own in enumerate(offsets):
        weight = math.prod(other / (other - own) for other in offsets if other is not own)
        result, gain = result + weight * values[first + n], gain + np.abs(weight)
    return np.where(gain < 3, result, np.interp(grid, time, values))


@lru_cache(16)
def _taps(factor: int) -> Array:
    """A low-pass filter that is flat to 0.7 of the new Nyquist frequency, and lets nothing fold into that band."""
    places = np.arange(-_REACH * factor, _REACH * factor + 1)
    taps = np.sinc(places / factor) * np.kaiser(len(places), _BETA)
    return np.asarray(taps / taps.sum())


def resample(time: Array, values: Array, step: float, grid: Array) -> tuple[Array, Array]:
    """Values that are about `step` apart on the `grid`, and where it falls in their gaps."""
    # A burst of samples at a great rate must not ask for that rate throughout.
    factor = max(1, min(math.ceil((grid[1] - grid[0]) / step - 0.02), SPARSEST * len(time) // len(grid)))
    fine = np.linspace(grid[0], grid[-1], (len(grid) - 1) * factor + 1)
    if len(time) >= len(fine) and np.abs(time[: len(fine)] - fine).max() < 0.02 * step:
        even, missing = values[: len(fine)], np.zeros(len(grid), bool)
    else:
        even = np.interp(fine, time, values) if step < 1 / _FAST else _interpolated(time, values, fine)
        bounds = np.concatenate([[-np.inf], time, [np.inf]])
        after = np.searchsorted(bounds, grid)
        before, beyond = grid - bounds[after - 1], bounds[after] - grid
        missing = (before + beyond > max(_HARMLESS, 1.7 * step)) & (np.minimum(before, beyond) > 0.3 * step)
    if factor > 1:
        taps = _taps(factor)
        padded = np.pad(even, len(taps) // 2, "reflect", reflect_type="odd")
        even = np.einsum("ij,j->i", sliding_window_view(padded, len(taps))[::factor], taps)
    return even, missing


class Channel(NamedTuple):
    """`values` are bridged wherever they are not `known`."""

    values: Array
    known: Array


def _word(name: str) -> str:
    return _WORDS.get(name.split("_")[0], name)


def _too_little(name: str, faults: Faults) -> Unusable:
    code, fault = (FlagCode.STUCK, "stuck") if faults.stuck.mean() > 0.2 else (FlagCode.GAPS, "missing")
    return Unusable(code, f"{_word(name)} is {fault} for too much of the window")


class Grid:
    """The times of the `lead` channel, evened, at 5 Hz at most, and with long gaps shortened.

    What was mended is added to `flags`. A channel that is past mending raises `Unusable`.
    """

    def __init__(self, samples: Samples, lead: str, flags: list[Flag]) -> None:
        self.samples, self._lead, self._flags = samples, lead, flags
        self._screened, self._lost = {lead: self._screen(lead)}, 0.0
        time, _, step, faults = self._screened[lead]
        time = time[~faults.stuck]
        # A lone stamp from before the sensor ran would put the whole grid out of step.
        time = time[np.argmax(np.diff(time, append=np.inf) < 2 * step) :] if len(time) else time
        steps = np.diff(time)
        if step > LONGEST_STEP:
            raise Unusable(FlagCode.GAPS, f"{_word(lead)} has a sample every {step:.3g} s, too few for waves")
        if np.where(steps > max(1, 2 * step), step, steps).sum() < _LEAST_DATA:
            raise _too_little(lead, faults)
        long = np.flatnonzero(steps > _LONGEST_GAP + step)
        self._cuts, self._removed = time[long] + _LONGEST_GAP / 2, np.round((steps[long] - _LONGEST_GAP) / step) * step
        span = time[-1] - self._removed.sum() - time[0]
        factor, count = math.ceil(1 / (step * _HIGHEST_RATE)), round(span / step)
        if count // factor > SPARSEST * len(time):
            raise Unusable(FlagCode.GAPS, f"{_word(lead)} is missing for too much of the window")
        self._step, self.rate = step, count / span / factor
        self.time = time[0] + np.arange(count // factor + 1) / self.rate

    def _screen(self, name: str) -> tuple[Array, Array, float, Faults]:
        time, values = self.samples.track(name)
        rows = in_order(time)
        fresh = fresh_readings(values[rows])
        time, values = time[rows][fresh], values[rows][fresh]
        if len(time) < 20:
            raise Unusable(FlagCode.GAPS, f"{_word(name)} is missing")
        if name == "roll" and np.abs(np.median(np.abs(values)) - np.pi) < 1:
            # The sensor is upside down.
            values = values % (2 * np.pi) - np.pi
        step = sample_step(time)
        return time, values, step, find_faults(time, values, step, smooth="_" not in name)

    def closed(self, time: Array, values: Array) -> tuple[Array, Array]:
        """A channel with the long gaps' middles taken out of it."""
        if not len(self._cuts):
            return time, values
        passed = np.searchsorted(self._cuts, time)
        outside = (passed == 0) | (time > (self._cuts + self._removed)[passed - 1])
        return (time - np.concatenate([[0], self._removed.cumsum()])[passed])[outside], values[outside]

    def _note(self, code: FlagCode, text: str) -> None:
        if (flag := Flag(code, text, ())) not in self._flags:
            self._flags.append(flag)

    def follow(self, time: Array, values: Array) -> Array:
        """Something that needs no screening, such as an unwrapped heading."""
        time, values = self.closed(time, values)
        if len(time) < 20 or (step := sample_step(time)) > LONGEST_STEP:
            return np.interp(self.time, time, values) if len(time) else np.zeros(len(self.time))
        return resample(time, values, step, self.time)[0]

    def channel(self, name: str) -> Channel:
        time, values, step, faults = self._screened.get(name) or self._screen(name)
        word, told = _word(name), name == self._lead or "_" not in name
        if step > max(1.3 * self._step, 1 / _SLOWEST_OTHER):
            raise Unusable(FlagCode.GAPS, f"{word} has a sample every {step:.3g} s, too few for waves")
        if faults.clipped.mean() > _MOST_CLIPPED:
            raise Unusable(
                FlagCode.CLIPPING, f"{word} is at the end of its range for {faults.clipped.mean():.0%} of the window"
            )
        valid = ~(faults.spikes | faults.stuck | faults.clipped)
        kept = self.closed(time[valid], values[valid])
        even, missing = resample(*kept, step, self.time) if len(kept[0]) >= 20 else (self.time, self.time > -np.inf)
        if missing.mean() > _MOST_BRIDGED:
            raise _too_little(name, faults)
        known = ~missing
        if missing.any():
            trend = drift(even, known)
            even = trend + bridged(even - trend, missing, self.rate)
        if faults.clipped.any():
            self._note(FlagCode.CLIPPING, f"{word} reaches the end of its range, and its crests were restored")
            # The crests are the largest values, so the variance must count them.
            crests = self.closed(time, faults.clipped.astype(float))
            known = known | (np.interp(self.time, *crests) > 0)
        if told and faults.spikes.any():
            self._note(FlagCode.SPIKES, f"spikes in {word} were left out")
        if told and faults.stuck.any():
            self._note(FlagCode.STUCK, f"{word} is stuck for {faults.stuck.sum() * step:.0f} s, which were left out")
        # A gap that all channels share is told once.
        absent = np.diff(time[time >= self.time[0]])
        lost = (absent[absent > max(0.35, 1.7 * step)] - step).sum()
        if name == self._lead:
            self._lost = lost
        if told and lost >= 1 and (name == self._lead or lost > self._lost + 1):
            self._note(FlagCode.GAPS, f"{word} is missing for {lost:.0f} s; the rest of the window was used")
        return Channel(even, known)
