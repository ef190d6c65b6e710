"""The closed-form response of a box, and that of a buoy."""

import math

import numpy as np

from seastate_core.errors import InputError
from seastate_core.vessels.responses.base import Encounter, Response, Uncertainty
from seastate_core.vessels.vessel import WATER_DENSITY, Vessel
from seastate_kernels import responses, roll
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The share of the length that has the full breadth, in the published roll model's hull of two prisms.
_FULL_SHARE = 0.6
# Effective breadth over draught. Towards 4π, the box radiates no waves at its resonance and its heave is unbounded.
WIDEST = 9.0


def _prism(vessel: Vessel, length: float, breadth: float, area: float) -> list[float]:
    r = breadth / vessel.hull.draught
    if not 1 <= r <= 6:
        raise InputError(
            f'{vessel.name}: roll_model "jensen-2004" holds for sections 1 to 6 times as broad as deep, and one here '
            f"is {r:.2g} times. Check waterplane_coefficient, or leave roll_model out."
        )
    wide = (0.256 * r - 0.286, -0.11 * r - 2.55, 0.033 * r - 1.419)
    a, b, d = wide if r >= 3 else (-3.94 * r + 13.69, -2.12 * r - 1.89, 1.16 * r - 7.97)
    return [length, WATER_DENSITY * area * breadth**2 * math.sqrt(2 * GRAVITY / breadth) * a, b, d]


def _published_roll_constants(vessel: Vessel) -> Array:
    if not (vessel.waterplane_coefficient and vessel.gm and vessel.breadth):
        raise InputError(f'{vessel.name}: roll_model "jensen-2004" needs waterplane_coefficient and gm.')
    length, effective_breadth, draught, period, damping = vessel.hull
    narrow = (vessel.waterplane_coefficient - _FULL_SHARE) / (1 - _FULL_SHARE)
    area = effective_breadth * draught / vessel.waterplane_coefficient
    restoring = GRAVITY * vessel.gm * WATER_DENSITY * length * effective_breadth * draught
    first = _prism(vessel, _FULL_SHARE * length, vessel.breadth, area)
    second = _prism(vessel, (1 - _FULL_SHARE) * length, narrow * vessel.breadth, narrow * area)
    return np.array([*first, *second, WATER_DENSITY, restoring, math.tau / period, damping])


class ClosedForm(Response):
    # A solver finds larger motions in short waves, hence the bias.
    uncertainty = Uncertainty(hull=(0.03, 0.05, 0.05, 0.08, 0.4), error=0.8, bias=0.7)

    def __init__(self, vessel: Vessel) -> None:
        super().__init__(vessel, vessel.hull)
        self._published = _published_roll_constants(vessel) if vessel.roll_model == "jensen-2004" else None

    @property
    def is_too_wide(self) -> bool:
        return self.hull.effective_breadth > WIDEST * self.hull.draught

    def check(self, *, speeds: tuple[float, float], depth: float | None, motions: tuple[str, ...]) -> None:
        super().check(speeds=speeds, depth=depth, motions=motions)
        if self.is_too_wide:
            raise InputError(
                f"{self.vessel.name}: is too wide and shallow for the closed form, whose heave would be far too "
                'large. Set model = "solved" in its file.'
            )

    def draw(self, seed: int, records: range, *, perturb: bool) -> tuple[Array, Array | None]:
        hulls, errors = super().draw(seed, records, perturb=perturb)
        hulls[:, 1] = np.minimum(hulls[:, 1], WIDEST * hulls[:, 2])
        return hulls, errors

    def _fill(self, met: Encounter, motions: Array) -> None:
        waves = met.waves
        each = (waves.omega, met.shortening, met.omega_e, waves.cos_heading, waves.sin_heading, waves.amplitude)
        met.on[responses.apply_closed_form](met.hulls, waves.starts, *each, motions[0], motions[1], motions[2])
        if self._published is not None:
            met.on[roll.apply_published_roll](self._published, *each, motions[1])
