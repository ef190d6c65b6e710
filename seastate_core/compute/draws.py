"""Random numbers that belong to a record, whichever thread or chunk asks for them."""

import numpy as np

from seastate_kernels.counter import fill_words
from seastate_kernels.jit import Array


def uniforms(seed: int, records: range, stream: int, count: int) -> Array:
    """Numbers in (0, 1), on (`count`, record)."""
    words = np.empty((len(records), -(-count // 4) * 4), np.uint32)
    fill_words(seed, records.start, stream, words)
    return (words[:, :count].T + 0.5) / 2**32


def normals(seed: int, records: range, stream: int, count: int) -> Array:
    """Standard normal numbers, on (`count`, record)."""
    radius, angle = uniforms(seed, records, stream, 2 * count).reshape(2, count, -1)
    return np.asarray(np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle))


def between(low: float | Array, high: float | Array, uniform: Array, *, log: bool = False) -> Array:
    """Stretch uniform numbers over a range, evenly or in equal ratios."""
    return np.asarray(low * (high / low) ** uniform if log else low + (high - low) * uniform)
