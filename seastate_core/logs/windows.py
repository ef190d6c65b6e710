"""Cutting a log into evenly sampled windows, and checking each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft

from seastate_core.errors import InputError
from seastate_core.features.base import Motions
from seastate_core.logs.flags import Flag
from seastate_core.logs.log import Log
from seastate_core.quantities import MOTIONS
from seastate_kernels.jit import Array

SHORTEST_WINDOW = 300.0
_LOWEST_RATE = 0.4
_MOST_MISSING = 0.02
# Gaps up to this many seconds, or of one sample, are bridged. Longer ones count as missing.
_BRIDGED = 1.0
_SPIKE_DEVIATIONS = 8
_STUCK_SECONDS = 20.0
_STEERAGE = 0.5
_LARGEST = {"heave": 30.0, "roll": np.radians(60), "pitch": np.radians(60)}


@dataclass(frozen=True)
class Window:
    """`motions` is None if the window cannot be used. `heading` and its `swing` are in degrees, if known."""

    start: float
    end: float
    motions: Motions | None
    speed: float | None
    heading: float | None
    swing: float | None
    flags: list[Flag]


def _sample_step(time: Array) -> float:
    """The usual time between samples. The mean of the steps undoes any rounding of the stamps."""
    steps = np.diff(time)
    return float(steps[steps < 1.75 * np.median(steps)].mean())


def _valid(values: Array, step: float, *, can_rest: bool) -> tuple[Array, bool]:
    """Which samples are neither missing, spikes nor stuck, and whether there were spikes."""
    valid = np.isfinite(values)
    if not valid.any():
        return valid, False
    distance = np.abs(values - np.median(values[valid]))
    # Nine in ten of Gaussian samples lie within 1.645 deviations.
    deviation = np.quantile(distance[valid], 0.9) / 1.645
    spikes = (distance > _SPIKE_DEVIATIONS * deviation) & (deviation > 0)
    runs = np.cumsum(np.diff(values, prepend=np.nan) != 0)
    stuck = (np.bincount(runs)[runs] * step > _STUCK_SECONDS) & (not can_rest)
    return valid & ~spikes & ~stuck, bool(spikes.any())


def _even(time: Array, values: Array, grid: Array, step: float) -> tuple[Array, float]:
    """`values` on `grid`, less their mean and with zero in long gaps, and the share that is missing."""
    if len(time) < 4:
        return np.zeros(len(grid)), 1.0
    values = values - values.mean()
    if len(time) == len(grid) and np.abs(time - grid).max() < 0.05 * step:
        return values, 0.0
    from scipy.interpolate import CubicSpline

    bounds = np.concatenate([[grid[0] - step], time, [grid[-1] + step]])
    after = np.searchsorted(bounds, grid).clip(1, len(bounds) - 1)
    gap, nearest = (
        bounds[after] - bounds[after - 1],
        np.minimum(bounds[after] - grid, grid - bounds[after - 1]),
    )
    missing = (gap > max(_BRIDGED, 2.5 * step)) & (nearest > step / 2)
    return np.where(missing, 0, CubicSpline(time, values)(grid.clip(time[0], time[-1]))), float(missing.mean())


def _motions(time: Array, channels: dict[str, Array], flags: list[Flag]) -> Motions | None:
    step = _sample_step(time)
    if time[-1] - time[0] > 2 * step * len(time) or step > 1 / _LOWEST_RATE:
        flags.append(Flag("gaps", f"most of the window has fewer than {_LOWEST_RATE} samples a second"))
        return None
    grid = np.linspace(time[0], time[-1], round((time[-1] - time[0]) / step) + 1)
    series, present = np.zeros((3, 1, len(grid))), [motion for motion in MOTIONS if motion in channels]
    for motion in present:
        # An angle can rest at one reading in seas from ahead or abeam.
        valid, spikes = _valid(channels[motion], step, can_rest=motion != present[0])
        values, missing = _even(time[valid], channels[motion][valid], grid, step)
        series[MOTIONS.index(motion), 0] = values
        if spikes:
            flags.append(Flag("spikes", f"spikes in {motion} were left out", ()))
        if missing:
            text = f"{motion} is missing or stuck for {missing:.1%} of the window"
            flags.append(Flag("gaps", text) if missing > _MOST_MISSING else Flag("gaps", text, ()))
        if np.abs(values).max() > _LARGEST[motion]:
            flags.append(Flag("implausible", f"{motion} is larger than any at sea; check its unit"))
    if any(flag.withholds for flag in flags):
        return None
    power = np.abs(fft.rfft(series[MOTIONS.index(present[0]), 0])) ** 2
    # White noise has 15% of its variance this close to the Nyquist frequency, and resolved waves next to none.
    if power[int(0.85 * len(power)) :].sum() > 0.08 * power.sum():
        flags.append(Flag("no-waves", f"{present[0]} is mostly noise, or is sampled too slowly for these waves"))
        return None
    return Motions.whole(series, 1 / (grid[1] - grid[0]))


def _finite(channels: dict[str, Array], name: str) -> Array | None:
    """A channel's values, if it has them for most of the window. Speed and heading may be logged more slowly."""
    if name not in channels:
        return None
    known = np.isfinite(channels[name])
    tenths = sum(part.any() for part in np.array_split(known, 10))
    return channels[name][known] if tenths >= 9 else None


def _window(log: Log, rows: slice, start: float, end: float) -> Window:
    flags: list[Flag] = []
    time, channels = log.time[rows], {name: values[rows] for name, values in log.channels.items()}
    if len(time) < 2 or time[-1] - time[0] < 0.98 * SHORTEST_WINDOW:
        return Window(start, end, None, None, None, None, [Flag("gaps", "the window holds under five minutes")])
    motions, speed, heading, swing = _motions(time, channels, flags), None, None, None
    if (speeds := _finite(channels, "speed")) is not None:
        # Means over a tenth of the window leave out the surge in each wave.
        means = [part.mean() for part in np.array_split(speeds, min(10, len(speeds)))]
        speed = float(speeds.mean())
        if np.std(means) > 0.2 + 0.1 * abs(speed):
            flags.append(Flag("speed-changes", "the speed is not steady; try a shorter --window"))
        if log.speed_over_ground:
            flags.append(Flag("assumed", "there is no current, since the speed is over ground", ()))
    # Yaw and course show a turn, but not where the bow points. A course means nothing at rest.
    for name in ("heading", "yaw", *(["course"] if (speed or 0) > _STEERAGE else [])):
        if (angles := _finite(channels, name)) is not None:
            mean = np.exp(1j * angles).mean()
            swing = float(np.degrees(np.sqrt(2 * max(1 - abs(mean), 0))))
            heading = float(np.angle(mean, deg=True) % 360) if name == "heading" else None
    return Window(start, end, motions, speed, heading, swing, flags)


def windows(log: Log, length: float | None) -> Iterator[Window]:
    """Consecutive windows of `length` seconds, or the whole log. A leftover of five minutes or more is one too."""
    step = _sample_step(log.time)
    first, span = float(log.time[0]), float(log.time[-1] - log.time[0]) + step
    if span < SHORTEST_WINDOW - step / 2:
        raise InputError(f"{log.name}: covers {span:.3g} s, and a sea state needs five minutes. Check the time's unit.")
    if step > 1 / _LOWEST_RATE:
        raise InputError(f"{log.name}: has a sample every {step:.3g} s, too few for waves. Check the time's unit.")
    length = min(length or span, span)
    numbers, starts = np.unique((log.time - first + step / 2) // length, return_index=True)
    for number, start, stop in zip(numbers, starts, [*starts[1:], len(log.time)], strict=True):
        offset = float(number * length)
        if span - offset >= SHORTEST_WINDOW - step / 2:
            begins, ends = (
                max(first + offset, log.time[start] - step),
                min(first + offset + length, log.time[stop - 1] + 2 * step, first + span),
            )
            yield _window(log, slice(start, stop), float(begins), float(ends))
