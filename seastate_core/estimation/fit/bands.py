"""A window's cross-spectra, in bands of encounter frequency."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seastate_kernels.jit import Array
from seastate_kernels.spectra import band_spectra

# The motions that a matrix's three rows may stand for.
TILT, DISPLACEMENT = ("heave", "roll", "pitch"), ("heave", "west", "south")
FIRST, SECOND = np.array([0, 0, 1]), np.array([1, 2, 2])
# Masks for the nine terms: those that a wave buoy uses, and the signs that they take with heave reversed.
_BUOY_TERMS, _HEAVE_REVERSED = (1, 1, 1, 0, 0, 1, 1, 1, 0), (1, 1, 1, -1, -1, 1, -1, -1, 1)
_TAPER = 0.1
# The squared mean of the taper's square, over the mean of its fourth power.
_TAPER_EFFICIENCY = (1 - 5 / 8 * _TAPER) ** 2 / (1 - 93 / 128 * _TAPER)
_FEWEST_BINS, _WIDTH = 2, 0.055
# In rad/s. Drift is told from waves by what lies below the longest of them.
_LOWEST, LONGEST_WAVES = 0.08, 0.2
# The bands reach a multiple of the motion's mean frequency, or the wind sea that may ride on a swell.
_REACH, _WIND_SEA, _NYQUIST_SHARE = 4.0, 3.2, 0.95
# Below this frequency, angles are more drift than slope.
_SLOW_TILT = 0.6
# No model holds to better than this share, however many terms a band has.
_ROUGHNESS = 0.14
# A real sea is not quite steady or Gaussian, and its periodogram scatters by this much more.
_DISPERSION = 1.15
# Nor to better than these shares of a band's power and of the peak's, which are added to model and data alike.
_BAND_FLOOR, _PEAK_FLOOR = 0.02, np.array([1e-4, 3e-3, 3e-3])


def _wave_power(power: Array, omega: Array, present: Array) -> Array:
    """Roughly the shape of the waves' spectrum, from the motions' (3, frequency). Angles go as the slope."""
    return np.asarray(power[0] if present[0] else power[1:].sum(axis=0) / (omega**2 + _SLOW_TILT**2) ** 2)


@dataclass(frozen=True)
class Bands:
    """`terms` (band, 9) are densities per rad/s as the kernels take them, and zero for a motion that is not `present`.

    `counts` is how many independent terms each is worth, and `blur` the window's resolution in rad/s.
    """

    names: tuple[str, str, str]
    present: Array
    edges: Array
    terms: Array
    counts: Array
    blur: float
    distrust: Array | float = 0.0
    phased: bool = True

    @cached_property
    def centres(self) -> Array:
        return np.asarray((self.edges[1:] + self.edges[:-1]) / 2)

    @cached_property
    def smooth(self) -> Array:
        """Each motion's density (band, 3), with less of its sampling noise."""
        padded = np.pad(self.terms[:, :3], ((1, 1), (0, 0)), "edge")
        return np.asarray((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4)

    @cached_property
    def floor(self) -> Array:
        """What is added to the diagonal (band, 3). It gives an absent motion a power that nothing can misfit."""
        peaks = self.smooth[self.centres > LONGEST_WAVES].max(axis=0)
        # One angle can be still in long-crested seas.
        peaks[1:] += 0.003 * peaks[1:].sum()
        return np.where(self.present, (_BAND_FLOOR + self.distrust) * self.smooth + _PEAK_FLOOR * peaks, 1.0)

    @cached_property
    def weights(self) -> Array:
        """Each band's share of the waves' variance as far as one motion shows it."""
        power = _wave_power(self.terms[:, :3].T, self.centres, self.present)
        variance = power * np.diff(self.edges) * (self.centres > LONGEST_WAVES)
        return np.asarray(variance / variance.sum())

    @property
    def mean_frequency(self) -> float:
        return float(self.weights @ self.centres)

    def without_phases(self) -> "Bands":
        """Only the terms that a wave buoy uses, which are all that waves give a body that follows them.

        A lag of the body or of its filters then weakens the sign of the waves' direction, but cannot turn it.
        """
        return replace(self, terms=self.terms * _BUOY_TERMS, phased=False)

    def upside_down(self) -> "Bands":
        """The same, had heave the other sign."""
        return replace(self, terms=self.terms * _HEAVE_REVERSED)


def scaled(terms: Array, gains: Array) -> Array:
    """The `terms` (..., 9) of motions that are multiplied by the complex `gains` (..., 3)."""
    cross = (terms[..., 3:6] + 1j * terms[..., 6:]) * gains[..., FIRST] * gains[..., SECOND].conj()
    return np.concatenate([terms[..., :3] * np.abs(gains) ** 2, cross.real, cross.imag], axis=-1)


def scaling_slopes(logs: Array, terms: Array) -> Array:
    """The derivatives of `scaled` terms as the gains' logarithms move along `logs` (..., 3)."""
    cross = (terms[..., 3:6] + 1j * terms[..., 6:]) * (logs[..., FIRST] + logs[..., SECOND].conj())
    return np.concatenate([2 * logs.real * terms[..., :3], cross.real, cross.imag], axis=-1)


def measure(series: Mapping[str, Array], names: tuple[str, str, str], rate: float, lowest: float) -> Bands:
    """The cross-spectra of the whole window, in bands of whole Fourier bins that suit its waves."""
    present, samples = np.array([name in series for name in names]), len(next(iter(series.values())))
    values = np.array([[series.get(name, np.zeros(samples))] for name in names], np.float32)
    step = 2 * np.pi * rate / samples

    def cross_spectra(edges: Array) -> Array:
        terms = np.empty((1, 9, len(edges) - 1), np.float32)
        band_spectra(values, np.array([samples]), float(rate), _TAPER, samples, edges, terms, 1)
        return np.asarray(terms[0], float)

    omega = step * np.arange(samples // 2 + 1)
    densities = cross_spectra(np.append(omega, omega[-1] + step) - step / 2)[:3]
    power = _wave_power(densities, omega, present) * (omega > max(lowest, LONGEST_WAVES))
    median = omega[np.searchsorted(power.cumsum(), power.sum() / 2)]
    top = min(max(_REACH * median, _WIND_SEA), _NYQUIST_SHARE * omega[-1]) / step
    bins = [int(np.clip(np.ceil(max(lowest, _LOWEST, median / 20) / step), 3, top / 3))]
    while (following := bins[-1] + max(_FEWEST_BINS, round(_WIDTH * bins[-1]))) <= top:
        bins.append(following)
    edges, counts = (np.array(bins) - 0.5) * step, np.diff(bins) / _DISPERSION * _TAPER_EFFICIENCY * (1 - 1 / samples)
    return Bands(names, present, edges, cross_spectra(edges).T.copy(), 1 / (1 / counts + _ROUGHNESS**2), step)
