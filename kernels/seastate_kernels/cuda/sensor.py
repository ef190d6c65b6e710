"""A sensor's noise and drift."""

from numba import cuda

from seastate_kernels.counter import NOISE, normal_pair, words
from seastate_kernels.cuda.jit import kernel
from seastate_kernels.elementary import squared
from seastate_kernels.jit import Array, f32
from seastate_kernels.sensor import DRIFT_COMPONENTS, set_drift


@kernel
def add_noise(seed: int, first_record: int, deviation: Array, series: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    samples = series.shape[2]
    for r in range(row, series.shape[1], rows):
        for m in range(deviation.shape[1]):
            scale = f32(deviation[r, m])
            # Four lanes draw the same words and keep one each, so that neighbours write neighbouring samples.
            for i in range(lane, (samples + 1) >> 1, lanes):
                first, second = normal_pair(words(seed, first_record + r, NOISE + m, i >> 2)[i & 3])
                series[m, r, 2 * i] += scale * first
                if 2 * i + 1 < samples:
                    series[m, r, 2 * i + 1] += scale * second


@kernel
def draw_drift(seed: int, first_record: int, corner: Array, deviation: Array, omega: Array, motions: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, corner.size, rows):
        for i in range(lane, DRIFT_COMPONENTS, lanes):
            set_drift(seed, first_record, corner, deviation, r, i, omega, motions)


@kernel
def sum_squares(starts: Array, motions: Array, parts: Array) -> None:
    """Fill `parts` (record, motion, part) with the squared amplitudes of `motions`."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, parts.shape[0], rows):
        for m in range(parts.shape[1]):
            for part in range(lane, parts.shape[2], lanes):
                total = f32(0)
                for i in range(starts[r] + part, starts[r + 1], parts.shape[2]):
                    total += squared(motions[m, i])
                parts[r, m, part] = total
