"""Where a vessel's mass lies, and its equation of motion."""

import math
from dataclasses import dataclass, replace

import numpy as np

from seastate_core.errors import InputError
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import ALL_MOTIONS, MOTIONS
from seastate_core.vessels.hulls.hydrodynamics import Hydrodynamics
from seastate_core.vessels.tables.resonances import (
    Oscillator,
    encounter_frequencies,
    free_roll_inertia,
    held_frequencies,
    modes_of,
)
from seastate_core.vessels.vessel import ROLL_DAMPING, ROLL_GYRADIUS_SHARE, Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The usual gyradius in pitch and yaw, as a share of the length.
_PITCH_GYRADIUS = 0.25
# No vessel's gyradius in roll is a smaller share of its breadth.
_LEAST_GYRADIUS = 0.1
_IS_HORIZONTAL = ~np.isin(ALL_MOTIONS, MOTIONS)


@dataclass(frozen=True)
class Loading:
    """In kilograms and metres. `metacentre` is a height above the waterline.

    `roll_damping` is the viscous share of critical damping, which adds to that from the waves that the hull makes.
    """

    mass: float
    metacentre: float
    gm: float
    roll_gyradius: float
    pitch_gyradius: float
    roll_damping: float

    @property
    def height(self) -> float:
        """Of the centre of gravity above the waterline."""
        return self.metacentre - self.gm

    @property
    def inertia(self) -> Array:
        gyradii = np.array([1, 1, 1, self.roll_gyradius, self.pitch_gyradius, self.pitch_gyradius])
        return np.diag(self.mass * gyradii**2)

    @property
    def lever(self) -> Array:
        """The matrix that turns motions of the centre of gravity into those of the origin."""
        matrix = np.eye(6)
        matrix[0, 4], matrix[1, 3] = -self.height, self.height
        return matrix

    @property
    def roll_stiffness(self) -> float:
        return self.mass * GRAVITY * self.gm

    def roll_inertia(self, added_mass: Array) -> complex:
        """With the water's share, from the complex `added_mass` about the origin."""
        return complex(free_roll_inertia(self.inertia + self.lever.T @ added_mass @ self.lever))

    def roll_resonance(self, water: Hydrodynamics) -> Oscillator:
        """At rest, with the viscous damping and that of the waves."""
        inertia = complex(self.inertia[3, 3])
        # Added mass changes slowly with frequency, so each round gains about a digit.
        for _ in range(5):
            omega = math.sqrt(self.roll_stiffness / max(inertia.real, self.inertia[3, 3] / 2))
            inertia = self.roll_inertia(water.added_mass(omega))
        radiated = max(-inertia.imag * omega**2 / (2 * self.roll_stiffness), 0)
        return Oscillator(math.tau / omega, self.roll_damping + radiated)

    def _impedance(self, water: Hydrodynamics, omega_e: Array, held: Array, speed: float) -> Array:
        """Of the equation of motion, on (..., force, motion). Surge, sway and yaw take their inertia at `held`."""
        own = -np.diag(self.inertia) * np.where(_IS_HORIZONTAL, held[..., None], omega_e[..., None]) ** 2 + 0j
        own[..., 3] += (
            1j * omega_e * self.roll_damping * self.roll_stiffness * self.roll_resonance(water).period / math.pi
        )
        matrix = np.tensordot(water.impedance(omega_e, speed), np.einsum("ik,jl->ijkl", self.lever, self.lever))
        matrix += water.hull.stiffness(self.height)
        matrix[..., np.arange(6), np.arange(6)] += own
        return matrix

    def vertical_resonances(self, water: Hydrodynamics, speed: float) -> list[Oscillator] | None:
        """The two modes that heave and pitch share, the slower first. Speed couples them, and moves them apart.

        None if the hull is too well damped, or has too many resonances, for two to stand out.
        """
        stiffness = np.diag(water.hull.stiffness(self.height))[[2, 4]]
        highest = np.sqrt(stiffness / np.diag(self.inertia)[[2, 4]]).max()
        omega_e = highest * np.linspace(0.25, 1.1, 60)
        matrix = self._impedance(water, omega_e, omega_e, speed)[:, ::2, ::2]
        return modes_of(omega_e, np.linalg.det(matrix) / matrix[:, 0, 0])

    def motions(self, water: Hydrodynamics, omega: Array, wave_heading: Array, speed: float) -> Array:
        """The six complex motions of the centre of gravity, on (omega, heading, motion)."""
        # At rest the equations are the same at every heading.
        omega_e = encounter_frequencies(omega, wave_heading[: None if speed else 1], speed, water.depth).T
        matrix = self._impedance(water, omega_e, held_frequencies(omega, omega_e), speed)
        force = water.excitation(omega, wave_heading, omega_e, speed) @ self.lever
        if speed:
            return np.asarray(np.linalg.solve(matrix, force[..., None])[..., 0])
        return np.asarray(np.linalg.solve(matrix[:, 0], force.mT).mT)


def load_hull(vessel: Vessel, water: Hydrodynamics, observer: Observer = SILENT) -> Loading:
    """The loading that gives the hull the vessel's stability and roll period."""
    assert vessel.length and vessel.breadth
    metacentre = water.hull.metacentre
    km, kg = metacentre + water.draught, vessel.kg
    if vessel.hull_breadth and not (kg or vessel.gm):
        # A catamaran's stability is nearly all in its waterplane, so a rough height serves.
        kg = min(water.draught + vessel.hull_breadth / 2, km / 2)
    gm = vessel.gm or (km - kg if kg else None)
    if gm is not None and gm <= 0:
        raise InputError(
            f"{vessel.name}: kg is {kg:g} m, above the hull's metacentre at {km:.3g} m, so it would "
            "capsize. Correct kg or waterplane_coefficient, or give gm."
        )
    loading = Loading(
        mass=water.hull.mass,
        metacentre=metacentre,
        gm=gm or 0.0,
        roll_gyradius=vessel.roll_gyradius or ROLL_GYRADIUS_SHARE * vessel.breadth,
        pitch_gyradius=vessel.pitch_gyradius or _PITCH_GYRADIUS * vessel.length,
        roll_damping=vessel.roll_damping or ROLL_DAMPING,
    )
    if vessel.roll_period:
        omega = math.tau / vessel.roll_period
        added = water.added_mass(omega)
        if gm is None:
            loading = replace(loading, gm=_fit_gm(loading, added, omega, most=km))
        loading = _fit_gyradius(loading, added, omega, vessel, observer)

    kg = km - loading.gm
    if not 0 <= kg <= water.draught + vessel.breadth or (vessel.kg and abs(kg - vessel.kg) > 0.05 * vessel.kg):
        observer.note(
            f"{vessel.name}: a gm of {loading.gm:.3g} m puts this hull's centre of gravity at kg = {kg:.3g} m, "
            "which is used. If that is far out, check gm, roll_period and waterplane_coefficient, or give a mesh."
        )
    return loading


def _fit_gm(loading: Loading, added_mass: Array, omega: float, *, most: float) -> float:
    """The least metacentric height, up to `most`, that makes the hull roll at `omega`; else the nearest."""
    trials = [replace(loading, gm=gm) for gm in (0, most / 2, most)]
    surpluses = [each.roll_stiffness - omega**2 * each.roll_inertia(added_mass).real for each in trials]
    # The surplus of stiffness is a parabola in GM, as the inertia of the water is in the height of the roll axis.
    heights = np.linspace(0, most, 2001)[1:]
    surplus = np.polyval(np.polyfit([each.gm for each in trials], surpluses, 2), heights)
    rising = slice(surplus.argmax() + 1)
    return float(np.interp(0, surplus[rising], heights[rising]))


def _fit_gyradius(loading: Loading, added_mass: Array, omega: float, vessel: Vessel, observer: Observer) -> Loading:
    """The loading with the gyradius that makes it roll at `omega`, or as near to that as a hull can."""
    assert vessel.breadth
    missing = loading.roll_stiffness / omega**2 - loading.roll_inertia(added_mass).real
    square = loading.roll_gyradius**2 + missing / loading.mass
    gyradius = math.sqrt(max(square, (_LEAST_GYRADIUS * vessel.breadth) ** 2))
    if abs(gyradius / loading.roll_gyradius - 1) > 0.05:
        observer.note(
            f"{vessel.name}: a roll_period of {vessel.roll_period:g} s with a gm of {loading.gm:.3g} m takes a "
            f"roll_gyradius of {gyradius:.3g} m, in place of {loading.roll_gyradius:.3g} m."
        )
    return replace(loading, roll_gyradius=gyradius)
