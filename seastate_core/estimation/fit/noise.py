"""What a sensor logs beside the waves' motions: white noise, drift, and wind and steering in the angles."""

import numpy as np

from seastate_core.estimation.fit.bands import LONGEST_WAVES, Bands
from seastate_core.estimation.fit.parameters import hats
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.terms import HEAVE
from seastate_kernels.jit import Array

# The powers of frequency with which white noise and drift fall, in heave and in the angles.
_HEAVE_POWERS, _ANGLE_POWERS = (0, 2, 4, 8), (0, 3)
_COLOURS = 6
# Such a spectrum usually lies at this share of the level at which it would touch the record's.
_USUAL_SHARE = 0.1
# In heave it may pass that level by this factor, as the quietest band is low by chance.
_HIGHEST = 2.0


class Noise:
    """`atoms` (atom, row, 9) are spectra of noise in one motion each, at their usual levels.

    A parameter is the logarithm of a factor on one atom, and may be no more than `most`.
    """

    def __init__(self, bands: Bands) -> None:
        sigma, atoms, most = bands.centres, [], []
        colours = hats(np.log(sigma / sigma[0]) / np.log(sigma[-1] / sigma[0]) * (_COLOURS - 1), _COLOURS)
        slow = np.clip(3 - 2 * sigma / LONGEST_WAVES, 0, 1)[None]
        for row in np.flatnonzero(bands.present):
            own = bands.smooth[:, row] + bands.floor[:, row]
            # Wind, steering and moorings turn a hull at any frequency, but only waves heave it in their own band.
            coloured = PRIORS.sensor.noise * own * (slow if row == HEAVE else colours)
            falling = sigma ** -np.array(_HEAVE_POWERS if row == HEAVE else _ANGLE_POWERS)[:, None]
            falling *= _USUAL_SHARE * (own / falling).min(axis=1, keepdims=True)
            atoms.append(np.vstack([coloured, falling])[..., None] * np.eye(9)[row])
            most += [np.inf] * len(coloured) + [np.log(_HIGHEST / _USUAL_SHARE) if row == HEAVE else np.inf] * len(
                falling
            )
        self.atoms, self.most = np.concatenate(atoms), np.array(most)
        self._powers = self.atoms[..., :3].transpose(1, 2, 0).astype(np.float32, order="C")

    def terms(self, parameters: Array) -> Array:
        return np.asarray(np.exp(parameters) @ self.atoms.reshape(len(self.atoms), -1)).reshape(-1, 9)

    def jacobian(self, parameters: Array, whitening: Array) -> Array:
        """On (row, 9, parameter), after the `whitening` (row, 9, 9)."""
        return np.asarray(whitening[..., :3] @ (self._powers * np.exp(parameters, dtype=np.float32)))
