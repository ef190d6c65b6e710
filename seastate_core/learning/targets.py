"""From labels to the columns that a network learns, and back."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from seastate_core.angles import wrap_degrees
from seastate_core.quantities import ANGLES, Target
from seastate_core.settings import Settings
from seastate_kernels.jit import Array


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
                arrow = centre + 1j * columns[:, first + 1]
                centre, error = np.angle(arrow, deg=True), error / np.maximum(np.abs(arrow), 0.01)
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
