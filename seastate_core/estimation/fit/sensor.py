"""What a real sensor on a real hull adds to the waves' motions: drift, noise, and angles with a gain of their own."""

import numpy as np

from seastate_core.estimation.fit.bands import LONGEST_WAVES, Bands
from seastate_kernels.jit import Array

_DRIFT_POWERS = (2, 4, 8)
_COLOURS, _GAINS, _PHASES, _SPLITS = 6, 10, 4, 3
# The usual share of a motion that is noise, and the deviation of its logarithm.
_USUAL_NOISE, NOISE_DEVIATION = 0.003, 3.0


def cosines(omega: Array, count: int, ends: tuple[float, float], smooth: float) -> Array:
    """Curves (count, frequency) in log frequency. Their sum, with unit normal weights, has a deviation near one."""
    order = np.arange(count)[:, None]
    sizes = 1 / np.sqrt(1 + (order / smooth) ** 2)
    along = (np.log(omega / ends[0]) / np.log(ends[1] / ends[0])).clip(0, 1)
    return np.asarray(np.cos(np.pi * order * along) * sizes * np.sqrt(2 / np.sum(sizes**2)))


def noise_atoms(bands: Bands) -> Array:
    """Spectra (atom, band, 9) of noise in one motion each, at their usual levels."""
    sigma, atoms = bands.centres, []
    along = np.log(sigma / sigma[0]) / np.log(sigma[-1] / sigma[0]) * (_COLOURS - 1)
    colours = np.maximum(1 - np.abs(along - np.arange(_COLOURS)[:, None]), 0)
    slow = np.clip(3 - 2 * sigma / LONGEST_WAVES, 0, 1)
    for row in np.flatnonzero(bands.present):
        own = bands.smooth[:, row] + bands.floor[:, row]
        # Wind, steering and moorings turn a hull at any frequency, but only waves heave it in their own band.
        coloured = list(_USUAL_NOISE * own * (colours if row else slow[None]))
        shapes = [sigma**-power for power in (0, *_DRIFT_POWERS)]
        for shape in coloured + [0.1 * shape * (own / shape).min() for shape in shapes]:
            atoms.append(np.outer(shape, np.eye(9)[row]))
    return np.array(atoms)


def gain_curves(bands: Bands) -> Array:
    """Logarithms (curve, band, 3) of the complex gains that the two angles may have, beside heave.

    The first is a constant that both share. Without heave they have none, as the angles must then give the height.
    """
    if not (bands.present[0] and bands.present[1:].any()):
        return np.zeros((0, len(bands.counts), 3), complex)
    ends = (max(bands.centres[0], LONGEST_WAVES), bands.centres[-1])
    both, apart = np.array([0, 1, 1]) * bands.present, np.array([0, 0.3, -0.3]) * bands.present
    curves = [np.ones((1, len(bands.counts), 1)) * both, cosines(bands.centres, _GAINS, ends, 2)[1:, :, None] * both]
    if bands.phased:
        curves.append(cosines(bands.centres, _PHASES, ends, 2)[..., None] * both * 0.4j)
        curves.append(cosines(bands.centres, _SPLITS, ends, 2)[..., None] * apart)
    return np.concatenate(curves, dtype=complex)
