"""Directional spectra from each band's density and directional moments.

A distribution is built from its harmonics, the means of exp(i n direction). A buoy measures the first two,
r1 exp(i α1) and r2 exp(2i α2). Their Fourier series has negative lobes, which the higher harmonics remove.
"""

from pathlib import Path

import numpy as np

from seastate_core.waves.formats.spectra import Spectra, has_gap, require_values
from seastate_kernels.jit import Array

_DIRECTIONS = 36
_DEGREES = np.arange(_DIRECTIONS) * 360 / _DIRECTIONS
# On these directions, any higher harmonic would alias onto the first two.
_ORDERS = np.arange(_DIRECTIONS - 2)
# The Fejér–Korovkin taper keeps a truncated series non-negative, and lowers its first harmonic the least.
_WINDOW = np.sin(np.pi * (_ORDERS + 1) / (len(_ORDERS) + 1))
_TAPER = np.correlate(_WINDOW, _WINDOW, "full")[len(_ORDERS) - 1 :] / (_WINDOW @ _WINDOW)
# What remains of each harmonic after the taper, and after a density is held even across each direction's sector.
_GAINS = (_TAPER * np.sinc(_ORDERS / _DIRECTIONS)).tolist()
_PHASES = np.outer(_ORDERS, np.radians(_DEGREES))
_WEIGHTS = np.where(_ORDERS, 2, 1) * _TAPER / 360
# From the harmonics' real parts, then their imaginary parts, to a density per degree.
_SERIES = np.vstack([_WEIGHTS[:, None] * np.cos(_PHASES), _WEIGHTS[:, None] * np.sin(_PHASES)]).astype(np.float32)

# At a modulus of 1, a distribution collapses into lines.
_LARGEST_MODULUS = 0.9999
# That of cos^2s with s = 10, as in a single log from a preset.
_DEFAULT_R1 = 10 / 11
# This many bands at a time stay in the processor's cache.
_BLOCK = 4096


def r1_of_spread(degrees: Array) -> Array:
    """The inverse of the circular spread, sqrt(2 (1 − r1)). A negative spread is a missing one."""
    return np.where((degrees >= 0) & (degrees <= 180), np.maximum(1 - np.radians(degrees) ** 2 / 2, 0), np.nan)


def _limited(values: Array) -> Array:
    return np.asarray(values * (_LARGEST_MODULUS / np.maximum(abs(values), _LARGEST_MODULUS)))


def _maximum_entropy(first: Array, second: Array) -> Array:
    """The harmonics of Lygre and Krogstad's distribution, on (order, band)."""
    # No distribution has a second harmonic further than 1 − r1² from the square of the first. The nearest stands in.
    reflection = _limited((second - first**2) / (1 - abs(first) ** 2))
    coefficient = first - reflection * first.conj()
    harmonics = np.ones((len(_ORDERS), len(first)), np.complex64)
    harmonics[1] = first
    for order in range(2, len(_ORDERS)):
        harmonics[order] = coefficient * harmonics[order - 1] + reflection * harmonics[order - 2]
    return harmonics


def _cosine_power(first: Array) -> Array:
    """The harmonics of cos^2s(θ/2), on (order, band)."""
    s, turn = abs(first) / (1 - abs(first)), np.exp(1j * np.angle(first))
    harmonics = np.ones((len(_ORDERS), len(first)), np.complex64)
    for order in range(1, len(_ORDERS)):
        harmonics[order] = harmonics[order - 1] * turn * ((s - order + 1) / (s + order))
    return harmonics


def _distributions(first: Array, second: Array) -> Array:
    """Densities per degree on (band, direction), which have these harmonics. The second may be NaN."""
    first, second = _limited(first / _GAINS[1]), second / _GAINS[2]
    harmonics = _maximum_entropy(first, second)
    if (lacking := np.isnan(second)).any():
        harmonics[:, lacking] = _cosine_power(first[lacking])
    # Rounding leaves values just below zero.
    return np.asarray(np.maximum(np.vstack([harmonics.real, harmonics.imag]).T @ _SERIES, 0))


def _from_nearest_band(values: Array, default: float) -> Array:
    """`values` (spectrum, frequency), each NaN replaced by the nearest value of its spectrum, or else by `default`."""
    count, missing = values.shape[1], np.isnan(values)
    bands = np.arange(count, dtype=np.int32)
    below = np.maximum.accumulate(np.where(missing, -count, bands), axis=1)
    above = np.minimum.accumulate(np.where(missing, 2 * count, bands)[:, ::-1], axis=1)[:, ::-1]
    nearest = np.where(bands - below <= above - bands, below, above).clip(0, count - 1)
    return np.asarray(np.nan_to_num(np.take_along_axis(values, nearest, axis=1), nan=default))


def _polar(modulus: Array, degrees: Array) -> Array:
    radians = np.radians(degrees)
    return np.asarray(modulus * (np.cos(radians) + 1j * np.sin(radians)))


def from_moments(
    path: Path,
    hertz: Array,
    density: Array,
    *,
    alpha1: Array | float = np.nan,
    r1: Array | float = np.nan,
    alpha2: Array | float = np.nan,
    r2: Array | float = np.nan,
) -> Spectra:
    """Spread each band's whole energy over directions.

    A band with both moments has the maximum-entropy distribution, and any other has cos^2s.

    Args:
        path: The file, for messages.
        hertz, density: The frequencies, and densities in m²/Hz on (spectrum, frequency).
        alpha1, alpha2: Mean and principal directions, in compass degrees that waves come from. NaN where missing.
        r1, r2: The moduli of the first and second moments, from 0 to 1. NaN where missing.
    """
    require_values(path, density.size * _DIRECTIONS)
    density = np.where(density >= 0, density, np.nan).astype(np.float32)
    density = np.where(np.isnan(density) | has_gap(path, density)[:, None], 0, density)
    # An empty band's direction is noise, which no other band should take.
    alpha1, r1, alpha2, r2 = (
        np.where(density > 0, each, np.nan).astype(np.float32) for each in (alpha1, r1, alpha2, r2)
    )
    second = np.where(np.isnan(alpha1 + r1), np.nan, _polar(r2, 2 * alpha2))
    # Any distribution serves an empty band.
    second = np.where(density > 0, second, 0).ravel()
    first = _polar(_from_nearest_band(r1, _DEFAULT_R1), _from_nearest_band(alpha1, 0)).ravel()
    directional, bands = np.empty((density.size, _DIRECTIONS), np.float32), density.reshape(-1, 1)
    for start in range(0, density.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        directional[block] = bands[block] * _distributions(first[block], second[block])
    return Spectra(hertz, _DEGREES, directional.reshape(*density.shape, _DIRECTIONS))
