"""The oscillators that a table's heave, roll and pitch behave as.

A response turns quickly through a resonance, and speed and heading move that among the wave frequencies. The response
times its oscillator's impedance is the force on it, which changes slowly, and so can be interpolated.
"""

import math
from typing import NamedTuple

import numpy as np

from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.table import ResponseTable
from seastate_kernels.jit import Array
from seastate_kernels.tables import HELD

_LEAST_DAMPING, _MOST_DAMPING = 0.003, 1.0
# Of reweighting a fit by its last result.
_ROUNDS = 4
# The mean relative misfit at which two modes do not explain a determinant, and the least damping that they are given.
_POOR_FIT, _SHARPEST = 0.25, 0.01


class Oscillator(NamedTuple):
    """`damping` is a share of critical, and gains `growth` for each m/s. A `period` of 0 stands for none."""

    period: float = 0.0
    damping: float = 0.0
    growth: float = 0.0

    def impedance(self, omega_e: Array, speed: Array | float = 0.0) -> Array:
        """Over the stiffness."""
        ratio = omega_e * self.period / math.tau
        return np.asarray(1 - ratio**2 + 2j * (self.damping + self.growth * speed) * ratio)


def free_roll_inertia(inertia: Array, motions: tuple[str, ...] = ALL_MOTIONS) -> Array:
    """The inertia in roll of a hull that is free to sway and yaw, from matrices on the last two axes."""
    free = [motions.index(name) for name in ("roll", "sway", "yaw") if name in motions]
    return np.asarray(1 / np.linalg.pinv(inertia[..., free, :][..., free])[..., 0, 0])


def encounter_frequencies(omega: Array, wave_heading: Array, speed: Array | float, depth: float | None) -> Array:
    """On (..., heading, omega), after the axes of `speed`."""
    return np.asarray(omega - np.multiply.outer(speed, np.outer(np.cos(wave_heading), wave_number(omega, depth))))


def held_frequencies(omega: Array, omega_e: Array) -> Array:
    """Those at which inertia resists surge, sway and yaw, for `omega_e` on (omega, heading)."""
    return np.asarray(np.maximum(abs(omega_e), HELD * omega[:, None]))


def _least_squares(target: Array, *columns: Array) -> Array:
    """The real factors with which the complex `columns` best make up `target`."""
    matrix = np.stack([np.append(each.real, each.imag) for each in columns], axis=1)
    return np.asarray(np.linalg.lstsq(matrix, np.append(target.real, target.imag))[0])


def _oscillator(inertia: float, resistance: float) -> Oscillator | None:
    """That whose impedance is 1 − inertia ω² + i resistance ω, if it is a plausible one."""
    if inertia <= 0 or not _LEAST_DAMPING < (damping := resistance / (2 * math.sqrt(inertia))) < _MOST_DAMPING:
        return None
    return Oscillator(math.tau * math.sqrt(inertia), float(damping))


def modes_of(omega: Array, determinant: Array) -> list[Oscillator] | None:
    """The two lightly damped oscillators whose impedances multiply to this, the slower first, if there are such."""
    powers = np.array([(1j * omega / omega[-1]) ** power / determinant for power in range(4, -1, -1)])
    # The fit is to relative errors, so that it is closest at the resonances.
    factors = _least_squares(np.ones(len(omega)), *powers)
    roots = omega[-1] * np.roots(factors)
    roots = roots[(roots.imag > omega[0]) & (roots.imag < omega[-1]) & (roots.real < 0.03 * roots.imag)]
    if len(roots) < 2 or np.abs(factors @ powers - 1).mean() > _POOR_FIT:
        return None
    found = [Oscillator(float(math.tau / abs(root)), max(float(-root.real / abs(root)), _SHARPEST)) for root in roots]
    return sorted(found, reverse=True)


def at_peak(table: ResponseTable, motion: str) -> Oscillator | None:
    """The oscillator that explains the motion's peak at the lowest speed, even one that lies between two rows."""
    values = table.values[0, ..., table.motions.index(motion)]
    gain = values / (1 if motion == "heave" else wave_number(table.omega, table.depth))
    sizes = np.abs(gain) * (np.abs(np.sin(table.wave_heading))[:, None] ** 8 if motion == "roll" else 1)
    heading, peak = np.unravel_index(sizes.argmax(), sizes.shape)
    if not 0 < peak < len(table.omega) - 1:
        return None
    omega_e = encounter_frequencies(table.omega, table.wave_heading, table.speed[0], table.depth)[heading]
    near = (abs(np.arange(len(omega_e)) - peak) <= 1) | (abs(table.omega / table.omega[peak] - 1) < 0.1)
    omega, gain, found = omega_e[near], gain[heading, near], None
    for _ in range(_ROUNDS):
        # Over so few rows the force is a straight line.
        weight = 1 / np.abs(found.impedance(omega)) if found else np.ones(len(omega))
        force = [weight * each for each in (1 + 0j, 1j, omega + 0j, 1j * omega)]
        found = _oscillator(
            *_least_squares(weight * gain, weight * gain * omega**2, -1j * weight * gain * omega, *force)[:2]
        )
    return found if found and abs(found.period * omega_e[peak] / math.tau - 1) < 0.3 else None


def across_speeds(table: ResponseTable, motion: str, at_rest: Oscillator | None = None) -> Oscillator | None:
    """The oscillator whose force changes least from speed to speed. One known `at_rest` only gains its `growth`."""
    values, speed = table.values[..., table.motions.index(motion)], table.speed[:, None, None]
    omega_e, found = encounter_frequencies(table.omega, table.wave_heading, table.speed, table.depth), at_rest
    for _ in range(_ROUNDS):
        weight = 1 / np.abs(found.impedance((omega_e[1:] + omega_e[:-1]) / 2, speed[1:] / 2)) if found else 1
        if at_rest:
            terms = values * at_rest.impedance(omega_e), -2j * values * omega_e * speed * at_rest.period / math.tau
            (growth,) = _least_squares(*(weight * np.diff(each, axis=0) for each in terms))
            found = at_rest._replace(growth=max(float(growth), 0))
        else:
            terms = values, values * omega_e**2, -1j * values * omega_e  # type: ignore[assignment]
            found = _oscillator(*_least_squares(*(weight * np.diff(each, axis=0) for each in terms)))
    return found
