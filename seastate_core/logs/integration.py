"""Displacement from acceleration, above the frequency where the waves rise out of the noise."""

import numpy as np

from seastate_core.logs.flags import Unusable
from seastate_core.logs.gaps import bridged, drift
from seastate_core.logs.noise import periodogram
from seastate_core.logs.samples import Array

# In Hz. No sea has waves in this band, so it shows the noise. Nothing is kept from below its top.
_QUIET = (0.01, 0.033)
_HIGHEST_CUT = 1.0
_CLEAR = 5.0
_RAMP = 0.8
# Seconds that join the record's end to its start, so that the transform meets no step.
_JOIN = 60.0


def _smoothed(values: Array, widths: Array) -> Array:
    """The mean of `widths` values from each one up."""
    first, sums = np.arange(len(values)), np.concatenate([[0], values.cumsum()])
    last = np.minimum(first + widths, len(values))
    return np.asarray((sums[last] - sums[first]) / (last - first))


def lowest_frequency(acceleration: Array, rate: float) -> float:
    """In Hz: the trough of the displacement's spectrum, below where the waves first stand clear of the noise."""
    frequency, power = (each[1:] for each in periodogram(acceleration - acceleration.mean(), rate))
    # The median of an exponential distribution is ln 2 of its mean.
    noise = np.median(power[(frequency > _QUIET[0]) & (frequency < _QUIET[1])]) / np.log(2)
    index = np.arange(len(power))
    widths = np.maximum(max(4, round(0.006 / frequency[0])), index // 8)
    below, further = _smoothed(power, widths), _smoothed(power, 4 * widths)
    centres = frequency + (widths - 1) / 2 * frequency[0]
    searched = (centres >= _QUIET[1]) & (centres < _HIGHEST_CUT)
    clear = searched & (below > _CLEAR * noise) & (further > _CLEAR * noise)
    if not clear.any():
        raise Unusable("no-waves", "the acceleration is only noise")
    searched &= index <= clear.argmax()
    return float(centres[searched][(below / centres**4)[searched].argmin()])


def displacement(acceleration: Array, known: Array, rate: float, lowest: float) -> Array:
    """The double integral, whole from `lowest` Hz up."""
    join = round(_JOIN * rate)
    values, missing = (
        np.pad(acceleration - drift(acceleration, known), (0, join)),
        np.pad(~known, (0, join), constant_values=True),
    )
    frequency = np.fft.rfftfreq(len(values), 1 / rate).clip(1e-9)
    gain = np.sin(np.pi / 2 * np.clip((frequency / lowest - _RAMP) / (1 - _RAMP), 0, 1)) ** 2
    spectrum = np.fft.rfft(bridged(values, missing, rate)) * gain / -((2 * np.pi * frequency) ** 2)
    return np.fft.irfft(spectrum, len(values))[:-join]
