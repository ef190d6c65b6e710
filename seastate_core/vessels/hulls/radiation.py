"""The flow round a stand-in hull that moves in still water, by a panel method that takes milliseconds.

It solves Green's identity for the potential itself, which needs few panels. The hull's two planes of symmetry split
each problem into four of a quarter the size.
"""

import math
from functools import lru_cache

import numpy as np

from seastate_core.vessels.hulls import green
from seastate_core.vessels.hulls.hydrodynamics import Hydrodynamics
from seastate_core.vessels.hulls.panels import Surface, flatten, grid_panels, whole
from seastate_core.vessels.hulls.stand_in import StandIn
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.refining import subdivided
from seastate_kernels import panels as kernels
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# Panels along and across one hull's port bow, and the number of frequencies. The water between two hulls resonates.
_MONOHULL, _CATAMARAN = (10, 8, 20), (9, 4, 36)
# How fast panels shrink towards a sharp corner.
_GRADING = 0.6
# The largest wave number times the length. The panels do not resolve shorter waves, which hardly move the hull.
_SHORTEST = 50.0
# The share of a panel's area that its size adds to a squared distance, in the waves' part of the Green function.
_BLUR = 0.08
# Each quarter's sign (column) in the four kinds of symmetry (row).
_SIGNS = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]], np.float32)
# The kind of each motion, and then of its derivative along x.
_KINDS = np.array([1, 2, 0, 2, 1, 3, 0, 3, 1, 3, 0, 2])


class _Equations:
    """Green's identity on the `wetted` panels of the port bow, and on a `lid` that keeps the water inside still."""

    def __init__(self, wetted: Array, lid: Array, depth: float | None) -> None:
        self._surface = surface = Surface.of(np.concatenate([wetted, lid]))
        self._still = self._rankine(surface.centres)
        np.fill_diagonal(self._still[1, 0], np.repeat([-2 * np.pi, 4 * np.pi], [len(wetted), len(lid)]))
        above = surface.centres * (1, 1, -1)
        image = self._rankine(above)
        self._still += image
        self._bed = None
        if depth:
            self._still += self._rankine(above - (0, 0, 2 * depth))
            reach = 2 * np.linalg.norm(surface.centres, axis=1).max()
            self._bed = green.Bed(depth=depth, draught=-wetted[..., 2].min(), reach=reach)
        # The waves' upward derivative has a part 2K/r₁, which is too peaked to take at a panel's centre.
        self._rising = 2 * image[0] * surface.normals[:, 2].astype(np.float32)
        _, centres, normals, areas = (each.astype(np.float32) for each in surface)
        self._geometry = centres, normals, areas, np.float32(_BLUR) * areas
        self._matrices = np.empty(self._still.shape, np.complex64)

    def _rankine(self, points: Array) -> Array:
        influence = np.empty((2, 4, len(points), len(points)), np.float32)
        kernels.fill_rankine(points, *self._surface, *influence)
        return influence

    def matrices(self, omega: float, wave_number: float) -> Array:
        """Sources and dipoles (2, kind, point, panel). Dipoles times φ equal sources times the normal velocity."""
        deep = omega**2 / GRAVITY
        bed = (self._bed.table(deep, wave_number), self._bed.steps) if self._bed else green.NO_BED
        kernels.fill_waves(*self._geometry, deep, green.deep_table(), green.DEEP_STEP, *bed, *self._matrices)
        kernels.combine_quarters(self._still, self._rising, deep, self._matrices)
        return self._matrices


def solve_quarter(wetted: Array, lid: Array, omega: Array, depth: float | None) -> tuple[Surface, Array]:
    """From the port bow's panels, the whole `hull` and the `potentials` that `Hydrodynamics` takes."""
    panels, size, rows = Surface.of(whole(wetted)), len(wetted), np.arange(12)
    slopes = np.einsum("mqp,mq->mp", panels.slope_pushes(slice(size)).reshape(6, 4, size), _SIGNS[_KINDS[6:]])
    # Each kind of symmetry has up to four of the twelve integrals.
    columns = np.array([np.count_nonzero(_KINDS[:row] == _KINDS[row]) for row in rows])
    integrals = np.zeros((4, size + len(lid), 4), np.complex64)
    integrals[_KINDS, :size, columns] = np.vstack([panels.pushes[:, :size], slopes])

    equations, potentials = _Equations(wetted, lid, depth), []
    for frequency, k in zip(omega, wave_number(omega, depth), strict=True):
        sources, dipoles = equations.matrices(frequency, k)
        # The transposed equations give each integral for any normal velocity.
        potentials.append((sources.mT @ np.linalg.solve(dipoles.mT, integrals))[_KINDS, :size, columns])
    mirrored = np.array(potentials)[:, :, None] * _SIGNS[_KINDS, :, None]
    return panels, mirrored.reshape(len(omega), 12, -1)


@lru_cache(maxsize=8)
def hydrodynamics_of(shape: StandIn, depth: float | None) -> Hydrodynamics:
    along, across, frequencies = _CATAMARAN if shape.offset else _MONOHULL
    points = shape.points(along, across, _GRADING)
    lid = points[:, :1] * np.array([[1, 0, 0], [1, 1, 0]])
    wetted, lid = (flatten(shape.quarter(grid_panels(each))) for each in (points, lid))
    highest = math.sqrt(GRAVITY * min(_SHORTEST / shape.length, green.DEEPEST / (2 * shape.draught)))
    # The frequencies close up towards the highest, as the flow changes slowly in waves much longer than the hull.
    omega = highest * np.linspace(0.004, 1, frequencies) ** 0.7
    panels, potentials = solve_quarter(wetted, lid, omega, depth)
    omega, potentials = subdivided(omega, potentials, np.full(frequencies - 1, 3))
    return Hydrodynamics(hull=panels, omega=omega, potentials=potentials, draught=shape.draught, depth=depth)
