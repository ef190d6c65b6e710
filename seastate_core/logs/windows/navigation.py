"""A window's speed and heading, from the best that its log has, and the parts of it in which they are steady."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from seastate_core.flags import Flag, FlagCode, assumed
from seastate_core.logs.cleaning.stamps import in_order
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Array, Samples
from seastate_core.logs.windows.window import STEADY_DEGREES, Window
from seastate_core.quantities import SHORTEST_WINDOW

# In m/s. A course means nothing at a lower speed.
_STEERAGE = 0.5
_PARTS = 10
UNSTEADY = Flag(FlagCode.SPEED_CHANGES, "the speed is not steady")
NO_CURRENT = assumed("there is no current, since the speed is over ground")
ALONG_THE_COURSE = assumed("the bow points along the course over ground, since the log has no heading")
# Means over this many seconds leave out the yaw in each wave. A leg's all lie within this many degrees.
_HEADING_SECONDS, _HEADING_RANGE = 20.0, 20.0
# Means over this many seconds show a change of speed, and little of the surge in each wave.
_SPEED_SECONDS = 30.0


class SpeedTrack(NamedTuple):
    """`speeds` are in m/s, through the water or over the ground."""

    time: Array
    speeds: Array
    source: Literal["water", "ground"]


class Compass(NamedTuple):
    """`angles` are unwrapped. `source` is the channel, and "turn" if their zero is unknown."""

    time: Array
    angles: Array
    source: str

    @property
    def heading(self) -> float | None:
        return None if self.source == "turn" else float(np.degrees(np.angle(self._mean())) % 360)

    @property
    def swing(self) -> float:
        return float(np.degrees(np.sqrt(2 * max(1 - abs(self._mean()), 0))))

    def _mean(self) -> complex:
        return complex(np.cos(self.angles).mean(), np.sin(self.angles).mean())


def _throughout(samples: Samples, name: str) -> tuple[Array, Array] | None:
    """A channel, if it is there for most of the time that anything is. It may be logged slowly."""
    if not samples.has(name):
        return None
    known = np.isfinite(samples.channels[name])
    if not known.all() and sum(part.any() for part in np.array_split(known, _PARTS)) < 0.8 * _PARTS:
        return None
    time, values = samples.track(name)
    rows = in_order(time)
    return time[rows], values[rows]


def speed_track(samples: Samples) -> SpeedTrack | None:
    """The best channel of speed, less any wild values."""
    water, ground = (_throughout(samples, name) for name in ("stw", "sog"))
    # A fouled or idle log reads exactly zero.
    if water and ground and not water[1].any() and np.median(ground[1]) > 1:
        water = None
    if not (track := water or ground):
        return None
    tame = np.abs(track[1] - np.median(track[1])) < 15
    return SpeedTrack(track[0][tame], track[1][tame], "water" if water else "ground")


def mean_speed(track: SpeedTrack, flags: list[Flag]) -> float | None:
    speeds = track.speeds
    # Means over a tenth of the window leave out the surge in each wave.
    means = [part.mean() for part in np.array_split(speeds, min(_PARTS, len(speeds)))] if len(speeds) else [0, np.inf]
    if not np.ptp(means) < 100 or np.std(means) > 0.2 + 0.1 * abs(np.mean(means)):
        flags.append(UNSTEADY)
    if track.source == "ground":
        flags.append(NO_CURRENT)
    return float(speeds.mean()) if len(speeds) else None


def find_compass(samples: Samples, speed: float | None) -> Compass | None:
    names = ["true", "heading", "magnetic", "yaw", *(["course"] if (speed or 0) > _STEERAGE else []), "turn"]
    found = [(name, track) for name in names if (track := _throughout(samples, name))]
    # A sensor with no heading sends zeros. A column named heading is taken at its word.
    found = [(name, track) for name, track in found if name == "heading" or track[1].any() or len(found) == 1]
    for name, (time, angles) in found:
        jumps = np.abs(np.diff(angles)).max(initial=0) > np.pi
        return Compass(time, np.unwrap(angles) if jumps else angles, name)
    return None


def to_true_north(compass: Compass, samples: Samples, options: LogOptions, flags: list[Flag]) -> Compass:
    """The compass with the declination added where it needs that, and a flag for what stands in for a true heading."""
    declination = None if options.declination is None else float(np.radians(options.declination))
    magnetic = compass.source in ("magnetic", "magnetometer")
    if magnetic and declination is None and samples.has("variation"):
        declination = float(np.median(samples.track("variation")[1]))
    if compass.source == "course":
        flags.append(ALONG_THE_COURSE)
    elif compass.source == "magnetometer":
        flags.append(assumed("the magnetometer is calibrated, since the heading is from it"))
    if declination is None and magnetic:
        flags.append(assumed("directions are from magnetic north; pass `declination` for true north"))
    elif declination is None and compass.source == "yaw":
        flags.append(assumed("yaw is the compass heading; if it is magnetic, pass `declination`"))
    if declination is None or compass.source in ("true", "course", "turn"):
        return compass
    return compass._replace(angles=compass.angles + declination)


def _steady_runs(means: Array, allowed: Callable[[Array], Array | float], least: int) -> list[tuple[int, int]]:
    """The starts and stops of the runs of `least` means or more whose range is what is `allowed` at their middle."""
    runs, first = [], 0
    while first < len(means):
        low, high = np.minimum.accumulate(means[first:]), np.maximum.accumulate(means[first:])
        count = int(np.append(high - low <= allowed((low + high) / 2), False).argmin())
        if count >= least:
            runs.append((first, first + count))
        first += count if count >= least else 1
    return runs


def steady_speeds(samples: Samples, start: float, end: float) -> list[tuple[float, float]]:
    """The starts and ends of the stretches of five minutes or more at one speed."""
    if not (found := speed_track(samples)) or not len(found.speeds):
        return []
    time, speeds, _ = found
    edges = start + _SPEED_SECONDS * np.arange((end - start + 0.5) // _SPEED_SECONDS + 1)
    distance = np.concatenate([[0], np.cumsum(speeds[:-1] * np.diff(time))])
    with np.errstate(invalid="ignore"):
        means = np.diff(np.interp(edges, time, distance)) / np.diff(edges.clip(time[0], time[-1]))
    runs = _steady_runs(means, lambda speed: 0.25 + 0.1 * np.abs(speed), math.ceil(SHORTEST_WINDOW / _SPEED_SECONDS))
    return [(float(edges[first]), min(float(edges[stop]), end)) for first, stop in runs]


def _leg(window: Window, rows: slice) -> Window:
    assert window.yaw is not None
    mean = np.exp(1j * window.yaw[rows]).mean()
    speeds = None if window.speeds is None else window.speeds[rows]
    return replace(
        window, start=window.start + rows.start / window.rate, end=window.start + rows.stop / window.rate,
        series={name: values[rows] - values[rows].mean() for name, values in window.series.items()},
        yaw=window.yaw[rows], heading=float(np.angle(mean, deg=True) % 360),
        speeds=speeds, speed=window.speed if speeds is None else float(speeds.mean()),
        swing=min(float(np.degrees(np.std(window.yaw[rows]))), STEADY_DEGREES),
        flags=[*window.flags, Flag(FlagCode.TURNING, "the vessel turned, so this is one steady leg of the window", ())],
    )  # fmt: skip


def steady_legs(window: Window) -> list[Window]:
    """The stretches of five minutes or more on one heading."""
    if window.yaw is None:
        return []
    size = round(_HEADING_SECONDS * window.rate)
    means = np.degrees(window.yaw[: len(window.yaw) // size * size].reshape(-1, size).mean(axis=1))
    runs = _steady_runs(means, lambda _: _HEADING_RANGE, math.ceil((SHORTEST_WINDOW * window.rate - 1) / size))
    return [_leg(window, slice(first * size, stop * size)) for first, stop in runs]
