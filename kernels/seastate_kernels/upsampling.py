"""Raising the rate of a band-limited series by a whole factor, which is cheaper than a longer FFT."""

from functools import lru_cache

import numpy as np

from seastate_kernels.jit import Array, kernel

TAPS = 32
# The input starts this many samples before the output.
LEAD = TAPS // 2 - 1
# Up to this share of the input's Nyquist frequency, the error is about 1e-6.
PASSBAND = 0.76
_KAISER_BETA = 12.0


@lru_cache(maxsize=8)
def taps(factor: int) -> Array:
    """Windowed sinc filters (phase, tap) for the samples between those of the input."""
    offsets = np.arange(TAPS) - LEAD - np.arange(1, factor)[:, None] / factor
    window = np.i0(_KAISER_BETA * np.sqrt(1 - (2 * offsets / TAPS) ** 2)) / np.i0(_KAISER_BETA)
    return np.asarray(np.sinc(offsets) * window, np.float32)


@kernel
def upsample(coarse: Array, filters: Array, fine: Array) -> None:
    """Fill `fine` (row, n, factor) from `coarse` (row, n + `TAPS`)."""
    count, factor = fine.shape[1:]
    phases = np.empty((factor - 1, count), np.float32)
    for r in range(coarse.shape[0]):
        phases.fill(0)
        for p in range(factor - 1):
            total = phases[p]
            # Eight taps stay in registers.
            for j in range(0, TAPS, 8):
                x, h = coarse[r, j:], filters[p, j:]
                a, b, c, d, e, f, g, k = h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7]
                for n in range(count):
                    first = a * x[n] + b * x[n + 1] + c * x[n + 2] + d * x[n + 3]
                    total[n] += first + e * x[n + 4] + f * x[n + 5] + g * x[n + 6] + k * x[n + 7]
        kept, out = coarse[r, LEAD:], fine[r].reshape(-1)
        if factor == 2:
            # A stride that is known vectorises.
            for n in range(count):
                out[2 * n], out[2 * n + 1] = kept[n], phases[0, n]
            continue
        for n in range(count):
            fine[r, n, 0] = kept[n]
            for p in range(factor - 1):
                fine[r, n, p + 1] = phases[p, n]
