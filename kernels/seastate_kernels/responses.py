"""Heave, roll and pitch per metre of wave, as complex numbers with the time factor exp(+i ωe t).

Heave and pitch have the magnitudes of "Estimation of ship motions using closed-form expressions" (2004).
Roll is an oscillator driven by the effective wave slope.
"""

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import TAU, cos_sin, exp, phasor
from seastate_kernels.jit import HALF, ONE, TWO, Array, f32, kernel, scalar

# Length, effective breadth (block coefficient times breadth), draught, roll period and roll damping ratio.
# A hull of no size follows the surface.
Hull = tuple[float, float, float, float, float]


@scalar
def encounter_frequency(omega: float, cos_heading: float, speed: float) -> float:
    """Signed frequency at which a vessel meets a deep-water wave; negative where it overtakes it."""
    return omega - speed / GRAVITY * omega * omega * cos_heading


@scalar
def _bessel(x: float) -> tuple[float, float]:
    """The spherical Bessel functions j0(x) and j1(x)/x."""
    cos, sin = cos_sin(x * f32(1 / TAU))
    z = x * x
    series = f32(1 / 3) + z * (f32(-1 / 30) + z * (f32(1 / 840) + z * (f32(-1 / 45360) + z * f32(1 / 3991680))))
    inverse = ONE / (x if z > f32(1e-20) else ONE)
    j0 = sin * inverse if z > f32(1e-20) else ONE
    return j0, series if z < ONE else (j0 - cos) * inverse * inverse


@scalar
def _over(numerator: float, real: float, imag: float) -> complex:
    """A division by real + i imag, without the branches of the built-in one."""
    scale = numerator / (real * real + imag * imag)
    return complex(real * scale, -imag * scale)


@scalar
def closed_form(
    omega: float, cos_heading: float, sin_heading: float, speed: float, hull: Hull
) -> tuple[complex, complex, complex]:
    """Heave in m/m, and roll and pitch in rad/m, in the precision of the arguments."""
    length, breadth, draught, roll_period, roll_damping = hull
    k = omega * omega * f32(1 / GRAVITY)
    alpha = ONE - omega * speed * f32(1 / GRAVITY) * cos_heading
    k_encounter = k * alpha * alpha
    radiated = _bessel(HALF * k_encounter * breadth)[0] * exp(-k_encounter * draught)
    damping = k * breadth * radiated * radiated * abs(alpha)
    smith = exp(-k * draught)
    section = complex(ONE - k * draught, damping) * _over(smith, ONE - TWO * k_encounter * draught, damping * alpha)
    j0, j1_over_x = _bessel(HALF * k * length * cos_heading)
    ratio = omega * alpha * roll_period * f32(1 / TAU)
    roll = _over(k * sin_heading * smith * j0, ONE - ratio * ratio, TWO * roll_damping * ratio)
    slope = f32(3) * k * cos_heading * j1_over_x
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
    ratio = omega * omega * f32(length / (TAU * GRAVITY))
    z = ratio * ratio
    size = exp(f32(0.01) * gain + (gain + f32(0.7)) * z / (f32(4) + f32(1.4) * z))
    turn = phasor(phase * f32(1 / TAU) * z / (f32(2.5) + HALF * z))
    return complex(size * turn.real, size * turn.imag)


@kernel
def apply_closed_form(
    hulls: Array, speeds: Array, starts: Array, omega: Array, cos_heading: Array, sin_heading: Array,
    amplitude: Array, omega_e: Array, motions: tuple[Array, Array, Array],
) -> None:  # fmt: skip
    """Fill `omega_e` and `motions` with the answer of `hulls` (record, 5) to each wave.

    The motions are separate arrays: for rows of one, LLVM's overlap check fails and the loop runs unvectorised.
    """
    for r in range(speeds.size):
        row, speed = hulls[r], speeds[r]
        hull = (f32(row[0]), f32(row[1]), f32(row[2]), f32(row[3]), f32(row[4]))
        own = slice(starts[r], starts[r + 1])
        frequency, cos, sin, wave, met = (
            omega[own],
            cos_heading[own],
            sin_heading[own],
            amplitude[own],
            omega_e[own],
        )
        heave, roll, pitch = motions[0][own], motions[1][own], motions[2][own]
        for i in range(frequency.size):
            met[i] = encounter_frequency(frequency[i], cos[i], speed)
        for i in range(frequency.size):
            height = wave[i]
            response = closed_form(frequency[i], cos[i], sin[i], f32(speed), hull)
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
            z = normals[r, m]
            a, b, c, d = f32(0.8 * z[0]), f32(0.8 * z[1]), f32(0.8 * z[2]), f32(0.8 * z[3])
            for i in range(frequency.size):
                motion[i] *= model_error(frequency[i], length, a + b * cos[i], c + d * cos[i])
