"""A vessel's response, of whichever kind."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.arguments import as_axis, over_axes, refuses_lists
from seastate_core.errors import InputError
from seastate_core.quantities import FASTEST, QUANTITIES, ROWS, SMALLEST, Quantity
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.formats.registry import read_table
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.responses.solved import Solved
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_kernels.jit import Array

if TYPE_CHECKING:
    import xarray as xr

_MOST_WAVES = 20_000_000
_PER_METRE = {name: Quantity(f"{QUANTITIES[name].units}/m", QUANTITIES[name].long_name) for name in ROWS}


@lru_cache(maxsize=8)
def response_of(vessel: Vessel) -> Response:
    if vessel.response.file is None:
        return ClosedForm(vessel) if vessel.is_closed_form or vessel.follows_surface else Solved(vessel)
    return Tabulated(vessel, read_table(vessel.response.file.path, vessel.response, roll_damping=vessel.roll_damping))


def in_waves(
    vessel: Vessel, *, omega: Array, wave_heading: Array, speed: float, depth: float | None
) -> dict[str, Array]:
    """What `response` gives, as plain arrays."""
    model = response_of(vessel)
    if not (np.all((omega > 0) & (omega <= 100)) and np.all(abs(wave_heading) < 1e6)):
        raise InputError("Give omega above 0 and up to 100 rad/s, and the wave heading in degrees.")
    if not 0 <= speed <= FASTEST or not (depth is None or SMALLEST <= depth < np.inf):
        raise InputError(f"Give a speed from 0 to {FASTEST} m/s, and a depth above 0.")
    model.check(speeds=(speed, speed), depth=depth, motions=())
    if omega.max() > model.highest * (1 + 1e-6):
        raise InputError(f"{vessel.name}: the table ends at {model.highest:.3g} rad/s, where it still moves.")
    heading = np.radians(wave_heading).reshape(wave_heading.shape + (1,) * omega.ndim)
    return model.at(omega=omega, wave_heading=heading, speed=speed, depth=depth)


@refuses_lists
def response(
    vessel: Vessel | PathLike,
    *,
    omega: ArrayLike,
    wave_heading: ArrayLike,
    speed: ArrayLike = 0.0,
    depth: float | None = None,
) -> "xr.Dataset":
    """Complex motions at the sensor, in m or rad per metre of wave. A positive phase is a lead.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        omega, wave_heading: The wave's own frequency in rad/s; in degrees, 180 in head seas. A list is an axis.
        speed: In m/s, or as "5kn". A list is an axis.
        depth: Of the water, in m. The default is deep, or the table's.
    """
    vessel, waves = (
        load_vessel(vessel),
        {"wave_heading": as_axis("wave_heading", wave_heading), "omega": as_axis("omega", omega)},
    )
    if np.size(speed) * waves["omega"].size * waves["wave_heading"].size > _MOST_WAVES:
        raise InputError(f"Give up to {_MOST_WAVES:,} combinations of omega, wave_heading and speed.")
    found = over_axes(partial(in_waves, vessel, depth=depth, **waves), {"speed": speed}, waves, _PER_METRE)
    return found.astype(complex).assign_attrs(vessel=vessel.name)
