"""A hull from main dimensions alone, with half-breadth (B/2)(1 − |2x/L|^m)(1 − |z/T|^n)."""

import math
from types import ModuleType

import numpy as np
from scipy.optimize import brentq

from seastate_core.errors import InputError
from seastate_core.vessels.bem.hull import Hull, grid_panels, make_hull
from seastate_core.vessels.vessel import Vessel, usual_waterplane
from seastate_kernels.jit import Array

# For a quarter of the hull. The flow changes faster round the girth, so panels are longer than they are wide.
_PANELS = 240
_PANEL_ASPECT = 1.7
# Exponents from a needle to a box.
_LOG_EXPONENTS = (math.log(0.02), math.log(1e5))


def stand_in_hull(capytaine: ModuleType, vessel: Vessel) -> Hull:
    """A hull that is alike fore and aft, with the vessel's displacement and waterplane area."""
    assert vessel.length and vessel.breadth and vessel.draught and vessel.fullness
    half_length, half_breadth, draught = vessel.length / 2, vessel.breadth / 2, vessel.draught
    block = vessel.fullness
    waterplane = vessel.waterplane_coefficient or usual_waterplane(block)
    if waterplane < 0.995 * block:
        raise InputError(
            f"{vessel.name}: waterplane_coefficient {waterplane:g} is below the block coefficient "
            f"{block:.3g}, which needs a hull that widens under water. Correct it, or give a mesh."
        )

    girth_to_length = (half_breadth + draught) / (half_length + half_breadth)
    across = int(np.clip(round(math.sqrt(_PANELS * _PANEL_ASPECT * girth_to_length)), 8, 20))
    x, waterline = _outline(waterplane, span=half_length, width=half_breadth, sides=_PANELS // across)
    z, section = _outline(block / waterplane, span=draught, width=half_breadth, sides=across)

    y = half_breadth * np.outer(waterline, section)
    points = np.stack(np.broadcast_arrays(half_length * x[:, None], y, -draught * z), axis=-1)
    return make_hull(capytaine, grid_panels(points), mirrored=[0, 1])


def _outline(fullness: float, *, span: float, width: float, sides: int) -> tuple[Array, Array]:
    """Corners (u, w) of a polygon on w = 1 − u^m that encloses the share `fullness` of the unit square.

    Stretched to `span` by `width`, its sides are about equally long. One corner lies on the diagonal, so that
    the bilge of a boxy hull is not cut off.
    """
    before = math.hypot(span * fullness, width * (1 - fullness))
    after = math.hypot(span * (1 - fullness), width * fullness)
    first = int(np.clip(round(sides * before / (before + after)), 2, sides - 2))

    def polygon(log_exponent: float) -> tuple[Array, Array]:
        exponent, even = math.exp(log_exponent), np.linspace(0, 1, 1000)
        u = np.union1d(even, even ** (1 / exponent))
        w = 1 - u**exponent
        arc = np.append(0, np.hypot(span * np.diff(u), width * np.diff(w)).cumsum())
        bilge = np.interp(0, u - w, arc)
        corners = np.interp(np.arange(sides + 1), [0, first, sides], [0, bilge, arc[-1]])
        return np.interp(corners, arc, u), np.interp(corners, arc, w)

    def excess(log_exponent: float) -> float:
        u, w = polygon(log_exponent)
        return float(np.trapezoid(w, u)) - fullness

    finest, fullest = _LOG_EXPONENTS
    if excess(finest) >= 0:
        return polygon(finest)
    return polygon(fullest if excess(fullest) <= 0 else brentq(excess, finest, fullest))
