"""A vessel's table of responses, from Capytaine."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import ALL_MOTIONS, THEORY_FROUDE
from seastate_core.vessels.bem.hull import make_hull
from seastate_core.vessels.bem.mesh_file import hull_from_file
from seastate_core.vessels.bem.water import Water, quiet_capytaine
from seastate_core.vessels.hulls.loading import load_hull
from seastate_core.vessels.hulls.stand_in import LEAST_DEPTH, StandIn
from seastate_core.vessels.tables.table import ResponseTable, make_table
from seastate_core.vessels.vessel import Vessel
from seastate_kernels.constants import GRAVITY

_STEPS = 80
_LARGE_SHIP = 150
_ROUND_STEPS = (1, 2, 2.5, 5, 10)
_HEADING_STEP = 10
_SPEEDS = 7
# The flow changes slowly with frequency, even where the motions resonate, so it is solved at fewer than the table has.
_SOLVED = 48


def default_frequencies(
    *, length: float, lowest: float, highest: float, roll_frequency: float, roll_damping: float
) -> list[float]:
    """Round frequencies in rad/s, from long swell up to `highest`, close enough for linear interpolation.

    They are even, except in long waves, where slopes grow as ω², and round the resonance in roll.
    """
    decade = 10.0 ** math.floor(math.log10(highest / _STEPS))
    step = min((decade * each for each in _ROUND_STEPS), key=lambda s: abs(math.log(s * _STEPS / highest)))
    # No swell is longer than 0.1 rad/s, but a large ship needs longer waves still to show its limits.
    start = max(0.1 if length < _LARGE_SHIP else 0.05, math.ceil(lowest * 100) / 100)
    even = [start, *(n * step for n in range(int(start / step + 1.5), int(highest / step) + 1))]
    half_width = max(roll_damping, 0.01) * roll_frequency

    def after(low: float, high: float) -> Iterator[float]:
        middle = (low + high) / 2
        if high - low <= 0.3 * min(low, math.hypot(half_width, middle - roll_frequency)):
            yield round(high, 6)
        else:
            yield from after(low, middle)
            yield from after(middle, high)

    return [start, *(omega for low, high in pairwise(even) for omega in after(low, high))]


def solve_table(
    vessel: Vessel, *, mesh: Path | None = None, depth: float | None = None, observer: Observer = SILENT
) -> ResponseTable:
    """Six coupled motions of the centre of gravity, from rest to a Froude number of 0.3, with viscous damping in roll.

    Without a `mesh` (in metres, bow towards +x, waterline at z = 0), the hull is a stand-in made from the main
    dimensions. `depth` is in metres, None for deep water.
    """
    if vessel.follows_surface or not (vessel.length and vessel.breadth and vessel.draught):
        raise InputError(
            f"{vessel.name}: has no hull to solve. Give length, breadth, draught, mass, and gm or roll_period."
        )
    place = mesh or vessel.name

    with quiet_capytaine() as capytaine:
        if mesh:
            hull = hull_from_file(capytaine, mesh, vessel, observer)
        else:
            hull = make_hull(capytaine, StandIn.of(vessel).panels(), mirrored=[0, 1])
        depth = math.inf if depth is None else depth
        if not depth >= LEAST_DEPTH * hull.draught:
            raise InputError(
                f"{place}: a depth of {depth:g} m leaves too little water under a draught of "
                f"{hull.draught:.3g} m. Give a depth at least 5% above the draught."
            )
        # Capytaine tabulates its Green function the first time that it runs on a machine.
        observer.progress("Preparing Capytaine", 0, 1)
        water = Water(capytaine, hull, depth=depth, place=place)
        observer.progress("Preparing Capytaine", 1, 1)
        lowest = max(water.lowest, water.highest / 50)
        flow = water.hydrodynamics(np.linspace(lowest, water.highest, _SOLVED).tolist(), observer)

    loading = load_hull(vessel, flow, observer)
    roll_period = loading.roll_resonance(flow).period
    if vessel.roll_period and not math.isclose(roll_period, vessel.roll_period, rel_tol=0.02):
        raise InputError(
            f"{vessel.name}: the water that this hull moves makes it roll more slowly than a roll_period of "
            f"{vessel.roll_period:g} s, at {roll_period:.2g} s or more. Check roll_period (a full cycle) and the "
            "stability, leave roll_period out, or give a mesh."
        )
    frequencies = np.array(default_frequencies(
        length=vessel.length, lowest=water.lowest, highest=water.highest, roll_frequency=math.tau / roll_period,
        roll_damping=loading.roll_damping,
    ))  # fmt: skip
    headings = np.radians(np.arange(0, 181 if hull.sides_alike else 360, _HEADING_STEP))
    speeds = np.linspace(0, 0 if vessel.moored else THEORY_FROUDE * math.sqrt(GRAVITY * vessel.length), _SPEEDS)
    speeds = np.unique(speeds.round(3))
    values = np.array([loading.motions(flow, frequencies, headings, speed).swapaxes(0, 1) for speed in speeds])
    if hull.sides_alike:
        # In following and head seas, its sway, roll and yaw are only rounding.
        values[:, [0, -1], :, 1::2] = 0
    # A stand-in takes the table on to higher speeds, unless it would have one hull where the mesh has two.
    has_two_hulls = np.abs(flow.hull.centres[:, 1]).min() > 0.1 * vessel.breadth
    return make_table(
        speed=speeds, wave_heading=headings, omega=frequencies, motions=ALL_MOTIONS, values=values, place=place,
        length=vessel.length, breadth=vessel.breadth, draught=hull.draught, depth=flow.depth, gm=loading.gm,
        roll_period=roll_period, beyond_last_speed=bool(vessel.hulls == 2 or not has_two_hulls),
    )  # fmt: skip
