"""How the vessel of each record answers waves."""

from dataclasses import dataclass

import numpy as np

from seastate_core.draws import normals
from seastate_core.vessels.vessel import Vessel
from seastate_kernels import counter, responses
from seastate_kernels.jit import Array

# Standard deviations of the logarithms of the hull's five numbers, where the response is perturbed.
_HULL_UNCERTAINTY = np.array([0.03, 0.05, 0.05, 0.08, 0.4])


@dataclass(frozen=True)
class Components:
    """Sinusoidal waves. Those of record `r` lie in `starts[r]:starts[r + 1]`."""

    starts: Array
    omega: Array
    cos_heading: Array
    sin_heading: Array
    amplitude: Array


@dataclass(frozen=True)
class Responses:
    """`hulls` is (record, 5). `errors` is (record, motion, 4), or None for the response as it stands."""

    hulls: Array
    errors: Array | None = None

    def apply(self, rows: slice, waves: Components, speed: Array) -> tuple[Array, Array]:
        """The signed encounter frequencies, and the complex motions (3, component), of the records `rows`."""
        omega_e, motions = np.empty(waves.omega.size), np.empty((3, waves.omega.size), np.complex64)
        hulls, starts, omega, cos = self.hulls[rows], waves.starts, waves.omega, waves.cos_heading
        heave, roll, pitch = motions
        responses.apply_closed_form(
            hulls, speed, starts, omega, cos, waves.sin_heading, waves.amplitude, omega_e, (heave, roll, pitch)
        )
        if self.errors is not None:
            responses.apply_model_error(hulls, self.errors[rows], starts, omega, cos, motions)
        return omega_e, motions


def draw_responses(vessel: Vessel, seed: int, records: range, *, perturb: bool) -> Responses:
    hulls = np.tile(vessel.hull, (len(records), 1))
    if not perturb:
        return Responses(hulls)
    random = normals(seed, records, counter.VESSEL, 17).T
    return Responses(hulls * np.exp(_HULL_UNCERTAINTY * random[:, :5]), random[:, 5:].copy().reshape(-1, 3, 4))


def response(vessel: Vessel, *, omega: Array | float, wave_heading: Array | float, speed: float) -> Array:
    """Complex heave (m/m), roll and pitch (rad/m) on a first axis. `wave_heading` is in radians."""
    frequency, heading = (values.astype(float) for values in np.broadcast_arrays(omega, wave_heading))
    count, angle = frequency.size, heading.flatten()
    unit = np.ones(count, np.complex64)
    flat, cos, sin = np.array([frequency.flatten(), np.cos(angle), np.sin(angle)], np.float32)
    waves = Components(np.array([0, count]), flat, cos, sin, unit)
    _, motions = Responses(np.array([vessel.hull])).apply(slice(None), waves, np.array([float(speed)]))
    return motions.reshape(3, *frequency.shape)
