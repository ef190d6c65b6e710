"""From sinusoids to series, transformed at the waves' own bandwidth."""

from seastate_core.backend import Backend
from seastate_core.waves.sea import Sea
from seastate_kernels import superposition, upsampling
from seastate_kernels.jit import Array


class Synthesis:
    """Collects sinusoids of three motions for some records."""

    def __init__(self, sea: Sea, records: int, on: Backend) -> None:
        self._factor, self._on = sea.decimation, on
        self._rate, self._samples, self._lead = sea.rate / self._factor, sea.samples // self._factor, 0
        if self._factor > 1:
            self._samples, self._lead = self._samples + upsampling.TAPS, upsampling.LEAD
        self._spectra = on[superposition.empty_spectra](records, self._samples)

    def add(self, starts: Array, omega: Array, motions: Array) -> None:
        middle = self._samples // 2 - self._lead
        self._on[superposition.spread](starts, omega, motions, self._rate, middle, self._spectra)

    def finish(self, series: Array) -> None:
        """Fill the contiguous `series` (3, record, time) with the sums."""
        on, rows = self._on, 3 * series.shape[1]
        coarse = series if self._factor == 1 else on.empty((3, rows // 3, self._samples))
        on[superposition.synthesize](self._spectra, superposition.plan(self._samples)[1], coarse)
        if self._factor > 1:
            fine = series.reshape(rows, -1, self._factor)
            on[upsampling.upsample](coarse.reshape(rows, -1), upsampling.taps(self._factor), fine)
