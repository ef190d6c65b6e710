"""Records of motion: each is a pure function of the vessel, the sea, the seed and its index."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.draws import between, uniforms
from seastate_core.compute.parallel import spans
from seastate_core.datasets.source import Source
from seastate_core.quantities import MOTIONS, rows_for
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.raos import response_of
from seastate_core.waves.climate import Climate, MeasuredSeas, climate_of
from seastate_core.waves.components import Waves
from seastate_core.waves.sea import Sea
from seastate_core.waves.systems import Systems
from seastate_kernels import counter, sensor, superposition, upsampling
from seastate_kernels.jit import Array

# Relative noise and drift are drawn in equal ratios from this share of the sea's figure up to the figure.
_QUIETEST = 0.02
_DRIFT_CORNERS = (0.02, 0.12)
# A hull that hardly feels the main waves moves with the few from other sides. With fewer, those show as lines.
_FEWEST_ALONE = 50_000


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


class Loaded(NamedTuple):
    """What a source's files hold."""

    response: Response
    climate: Climate | None

    @classmethod
    def of(cls, source: Source) -> "Loaded":
        return cls(response_of(source.vessel), climate_of(source.sea.spectra) if source.sea.spectra else None)


class Records:
    """The drawn seas, hulls and sensors of consecutive records, from which their series follow.

    A record made `alone` need not match a dataset's, and can afford a finer sea.
    """

    def __init__(
        self, source: Source, records: range, on: Backend = CPU, loaded: Loaded | None = None, *, alone: bool = False
    ) -> None:
        self.source, self.records, self._on = source, records, on
        sea, seed, self._drawn = source.sea, source.seed, records if alone else on.whole(records, source.group)
        self._response, climate = loaded or Loaded.of(source)
        draw = partial(MeasuredSeas, climate) if climate else Systems
        self.waves: Waves = draw(sea, seed, self._drawn, _FEWEST_ALONE * alone)
        self._hulls, self._errors = self._response.draw(seed, self._drawn, perturb=sea.perturb_response)
        self._rows = rows_for(source.motions)
        self._absent = [row for row, motion in enumerate(MOTIONS) if motion not in source.motions]

        random = uniforms(seed, self._drawn, counter.SENSOR, 11)
        self.speed = between(*sea.speed, random[0]) * (random[1] >= sea.share_at_rest)
        # Stretching the draws past 1 leaves a share of the records at full length and at full rate.
        window = between(sea.shortest_window or sea.duration, sea.duration, 1.1 * random[2], log=True)
        self.window = np.minimum(window, sea.duration)
        rate = between(sea.lowest_rate or sea.rate, sea.rate, 1.5 * random[3], log=True)
        self.bandwidth = np.pi * np.minimum(rate, sea.rate)
        self._corner = between(*_DRIFT_CORNERS, random[4], log=True)
        self._noise_share = sea.sensor.relative_noise * between(_QUIETEST, 1, random[5:8].T, log=True)
        self._drift_share = sea.sensor.relative_drift * between(_QUIETEST, 1, random[8:11].T, log=True)
        tilt_noise = np.radians([sea.sensor.roll_noise_deg, sea.sensor.pitch_noise_deg])
        self._noise = np.tile([sea.sensor.heave_noise_m, *tilt_noise], (len(self._drawn), 1))

    def labels(self) -> dict[str, Array]:
        labels = self.waves.labels() | {"speed": self.speed, "window": self.window, "bandwidth": self.bandwidth}
        first = self.records.start - self._drawn.start
        return {name: values[first : first + len(self.records)] for name, values in labels.items()}

    def groups(self) -> Iterator[tuple[slice, Array]]:
        """Rows counted from the first whole group, and their series (`ROWS`, record, time) on the device."""
        size = self._on.batch(self.source.group, self.source.sea.samples, int(self.waves.counts.max()))
        for span in spans(0, len(self._drawn), size):
            rows = slice(span.start, span.stop)
            yield rows, self._series(rows)

    def _series(self, rows: slice) -> Array:
        on, sea, count = self._on, self.source.sea, rows.stop - rows.start
        waves, errors = self.waves.components(rows, on), None if self._errors is None else self._errors[rows]
        omega_e, motions = self._response.evaluate(
            waves, speed=self.speed[rows], depth=sea.depth, hulls=self._hulls[rows], errors=errors, rows=self._rows,
            on=on,
        )  # fmt: skip
        series, noise = on.empty((self._rows, count, sea.samples)), self._noise[rows]
        for first in range(0, self._rows, 3):
            three, synthesis = motions[first : first + 3], Synthesis(sea, count, on)
            synthesis.add(waves.starts, omega_e, three)
            if first == 0 and (sea.sensor.relative_noise or sea.sensor.relative_drift):
                deviation = on[sensor.deviations](waves.starts, three)
                self._add_drift(rows, deviation, synthesis)
                noise = on.put(on[np.hypot](on.put(noise), on.put(self._noise_share[rows]) * deviation))
            synthesis.finish(series[first : first + 3])
        if sea.sensor.relative_noise or self._noise[0].any():
            on[sensor.add_noise](self.source.seed, self._drawn[rows].start, noise, series)
        for row in self._absent:
            series[row] = 0
        return series

    def _add_drift(self, rows: slice, deviation: Array, synthesis: Synthesis) -> None:
        on, starts = self._on, np.arange(len(deviation) + 1) * sensor.DRIFT_COMPONENTS
        omega = on.empty(int(starts[-1]), np.float64)
        drift, size = on.empty((3, len(omega)), np.complex64), on.put(on.put(self._drift_share[rows]) * deviation)
        on[sensor.draw_drift](self.source.seed, self._drawn[rows].start, self._corner[rows], size, omega, drift)
        synthesis.add(starts, omega, drift)
