"""A window's cross-spectra, in bands of encounter frequency."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.terms import FIRST, HEAVE, SECOND
from seastate_kernels.jit import Array

# The motions that a matrix's three rows may stand for.
TILT, DISPLACEMENT = ("heave", "roll", "pitch"), ("heave", "west", "south")
# The terms that a wave buoy uses: all but heave in step with the angles, and the angles in quadrature.
_BUOY_TERMS = (1, 1, 1, 0, 0, 1, 1, 1, 0)
# Each end of a stretch is tapered over this share of it, or these seconds if that is more.
_TAPER, _LEAST_TAPER = 0.05, 15.0
_FEWEST_BINS, _WIDTH = 3, 0.075
# In rad/s. Drift is told from waves by what lies below the longest of them.
_LOWEST, LONGEST_WAVES = 0.08, 0.2
# The bands reach a multiple of the motion's median frequency, or the wind sea that may ride on a swell.
_REACH, _WIND_SEA = 4.0, 3.2
# And they reach further, until no more than this share of heave is left above its white noise.
_LEFT_OUT = 0.005
# Below this frequency, angles are more drift than slope.
_SLOW_TILT = 0.6
# No model holds to better than this share, however many terms a band has.
_ROUGHNESS = 0.09
# A real sea is not quite steady or Gaussian, and its periodogram scatters by this much more.
_DISPERSION = 1.1
# Nor to better than these shares of a band's power and of the peak's, which are added to model and data alike.
_BAND_FLOOR, _PEAK_FLOOR = 0.02, np.array([1e-4, 3e-3, 3e-3])


def _wave_power(power: Array, omega: Array, present: Array) -> Array:
    """Roughly the shape of the waves' spectrum, from the motions' (3, frequency). Angles go as the slope."""
    return np.asarray(power[0] if present[0] else power[1:].sum(axis=0) / (omega**2 + _SLOW_TILT**2) ** 2)


@dataclass(frozen=True)
class Bands:
    """A row for each band between the `edges`, of the window's first leg, then of its second, and so on.

    `terms` (row, 9) are densities per rad/s, and zero for a motion that is not `present`. `counts` is how many
    independent terms each is worth. Each leg has its share of the time, and its resolution in rad/s. `above` is each
    motion's variance beyond the last band, less white noise. `distrust` (row, 3) is a further share of the floor.
    """

    names: tuple[str, str, str]
    present: Array
    edges: Array
    terms: Array
    counts: Array
    shares: Array
    resolutions: Array
    above: Array
    distrust: Array | float = 0.0

    @cached_property
    def centres(self) -> Array:
        return np.tile((self.edges[1:] + self.edges[:-1]) / 2, len(self.shares))

    @cached_property
    def widths(self) -> Array:
        """What turns the rows' densities into the window's variance."""
        return np.outer(self.shares, np.diff(self.edges)).ravel()

    def over_legs(self, values: Array) -> Array:
        """The window's mean (band, ...) of `values` (row, ...)."""
        return np.tensordot(self.shares, values.reshape(len(self.shares), -1, *values.shape[1:]), 1)

    @cached_property
    def smooth(self) -> Array:
        """Each motion's density (row, 3), with less of its sampling noise."""
        powers = self.terms[:, :3].reshape(len(self.shares), -1, 3)
        padded = np.concatenate([powers[:, :1], powers, powers[:, -1:]], axis=1)
        return np.asarray((padded[:, :-2] + 2 * powers + padded[:, 2:]).reshape(-1, 3) / 4)

    @cached_property
    def floor(self) -> Array:
        """What is added to the terms (row, 9). It gives an absent motion a power that nothing can misfit."""
        peaks = self.smooth[self.centres > LONGEST_WAVES].max(axis=0)
        # One angle can be still in long-crested seas.
        peaks[1:] += 0.003 * peaks[1:].sum()
        floor = np.zeros(self.terms.shape)
        floor[:, :3] = np.where(self.present, (_BAND_FLOOR + self.distrust) * self.smooth + _PEAK_FLOOR * peaks, 1.0)
        return floor

    @cached_property
    def weights(self) -> Array:
        """Each row's share of the waves' variance, as far as one motion shows it."""
        power = _wave_power(self.terms[:, :3].T, self.centres, self.present)
        variance = power * self.widths * (self.centres > LONGEST_WAVES)
        return np.asarray(variance / variance.sum())

    @cached_property
    def mean_frequency(self) -> float:
        return float(self.weights @ self.centres)

    @property
    def has_heave_and_angle(self) -> bool:
        return bool(self.present[HEAVE] and self.present[1:].any())

    @property
    def is_phased(self) -> bool:
        """Whether all three motions are there with all of their terms."""
        return bool(self.present.all() and self.terms[:, 3].any())

    def without_phases(self) -> "Bands":
        """Only the terms that a wave buoy uses, which are all that waves give a body that follows them.

        A lag of the body or of its filters then weakens the sign of the waves' direction, but cannot turn it.
        """
        return replace(self, terms=self.terms * _BUOY_TERMS)


def _tapered(values: Array, stretches: Sequence[slice], rate: float) -> tuple[Array, Array]:
    """The `values` (3, time) of the `stretches`, each detrended and tapered, and zero elsewhere. And the taper."""
    tapered, taper = np.zeros(values.shape, np.float32), np.zeros(values.shape[1], np.float32)
    for stretch in stretches:
        part, own = values[:, stretch], taper[stretch]
        time = np.linspace(-1, 1, len(own), dtype=np.float32)
        edge = min(round(max(_TAPER * len(own), _LEAST_TAPER * rate)), len(own) // 2)
        own[:] = 1
        own[:edge] = own[: -edge - 1 : -1] = np.sin(np.pi / 2 * (np.arange(edge) + 0.5) / edge) ** 2
        trend = part.mean(axis=1, keepdims=True) + np.outer(part @ time / (time @ time), time)
        tapered[:, stretch] = (part - trend) * own
    return tapered, taper


def _first_bins(power: Array, omega: Array, present: Array, lowest: float) -> Array:
    """Where each band starts and the last one ends, in Fourier bins that suit the motions' `power` (3, frequency)."""
    step, in_waves = omega[1], omega > max(lowest, LONGEST_WAVES)
    variance = (_wave_power(power, omega, present) * in_waves).cumsum()
    median = omega[np.searchsorted(variance, variance[-1] / 2)]
    heave = ((power[HEAVE] - _white_noise(power[HEAVE])) * in_waves).cumsum()
    top = max(_REACH * median, _WIND_SEA, omega[(heave >= (1 - _LEFT_OUT) * heave[-1]).argmax()])
    last = min(int(top / step), len(omega) - 1)
    bins = [int(np.clip(np.ceil(max(lowest, _LOWEST, median / 20) / step), 3, last / 3))]
    while (following := bins[-1] + max(_FEWEST_BINS, round(_WIDTH * bins[-1]))) <= last - _FEWEST_BINS:
        bins.append(following)
    return np.array([*bins, last])


def _white_noise(power: Array) -> Array:
    """The level of the quietest eighth of each spectrum (..., frequency)."""
    size = power.shape[-1] // 8
    return np.asarray(power[..., -8 * size :].reshape(*power.shape[:-1], 8, size).mean(axis=-1).min(axis=-1))


def measure(
    series: Mapping[str, Array], names: tuple[str, str, str], rate: float, lowest: float,
    legs: Sequence[Sequence[slice]] = ((slice(None),),),
) -> Bands:  # fmt: skip
    """The cross-spectra of each of the `legs`, which is one or more stretches of the `series`."""
    present, samples = np.array([name in series for name in names]), len(next(iter(series.values())))
    values = np.array([series.get(name, np.zeros(samples)) for name in names], np.float32)
    tapered, tapers = map(np.array, zip(*(_tapered(values, leg, rate) for leg in legs), strict=True))
    energies, lengths = np.vecdot(tapers, tapers), np.count_nonzero(tapers, axis=1)
    fourier = np.fft.rfft(tapered) / np.sqrt(np.pi * rate * energies)[:, None, None]
    powers, shares, step = fourier.real**2 + fourier.imag**2, lengths / lengths.sum(), 2 * np.pi * rate / samples
    power = np.tensordot(shares, powers, 1)
    bins = _first_bins(power, step * np.arange(power.shape[1]), present, lowest)

    cross = fourier[:, FIRST, : bins[-1]] * fourier[:, SECOND, : bins[-1]].conj()
    terms = np.concatenate([powers[..., : bins[-1]], cross.real, cross.imag], axis=1, dtype=float)
    terms = np.add.reduceat(terms, bins[:-1], axis=2) / np.diff(bins)
    # A taper leaves this share of the bins independent.
    independent = energies**2 / np.vecdot(tapers**2, tapers**2) / samples
    counts = np.outer(independent, np.diff(bins)).ravel() / _DISPERSION
    above = step * (power[:, bins[-1] :] - _white_noise(power)[:, None]).sum(axis=1).clip(0)
    return Bands(
        names, present, (bins - 0.5) * step, terms.swapaxes(1, 2).reshape(-1, 9), 1 / (1 / counts + _ROUGHNESS**2),
        shares, 2 * np.pi * rate * np.array([len(leg) for leg in legs]) / lengths, above,
    )  # fmt: skip
