"""A vessel's table of responses, from Capytaine."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import xarray as xr

from seastate_core.errors import InputError
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.bem.hull import Hull
from seastate_core.vessels.bem.loading import Loading, load_hull
from seastate_core.vessels.bem.mesh_file import hull_from_file
from seastate_core.vessels.bem.stand_in import stand_in_hull
from seastate_core.vessels.bem.water import Water, quiet_capytaine
from seastate_core.vessels.tables.motion_equation import table_from_dataset
from seastate_core.vessels.tables.table import ResponseTable
from seastate_core.vessels.vessel import Vessel

_STEPS = 80
_LARGE_SHIP = 150
_ROUND_STEPS = (1, 2, 2.5, 5, 10)
_HEADING_STEP = 10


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
    vessel: Vessel,
    *,
    mesh: Path | None = None,
    depth: float | None = None,
    omega: Sequence[float] | None = None,
    observer: Observer = SILENT,
) -> ResponseTable:
    """Six coupled motions of the centre of gravity at zero speed, with viscous damping in roll.

    Without a `mesh` (in metres, bow towards +x, waterline at z = 0), the hull is a stand-in made from the main
    dimensions. `depth` is in metres, None for deep water. `omega`, in rad/s, defaults to frequencies that
    suit the vessel's size and resolve its roll.
    """
    if vessel.follows_surface or not (vessel.length and vessel.breadth and vessel.draught):
        raise InputError(
            f"{vessel.name}: has no hull to solve. Give length, breadth, draught, mass, and gm or roll_period."
        )
    if omega is not None and (len(set(omega)) < 2 or not all(0 < each < math.inf for each in omega)):
        raise InputError(f"{vessel.name}: give at least two frequencies, each above zero, in rad/s.")
    place = mesh or vessel.name
    roll_damping = vessel.hull.roll_damping

    with quiet_capytaine() as capytaine:
        hull = hull_from_file(capytaine, mesh, vessel, observer) if mesh else stand_in_hull(capytaine, vessel)
        depth = math.inf if depth is None else depth
        if not depth >= 1.05 * hull.draught:
            raise InputError(
                f"{place}: a depth of {depth:g} m leaves too little water under a draught of "
                f"{hull.draught:.3g} m. Give a depth at least 5% above the draught."
            )
        # Capytaine tabulates its Green function the first time that it runs on a machine.
        observer.progress("Preparing Capytaine", 0, 1)
        water = Water(capytaine, hull, depth=depth, place=place)
        loading, roll_frequency = load_hull(vessel, hull, water, observer)
        observer.progress("Preparing Capytaine", 1, 1)

        if omega is None:
            omega = default_frequencies(
                length=vessel.length,
                lowest=water.lowest,
                highest=water.highest,
                roll_frequency=roll_frequency,
                roll_damping=roll_damping,
            )
        else:
            _check_band(omega, water, place, observer)
        dataset = _coefficients(hull, water, loading, sorted(set(omega)), observer)

    return table_from_dataset(
        dataset.assign(water_depth=depth, draught=hull.draught),
        roll_damping=roll_damping,
        place=place,
        roll_frequency=roll_frequency,
        length=vessel.length,
        breadth=vessel.breadth,
    )


def _check_band(omega: Sequence[float], water: Water, place: object, observer: Observer) -> None:
    if min(omega) < water.lowest:
        raise InputError(
            f"{place}: at this depth Capytaine cannot solve {min(omega):g} rad/s. "
            f"Give frequencies above {water.lowest:.3g} rad/s."
        )
    if max(omega) > water.highest:
        observer.note(f"{place}: the panels are too large to be accurate above {water.highest:.3g} rad/s.")


def _coefficients(hull: Hull, water: Water, loading: Loading, omega: list[float], observer: Observer) -> xr.Dataset:
    """A dataset laid out as Capytaine's are, about the centre of gravity."""
    headings = np.radians(np.arange(0, 181 if hull.sides_alike else 360, _HEADING_STEP))
    lever = loading.lever
    added_mass, damping, force = [], [], []
    for done, frequency in enumerate(omega, start=1):
        in_phase, in_quadrature = water.radiation(frequency)
        added_mass.append(lever.T @ in_phase @ lever)
        damping.append(lever.T @ in_quadrature @ lever)
        force.append(water.excitation(frequency, headings) @ lever)
        observer.progress("Solving the hull", done, len(omega))

    dofs = ("influenced_dof", "radiating_dof")
    return xr.Dataset(
        {
            "added_mass": (("omega", *dofs), added_mass),
            "radiation_damping": (("omega", *dofs), damping),
            "excitation_force": (("omega", "wave_direction", "influenced_dof"), force),
            "inertia_matrix": (dofs, loading.inertia),
            "hydrostatic_stiffness": (dofs, hull.stiffness(loading.height)),
        },
        coords={"omega": omega, "wave_direction": headings, **{dim: list(ALL_MOTIONS) for dim in dofs}},
    )
