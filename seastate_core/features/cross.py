"""Cross-spectra of heave, roll and pitch in bands that are fixed in rad/s, whatever the record's rate or length."""

from functools import lru_cache
from typing import Literal

import numpy as np
import rocket_fft

from seastate_core.features.base import Coordinate, Features, Motions, Variable
from seastate_core.waves.sea import Sea
from seastate_kernels import spectra
from seastate_kernels.jit import Array

PAIRS = ((0, 1), (0, 2), (1, 2))
_UNITS = "(m or rad)2 s/rad"


@lru_cache(maxsize=8)
def _edges(top: float, knee: float, bands: int) -> Array:
    return np.asarray(knee * np.expm1(np.linspace(0, np.log1p(top / knee), bands + 1)))


class Cross(Features):
    """Bands run from 0 to `top`. They are even below `knee`, for following seas, and logarithmic above it.

    One lightly tapered periodogram of the whole record wastes less of it than Hann segments would.
    """

    kind: Literal["cross"] = "cross"
    top: float
    knee: float = 0.25
    bands: int = 64
    taper: float = 0.1

    @classmethod
    def for_sea(cls, sea: Sea) -> "Cross":
        return cls(top=min(sea.highest_encounter, np.pi * sea.rate))

    @property
    def edges(self) -> Array:
        return _edges(self.top, self.knee, self.bands)

    @property
    def centres(self) -> Array:
        return np.asarray((self.edges[1:] + self.edges[:-1]) / 2)

    def variables(self) -> dict[str, Variable]:
        paired = {"pair": 3, "band": self.bands}
        return {
            "psd": Variable({"motion": 3, "band": self.bands}, _UNITS, "mean spectral density in the band"),
            "cospectrum": Variable(paired, _UNITS, "real part of first times conjugate of second"),
            "quadspectrum": Variable(paired, _UNITS, "imaginary part of first times conjugate of second"),
        }

    def coordinates(self) -> dict[str, Coordinate]:
        return {
            "band": Coordinate(self.centres, "rad/s", "encounter frequency at the middle of the band"),
            "pair": Coordinate(["heave-roll", "heave-pitch", "roll-pitch"], "1", "first and second motion"),
        }

    def compute(self, motions: Motions) -> dict[str, Array]:
        on, (_, records, samples) = motions.on, motions.series.shape
        used = np.rint(motions.window * motions.rate).astype(np.int64).clip(2, samples)
        cross_spectra, length = on.empty((records, 9, self.bands)), rocket_fft.good_size(samples, True)
        on[spectra.band_spectra](motions.series, used, motions.rate, self.taper, length, self.edges, cross_spectra)
        cross_spectra *= on.put(self.edges[1:] <= motions.bandwidth[:, None, None] * (1 + 1e-6))
        return {"psd": cross_spectra[:, :3], "cospectrum": cross_spectra[:, 3:6], "quadspectrum": cross_spectra[:, 6:]}
