"""Sums of sinusoids at any frequencies, by a type-1 non-uniform FFT.

Each sinusoid is spread over a few bins of a half spectrum. An inverse FFT then gives the sum times the
transform of the spreading function, which is divided out.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import rocket_fft
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from seastate_kernels.elementary import TAU, exp, phasor
from seastate_kernels.jit import Array, f32, i32, kernel, scalar

LANES = 8
WIDTH = 10
_OVERSAMPLING = 1.5
_BETA = 0.975 * math.pi * WIDTH * (1 - 0.5 / _OVERSAMPLING)
# Bins beyond each end of the half spectrum, which are folded back before the transform.
MARGIN = WIDTH // 2 + 1
_BLOCK = 256


def _add_scaled_row(_: Any, target: Any, to: Any, source: Any, start: Any, scale: Any) -> Any:
    """`target[to] += scale * source[start]`, for contiguous arrays whose rows are `LANES` float32 wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def row(which: int) -> Any:
            data = context.make_array(signature.args[which])(context, builder, arguments[which]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[which + 1]])

        first = builder.insert_element(vector(ir.Undefined), arguments[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        product = builder.fmul(builder.load(row(2), align=4), spread, flags=["contract"])
        builder.store(builder.fadd(builder.load(row(0), align=4), product, flags=["contract"]), row(0), align=4)

    return types.void(target, types.intp, source, types.intp, types.float32), generate


add_scaled_row: Any = intrinsic(_add_scaled_row)


@scalar
def spreading_weight(offset: float) -> float:
    """The exponential of a semicircle, `offset` bins from its centre."""
    z = f32(offset) * f32(2 / WIDTH)
    z = min(z * z, f32(1))
    return exp(f32(-_BETA) * z / (f32(1) + math.sqrt(f32(1) - z)))


@scalar
def grid_position(cycles: float, bins: int) -> tuple[int, float]:
    """The first bin that a sinusoid of `cycles` a sample reaches, and that bin's offset from it."""
    position = min(abs(cycles), 0.5) * bins
    below = i32(position)
    return i32(below - (WIDTH // 2 - 1)), below - position - (WIDTH // 2 - 1)


@scalar
def centred(amplitude: complex, cycles: float, middle: int) -> complex:
    """The amplitude at the record's middle, for the frequency's absolute value."""
    turned = amplitude * phasor(cycles * middle)
    # The sensor filters out what it could not sample. An overtaken wave's phase runs backwards.
    keep = f32(1) if abs(cycles) < 0.5 else f32(0)
    return complex(turned.real * keep, turned.imag * (keep if cycles >= 0 else -keep))


@lru_cache(maxsize=8)
def plan(samples: int) -> tuple[int, Array]:
    """The transform's length for a record of `samples`, and the factor that undoes the spreading at each."""
    bins = 2 * rocket_fft.good_size(max(math.ceil(_OVERSAMPLING * samples / 2), 4 * WIDTH), True)
    nodes, weights = np.polynomial.legendre.leggauss(4 * WIDTH)
    weights = weights * np.exp(_BETA * (np.sqrt(1 - nodes**2) - 1)) * WIDTH
    # The transform is smooth, so a short Chebyshev series gives it at any number of samples.
    transform = np.polynomial.Chebyshev.interpolate(
        lambda t: np.cos(np.outer(t, nodes) * np.pi * WIDTH) @ weights, 24, domain=(-0.34, 0.34)
    )
    return bins, (1 / transform((np.arange(samples) - samples // 2) / bins)).astype(np.float32)


def empty_spectra(records: int, samples: int) -> Array:
    """Zeroed half spectra (record, bin, motion) for `spread` to add to. A spare motion makes a bin one vector."""
    return np.zeros((records, plan(samples)[0] // 2 + 1 + 2 * MARGIN, LANES // 2), np.complex64)


@kernel
def spread(starts: Array, omega: Array, motions: Array, rate: float, middle: int, spectra: Array) -> None:
    """Add sinusoids of signed frequency `omega` and complex amplitudes `motions` (3, component) to `spectra`.

    The series' middle sample will lie `middle` samples after time zero.
    """
    bins, to_cycles = 2 * (spectra.shape[1] - 2 * MARGIN - 1), 1 / (TAU * rate)
    first, offsets = np.empty(_BLOCK, np.int32), np.empty(_BLOCK, np.float32)
    weights, amplitudes = np.empty((WIDTH, _BLOCK), np.float32), np.empty(_BLOCK * LANES // 2, np.complex64)
    for r in range(spectra.shape[0]):
        spectrum = spectra[r]
        for start in range(starts[r], starts[r + 1], _BLOCK):
            block = slice(start, min(start + _BLOCK, starts[r + 1]))
            frequency, x, y, z = omega[block], motions[0][block], motions[1][block], motions[2][block]
            for i in range(frequency.size):
                first[i], offsets[i] = grid_position(frequency[i] * to_cycles, bins)
            for j in range(WIDTH):
                row = weights[j]
                for i in range(frequency.size):
                    row[i] = spreading_weight(offsets[i] + f32(j))
            for i in range(frequency.size):
                cycles = frequency[i] * to_cycles
                a, b, c = (centred(x[i], cycles, middle), centred(y[i], cycles, middle), centred(z[i], cycles, middle))
                amplitudes[4 * i], amplitudes[4 * i + 1], amplitudes[4 * i + 2], amplitudes[4 * i + 3] = (a, b, c, c)
            for i in range(frequency.size):
                lowest = first[i] + MARGIN
                for j in range(WIDTH):
                    add_scaled_row(spectrum, lowest + j, amplitudes, i, weights[j, i])


@kernel
def synthesize(spectra: Array, factor: Array, series: Array) -> None:
    """Fill `series` (motion, record, time) with Re Σ a exp(iωt) for what was spread. This spoils `spectra`."""
    records, samples = series.shape[1:]
    nyquist = spectra.shape[1] - MARGIN - 1
    bins, middle = 2 * (nyquist - MARGIN), samples // 2
    for r in range(records):
        for m in range(3):
            for j in range(MARGIN + 1):
                spectra[r, MARGIN + j, m] += spectra[r, MARGIN - j, m].conjugate()
                spectra[r, nyquist - j, m] += spectra[r, nyquist + j, m].conjugate()
    transformed = np.empty((records, bins), np.float32)
    for m in range(3):
        rocket_fft.c2r(spectra[:, MARGIN : nyquist + 1, m], transformed, np.full(1, 1), False, 1.0, 1)
        for r in range(records):
            before, after = transformed[r, bins - middle :], transformed[r]
            out, out_after, factor_after = series[m, r], series[m, r, middle:], factor[middle:]
            for t in range(middle):
                out[t] = before[t] * factor[t]
            for t in range(samples - middle):
                out_after[t] = after[t] * factor_after[t]
