"""The cross-spectra that a sea gives three motions, in bands of encounter frequency, as the terms of `whittle`.

Waves lie in cells of frequency and heading. `first` is each cell's lowest band, and `shares` from `starts` on
are its parts in that band and the next ones, over their widths.
"""

import math

import numpy as np

from seastate_kernels.elementary import TAU, squared
from seastate_kernels.jit import Array, f32, kernel, scalar
from seastate_kernels.spectra import cross_terms
from seastate_kernels.vectors import LANES, add_scaled

# Smaller motions would make float32 arithmetic slow.
_LEAST_POWER = f32(1e-18)


@scalar
def _is_felt(motions: tuple[complex, complex, complex], faint: Array, roll_ratio: float) -> bool:
    """Roll is a force, which its resonance weakens by at least so much far above it."""
    heave, roll, pitch = squared(motions[0]), squared(motions[1]), squared(motions[2])
    return bool(heave > faint[0] or pitch > faint[2] or roll > faint[1] * (1 + (roll_ratio / 2) ** 4))


@kernel
def share_out(
    omega_e: Array, cell_edges: Array, edges: Array, blur: float, faint: Array, roll_period: float, motions: Array
) -> tuple[Array, Array, Array]:
    """`first`, `starts` and `shares` for cells that are met at `omega_e` (frequency, heading), and blurred by `blur`.

    Binning a cell's variance conserves it where following seas fold onto one encounter frequency. A cell is left out
    if its first three `motions` (motion, frequency, heading) all have less power than is `faint` (frequency, 3). The
    motions of overtaken waves are conjugated, as their phase runs backwards.
    """
    rows, columns = omega_e.shape
    first, starts = np.empty(omega_e.size, np.int64), np.zeros(omega_e.size + 1, np.int64)
    lows, highs, band = np.empty(omega_e.size), np.empty(omega_e.size), 0
    for row in range(rows):
        below, above = max(row - 1, 0), min(row + 1, rows - 1)
        span = cell_edges[above] + cell_edges[above + 1] - cell_edges[below] - cell_edges[below + 1]
        width = 2 * (cell_edges[row + 1] - cell_edges[row]) / span
        for column in range(columns):
            cell, met = row * columns + column, omega_e[row, column]
            along = (omega_e[above, column] - omega_e[below, column]) * width
            across = (omega_e[row, column + 1 - columns] - omega_e[row, column - 1]) / 2
            three = (motions[0, row, column], motions[1, row, column], motions[2, row, column])
            is_felt = _is_felt(three, faint[row], met * roll_period / TAU)
            half = math.sqrt(along * along + across * across + blur * blur) / 2
            low, high = abs(met) - half, abs(met) + half
            while band > 0 and edges[band] > low:
                band -= 1
            while band < edges.size - 1 and edges[band + 1] <= low:
                band += 1
            stop = band
            while is_felt and stop < edges.size - 1 and edges[stop] < high:
                stop += 1
            lows[cell], highs[cell], first[cell], starts[cell + 1] = low, high, band, starts[cell] + stop - band
            for motion in range(motions.shape[0]):
                own = motions[motion, row, column]
                motions[motion, row, column] = 0 if squared(own) < _LEAST_POWER else own.conjugate() if met < 0 else own
    shares = np.empty(starts[-1], np.float32)
    for cell in range(first.size):
        low, high = lows[cell], highs[cell]
        for i in range(starts[cell], starts[cell + 1]):
            bottom, top = edges[first[cell] + i - starts[cell]], edges[first[cell] + i - starts[cell] + 1]
            shares[i] = (min(high, top) - max(low, bottom)) / ((high - low) * (top - bottom))
    return first, starts, shares


@kernel
def products(motions: Array, scatter: Array) -> Array:
    """Each cell's nine terms, padded to `LANES`, for `motions` (3, frequency, heading).

    A share `scatter` of each frequency's mean power is added, which is coherent with nothing.
    """
    _, rows, columns = motions.shape
    out = np.zeros((rows, columns, LANES), np.float32)
    for row in range(rows):
        for column in range(columns):
            terms = cross_terms(motions[0, row, column], motions[1, row, column], motions[2, row, column])
            for term in range(9):
                out[row, column, term] = terms[term]
        for motion in range(3 if scatter[row] else 0):
            extra = f32(0)
            for column in range(columns):
                extra += out[row, column, motion] * f32(scatter[row] / columns)
            for column in range(columns):
                out[row, column, motion] += extra
    return out.reshape(out.size)


@kernel
def add_seas(
    first: Array, starts: Array, shares: Array, products: Array, seas: Array, sources: Array, weights: Array, out: Array
) -> None:
    """Add terms to `out` (band, sum, `LANES`).

    Each sum is of one of the `seas` (sea, frequency, heading), its source, with `weights` (frequency, sum).
    """
    count, rows, columns = seas.shape
    bands, sums = out.shape[0], sources.size
    flat, own = out.reshape(out.size), np.zeros(bands * count * LANES, np.float32)
    variances = np.empty(count, np.float32)
    for row in range(rows):
        lowest, stop = bands, 0
        for column in range(columns):
            cell = row * columns + column
            reached = starts[cell + 1] - starts[cell]
            if reached:
                lowest, stop = min(lowest, first[cell]), max(stop, first[cell] + reached)
            for sea in range(count):
                variances[sea] = seas[sea, row, column]
            for i in range(reached):
                share, at = shares[np.uint64(starts[cell] + i)], (first[cell] + i) * count * LANES
                for sea in range(count):
                    add_scaled(own, at + sea * LANES, share * variances[sea], products, cell * LANES)
        # One frequency reaches only a few bands.
        for band in range(lowest, stop):
            at, start, by_sum = band * sums * LANES, band * count * LANES, weights[row]
            for total in range(sums):
                add_scaled(flat, at + total * LANES, by_sum[total], own, start + sources[total] * LANES)
        for i in range(np.uint64(lowest * count * LANES), np.uint64(stop * count * LANES)):
            own[i] = 0
