"""Seas drawn from a file of directional spectra."""

from functools import lru_cache

import numpy as np

from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.draws import between, uniforms
from seastate_core.errors import InputError
from seastate_core.storage.reading import DataFile
from seastate_core.waves.components import COMPONENTS_A_BIN, MOST_COMPONENTS, Components, labels_of
from seastate_core.waves.sea import Sea
from seastate_core.waves.spectra_files import read_spectra
from seastate_kernels import counter, measured
from seastate_kernels.jit import Array

# Anything lower is land, ice or a gap.
_LOWEST_HS = 0.05
_HIGHEST_HS = 30.0


def _moment_weights(nodes: Array) -> Array:
    """What gives the moments 0, 1 and 2 of a density that is linear between `nodes`, on (node, 3)."""
    points, weights = np.polynomial.legendre.leggauss(2)
    along, widths = (points + 1) / 2, np.diff(nodes)[:, None]
    terms = (widths * weights / 2)[..., None] * (nodes[:-1, None] + widths * along)[..., None] ** np.arange(3)
    return np.pad((1 - along) @ terms, ((0, 1), (0, 0))) + np.pad(along @ terms, ((1, 0), (0, 0)))


class Climate:
    """Spectra that are linear between their frequencies and even within their directions, for a vessel heading north.

    `cumulative` is (spectrum, node, edge), as the kernel takes it.
    """

    # Absurd densities overflow on their way to the check of Hs.
    @np.errstate(over="ignore", invalid="ignore")
    def __init__(self, omega: Array, direction: Array, density: Array, place: object) -> None:
        omega, rows = np.unique(omega, return_index=True)
        heading, columns = np.unique((180 - np.degrees(direction)).round(4) % 360, return_index=True)
        heading = np.radians(heading)
        self.edges = np.convolve([heading[-1] - 2 * np.pi, *heading, heading[0] + 2 * np.pi], [0.5, 0.5], "valid")
        widths = np.diff(self.edges)
        # The first and last bands reach half a step beyond their frequencies.
        ends = (max(1.5 * omega[0] - 0.5 * omega[1], 0), 1.5 * omega[-1] - 0.5 * omega[-2])
        rows = np.pad(rows, 1, mode="edge")
        self.nodes = np.array([ends[0] - 1e-9, *omega, ends[1]])
        variance = np.nan_to_num(density[:, rows[:, None], columns], neginf=np.inf) * widths.astype(np.float32)
        # Spectra made from a buoy's Fourier series have negative lobes. Each frequency keeps its variance without them.
        totals, variance = np.maximum(variance.sum(axis=2), 0), np.maximum(variance, 0)
        variance *= (totals / np.maximum(variance.sum(axis=2), 1e-30))[..., None]

        weights = _moment_weights(self.nodes)
        hs = 4 * np.sqrt(totals @ weights[:, 0])
        if not _LOWEST_HS <= hs.max(initial=0) <= _HIGHEST_HS:
            raise InputError(f"{place}: its highest sea is {hs.max(initial=0):.3g} m. Check its place and its units.")
        variance, totals = variance[hs >= _LOWEST_HS], totals[hs >= _LOWEST_HS]
        self.moments, self.peaks = totals @ weights, omega[totals[:, 1:-1].argmax(axis=1)]
        first_moments = np.diff(np.exp(1j * self.edges)) / (1j * widths)
        self.first_moments = (weights[:, 0].astype(np.float32) @ variance) @ first_moments / self.moments[:, 0]
        self.cumulative = np.pad(variance.cumsum(axis=2), ((0, 0), (0, 0), (1, 0)))


@lru_cache(maxsize=2)
def climate_of(file: DataFile) -> Climate:
    return Climate(*read_spectra(file.path), file.path)


class MeasuredSeas:
    """Each record takes one spectrum at random, turned to a drawn mean heading and varied in height and period."""

    def __init__(self, climate: Climate, sea: Sea, seed: int, records: range, fewest: int = 0) -> None:
        self.climate, self.sea, self.seed, self.records = climate, sea, seed, records
        pick, height, frequency, heading = uniforms(seed, records, counter.SEA, 4)
        self.picks = (pick * len(climate.peaks)).astype(np.int64)
        turn = np.radians(between(*sea.wave_heading, heading)) - np.angle(climate.first_moments[self.picks])
        scales = [between(1 / (1 + sea.variation), 1 + sea.variation, u, log=True) for u in (height, frequency)]
        self.changes = np.stack([*scales, turn], axis=1)
        bins = np.ptp(climate.nodes) * scales[1] * sea.duration / (2 * np.pi)
        counts = np.maximum(bins * COMPONENTS_A_BIN + 1, fewest) if sea.amplitudes == "gaussian" else bins + 1
        self.counts = np.minimum(counts, MOST_COMPONENTS).astype(np.int64)

    def labels(self) -> dict[str, Array]:
        climate, (height, frequency, turn) = self.climate, self.changes.T
        moments = climate.moments[self.picks] * height[:, None] ** 2 * frequency[:, None] ** np.arange(3)
        first_moments = climate.first_moments[self.picks] * np.exp(1j * turn)
        peaks = climate.peaks[self.picks] * frequency
        return labels_of(moments, first_moments, peaks) | {"spectrum": self.picks}

    def components(self, rows: slice, on: Backend = CPU) -> Components:
        climate, components = self.climate, Components.empty(self.counts[rows], on)
        on[measured.draw_components](
            self.seed, self.records[rows].start, climate.nodes, climate.edges, on.keep(climate.cumulative),
            self.picks[rows], self.changes[rows], components.starts, self.sea.amplitudes == "gaussian",
            *components.arrays,
        )  # fmt: skip
        return components
