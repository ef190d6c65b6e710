"""The water's forces on a hull at any speed, from the flow round it at rest. The time factor is exp(+i ωe t).

As in "Ship motions and sea loads" (1970), the flow is that of a hull at rest which moves at the encounter frequency.
Speed enters twice. A pitched or yawed hull meets the stream at an angle, and the pressure is −ρ(i ωe φ − U ∂φ/∂x).
"""

import math

import numpy as np

from seastate_core.quantities import THEORY_FROUDE
from seastate_core.vessels.hulls.panels import Surface
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.vessel import WATER_DENSITY
from seastate_kernels import panels as kernels
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The heave and sway that the stream sees in a hull that is pitched or yawed, per unit of speed.
_ANGLE_OF_ATTACK = np.zeros((6, 6), np.float32)
_ANGLE_OF_ATTACK[2, 4], _ANGLE_OF_ATTACK[1, 5] = 1, -1
_DEEP = 1e9


class Hydrodynamics:
    """Forces and rotations are about the origin. `potentials` is on (`omega`, 12, panel of the `hull`).

    Its first six rows turn the water's normal velocity at each panel into the integral of φ times each motion's normal.
    By Haskind's relation they are those motions' own potentials, times the areas. The last six do the same for the
    gradient of φ within the surface, along x.
    """

    def __init__(self, *, hull: Surface, omega: Array, potentials: Array, draught: float, depth: float | None) -> None:
        self.hull, self.draught, self.depth, self.highest = hull, draught, depth, float(omega[-1])
        self._omega = omega
        self._fastest = THEORY_FROUDE * math.sqrt(GRAVITY * np.ptp(hull.corners[..., 0]))
        self._geometry = [np.ascontiguousarray(each.T, np.float32) for each in (hull.centres, hull.normals)]
        self._weights = np.stack([potentials.real, potentials.imag], axis=1, dtype=np.float32)
        # The rest of ∂φ/∂x is along the normal, and so is known.
        self._weights[:, 0, 6:] += hull.pushes * hull.normals[:, 0]
        real, imag = np.moveaxis(self._weights @ hull.modes.T.astype(np.float32), 1, 0)
        self._added = -WATER_DENSITY * (real + 1j * imag)
        self._incident = b"", np.empty(0)

    def _places(self, omega_e: Array | float) -> Array:
        """Fractional rows, with the sign of `omega_e`. Beyond either end the flow is that at the end."""
        return np.asarray(np.copysign(np.interp(np.abs(omega_e), self._omega, np.arange(len(self._omega))), omega_e))

    def _added_at(self, places: Array) -> Array:
        row = np.minimum(abs(places).astype(int), len(self._omega) - 2)
        share = (abs(places) - row).astype(np.float32)[..., None, None]
        added = self._added[row] + share * (self._added[row + 1] - self._added[row])
        added.imag *= np.copysign(1, places)[..., None, None]
        return np.asarray(added)

    def added_mass(self, omega: float) -> Array:
        """At rest, on (force, motion). Its imaginary part is the damping over −omega."""
        return self._added_at(self._places(omega))[:6]

    def _integrals(self, weights: Array, places: Array, k: Array, headings: Array, *, of_flow: bool) -> Array:
        out = np.empty((len(k), len(headings), weights.shape[2]), np.complex64)
        places = np.broadcast_to(places, out.shape[:2]).astype(float, order="C")
        centres, normals = self._geometry
        kernels.integrate_waves(centres, normals, weights, places, k, headings, self.depth or _DEEP, of_flow, out)
        return out

    def _froude_krylov(self, k: Array, headings: Array) -> Array:
        """The force of the undisturbed wave, which is the same at every speed."""
        key, (last_key, heads) = k.tobytes() + headings.tobytes(), self._incident
        if key != last_key:
            weights = np.stack([self.hull.pushes, 0 * self.hull.pushes], dtype=np.float32)[None]
            heads = self._integrals(weights, np.zeros(1), k, headings, of_flow=False)
            self._incident = key, heads
        return -WATER_DENSITY * GRAVITY * heads

    def _stream(self, speed: float) -> float:
        """The U in the pressure. Beyond the theory's speeds it falls, so that the coupling U² stays as it was there.

        Potential flow would otherwise leave a fast hull undamped, and then overturn it in pitch.
        """
        return min(speed, self._fastest**2 / speed) if speed else 0.0

    def impedance(self, omega_e: Array, speed: float) -> Array:
        """The water's resistance to a motion at each encounter frequency, on (..., force, motion)."""
        added, rate = self._added_at(self._places(omega_e)), (1j * omega_e[..., None, None]).astype(np.complex64)
        per_velocity = rate * added[..., :6, :] - self._stream(speed) * added[..., 6:, :]
        return np.asarray(rate * per_velocity + speed * np.tensordot(per_velocity, _ANGLE_OF_ATTACK, 1))

    def excitation(self, omega: Array, wave_heading: Array, omega_e: Array, speed: float) -> Array:
        """The force of a wave of 1 m, on (omega, heading, force). `wave_heading` is in radians."""
        k = wave_number(omega, self.depth)
        scattered = self._integrals(self._weights, self._places(omega_e), k, wave_heading, of_flow=True)
        diffraction = (1j * omega_e[..., None] * scattered[..., :6] - self._stream(speed) * scattered[..., 6:]) * (
            k / omega
        )[:, None, None]
        return np.asarray(self._froude_krylov(k, wave_heading) - 1j * WATER_DENSITY * GRAVITY * diffraction)
