"""The motions to expect in a given sea: the response's spectrum, integrated without drawing a record."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.arguments import as_axis, over_axes, refuses_lists
from seastate_core.errors import InputError
from seastate_core.quantities import SKIPPING_FROUDE
from seastate_core.seakeeping.motions import RMS, WaveCells, in_hull_axes, rms_motions
from seastate_core.simulation.sources import make_source
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Sea
from seastate_core.waves.systems import SPAN, Systems
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.waves import OMEGA_P

if TYPE_CHECKING:
    import xarray as xr

WAVE_HEADINGS = tuple(range(0, 181, 15))
# Steps of 0.4% resolve a resonance with 1% of critical damping.
_FREQUENCIES = 700
# From this Froude number on, a hull climbs its own bow wave and its trim changes.
_HUMP_FROUDE = 0.45
_OFFSETS = np.radians(np.arange(-177, 180, 3.0))


def _cells(sea: Sea) -> WaveCells:
    """The sea's one system, over the frequencies that a simulation takes, with its mean direction from astern."""
    system = Systems(sea, 0, range(1))
    omega = system.table[0, 0, OMEGA_P] * np.geomspace(SPAN[0], SPAN[1], _FREQUENCIES)
    offsets = _OFFSETS if sea.spreading else np.zeros(1)
    shares = np.cos(offsets / 2) ** (2 * sea.spreading[0] if sea.spreading else 0)
    variance = np.outer(system.density(omega[None])[0] * np.gradient(omega), shares / shares.sum())
    return WaveCells(omega[:, None, None], offsets, variance[:, None], np.zeros(len(omega)), sea.depth)


def _check_speed(response: Response, sea: Sea) -> None:
    """A table's own speeds are its solver's to vouch for."""
    if not response.length or math.isfinite(response.speeds[1]):
        return
    follows = response.follows(sea.highest_peak)
    fastest = (SKIPPING_FROUDE if follows else _HUMP_FROUDE) * math.sqrt(GRAVITY * response.length)
    if sea.speed[0] > fastest:
        raise InputError(
            f"{response.vessel.name}: at {sea.speed[0]:.3g} m/s it is beyond linear theory for displacement hulls. "
            f"In this sea, keep `speed` below {fastest:.3g} m/s, or give a table made for higher speeds."
        )


def in_sea(vessel: Vessel, headings: Array, *, depth: float | None, **values: object) -> dict[str, Array]:
    """What `expected_motions` gives for one sea, as plain arrays. `values` are the sea's other fields."""
    response = response_of(in_hull_axes(vessel))
    if not (0 < headings.size <= 361 and np.all(abs(headings) <= 360)):
        raise InputError("Give up to 361 wave headings, in degrees from -360 to 360.")
    values |= {"name": "given", "rate": 20, "depth": response.depth if depth is None else depth}
    sea = Sea.parse(values, "The sea")
    names = make_source(response.vessel, sea, 0, response.motions).motions
    _check_speed(response, sea)
    found = rms_motions(response, _cells(sea), names, speed=sea.speed[0], turns=np.radians(headings))
    return {name: rms for name, (rms, _) in found.items() if name in names or "heave" in names}


@refuses_lists
def expected_motions(
    vessel: Vessel | PathLike,
    *,
    hs: ArrayLike,
    tp: ArrayLike | None = None,
    t1: ArrayLike | None = None,
    wave_heading: ArrayLike = WAVE_HEADINGS,
    speed: ArrayLike = 0.0,
    gamma: float = 3.3,
    spreading: float = 10.0,
    depth: float | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
) -> "xr.Dataset":
    """Each motion's RMS in m or degrees, and the vertical acceleration's in m/s², in a JONSWAP sea.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        hs, tp, t1: The significant wave height in m, and the peak or the mean period in s. A list is an axis.
        wave_heading, speed: In degrees, 180 in head seas; in m/s, or as "5kn". A list is an axis.
        gamma, spreading: JONSWAP's peakedness; the s of cos^2s spreading, which is infinite for long crests.
        depth: Of the water, in m. The default is deep, or the table's.
        position, roll_damping: In place of the vessel's: m forward, to port and up; and a share of critical damping.
    """
    vessel = load_vessel(vessel, roll_damping=roll_damping, position=position)
    headings = as_axis("wave_heading", wave_heading).ravel()
    one_sea = partial(in_sea, vessel, headings, gamma=gamma, spreading=spreading, depth=depth)
    found = over_axes(one_sea, {"hs": hs, "tp": tp, "t1": t1, "speed": speed}, {"wave_heading": headings}, RMS)
    return found.assign_attrs(vessel=vessel.name)
