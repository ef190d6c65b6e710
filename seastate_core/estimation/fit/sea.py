"""The sea that is fitted: a few wave systems, and smooth departures from their textbook shapes."""

from functools import cache, cached_property, lru_cache

import numpy as np

from seastate_core.estimation.fit.parameters import Layout, cosines, hats
from seastate_core.estimation.fit.priors import PRIORS
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.systems import HEADING, LEVEL, PEAK, SPREADING, fill_cells, fill_jonswap

_SEA = PRIORS.sea
# A system's level is the logarithm of its steepness squared, over the usual one.
USUAL = np.array([0.0, 0.0, np.log(_SEA.peakedness), 0.0, 0.0, np.log(_SEA.spreading)])
# The peak and the heading are held only loosely to where the search started.
DEVIATIONS = np.array([
    _SEA.steepness_deviation, 0.5, _SEA.peakedness_deviation, _SEA.tail_deviation, 1.5, _SEA.spreading_deviation,
])  # fmt: skip
# How many curves change the level, the heading and the spreading with frequency.
SHAPES = Layout({"level": 32, "heading": 8, "spreading": 8})
# The cells' edges in rad/s. The widest ones hold only the tail's share of the moments.
_EDGES = np.concatenate([0.17 * np.exp(0.04 * np.arange(86)), [5.5, 6.1, 7, 8.5, 11, 15, 24, 45]])
# Motions quicker than this, as of a model in a basin, move the cells up with them.
_QUICK = 1.8
# The broad bands in which one window's sea is compared with the next: the first in rad/s, their step and their count.
_FIRST_OCTAVE, _OCTAVE_STEP, OCTAVES = 0.32, 0.24, 11

# A main system may pass its own α by this factor, as its peak does and its start is rough.
_ROOM = 1.5
# Logarithms of s: above the first a sea needs finer headings, and at the second the finest cells still hold it.
NARROW, _NARROWEST = np.log(70), 9.0


class Grid:
    """Cells of wave frequency and wave heading, and the curves (curve, frequency) of the departures on them."""

    def __init__(self, stretch: float, headings: int) -> None:
        self.edges = _EDGES * stretch
        self.omega, self.widths = np.sqrt(self.edges[1:] * self.edges[:-1]), np.diff(self.edges)
        self.headings = (np.arange(headings) + 0.5) * 2 * np.pi / headings
        # What takes the cells of one frequency to their sum and their first moment in heading.
        self.harmonics = np.array([self.headings**0, np.cos(self.headings), np.sin(self.headings)], np.float32)
        ends = (1.3 * self.omega[0], 20 * self.omega[0])
        self.level = cosines(self.omega, SHAPES["level"].stop + 1, ends, 12)[1:]
        slow = cosines(self.omega, len(SHAPES.places(["heading"])) + 1, ends, 4)[1:]
        self.heading, self.spreading = 0.5 * slow, 1.5 * slow
        self.curves = np.vstack([self.level, self.heading, self.spreading], dtype=np.float32).T
        self.octaves = hats(np.log(self.omega / _FIRST_OCTAVE) / _OCTAVE_STEP, OCTAVES)
        # The variance in each row of cells, for a Phillips constant of one.
        self.saturated = GRAVITY**2 * self.omega**-5 * self.widths


_grid = lru_cache(maxsize=8)(Grid)


def grid_for(mean_frequency: float, headings: int) -> Grid:
    return _grid(max(round(mean_frequency / _QUICK, 1), 1), headings)


def usual_variance(omega_p: Array | float) -> Array:
    return np.asarray((_SEA.steepness * 2 * np.pi * GRAVITY / omega_p**2 / 4) ** 2)


def jonswap(grid: Grid, systems: Array) -> tuple[Array, Array]:
    """The variance (system, frequency), and the derivatives (frequency, system, 6) of its logarithm."""
    variance, jacobian = (
        np.empty((len(systems), len(grid.omega))),
        np.empty((len(grid.omega), len(systems), 6), np.float32),
    )
    fill_jonswap(grid.omega, grid.widths, systems, float(usual_variance(1.0)), _SEA.flattest_tail, variance, jacobian)
    return variance, jacobian


def saturation_bound(grid: Grid, systems: Array) -> Array:
    """The most variance that each broad band may hold, in a sea of about these `systems`."""
    variances = np.exp(systems[:, LEVEL]) * usual_variance(np.exp(systems[:, PEAK]))
    # A Pierson-Moskowitz spectrum has a variance of α g² / 5 ω_p⁴.
    own = _ROOM * 5 * usual_variance(1.0) * np.exp(systems[variances.argmax(), LEVEL]) / GRAVITY**2
    return np.asarray(np.clip(own, _SEA.saturation, _SEA.steepest) * grid.octaves @ grid.saturated + 1e-30)


@cache
def _sources(systems: int) -> Array:
    """Which of a sea's `changes` each parameter weighs."""
    own = 3 * np.arange(systems)[:, None] + [0, 0, 0, 0, 1, 2]
    return np.append(
        own, np.repeat(3 * systems + np.arange(3), [block.stop - block.start for block in SHAPES.values()])
    )


class FittedSea:
    """`systems` is (system, 6), and `shapes` weigh the grid's curves. `cells` is a variance on (frequency, heading).

    The derivative of the cells with a parameter is one of the `changes`, its source, times `weights` by frequency.
    The cells themselves are the change at `whole`.
    """

    def __init__(self, grid: Grid, systems: Array, shapes: Array) -> None:
        self.grid, self.systems, self.sources = grid, systems, _sources(len(systems))
        variance, self._jacobian = jonswap(grid, systems)
        self.variance = variance * np.exp(shapes[SHAPES["level"]] @ grid.level)
        means = systems[:, HEADING, None] + shapes[SHAPES["heading"]] @ grid.heading
        powers = np.exp(
            np.minimum(systems[:, SPREADING, None] + shapes[SHAPES["spreading"]] @ grid.spreading, _NARROWEST)
        )
        changes = np.empty((len(systems) + 1, 3, len(grid.omega), len(grid.headings)), np.float32)
        fill_cells(self.variance, means, powers, grid.harmonics[1], grid.harmonics[2], changes)
        self.whole = 3 * len(systems)
        self.parts, self.cells, self.changes = changes[:-1, 0], changes[-1, 0], changes.reshape(-1, *changes.shape[2:])

    @property
    def is_narrow(self) -> bool:
        return bool(self.systems[self.variance.sum(axis=1).argmax(), SPREADING] > NARROW)

    @cached_property
    def weights(self) -> Array:
        """On (frequency, parameter)."""
        return np.hstack([self._jacobian.reshape(len(self._jacobian), -1), self.grid.curves])

    @cached_property
    def harmonics_jacobian(self) -> Array:
        """The derivatives (parameter, 3, frequency) of each frequency's variance and first moments in heading."""
        return np.asarray((self.grid.harmonics @ self.changes.swapaxes(1, 2))[self.sources] * self.weights.T[:, None])

    @cached_property
    def octaves(self) -> Array:
        """The variance in each broad band, and its two first moments in heading: (3, octave)."""
        return np.asarray(self.grid.harmonics @ self.cells.T @ self.grid.octaves.T)

    @cached_property
    def octaves_jacobian(self) -> Array:
        """On (3, octave, parameter)."""
        each = self.harmonics_jacobian.reshape(-1, len(self.grid.omega)) @ self.grid.octaves.T.astype(np.float32)
        return np.asarray(each.reshape(len(self.sources), 3, OCTAVES).transpose(1, 2, 0))
