"""What a motion sensor adds to the motion: white noise and slow drift."""

import math

import numpy as np

from seastate_kernels.counter import DRIFT, NOISE, fill_words, normal_pair, words
from seastate_kernels.jit import Array, f32, kernel, scalar

DRIFT_COMPONENTS = 48
# Drift has equal variance in each ratio of frequency below its corner, and falls as the fourth power above.
_DRIFT_RATIOS = np.geomspace(0.05, 4, DRIFT_COMPONENTS)
_DRIFT_SHARES = 1 / (1 + _DRIFT_RATIOS**4) / np.sum(1 / (1 + _DRIFT_RATIOS**4))


@kernel
def add_noise(seed: int, first_record: int, deviation: Array, series: Array) -> None:
    """Add Gaussian noise of `deviation` (record, motion) to the first motions of `series` (motion, record, time)."""
    samples = series.shape[2]
    random = np.empty((1, (samples + 7) // 8 * 4), np.uint32)
    bits = random[0]
    for m in range(deviation.shape[1]):
        for r in range(series.shape[1]):
            fill_words(seed, first_record + r, NOISE + m, random)
            row, scale = series[m, r], f32(deviation[r, m])
            for i in range(samples // 2):
                first, second = normal_pair(bits[i])
                row[2 * i] += scale * first
                row[2 * i + 1] += scale * second
            if samples % 2:
                row[-1] += scale * normal_pair(bits[samples // 2])[0]


@scalar
def set_drift(
    seed: int, first_record: int, corner: Array, deviation: Array, r: int, i: int, omega: Array, motions: Array
) -> None:
    """Draw sinusoid `i` of row `r`."""
    random = words(seed, first_record + r, DRIFT, i)
    omega[r * DRIFT_COMPONENTS + i] = corner[r] * _DRIFT_RATIOS[i]
    for m in range(3):
        real, imag = normal_pair(random[m])
        scale = deviation[r, m] * math.sqrt(_DRIFT_SHARES[i])
        motions[m, r * DRIFT_COMPONENTS + i] = complex(scale * real, scale * imag)


@kernel
def draw_drift(seed: int, first_record: int, corner: Array, deviation: Array, omega: Array, motions: Array) -> None:
    """Fill the ragged arrays with `DRIFT_COMPONENTS` sinusoids a record, of total `deviation` (record, motion)."""
    for r in range(corner.size):
        for i in range(DRIFT_COMPONENTS):
            set_drift(seed, first_record, corner, deviation, r, i, omega, motions)


def deviations(starts: Array, motions: Array) -> Array:
    """The standard deviation (record, motion) of each sum of sinusoids."""
    return np.asarray(np.sqrt(np.add.reduceat(np.square(motions.view(np.float32)), 2 * starts[:-1], axis=1).T / 2))
