"""The Whittle likelihood of three motions' cross-spectra, and its maximum over a mixture of known spectra.

A cross-spectral matrix is nine terms: its diagonal, then the real and the imaginary parts of (0, 1), (0, 2), (1, 2).
"""

import math

import numpy as np

from seastate_kernels.elementary import squared
from seastate_kernels.jit import Array, f32, kernel, loop


@loop
def _outer(u: Array, v: Array, real: Array, imag: Array) -> None:
    """What takes the terms of a matrix X to the real and imaginary parts of u X v*."""
    for i in range(3):
        weight = u[i] * v[i].conjugate()
        real[i], imag[i] = weight.real, weight.imag
        j, k = i // 2, min(i + 1, 2)
        upper, lower = u[j] * v[k].conjugate(), u[k] * v[j].conjugate()
        real[3 + i], imag[3 + i] = (upper + lower).real, (upper + lower).imag
        real[6 + i], imag[6 + i] = (lower - upper).imag, (upper - lower).real


@kernel
def whiten(expected: Array, measured: Array, counts: Array, whitening: Array, residual: Array) -> float:
    """The negative log-likelihood of `measured` (band, 9), each the mean of `counts` periodogram terms.

    `whitening` (band, 9, 9) is filled with what gives a band's terms unit covariance, and `residual` with the misfit
    in those units.
    """
    cost, inverse, spare = 0.0, np.zeros((3, 3), np.complex128), np.empty(9)
    for band in range(counts.size):
        s, rows = expected[band], whitening[band]
        # The Cholesky factor has the diagonal p, q, r and below it a, b, c.
        p = math.sqrt(s[0])
        a, b = complex(s[3], -s[6]) / p, complex(s[4], -s[7]) / p
        q = math.sqrt(s[1] - squared(a))
        c = (complex(s[5], -s[8]) - b * a.conjugate()) / q
        r = math.sqrt(s[2] - squared(b) - squared(c))
        inverse[0, 0], inverse[1, 1], inverse[2, 2] = 1 / p, 1 / q, 1 / r
        inverse[1, 0], inverse[2, 1], inverse[2, 0] = -a / (p * q), -c / (q * r), (a * c - b * q) / (p * q * r)
        for i in range(3):
            _outer(inverse[i], inverse[i], rows[i], spare)
            _outer(inverse[i // 2], inverse[min(i + 1, 2)], rows[3 + i], rows[6 + i])
        for i in range(9):
            scale, total = math.sqrt(counts[band] * (1 if i < 3 else 2)), 0.0
            for j in range(9):
                total += rows[i, j] * (measured[band, j] - s[j])
                rows[i, j] *= scale
            residual[band, i] = scale * total
            if i < 3:
                cost += counts[band] * total
        cost += 2 * counts[band] * math.log(p * q * r)
    return cost


@loop
def _dot(first: Array, second: Array) -> float:
    total = f32(0)
    for i in range(first.size):
        total += first[i] * second[i]
    return total


@kernel
def refine_mixture(
    atoms: Array, waves: int, maps: Array, floor: Array, measured: Array, counts: Array, restraint: Array,
    iterations: int, negligible: float, weights: Array, explained: Array,
) -> float:  # fmt: skip
    """Move the `weights` of `atoms` (atom, band × 9) towards their most likely values, and return the last cost.

    The first so many are `waves`, which reach the sensor through the `maps` (band, 9, 9). The rest are its noise.
    `explained` is filled with the periodogram terms that each accounts for. A wave is dropped if that is
    `negligible`.
    """
    bands, cost = counts.size, 0.0
    sums, up, down = (
        np.empty((2, bands * 9), np.float32),
        np.empty((2, bands * 9), np.float32),
        np.empty((2, bands * 9), np.float32),
    )
    expected, whitening, residual = np.empty((bands, 9)), np.empty((bands, 9, 9)), np.empty((bands, 9))
    for iteration in range(iterations):
        sums[:] = 0
        for atom in range(weights.size):
            weight, own, total = f32(weights[atom]), atoms[atom], sums[int(atom >= waves)]
            for i in range(own.size if weight else 0):
                total[i] += weight * own[i]
        for band in range(bands):
            for i in range(9):
                expected[band, i] = floor[band, i] + sums[1, 9 * band + i]
                for j in range(9):
                    expected[band, i] += maps[band, i, j] * sums[0, 9 * band + j]
        cost = whiten(expected, measured, counts, whitening, residual)
        # The cost's gradient is `down` less `up`, and both are positive for any spectrum.
        up[:], down[:] = 0, 0
        for band in range(bands):
            root = math.sqrt(counts[band])
            for i in range(9):
                falls = root * (whitening[band, 0, i] + whitening[band, 1, i] + whitening[band, 2, i])
                rises = falls
                for j in range(9):
                    rises += residual[band, j] * whitening[band, j, i]
                up[1, 9 * band + i], down[1, 9 * band + i] = rises, falls
                for j in range(9):
                    up[0, 9 * band + j] += rises * maps[band, i, j]
                    down[0, 9 * band + j] += falls * maps[band, i, j]
        most = 0.0
        for atom in range(weights.size):
            if weights[atom]:
                side = int(atom >= waves)
                falls = _dot(atoms[atom], down[side])
                ratio = min(max(_dot(atoms[atom], up[side]) / (falls + restraint[atom]), 0.1), 4.0)
                # A power above 1 lengthens the step.
                weights[atom] = max(weights[atom] * ratio * math.sqrt(ratio), 1e-10)
                explained[atom] = weights[atom] * falls
                most = max(most, explained[atom] * (1 - side))
        for atom in range(waves if iteration > 4 else 0):
            if explained[atom] < min(negligible, most):
                weights[atom] = explained[atom] = 0
    return cost
