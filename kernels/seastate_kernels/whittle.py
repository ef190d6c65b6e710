"""Expected cross-spectra of three motions, and their Whittle likelihood.

A cross-spectral matrix is nine terms: its diagonal, then the real and the imaginary parts of (0, 1), (0, 2), (1, 2).
Waves lie in cells of frequency and heading. `first` is each cell's lowest band, and `shares` from `starts` on
are its parts in that band and the next ones, over their widths.
"""

import math

import numpy as np

from seastate_kernels.elementary import squared
from seastate_kernels.jit import Array, f32, kernel, loop


@kernel
def fill_shares(
    low: Array, high: Array, edges: Array, first: Array, starts: Array, shares: Array
) -> None:  # fmt: skip
    """Spread each cell evenly over the encounter frequencies from `low` to `high`."""
    for cell in range(low.size):
        for i in range(starts[cell], starts[cell + 1]):
            below, above = edges[first[cell] + i - starts[cell]], edges[first[cell] + i - starts[cell] + 1]
            shares[i] = (min(high[cell], above) - max(low[cell], below)) / ((high[cell] - low[cell]) * (above - below))


@loop
def _terms(motions: Array, scatter: Array, sign: float, cell: int, row: int, out: Array) -> None:
    """`sign` is −1 for an overtaken wave, whose phase runs backwards."""
    x, y, z = motions[0, cell], motions[1, cell], motions[2, cell]
    a, b, c = x * y.conjugate(), x * z.conjugate(), y * z.conjugate()
    out[0], out[1], out[2] = squared(x) + scatter[0, row], squared(y) + scatter[1, row], squared(z) + scatter[2, row]
    out[3], out[4], out[5] = a.real, b.real, c.real
    out[6], out[7], out[8] = sign * a.imag, sign * b.imag, sign * c.imag


@kernel
def add_seas(
    first: Array, starts: Array, shares: Array, signs: Array, motions: Array, scatter: Array, seas: Array, out: Array
) -> None:
    """Add what each frequency of `seas` (sea, frequency, heading) gives to `out` (sea, frequency, band, 9).

    `motions` is (3, cell). `scatter` (3, frequency) is power that is coherent with nothing.
    """
    terms, headings = np.empty(9, np.float32), seas.shape[2]
    for row in range(seas.shape[1]):
        for column in range(headings):
            cell = row * headings + column
            _terms(motions, scatter, signs[cell], cell, row, terms)
            for i in range(starts[cell], starts[cell + 1]):
                band = np.uint64(first[cell] + i - starts[cell])
                for sea in range(seas.shape[0]):
                    weight = shares[i] * seas[sea, row, column]
                    for term in range(9):
                        out[sea, row, band, term] += weight * terms[term]


@kernel
def add_sea(
    first: Array, starts: Array, shares: Array, signs: Array, motions: Array, scatter: Array, sea: Array, out: Array
) -> None:
    """Add what the whole of one `sea` (frequency, heading) gives to `out` (band, 9)."""
    terms, headings = np.empty(9, np.float32), sea.shape[1]
    for row in range(sea.shape[0]):
        for column in range(headings):
            cell = row * headings + column
            _terms(motions, scatter, signs[cell], cell, row, terms)
            for i in range(starts[cell], starts[cell + 1]):
                band, weight = np.uint64(first[cell] + i - starts[cell]), f32(shares[i] * sea[row, column])
                for term in range(9):
                    out[band, term] += weight * terms[term]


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
