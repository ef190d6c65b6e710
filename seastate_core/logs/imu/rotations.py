"""Attitudes as yaw, pitch and roll, each right-handed about the axes that they are given in."""

import numpy as np

from seastate_core.logs.samples import Array


def euler_angles(w: Array, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    """Roll, pitch and yaw of the quaternions that take the body's axes to the earth's. NaN for any far from unit."""
    with np.errstate(all="ignore"):
        norm = w * w + x * x + y * y + z * z
        norm = np.where(np.abs(norm - 1) < 0.1, norm, np.nan)
        roll = np.arctan2(2 * (w * x + y * z), norm - 2 * (x * x + y * y))
        pitch = np.arcsin(np.clip(2 * (w * y - z * x) / norm, -1, 1))
        return roll, pitch, np.arctan2(2 * (w * z + x * y), norm - 2 * (y * y + z * z))


def levelled(vectors: Array, roll: Array, pitch: Array) -> Array:
    """Vectors (3, time) in the body's axes, turned into level axes that keep its heading."""
    x, y, z = vectors
    y, z = y * np.cos(roll) - z * np.sin(roll), y * np.sin(roll) + z * np.cos(roll)
    return np.array([x * np.cos(pitch) + z * np.sin(pitch), y, z * np.cos(pitch) - x * np.sin(pitch)])
