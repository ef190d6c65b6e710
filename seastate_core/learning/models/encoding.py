"""From features to a network's input, and from labels to its output columns and back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from seastate_core.features.cross import PAIRS, Cross
from seastate_core.features.kinds import StoredCross, StoredPeaks, StoredSeries
from seastate_core.features.peaks import Peaks
from seastate_core.quantities import ANGLES, MOTIONS, Motion, Target
from seastate_core.settings import Settings
from seastate_core.waves.components import wrap_degrees
from seastate_kernels.jit import Array

AnyFeatures = StoredPeaks | StoredCross | StoredSeries
CONTEXT = ("speed", "window", "bandwidth")
_TINY = 1e-20


def _peaks(values: Mapping[str, Array], rows: list[int], ordinates: int) -> Array:
    density, omega = (values[name][:, rows, :ordinates] for name in ("peak_density", "peak_omega"))
    pairs = np.stack([np.log(density + _TINY), omega], axis=-1)
    return np.concatenate([pairs.reshape(*pairs.shape[:2], -1), np.log(values["m0"][:, rows, None] + _TINY)], axis=2)


def _cross(cross: Cross, values: Mapping[str, Array], rows: list[int], floor: float) -> Array:
    widths = np.diff(cross.edges).astype(np.float32)
    power = np.zeros_like(values["psd"])
    power[:, rows] = values["psd"][:, rows] * widths
    totals = power.sum(axis=2, keepdims=True) + _TINY
    # Roll and pitch share a scale, so that the one that the waves do not excite shows as nothing.
    totals[:, 1:] = totals[:, 1:].sum(axis=1, keepdims=True)
    shares = power / totals + floor
    amplitude, coherences = np.sqrt(shares) * np.sqrt(totals), []
    for pair, (first, second) in enumerate(PAIRS):
        if first in rows and second in rows:
            product = values["cospectrum"][:, pair] + 1j * values["quadspectrum"][:, pair]
            coherences.append(product * (widths / (amplitude[:, first] * amplitude[:, second])))
    # What one motion leaves unexplained of another tells the spread, and a logarithm resolves it where it is small.
    unexplained = [1 - np.abs(each) ** 2 for each in coherences]
    if len(coherences) == 3:
        unexplained.append(sum(unexplained) - 2 + 2 * (coherences[0] * coherences[2] * coherences[1].conj()).real)
    columns = [np.log(shares[:, rows]), np.sqrt(cross.bands * shares[:, rows[0]])]
    columns += [part for each in coherences for part in (each.real, each.imag)]
    columns += [np.log(np.maximum(each, floor)) for each in unexplained]
    size = np.log(totals[:, rows[0]]) / 2
    columns += [np.log(totals[:, rows[-1]]) / 2 - size, size]
    return np.concatenate([column.reshape(len(size), -1) for column in columns], axis=1)


class Encoding(Settings):
    """How many `ordinates` of peaks a network takes, and the `floor` of a band's share of its motion's variance."""

    ordinates: int = Field(ge=1)
    floor: float = Field(gt=0, lt=1)

    def apply(self, features: AnyFeatures, motions: Sequence[Motion], values: Mapping[str, Array]) -> Array:
        """A network's unscaled input. Cross-spectra are relative to the motions' size, whose logarithm comes last."""
        rows = [MOTIONS.index(motion) for motion in motions]
        if isinstance(features, Peaks):
            return _peaks(values, rows, self.ordinates)
        if isinstance(features, Cross):
            return _cross(features, values, rows, self.floor)
        return values["series"][:, rows]


def encode_context(names: Sequence[str], labels: Mapping[str, Array]) -> Array:
    """The speed, and the logarithms of the window and the bandwidth, as far as `names` has them."""
    context = np.empty((len(labels["speed"]), len(names)), np.float32)
    for column, name in enumerate(names):
        context[:, column] = labels[name] if name == "speed" else np.log(labels[name])
    return context


class Interval(NamedTuple):
    value: Array
    low: Array
    high: Array


class Targets(Settings):
    """With `relative`, heights and periods are logarithms, and Hs is relative to the size of the motion.

    A wave heading is one column where training covers at most half the circle, between the ends of
    `heading_range`, and else its cosine and sine.
    """

    names: tuple[Target, ...]
    relative: bool
    heading_range: tuple[float, float] | None

    @property
    def widths(self) -> dict[str, int]:
        return {name: 2 if name == "wave_heading" and not self.heading_range else 1 for name in self.names}

    @property
    def one_sided(self) -> bool:
        """Whether training had waves from only port, or only starboard."""
        return self.heading_range is not None and self.heading_range[1] <= self.heading_range[0] // 180 * 180 + 180

    def _working(self, name: str, values: Array, log_size: Array | float) -> Array:
        if name == "wave_heading" and self.heading_range:
            middle = sum(self.heading_range) / 2
            return np.asarray(middle + wrap_degrees(values - middle))
        if self.relative and name not in ANGLES:
            return np.asarray(np.log(values) - (log_size if name == "hs" else 0))
        return values

    def _physical(self, name: str, values: Array, log_size: Array | float) -> Array:
        if name == "wave_heading":
            return np.asarray((values.clip(*self.heading_range) if self.heading_range else values) % 360)
        if self.relative and name not in ANGLES:
            return np.asarray(np.exp(values + (log_size if name == "hs" else 0)))
        return np.maximum(values, 0)

    def encode(self, labels: Mapping[str, Array], log_size: Array | float) -> Array:
        columns = []
        for name, width in self.widths.items():
            values = self._working(name, labels[name], log_size)
            columns += [values] if width == 1 else [np.cos(np.radians(values)), np.sin(np.radians(values))]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _centres(self, columns: Array, errors: Array) -> dict[str, tuple[Array, Array]]:
        centres, first = {}, 0
        for place, (name, width) in enumerate(self.widths.items()):
            centre, error = columns[:, first], errors[:, place]
            if width == 2:
                first_moment = centre + 1j * columns[:, first + 1]
                centre, error = np.angle(first_moment, deg=True), error / np.maximum(np.abs(first_moment), 0.01)
            centres[name], first = (centre, error), first + width
        return centres

    def calibrate(
        self, columns: Array, errors: Array, labels: Mapping[str, Array], log_size: Array | float
    ) -> dict[str, float]:
        """For each target, the multiple of the expected error that covers nine in ten of held-out `labels`."""
        factors = {}
        for name, (centre, error) in self._centres(columns, errors).items():
            miss = self._working(name, labels[name], log_size) - centre
            miss = wrap_degrees(miss) if name == "wave_heading" else miss
            factors[name] = float(np.quantile(np.abs(miss) / error, min(0.9 * (1 + 1 / len(miss)), 1)))
        return factors

    def decode(
        self, columns: Array, errors: Array, factors: Mapping[str, float], log_size: Array | float
    ) -> dict[str, Interval]:
        """Each target with its 90% interval. A heading's runs anticlockwise from low to high."""
        intervals = {}
        for name, (centre, error) in self._centres(columns.astype(float), errors).items():
            reach = np.minimum(factors[name] * error, 179.9)
            intervals[name] = Interval(*(self._physical(name, centre + side * reach, log_size) for side in (0, -1, 1)))
        return intervals
