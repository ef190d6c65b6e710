"""The most probable sea, sensor and response together, and how uncertain they are, by Fisher scoring."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.bands import Bands, scaled, scaling_slopes
from seastate_core.estimation.fit.mixture import Start
from seastate_core.estimation.fit.sensor import NOISE_DEVIATION, gain_curves, noise_atoms
from seastate_core.estimation.fit.systems import (
    DEVIATIONS,
    HEADING,
    LEVEL,
    PEAK,
    RIPPLES,
    TAIL,
    USUAL,
    FittedSea,
    Shapes,
)
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels import whittle
from seastate_kernels.jit import Array

_MOST_STEPS, _SETTLED = 20, 1.0
# How far a step may be trusted to move each of a system's numbers.
_TRUST = np.array([1.0, 0.1, 0.7, 1.0, 0.4, 0.8])
# Departures from the textbook have a scale that the record decides, between these. It starts at the middle one.
_LEAST, _FIRST, _MOST = 0.04, 0.1, 0.8
# Of the angles' constant gain. On a ship, whose heave cannot give the height alone, it is one of the departures.
_GAIN_DEVIATION = 0.5
# The floors and the fitted numbers keep a sound fit's misfit under 1.
USUAL_MISFIT = 0.75
# Departures of a smaller scale are no more than sampling gives.
TEXTBOOK = 0.1
# A system stays if its variance is this many deviations from zero, squared.
_SIGNIFICANT = 12.0


@dataclass(frozen=True)
class State:
    """The model at some `numbers`. `waves` and `noise` (band, 9) come before the `gains` (band, 3)."""

    numbers: Array
    sea: FittedSea
    motions: tuple[Array, Array]
    waves: Array
    noise: Array
    gains: Array
    whitening: Array
    residual: Array
    cost: float


class Posterior:
    """`state` is the best fit and `covariance` that of its numbers. `evidence` is the log-probability of the record."""

    def __init__(self, transfer: Transfer, bands: Bands, start: Start) -> None:
        self.transfer, self.bands, self._shapes = transfer, bands, Shapes(transfer)
        self._atoms, self._curves = noise_atoms(bands), gain_curves(bands)
        self._floor = np.pad(bands.floor, ((0, 0), (0, 6)))
        self.scales, self._gain = np.full(3, _FIRST), start.gain
        numbers = self._lay_out(start.systems)
        numbers[self.systems], numbers[self._noises] = start.systems.ravel(), start.noise.clip(-2)
        self._solve(self._evaluate(numbers))

    def _lay_out(self, systems: Array) -> Array:
        """Give each number its place and its prior, and return the priors' means."""
        ends = np.cumsum([0, systems.size, self._shapes.size, len(self._atoms), len(self._curves), self.transfer.size])
        self.systems, self.bends, self._noises, self._gains, self.doubts = map(slice, ends[:-1], ends[1:])
        self._mean, self._deviation, self._trust = np.zeros(ends[-1]), np.ones(ends[-1]), np.ones(ends[-1])
        mean, count = np.tile(USUAL, (len(systems), 1)), len(systems)
        mean[:, [PEAK, HEADING]] = systems[:, [PEAK, HEADING]]
        self._mean[self.systems], self._deviation[self.systems] = mean.ravel(), np.tile(DEVIATIONS, count)
        self._trust[self.systems] = np.tile(_TRUST, count)
        self._deviation[self._noises], self._trust[self._noises] = NOISE_DEVIATION, 1.5
        self._mean[self._gains][:1], self._deviation[self._gains][:1] = self._gain, _GAIN_DEVIATION
        index = np.arange(ends[-1])
        level = np.concatenate([index[self.systems][TAIL::6], index[self.bends][:RIPPLES]])
        self._groups = [level, index[self.bends][RIPPLES:], index[self._gains][int(self.transfer.follows) :]]
        return self._mean.copy()

    def _evaluate(self, numbers: Array) -> State:
        bands = self.bands
        sea = FittedSea(self.transfer, self._shapes, numbers[self.systems].reshape(-1, 6), numbers[self.bends])
        motions = self.transfer.motions(numbers[self.doubts])
        waves = self.transfer.terms(motions, sea.cells)
        noise = (np.exp(numbers[self._noises]) @ self._atoms.reshape(len(self._atoms), -1)).reshape(-1, 9)
        logs = (numbers[self._gains] @ self._curves.reshape(len(self._curves), waves.size // 3)).reshape(-1, 3)
        # Taking the gains out of the record leaves the model's other derivatives as they are.
        inverse = np.exp(-logs)
        floor = self._floor.copy()
        floor[:, :3] *= np.abs(inverse) ** 2
        whitening, residual = np.empty((len(waves), 9, 9)), np.empty(waves.shape)
        measured = scaled(bands.terms, inverse) + floor
        cost = whittle.whiten(waves + noise + floor, measured, bands.counts, whitening, residual)
        cost += 2 * bands.counts @ logs.real.sum(axis=1)
        return State(numbers, sea, motions, waves, noise, 1 / inverse, whitening, residual, cost)

    def _slopes(self, state: State, of_doubts: Array) -> Array:
        """The whitened derivatives (number, band × 9) of the expected terms."""
        changes = state.sea.changes()
        by_frequency = self.transfer.by_frequency(state.motions, changes.reshape(-1, *changes.shape[2:]))
        width = state.waves.size
        slopes = np.concatenate([
            state.sea.chain(by_frequency.reshape(*changes.shape[:3], -1)),
            (np.exp(state.numbers[self._noises])[:, None, None] * self._atoms).reshape(-1, width),
            scaling_slopes(self._curves, state.waves + state.noise).reshape(-1, width),
            of_doubts,
        ], dtype=np.float32)  # fmt: skip
        whitened = state.whitening.astype(np.float32) @ np.ascontiguousarray(slopes.T).reshape(-1, 9, len(slopes))
        return np.asarray(whitened.reshape(width, -1))

    def _precision(self) -> Array:
        deviation = self._deviation.copy()
        for group, scale in zip(self._groups, self.scales, strict=True):
            deviation[group] *= scale
        return deviation**-2

    def _rescale(self, numbers: Array, covariance: Array) -> None:
        """MacKay's update, which takes each scale towards the one that makes the record most probable."""
        for place, group in enumerate(self._groups):
            determined = np.sum(1 - covariance.diagonal()[group] / (self._deviation[group] * self.scales[place]) ** 2)
            squares = np.sum(((numbers - self._mean) / self._deviation)[group] ** 2)
            self.scales[place] = np.clip(np.sqrt((squares + 2 * _LEAST**2) / (determined + 2)), _LEAST, _MOST)

    def _without_spare(self, state: State, covariance: Array) -> State | None:
        """The fit less a system that the others could stand in for, if there is one."""
        count = len(state.sea.systems)
        blocks = [slice(6 * system, 6 * system + 6) for system in range(count)]
        # Taking all of a system's variance away, with its shape held, is a change of −1 in its level.
        pulls = [np.linalg.solve(covariance[block, block], np.eye(6)[LEVEL]) for block in blocks]
        spare = min(range(count), key=lambda system: pulls[system][LEVEL])
        if count == 1 or pulls[spare][LEVEL] > _SIGNIFICANT:
            return None
        move = -covariance[:, blocks[spare]] @ pulls[spare]
        levels = move[self.systems][LEVEL::6]
        levels[:] = np.log1p(levels.clip(-0.5))
        before, systems = self._objective(state), self._mean[self.systems].reshape(-1, 6)
        numbers = np.delete(state.numbers + move.clip(-self._trust, self._trust), blocks[spare])
        self._lay_out(np.delete(systems, spare, axis=0))
        fewer = self._evaluate(numbers)
        if self._objective(fewer) < before + _SIGNIFICANT:
            return fewer
        self._lay_out(systems)
        return None

    def _objective(self, state: State) -> float:
        return float(state.cost + self._precision() @ (state.numbers - self._mean) ** 2 / 2)

    def _solve(self, state: State) -> None:
        damping = 4.0
        for step in range(_MOST_STEPS):
            if step % 3 == 0:
                of_doubts = self.transfer.slopes(
                    state.numbers[self.doubts], state.motions, state.sea.cells, state.waves
                )
            slopes, precision = self._slopes(state, of_doubts), self._precision()
            information = slopes.T @ slopes
            pull = state.residual.ravel().astype(np.float32) @ slopes - precision * (state.numbers - self._mean)
            before = self._objective(state)
            gained = 0.0
            for _ in range(5):
                move = np.linalg.solve(information + np.diag(precision + damping / self._trust**2), pull)
                trial = self._evaluate(state.numbers + move.clip(-2 * self._trust, 2 * self._trust))
                gained = before - self._objective(trial)
                if gained > 0:
                    state, damping = trial, damping / 2
                    break
                damping = 6 * damping + 1
            if step == _MOST_STEPS - 1:
                break
            if step >= 1:
                covariance = np.linalg.inv(information + np.diag(precision))
                self._rescale(state.numbers, covariance)
                if fewer := self._without_spare(state, covariance):
                    state = fewer
                elif step > 2 and not gained > _SETTLED:
                    break
        curvature = slopes.T.astype(float) @ slopes + np.diag(precision)
        self.state, self.covariance = state, np.linalg.inv(curvature)
        penalty = (
            precision @ (state.numbers - self._mean) ** 2 + np.linalg.slogdet(curvature)[1] - np.log(precision).sum()
        )
        self.evidence = float(-state.cost - penalty / 2)

    @property
    def is_textbook(self) -> bool:
        """Whether one or two plain systems and a perfect sensor explain the record."""
        return bool(len(self.state.sea.systems) <= 2 and self.scales.max() < TEXTBOOK and self.misfit < USUAL_MISFIT)

    @property
    def angles_noise(self) -> float:
        """The share of the two angles that is noise, where the waves are."""
        noise, waves = (terms[:, 1:3].sum(axis=1) for terms in (self.state.noise, self.state.waves))
        return float(self.bands.weights @ (noise / (noise + waves + 1e-30)))

    def place(self) -> tuple[float, float]:
        """How far forward the sensor seems to be, and the deviation of that, in metres."""
        along = self.transfer.along()
        variance = along @ self.covariance[self.doubts, self.doubts] @ along
        return float(along @ self.state.numbers[self.doubts]), float(np.sqrt(variance))

    @cached_property
    def misfit(self) -> float:
        """The mean square of the whitened residuals where the waves are."""
        weights = np.sqrt(self.bands.weights)
        return float(weights @ np.sum(self.state.residual**2, axis=1) / weights.sum() / self.bands.present.sum() ** 2)
