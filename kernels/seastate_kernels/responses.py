"""Heave, roll and pitch per metre of wave, as complex numbers with the time factor exp(+i ωe t).

Heave and pitch have the magnitudes of "Estimation of ship motions using closed-form expressions" (2004).
Roll is an oscillator driven by the effective wave slope.
"""

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import TAU, cos_sin, exp, phasor
from seastate_kernels.jit import Array, kernel, scalar

# Length, effective breadth (block coefficient times breadth), draught, roll period and roll damping ratio.
# A hull of no size follows the surface.
Hull = tuple[float, float, float, float, float]


@scalar
def encounter_frequency(omega: float, cos_heading: float, speed: float) -> float:
    """Signed frequency at which a vessel meets a deep-water wave; negative where it overtakes it."""
    return omega - omega * omega * (speed / GRAVITY) * cos_heading


@scalar
def _bessel(x: float) -> tuple[float, float]:
    """The spherical Bessel functions j0(x) and j1(x)/x."""
    cos, sin = cos_sin(x * (1 / TAU))
    z = x * x
    series = 1 / 3 + z * (-1 / 30 + z * (1 / 840 + z * (-1 / 45360 + z * (1 / 3991680))))
    inverse = 1 / (x if z > 1e-20 else 1.0)
    j0 = sin * inverse if z > 1e-20 else 1.0
    return j0, series if z < 0.8 else (j0 - cos) * inverse * inverse


@scalar
def _over(numerator: float, real: float, imag: float) -> complex:
    """A division by real + i imag, without the branches of the built-in one."""
    scale = numerator / (real * real + imag * imag)
    return complex(real * scale, -imag * scale)


@scalar
def closed_form(
    omega: float, cos_heading: float, sin_heading: float, speed: float, hull: Hull
) -> tuple[complex, complex, complex]:
    """Heave in m/m, and roll and pitch in rad/m."""
    length, breadth, draught, roll_period, roll_damping = hull
    k = omega * omega * (1 / GRAVITY)
    alpha = 1 - omega * (speed / GRAVITY) * cos_heading
    k_encounter = k * alpha * alpha
    radiated = _bessel(0.5 * k_encounter * breadth)[0] * exp(-k_encounter * draught)
    damping = k * breadth * radiated * radiated * abs(alpha)
    smith = exp(-k * draught)
    section = complex(1 - k * draught, damping) * _over(smith, 1 - 2 * k_encounter * draught, damping * alpha)
    j0, j1_over_x = _bessel(0.5 * k * length * cos_heading)
    ratio = omega * alpha * (roll_period / TAU)
    roll = _over(k * sin_heading * smith * j0, 1 - ratio * ratio, 2 * roll_damping * ratio)
    slope = 3 * k * cos_heading * j1_over_x
    return (
        complex(section.real * j0, section.imag * j0),
        complex(roll.imag, -roll.real),
        complex(-section.imag * slope, section.real * slope),
    )


@scalar
def model_error(omega: float, length: float, gain: float, phase: float) -> complex:
    """A factor by which the closed form may be wrong, given two standard normal numbers.

    The errors grow with the hull's length over the wave's, as they do against a boundary-element solver,
    which also finds larger motions in short waves.
    """
    ratio = omega * omega * (length / (TAU * GRAVITY))
    z = ratio * ratio
    size = exp(0.01 * gain + (gain + 0.7) * 0.25 * z / (1 + 0.35 * z))
    turn = phasor(phase * (0.4 / TAU) * z / (1 + 0.2 * z))
    return complex(size * turn.real, size * turn.imag)


@kernel
def apply_closed_form(
    hulls: Array, speeds: Array, starts: Array, omega: Array, cos_heading: Array, sin_heading: Array,
    amplitude: Array, omega_e: Array, motions: Array,
) -> None:  # fmt: skip
    """Fill `omega_e` and `motions` (3, component) with the answer of `hulls` (record, 5) to each wave."""
    for r in range(speeds.size):
        hull, speed = (hulls[r, 0], hulls[r, 1], hulls[r, 2], hulls[r, 3], hulls[r, 4]), speeds[r]
        own = slice(starts[r], starts[r + 1])
        frequency, cos, sin, wave, met = omega[own], cos_heading[own], sin_heading[own], amplitude[own], omega_e[own]
        heave, roll, pitch = motions[0][own], motions[1][own], motions[2][own]
        for i in range(frequency.size):
            met[i] = encounter_frequency(frequency[i], cos[i], speed)
        for i in range(frequency.size):
            height = wave[i]
            response = closed_form(frequency[i], cos[i], sin[i], speed, hull)
            heave[i], roll[i], pitch[i] = height * response[0], height * response[1], height * response[2]


@kernel
def apply_model_error(
    hulls: Array, normals: Array, starts: Array, omega: Array, cos_heading: Array, motions: Array
) -> None:
    """Scale `motions` by errors that vary with the heading, from `normals` (record, motion, 4)."""
    for r in range(normals.shape[0]):
        own = slice(starts[r], starts[r + 1])
        frequency, cos, length = omega[own], cos_heading[own], hulls[r, 0]
        for m in range(3):
            motion = motions[m][own]
            a, b, c, d = normals[r, m, 0], normals[r, m, 1], normals[r, m, 2], normals[r, m, 3]
            for i in range(frequency.size):
                motion[i] *= model_error(frequency[i], length, 0.8 * (a + b * cos[i]), 0.8 * (c + d * cos[i]))
