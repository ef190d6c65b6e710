"""Holding the sea of a hull that follows the waves to what a wave buoy would say of the same record.

Textbook shapes and the sizes of the angles sharpen the fit, but only while they hold. The further a record departs
from them, the more its height is the variance of heave, and its direction that of heave against the angles.
"""

import numpy as np

from seastate_core.estimation.fit.posterior import TEXTBOOK, Posterior
from seastate_kernels.jit import Array

_TILTS = np.sinh(np.linspace(-4, 4, 33))


def _departure(fit: Posterior) -> float:
    """From 0 for a textbook record to 1."""
    return float(np.interp(max(fit.scales.max(), fit.angles_noise), (TEXTBOOK, 2 * TEXTBOOK), (0, 1)))


def _heave_ratio(fit: Posterior) -> float:
    """Measured over fitted variance, less drift and noise."""
    waves, widths = fit.state.waves[:, 0], np.diff(fit.bands.edges)
    return float(widths @ (fit.bands.terms[:, 0] * waves / (waves + fit.state.noise[:, 0])) / (widths @ waves))


def _turn(fit: Posterior) -> float:
    """From the fitted to the measured mean of each band's first directional moment, which no gain changes."""
    widths = np.diff(fit.bands.edges) * (fit.bands.weights > 0)
    measured, fitted = (
        widths @ ((1j * terms[:, 6] - terms[:, 7]) * np.sqrt(terms[:, 0] / (terms[:, 1:3].sum(axis=1) + 1e-30)))
        for terms in (fit.bands.terms, fit.state.waves)
    )
    # A sensor that is upside down sees headings go round the other way.
    sense = np.sign(np.cos(np.radians(fit.transfer.response.vessel.sensor.rotation[:2])).prod())
    return float(sense * np.angle(measured * fitted.conjugate()))


def _tilted(cells: Array, headings: Array, turn: float) -> Array:
    """The gentlest factors that turn the sea's mean heading and keep each frequency's variance."""
    across = np.sin(headings - np.angle(cells.sum(axis=0) @ np.exp(1j * headings)) - turn)
    totals, tried = cells.sum(axis=1), np.exp(np.outer(across, _TILTS))
    sideways = totals @ (cells @ (across[:, None] * tried) / (cells @ tried))
    factors = np.exp(np.interp(0, sideways, _TILTS) * across)
    return np.asarray(np.outer(totals / (cells @ factors), factors))


def buoy_factors(fit: Posterior) -> tuple[float, Array | float, float]:
    """What scales the fitted sea, what then multiplies its cells to turn it, and that turn in radians."""
    if not (fit.transfer.follows and fit.bands.present[0] and (departure := _departure(fit))):
        return 1.0, 1.0, 0.0
    scale = _heave_ratio(fit) ** departure
    if not fit.bands.present.all():
        return scale, 1.0, 0.0
    turn = departure * _turn(fit)
    return scale, _tilted(fit.state.sea.cells.astype(float), fit.transfer.headings, turn), turn
