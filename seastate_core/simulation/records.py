"""Records of motion: each is a pure function of the vessel, the sea, the seed and its index."""

from collections.abc import Iterator

import numpy as np

from seastate_core.datasets.source import Source
from seastate_core.draws import between, uniforms
from seastate_core.parallel import spans
from seastate_core.vessels.responses import Components, draw_responses
from seastate_core.waves.systems import draw_systems
from seastate_kernels import counter, sensor, superposition, waves
from seastate_kernels.jit import Array

# Relative noise and drift are drawn in equal ratios from this share of the sea's figure up to the figure.
_QUIETEST = 0.02
_DRIFT_CORNERS = (0.02, 0.12)


class Records:
    """The drawn seas, hulls and sensors of consecutive records, from which their series follow."""

    def __init__(self, source: Source, records: range) -> None:
        self.source, self.records = source, records
        sea, seed, group = source.sea, source.seed, source.group
        # Whole groups are always computed, since the FFT rounds differently for a row outside a full vector.
        self._drawn = range(records.start // group * group, -(-records.stop // group) * group)
        self.systems = draw_systems(sea, seed, self._drawn)
        self._bands, self._counts = self.systems.frequencies(sea)
        self._responses = draw_responses(source.vessel, seed, self._drawn, perturb=sea.perturb_response)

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
        labels = self.systems.labels() | {
            "speed": self.speed,
            "window": self.window,
            "bandwidth": self.bandwidth,
        }
        first = self.records.start - self._drawn.start
        return {name: values[first : first + len(self.records)] for name, values in labels.items()}

    def groups(self) -> Iterator[tuple[slice, Array]]:
        """Rows counted from the first whole group, and their series (motion, record, time). A group stays in cache."""
        for span in spans(0, len(self._drawn), self.source.group):
            rows = slice(span.start, span.stop)
            yield rows, self._series(rows)

    def components(self, rows: slice) -> Components:
        sea, counts = self.source.sea, self._counts[rows]
        starts = np.zeros(len(counts) + 1, np.int64)
        counts.sum(axis=1).cumsum(out=starts[1:])
        omega, cos, sin = np.empty((3, starts[-1]), np.float32)
        amplitude = np.empty(starts[-1], np.complex64)
        waves.draw_components(
            self.source.seed, self._drawn[rows].start, self.systems.table[rows], self._bands[rows], counts,
            sea.even_frequencies, sea.amplitudes == "gaussian", omega, cos, sin, amplitude,
        )  # fmt: skip
        return Components(starts, omega, cos, sin, amplitude)

    def _series(self, rows: slice) -> Array:
        sea, seed, first, count = (
            self.source.sea,
            self.source.seed,
            self._drawn[rows].start,
            self.source.group,
        )
        components = self.components(rows)
        omega_e, motions = self._responses.apply(rows, components, self.speed[rows])
        spectra = superposition.empty_spectra(count, sea.samples)
        superposition.spread(components.starts, omega_e, motions, sea.rate, sea.samples, spectra)

        noise = self._noise
        if sea.sensor.relative_noise or sea.sensor.relative_drift:
            squares = np.square(motions.view(np.float32))
            deviation = np.sqrt(np.add.reduceat(squares, 2 * components.starts[:-1], axis=1).T / 2)
            noise = np.hypot(noise, self._noise_share[rows] * deviation, order="C")
            starts = np.arange(count + 1) * sensor.DRIFT_COMPONENTS
            omega, drift = np.empty(starts[-1]), np.empty((3, starts[-1]), np.complex64)
            size = np.multiply(self._drift_share[rows], deviation, order="C")
            sensor.draw_drift(seed, first, self._corner[rows], size, omega, drift)
            superposition.spread(starts, omega, drift, sea.rate, sea.samples, spectra)

        series = np.empty((3, count, sea.samples), np.float32)
        superposition.synthesize(spectra, superposition.plan(sea.samples)[1], series)
        sensor.add_noise(seed, first, noise, series)
        return series
