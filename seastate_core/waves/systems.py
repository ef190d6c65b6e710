"""The wave systems of each record, drawn from a sea, and the labels that describe them."""

from dataclasses import dataclass

import numpy as np

from seastate_core.draws import between, uniforms
from seastate_core.waves.sea import Sea
from seastate_kernels import counter, waves
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# Without a band, frequencies cover these multiples of the peak's, and leave out under 0.2% of the variance.
_SPAN = np.array([0.55, 8.0])
_COMPONENTS_A_BIN = 3
_COMPONENT_LIMITS = (256, 4_000_000)
_PEAK_SEARCH = np.linspace(0.85, 1.15, 61)


@dataclass(frozen=True)
class Systems:
    """`table` is (record, system, 6) in the kernels' columns; `moments` is (record, system, 3) in SI units."""

    table: Array
    moments: Array

    def density(self, omega: Array) -> Array:
        """Each record's spectrum, in m² s/rad, at `omega` (record, n)."""
        density = np.zeros(omega.shape)
        waves.add_density(self.table, np.ascontiguousarray(omega), density)
        return density

    def labels(self) -> dict[str, Array]:
        """Parameters of the whole spectrum, which a band may cut. Angles are in degrees."""
        m0, m1, m2 = self.moments.sum(axis=1).T
        # The first circular moment of cos^2s is s/(s + 1).
        arrows = self.moments[..., 0] / (1 + 1 / self.table[..., waves.SPREADING])
        mean = (arrows * np.exp(1j * self.table[..., waves.HEADING])).sum(axis=1) / m0
        omega_p = self._peak()
        return {
            "hs": 4 * np.sqrt(m0),
            "tp": 2 * np.pi / omega_p,
            "t1": 2 * np.pi * m0 / m1,
            "tz": 2 * np.pi * np.sqrt(m0 / m2),
            "omega_p": omega_p,
            "wave_heading": np.angle(mean, deg=True).round(9) % 360,
            "spread": np.degrees(np.sqrt(2 * (1 - np.abs(mean).round(12)))),
        }

    def _peak(self) -> Array:
        peaks = self.table[..., waves.OMEGA_P]
        if peaks.shape[1] == 1:
            return peaks[:, 0]
        omega = (peaks[..., None] * _PEAK_SEARCH).reshape(len(peaks), -1)
        return np.asarray(omega[np.arange(len(peaks)), self.density(omega).argmax(axis=1)])

    def frequencies(self, sea: Sea) -> tuple[Array, Array]:
        """The band (record, system, 2) and the number of sinusoids (record, system) of each system."""
        omega_p = self.table[..., waves.OMEGA_P]
        if sea.band:
            bands = np.tile([sea.band.low, sea.band.high], (*omega_p.shape, 1))
            counts = np.full(omega_p.shape, sea.band.count)
        elif sea.even_frequencies:
            # One sinusoid to each Fourier bin keeps the record's variance as fixed as the amplitudes.
            bands = omega_p[..., None] * _SPAN
            counts = np.clip(np.ptp(bands, axis=2) * sea.duration / (2 * np.pi) + 2, 2, _COMPONENT_LIMITS[1])
        else:
            bands = omega_p[..., None] * _SPAN
            # A few sinusoids to each of the record's Fourier bins at the peak make it Gaussian, and never repeat.
            bins = np.log(_SPAN[1] / _SPAN[0]) * omega_p * sea.duration / (2 * np.pi)
            counts = np.clip(_COMPONENTS_A_BIN * bins, *_COMPONENT_LIMITS)
        return bands, counts.astype(np.int64) * (self.table[..., waves.LEVEL] > 0)


def _shape_moments(sea: Sea, gamma: Array, tail: Array) -> Array:
    if sea.gamma[0] == sea.gamma[1] and sea.tail[0] == sea.tail[1]:
        gamma, tail = gamma[:1, :1], tail[:1, :1]
    moments = np.empty((gamma.size, 3))
    waves.shape_moments(gamma.flatten(), tail.flatten(), moments)
    return moments.reshape(*gamma.shape, 3)


def draw_systems(sea: Sea, seed: int, records: range) -> Systems:
    """The first system is the highest. The others are 0.2 to 1 times as high, and `hs` is that of all together."""
    slots, log = sea.systems[1], sea.distribution == "log-uniform"
    random = uniforms(seed, records, counter.SEA, 2 + 6 * slots)
    period_u, gamma_u, tail_u, heading_u, spreading_u, height_u = random[2:].reshape(slots, 6, -1).transpose(1, 2, 0)

    gamma, tail = between(*sea.gamma, gamma_u, log=log), between(*sea.tail, tail_u)
    shape = _shape_moments(sea, gamma, tail)
    name, periods = sea.period
    drawn = between(*periods, period_u, log=log)
    t1_over_tp = shape[..., 0] / shape[..., 1]
    omega_p = {"omega_p": drawn, "tp": 2 * np.pi / drawn, "t1": 2 * np.pi * t1_over_tp / drawn}[name]

    highest = (sea.max_steepness or np.inf) * 2 * np.pi * GRAVITY / omega_p**2
    hs = between(sea.hs[0], highest[:, 0].clip(*sea.hs), random[0], log=log)[:, None]
    heights = np.minimum(between(0.2, 1, height_u) * hs, highest)
    heights[:, :1] = hs
    heights *= np.arange(slots) < between(sea.systems[0], slots + 1, random[1]).astype(int)[:, None]
    m0 = (hs * heights / np.linalg.norm(heights, axis=1, keepdims=True) / 4) ** 2

    table = np.empty((len(records), slots, 6))
    table[..., waves.LEVEL] = m0 / (shape[..., 0] * omega_p)
    table[..., waves.OMEGA_P], table[..., waves.GAMMA], table[..., waves.TAIL] = omega_p, gamma, tail
    table[..., waves.HEADING] = np.radians(between(*sea.wave_heading, heading_u))
    table[..., waves.SPREADING] = between(*sea.spreading, spreading_u, log=log) if sea.spreading else np.inf
    return Systems(table, m0[..., None] * shape / shape[..., :1] * omega_p[..., None] ** np.arange(3))
