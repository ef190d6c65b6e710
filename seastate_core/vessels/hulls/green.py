"""The waves' part of the Green function of a pulsating source, as tables. The time factor is exp(+iωt).

With K = ω²/g, a source at depth −ζ gives 1/r + 1/r₁ + 2K W(KR, −K(z + ζ)) in deep water, where r₁ is the distance
from its image above the surface. Finite depth adds the image below the bed, and a smooth remainder.
"""

import math
from functools import cache

import numpy as np
from numpy.polynomial.legendre import leggauss

from seastate_kernels.jit import Array

# The deep table's step in √X and √Y, and the largest X and Y.
DEEP_STEP, FARTHEST, DEEPEST = 0.025, 72.0, 16.0
# The remainder's steps in R are this share of the depth. It falls as exp(−k depth), which sets the largest k.
_BED_STEP, _BED_DECAY, _BED_COLUMNS = 1 / 8, 9.0, 9
NO_BED = (np.empty((0, 0, 0, 0), np.complex64), np.ones(2, np.float32))


@cache
def deep_table() -> Array:
    """2W, its derivative by X, and 2W again, on (√X, √Y, 3). The last lacks the upward derivative's 2/√(X² + Y²).

    W(X, Y) = exp(−Y) (W(X, 0) − ∫ exp(t)/√(X² + t²) dt), from 0 to Y. On the surface, W is −π(H₀ + Y₀)/2 − iπ J₀.
    """
    x = (DEEP_STEP * np.arange(math.sqrt(FARTHEST) / DEEP_STEP + 1).clip(0.5))[:, None] ** 2
    y = (DEEP_STEP * np.arange(math.sqrt(DEEPEST) / DEEP_STEP + 1)) ** 2
    nodes = (np.arange(96) + 0.5) / 96
    sine, span = np.sin(np.pi / 2 * nodes), np.arcsinh(20 / x)
    sinh = np.sinh(span * nodes)
    wavy, local = -1j * np.pi * np.exp(-1j * x * sine), span * np.exp(-x * sinh)
    surface = (wavy + local).mean(axis=1, keepdims=True)
    surface_slope = (-1j * sine * wavy - sinh * local).mean(axis=1, keepdims=True)

    # The integral of 1/√(X² + t²) is known, and what is left has no peak.
    t, distance = (y[1:] + y[:-1]) / 2, np.hypot(x, y)
    steps = np.diff(np.exp(y) - y) / np.hypot(x, t)
    rest, rest_slope = (np.pad(each.cumsum(axis=1), ((0, 0), (1, 0))) for each in (steps, -x * steps / (x**2 + t**2)))
    value = np.exp(-y) * (surface - np.arcsinh(y / x) - rest)
    slope = np.exp(-y) * (surface_slope + y / (x * distance) - rest_slope)
    return np.asarray(2 * np.stack([value, slope, value], axis=-1), np.complex64)


class Bed:
    """What water of this `depth` adds for a hull of this `draught` whose points are within `reach` of each other.

    It is John's integral over the wave number, less the deep-water one. One part depends on z + ζ, and one on z − ζ.
    """

    def __init__(self, *, depth: float, draught: float, reach: float) -> None:
        self._depth, self._most = depth, _BED_DECAY / depth
        self.steps = np.array([min(_BED_STEP * depth, reach / 8), 2 * draught / (_BED_COLUMNS - 1)], np.float32)
        self._distance = self.steps[0] * np.arange(reach / self.steps[0] + 2)[:, None]
        self._height = self.steps[1] * np.arange(_BED_COLUMNS)
        # Gauss's rule on stretches that each hold half a turn of J₀ at most, and that shorten towards k = 0.
        edges = np.linspace(0, self._most, max(12, math.ceil(self._most * reach / math.pi)) + 1)
        edges = np.union1d(edges, edges[1] * 0.4 ** np.arange(7))
        nodes, weights = leggauss(4)
        self._k = (edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2).ravel()
        self._weights = (np.diff(edges)[:, None] * weights / 2).ravel()
        self._bessels = self._bessel(self._k)

    def _bessel(self, k: Array) -> tuple[Array, Array]:
        from scipy.special import j0, j1

        return j0(k * self._distance), -k * j1(k * self._distance)

    def _round_pole(self, pole: float) -> complex:
        """What the quadrature misses of the integral of 1/(k − pole), on a path above the pole."""
        return complex(math.log(abs(self._most / pole - 1)) - np.sum(self._weights / (self._k - pole)), -math.pi)

    def table(self, deep: float, wave_number: float) -> Array:
        """Both parts with their derivatives outwards and upwards, on (2, R, height, 3), for K = `deep`."""
        h, v = self._depth, self._height
        # Each pole is one more node, whose weight holds its residue.
        k = np.append(self._k, [wave_number, deep])
        decay = np.exp(-2 * k * h)
        residue = (wave_number + deep) / (1 - decay[-2] + 2 * h * (wave_number + deep) * decay[-2])
        even = self._weights * (self._k + deep)
        finite = even / (self._k - deep - (self._k + deep) * decay[:-2])
        finite = np.append(finite, [residue * self._round_pole(wave_number), 0])[:, None]
        infinite = np.append(even / (self._k - deep), [0, 2 * deep * self._round_pole(deep)])[:, None]

        k = k[:, None]
        direct, reflected = (finite - infinite) * np.exp(-k * v), finite * np.exp(k * (v - 4 * h))
        rising, falling = finite * np.exp(k * (np.minimum(v, h) - 2 * h)), finite * np.exp(-k * (v + 2 * h))
        values = np.stack([direct + reflected, rising + falling])
        upwards = k * np.stack([direct - reflected, rising - falling])
        bessel, slope = (np.hstack(each) for each in zip(self._bessels, self._bessel(k[-2:, 0]), strict=True))
        parts = ((bessel, values), (slope, values), (bessel, upwards))
        return np.stack([(left @ right.view(float)).view(complex) for left, right in parts], -1).astype(np.complex64)
