"""Sinusoidal waves, where they come from, and arithmetic on their directions."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.compute.backend import CPU, Backend
from seastate_kernels import dispersion
from seastate_kernels.jit import Array

# With this many sinusoids to each of a record's Fourier bins, Gaussian amplitudes make a Gaussian record.
COMPONENTS_A_BIN = 3
MOST_COMPONENTS = 4_000_000


@dataclass(frozen=True)
class Components:
    """Those of record `r` lie in `starts[r]:starts[r + 1]`. `amplitude` is complex64 and the rest float32.

    `starts` is always on the host.
    """

    starts: Array
    omega: Array
    cos_heading: Array
    sin_heading: Array
    amplitude: Array

    @classmethod
    def empty(cls, counts: Array, on: Backend = CPU) -> "Components":
        starts = np.zeros(len(counts) + 1, np.int64)
        counts.cumsum(out=starts[1:])
        omega, cos, sin = on.empty((3, int(starts[-1])))
        return cls(starts, omega, cos, sin, on.empty(len(omega), np.complex64))

    @classmethod
    def of(
        cls, omega: Array | float, wave_heading: Array | float, amplitude: Array | float, records: int = 1
    ) -> "Components":
        """Records of one size on the CPU, from arrays that broadcast together. `wave_heading` is in radians."""
        columns = np.broadcast_arrays(omega, np.cos(wave_heading), np.sin(wave_heading), amplitude)
        waves = cls.empty(np.full(records, columns[0].size // records))
        for array, values in zip(waves.arrays, columns, strict=True):
            array.reshape(values.shape)[...] = values
        return waves

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        return self.omega, self.cos_heading, self.sin_heading, self.amplitude


class Waves(Protocol):
    """The seas of consecutive records, and how many sinusoids each record has."""

    counts: Array

    def labels(self) -> dict[str, Array]: ...

    def components(self, rows: slice, on: Backend = CPU) -> Components: ...


def shortening(omega: Array, depth: float | None, on: Backend = CPU) -> Array:
    """The wave number over its value in deep water."""
    ratio = on.empty(omega.shape)
    if depth is None:
        ratio[...] = 1
    else:
        on[dispersion.fill_shortening](on.put(omega, np.float32).ravel(), float(depth), ratio.ravel())
    return ratio


def labels_of(moments: Array, first_moment: Array, omega_p: Array) -> dict[str, Array]:
    """Labels from `moments` (record, 3) and the mean of exp(i heading) over the variance. Angles are in degrees."""
    m0, m1, m2 = moments.T
    return {
        "hs": 4 * np.sqrt(m0),
        "tp": 2 * np.pi / omega_p,
        "t1": 2 * np.pi * m0 / m1,
        "tz": 2 * np.pi * np.sqrt(m0 / m2),
        "omega_p": omega_p,
        "wave_heading": np.angle(first_moment, deg=True).round(9) % 360,
        "spread": np.degrees(np.sqrt(2 * (1 - np.abs(first_moment).round(12)))),
    }


def wrap_degrees(angle: ArrayLike) -> Array:
    """The same angle, from −180 up to 180."""
    return np.asarray((np.asarray(angle) + 180) % 360 - 180)


def difference(name: str, first: ArrayLike, second: ArrayLike) -> Array:
    """`first` less `second`, the short way round where the quantity `name` is a direction."""
    gap = np.subtract(first, second)
    return wrap_degrees(gap) if name in ("wave_heading", "direction") else np.asarray(gap)
