"""The heights of single waves in a sea."""

import math

import numpy as np

# Forristall (1978) fitted P(H > h) = exp(-(h / sqrt(m0))^_SHAPE / _SCALE) to storm waves in the Gulf of Mexico.
_SHAPE, _SCALE = 2.126, 8.42
_FEWEST_WAVES = 5


def highest_wave(*, hs: float, tz: float, duration: float) -> float | None:
    """The expected height, in m, of the highest wave that passes a fixed point in `duration` seconds.

    `hs` is 4 sqrt(m0) in m, and `tz` the zero-crossing period in s. This is the mean of the highest of duration / tz
    waves, in Gumbel's limit for many. It is None if they are too few for that.
    """
    if not 0 < _FEWEST_WAVES * tz <= duration:
        return None
    log_count = math.log(duration / tz)
    return hs / 4 * math.pow(_SCALE * log_count, 1 / _SHAPE) * (1 + np.euler_gamma / (_SHAPE * log_count))
