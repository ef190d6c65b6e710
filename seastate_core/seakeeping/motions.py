"""A vessel's RMS motions in a directional spectrum, and which of them can be trusted."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from seastate_core.compute.parallel import spans
from seastate_core.errors import InputError
from seastate_core.quantities import QUANTITIES, ROWS, Quantity, rows_for
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.vessel import Mounting, Vessel
from seastate_core.waves.components import Components
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

RMS = {name: Quantity(QUANTITIES[name].units.replace("rad", "degree"), f"RMS {name}") for name in ROWS}
RMS["acceleration"] = Quantity("m/s²", "RMS vertical acceleration")
# The closed form is too small in short waves, which is the unsafe side. They may hold this share of the variance.
_SHORT_SHARE = 0.1
# A motion is withheld if more than this share of it comes from waves that were extrapolated.
_MOSTLY = 0.5
# Or if interpolating a table may put it this far off.
_COARSEST = 0.35
_WAVES_AT_ONCE = 100_000


class WaveCells(NamedTuple):
    """A sea as `variance` in m², on (frequency, part of it, direction). `omega` and `wave_heading` broadcast to that.

    `extrapolated` is the share of each frequency's variance that was not measured. `depth` is None in deep water.
    """

    omega: Array
    wave_heading: Array
    variance: Array
    extrapolated: Array
    depth: float | None


def in_hull_axes(vessel: Vessel) -> Vessel:
    """Motions in a sea are the hull's, however the sensor is turned."""
    return vessel.model_copy(update={"sensor": Mounting(position=vessel.sensor.position)})


def variances(
    response: Response, sea: WaveCells, names: Sequence[str], *, speed: float, turns: Array,
    band: tuple[float, float] | None = None,
) -> dict[str, Array]:  # fmt: skip
    """The variance (turn, frequency) of the `names` and of the vertical acceleration, in SI units and radians.

    `turns` are in radians to starboard. Only encounter frequencies within `band`, in rad/s, count.
    """
    # Smaller amplitudes would make float32 arithmetic slow.
    amplitude, found = np.sqrt(2 * sea.variance).clip(1e-8), []
    for span in spans(0, len(turns), max(_WAVES_AT_ONCE // amplitude.size, 1)):
        # The waves keep their course, so they come round the hull by as much as it turns.
        waves = Components.of(sea.omega, sea.wave_heading + turns[span, None, None, None], amplitude, len(span))
        omega_e, motions = response.evaluate(
            waves, speed=np.full(len(span), float(speed)), depth=sea.depth,
            hulls=np.tile(response.hull, (len(span), 1)), rows=rows_for(names),
        )  # fmt: skip
        if band:
            motions *= (abs(omega_e) > band[0]) & (abs(omega_e) < band[1])
        motions = np.vstack([motions, motions[0] * np.square(omega_e, dtype=np.float32)])
        parts = motions.view(np.float32).reshape(len(motions), len(span), len(amplitude), -1)
        found.append(np.vecdot(parts, parts) / 2)
    rows = np.concatenate(found, axis=1, dtype=float)
    return {name: rows[ROWS.index(name)] for name in names} | {"acceleration": rows[-1]}


def rms_motions(
    response: Response, sea: WaveCells, names: Sequence[str], *, speed: float, turns: Array,
    gains: Mapping[str, float] | None = None,
) -> dict[str, tuple[Array, Array]]:  # fmt: skip
    """Each motion's RMS at each turn, in the units of `RMS` and NaN where withheld, and its extrapolated share.

    `gains` are the motions that were measured in this sea over those of the response. They correct it.
    """
    is_short = sea.omega**2 * response.length > math.pi * GRAVITY
    short = (sea.variance * is_short).sum() / sea.variance.sum()
    if not gains and isinstance(response, ClosedForm) and short > _SHORT_SHARE:
        raise InputError(
            f"{response.vessel.name}: {short:.0%} of this sea is in waves under twice its length, where the closed "
            'form\'s motions are too small. Set model = "solved" in its file.'
        )
    omega = np.broadcast_to(sea.omega, sea.variance.shape).mean(axis=(1, 2))
    coarseness = response.coarseness(omega, speed, np.add.outer(turns, sea.wave_heading))
    found = {}
    for name, variance in variances(response, sea, names, speed=speed, turns=turns).items():
        motion, total = "heave" if name == "acceleration" else name, variance.sum(axis=1)
        extrapolated = 1 - np.sqrt((1 - variance @ sea.extrapolated / (total + 1e-30)).clip(0, 1))
        rms = np.sqrt(total) * (gains[motion] if gains else 1)
        error = variance.sum(axis=0) @ coarseness / (total.sum() + 1e-30)
        if error > _COARSEST and not gains:
            raise InputError(
                f"{response.vessel.name}: the table's rows are too far apart for this sea, and {name} could be "
                f"{error:.0%} off. Export closer headings, speeds or frequencies, or ask for the table's own headings "
                "with `spreading=inf`."
            )
        trusted = (extrapolated <= _MOSTLY) & (motion in response.motions and error <= _COARSEST)
        found[name] = np.where(trusted, np.degrees(rms) if RMS[name].units == "degree" else rms, np.nan), extrapolated
    return found
