"""A hull from main dimensions alone, with half-breadth (B/2)(1 − |2x/L|^m)(1 − |z/T|^n). A catamaran has two."""

import math
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.vessels.hulls.panels import grid_panels
from seastate_core.vessels.vessel import Vessel, usual_waterplane
from seastate_kernels.jit import Array

# For one hull's port bow.
_PANELS = 240
# The flow changes faster round the girth, so panels are longer than they are wide.
_PANEL_ASPECT = 1.7
# Exponents from a needle to a box.
_EXPONENTS = (0.02, 1e5)
# Over the draught. With less water under the keel, the panels cannot resolve the flow there.
LEAST_DEPTH = 1.05
_EVEN = np.linspace(0, 1, 1000)


class StandIn(NamedTuple):
    """A shape that is alike fore and aft, in metres. `breadth` and the two coefficients are those of one hull.

    `offset` is from the centreline to the middle of each hull of a catamaran, and 0 for a monohull.
    """

    length: float
    breadth: float
    draught: float
    block_coefficient: float
    waterplane_coefficient: float
    offset: float = 0.0

    @classmethod
    def of(cls, vessel: Vessel) -> "StandIn":
        """With the vessel's displacement and waterplane area."""
        assert vessel.length and vessel.breadth and vessel.draught and vessel.fullness
        if not (vessel.gm or vessel.roll_period or vessel.hull_breadth):
            raise InputError(
                f"{vessel.name}: kg gives the stability only with the hull's own lines. Give gm (m) or roll_period "
                "(s), or hulls = 2 for a catamaran, or make a table with `seastate.solve` and `mesh`."
            )
        block = vessel.fullness
        waterplane = vessel.waterplane_coefficient or usual_waterplane(block)
        if waterplane < 0.995 * block:
            raise InputError(
                f"{vessel.name}: waterplane_coefficient {waterplane:g} is below the block coefficient "
                f"{block:.3g}, which needs a hull that widens under water. Correct it, or give a mesh."
            )
        breadth = vessel.hull_breadth or vessel.breadth
        return cls(vessel.length, breadth, vessel.draught, block, waterplane, (vessel.breadth - breadth) / 2)

    def points(self, along: int, across: int, grading: float = 0) -> Array:
        """The port bow of one hull about its own middle, on (station, waterline, 3), for so many panels each way.

        With `grading` they shrink towards a sharp bilge or a square end, where the flow is singular.
        """
        half_length, half_breadth = self.length / 2, self.breadth / 2
        x, waterline = _outline(
            self.waterplane_coefficient, span=half_length, width=half_breadth, sides=along, grading=grading
        )
        vertical = self.block_coefficient / self.waterplane_coefficient
        z, section = _outline(vertical, span=self.draught, width=half_breadth, sides=across, grading=grading)
        y = half_breadth * np.outer(waterline, section)
        return np.stack(np.broadcast_arrays(half_length * x[:, None], y, -self.draught * z), axis=-1)

    def quarter(self, panels: Array) -> Array:
        """All that lies forward and to port, from the `panels` of one hull's port bow."""
        if not self.offset:
            return panels
        both_sides = np.concatenate([panels, panels[:, ::-1] * (1, -1, 1)])
        return np.asarray(both_sides + np.array([0, self.offset, 0]))

    def panels(self) -> Array:
        """The `quarter`, with panels as fine as Capytaine needs."""
        girth_to_length = (self.breadth / 2 + self.draught) / (self.length / 2 + self.breadth / 2)
        across = int(np.clip(round(math.sqrt(_PANELS * _PANEL_ASPECT * girth_to_length)), 8, 20))
        return self.quarter(grid_panels(self.points(_PANELS // across, across)))


def _outline(fullness: float, *, span: float, width: float, sides: int, grading: float) -> tuple[Array, Array]:
    """Corners (u, w) of a polygon on w = 1 − u^m that encloses the share `fullness` of the unit square.

    Stretched to `span` by `width`, its sides are about equally long. One corner lies on the diagonal, so that
    the bilge of a boxy hull is not cut off.
    """
    before = math.hypot(span * fullness, width * (1 - fullness))
    after = math.hypot(span * (1 - fullness), width * fullness)
    first = int(np.clip(round(sides * before / (before + after)), 2, sides - 2))
    # From −1 at the start, through 0 at the bilge, to 1 at the end.
    places = np.interp(np.arange(sides + 1), [0, first, sides], [-1, 0, 1])
    places *= abs(places) ** (grading * max(4 * fullness - 3, 0))
    # The curve encloses m/(m + 1), and the polygon a little less. Each round makes up for what was missing.
    enclosed = fullness
    for _ in range(20):
        exponent = min(max(enclosed / max(1 - enclosed, 1e-9), _EXPONENTS[0]), _EXPONENTS[1])
        u = np.sort(np.append(_EVEN, _EVEN ** (1 / exponent)), kind="stable")
        w = 1 - u**exponent
        arc = np.append(0, np.hypot(span * np.diff(u), width * np.diff(w)).cumsum())
        bilge = np.interp(0, u - w, arc)
        corners = np.interp(places, [-1, 0, 1], [0, bilge, arc[-1]])
        u, w = np.interp(corners, arc, u), np.interp(corners, arc, w)
        missing = fullness - float(np.trapezoid(w, u))
        if abs(missing) < 1e-6 or exponent in _EXPONENTS:
            break
        enclosed += missing
    return u, w
