"""A first fit that needs no starting guess: a non-negative mixture of atoms, by multiplicative updates."""

from dataclasses import dataclass

import numpy as np

from seastate_core.estimation.fit.bands import Bands, scaled
from seastate_core.estimation.fit.sensor import noise_atoms
from seastate_core.estimation.fit.systems import (
    HEADING,
    LEVEL,
    PEAK,
    SPREADING,
    TAIL,
    USUAL,
    jonswap,
    spreading,
    usual_variance,
)  # fmt: skip
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels import whittle
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

HEADINGS = np.radians(np.arange(15, 360, 30))
_PEAK_STEP, _SPREADING = 0.13, 20.0
# The tail's number for a swell.
_SWELL = 2.8
# Of the hull's length. A peak of shorter waves would explain next to nothing, at any height.
_SHORTEST = 0.4
# At each cull, atoms that explain a negligible part of one periodogram term are dropped.
_ITERATIONS, _CULLS, _NEGLIGIBLE = 22, (6, 10, 15), 0.02
# Atoms this near in log frequency and in heading are one system.
_NEAR = (0.25, 0.9)
_MOST_SYSTEMS = 4
# A system must explain this many of the periodogram's terms, or this share of the variance.
_FEWEST_TERMS, _LEAST_SHARE = 25.0, 0.04


@dataclass(frozen=True)
class Start:
    """`systems` is (system, 6). `noise` and `gain` are logarithms, and `cost` is the negative log-likelihood."""

    systems: Array
    noise: Array
    gain: float
    cost: float


class Mixture:
    """Atoms of every peak frequency, from each of the `means` of heading."""

    def __init__(self, transfer: Transfer, means: Array = HEADINGS) -> None:
        self.transfer = transfer
        lowest = np.log(1.35 * transfer.omega[0])
        highest = np.log(min(0.8 * transfer.bands.edges[-1], 20 * transfer.omega[0]))
        if length := transfer.response.length:
            highest = min(highest, np.log(2 * np.pi * GRAVITY / (_SHORTEST * length)) / 2)
        peaks = np.arange(lowest, max(highest, lowest + _PEAK_STEP), _PEAK_STEP)
        systems = np.tile(USUAL, (len(peaks), 1))
        systems[:, PEAK] = peaks
        # A swell that has left its storm has no tail.
        systems = np.concatenate([systems, systems + _SWELL * (np.arange(6) == TAIL)])
        self.swell, peaks = np.tile(np.repeat([0, 1], len(peaks)), len(means)), systems[:, PEAK]
        variance = jonswap(transfer, systems)[0].astype(np.float32)
        shares = spreading(transfer.headings, means, np.full(len(means), _SPREADING))[0]
        seas = np.broadcast_to(shares[:, None], (len(means), len(transfer.omega), len(transfer.headings)))
        waves = (variance @ transfer.by_frequency(transfer.nominal, seas)).reshape(len(means) * len(peaks), -1)
        self.peaks, self.means = np.tile(peaks, len(means)), np.repeat(means, len(peaks))
        noise = noise_atoms(transfer.bands).reshape(-1, waves.shape[1])
        self.atoms = np.concatenate([waves, noise], dtype=np.float32)
        self.atoms[np.abs(self.atoms) < 1e-20] = 0

    def fit(self, bands: Bands) -> Start:
        waves, count = len(self.peaks), len(bands.counts)
        floor = np.pad(bands.floor, ((0, 0), (0, 6)))
        measured, gain, own_gain = bands.terms + floor, 0.0, self.transfer.follows and bands.present[0]
        # Each atom starts as a small part of the motion that it would give.
        per_power = np.pad(1 / (bands.smooth + bands.floor), ((0, 0), (0, 6))).ravel().astype(np.float32)
        weights = 1 / np.maximum(self.atoms @ per_power, 1).astype(float)
        weights[waves:] = 3
        whitening, residual = np.empty((count, 9, 9)), np.empty((count, 9))
        sides, identity = np.empty((count, 2, 9)), np.sqrt(bands.counts)[:, None] * (np.arange(9) < 3)
        # Atoms that the hull does not feel must not grow to fit the noise.
        restraint = np.where(np.arange(len(weights)) < waves, 0.1, 0.03)
        atoms, alive, down = self.atoms, np.arange(len(weights)), weights
        for iteration in range(_ITERATIONS):
            if iteration in _CULLS:
                kept = (weights * down > _NEGLIGIBLE) | (alive >= waves) | (weights == weights[alive < waves].max())
                atoms, alive, weights, restraint = atoms[kept], alive[kept], weights[kept], restraint[kept]
            expected = (weights.astype(np.float32) @ atoms).reshape(count, 9) + floor
            if own_gain and iteration % 4 == 3 and bands.present[1:].any():
                rows = np.flatnonzero(bands.present)[1:]
                ratio = measured[:, rows].sum(axis=1) / expected[:, rows].sum(axis=1) * expected[:, 0] / measured[:, 0]
                change = 0.5 * bands.weights @ np.log(ratio)
                gain += change
                measured = scaled(bands.terms, np.exp([0, -gain, -gain])) + floor
            cost = whittle.whiten(expected, measured, bands.counts, whitening, residual)
            sides[:, 0], sides[:, 1] = identity + residual, identity
            pulls = (sides @ whitening).swapaxes(0, 1).reshape(2, -1).astype(np.float32)
            up, down = atoms @ pulls[0], atoms @ pulls[1]
            ratio = np.maximum(up, 1e-12) / (down + restraint + 1e-12)
            # A power above 1 lengthens the step.
            weights = np.maximum(weights * ratio.clip(0.1, 4) ** 1.5, 1e-10)
        cost += 2 * gain * bands.counts.sum() * bands.present[1:].sum()
        weights, explained = (np.bincount(alive, each, len(self.atoms)) for each in (weights, weights * down))
        return Start(self._systems(weights[:waves], explained[:waves]), np.log(weights[waves:]), gain, cost)

    def _systems(self, weights: Array, explained: Array) -> Array:
        """Gather the atoms into the few systems that matter, by variance or by the terms that they explain."""
        variance = weights * usual_variance(np.exp(self.peaks))
        worth = explained / _FEWEST_TERMS + variance / variance.sum() / _LEAST_SHARE * np.minimum(explained, 1)
        kept = np.flatnonzero(worth > 1e-3 * worth.max())
        variance, worth, peaks, arrows = variance[kept], worth[kept], self.peaks[kept], np.exp(1j * self.means[kept])
        distance = ((peaks - peaks[:, None]) / _NEAR[0]) ** 2 + np.abs(arrows - arrows[:, None]) ** 2 / _NEAR[1] ** 2
        systems: list[Array] = []
        while len(systems) < _MOST_SYSTEMS and worth.any():
            near = (distance[(np.exp(-distance) @ worth * (worth > 0)).argmax()] < 1.5) & (worth > 0)
            if systems and worth[near].sum() < 1:
                break
            shares, system = variance[near] / variance[near].sum(), USUAL.copy()
            arrow, system[PEAK] = shares @ arrows[near], shares @ peaks[near]
            length = abs(arrow) * _SPREADING / (_SPREADING + 1)
            system[LEVEL] = np.log(variance[near].sum() / usual_variance(np.exp(system[PEAK])))
            system[HEADING], system[SPREADING] = np.angle(arrow), np.log(length / (1 - length))
            system[TAIL] = _SWELL * np.clip(3 * shares @ self.swell[kept][near] - 2, 0, 1)
            systems.append(system)
            worth = worth * ~near
        return np.array(systems)
