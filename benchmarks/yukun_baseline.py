"""The Yu Kun paper's dataset without series, made with batched NumPy and scipy.fft.

It does the work of `seastate simulate --vessel yukun --no-series` as a careful user would: waves on the FFT's own
bins, 18 directions summed before the transform, float32, one process a core.
Usage: python yukun_baseline.py RECORDS FOLDER TABLE [RATE]
"""

import sys

import numpy as np
from scipy import fft, interpolate

from baseline_parts import BATCH, CHUNK, Features, run

RATE = float(sys.argv[4]) if len(sys.argv) > 4 else 10.0
SAMPLES, STEP = round(3600 * RATE), 2 * np.pi / 3600
BINS = np.arange(round(0.2 / STEP), round(2 / STEP))
OMEGA, HEADINGS = (BINS * STEP).astype(np.float32), np.radians(np.arange(0, 360, 20), dtype=np.float32)


def responses():
    """Heave, roll and pitch on (frequency, heading, motion)."""
    table = np.load(sys.argv[3])
    values = interpolate.make_interp_spline(table["omega"], table["values"], k=1, axis=1)(OMEGA)
    return values[::2].transpose(1, 0, 2).astype(np.complex64)


def write_chunk(path):
    rng, response, rows = np.random.default_rng(), responses(), []
    pitch_step = fft.prev_fast_len(SAMPLES // 17, real=True)
    features = Features(SAMPLES, RATE, [(SAMPLES // 8, SAMPLES // 16)] * 2 + [(5 * pitch_step, 4 * pitch_step)], 2.0)
    for _ in range(CHUNK // BATCH):
        low, high = [1, 0.39, 0, 1], [6, 0.9, np.pi, 35]
        hs, omega_p, heading, s = rng.uniform(low, high, (BATCH, 4)).astype(np.float32).T[..., None]
        x = OMEGA / omega_p
        peak = 3.3 ** np.exp(-((x - 1) ** 2) / np.where(x < 1, 2 * 0.07**2, 2 * 0.09**2).astype(np.float32))
        density = 0.65576 * 5 / 16 * hs**2 / omega_p * x**-5 * np.exp(-1.25 / x**4) * peak
        spreading = np.abs(np.cos((HEADINGS - heading) / 2)) ** (2 * s)
        waves = rng.standard_normal((len(OMEGA), BATCH, 2 * len(HEADINGS)), np.float32).view(np.complex64)
        waves *= np.sqrt(spreading / spreading.sum(1, keepdims=True))
        spectrum = np.zeros((BATCH, 3, SAMPLES // 2 + 1), np.complex64)
        spectrum[..., BINS] = (waves @ response).transpose(1, 2, 0) * np.sqrt(density * STEP / 4)[:, None]
        rows.append(features(fft.irfft(spectrum, norm="forward")))
    np.save(path, np.concatenate(rows))


if __name__ == "__main__":
    run(write_chunk)
