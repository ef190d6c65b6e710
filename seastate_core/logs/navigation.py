"""A window's speed and heading, from the best that its log has."""

from typing import NamedTuple

import numpy as np

from seastate_core.logs.flags import Flag, assumed
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Array, Samples
from seastate_core.logs.stamps import in_order

# In m/s. A course means nothing at a lower speed.
_STEERAGE = 0.5
_PARTS = 10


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


def find_speed(samples: Samples, flags: list[Flag]) -> float | None:
    water, ground = (_throughout(samples, name) for name in ("stw", "sog"))
    # A fouled or idle log reads exactly zero.
    if water and ground and not water[1].any() and np.median(ground[1]) > 1:
        water = None
    if not (track := water or ground):
        return None
    speeds = track[1][np.abs(track[1] - np.median(track[1])) < 15]
    # Means over a tenth of the window leave out the surge in each wave.
    means = [part.mean() for part in np.array_split(speeds, min(_PARTS, len(speeds)))] if len(speeds) else [0, np.inf]
    if not np.ptp(means) < 100 or np.std(means) > 0.2 + 0.1 * abs(np.mean(means)):
        flags.append(Flag("speed-changes", "the speed is not steady; try a shorter --window"))
    if not water:
        flags.append(assumed("there is no current, since the speed is over ground"))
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
        flags.append(assumed("the bow points along the course over ground, since the log has no heading"))
    elif compass.source == "magnetometer":
        flags.append(assumed("the magnetometer is calibrated, since the heading is from it"))
    if declination is None and magnetic:
        flags.append(assumed("directions are from magnetic north; pass --declination for true north"))
    elif declination is None and compass.source == "yaw":
        flags.append(assumed("yaw is the compass heading; if it is magnetic, pass --declination"))
    if declination is None or compass.source in ("true", "course", "turn"):
        return compass
    return compass._replace(angles=compass.angles + declination)
