"""What every kind of feature provides."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from seastate_core.compute.backend import CPU, Backend
from seastate_core.settings import Settings
from seastate_kernels.jit import Array


@dataclass(frozen=True)
class Motions:
    """`series` (3, record, time) in float32 `on` a device, and how much of each record the cross-spectra may use."""

    series: Array
    rate: float
    window: Array
    bandwidth: Array
    on: Backend = CPU

    @classmethod
    def whole(cls, series: Array, rate: float) -> "Motions":
        _, records, samples = series.shape
        series = np.ascontiguousarray(series, np.float32)
        return cls(series, rate, np.full(records, samples / rate), np.full(records, np.pi * rate))

    def at_rate(self, rate: float) -> Array:
        """The series at another rate, less their means, with all above the lower Nyquist frequency removed."""
        from scipy import fft

        samples = self.series.shape[2]
        wanted = round(samples * rate / self.rate)
        spectrum = self.on[fft.rfft](self.series, norm="forward")[..., : (min(samples, wanted) + 1) // 2]
        spectrum[..., 0] = 0
        return self.on.put(self.on[fft.irfft](spectrum, wanted, norm="forward"))


class Variable(NamedTuple):
    """An array of a dataset. `sizes` holds its dimensions after `record`."""

    sizes: dict[str, int]
    units: str
    long_name: str


class Coordinate(NamedTuple):
    values: Any
    units: str
    long_name: str


class Features(Settings):
    """Settings that fix a kind of feature. They are saved with the datasets and models that use it."""

    @property
    def shortest(self) -> float:
        """The shortest record, in seconds, that has these features."""
        return 0.0

    @abstractmethod
    def compute(self, motions: Motions) -> dict[str, Array]:
        """Arrays with `record` as their first axis."""

    def variables(self) -> dict[str, Variable]:
        """The arrays that a dataset stores for these features, if it can store them."""
        return {}

    def coordinates(self) -> dict[str, Coordinate]:
        return {}


def compute_all(kinds: Sequence[Features], motions: Motions) -> dict[str, Array]:
    return {name: values for kind in kinds for name, values in kind.compute(motions).items()}
