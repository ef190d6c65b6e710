"""Welch spectra and banded cross-spectra. Densities are one-sided and per rad/s."""

import numpy as np
import rocket_fft

from seastate_kernels.elementary import TAU, cos_sin, squared
from seastate_kernels.jit import Array, f32, i32, kernel, loop, scalar

Terms = tuple[float, float, float, float, float, float, float, float, float]


@scalar
def tukey(sample: int, samples: int, share: float) -> float:
    """The periodic Tukey window that tapers `share` of its length. A share of 1 is the Hann window."""
    turns = f32(min(i32(sample), i32(samples - sample))) * f32(1 / (share * samples))
    return f32(0.5) - f32(0.5) * cos_sin(min(turns, f32(0.5)))[0]


@scalar
def density_scale(rate: float, power: float) -> float:
    """What makes a density of a squared transform, under windows whose squares sum to `power`."""
    return 2 / (TAU * rate * power)


@scalar
def mean_share(k: int) -> float:
    """How much of a segment's sum reaches bin `k` under a Hann window."""
    return f32(0.5) if k == 0 else f32(-0.25) if k == 1 else f32(0)


@scalar
def one_sided(k: int, length: int) -> float:
    """Half for the bins that are their own mirror image."""
    return f32(0.5) if k == 0 or 2 * k == length else f32(1)


@loop
def _fill_window(samples: int, period: int, share: float, window: Array) -> float:
    """Fill the start of `window`, and return the sum of its squares."""
    power = f32(0)
    for t in range(samples):
        window[t] = tukey(t, period, share)
        power += window[t] * window[t]
    return power


@kernel
def welch(series: Array, rate: float, length: int, step: int, out: Array) -> None:
    """Fill `out` (record, length // 2 + 1) from `series` (record, time), in Hann segments less their means."""
    records, segments = series.shape[0], (series.shape[1] - length) // step + 1
    window, totals, axes = np.empty(length, np.float32), np.empty(records, np.float32), np.full(1, 1)
    scale = f32(density_scale(rate, segments * _fill_window(length, length, 1.0, window)))
    frames, spectra = np.empty((records, length), np.float32), np.empty(out.shape, np.complex64)
    out.fill(0)
    for s in range(segments):
        for r in range(records):
            segment, frame, total = series[r, s * step :], frames[r], f32(0)
            for t in range(length):
                total += segment[t]
                frame[t] = segment[t] * window[t]
            totals[r] = total
        rocket_fft.r2c(frames, spectra, axes, True, 1.0, 1)
        for r in range(records):
            spectrum, row = spectra[r], out[r]
            spectrum[0] -= totals[r] * mean_share(0)
            spectrum[1] -= totals[r] * mean_share(1)
            for k in range(row.size):
                row[k] += scale * squared(spectrum[k])
    for r in range(records):
        out[r, 0] *= one_sided(0, length)
        out[r, -1] *= one_sided(length // 2, length)


@kernel
def gather_highest(bits: Array, thresholds: Array, out: Array) -> None:
    """Fill each row of `out` with the entries of `bits` at or above its threshold, as bits × 2³² + place."""
    for r in range(bits.shape[0]):
        row, found = bits[r], 0
        for k in range(row.size):
            if row[k] > thresholds[r]:
                out[r, found] = (row[k] << 32) + k
                found += 1
        k = 0
        while found < out.shape[1]:
            if row[k] == thresholds[r]:
                out[r, found] = (row[k] << 32) + k
                found += 1
            k += 1


@scalar
def from_middle(t: int, samples: int) -> float:
    return f32(i32(t)) - f32((samples - 1) / 2)


@scalar
def trend(first: float, total: float, moment: float, samples: int) -> tuple[float, float]:
    """The mean and slope of values whose excess over the `first` has this sum, and this moment `from_middle`."""
    return f32(first + total / samples), f32(12 * moment / (samples * (samples * 1.0 * samples - 1)))


@scalar
def detrended(value: float, line: tuple[float, float], t: int, samples: int) -> float:
    return value - line[0] - line[1] * from_middle(t, samples)


@loop
def _detrend(values: Array, window: Array, frame: Array) -> None:
    samples, first = values.size, values[0]
    total = moment = f32(0)
    for t in range(samples):
        total += values[t] - first
        moment += (values[t] - first) * from_middle(t, samples)
    line = trend(first, total, moment, samples)
    for t in range(samples):
        frame[t] = detrended(values[t], line, t, samples) * window[t]
    frame[samples:].fill(0)


@scalar
def cross_terms(x: complex, y: complex, z: complex) -> Terms:
    """|x|², |y|² and |z|², then the real and the imaginary parts of x conj(y), x conj(z) and y conj(z)."""
    xy, xz, yz = x * y.conjugate(), x * z.conjugate(), y * z.conjugate()
    return squared(x), squared(y), squared(z), xy.real, xz.real, yz.real, xy.imag, xz.imag, yz.imag


@scalar
def bin_position(omega: float, rate: float, length: int) -> float:
    """Where a frequency lies if bin k spans k to k + 1."""
    return omega * length / (TAU * rate) + 0.5


@loop
def band_means(
    x: Array, y: Array, z: Array, edges: Array, scale: float, first_band: int, every: int, out: Array
) -> None:
    """Average the cross terms between the `bin_position`s `edges`, for `every` so many bands. Edge bins are shared."""
    for b in range(first_band, out.shape[1], every):
        low, high = edges[b], edges[b + 1]
        t0 = t1 = t2 = t3 = t4 = t5 = t6 = t7 = t8 = f32(0)
        first, start, stop = int(low), f32(low - int(low)), f32(high - int(low))
        xs, ys, zs = x[first : int(high) + 1], y[first:], z[first:]
        for k in range(xs.size):
            share = min(f32(i32(k)) + f32(1), stop) - max(f32(i32(k)), start)
            t = cross_terms(xs[k], ys[k], zs[k])
            t0, t1, t2 = t0 + share * t[0], t1 + share * t[1], t2 + share * t[2]
            t3, t4, t5 = t3 + share * t[3], t4 + share * t[4], t5 + share * t[5]
            t6, t7, t8 = t6 + share * t[6], t7 + share * t[7], t8 + share * t[8]
        for term, total in enumerate((t0, t1, t2, t3, t4, t5, t6, t7, t8)):
            out[term, b] = total * (scale / (high - low))


@kernel
def band_spectra(
    series: Array, used: Array, rate: float, share: float, length: int, edges: Array, out: Array, symmetric: int = 0
) -> None:
    """Fill `out` (record, 9, band) with the mean `cross_terms` of `series` (3, record, time) between `edges`.

    Each record's first `used` samples are detrended, tapered over `share` of them and padded to `length`. The taper
    is periodic, unless `symmetric` is 1.
    """
    records = series.shape[1]
    window, scales = np.empty(length, np.float32), np.empty(records)
    frames, spectra = (np.empty((records, length), np.float32), np.empty((3, records, length // 2 + 1), np.complex64))
    samples, power = 0, 0.0
    for m in range(3):
        for r in range(records):
            if used[r] != samples:
                samples, power = used[r], _fill_window(used[r], used[r] - symmetric, share, window)
            scales[r] = density_scale(rate, power)
            _detrend(series[m, r, :samples], window, frames[r])
        rocket_fft.r2c(frames, spectra[m], np.full(1, 1), True, 1.0, 1)
    positions = np.empty(edges.size)
    for b in range(edges.size):
        positions[b] = bin_position(edges[b], rate, length)
    for r in range(records):
        band_means(spectra[0, r], spectra[1, r], spectra[2, r], positions, scales[r], 0, 1, out[r])


def highest(density: Array, count: int) -> tuple[Array, Array]:
    """The `count` largest of each row, descending, and their places."""
    # Positive floats sort as their bits do, and NumPy sorts plain integers much faster than it ranks floats.
    bits, keys = density.view(np.int32), np.empty((len(density), count), np.int64)
    gather_highest(bits, np.partition(bits, -count)[:, -count], keys)
    keys.sort()
    return keys.view(np.float32)[:, ::-2], keys.view(np.int32)[:, -2::-2]
