"""Holding the sea of a hull that follows the waves to what a wave buoy would say of the same record.

Textbook shapes and the sizes of the angles sharpen the fit, but only while they hold. The further a record departs
from them, the more its height is the variance of heave, and its direction that of heave against the angles.
"""

import numpy as np

from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.terms import HEAVE
from seastate_kernels.jit import Array

# The most of the variance that may be left out as lying beyond the sample rate.
_LITTLE = 0.1
# Between these shares of noise, the angles cease to sharpen the height.
_NOISY = (0.1, 0.2)
_TILTS = np.sinh(np.linspace(-4, 4, 33))


def _departure(fit: Posterior) -> float:
    """From 0 for a textbook record to 1."""
    if fit.is_shared or not fit.bands.present.all():
        return 1.0
    return max(fit.irregularity, float(np.interp(fit.angles_noise, _NOISY, (0, 1))))


def _heave_ratio(fit: Posterior) -> float:
    """Measured over fitted variance, less drift and noise."""
    waves, widths = fit.state.waves[:, 0], fit.bands.widths
    return float(widths @ (fit.bands.terms[:, 0] * waves / (waves + fit.state.noise[:, 0])) / (widths @ waves))


def _turn(fit: Posterior) -> float:
    """From the fitted to the measured mean of each band's first directional moment, which no gain changes."""
    widths = fit.bands.widths * (fit.bands.weights > 0)
    measured, fitted = (
        widths @ ((1j * terms[:, 6] - terms[:, 7]) * np.sqrt(terms[:, 0] / (terms[:, 1:3].sum(axis=1) + 1e-30)))
        for terms in (fit.bands.terms, fit.state.waves)
    )
    # A sensor that is upside down sees headings go round the other way.
    sense = np.sign(np.cos(np.radians(fit.transfer.hull.reading.vessel.sensor.rotation[:2])).prod())
    return float(sense * np.angle(measured * fitted.conjugate()))


def _tilted(cells: Array, headings: Array, turn: float) -> Array:
    """The gentlest factors that turn the sea's mean heading and keep each frequency's variance."""
    across = np.sin(headings - np.angle(cells.sum(axis=0) @ np.exp(1j * headings)) - turn)
    totals, tried = cells.sum(axis=1), np.exp(np.outer(across, _TILTS))
    sideways = totals @ (cells @ (across[:, None] * tried) / (cells @ tried))
    factors = np.exp(np.interp(0, sideways, _TILTS) * across)
    return np.asarray(np.outer(totals / (cells @ factors), factors))


def buoy_factors(fit: Posterior, missed: Array) -> tuple[float, Array | float, float]:
    """What scales the fitted sea, what then multiplies its cells to turn it, and that turn in radians.

    `missed` is the share of each cell that the hull does not feel.
    """
    if not (fit.transfer.follows and fit.bands.present[HEAVE]):
        return 1.0, 1.0, 0.0
    # A buoy leaves out the little that lies beyond its sample rate.
    beyond = min(np.vdot(missed, fit.state.sea.cells) / fit.state.sea.cells.sum(), _LITTLE)
    scale = float(_heave_ratio(fit) * (1 - beyond)) ** _departure(fit)
    # A boat's angles have gains of their own, which would turn the measured moment towards the bow or the beam.
    if fit.bands.is_phased or not (fit.bands.present.all() and len(fit.bands.shares) == 1 and fit.realism):
        return scale, 1.0, 0.0
    turn = fit.realism * _turn(fit)
    return scale, _tilted(fit.state.sea.cells.astype(float), fit.grid.headings, turn), turn
