"""Heave, roll and pitch per metre of wave, as complex numbers with the time factor exp(+i ωe t).

Heave and pitch have the magnitudes of "Estimation of ship motions using closed-form expressions" (2004).
Roll is an oscillator driven by the effective wave slope. `shortening` is the wave number over its value in
deep water. The kernels take the motions as separate arrays: for rows of one array, LLVM's overlap check
fails and their loops run unvectorised.
"""

import numpy as np

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import TAU, cos_sin, exp, phasor, squared
from seastate_kernels.jit import HALF, ONE, TWO, Array, f32, kernel, scalar

# Length, effective breadth (block coefficient times breadth), draught, roll period and roll damping ratio.
# A hull of no size follows the surface.
Hull = tuple[float, float, float, float, float]


@scalar
def encounter_frequency(omega: float, shortening: float, cos_heading: float, speed: float) -> float:
    """Signed frequency at which a vessel meets a wave; negative where it overtakes it."""
    return omega - speed / GRAVITY * omega * omega * shortening * cos_heading


@scalar
def bessel(x: float) -> tuple[float, float]:
    """The spherical Bessel functions j0(x) and j1(x)/x."""
    cos, sin = cos_sin(x * f32(1 / TAU))
    z = x * x
    series = f32(1 / 3) + z * (f32(-1 / 30) + z * (f32(1 / 840) + z * (f32(-1 / 45360) + z * f32(1 / 3991680))))
    inverse = ONE / (x if z > f32(1e-20) else ONE)
    j0 = sin * inverse if z > f32(1e-20) else ONE
    return j0, series if z < ONE else (j0 - cos) * inverse * inverse


@scalar
def over(numerator: float, denominator: complex) -> complex:
    """A division without the branches of the built-in one."""
    scale = numerator / squared(denominator)
    return complex(denominator.real * scale, -denominator.imag * scale)


@scalar
def oscillator(omega_e: float, period: float, damping: float) -> complex:
    """An oscillator's impedance over its stiffness."""
    ratio = omega_e * period * f32(1 / TAU)
    return complex(ONE - ratio * ratio, TWO * damping * ratio)


@scalar
def _section(omega: float, omega_e: float, hull: Hull) -> tuple[complex, complex]:
    """A section's vertical force and impedance, as shares of its buoyancy."""
    breadth, draught = hull[1], hull[2]
    k, k_encounter = omega * omega * f32(1 / GRAVITY), omega_e * omega_e * f32(1 / GRAVITY)
    radiated = bessel(HALF * k_encounter * breadth)[0] * exp(-k_encounter * draught)
    damping = breadth * radiated * radiated * abs(omega_e) * f32(1 / GRAVITY)
    return complex(ONE - k * draught, damping * omega), complex(ONE - TWO * k_encounter * draught, damping * omega_e)


@scalar
def _smith(k: float, shortening: float, draught: float) -> float:
    """The share of a wave's pressure that reaches the keel."""
    decay, tanh = exp(-k * draught), ONE / shortening
    return HALF * (decay * (ONE + tanh) + (ONE - tanh) / decay)


@scalar
def closed_form(
    omega: float, shortening: float, omega_e: float, cos_heading: float, sin_heading: float, hull: Hull
) -> tuple[complex, complex, complex]:
    """Heave in m/m, and roll and pitch in rad/m, in the precision of the arguments."""
    length, _, draught, roll_period, roll_damping = hull
    k = omega * omega * shortening * f32(1 / GRAVITY)
    smith = _smith(k, shortening, draught)
    force, impedance = _section(omega, omega_e, hull)
    section = force * over(smith, impedance)
    j0, j1_over_x = bessel(HALF * k * length * cos_heading)
    roll = over(k * sin_heading * smith * j0, oscillator(omega_e, roll_period, roll_damping))
    slope = f32(3) * k * cos_heading * j1_over_x
    return (
        complex(section.real * j0, section.imag * j0),
        complex(roll.imag, -roll.real),
        complex(-section.imag * slope, section.real * slope),
    )


@scalar
def model_error(omega: float, length: float, gain: float, phase: float) -> complex:
    """A factor by which a response may be wrong, given errors in gain and phase in standard deviations.

    A deviation grows with the hull's length over the wave's, as the closed form's do against a solver.
    """
    ratio = omega * omega * f32(length / (TAU * GRAVITY))
    z = ratio * ratio
    size = exp(gain * (f32(0.01) + z / (f32(4) + f32(1.4) * z)))
    turn = phasor(phase * f32(1 / TAU) * z / (f32(2.5) + HALF * z))
    return complex(size * turn.real, size * turn.imag)


@scalar
def error_at(omega: float, cos_heading: float, length: float, z: tuple[float, float, float, float]) -> complex:
    """The `model_error` for deviations `z` in gain and then in phase, each a + b cos(heading)."""
    return model_error(omega, length, z[0] + z[1] * cos_heading, z[2] + z[3] * cos_heading)


@scalar
def errors_of(row: Array) -> tuple[float, float, float, float]:
    return f32(row[0]), f32(row[1]), f32(row[2]), f32(row[3])


@scalar
def hull_of(row: Array) -> Hull:
    return f32(row[0]), f32(row[1]), f32(row[2]), f32(row[3]), f32(row[4])


@kernel
def fill_encounter(speeds: Array, starts: Array, omega: Array, shortening: Array, cos: Array, out: Array) -> None:
    for r in range(speeds.size):
        own, speed = slice(starts[r], starts[r + 1]), speeds[r]
        frequency, ratio, along, met = omega[own], shortening[own], cos[own], out[own]
        for i in range(met.size):
            met[i] = encounter_frequency(frequency[i], ratio[i], along[i], speed)


@kernel
def apply_closed_form(
    hulls: Array, starts: Array, omega: Array, shortening: Array, omega_e: Array, cos_heading: Array,
    sin_heading: Array, amplitude: Array, heave: Array, roll: Array, pitch: Array,
) -> None:  # fmt: skip
    """Fill the motions with the answer of `hulls` (record, 5) to each wave."""
    for r in range(hulls.shape[0]):
        hull, own = hull_of(hulls[r]), slice(starts[r], starts[r + 1])
        frequency, ratio, met, cos, sin = omega[own], shortening[own], omega_e[own], cos_heading[own], sin_heading[own]
        wave, x, y, z = amplitude[own], heave[own], roll[own], pitch[own]
        for i in range(frequency.size):
            height, response = wave[i], closed_form(frequency[i], ratio[i], f32(met[i]), cos[i], sin[i], hull)
            x[i], y[i], z[i] = height * response[0], height * response[1], height * response[2]


@kernel
def apply_shoaling(box: Array, omega: Array, shortening: Array, omega_e: Array, deep_e: Array, motions: Array) -> None:
    """Carry `motions` (3, frequency, heading) from deep water to waves of the same length in shallow water.

    They change as the closed form's do. Those in deep water were met at `deep_e`. Roll's resonance is left as it is.
    """
    hull = hull_of(box)
    for row in range(omega.size):
        ratio, own = f32(shortening[row]), f32(omega[row])
        if ratio == ONE:
            continue
        k, deep = own * own * ratio * f32(1 / GRAVITY), own * f32(np.sqrt(ratio))
        smith = _smith(k, ratio, hull[2]) / _smith(k, ONE, hull[2])
        for column in range(motions.shape[2]):
            force, impedance = _section(own, f32(omega_e[row, column]), hull)
            deep_force, deep_impedance = _section(deep, deep_e[row, column], hull)
            factor = force * deep_impedance * over(smith, impedance * deep_force + f32(1e-6))
            motions[0, row, column] *= factor
            motions[1, row, column] *= smith
            motions[2, row, column] *= factor


@kernel
def apply_model_error(hulls: Array, errors: Array, starts: Array, omega: Array, cos: Array, motions: Array) -> None:
    """Scale the first three `motions` by `errors` (record, motion, 4)."""
    for r in range(errors.shape[0]):
        own = slice(starts[r], starts[r + 1])
        frequency, along, length = omega[own], cos[own], hulls[r, 0]
        for m in range(3):
            motion, z = motions[m][own], errors_of(errors[r, m])
            for i in range(frequency.size):
                motion[i] *= error_at(frequency[i], along[i], length, z)


def mount(matrix: Array, motions: Array) -> Array:
    """A real `matrix` times complex `motions`."""
    return np.asarray(np.einsum("ij,jk->ik", matrix, motions.view(np.float32)).view(np.complex64))
