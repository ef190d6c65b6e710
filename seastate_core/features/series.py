"""The series themselves, at a rate and a length that a network can afford."""

from typing import Literal

import numpy as np

from seastate_core.features.base import Features, Motions
from seastate_kernels.jit import Array

_LENGTH = 512
# The rate keeps this share of each motion's variance in nine records out of ten.
_KEPT = 0.9


class Series(Features):
    """A network sees `length` samples at `rate` at a time, and its answers are averaged over the record."""

    kind: Literal["series"] = "series"
    rate: float
    length: int

    @classmethod
    def for_sample(cls, sample: Motions) -> "Series":
        """The lowest whole fraction of the rate of some training records that keeps their waves."""
        power = np.abs(np.fft.rfft(sample.series)[..., 1:]) ** 2
        below = (power.cumsum(axis=-1) < _KEPT * power.sum(axis=-1, keepdims=True)).mean(axis=-1)
        samples = sample.series.shape[2]
        decimation = int(np.clip(1 / max(np.quantile(below, 0.9, axis=1).max(), 1e-3), 1, samples // 64))
        return cls(rate=sample.rate / decimation, length=min(_LENGTH, samples // decimation // 8 * 8))

    @property
    def shortest(self) -> float:
        return self.length / self.rate

    def compute(self, motions: Motions) -> dict[str, Array]:
        return {"series": motions.at_rate(self.rate).swapaxes(0, 1)}
