"""A first fit that needs no starting guess: a non-negative mixture of atoms, by multiplicative updates."""

from functools import lru_cache

import numpy as np

from seastate_core.estimation.fit.coupling import Coupling
from seastate_core.estimation.fit.model import likelihood
from seastate_core.estimation.fit.noise import Noise
from seastate_core.estimation.fit.passage import Passage
from seastate_core.estimation.fit.posterior import Start
from seastate_core.estimation.fit.sea import SHAPES, USUAL, FittedSea, Grid, jonswap, usual_variance
from seastate_core.estimation.fit.terms import HEAVE, PITCH, ROLL
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels import whittle
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.systems import HEADING, LEVEL, PEAK, SPREADING, TAIL

HEADINGS = np.radians(np.arange(15, 360, 30))
_PEAK_STEP, _SPREADING = 0.13, 20.0
# The tail's parameter for a swell.
_SWELL = 2.8
# Of the hull's length. A peak of shorter waves would explain next to nothing, at any height.
_SHORTEST = 0.4
# Atoms that explain a negligible part of one periodogram term are dropped.
_ITERATIONS, _NEGLIGIBLE = 18, 0.02
# The iterations before the vessel's coarse unknowns are scanned, and the values tried, in prior deviations.
_BEFORE_SCAN = 7
_SCANS = {"roll_period": np.linspace(-2, 2, 13), "place": np.linspace(-1.8, 1.8, 7)}
# The priors that keep atoms that the hull does not feel, and noise, from growing without need.
_RESTRAINTS = (0.1, 0.03)
# Atoms this near in log frequency and in heading are one system.
_NEAR = (0.25, 0.9)
_MOST_SYSTEMS = 4
# A system must explain this many of the periodogram's terms, or this share of the variance.
_FEWEST_TERMS, _LEAST_SHARE = 25.0, 0.04


@lru_cache(maxsize=16)
def _atoms(grid: Grid, count: int) -> tuple[Array, Array, Array, Array]:
    """Systems at so many peaks, with and without a tail, from each heading. And their seas, sources and weights."""
    systems = np.tile(USUAL, (len(HEADINGS), 2 * count, 1))
    systems[..., PEAK] = np.log(1.35 * grid.omega[0]) + _PEAK_STEP * (np.arange(2 * count) % count)
    # A swell that has left its storm has no tail.
    systems[:, count:, TAIL] = _SWELL
    systems[..., HEADING], systems[..., SPREADING] = HEADINGS[:, None], np.log(_SPREADING)
    parts = FittedSea(grid, systems[:, 0].copy(), np.zeros(SHAPES.size)).parts
    variance = jonswap(grid, systems[0])[0]
    variance *= variance > 1e-6 * variance.max(axis=1, keepdims=True)
    weights = np.tile(variance.T, len(HEADINGS)).astype(np.float32, order="C")
    sources = np.repeat(np.arange(len(HEADINGS)), 2 * count)
    return systems.reshape(-1, 6), parts / parts.sum(axis=2, keepdims=True), sources, weights


class Mixture:
    """Atoms of every peak frequency from each of the `HEADINGS`, for a `vessel` with those parameters."""

    def __init__(self, transfer: Transfer, noise: Noise, vessel: Array) -> None:
        self.transfer, self._vessel, grid = transfer, vessel, transfer.grid
        highest = min(0.8 * transfer.bands.edges[-1], 28 * grid.omega[0])
        if length := transfer.hull.length:
            highest = min(highest, np.sqrt(2 * np.pi * GRAVITY / (_SHORTEST * length)))
        count = max(int(np.log(highest / (1.35 * grid.omega[0])) / _PEAK_STEP), 0) + 1
        self._systems, *seas = _atoms(grid, count)
        waves = Passage(transfer, vessel).sums(*seas).transpose(2, 0, 1)
        self._atoms = np.concatenate([waves, noise.atoms], dtype=np.float32).reshape(-1, noise.atoms[0].size)
        self._restraint = np.repeat(_RESTRAINTS, [len(waves), len(noise.atoms)])

    def _refine(
        self, coupling: Coupling, weights: Array, iterations: int, *, last: bool, floor: Array
    ) -> tuple[float, Array]:
        bands, explained = self.transfer.bands, np.zeros(len(weights))
        cost = whittle.refine_mixture(
            self._atoms, len(self._systems), coupling.maps, floor, bands.terms + floor, bands.counts, self._restraint,
            iterations, _NEGLIGIBLE * last, weights, explained,
        )  # fmt: skip
        return cost, explained

    def _scanned(self, vessel: Array, weights: Array) -> Array:
        """The vessel's parameters, with the best of each of the `_SCANS` and of the angles' gain for this sea."""
        transfer = self.transfer
        hull, bands, count = transfer.hull, transfer.bands, len(self._systems)
        own = weights.astype(np.float32)
        forces, noise = ((own[rows] @ self._atoms[rows]).reshape(-1, 9) for rows in (slice(count), slice(count, None)))

        def cost(name: str, value: float) -> float:
            tried = vessel.copy()
            tried[hull.layout[name].start] = value
            return likelihood(transfer, Coupling(transfer, tried).logged(forces) + noise)[0] + value**2 / 2

        shows = {"roll_period": bands.present[ROLL], "place": hull.is_unplaced and bands.present[[HEAVE, PITCH]].all()}
        for name, values in _SCANS.items():
            if shows[name] and hull.deviations[place := hull.layout[name].start]:
                vessel[place] = min(values, key=lambda value: cost(name, value))
        if transfer.follows and bands.has_heave_and_angle:
            expected = (Coupling(transfer, vessel).logged(forces) + noise + bands.floor)[:, :3] * bands.present
            measured = (bands.terms + bands.floor)[:, :3] * bands.present
            ratio = measured[:, 1:].sum(axis=1) / expected[:, 1:].sum(axis=1) * expected[:, HEAVE] / measured[:, HEAVE]
            block = hull.layout["angle_gain"]
            vessel[block] += bands.weights @ np.log(ratio) / 2 / hull.deviations[block]
        return vessel

    def fit(self, sides: Array, *, scan: bool) -> tuple[float, Start] | None:
        """The negative log-likelihood and the start, from the `sides` among the `HEADINGS`. None if no wave is felt."""
        vessel, count, bands = self._vessel.copy(), len(self._systems), self.transfer.bands
        coupling = Coupling(self.transfer, vessel)
        # Each atom starts as a small part of the motion that it would give.
        per_power = np.einsum("bi,bij->bj", 1 / (bands.smooth + bands.floor[:, :3]), coupling.maps[:, :3])
        weights = 1 / np.maximum(self._atoms @ per_power.ravel().astype(np.float32), 1).astype(float)
        weights[:count] *= np.repeat(sides, count // len(HEADINGS))
        weights[count:] = 3
        if scan:
            # Until its period is found, roll must not draw the sea to where it would fit.
            muted = bands.floor.copy()
            muted[:, ROLL] += bands.smooth[:, ROLL]
            self._refine(coupling, weights, _BEFORE_SCAN, last=False, floor=muted)
            coupling = Coupling(self.transfer, vessel := self._scanned(vessel, weights))
        cost, explained = self._refine(coupling, weights, _ITERATIONS, last=True, floor=bands.floor)
        if not (np.isfinite(cost) and explained[:count].max() > 0):
            return None
        return cost, Start(self._gathered(weights[:count], explained[:count]), np.log(weights[count:]).clip(-2), vessel)

    def _gathered(self, weights: Array, explained: Array) -> Array:
        """The few systems that matter among the atoms, by variance or by the terms that they explain."""
        variance = weights * usual_variance(np.exp(self._systems[:, PEAK]))
        worth = explained / _FEWEST_TERMS + variance / variance.sum() / _LEAST_SHARE * np.minimum(explained, 1)
        kept = np.flatnonzero(worth > 3e-3 * worth.max())
        variance, worth, atoms = variance[kept], worth[kept], self._systems[kept]
        peaks, arrows = atoms[:, PEAK], np.exp(1j * atoms[:, HEADING])
        distance = ((peaks - peaks[:, None]) / _NEAR[0]) ** 2 + np.abs(arrows - arrows[:, None]) ** 2 / _NEAR[1] ** 2
        systems: list[Array] = []
        while len(systems) < _MOST_SYSTEMS and worth.any():
            # Waves from all round at one frequency must not leave another without a system.
            taken = sum(np.exp(-(((peaks - each[PEAK]) / _NEAR[0]) ** 2) / 2) for each in systems[1:])
            near = (distance[(np.exp(-distance) @ worth * (worth > 0) / (1 + 10 * taken)).argmax()] < 1.5) & (worth > 0)
            if systems and worth[near].sum() < 1:
                break
            shares, system = variance[near] / variance[near].sum(), USUAL.copy()
            arrow, system[PEAK] = shares @ arrows[near], shares @ peaks[near]
            length = abs(arrow) * _SPREADING / (_SPREADING + 1)
            system[LEVEL] = np.log(variance[near].sum() / usual_variance(np.exp(system[PEAK])))
            system[HEADING], system[SPREADING] = np.angle(arrow), np.log(length / (1 - length))
            system[TAIL] = np.clip(3 * shares @ atoms[near, TAIL] - 2 * _SWELL, 0, _SWELL)
            systems.append(system)
            worth = worth * ~near
        return np.array(systems)
