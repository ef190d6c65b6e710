"""A window's mean true wind, from the best that its log has."""

from typing import NamedTuple

import numpy as np

from seastate_core.logs.cleaning.grid import Grid
from seastate_core.logs.cleaning.stamps import in_order
from seastate_core.logs.samples import Array
from seastate_core.logs.windows.window import Wind, Window

# In m/s: no wind is stronger, and no gust is further from the median. Loggers write such numbers for a missing value.
_STRONGEST, _WILDEST = 80.0, 30.0
_WIDEST_ANGLE = np.radians(360.5)
# A reading that holds for this many seconds is frozen. A logger may well repeat a mean over a minute or two.
_FROZEN = 290.0
# A sensor must have readings in this share of the window's minutes.
_LEAST_SHARE = 0.5
# More readings than this add nothing to a mean.
_ENOUGH = 2000


class _Readings(NamedTuple):
    """`time` is on the grid's clock. The `values` of a wind vector are complex, and point to where it comes from."""

    time: Array
    values: Array


def _if_enough(grid: Grid, time: Array, values: Array) -> _Readings | None:
    minutes = len(np.unique(time // 60))
    return _Readings(time, values) if minutes >= _LEAST_SHARE * np.ptp(grid.time) / 60 else None


def _sound(grid: Grid, name: str) -> _Readings | None:
    """A channel less its impossible and frozen readings, if enough are left."""
    time, values = grid.samples.track(name)
    is_speed = name in ("tws", "aws")
    possible = (values >= 0) & (values < _STRONGEST) if is_speed else np.abs(values) < _WIDEST_ANGLE
    time, values = time[possible], values[possible]
    rows = in_order(time)
    time, values = time[rows], values[rows]
    if not len(values) or not np.ptp(values):
        return None
    changes = np.diff(values, prepend=np.nan) != 0
    held = np.diff(time[changes], append=time[-1])[changes.cumsum() - 1]
    sound = held < _FROZEN
    if is_speed:
        sound &= np.abs(values - np.median(values)) < _WILDEST
    time, values = grid.closed(time[sound], values[sound])
    stride = len(time) // _ENOUGH + 1
    return _if_enough(grid, time[::stride], values[::stride])


def _vector(grid: Grid, speed: _Readings | None, angle_name: str) -> _Readings | None:
    """Each reading of `speed`, with the angle that was read at about the same time."""
    if speed is None or (angle := _sound(grid, angle_name)) is None:
        return None
    paired = np.isin(speed.time // 60, angle.time // 60)
    time = speed.time[paired]
    nearest = np.searchsorted((angle.time[1:] + angle.time[:-1]) / 2, time)
    return _if_enough(grid, time, speed.values[paired] * np.exp(1j * angle.values[nearest]))


def _less_headwind(grid: Grid, window: Window, *, moored: bool) -> _Readings | None:
    """The true wind from the bow, which is the apparent wind less that of the vessel's own speed."""
    if (window.speed is None and not moored) or (apparent := _vector(grid, _sound(grid, "aws"), "awa")) is None:
        return None
    headwind = (window.speed or 0) if window.speeds is None else np.interp(apparent.time, grid.time, window.speeds)
    return _Readings(apparent.time, apparent.values - headwind)


def _mean(vectors: Array, *, on_compass: bool) -> Wind:
    direction = float(np.angle(vectors.mean(), deg=True) % 360) if on_compass else None
    return Wind(float(np.abs(vectors).mean()), direction)


def mean_wind(grid: Grid, window: Window, *, moored: bool) -> Wind | None:
    """The mean of the true wind's speed, and the direction of its mean vector. The `window` is on the `grid`."""
    speed = _sound(grid, "tws")
    if from_north := _vector(grid, speed, "twd"):
        return _mean(from_north.values, on_compass=True)
    if from_bow := _vector(grid, speed, "twa") or _less_headwind(grid, window, moored=moored):
        yaw = 0 if window.yaw is None else np.interp(from_bow.time, grid.time, window.yaw)
        return _mean(from_bow.values * np.exp(1j * yaw), on_compass=window.yaw is not None)
    return _mean(speed.values, on_compass=False) if speed else None
