"""The USV paper's dataset without series, made with FINUFFT, NumPy and SciPy alone.

It does the work of `seastate simulate --vessel usv --no-series`, in float32 batches, in one process a core.
Usage: python baseline.py RECORDS FOLDER
"""

import multiprocessing
import os
import sys
from pathlib import Path

import finufft
import numpy as np
from scipy import fft, signal

G, SAMPLES, RATE, BATCH, CHUNK = 9.81, 8192, 8192 / 2400, 8, 1000
LENGTH, BREADTH, DRAUGHT, ROLL_PERIOD, ROLL_DAMPING = 2.05, 0.61 * 0.731, 0.16, 0.893903, 0.1
OMEGA = np.linspace(0.05, 2, 500)
NOISE = np.array([0.01, np.radians(0.011), np.radians(0.028)], np.float32)[:, None]
SEGMENTS = ((1024, 512), (1024, 512), (2400, 1920))
EDGES = np.ceil((np.geomspace(0.25, 4.29, 65) - 0.25) * 2400 / (2 * np.pi)).astype(int)
TAPER = signal.get_window(("tukey", 0.1), SAMPLES).astype(np.float32)
RAMP = np.linspace(-1, 1, SAMPLES, dtype=np.float32)


def motions(rng):
    """Encounter frequencies (record, component) and complex amplitudes (record, motion, component)."""
    hs, t1, heading, speed = rng.uniform([0.5, 4, 0, 0], [2.5, 13, np.pi, 5], (BATCH, 4)).T[..., None]
    b = (2 * np.pi / (0.920442 * t1)) ** 4 / np.pi
    density = hs**2 * b / 4 * OMEGA**-5 * np.exp(-b * OMEGA**-4)
    wave = np.sqrt(2 * density * (OMEGA[1] - OMEGA[0])) * np.exp(2j * np.pi * rng.random(density.shape))
    k, alpha = OMEGA**2 / G, 1 - OMEGA * speed * np.cos(heading) / G
    q = k * BREADTH * (np.sinc(k * BREADTH * alpha**2 / (2 * np.pi)) * np.exp(-k * DRAUGHT * alpha**2)) ** 2
    section = (1 - k * DRAUGHT + 1j * q * abs(alpha)) / (1 - 2 * k * DRAUGHT * alpha**2 + 1j * q * alpha * abs(alpha))
    x, r = k * LENGTH / 2 * np.cos(heading), alpha * OMEGA * ROLL_PERIOD / (2 * np.pi)
    j0 = np.sinc(x / np.pi)
    roll = -1j * k * np.sin(heading) * j0 / (1 - r**2 + 2j * ROLL_DAMPING * r)
    response = np.stack([section * j0, roll, 6j / LENGTH * section * (j0 - np.cos(x)) / x], axis=1)
    return alpha * OMEGA, response * (np.exp(-k * DRAUGHT) * wave)[:, None]


def features(series):
    result = []
    for motion, (length, overlap) in enumerate(SEGMENTS):
        frequency, density = signal.welch(series[:, motion], RATE, "hann", length, overlap)
        top = np.argpartition(density, -80)[:, -80:]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(density, top, 1)), 1)
        result += [np.take_along_axis(density, top, 1), frequency[top], density.sum(1, keepdims=True)]
    trend = series.mean(2, keepdims=True) + (series @ RAMP)[..., None] * (RAMP / (RAMP @ RAMP))
    spectra = fft.rfft((series - trend) * TAPER)[..., : EDGES[-1]]
    products = spectra[:, [0, 1, 2, 0, 0, 1]] * spectra[:, [0, 1, 2, 1, 2, 2]].conj()
    bands = np.add.reduceat(products, EDGES[:-1], axis=2)
    result += [bands.real.reshape(BATCH, -1), bands[:, 3:].imag.reshape(BATCH, -1)]
    return np.concatenate(result, axis=1, dtype=np.float32)


def write_chunk(path):
    rng = np.random.default_rng()
    # In single precision FINUFFT cannot reach 1e-5 at this length.
    plan = finufft.Plan(1, (SAMPLES,), n_trans=3, eps=1e-5, isign=1, nthreads=1, upsampfac=1.25)
    series, rows = np.empty((BATCH, 3, SAMPLES), np.float32), []
    for _ in range(CHUNK // BATCH):
        omega_e, amplitudes = motions(rng)
        for record in range(BATCH):
            plan.setpts(omega_e[record] / RATE)
            series[record] = plan.execute(amplitudes[record]).real
        series += NOISE * rng.standard_normal(series.shape, np.float32)
        rows.append(features(series))
    np.save(path, np.concatenate(rows))


if __name__ == "__main__":
    paths = [Path(sys.argv[2], f"{chunk}.npy") for chunk in range(int(sys.argv[1]) // CHUNK)]
    with multiprocessing.Pool(os.cpu_count()) as pool:
        pool.map(write_chunk, paths, chunksize=1)
