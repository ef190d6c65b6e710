"""Wave systems on a grid of frequency and heading, with the derivatives that fitting them needs."""

import math

import numpy as np

from seastate_kernels.elementary import exp, log
from seastate_kernels.jit import HALF, ONE, Array, f32, kernel

# A system's parameters. All but the heading are logarithms.
LEVEL, PEAK, GAMMA, TAIL, HEADING, SPREADING = range(6)
# Cells with less than about e to this power of the largest are held there, as smaller ones would make float32 slow.
_FAINTEST = f32(-18)


@kernel
def fill_jonswap(
    omega: Array, widths: Array, systems: Array, unit: float, flattest: float, variance: Array, jacobian: Array
) -> None:
    """Fill the `variance` (system, frequency), and the derivatives (frequency, system, 6) of its logarithm.

    A level of zero at a peak of 1 rad/s has a variance of `unit`. The tail falls with the power `flattest`, plus the
    exponential of its parameter. The derivatives with the heading and the spreading are set to one.
    """
    for system in range(systems.shape[0]):
        own, total = systems[system], 0.0
        steeper, peak_frequency, log_gamma = math.exp(own[TAIL]), math.exp(own[PEAK]), own[GAMMA]
        tail, means = flattest + steeper, np.zeros(6)
        for row in range(omega.size):
            x = omega[row] / peak_frequency
            width = 0.07 if x <= 1 else 0.09
            offset, front = (x - 1) / width, 1 / (x * x * x * x)
            peak, fall = exp(max(-0.5 * offset * offset, -30)), log(x) + 0.25 * front - 0.25
            exponent = log_gamma * peak - tail * fall
            is_seen = exponent > _FAINTEST
            variance[system, row] = shape = exp(max(exponent, _FAINTEST)) * widths[row]
            total += shape
            jacobian[row, system, PEAK] = is_seen * (log_gamma * peak * offset * x / width + tail * (1 - front))
            jacobian[row, system, GAMMA], jacobian[row, system, TAIL] = peak, -steeper * fall * is_seen
            for each in range(PEAK, HEADING):
                means[each] += shape * jacobian[row, system, each]
        size = unit * math.exp(own[LEVEL] - 4 * own[PEAK]) / total
        for row in range(omega.size):
            variance[system, row] *= size
            for each in range(PEAK, HEADING):
                jacobian[row, system, each] -= means[each] / total + 4 * (each == PEAK)
            jacobian[row, system, LEVEL] = jacobian[row, system, HEADING] = jacobian[row, system, SPREADING] = 1


@kernel
def fill_cells(
    variance: Array, means: Array, powers: Array, cos_heading: Array, sin_heading: Array, out: Array
) -> None:
    """Spread the `variance` (system, frequency) over the headings as cos^2s, about the `means` and with s the `powers`.

    `out` is (system + 1, 3, frequency, heading), with the systems' sum last. It holds the cells, and their derivatives
    with the mean heading and with the logarithm of s.
    """
    systems, rows = variance.shape
    count = cos_heading.size
    shares, turns, exponents = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    for system in range(systems):
        for row in range(rows):
            cos, sin, power = (
                f32(math.cos(means[system, row])),
                f32(math.sin(means[system, row])),
                f32(powers[system, row]),
            )
            # The nearest heading is within half a step of the mean.
            nearest = power * log(HALF + HALF * f32(math.cos(math.pi / count)))
            total = mean_turn = mean_exponent = f32(0)
            for i in range(count):
                squared_cosine = HALF * (ONE + cos_heading[i] * cos + sin_heading[i] * sin) + f32(1e-6)
                exponents[i] = exponent = power * log(squared_cosine)
                turns[i] = turn = power * HALF * (sin_heading[i] * cos - cos_heading[i] * sin) / squared_cosine
                share = exp(exponent - nearest) if exponent - nearest > _FAINTEST else f32(0)
                shares[i] = share
                total += share
                mean_turn += share * turn
                mean_exponent += share * exponent
            size, mean_turn, mean_exponent = (
                f32(variance[system, row]) / total,
                mean_turn / total,
                mean_exponent / total,
            )
            cells, turned, widened = out[system, 0, row], out[system, 1, row], out[system, 2, row]
            for i in range(count):
                cells[i] = size * shares[i]
                turned[i] = size * shares[i] * (turns[i] - mean_turn)
                widened[i] = size * shares[i] * (exponents[i] - mean_exponent)
    flat = out.reshape(systems + 1, out.size // (systems + 1))
    whole = flat[systems]
    whole[:] = 0
    for system in range(systems):
        own = flat[system]
        for i in range(own.size):
            whole[i] += own[i]
