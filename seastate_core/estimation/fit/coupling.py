"""What acts on whole bands of encounter frequency: roll's resonance, the motions' gains, and the sensor."""

import math

import numpy as np

from seastate_core.estimation.fit import terms
from seastate_core.estimation.fit.terms import GAIN_DERIVATIVES, ROLL
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels.jit import Array


class Coupling:
    """The `maps` (row, 9, 9) from the terms of the forces to those that the sensor logs.

    `values` are the vessel's `parameters` in their own units, and `gains` (row, 3) leave out the resonance.
    """

    def __init__(self, transfer: Transfer, parameters: Array) -> None:
        self.transfer = transfer
        hull = transfer.hull
        self.values = hull.values(parameters)
        self.gains = hull.gains(self.values, transfer.curves)
        self.roll = hull.roll_with(self.values)
        self._compliance = 1 / self.roll.impedance(transfer.sigma)
        self._squared = self._compliance.real**2 + self._compliance.imag**2
        gains, powers = self.gains.copy(), self.gains.real**2 + self.gains.imag**2
        gains[:, ROLL] *= self._compliance.mean(axis=1)
        powers[:, ROLL] *= self._squared.mean(axis=1)
        self._scaling = terms.scaling(gains, powers)
        self._sensor, self._sensor_changes = (
            each * transfer.bands.present[:, None] for each in hull.sensor(self.values)
        )
        self.maps = terms.mixing(self._sensor, self._sensor) @ self._scaling

    def logged(self, forces: Array) -> Array:
        return np.asarray((self.maps @ forces[..., None])[..., 0])

    def _resonance_jacobian(self, forces: Array, by_gain: Array) -> Array:
        """Of the forces' terms (row, 9, 2) that would do as much as the logarithms of roll's period and damping."""
        ratio = self.transfer.sigma * self.roll.period / math.tau
        damping = -2j * self.roll.damping * ratio
        logs = np.stack([2 * ratio**2 + damping, damping]) * self._compliance
        mean = (logs * self._compliance).sum(axis=2) / self._compliance.sum(axis=1)
        jacobian = by_gain[..., ROLL, None] * mean.real.T[:, None] + by_gain[..., 3 + ROLL, None] * mean.imag.T[:, None]
        power = 2 * (logs.real * self._squared).sum(axis=2) / self._squared.sum(axis=1)
        jacobian[:, ROLL] = forces[:, ROLL, None] * power.T
        return np.asarray(jacobian)

    def gains_jacobian(self, forces: Array) -> Array:
        """The same, (row, 9, parameter), for the resonance and then the `CURVES`, in the blocks' own units."""
        by_gain, curves = (GAIN_DERIVATIVES @ forces.T).T, self.transfer.curves.transpose(1, 2, 0)
        of_curves = by_gain @ np.concatenate([curves.real, curves.imag], axis=1)
        return np.concatenate([self._resonance_jacobian(forces, by_gain), of_curves], axis=2)

    def mounting_jacobian(self, forces: Array) -> Array:
        """Of the logged terms (row, 9, 3), with the sensor's place and turn."""
        motions = (self._scaling @ forces[..., None])[..., 0]
        return np.asarray((2 * terms.mixing(self._sensor_changes, self._sensor) @ motions.T).T)
