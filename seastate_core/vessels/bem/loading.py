"""Where a vessel's mass lies, so that it has the stability and the roll period that its file gives."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from seastate_core.errors import InputError
from seastate_core.observer import Observer
from seastate_core.vessels.bem.hull import Hull
from seastate_core.vessels.bem.water import Water
from seastate_core.vessels.tables.motion_equation import free_roll_inertia
from seastate_core.vessels.vessel import ROLL_GYRADIUS_SHARE, Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The usual gyradius in pitch and yaw, as a share of the length.
_PITCH_GYRADIUS = 0.25
# No vessel's gyradius in roll is a smaller share of its breadth.
_LEAST_GYRADIUS = 0.1


@dataclass(frozen=True)
class Loading:
    """In kilograms and metres. `metacentre` is a height above the waterline."""

    mass: float
    metacentre: float
    gm: float
    roll_gyradius: float
    pitch_gyradius: float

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

    def roll_inertia(self, added_mass: Array) -> float:
        """With the water's share, from `added_mass` about the origin."""
        return float(free_roll_inertia(self.inertia + self.lever.T @ added_mass @ self.lever))


def load_hull(vessel: Vessel, hull: Hull, water: Water, observer: Observer) -> tuple[Loading, float]:
    """The loading, and its natural frequency in roll, in rad/s."""
    assert vessel.length and vessel.breadth
    km = hull.metacentre + hull.draught
    gm = vessel.gm or (km - vessel.kg if vessel.kg else None)
    if gm is not None and gm <= 0:
        raise InputError(
            f"{vessel.name}: kg is {vessel.kg:g} m, above the hull's metacentre at {km:.3g} m, so it would "
            "capsize. Correct kg or waterplane_coefficient, or give gm."
        )
    loading = Loading(
        mass=hull.mass,
        metacentre=hull.metacentre,
        gm=gm or 0.0,
        roll_gyradius=vessel.roll_gyradius or ROLL_GYRADIUS_SHARE * vessel.breadth,
        pitch_gyradius=vessel.pitch_gyradius or _PITCH_GYRADIUS * vessel.length,
    )

    def added_mass(omega: float) -> Array:
        return water.radiation(min(max(omega, water.lowest), water.highest))[0]

    omega = math.tau / vessel.hull.roll_period
    if vessel.roll_period is None:
        # Added mass changes slowly with frequency, so each round gains about a digit.
        for _ in range(3):
            omega = math.sqrt(loading.roll_stiffness / loading.roll_inertia(added_mass(omega)))
    else:
        added = added_mass(omega)
        if gm is None:
            loading = replace(loading, gm=_fit_gm(loading, added, omega, most=km))
        loading = _fit_gyradius(loading, added, omega, vessel, observer)

    kg = km - loading.gm
    if not 0 <= kg <= hull.draught + vessel.breadth or (vessel.kg and abs(kg - vessel.kg) > 0.05 * vessel.kg):
        observer.note(
            f"{vessel.name}: a gm of {loading.gm:.3g} m puts this hull's centre of gravity at kg = {kg:.3g} m, "
            "which is used. If that is far out, check gm, roll_period and waterplane_coefficient, or give a mesh."
        )
    return loading, omega


def _fit_gm(loading: Loading, added_mass: Array, omega: float, *, most: float) -> float:
    """The least metacentric height, up to `most`, that makes the hull roll at `omega`; else the nearest."""

    def surplus(gm: float) -> float:
        trial = replace(loading, gm=gm)
        return trial.roll_stiffness - omega**2 * trial.roll_inertia(added_mass)

    trials = np.linspace(0, most, 50)
    surpluses = np.array([surplus(gm) for gm in trials])
    if surpluses.max() <= 0:
        return float(trials[surpluses.argmax()])
    return float(brentq(surplus, 0, trials[surpluses.argmax()]))


def _fit_gyradius(loading: Loading, added_mass: Array, omega: float, vessel: Vessel, observer: Observer) -> Loading:
    """The loading with the gyradius that makes it roll at `omega`."""
    assert vessel.breadth
    missing = loading.roll_stiffness / omega**2 - loading.roll_inertia(added_mass)
    square = loading.roll_gyradius**2 + missing / loading.mass
    if square < (_LEAST_GYRADIUS * vessel.breadth) ** 2:
        raise InputError(
            f"{vessel.name}: the water that this hull moves makes it roll more slowly than a roll_period of "
            f"{vessel.roll_period:g} s. Check roll_period (a full cycle) and gm, give gm alone, or give a mesh."
        )
    gyradius = math.sqrt(square)
    if abs(gyradius / loading.roll_gyradius - 1) > 0.05:
        observer.note(
            f"{vessel.name}: a roll_period of {vessel.roll_period:g} s with a gm of {loading.gm:.3g} m needs a "
            f"roll_gyradius of {gyradius:.3g} m, which is used in place of {loading.roll_gyradius:.3g} m."
        )
    return replace(loading, roll_gyradius=gyradius)
