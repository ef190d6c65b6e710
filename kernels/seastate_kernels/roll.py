"""Roll beyond the linear oscillator: quadratic damping, and the model of the 2004 closed-form paper."""

import math

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import squared
from seastate_kernels.jit import Array, f32, kernel, scalar
from seastate_kernels.responses import bessel, oscillator, over

ITERATIONS = 12


@scalar
def published_roll(
    omega: float, shortening: float, omega_e: float, cos_heading: float, sin_heading: float, constants: Array
) -> complex:
    """Roll in rad/m of a hull of two prisms, whose moment follows from their wave damping.

    `constants` holds each prism's length and the a, b and d of its damping a exp(b σ^-1.3) σ^d, and then
    ρ, the restoring coefficient, the natural frequency and the viscous damping ratio.
    """
    density, restoring, natural, viscous = constants[8], constants[9], constants[10], constants[11]
    k = shortening * omega * omega / GRAVITY
    sigma, half = max(abs(omega_e), 1e-6), 0.5 * k * cos_heading
    power, log_sigma = sigma**-1.3, math.log(sigma)
    first = constants[1] * math.exp(constants[2] * power + constants[3] * log_sigma)
    second = constants[5] * math.exp(constants[6] * power + constants[7] * log_sigma)
    a = math.sqrt(first) * constants[0] * bessel(f32(half * constants[0]))[0]
    b = math.sqrt(second) * constants[4] * bessel(f32(half * constants[4]))[0]
    both = a * a + b * b + 2 * a * b * math.cos(half * (constants[0] + constants[4]))
    moment = sin_heading * GRAVITY * math.sqrt(density * max(both, 0.0) / sigma) / restoring
    damping = (constants[0] * first + constants[4] * second) / restoring + 2 * viscous / natural
    return -1j * over(moment, complex(1 - (omega_e / natural) ** 2, omega_e * damping))


@scalar
def squared_rate(roll: complex, omega_e: float, period: float, linear: float, damping: float) -> float:
    """The squared amplitude of the roll rate, had it `damping` in place of the `linear` one."""
    sigma = f32(omega_e)
    kept = squared(oscillator(sigma, period, linear)) / squared(oscillator(sigma, period, damping))
    return sigma * sigma * squared(roll) * kept


@scalar
def equivalent_damping(period: float, linear: float, quadratic: float, squared_rates: float) -> float:
    # For a Gaussian rate, the equivalent coefficient is √(8/π) times its deviation.
    return f32(linear + quadratic * math.sqrt(4 * squared_rates / math.pi) * period / (4 * math.pi))


@scalar
def redamping(omega_e: float, period: float, linear: float, damping: float) -> complex:
    sigma = f32(omega_e)
    return oscillator(sigma, period, linear) * over(f32(1), oscillator(sigma, period, damping))


@kernel
def apply_published_roll(
    constants: Array, omega: Array, shortening: Array, omega_e: Array, cos_heading: Array, sin_heading: Array,
    amplitude: Array, roll: Array,
) -> None:  # fmt: skip
    for i in range(omega.size):
        response = published_roll(omega[i], shortening[i], omega_e[i], cos_heading[i], sin_heading[i], constants)
        roll[i] = amplitude[i] * response


@kernel
def apply_quadratic_damping(hulls: Array, quadratic: float, starts: Array, omega_e: Array, roll: Array) -> None:
    """Add to each record's linear damping the amount that dissipates as much as `quadratic` |rate| rate."""
    for r in range(hulls.shape[0]):
        frequency, own = omega_e[starts[r] : starts[r + 1]], roll[starts[r] : starts[r + 1]]
        period, linear = f32(hulls[r, 3]), f32(hulls[r, 4])
        damping = linear
        for _ in range(ITERATIONS):
            total = f32(0)
            for i in range(own.size):
                total += squared_rate(own[i], frequency[i], period, linear, damping)
            damping = equivalent_damping(period, linear, quadratic, total)
        for i in range(own.size):
            own[i] *= redamping(frequency[i], period, linear, damping)
