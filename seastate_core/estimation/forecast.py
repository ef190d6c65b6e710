"""The motions to expect at other headings and speeds, in the sea that was estimated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.arguments import as_axis, refuses_lists
from seastate_core.errors import InputError
from seastate_core.estimation.results.result import Result
from seastate_core.quantities import MOTIONS, QUANTITIES, SPEED_UNITS, THEORY_FROUDE
from seastate_core.seakeeping.motions import RMS, in_hull_axes, rms_motions
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import solved_for
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

if TYPE_CHECKING:
    import xarray as xr

FORECASTS = {name: RMS[name] for name in ("roll", "pitch", "acceleration")}
HEADINGS = np.arange(0.0, 360, 15)
KNOT = SPEED_UNITS["kn"]
# The speeds are round numbers of knots, in this many steps at most.
_STEPS, _MOST_SPEEDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20), 5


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
    return slowest, fastest if fastest < math.inf else max(
        THEORY_FROUDE * math.sqrt(GRAVITY * response.length), present
    )


def _round_speeds(slowest: float, fastest: float, present: float) -> Array:
    step = KNOT * next((step for step in _STEPS if (fastest - slowest) / KNOT < _MOST_SPEEDS * step), _STEPS[-1])
    speeds = step * np.arange(math.ceil(slowest / step), math.floor(fastest / step + 1e-6) + 1)
    present = min(max(present, slowest), fastest)
    return np.sort([*speeds[np.abs(speeds - present) > 0.2 * step], present])


def predict(result: Result, vessel: Vessel, *, speeds: Array | None = None, headings: Array = HEADINGS) -> Forecast:
    """Raises `Withheld` if the result supports none. `speeds` default to round ones and the present one."""
    spectrum, present = result.spectrum, result.details.get("speed", 0.0)
    if vessel.moored or vessel.follows_surface:
        raise Withheld("a moored or drifting buoy has no course to choose")
    if spectrum is None:
        raise Withheld("the wave spectrum is not known; only the physics fit gives one, and only with hs and t1")
    if "direction" not in result.answer:
        raise Withheld("the compass direction of the waves is not known")
    is_solved = spectrum.sensed.solved and not vessel.response.file
    response = (solved_for if is_solved else response_of)(in_hull_axes(vessel))
    slowest, fastest = _speed_range(response, present)
    chosen = _round_speeds(slowest, fastest, present) if speeds is None else speeds
    if not (slowest - 0.01 <= chosen.min() <= chosen.max() <= fastest + 0.01):
        raise InputError(f"{vessel.name}: its response covers speeds of {slowest:.3g} to {fastest:.3g} m/s.")

    sea, turns = spectrum.cells(), np.radians(headings - (spectrum.heading or 0))
    gains = dict(zip(MOTIONS, spectrum.sensed.gains, strict=True))
    by_speed = [rms_motions(response, sea, MOTIONS, speed=speed, turns=turns, gains=gains) for speed in chosen]
    motions, extrapolated = np.array([[each[name] for each in by_speed] for name in FORECASTS]).transpose(2, 0, 1, 3)
    if is_solved:
        # A ship's roll on another course depends on damping and lines that its main dimensions do not give.
        motions[list(FORECASTS).index("roll")] = np.nan
    return Forecast(chosen, headings, motions, extrapolated, vessel.sensor.offset)


@refuses_lists
def forecast(
    estimate: "Result | xr.Dataset",
    *,
    vessel: Vessel | PathLike,
    speeds: ArrayLike | None = None,
    headings: ArrayLike | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
) -> "xr.Dataset":
    """RMS roll and pitch in degrees and vertical acceleration in m/s², on `speed` and `heading`. NaN is withheld.

    Args:
        estimate: A `Result`, or what `estimate` returns, whose last window is taken. It needs a compass direction.
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        speeds, headings: In m/s, or as "5kn"; and in degrees on the compass. The defaults are round ones.
        position, roll_damping: In place of the vessel's: m forward, to port and up; and a share of critical damping.
    """
    from seastate_core.estimation.results.dataset import last_result

    result = estimate if isinstance(estimate, Result) else last_result(estimate)
    compass = HEADINGS if headings is None else as_axis("headings", headings).ravel()
    if not (compass.size <= 361 and np.isfinite(compass).all()):
        raise InputError("Give up to 361 headings, in degrees.")
    try:
        return predict(
            result, load_vessel(vessel, roll_damping=roll_damping, position=position), headings=compass,
            speeds=None if speeds is None else as_axis("speeds", speeds).ravel(),
        ).as_dataset()  # fmt: skip
    except Withheld as reason:
        raise Withheld(f"There is no forecast: {reason}.") from None
