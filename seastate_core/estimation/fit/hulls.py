"""The responses that a vessel may have."""

import math

import numpy as np

from seastate_core.estimation.fit.bands import Bands
from seastate_core.vessels.responses.base import Encounter, Response, Uncertainty
from seastate_core.vessels.responses.closed_form import WIDEST, ClosedForm
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.vessel import Hull, Vessel, usual_waterplane
from seastate_kernels import shaped_hull
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A hull follows waves that are this many times its length.
_FOLLOWS = 8.0


def follows(response: Response, bands: Bands) -> bool:
    """Whether the hull is small beside most of these waves."""
    return bool(_FOLLOWS * response.length < math.tau * GRAVITY / bands.mean_frequency**2)


class ShapedHull(ClosedForm):
    """A real hull, which is finer at its ends than the closed form's box and moves more in waves of its own length."""

    uncertainty = Uncertainty(hull=(0.05, 0.12, 0.1, 0.12, 0.6), error=0.4)
    too_small = ("roll",)

    def __init__(self, vessel: Vessel) -> None:
        super().__init__(vessel)
        assert vessel.fullness and vessel.breadth
        waterplane = max(vessel.waterplane_coefficient or usual_waterplane(vessel.fullness), vessel.fullness)
        # The box has the hull's mean draught, and the radius of gyration of half-breadths of 1 − |2x/L|^m.
        factors = (3 - 2 * waterplane) ** -0.5, waterplane / vessel.fullness, vessel.fullness / waterplane, 1, 1
        self.hull = Hull(*np.multiply(self.hull, factors))

    def _fill(self, met: Encounter, motions: Array) -> None:
        waves = met.waves
        each = (waves.omega, met.shortening, met.omega_e, waves.cos_heading, waves.sin_heading)
        shaped_hull.apply_shaped_hull(met.hulls[0], *each, motions[0], motions[1], motions[2])
        motions[:3] *= waves.amplitude


class Box(ClosedForm):
    """A hull that obeys the closed form, as a simulated one does."""

    uncertainty = Uncertainty(hull=(0, 0, 0, 0.03, 0.3), error=0.15)


class Hulls:
    """`own` is the vessel's table or closed form. A real hull is not the closed form's box, so both are tried."""

    def __init__(self, vessel: Vessel) -> None:
        self.own, sensor = response_of(vessel), vessel.sensor
        self._others: list[Response] = []
        if not (vessel.response.file or vessel.follows_surface):
            self._others = [
                ShapedHull(vessel),
                *([Box(vessel)] if vessel.hull.effective_breadth <= WIDEST * vessel.hull.draught else []),
            ]
        # Whether the motions at the sensor are the same in waves from ahead and from astern.
        self.is_even = not (vessel.response.file or any(sensor.offset[:2]))

    def check(self, depth: float | None) -> None:
        # The closed form's own check refuses wide hulls, which the shaped one can stand for.
        check = Response.check if self._others else type(self.own).check
        check(self.own, speeds=(self.own.speeds[0],) * 2, depth=depth, motions=())

    def candidates(self, bands: Bands) -> list[Response]:
        """The likeliest first."""
        if len(self._others) == 2 and follows(self.own, bands):
            return [self.own]
        return self._others or [self.own]
