"""The forces between headings that lie too far apart for their harmonics.

In waves shorter than a hull, its response is a narrow lobe about beam seas, which rows 30° apart can miss. The lobe's
shape is known, though: the force is a smooth load along the hull, summed with the wave's phase at each section. That
gives a covariance between any two headings, and with it the likeliest force between the rows, and its error.
"""

import math
from itertools import product

import numpy as np

from seastate_core.vessels.tables.refining import headings_within
from seastate_kernels.jit import Array

# Harmonics serve for rows that are closer than this, and the rows that are filled in are closer still.
WIDEST_GAP, _STEP = math.radians(16), math.radians(10.1)
_SECTIONS = (np.arange(48) + 0.5) / 24 - 1
# For each of `ROWS`: whether its load is a moment about midships, and what of the heading it goes with.
_LOADS = ((0, None), (0, np.sin), (1, None), (0, np.cos), (0, np.sin), (1, np.sin))
# The share of a load's variance that is rough or of the other parity, and the variance of the table's own rounding.
_ODD_SHARE, _ROUNDING = 0.01, 1e-5
# The lengths and the shifts of midships that are tried in turn, as shares of the best length so far.
_SEARCHES = (((1, 0.7, 1.4, 2), (0, -0.25, 0.25, -0.5, 0.5)), *[((1, 0.88, 1.13), (0, -0.08, 0.08))] * 2)
_MOST_TRIED = 16


def _load_shapes(is_moment: int) -> Array:
    """Shapes (section, shape) that make a load when each has a random weight of unit variance."""
    apart, taper = _SECTIONS[:, None] - _SECTIONS, (1 - _SECTIONS**2) ** 0.75
    smooth = np.exp(-(apart**2) / 2) + _ODD_SHARE * np.exp(-((apart / 0.2) ** 2) / 2)
    levers = np.outer(_SECTIONS, _SECTIONS) + _ODD_SHARE if is_moment else 1
    variances, shapes = np.linalg.eigh(smooth * np.outer(taper, taper) * levers)
    return np.asarray(shapes[:, -12:] * np.sqrt(variances[-12:]))


class HeadingFill:
    """Fills in `forces` (omega, heading, `ROWS`) and their like, at these `wave_numbers` and for a hull of `length`."""

    def __init__(self, forces: Array, *, wave_heading: Array, wave_numbers: Array, length: float) -> None:
        self.wave_heading = headings_within(wave_heading, _STEP)
        self._given = np.abs(self.wave_heading[:, None] - wave_heading).argmin(axis=0)
        self._shapes = [_load_shapes(is_moment) for is_moment in (0, 1)]
        # Only waves of about the hull's length show that length, and where the table has its origin.
        telling = np.flatnonzero((wave_numbers * length > 3) & (wave_numbers * length < 25))
        telling = telling[:: len(telling) // _MOST_TRIED + 1]
        hull = (length, 0.0)
        for lengths, middles in _SEARCHES:
            hulls = [(share * hull[0], hull[1] + shift * share * hull[0]) for share, shift in product(lengths, middles)]
            hull = min(hulls, key=lambda each: self._misfit(forces[telling], wave_numbers[telling], each))

        self._matrices, errors = [], []
        for covariance in self._covariances(self.wave_heading, wave_numbers, hull, range(6)):
            given = covariance[:, self._given]
            self._matrices.append(np.linalg.solve(given[..., self._given], given).conj().mT.astype(np.complex64))
            explained = np.einsum("wij,wji->w", self._matrices[-1], given).real
            errors.append(np.sqrt((1 - explained / np.einsum("wii->w", covariance).real).clip(0)))
        # The relative RMS error at each frequency, in the worst of heave, roll and pitch.
        self.error = np.max(errors[:3], axis=0)

    def _covariances(self, headings: Array, k: Array, hull: tuple[float, float], rows: range) -> list[Array]:
        """For each of the `rows`, on (omega, heading, heading)."""
        length, middle = hull
        phases = np.exp(-1j * np.multiply.outer(np.outer(k, np.cos(headings)), middle + length / 2 * _SECTIONS))
        # In short waves the load itself changes with the heading, as the hull shelters its own lee side.
        turning = np.multiply.outer(np.minimum(k * length / 4, 1) ** 2, np.cos(headings[:, None] - headings) - 1)
        covariances = []
        for is_moment, factor in (_LOADS[row] for row in rows):
            forces = phases @ self._shapes[is_moment]
            covariance = forces @ forces.conj().mT * np.exp(turning)
            if factor:
                covariance *= np.outer(factor(headings), factor(headings)) + _ODD_SHARE**2
            size = np.einsum("wii->w", covariance).real / len(headings)
            covariances.append(covariance + _ROUNDING * size[:, None, None] * np.eye(len(headings)))
        return covariances

    def _misfit(self, forces: Array, k: Array, hull: tuple[float, float]) -> float:
        """Minus the log-likelihood of heave and pitch, when each frequency has the scale that suits it best."""
        misfit, rows = 0.0, range(0, 3, 2)
        for row, covariance in zip(rows, self._covariances(self.wave_heading[self._given], k, hull, rows), strict=True):
            values = forces[..., row]
            scales = np.vecdot(values, np.linalg.solve(covariance, values[..., None])[..., 0]).real
            terms = values.shape[1] * np.log(scales + 1e-300) + np.linalg.slogdet(covariance)[1]
            misfit += terms[scales > 0].sum()
        return misfit

    def __call__(self, forces: Array) -> Array:
        filled = np.concatenate([each @ forces[..., row, None] for row, each in enumerate(self._matrices)], axis=-1)
        filled[:, self._given] = forces
        return filled
