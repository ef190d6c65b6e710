"""The sea that is fitted: a few wave systems, and smooth departures from their textbook shapes."""

from functools import reduce

import numpy as np

from seastate_core.estimation.fit.sensor import cosines
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A system's numbers. All but the heading are logarithms, and the level is that of its steepness squared.
LEVEL, PEAK, GAMMA, TAIL, HEADING, SPREADING = range(6)
USUAL = np.array([0.0, 0.0, np.log(2.3), 0.0, 0.0, np.log(14)])
DEVIATIONS = np.array([2.5, 0.5, 0.5, 4.0, 1.5, 0.8])
_USUAL_STEEPNESS = 0.02
# The tail falls with a power of frequency that is this plus the exponential of its number.
_FLATTEST = 4.0
# How many curves bend the level, the heading and the spreading with frequency.
RIPPLES, _TURNS = 32, 8


def usual_variance(omega_p: Array) -> Array:
    return np.asarray((_USUAL_STEEPNESS * 2 * np.pi * GRAVITY / omega_p**2 / 4) ** 2)


def jonswap(transfer: Transfer, systems: Array) -> tuple[Array, Array]:
    """The variance (system, frequency), and the derivatives of its logarithm with each system's first four numbers."""
    log_x = np.log(transfer.omega) - systems[:, PEAK, None]
    x, tail, log_gamma = np.exp(log_x), _FLATTEST + np.exp(systems[:, TAIL, None]), systems[:, GAMMA, None]
    width = np.where(x <= 1, 0.07, 0.09)
    offset, front = (x - 1) / width, x**-4
    peak, fall = np.exp(-0.5 * offset**2), log_x + 0.25 * front - 0.25
    shape = np.exp(np.maximum(log_gamma * peak - tail * fall, -18)) * np.diff(transfer.edges)
    shape /= shape.sum(axis=1, keepdims=True)
    slopes = np.stack(
        [0 * x, log_gamma * peak * offset * x / width + tail * (1 - front), peak, (_FLATTEST - tail) * fall], axis=1
    )
    slopes -= slopes @ shape[..., None]
    slopes[:, LEVEL] = 1
    slopes[:, PEAK] -= 4
    return shape * (np.exp(systems[:, LEVEL]) * usual_variance(np.exp(systems[:, PEAK])))[:, None], slopes


def spreading(headings: Array, mean: Array, power: Array) -> tuple[Array, Array, Array]:
    """Shares of cos^2s in each of `headings`, on a new last axis, with each half angle and the unscaled logarithm."""
    half = (headings / 2).astype(np.float32) - (mean[..., None] / 2).astype(np.float32)
    exponent = power[..., None].astype(np.float32) * np.log(np.cos(half) ** 2 + np.float32(1e-6))
    shares = np.exp(np.maximum(exponent - exponent.max(axis=-1, keepdims=True), np.float32(-20)))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares, half, exponent


class Shapes:
    """The curves (curve, frequency) of the departures, which all systems share."""

    def __init__(self, transfer: Transfer) -> None:
        ends = (1.3 * transfer.omega[0], 20 * transfer.omega[0])
        self.level = cosines(transfer.omega, RIPPLES + 1, ends, 12)[1:]
        turns = cosines(transfer.omega, _TURNS + 1, ends, 4)[1:]
        self.turn, self.widen = 0.5 * turns, 1.5 * turns
        self.size = RIPPLES + 2 * _TURNS


class FittedSea:
    """`systems` is (system, 6), and `bends` holds the weights of the `shapes`. `cells` is (frequency, heading)."""

    def __init__(self, transfer: Transfer, shapes: Shapes, systems: Array, bends: Array) -> None:
        self.transfer, self.shapes, self.systems = transfer, shapes, systems
        variance, self._slopes = jonswap(transfer, systems)
        self.variance = variance * np.exp(bends[:RIPPLES] @ shapes.level)
        mean = systems[:, HEADING, None] + bends[RIPPLES:-_TURNS] @ shapes.turn
        self._power = np.exp(systems[:, SPREADING, None] + bends[-_TURNS:] @ shapes.widen)
        self._shares, self._half, self._exponent = spreading(transfer.headings, mean, self._power)
        self.parts = self._shares * self.variance[..., None].astype(np.float32)
        self.cells = self.parts.sum(axis=0)

    def changes(self) -> Array:
        """Each system's cells, and their derivatives with its heading and spreading: (3, system, *cells)."""
        turn = self._power[..., None].astype(np.float32) * np.tan(self._half).clip(-1000, 1000)
        logs = np.stack([turn, self._exponent])
        logs -= np.einsum("ijkl,jkl->ijk", logs, self._shares)[..., None]
        return np.concatenate([self.parts[None], logs * self.parts])

    def chain(self, by_frequency: Array) -> Array:
        """Derivatives (number, n) of linear measures of the sea, from those of its `changes` at each frequency."""
        level, turn, widen = by_frequency
        kind, shapes = level.dtype, self.shapes
        own = np.concatenate(
            [self._slopes.astype(kind) @ level, (np.ones(level.shape[1], kind) @ by_frequency[1:]).swapaxes(0, 1)],
            axis=1,
        )
        pairs = ((shapes.level, level), (shapes.turn, turn), (shapes.widen, widen))
        return np.concatenate([*own, *(curves.astype(kind) @ reduce(np.add, values) for curves, values in pairs)])
