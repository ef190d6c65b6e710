"""The one interface behind which a solved hull, a table and the closed form give motions in waves."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.draws import normals
from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS, MOTIONS, ROWS, rows_for
from seastate_core.vessels.vessel import Hull, Vessel
from seastate_core.waves.components import Components, shortening
from seastate_kernels import counter, responses, roll
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A hull follows waves that are this many times its length.
_FOLLOWS = 8.0


def mounting_matrix(vessel: Vessel, motions: tuple[str, ...]) -> Array | None:
    """The matrix that takes the vessel's small motions to the sensor's, both in `ROWS`. None if they are equal.

    Translations stay in the vessel's axes, as a motion sensor gives heave along the vertical.
    """
    position, rotation = vessel.sensor.offset, vessel.sensor.rotation
    if not any(position) and not any(rotation):
        return None
    from scipy.spatial.transform import Rotation

    matrix = np.eye(6)
    matrix[:3, 3:] = np.cross(np.eye(3), position).T
    matrix[3:, 3:] = Rotation.from_euler("xyz", rotation, degrees=True).as_matrix().T.round(12)
    has = np.isin(ALL_MOTIONS, motions)
    # Yaw may be missing: it is small in waves, and reaches roll and pitch only through a tilted mounting.
    if lacking := [
        name for name in ("roll", "pitch") if name not in motions and matrix[has, ALL_MOTIONS.index(name)].any()
    ]:
        raise InputError(f"{vessel.name}: moving or turning the sensor needs {' and '.join(lacking)} in the table.")
    order = [ALL_MOTIONS.index(name) for name in ROWS]
    return np.asarray((matrix * np.outer(has, has))[np.ix_(order, order)], np.float32)


@dataclass(frozen=True)
class Encounter:
    """Waves as each record's vessel meets them. `hulls` is (record, 5), as the closed form takes them."""

    waves: Components
    shortening: Array
    omega_e: Array
    speed: Array
    depth: float | None
    hulls: Array
    on: Backend


@dataclass(frozen=True)
class Uncertainty:
    """Deviations of the logarithms of the hull's five numbers, and the size and bias of the further errors."""

    hull: tuple[float, float, float, float, float]
    error: float
    bias: float = 0.0


class Response(ABC):
    """Arrays of motions have `ROWS` as their first axis, or its first three. A motion that it lacks is zero."""

    uncertainty: Uncertainty
    motions: tuple[str, ...] = MOTIONS
    speeds = (0.0, math.inf)
    # The depth that it was computed for, and the highest wave frequency that it can vouch for.
    depth: float | None = None
    highest = math.inf

    def __init__(self, vessel: Vessel, hull: Hull) -> None:
        self.vessel, self.hull = vessel, Hull(*map(float, hull))
        self._mounting = mounting_matrix(vessel, self.motions)

    @property
    def length(self) -> float:
        return self.hull.length

    @property
    def natural_roll_period(self) -> float:
        return self.hull.roll_period

    def follows(self, omega: float) -> bool:
        """Whether the hull is small beside a deep-water wave of this frequency."""
        return bool(_FOLLOWS * self.length < math.tau * GRAVITY / omega**2)

    @abstractmethod
    def _fill(self, met: Encounter, motions: Array) -> None:
        """Fill `motions` (3 or 6, component) with the linear motions at the vessel's origin."""

    def check(self, *, speeds: tuple[float, float], depth: float | None, motions: tuple[str, ...]) -> None:
        """Refuse conditions that the response does not cover."""
        name = self.vessel.name
        if missing := [motion for motion in motions if motion not in self.motions]:
            mend = ' The default model, "solved", has all six.' if self.vessel.is_closed_form else ""
            raise InputError(f"{name}: has no {', '.join(missing)}, only {', '.join(self.motions)}.{mend}")
        if depth is not None and depth <= self.hull.draught:
            raise InputError(f"{name}: is aground in a depth of {depth:g} m.")

    def draw(self, seed: int, records: range, *, perturb: bool) -> tuple[Array, Array | None]:
        """Each record's hull (record, 5), and its errors (record, motion, 4) if it is perturbed."""
        hulls = np.tile(self.hull, (len(records), 1))
        if not perturb:
            return hulls, None
        random = normals(seed, records, counter.VESSEL, 17).T
        errors = self.uncertainty.error * random[:, 5:].copy().reshape(-1, 3, 4)
        errors[..., 0] += self.uncertainty.bias
        return hulls * np.exp(random[:, :5] * self.uncertainty.hull), errors

    def evaluate(
        self, waves: Components, *, speed: Array, depth: float | None, hulls: Array, errors: Array | None = None,
        rows: int = 3, linear: bool = False, on: Backend = CPU,
    ) -> tuple[Array, Array]:  # fmt: skip
        """The signed encounter frequencies, and the complex motions (`rows`, component) at the sensor."""
        ratio, omega_e = shortening(waves.omega, depth, on), on.empty(len(waves.omega), np.float64)
        on[responses.fill_encounter](speed, waves.starts, waves.omega, ratio, waves.cos_heading, omega_e)
        # A tilted sensor feels yaw as well.
        computed = 6 if self._mounting is not None and self._mounting[:3, 3:].any() else rows
        motions = on.empty((computed, len(omega_e)), np.complex64)
        self._fill(Encounter(waves, ratio, omega_e, speed, depth, hulls, on), motions)
        if errors is not None:
            on[responses.apply_model_error](hulls, errors, waves.starts, waves.omega, waves.cos_heading, motions)
        if (quadratic := self.vessel.quadratic_roll_damping) and not linear:
            on[roll.apply_quadratic_damping](hulls, quadratic, waves.starts, omega_e, motions[1])
        if self._mounting is not None:
            motions = on[responses.mount](self._mounting[:rows, :computed], motions)
        return omega_e, motions

    def at(
        self, *, omega: Array | float, wave_heading: Array | float, speed: float, depth: float | None = None
    ) -> dict[str, Array]:
        """Each motion at the sensor in small waves, in m/m or rad/m. `wave_heading` is in radians."""
        shape = np.broadcast(omega, wave_heading).shape
        rows = rows_for(self.motions)
        _, motions = self.evaluate(
            Components.of(omega, wave_heading, 1.0),
            speed=np.array([float(speed)]),
            depth=depth or self.depth,
            hulls=np.array([self.hull]),
            rows=rows,
            linear=True,
        )
        return {name: motions[ROWS.index(name)].reshape(shape) for name in self.motions}

    def coarseness(self, omega: Array, speed: float, wave_heading: Array | None = None) -> Array:
        """The relative error to expect at each wave frequency, from interpolating between rows that lie far apart.

        It is for waves from any direction, unless they come only from each `wave_heading`.
        """
        return np.zeros(len(omega))
