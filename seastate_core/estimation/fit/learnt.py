"""What whole logs taught of a vessel, and its responses with that built in."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seastate_core.compute.workers import Share
from seastate_core.estimation.fit.algebra import Factored, column_squares, plus_diagonal
from seastate_core.estimation.fit.beliefs import SEA
from seastate_core.estimation.fit.forces import error_factors, forces_on, heading_shapes, stretching
from seastate_core.estimation.fit.hull import Hull
from seastate_core.estimation.fit.joint import smoothed
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.search import Setting
from seastate_core.estimation.fit.terms import HEAVE, PITCH, ROLL
from seastate_core.estimation.fit.threads import one_thread
from seastate_core.quantities import ALL_MOTIONS, MOTIONS
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.tables.table import ResponseTable, make_table
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The table's frequencies run from this, in rad/s and in these steps, to waves of this share of the hull's length.
_LOWEST, _FREQUENCY_STEP, _SHORTEST = 0.15, 0.035, 0.06
_HEADINGS, _SPEEDS = np.radians(np.arange(0, 360, 10)), 7


class Learnt(NamedTuple):
    """The `hull`'s blocks, as of the last window, and their `deviations`. They rest on `hours` of sound logs."""

    hull: Hull
    values: dict[str, Array]
    deviations: dict[str, Array]
    hours: float
    fastest: float


@one_thread
def learn(setting: Setting, observations: Sequence[Observation], share: Share) -> Learnt | None:
    """None if no window is sound."""
    stretches = smoothed(setting, observations, share)
    sound = [link for stretch in stretches for link in stretch.links if link.own]
    if not (sound and (belief := stretches[-1].leaving())):
        return None
    hull, prior = stretches[-1].setting.hull, sound[-1].vessel_precision
    assert prior is not None
    # The last window's sea is of no interest, and has a prior only to keep the matrix definite.
    curvature = Factored(plus_diagonal(belief.precision, np.append(np.full(SEA, 1e-4), prior)))
    deviations = hull.deviations * np.sqrt(column_squares(curvature.inverse_root())[SEA:])
    windows = [link.observation.window for link in sound]
    return Learnt(
        hull, hull.values(curvature.solve(belief.shift)[SEA:]),
        {name: deviations[block] for name, block in hull.layout.items()},
        sum(each.end - each.start for each in windows) / 3600, max(each.speed or 0 for each in windows),
    )  # fmt: skip


def _corrected(learnt: Learnt, omega: Array, speed: float) -> Array:
    """Heave, roll and pitch at the vessel's origin, on (3, frequency, heading)."""
    hull, values = learnt.hull, learnt.values
    omega_e, forces = forces_on(hull, omega, _HEADINGS, speed=speed, depth=hull.response.depth)
    sigma = np.abs(omega_e)
    factors = hull.gains(values, hull.curves(sigma.ravel(), without=["heave_lead"])).T.reshape(forces.shape)
    factors[ROLL] /= hull.roll_with(values).impedance(sigma)
    if hull.is_large:
        forces += values["stretch"] * stretching(forces, omega)
        factors *= error_factors(values["errors"], hull.error_bumps(omega), heading_shapes(_HEADINGS))
    # The factors are as the sensor sees them, to which an overtaken wave's phase runs backwards.
    motions = forces * np.where(omega_e < 0, factors.conj(), factors)
    if not hull.is_unplaced:
        # The sensor is where it is said to be, so this is the hull's own coupling.
        motions[HEAVE] += values["place"][1] * motions[ROLL] - values["place"][0] * motions[PITCH]
    return np.asarray(motions)


def corrected_table(learnt: Learnt) -> ResponseTable:
    """At the depth of the stated response. Surge, sway and yaw are as they were, since the fit does not use them."""
    hull, response, vessel = learnt.hull, learnt.hull.response, learnt.hull.reading.vessel
    highest = min(math.sqrt(math.tau * GRAVITY / (_SHORTEST * hull.length)), response.highest)
    omega = np.exp(np.arange(math.log(highest), math.log(_LOWEST), -_FREQUENCY_STEP))[::-1].copy()
    slowest, fastest = response.speeds
    top = slowest if vessel.moored else min(max(hull.usual_speed, learnt.fastest), fastest)
    speeds, depth, tables = np.unique(np.linspace(slowest, top, _SPEEDS).round(3)), response.depth, []
    motions = [name for name in ALL_MOTIONS if name in response.motions]
    for speed in speeds.tolist():
        found = response.at(omega=omega[:, None], wave_heading=_HEADINGS, speed=speed, depth=depth)
        found |= dict(zip(MOTIONS, _corrected(learnt, omega, speed), strict=True))
        tables.append(np.stack([found[name].T for name in motions], axis=-1))
    given = response.table if isinstance(response, Tabulated) else vessel
    return make_table(
        speed=speeds, wave_heading=_HEADINGS, omega=omega, motions=motions, values=tables, place=vessel.name,
        length=hull.length, breadth=vessel.breadth or given.breadth, draught=vessel.draught or given.draught,
        depth=depth, roll_period=hull.roll_period(learnt.values) or None, beyond_last_speed=math.isinf(fastest),
    )  # fmt: skip
