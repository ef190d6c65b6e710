"""The USV paper's features: the highest ordinates of each motion's Welch spectrum, and its variance."""

from typing import Literal

import numpy as np
import rocket_fft

from seastate_core.features.base import Coordinate, Features, Motions, Variable
from seastate_core.waves.sea import Sea
from seastate_kernels import spectra
from seastate_kernels.jit import Array

# For heave, roll and pitch: the number of Hann windows, and the steps to a window (2 is 50% overlap, 5 is 80%).
_WINDOWS = ((15, 2), (15, 2), (13, 5))
_ORDINATES = 80


def _segment(samples: int, windows: int, steps: int) -> tuple[int, int]:
    """The length and step of the longest segments, of a length that transforms quickly, that give `windows`."""
    longest = samples // (windows - 1 + steps)
    quick = int(rocket_fft.prev_good_size(longest, True))
    step = quick if samples // quick == windows - 1 + steps else longest
    return steps * step, step


class Peaks(Features):
    kind: Literal["peaks"] = "peaks"
    rate: float
    segments: tuple[tuple[int, int], ...]
    ordinates: int

    @classmethod
    def for_sea(cls, sea: Sea) -> "Peaks":
        sea = sea.at_own_bandwidth()
        segments = tuple(_segment(sea.samples, *windows) for windows in _WINDOWS)
        return cls(rate=sea.rate, segments=segments, ordinates=min(_ORDINATES, min(segments)[0] // 2))

    @property
    def shortest(self) -> float:
        return max(self.segments)[0] / self.rate

    def variables(self) -> dict[str, Variable]:
        ranked = {"motion": 3, "rank": self.ordinates}
        return {
            "peak_density": Variable(ranked, "(m or rad)2 s/rad", "highest ordinates of the Welch spectrum"),
            "peak_omega": Variable(ranked, "rad/s", "encounter frequencies of the highest ordinates"),
            "m0": Variable({"motion": 3}, "(m or rad)2", "area under the Welch spectrum"),
        }

    def coordinates(self) -> dict[str, Coordinate]:
        return {"rank": Coordinate(np.arange(self.ordinates), "1", "place from the highest ordinate")}

    def compute(self, motions: Motions) -> dict[str, Array]:
        series = motions.series if motions.rate == self.rate else motions.at_rate(self.rate)
        on, records = motions.on, series.shape[1]
        peaks, omega = on.empty((2, records, 3, self.ordinates))
        m0 = on.empty((records, 3))
        for motion, (length, step) in enumerate(self.segments):
            density, spacing = on.empty((records, length // 2 + 1)), 2 * np.pi * self.rate / length
            on[spectra.welch](series[motion], self.rate, length, step, density)
            peaks[:, motion], places = on[spectra.highest](density, self.ordinates)
            omega[:, motion], m0[:, motion] = places * spacing, density.sum(axis=1) * spacing
        return {"peak_density": peaks, "peak_omega": omega, "m0": m0}
