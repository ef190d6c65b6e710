"""What the fit keeps of a window: which of its motions are used, in which axes, and their cross-spectra."""

from dataclasses import dataclass, replace

import numpy as np

from seastate_core.estimation.fit.bands import DISPLACEMENT, TILT, Bands, measure
from seastate_core.estimation.fit.legs import Leg, legs_of
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.terms import HEAVE
from seastate_core.estimation.results.result import WINDOW
from seastate_core.estimation.rules import SPEED_MARGIN, steady_course
from seastate_core.logs.windows.navigation import UNSTEADY
from seastate_core.logs.windows.window import Window
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.vessel import Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A smaller swing, in degrees, is the yaw in each wave.
_SPINNING = 8.0
# In radians. Legs that swing by more than this cannot show a direction.
_BLURRED = 0.7
# Angles this many times too large or too small for the heave are not those of waves.
WRONG_UNIT = 8.0
# The hull's length over the wave's, about which distrust sets in.
_DISTRUSTED = 1.7


@dataclass(frozen=True)
class Observation:
    """The `window` has no series. Motions in `earth` axes are those of a vessel that heads north.

    A speed is `frozen` if the log has one value for it throughout. It `has_compass` if it has a heading that is not
    frozen so. `place` counts the windows of a chain.
    """

    window: Window
    bands: Bands
    legs: tuple[Leg, ...]
    earth: bool = False
    frozen: bool = False
    has_compass: bool = True
    place: int = 0

    @property
    def hours(self) -> float:
        return (self.window.start + self.window.end) / 7200

    @property
    def heading(self) -> float:
        """In radians, of the axes in which the sea is fitted."""
        return 0.0 if self.earth else float(np.radians(self.window.heading or 0))

    @property
    def speed(self) -> float | None:
        return self.window.speed

    @property
    def seconds(self) -> float:
        return self.window.end - self.window.start

    def among(self, seconds: float) -> "Observation":
        """With less distrust, as a log of this length can show the errors of the response."""
        return replace(self, bands=replace(self.bands, distrust=self.bands.distrust / max(seconds / WINDOW, 1)))

    @property
    def has_current(self) -> bool:
        return self.window.speed_source == "ground"


def is_tabulated(response: Response, speed: float | None) -> bool:
    """Whether a table has this speed. Beyond its own, it rests on a stand-in hull."""
    return isinstance(response, Tabulated) and (speed or 0) < response.table.speed[-1] + SPEED_MARGIN


def _distrust(bands: Bands, response: Response, speed: float | None) -> Array:
    """It follows from the vessel as it is stated, so that every reading is weighed on the same likelihood."""
    squared = (bands.centres[:, None] ** 2 * response.length / (2 * np.pi * GRAVITY)) ** 2
    priors = PRIORS.table if is_tabulated(response, speed) else PRIORS.stand_in
    return np.asarray((squared / (_DISTRUSTED**2 + squared)) ** 2 * priors.distrust)


def _lies_still(bands: Bands) -> bool:
    """Whether the angles are far too small for the heave. Accelerations would then pass vibration off as orbits."""
    slopes = bands.weights @ (bands.terms[:, HEAVE] * (bands.centres**2 / GRAVITY) ** 2)
    return bool(bands.present.all() and WRONG_UNIT**2 * bands.weights @ bands.terms[:, 1:3].sum(axis=1) < slopes)


def _in_earth_axes(window: Window, vessel: Vessel, response: Response, legs: tuple[Leg, ...]) -> Bands | None:
    """For a small hull at rest, which answers alike to waves from every side."""
    series = window.series
    if any(vessel.sensor.offset[:2]) or not {"roll", "pitch"} <= set(response.motions):
        return None
    if {"heave", "north", "east"} <= series.keys() and vessel.sensor.rotation == (0, 0, 0):
        orbits = {"heave": series["heave"], "west": -series["east"], "south": -series["north"]}
        return measure(orbits, DISPLACEMENT, window.rate, window.lowest).without_phases()
    # A boat's roll differs from its pitch, so it stays in its own axes while it can.
    spins = (
        (window.swing or 0) > _SPINNING if vessel.follows_surface else max(leg.yaws.std() for leg in legs) > _BLURRED
    )
    if not (spins and window.yaw is not None and {"roll", "pitch"} <= series.keys()):
        return None
    tilt = (series["roll"] + 1j * series["pitch"]) * np.exp(-1j * window.yaw)
    return measure(series | {"roll": tilt.real, "pitch": tilt.imag}, TILT, window.rate, window.lowest).without_phases()


def _is_frozen(track: Array) -> bool:
    return bool(np.ptp(track) < 1e-6)


def observe(window: Window, vessel: Vessel, response: Response) -> Observation | None:
    """None if the `response` has none of the window's motions."""
    series = {name: window.series[name] for name in TILT if name in window.series and name in response.motions}
    if not series:
        return None
    legs, steady = legs_of(window)
    bands = measure(series, TILT, window.rate, window.lowest, [leg.stretches for leg in legs])
    flags = [flag for flag in window.flags if not (steady and flag == UNSTEADY)]
    bare = replace(window, series={}, yaw=None, speeds=None, flags=flags)
    at_rest = window.speed is not None and window.speed < SPEED_MARGIN
    if (
        at_rest
        and not _lies_still(bands)
        and response.follows(bands.mean_frequency)
        and (earth := _in_earth_axes(window, vessel, response, legs))
    ):
        return Observation(bare, earth, (Leg(speed=window.speed),), earth=True)
    flags += steady_course(window, vessel)
    if vessel.follows_surface and not any(vessel.sensor.offset[:2]):
        bands = bands.without_phases()
    bands = replace(bands, distrust=_distrust(bands, response, window.speed))
    frozen = window.speeds is not None and _is_frozen(window.speeds)
    has_compass = window.yaw is not None and not _is_frozen(window.yaw)
    return Observation(bare, bands, legs, frozen=frozen, has_compass=has_compass)
