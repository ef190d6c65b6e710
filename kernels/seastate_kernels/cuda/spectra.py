"""The steps before and after the FFT of Welch spectra and cross-spectra."""

from numba import cuda

from seastate_kernels import spectra
from seastate_kernels.cuda.jit import kernel
from seastate_kernels.elementary import squared
from seastate_kernels.jit import Array, f32


@kernel
def fill_hann(window: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for t in range(row * lanes + lane, window.size, rows * lanes):
        window[t] = spectra.tukey(t, window.size, 1.0)


@kernel
def average_segments(transforms: Array, totals: Array, power: Array, rate: float, length: int, out: Array) -> None:
    """Fill `out` with the Welch spectra of `transforms` (record, segment, bin), less their segments' means.

    `totals` (record, segment) are the segments' sums, and `power[0]` is that of the window's squares.
    """
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    segments = transforms.shape[1]
    scale = f32(spectra.density_scale(rate, segments * power[0]))
    for r in range(row, out.shape[0], rows):
        for k in range(lane, out.shape[1], lanes):
            total, share = f32(0), spectra.mean_share(k)
            for s in range(segments):
                total += squared(transforms[r, s, k] - totals[r, s] * share)
            out[r, k] = scale * total * spectra.one_sided(k, length)


@kernel
def sum_trends(series: Array, used: Array, share: float, parts: Array) -> None:
    """Fill `parts` (record, 7, part) with each motion's sum and moment for its `trend`, then the taper's squares."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, used.size, rows):
        samples = used[r]
        for part in range(lane, parts.shape[2], lanes):
            for m in range(3):
                first, total, moment = series[m, r, 0], f32(0), f32(0)
                for t in range(part, samples, parts.shape[2]):
                    excess = series[m, r, t] - first
                    total += excess
                    moment += excess * spectra.from_middle(t, samples)
                parts[r, 2 * m, part], parts[r, 2 * m + 1, part] = total, moment
            power = f32(0)
            for t in range(part, samples, parts.shape[2]):
                weight = spectra.tukey(t, samples, share)
                power += weight * weight
            parts[r, 6, part] = power


@kernel
def taper(series: Array, used: Array, share: float, sums: Array, frames: Array) -> None:
    """Fill `frames` (3, record, time) with the `used` samples, detrended, tapered and padded."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, used.size, rows):
        samples = used[r]
        for m in range(3):
            line = spectra.trend(series[m, r, 0], sums[r, 2 * m], sums[r, 2 * m + 1], samples)
            for t in range(lane, frames.shape[2], lanes):
                value = f32(0)
                if t < samples:
                    value = spectra.detrended(series[m, r, t], line, t, samples) * spectra.tukey(t, samples, share)
                frames[m, r, t] = value


@kernel
def average_bands(transforms: Array, sums: Array, rate: float, positions: Array, out: Array) -> None:
    """Fill `out` (record, 9, band) with the mean cross terms of `transforms` (3, record, bin)."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, out.shape[0], rows):
        x, y, z = transforms[0, r], transforms[1, r], transforms[2, r]
        spectra.band_means(x, y, z, positions, spectra.density_scale(rate, sums[r, 6]), lane, lanes, out[r])
