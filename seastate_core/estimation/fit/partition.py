"""Telling the wind sea from the swell."""

import numpy as np

from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.logs.windows.window import Wind
from seastate_core.waves.components import shortening
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The wind drives waves that are slower than this multiple of its speed along them, after Hanson and Phillips.
_WAVE_AGE = 1.7
# A peak is measured over this deviation of log frequency, so that its own scatter cannot change its kind.
_PEAK_WIDTH = 0.15
# Between these ratios to a fully developed sea, a system changes gradually from swell to wind sea.
_DEVELOPED = np.log([0.8, 1.1])


def _by_wave_age(fit: Posterior, wind: Wind) -> Array:
    transfer, grid = fit.transfer, fit.grid
    along = np.ones(len(grid.headings))
    if wind.direction is not None and transfer.observation.window.heading is not None and fit.bands.present.all():
        along = np.cos(grid.headings - (fit.state.heading - np.radians(wind.direction) + np.pi))
    celerity = GRAVITY / grid.omega / shortening(grid.omega, transfer.depth(fit.state.coupling.values))
    return np.asarray(celerity[:, None] < _WAVE_AGE * wind.speed * along)


def _by_steepness(fit: Posterior) -> Array:
    """Portilla, Ocampo-Torres and Monbaliu's rule: a wind sea's peak passes that of a fully developed sea."""
    grid, sea = fit.grid, fit.state.sea
    peaks = grid.omega[(sea.variance / grid.widths).argmax(axis=1), None]
    near = np.exp(-0.5 * (np.log(grid.omega / peaks) / _PEAK_WIDTH) ** 2)
    developed = PRIORS.sea.phillips * grid.saturated * np.exp(-1.25 * (peaks / grid.omega) ** 4)
    shares = np.interp(np.log(near @ sea.variance.sum(axis=0) / np.vecdot(near, developed)), _DEVELOPED, (0, 1))
    return np.asarray(np.tensordot(shares, sea.parts, 1) / (sea.cells + 1e-30))


def wind_sea_shares(fit: Posterior) -> Array:
    """The share of each of the fitted cells (frequency, heading) that is wind sea."""
    return _by_wave_age(fit, wind) if (wind := fit.observation.window.wind) else _by_steepness(fit)
