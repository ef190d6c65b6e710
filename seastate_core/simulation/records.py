"""Records of motion: each is a pure function of the vessel, the sea, the seed and its index."""

from collections.abc import Iterator

import numpy as np

from seastate_core.datasets.source import Source
from seastate_core.draws import between, uniforms
from seastate_core.parallel import spans
from seastate_core.quantities import MOTIONS, rows_for
from seastate_core.simulation.synthesis import Synthesis
from seastate_core.vessels.responses import response_of
from seastate_core.waves.climate import MeasuredSeas, climate_of
from seastate_core.waves.components import Waves
from seastate_core.waves.sea import Sea
from seastate_core.waves.systems import Systems
from seastate_kernels import counter, sensor
from seastate_kernels.jit import Array

# Relative noise and drift are drawn in equal ratios from this share of the sea's figure up to the figure.
_QUIETEST = 0.02
_DRIFT_CORNERS = (0.02, 0.12)


def _draw_waves(sea: Sea, seed: int, records: range) -> Waves:
    return MeasuredSeas(climate_of(sea.spectra), sea, seed, records) if sea.spectra else Systems(sea, seed, records)


class Records:
    """The drawn seas, hulls and sensors of consecutive records, from which their series follow."""

    def __init__(self, source: Source, records: range) -> None:
        self.source, self.records = source, records
        sea, seed, group = source.sea, source.seed, source.group
        # Whole groups are always computed, since the FFT rounds differently for a row outside a full vector.
        self._drawn = range(records.start // group * group, -(-records.stop // group) * group)
        self.waves, self._response = _draw_waves(sea, seed, self._drawn), response_of(source.vessel)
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
        self._noise = np.tile([sea.sensor.heave_noise_m, *tilt_noise], (group, 1))

    def labels(self) -> dict[str, Array]:
        labels = self.waves.labels() | {
            "speed": self.speed,
            "window": self.window,
            "bandwidth": self.bandwidth,
        }
        first = self.records.start - self._drawn.start
        return {name: values[first : first + len(self.records)] for name, values in labels.items()}

    def groups(self) -> Iterator[tuple[slice, Array]]:
        """Rows counted from the first whole group, and their series (`ROWS`, record, time). A group stays in cache."""
        for span in spans(0, len(self._drawn), self.source.group):
            rows = slice(span.start, span.stop)
            yield rows, self._series(rows)

    def _series(self, rows: slice) -> Array:
        sea, count, waves = self.source.sea, self.source.group, self.waves.components(rows)
        errors = None if self._errors is None else self._errors[rows]
        omega_e, motions = self._response.answer(
            waves, speed=self.speed[rows], depth=sea.depth, hulls=self._hulls[rows], errors=errors, rows=self._rows
        )
        series = np.empty((self._rows, count, sea.samples), np.float32)
        for first in range(0, self._rows, 3):
            three, synthesis = motions[first : first + 3], Synthesis(sea, count)
            synthesis.add(waves.starts, omega_e, three)
            if first == 0:
                noise = self._add_drift(rows, waves.starts, three, synthesis)
            synthesis.finish(series[first : first + 3])
        if noise.any():
            sensor.add_noise(self.source.seed, self._drawn[rows].start, noise, series)
        series[self._absent] = 0
        return series

    def _add_drift(self, rows: slice, starts: Array, motions: Array, synthesis: Synthesis) -> Array:
        """Add the drift of heave, roll and pitch to `synthesis`, and return their white noise (record, 3)."""
        sea = self.source.sea
        if not (sea.sensor.relative_noise or sea.sensor.relative_drift):
            return self._noise
        deviation = np.sqrt(np.add.reduceat(np.square(motions.view(np.float32)), 2 * starts[:-1], axis=1).T / 2)
        starts = np.arange(len(starts)) * sensor.DRIFT_COMPONENTS
        omega, drift = np.empty(starts[-1]), np.empty((3, starts[-1]), np.complex64)
        size = np.multiply(self._drift_share[rows], deviation, order="C")
        sensor.draw_drift(self.source.seed, self._drawn[rows].start, self._corner[rows], size, omega, drift)
        synthesis.add(starts, omega, drift)
        return np.asarray(np.hypot(self._noise, self._noise_share[rows] * deviation, order="C"))
