"""What each wave does to a hull, before roll's resonance and the sensor: its forces, and their errors."""

import math

import numpy as np

from seastate_core.estimation.fit.hull import HEADING_POWERS, Hull
from seastate_core.estimation.fit.terms import ROLL
from seastate_core.waves.components import Components, shortening
from seastate_kernels import responses
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array


def forces_on(
    hull: Hull, omega: Array, headings: Array, *, speed: float, depth: float | None, is_guessed: bool = False
) -> tuple[Array, Array]:
    """The encounter frequencies (frequency, heading), and the motions (3, frequency, heading) less roll's resonance.

    A hull of another size moves as the stated one does in waves that are scaled with it. Where the depth `is_guessed`,
    the forces are those of an equally long wave in the response's own depth, with a box's change for the frequency.
    """
    response, size, ratio = hull.response, hull.reading.size, shortening(omega, depth)
    own_depth, root = response.depth if is_guessed else depth, math.sqrt(size)
    shorter = ratio / shortening(omega, own_depth)
    waves = Components.of((omega * root * np.sqrt(shorter))[:, None], headings, 1)
    speeds, hulls = np.clip([speed / root], *response.speeds), np.array([response.hull])
    met, forces = response.evaluate(waves, speed=speeds, depth=own_depth, hulls=hulls, linear=True)
    forces, met = forces.reshape(3, len(omega), -1), met.reshape(len(omega), -1).astype(np.float32)
    forces[ROLL] *= hull.roll.impedance(met)
    forces[1:] *= np.float32(1 / size)
    omega_e = omega[:, None] - np.outer(speed * omega**2 * ratio / GRAVITY, np.cos(headings))
    if is_guessed:
        responses.apply_shoaling(hulls[0], root * omega, shorter, root * omega_e, met, forces)
    return omega_e, forces


def stretching(forces: Array, omega: Array) -> Array:
    """The derivative of the `forces` with the logarithm of the hull's length.

    A longer hull moves as this one does in shorter waves, but with the slope of the waves that it is in.
    """
    derivative, steps = np.zeros_like(forces), 2 * np.log(omega[2:] / omega[:-2]).astype(np.float32)
    derivative[:, 1:-1] = (forces[:, 2:] - forces[:, :-2]) * (1 / steps[:, None])
    derivative[1:] -= forces[1:]
    return derivative


def heading_shapes(headings: Array) -> Array:
    """The shapes (shape, heading) that the response's errors have in wave heading."""
    return np.asarray(np.cos(headings) ** HEADING_POWERS[:, None], np.float32)


def error_factors(errors: Array, bumps: Array, shapes: Array) -> Array:
    """The factors (3, frequency, heading) on the forces, for `errors` that weigh these `bumps` and heading `shapes`."""
    logs = (errors.astype(np.float32).reshape(6, len(shapes), -1) @ bumps).swapaxes(1, 2) @ shapes
    factors, size = np.empty(logs[:3].shape, np.complex64), np.exp(logs[:3])
    factors.real, factors.imag = size * np.cos(logs[3:]), size * np.sin(logs[3:])
    return factors
