"""The short wind sea that may ride on the fitted waves, where the hull does not feel it."""

from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.terms import HEAVE
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A fully developed sea peaks at this multiple of g over the wind speed, after Pierson and Moskowitz.
_DEVELOPED = 0.85


class Unfelt(NamedTuple):
    """Variances at each frequency. The `likely` one is added to the fitted sea. `least` and `most` are beyond that."""

    likely: Array
    least: Array
    most: Array


def _constants(fit: Posterior, fitted: Array, hidden: Array) -> Array:
    """The least, the likely and the highest α (3, frequency)."""
    grid, priors = fit.grid, PRIORS.unfelt
    if wind := fit.observation.window.wind:
        peak = _DEVELOPED * GRAVITY / max(wind.speed, 0.5)
        return np.outer(priors.with_wind, np.exp(-1.25 * (peak / grid.omega) ** 4))
    # Above the last waves that are felt, a wind sea's ω⁻⁴ range goes on until it is saturated.
    edge, (low, high, most) = np.gradient(hidden).clip(0) + 1e-9, priors.without_wind
    rising = edge @ (fitted / grid.saturated / grid.omega) / edge.sum() * grid.omega
    likely = fit.irregularity * rising.clip(low * min(16 * fitted.sum() / priors.windy_hs**2, 1), high)
    return np.array(np.broadcast_arrays(priors.least_share * likely, likely, most))


def unfelt_sea(fit: Posterior, missed: Array) -> Unfelt:
    """`missed` is the share (frequency, heading) of each cell that the hull does not feel."""
    fitted = fit.state.sea.variance.sum(axis=0)
    # Such a sea would show from some side, unless it is missed from nearly all of them.
    hidden = missed.mean(axis=1) ** 4 * (fit.grid.omega > fit.bands.mean_frequency)
    constants = _constants(fit, fitted, hidden)
    if fit.transfer.follows and fit.bands.present[HEAVE]:
        # Such a hull gives the height of the waves that it logs, as a wave buoy does.
        constants[:2] = 0
    least, likely, most = hidden * (constants * fit.grid.saturated - fitted).clip(0)
    return Unfelt(likely, least - likely, most - likely)
