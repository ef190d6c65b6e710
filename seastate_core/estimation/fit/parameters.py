"""Named blocks of a vector of parameters, and the scales of their priors."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.priors import Scale
from seastate_kernels.jit import Array

# The factors by which one update may change a scale.
_STEPS = np.exp(np.linspace(-0.75, 0.75, 11))


class Layout(dict[str, slice]):
    """Where each block lies. They follow each other in the order given."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        ends = np.cumsum([0, *sizes.values()]).tolist()
        super().__init__(zip(sizes, map(slice, ends[:-1], ends[1:]), strict=True))
        self.size: int = ends[-1]

    def places(self, names: Iterable[str]) -> Array:
        return np.array([place for name in names for place in range(self[name].start, self[name].stop)], int)


class Group(NamedTuple):
    """Parameters whose prior deviations share one scale."""

    places: Array
    prior: Scale

    def cost(self, scale: Array | float) -> Array:
        return np.asarray(np.log(scale / self.prior.usual) ** 2 / (2 * self.prior.doubt**2))

    def rescaled(self, scale: float, offsets: Array, variances: Array) -> tuple[float, float]:
        """A scale that makes the record more probable, and by how much. The posterior is in unscaled deviations."""
        precision, estimate = without_prior(offsets, variances, scale**2)
        tried = (scale * _STEPS).clip(self.prior.least, self.prior.most)
        ratio = np.outer(tried**2, precision)
        cost = (np.log1p(ratio) + precision * estimate**2 / (1 + ratio)).sum(axis=1) / 2 + self.cost(tried)
        return float(tried[cost.argmin()]), float(cost[len(cost) // 2] - cost.min())


def without_prior(means: Array, variances: Array, prior: Array | float) -> tuple[Array, Array]:
    """What the data alone say of each parameter, as a precision and a value, given its `prior` variance about zero."""
    determined = np.maximum(1 - variances / prior, 1e-6)
    return determined / variances, means / determined


def cosines(omega: Array, count: int, ends: tuple[float, float], smooth: float) -> Array:
    """Curves (count, frequency) in log frequency. Their sum, with unit normal weights, has a deviation near one."""
    order = np.arange(count)[:, None]
    sizes = 1 / np.sqrt(1 + (order / smooth) ** 2)
    along = (np.log(omega / ends[0]) / np.log(ends[1] / ends[0])).clip(0, 1)
    return np.asarray(np.cos(np.pi * order * along) * sizes * np.sqrt(2 / np.sum(sizes**2)))


def hats(along: Array, count: int) -> Array:
    """Triangles (count, point) at 0, 1, 2 and so on. They sum to one, and the outer two go on level."""
    return np.asarray(np.maximum(1 - np.abs(along.clip(0, count - 1) - np.arange(count)[:, None]), 0))
