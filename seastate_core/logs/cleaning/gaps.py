"""Bridging gaps with the waves' own spectrum, and taking out drift."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seastate_core.logs.samples import Array

_SEGMENT = 100.0
_SWEEPS, _BLOCK = 3, 250
# The spectrum is taken to be no lower than this share of its peak, which bounds how far noise is extrapolated.
_FLOOR = 1e-5
# Drift is a cubic in time. Over five minutes or more, that holds nothing of the waves.
_DRIFT_DEGREE = 3


@lru_cache(4)
def _polynomials(length: int) -> Array:
    return np.ascontiguousarray(np.polynomial.legendre.legvander(np.linspace(-1, 1, length), _DRIFT_DEGREE).T)


def drift(values: Array, known: Array) -> Array:
    """The slow trend of the `known` values."""
    basis = _polynomials(len(values))
    used = basis * known
    return np.asarray(np.linalg.lstsq(used @ basis.T, used @ values)[0] @ basis)


def _inverse_spectrum(values: Array, rate: float) -> Array:
    size = min(2 * round(_SEGMENT * rate / 2), len(values))
    segments = sliding_window_view(values, size)[:: size // 2] * np.hanning(size)
    power = (np.abs(np.fft.rfft(segments)) ** 2).mean(axis=0)
    power = power / (power.max() or 1) + _FLOOR
    return np.asarray(1 / np.interp(np.fft.rfftfreq(len(values)), np.fft.rfftfreq(size), power))


def bridged(values: Array, missing: Array, rate: float) -> Array:
    """A drift-free series with its `missing` samples set to their most likely values, given the rest.

    That minimises Σ|X|²/S over frequency, where S is the series' own spectrum. A gap of a few seconds is restored
    almost exactly, and a long one fades to zero. The series is taken to be periodic.
    """
    rows, index = np.flatnonzero(missing), np.arange(len(values))
    if not len(rows):
        return values
    known = index[~missing]
    after = np.searchsorted(known, rows).clip(1, len(known) - 1)
    distance = np.minimum(np.abs(rows - known[after - 1]), np.abs(known[after] - rows)) / rate
    values = values.copy()
    values[rows] = np.interp(rows, known, values[known]) * np.exp(-((distance / 3) ** 2))
    for sweep in range(_SWEEPS):
        weights = _inverse_spectrum(values, rate)
        precision = np.fft.irfft(weights, len(values))
        # Neighbouring blocks are solved in turn, and their borders move from sweep to sweep.
        blocks = np.array_split(rows, 1 if len(rows) <= 2 * _BLOCK else len(rows) // _BLOCK + sweep)
        for turn in (blocks[::2], blocks[1::2]):
            gradient = np.fft.irfft(weights * np.fft.rfft(values), len(values)) if turn else values
            for block in turn:
                values[block] -= np.linalg.solve(precision[np.abs(block[:, None] - block)], gradient[block])
    return values


def made_up(values: Array, known: Array) -> Array:
    """A series less its drift, scaled so that it has the variance of its `known` part."""
    values = values - drift(values, known)
    if not known.all() and values.std():
        values = values - values.mean()
        values = values * np.sqrt(np.mean(values[known] ** 2) / np.mean(values**2))
    return np.asarray(values)
