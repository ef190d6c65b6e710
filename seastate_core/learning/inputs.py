"""From features to a network's input."""

from collections.abc import Mapping, Sequence

import numpy as np

from seastate_core.features.cross import PAIRS, Cross
from seastate_core.features.peaks import Peaks
from seastate_core.features.series import Series
from seastate_core.quantities import MOTIONS, Motion
from seastate_kernels.jit import Array

AnyFeatures = Peaks | Cross | Series
# A band's variance is floored at this share of its motion's, so that a sensor's noise floor hardly shows.
FLOOR = 1e-4
_TINY = 1e-20


def _peaks(values: Mapping[str, Array], rows: list[int]) -> Array:
    pairs = np.stack([np.log(values["peak_density"][:, rows] + _TINY), values["peak_omega"][:, rows]], axis=-1)
    return np.concatenate([pairs.reshape(*pairs.shape[:2], -1), np.log(values["m0"][:, rows, None] + _TINY)], axis=2)


def _cross(cross: Cross, values: Mapping[str, Array], rows: list[int]) -> Array:
    widths = np.diff(cross.edges).astype(np.float32)
    power = np.zeros_like(values["psd"])
    power[:, rows] = values["psd"][:, rows] * widths
    totals = power.sum(axis=2, keepdims=True) + _TINY
    # Roll and pitch share a scale, so that the one that the waves do not excite shows as nothing.
    totals[:, 1:] = totals[:, 1:].sum(axis=1, keepdims=True)
    shares = power / totals + FLOOR
    columns = [np.log(shares[:, rows]), np.sqrt(cross.bands * shares[:, rows])]
    amplitude = np.sqrt(shares) * np.sqrt(totals)
    for pair, (first, second) in enumerate(PAIRS):
        if first in rows and second in rows:
            scale = widths / (amplitude[:, first] * amplitude[:, second])
            columns += [values["cospectrum"][:, pair] * scale, values["quadspectrum"][:, pair] * scale]
    size = np.log(totals[:, rows[0]]) / 2
    columns += [np.log(totals[:, rows[-1]]) / 2 - size, size]
    return np.concatenate([column.reshape(len(size), -1) for column in columns], axis=1)


def encode(features: AnyFeatures, motions: Sequence[Motion], values: Mapping[str, Array]) -> Array:
    """A network's unscaled input. Cross-spectra are relative to the motions' size, whose logarithm comes last."""
    rows = [MOTIONS.index(motion) for motion in motions]
    if isinstance(features, Peaks):
        return _peaks(values, rows)
    if isinstance(features, Cross):
        return _cross(features, values, rows)
    return values["series"][:, rows]


def encode_context(names: Sequence[str], labels: Mapping[str, Array]) -> Array:
    """The speed, and the logarithms of the window and the bandwidth, as far as `names` has them."""
    context = np.empty((len(labels["speed"]), len(names)), np.float32)
    for column, name in enumerate(names):
        context[:, column] = labels[name] if name == "speed" else np.log(labels[name])
    return context
