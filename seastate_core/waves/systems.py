"""The wave systems of each record, drawn from a sea's ranges."""

import numpy as np

from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.draws import between, uniforms
from seastate_core.waves.components import COMPONENTS_A_BIN, MOST_COMPONENTS, Components, labels_of
from seastate_core.waves.sea import Sea, WaveSystem
from seastate_kernels import counter, waves
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.waves import COLUMNS, DEPTH, GAMMA, HEADING, LEVEL, OMEGA_P, RIPPLES, SPREADING, TAIL

# The hs, ωp, γ and tail of one system of a two-peaked spectrum.
Parameters = tuple[Array, Array, Array | float, Array | float]
# Without a band, frequencies cover these multiples of the peak's. In deep water that is 99.8% of the variance.
SPAN = np.array([0.55, 8.0])
_FEWEST_COMPONENTS = 256
_PEAK_SEARCH = np.exp(np.arange(-48, 96) * 0.007)
# The turns that each ripple makes in an e-fold of frequency.
_FEWEST_TURNS, _MOST_TURNS = np.array([0.3, 1.2]), np.array([1.2, 4.0])
_STEEPENING = 10
# A record's first draw makes it a textbook sea below the first of these, and fully irregular above the second.
_TEXTBOOK = (0.4, 0.6)


def torsethaugen(hs: Array, omega_p: Array) -> tuple[Parameters, Parameters]:
    """The simplified Torsethaugen spectrum: a wind sea with some swell, or a swell with some wind sea."""
    tp, developed = 2 * np.pi / omega_p, 6.6 * np.cbrt(hs)
    windy = tp <= developed
    young = np.clip((developed - tp) / (developed - 2 * np.sqrt(hs)), 0, 1)
    old = np.clip((tp - developed) / (25 - developed), 0, 1)
    share = np.where(windy, 0.7 + 0.3 * np.exp(-((young / 0.5) ** 2)), 0.6 + 0.4 * np.exp(-((old / 0.3) ** 2)))
    steepness = 2 * np.pi * np.where(windy, share * hs / tp**2, hs / developed**2) / GRAVITY
    gamma = np.maximum(35 * steepness ** (6 / 7) * (1 + 6 * old), 1)
    rest = np.sqrt(np.maximum(1 - share**2, 0)) * hs
    other_tp = np.where(windy, developed + 2, np.maximum(6.6 * np.cbrt(rest), 1))
    return (share * hs, omega_p, gamma, 4.0), (rest, 2 * np.pi / other_tp, 1.0, 4.0)


def ochi_hubble(hs: Array) -> tuple[Parameters, Parameters]:
    """The most probable member of Ochi and Hubble's family. A system of shape λ has γ = 1 and a tail of 4λ + 1."""
    low, high = np.array([0.84, 0.54]) / np.hypot(0.84, 0.54)
    return (
        (low * hs, 0.70 * np.exp(-0.046 * hs), 1.0, 4 * 3.0 + 1),
        (high * hs, 1.15 * np.exp(-0.039 * hs), 1.0, 4 * 1.54 * np.exp(-0.062 * hs) + 1),
    )


def _shape_moments(table: Array) -> Array:
    """Moments of the unscaled shapes of `table` (..., column). Equal shapes are integrated once."""
    systems = table.reshape(-1, COLUMNS)
    if np.isinf(systems[0, DEPTH]) and not np.ptp(systems[:, [GAMMA, TAIL, RIPPLES]], axis=0).any():
        systems = systems[:1]
    moments = np.empty((len(systems), 3))
    waves.shape_moments(np.ascontiguousarray(systems), moments)
    return moments.reshape(*table.shape[:-1], 3) if len(systems) > 1 else np.tile(moments, (*table.shape[:-1], 1))


def _draw_system(system: WaveSystem, random: Array, *, log: bool) -> Array:
    """A table (record, column) in deep water, with no level yet."""
    table = np.zeros((random.shape[1], COLUMNS))
    table[:, OMEGA_P] = 1
    table[:, GAMMA], table[:, TAIL] = between(*system.gamma, random[1], log=log), between(*system.tail, random[2])
    table[:, HEADING], table[:, DEPTH] = np.radians(between(*system.wave_heading, random[3])), np.inf
    table[:, SPREADING] = between(*system.spreading, random[4], log=log) if system.spreading else np.inf
    if system.omega_p:
        table[:, OMEGA_P] = between(*system.omega_p, random[0], log=log)
    elif periods := system.tp or system.t1:
        table[:, OMEGA_P] = 2 * np.pi / between(*periods, random[0], log=log)
    if system.t1:
        m0, m1, _ = _shape_moments(table).T
        table[:, OMEGA_P] *= m0 / m1
    return table


def _roughen(table: Array, irregularity: Array, random: Array) -> None:
    """Give each system ripples, and a third of the records the steep tails of a sea without wind.

    A network that knew only smooth spectra would infer the height from the tail, and misjudge real ones.
    """
    size, turns, phase = np.moveaxis(random[:, 1:].reshape(len(table), -1, 2, 3), -1, 0)
    ripples = (irregularity[..., None] * size, between(_FEWEST_TURNS, _MOST_TURNS, turns, log=True), phase)
    table[..., RIPPLES:] = np.stack(ripples, axis=-1).reshape(len(table), -1, 6)
    table[..., TAIL] += _STEEPENING * irregularity * np.maximum(3 * random[:, :1] - 2, 0)


def _draw(sea: Sea, seed: int, records: range) -> tuple[Array, Array]:
    """The table (record, system, column), and each system's height."""
    own, log = sea.systems[1] if sea.spectrum == "jonswap" else 2, sea.distribution == "log-uniform"
    systems = [sea] * own + list(sea.add)
    random = uniforms(seed, records, counter.SEA, 2 + 6 * len(systems))
    each = random[2:].reshape(len(systems), 6, -1)
    if sea.irregularity:
        ripples = uniforms(seed, records, counter.RIPPLES, 1 + 6 * len(systems)).T
        # A textbook sea has no ripples, and the middle tail. Its shape then tells more of its height.
        wildness = np.interp(ripples[:, 0], _TEXTBOOK, (0, 1))
        each[:, 2] = 0.5 + wildness * (each[:, 2] - 0.5)
    table = np.stack([_draw_system(*pair, log=log) for pair in zip(systems, each, strict=True)], axis=1)
    low, high = np.array([system.hs or (1, 1) for system in systems]).T
    heights = between(low, high, each[:, 5].T, log=log)

    assert sea.hs
    highest = (sea.max_steepness or np.inf) * 2 * np.pi * GRAVITY / table[:, :own, OMEGA_P] ** 2
    hs = between(sea.hs[0], highest[:, 0].clip(*sea.hs), random[0], log=log)
    if sea.spectrum == "jonswap":
        # The first system is the highest. The others are 0.2 to 1 times as high, and hs is that of them all.
        shares = np.minimum(between(0.2, 1, each[:own, 5].T), highest / hs[:, None])
        shares[:, 0] = 1
        shares *= np.arange(own) < between(sea.systems[0], own + 1, random[1]).astype(int)[:, None]
        heights[:, :own] = hs[:, None] * shares / np.linalg.norm(shares, axis=1, keepdims=True)
    else:
        pair = ochi_hubble(hs) if sea.spectrum == "ochi-hubble" else torsethaugen(hs, table[:, 0, OMEGA_P])
        for s, parameters in enumerate(pair):
            heights[:, s], table[:, s, OMEGA_P], table[:, s, GAMMA], table[:, s, TAIL] = parameters
    table[..., DEPTH] = sea.depth or np.inf
    if sea.irregularity:
        _roughen(table, sea.irregularity * wildness[:, None], ripples)
    return table, heights


class Systems:
    """`table` is (record, system, column) in the kernels' columns; `moments` is (record, system, 3) in SI units."""

    def __init__(self, sea: Sea, seed: int, records: range, fewest: int = 0) -> None:
        self.sea, self.seed, self.records, self._fewest = sea, seed, records, max(fewest, _FEWEST_COMPONENTS)
        self.table, heights = _draw(sea, seed, records)
        shape, omega_p, m0 = _shape_moments(self.table), self.table[..., OMEGA_P], (heights / 4) ** 2
        self.table[..., LEVEL] = m0 / (shape[..., 0] * omega_p)
        self.moments = m0[..., None] * shape / shape[..., :1] * omega_p[..., None] ** np.arange(3)
        self._bands, counts = self._frequencies(omega_p)
        self._counts = np.minimum(counts, MOST_COMPONENTS).astype(np.int64) * (m0 > 0)
        self.counts = self._counts.sum(axis=1)

    def _frequencies(self, omega_p: Array) -> tuple[Array, Array]:
        """The band (record, system, 2) and the number of sinusoids (record, system) of each system."""
        band, bands, bins_a_radian = self.sea.band, omega_p[..., None] * SPAN, self.sea.duration / (2 * np.pi)
        if band:
            return np.tile([band.low, band.high], (*omega_p.shape, 1)), np.full(omega_p.shape, band.count)
        if self.sea.even_frequencies:
            # One sinusoid to each Fourier bin keeps the record's variance as fixed as the amplitudes.
            return bands, np.ptp(bands, axis=2) * bins_a_radian + 2
        counts = COMPONENTS_A_BIN * np.log(SPAN[1] / SPAN[0]) * omega_p * bins_a_radian
        return bands, np.maximum(counts, self._fewest)

    def density(self, omega: Array) -> Array:
        """Each record's spectrum, in m² s/rad, at `omega` (record, n)."""
        density = np.zeros(omega.shape)
        waves.add_density(self.table, np.ascontiguousarray(omega), density)
        return density

    def labels(self) -> dict[str, Array]:
        """Parameters of the whole spectrum, which a band may cut."""
        moments, peaks = self.moments.sum(axis=1), self.table[..., OMEGA_P]
        # The first circular moment of cos^2s is s/(s + 1).
        first_moments = (
            self.moments[..., 0] / (1 + 1 / self.table[..., SPREADING]) * np.exp(1j * self.table[..., HEADING])
        )
        omega_p = peaks[:, 0]
        if peaks.shape[1] > 1 or self.sea.depth or self.sea.irregularity:
            omega = (peaks[..., None] * _PEAK_SEARCH).reshape(len(peaks), -1)
            omega_p = omega[np.arange(len(peaks)), self.density(omega).argmax(axis=1)]
        return labels_of(moments, first_moments.sum(axis=1) / moments[:, 0], omega_p)

    def components(self, rows: slice, on: Backend = CPU) -> Components:
        components = Components.empty(self.counts[rows], on)
        on[waves.draw_components](
            self.seed, self.records[rows].start, self.table[rows], self._bands[rows], self._counts[rows],
            components.starts, self.sea.even_frequencies, self.sea.amplitudes == "gaussian", *components.arrays,
        )  # fmt: skip
        return components
