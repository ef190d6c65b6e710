"""The motions to expect at other headings and speeds, in the sea that was estimated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from seastate_core.errors import InputError
from seastate_core.estimation.fit.estimator import DISPLACING
from seastate_core.estimation.fit.hulls import ShapedHull
from seastate_core.estimation.results import Result
from seastate_core.estimation.seakeeping import variances
from seastate_core.estimation.spectrum import Spectrum
from seastate_core.outputs import PathLike
from seastate_core.quantities import MOTIONS, QUANTITIES, SPEED_UNITS, Quantity, parse_speed
from seastate_core.vessels.response import Response
from seastate_core.vessels.responses import response_of
from seastate_core.vessels.vessel import Mounting, Vessel, load_vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

if TYPE_CHECKING:
    import xarray as xr

FORECASTS = {
    "roll": Quantity("degree", "RMS roll"),
    "pitch": Quantity("degree", "RMS pitch"),
    "acceleration": Quantity("m/s²", "RMS vertical acceleration"),
}
HEADINGS = np.arange(0.0, 360, 15)
KNOT = SPEED_UNITS["kn"]
# The speeds are round numbers of knots, in this many steps at most.
_STEPS, _MOST_SPEEDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20), 5
# A motion is withheld if more than this share of it comes from waves that the vessel did not feel.
_MOSTLY = 0.5


class Withheld(InputError):
    """The estimate cannot support a forecast. The message says why."""


@dataclass(frozen=True)
class Forecast:
    """Standard deviations (`FORECASTS`, speed, heading), NaN where withheld, and the share of each that is
    `extrapolated`. `speeds` are in m/s, and `headings` on the compass. The acceleration is that at `position`.
    """

    speeds: Array
    headings: Array
    motions: Array
    extrapolated: Array
    position: tuple[float, float, float]

    def nearest(self, speed: float) -> "Forecast":
        """The same at one of its speeds."""
        one = [int(np.abs(self.speeds - speed).argmin())]
        return Forecast(self.speeds[one], self.headings, self.motions[:, one], self.extrapolated[:, one], self.position)

    def as_dataset(self) -> "xr.Dataset":
        import xarray as xr

        dims, variables = ("speed", "heading"), dict[str, Any]()
        for (name, quantity), values, share in zip(FORECASTS.items(), self.motions, self.extrapolated, strict=True):
            about = {"units": "1", "long_name": f"share of the {quantity.long_name} from waves that were not felt"}
            variables |= {name: (dims, values, quantity._asdict()), f"{name}_extrapolated": (dims, share, about)}
        coords = {
            "speed": ("speed", self.speeds, QUANTITIES["speed"]._asdict()),
            "heading": ("heading", self.headings, {"units": "degree", "long_name": "compass heading"}),
        }
        return xr.Dataset(variables, coords, {"position": list(self.position)})


def _speed_range(response: Response, present: float) -> tuple[float, float]:
    """A table's speeds, or else all that the theory covers or the vessel is making."""
    slowest, fastest = response.speeds
    return slowest, fastest if fastest < math.inf else max(DISPLACING * math.sqrt(GRAVITY * response.length), present)


def _round_speeds(slowest: float, fastest: float, present: float) -> Array:
    step = KNOT * next((step for step in _STEPS if (fastest - slowest) / KNOT < _MOST_SPEEDS * step), _STEPS[-1])
    speeds = step * np.arange(math.ceil(slowest / step), math.floor(fastest / step + 1e-6) + 1)
    present = min(max(present, slowest), fastest)
    return np.sort([*speeds[np.abs(speeds - present) > 0.2 * step], present])


def _variances(response: Response, spectrum: Spectrum, speed: float, headings: Array) -> Array:
    """Those (`FORECASTS`, heading, frequency) at one speed."""
    omega_e, (heave, roll, pitch) = variances(response, spectrum, speed, headings - (spectrum.heading or 0))
    return np.array([each.sum(axis=2) for each in (roll, pitch, heave * np.square(np.square(omega_e)))])


def predict(
    result: Result,
    vessel: Vessel,
    *,
    speeds: Sequence[float] | None = None,
    headings: Array = HEADINGS,
) -> Forecast:
    """Raises `Withheld` if the result supports none. `speeds` default to round ones and the present one."""
    spectrum, present = result.spectrum, result.details.get("speed", 0.0)
    if vessel.moored or vessel.follows_surface:
        raise Withheld("a moored or drifting buoy has no course to choose")
    if spectrum is None:
        raise Withheld("the wave spectrum is not known; only the physics fit gives one, and only with hs and t1")
    if "direction" not in result.answer:
        raise Withheld("the compass direction of the waves is not known")
    # Roll and pitch are the hull's, however the sensor is turned.
    place = vessel.sensor.offset
    upright = vessel.model_copy(update={"sensor": Mounting(position=place)})
    response = ShapedHull(upright) if spectrum.sensed.shaped else response_of(upright)
    slowest, fastest = _speed_range(response, present)
    chosen = _round_speeds(slowest, fastest, present) if speeds is None else np.array(speeds, float)
    if not (len(chosen) and slowest - 0.01 <= chosen.min() <= chosen.max() <= fastest + 0.01):
        raise InputError(f"{vessel.name}: its response covers speeds of {slowest:.3g} to {fastest:.3g} m/s.")

    parts = np.stack([_variances(response, spectrum, speed, headings) for speed in chosen], axis=1)
    totals = parts.sum(axis=3)
    extrapolated = 1 - np.sqrt((1 - parts @ spectrum.sensed.unfelt / (totals + 1e-30)).clip(0, 1))
    heave, roll, pitch = spectrum.sensed.gains
    motions = np.sqrt(totals) * np.array([np.degrees(roll), np.degrees(pitch), heave])[:, None, None]
    lacking = [name not in response.motions for name in (*MOTIONS[1:], MOTIONS[0])]
    # A ship's main dimensions give too little roll, which is the unsafe side.
    lacking[0] |= bool(spectrum.sensed.shaped)
    motions[lacking] = motions[extrapolated > _MOSTLY] = np.nan
    return Forecast(chosen, headings, motions, extrapolated, place)


def forecast(
    estimate: "Result | xr.Dataset",
    *,
    vessel: Vessel | PathLike,
    speeds: Sequence[float | str] | None = None,
    headings: Sequence[float] | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
) -> "xr.Dataset":
    """The RMS roll, pitch and vertical acceleration on (`speed` in m/s, compass `heading`), NaN where withheld.

    The `estimate` is a result of `watch`, or what `estimate` returns, whose last window is taken. `position` is where
    the acceleration is wanted, by default at the vessel's sensor. An estimate with no spectrum or no compass direction
    is refused.
    """
    from seastate_core.estimation.dataset import last_result

    result = estimate if isinstance(estimate, Result) else last_result(estimate)
    compass = HEADINGS if headings is None else np.array(headings, float, ndmin=1)
    if not (0 < compass.size <= 361 and np.isfinite(compass).all()):
        raise InputError("Give up to 361 headings, in degrees.")
    try:
        return predict(
            result, load_vessel(vessel, roll_damping=roll_damping, position=position), headings=compass,
            speeds=None if speeds is None else [parse_speed(speed) for speed in speeds],
        ).as_dataset()  # fmt: skip
    except Withheld as reason:
        raise Withheld(f"There is no forecast: {reason}.") from None
