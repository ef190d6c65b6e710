"""A vessel's response, of whichever kind."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.errors import InputError
from seastate_core.outputs import PathLike
from seastate_core.quantities import QUANTITIES
from seastate_core.vessels.closed_form import ClosedForm
from seastate_core.vessels.response import Response
from seastate_core.vessels.vessel import Vessel, load_vessel

if TYPE_CHECKING:
    import xarray as xr


@lru_cache(maxsize=8)
def response_of(vessel: Vessel) -> Response:
    if vessel.response.file is None:
        return ClosedForm(vessel)
    from seastate_core.vessels.formats.registry import read_table
    from seastate_core.vessels.tabulated import Tabulated

    return Tabulated(vessel, read_table(vessel.response.file.path, vessel.response, roll_damping=vessel.roll_damping))


def response(
    vessel: Vessel | PathLike,
    *,
    omega: ArrayLike,
    wave_heading: ArrayLike,
    speed: float = 0.0,
    depth: float | None = None,
) -> "xr.Dataset":
    """Complex motions at the sensor per metre of wave, on (`wave_heading` in degrees, `omega` in rad/s)."""
    import xarray as xr

    model = response_of(load_vessel(vessel))
    axes = {"wave_heading": np.asarray(wave_heading, float), "omega": np.asarray(omega, float)}
    if not (np.all((axes["omega"] > 0) & (axes["omega"] <= 100)) and np.isfinite(axes["wave_heading"]).all()):
        raise InputError("Give omega above 0 and up to 100 rad/s, and the wave heading in degrees.")
    if not 0 <= speed <= 30 or not (depth is None or 0 < depth < np.inf):
        raise InputError("Give a speed from 0 to 30 m/s, and a depth above 0.")
    model.check(speeds=(speed, speed), depth=depth, motions=())
    if axes["omega"].max() > model.highest * (1 + 1e-6):
        raise InputError(f"{model.vessel.name}: the table ends at {model.highest:.3g} rad/s, where it still moves.")
    dims = [name for name, axis in axes.items() if axis.ndim]
    heading = np.radians(axes["wave_heading"]).reshape(axes["wave_heading"].shape + (1,) * axes["omega"].ndim)
    motions = model.at(omega=axes["omega"], wave_heading=heading, speed=speed, depth=depth)
    return xr.Dataset(
        {
            name: (dims, values.astype(complex), {"units": f"{QUANTITIES[name].units}/m"})
            for name, values in motions.items()
        },
        {name: ((name,) * axis.ndim, axis, QUANTITIES[name]._asdict()) for name, axis in axes.items()},
        {"vessel": model.vessel.name, "speed": speed},
    )
