"""Arithmetic on the circle."""

import numpy as np
from numpy.typing import ArrayLike

from seastate_kernels.jit import Array


def wrap_degrees(angle: ArrayLike) -> Array:
    """The same angle, from −180 up to 180."""
    return np.asarray((np.asarray(angle) + 180) % 360 - 180)


def difference(name: str, first: ArrayLike, second: ArrayLike) -> Array:
    """`first` less `second`, the short way round where the quantity `name` is a direction."""
    gap = np.subtract(first, second)
    return wrap_degrees(gap) if name in ("wave_heading", "direction") else np.asarray(gap)
