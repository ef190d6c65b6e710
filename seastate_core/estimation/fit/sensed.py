"""What a forecast must know of how the vessel sensed a fitted sea."""

from dataclasses import replace

import numpy as np

from seastate_core.estimation.fit.hulls import is_stand_in
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.results.spectrum import Sensed, Spectrum, rebinned
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import MOTIONS
from seastate_core.seakeeping.motions import variances
from seastate_kernels.jit import Array

# An angle with less than this share of both angles' variance, as roll in head seas, says little of its gain.
_STILL = 0.02
# The logarithm of a gain scatters by about this much from one record to the next.
_SCATTER = 0.04


def sensed_by(summary: Summary) -> Sensed:
    transfer, cells = summary.posterior.transfer, summary.posterior.state.sea.cells
    unfelt, whole = (rebinned(transfer.edges, each.sum(axis=1)) for each in (summary.unfelt, cells))
    solved = is_stand_in(transfer.response, transfer.bands)
    return Sensed((unfelt / (whole + 1e-30)).astype(np.float32), np.ones(3), solved, transfer.conditions.depth)


def _measured(fit: Posterior, window: Window) -> Array:
    """The variance that waves gave each motion. A small hull's roll may resonate above the bands of the fit."""
    gains, edges = np.abs(fit.state.gains) ** 2, fit.bands.edges
    found = np.diff(edges) @ (gains * fit.state.waves[:, :3])
    for row, name in enumerate(MOTIONS):
        if (series := window.series.get(name)) is not None:
            above = 2 * np.pi * np.fft.rfftfreq(len(series), 1 / window.rate) > edges[-1]
            power = 2 * np.abs(np.fft.rfft(series)[above] / len(series)) ** 2
            # Noise is no stronger than the fit has it, nor than the quietest part of the spectrum.
            fitted = gains[-1, row] * fit.state.noise[-1, row] * 2 * np.pi * window.rate / len(series)
            noise = min(fitted, *(part.mean() for part in np.array_split(power, 4))) if len(power) > 40 else fitted
            found[row] += max(power.sum() - noise * len(power), 0)
    return np.asarray(found)


def with_gains(spectrum: Spectrum, fit: Posterior, window: Window) -> Spectrum:
    """The spectrum, with the factors that make the response give the motions that were measured."""
    band, speed = (fit.bands.edges[0], np.pi * window.rate), fit.transfer.conditions.speed
    found = variances(fit.transfer.response, spectrum.cells(), MOTIONS, speed=speed, turns=np.zeros(1), band=band)
    nominal = np.array([found[name].sum() for name in MOTIONS])
    floor = _STILL * nominal[1:].sum() * np.array([0, 1, 1]) + 1e-30
    logs = fit.bands.present * np.log((_measured(fit, window) + floor) / (nominal + floor)) / 2
    gains = np.exp(logs**3 / (logs**2 + _SCATTER**2))
    return replace(spectrum, sensed=spectrum.sensed._replace(gains=gains))
