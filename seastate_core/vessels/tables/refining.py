"""Filling in between a table's rows, so that linear interpolation then keeps the amplitude of a complex response."""

import math

import numpy as np

from seastate_kernels.jit import Array

_HEADING_STEP = math.radians(5.01)
# As a share of the frequency.
_FREQUENCY_STEP = 0.05
_MOST_PARTS = 8


def _within(axis: Array, parts: Array) -> tuple[Array, Array, Array]:
    """The points that cut each interval into so many `parts`, with the interval and the share of it at each."""
    places = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), np.arange(len(axis)))
    row = np.minimum(places.astype(int), len(axis) - 2)
    return np.interp(places, np.arange(len(axis)), axis), row, places - row


def subdivided(axis: Array, values: Array, parts: Array) -> tuple[Array, Array]:
    """`axis` with each interval cut into so many `parts`, and `values` along it by Hermite's cubics."""
    fine, row, share = _within(axis, parts)
    slopes = np.gradient(values, axis, axis=0, edge_order=min(len(axis) - 1, 2))  # type: ignore[call-overload]
    share = share.astype(values.real.dtype).reshape(-1, *[1] * (values.ndim - 1))
    step, rest = np.diff(axis)[row].astype(share.dtype).reshape(share.shape), 1 - share
    from_before = rest**2 * ((1 + 2 * share) * values[row] + step * share * slopes[row])
    from_after = share**2 * ((1 + 2 * rest) * values[row + 1] - step * rest * slopes[row + 1])
    return fine, from_before + from_after


def frequency_parts(omega: Array) -> Array:
    """Into how many parts to cut each interval."""
    return np.asarray(np.ceil(np.diff(np.log(omega)) / _FREQUENCY_STEP).clip(1, _MOST_PARTS).astype(int))


def heading_gaps(wave_heading: Array) -> Array:
    return np.diff(wave_heading, append=wave_heading[0] + math.tau)


def headings_within(wave_heading: Array, step: float) -> Array:
    """The given headings, and as many between them as leave no gap over `step`."""
    parts = np.ceil(heading_gaps(wave_heading) / step).astype(int)
    return _within(np.append(wave_heading, wave_heading[0] + math.tau), parts)[0][:-1]


def heading_matrix(wave_heading: Array) -> tuple[Array, Array]:
    """Headings about 5° apart that include the given ones, and the matrix that interpolates to them.

    Even headings are joined by their harmonics, which is exact in long waves. Uneven ones take a stiffer curve, as
    harmonics would overshoot in the widest gap.
    """
    gaps, fine = heading_gaps(wave_heading), headings_within(wave_heading, _HEADING_STEP)
    if len(fine) == len(gaps):
        return wave_heading, np.eye(len(gaps))
    resolved, orders = math.pi / gaps.max(), np.arange(-2 * len(gaps), 2 * len(gaps) + 1)
    is_even = gaps.max() < 1.6 * gaps.min()
    # Harmonics up to the order that the rows resolve pass, and higher ones fall away steeply or as a spline's do.
    spectrum = 1 / (1 + (orders / resolved * (1.1 if is_even else 2)) ** (24 if is_even else 4))
    given, wanted = (np.exp(1j * np.outer(each, orders)) for each in (wave_heading, fine))
    weighted = (given * spectrum).conj().T
    return fine, np.linalg.solve((given @ weighted).real, (wanted @ weighted).real.T).T


def frequency_error(omega: Array, values: Array) -> Array:
    """The relative RMS error between these frequencies, for the worst motion of `values` (omega, heading, motion).

    A line through its neighbours misses a row by some share. A cubic between rows misses by about that share squared.
    """
    share = ((omega[1:-1] - omega[:-2]) / (omega[2:] - omega[:-2]))[:, None, None]
    missed = np.linalg.norm(values[1:-1] - (1 - share) * values[:-2] - share * values[2:], axis=1)
    sizes = np.linalg.norm(values, axis=1)
    shares = missed / (np.maximum(np.maximum(sizes[:-2], sizes[2:]), sizes[1:-1]) + 1e-30)
    return np.pad(0.5 * shares.max(axis=1) ** 2, 1)
