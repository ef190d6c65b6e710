"""Which of a window's motions are fitted, and in which axes."""

from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.bands import DISPLACEMENT, TILT, Bands, measure
from seastate_core.estimation.fit.hulls import follows
from seastate_core.estimation.rules import SPEED_MARGIN
from seastate_core.logs.windows.window import Window
from seastate_core.vessels.responses.base import Response

# A smaller swing, in degrees, is the yaw in each wave.
_SPINNING = 8.0


class Channels(NamedTuple):
    """Motions in `earth` axes are those of a vessel that heads north. A `turning` hull's are only its heave."""

    bands: Bands
    earth: bool = False
    turning: bool = False


def choose_channels(window: Window, response: Response, speed: float | None) -> Channels | None:
    """None if the response has none of the window's motions, or if a turn spoils them all."""
    series = {name: window.series[name] for name in TILT if name in window.series and name in response.motions}
    if not series:
        return None
    bands, swing = measure(series, TILT, window.rate, window.lowest), window.swing or 0
    small, centred = follows(response, bands), not any(response.vessel.sensor.offset[:2])
    # Such a hull answers alike to waves from every side, wherever it points.
    if small and speed is not None and speed < SPEED_MARGIN:
        orbits = {"north", "east"} <= window.series.keys() and {"roll", "pitch"} <= set(response.motions)
        if orbits and centred and "heave" in series and response.vessel.sensor.rotation == (0, 0, 0):
            earth = {"heave": series["heave"], "west": -window.series["east"], "south": -window.series["north"]}
            return Channels(measure(earth, DISPLACEMENT, window.rate, window.lowest).without_phases(), earth=True)
        if swing > _SPINNING and centred and window.yaw is not None and {"roll", "pitch"} <= series.keys():
            tilt = (series["roll"] + 1j * series["pitch"]) * np.exp(-1j * window.yaw)
            earth = series | {"roll": tilt.real, "pitch": tilt.imag}
            turned = measure(earth, TILT, window.rate, window.lowest)
            return Channels(turned.without_phases() if response.vessel.follows_surface else turned, earth=True)
    if not window.turns:
        return Channels(bands.without_phases() if centred and response.vessel.follows_surface else bands)
    if small and "heave" in series:
        return Channels(measure({"heave": series["heave"]}, TILT, window.rate, window.lowest), turning=True)
    return None
