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


@loop
def _fill_window(samples: int, share: float, window: Array) -> float:
    """Fill the start of `window`, and return the sum of its squares."""
    power = f32(0)
    for t in range(samples):
        window[t] = tukey(t, samples, share)
        power += window[t] * window[t]
    return power


@kernel
def welch(series: Array, rate: float, length: int, step: int, out: Array) -> None:
    """Fill `out` (record, length // 2 + 1) from `series` (record, time), in Hann segments less their means."""
    records, segments = series.shape[0], (series.shape[1] - length) // step + 1
    window, totals, axes = np.empty(length, np.float32), np.empty(records, np.float32), np.full(1, 1)
    scale = f32(2 / (TAU * rate * segments * _fill_window(length, 1.0, window)))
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
            # Under a Hann window, the mean reaches only these two bins.
            spectrum[0] -= totals[r] / 2
            spectrum[1] += totals[r] / 4
            for k in range(row.size):
                row[k] += scale * squared(spectrum[k])
    for r in range(records):
        out[r, 0] *= 0.5
        out[r, -1] *= 1.0 if length % 2 else 0.5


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


@loop
def _detrend(values: Array, window: Array, frame: Array) -> None:
    samples, middle, first = values.size, f32((values.size - 1) / 2), values[0]
    total = moment = f32(0)
    for t in range(samples):
        total += values[t] - first
        moment += (values[t] - first) * (f32(i32(t)) - middle)
    mean, slope = f32(first + total / samples), f32(12 * moment / (samples * (samples * 1.0 * samples - 1)))
    for t in range(samples):
        frame[t] = (values[t] - mean - slope * (f32(i32(t)) - middle)) * window[t]
    frame[samples:].fill(0)


@scalar
def cross_terms(x: complex, y: complex, z: complex) -> Terms:
    """|x|², |y|² and |z|², then the real and the imaginary parts of x conj(y), x conj(z) and y conj(z)."""
    xy, xz, yz = x * y.conjugate(), x * z.conjugate(), y * z.conjugate()
    return squared(x), squared(y), squared(z), xy.real, xz.real, yz.real, xy.imag, xz.imag, yz.imag


@loop
def _band_means(x: Array, y: Array, z: Array, edges: Array, scale: float, out: Array) -> None:
    """Average the cross terms between `edges`, where bin k spans k to k + 1. A bin on an edge is shared."""
    for b in range(out.shape[1]):
        low, high = edges[b], edges[b + 1]
        t0 = t1 = t2 = t3 = t4 = t5 = t6 = t7 = t8 = f32(0)
        first, start, stop = int(low), f32(low % 1), f32(high - int(low))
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
def band_spectra(series: Array, used: Array, rate: float, share: float, length: int, edges: Array, out: Array) -> None:
    """Fill `out` (record, 9, band) with the mean `cross_terms` of `series` (3, record, time) between `edges`.

    Each record's first `used` samples are detrended, tapered over `share` of them and padded to `length`.
    """
    records = series.shape[1]
    window, scales = np.empty(length, np.float32), np.empty(records)
    frames, spectra = (
        np.empty((records, length), np.float32),
        np.empty((3, records, length // 2 + 1), np.complex64),
    )
    samples, power = 0, 0.0
    for m in range(3):
        for r in range(records):
            if used[r] != samples:
                samples, power = used[r], _fill_window(used[r], share, window)
            scales[r] = 2 / (TAU * rate * power)
            _detrend(series[m, r, :samples], window, frames[r])
        rocket_fft.r2c(frames, spectra[m], np.full(1, 1), True, 1.0, 1)
    positions = np.empty(edges.size)
    for b in range(edges.size):
        positions[b] = edges[b] * length / (TAU * rate) + 0.5
    for r in range(records):
        _band_means(spectra[0, r], spectra[1, r], spectra[2, r], positions, scales[r], out[r])
